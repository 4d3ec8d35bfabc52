"""Fixtures for tests that run the real command."""

import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def knoll():
    """Runs knoll, checks its exit status, and returns the finished process."""

    def run(*arguments, status=0, **options):
        command = [os.environ["KNOLL"], *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
        assert done.returncode == status, done.stderr
        # A sanitizer's report also exits with 1, like bad input.
        assert "Sanitizer" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def data():
    """The folder of real data."""
    if not os.environ.get("KNOLL_TEST_DATA"):
        pytest.skip("KNOLL_TEST_DATA does not name the folder of real data")
    return Path(os.environ["KNOLL_TEST_DATA"])
