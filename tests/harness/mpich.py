"""MPICH's own headers and launcher."""

from harness.downloads import X86_WHEEL, Download, from_pypi

WHEEL = Download(
    "mpich-5.0.2-py3-none-manylinux_2_28_x86_64.whl",
    "8fed465ebff269ea2ebac179a25de02671ddf8df476e0f115be089015015cfd4",
    from_pypi("mpich==5.0.2", *X86_WHEEL),
)
