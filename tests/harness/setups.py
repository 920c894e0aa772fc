"""The other ways than the default in which ranks can talk: flags of mpiexec, and variables."""

import ctypes.util
import os

import pytest

needs_libfabric = pytest.mark.skipif(not ctypes.util.find_library("fabric"), reason="no libfabric")
needs_proc = pytest.mark.skipif(
    os.environ.get("OXMPI_OS") == "posix", reason="proving a deadlock or seeing a quota takes /proc"
)
OFI = ["--transport", "ofi"]
SETUPS = [
    pytest.param(["--transport", "tcp"], {}, id="tcp"),
    pytest.param(["-launcher", "fork", "-hosts", "localhost:2,a,b:2"], {}, id="hosts"),
    pytest.param([], {"OXMPI_OS": "posix"}, id="posix"),
    *(
        pytest.param(OFI, {"FI_PROVIDER": name}, id=f"ofi-{name}", marks=needs_libfabric)
        for name in ("tcp", "udp;ofi_rxd", "shm")
    ),
    # That back end asks libfabric for no wait object.
    pytest.param(
        OFI, {"FI_PROVIDER": "tcp", "OXMPI_OS": "posix"}, id="ofi-polled", marks=needs_libfabric
    ),
]
