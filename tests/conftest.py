"""Fixtures for every test."""

import os

import pytest

from harness.prefix import ABIS, ALL_ABIS, Abi

# The Makefile's variable.
BUILT = os.environ.get("ABIS", "").split() or list(ALL_ABIS)


@pytest.fixture(params=BUILT)
def abi(request: pytest.FixtureRequest) -> Abi:
    """Runs the test once for each library."""
    return ALL_ABIS[request.param]


@pytest.fixture(params=[name for name in BUILT if name in ABIS])
def wrapped_abi(request: pytest.FixtureRequest) -> Abi:
    """Runs the test once for each library that has headers and wrappers."""
    return ABIS[request.param]
