"""Fixtures for every test."""

import pytest

from harness.prefix import ABIS, Abi


@pytest.fixture(params=ABIS)
def abi(request: pytest.FixtureRequest) -> Abi:
    """Runs the test once for each library."""
    return ABIS[request.param]
