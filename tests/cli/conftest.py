"""Fixtures for tests that run the real command."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import postgres
import serving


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


@pytest.fixture
def pack(tmp_path_factory):
    """Finds and packs materials as a bake does. Gives them by name, or the error if `fails`."""

    def run(*references, size=64, threads=1, fails=False, **options):
        out = tmp_path_factory.mktemp("packed")
        command = [Path(os.environ["KNOLL_BUILD"]) / "pack_materials", out, size, threads, *references]
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=600, **options)
        assert done.returncode == int(fails) and "Sanitizer" not in done.stderr, done.stderr
        if fails:
            return done.stderr.splitlines()[-1]
        found = {}
        for fields in json.loads(done.stdout)["materials"]:
            for kind in ("colour", "surface"):
                fields[kind] = np.asarray(Image.open(out / f"{fields['name']}_{kind}.png")).astype(int)
            found[fields["name"]] = SimpleNamespace(**fields, notes=done.stderr)
        return found

    return run


@pytest.fixture(scope="session")
def baked_small_world(knoll, tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    knoll("bake", serving.write_recipe(folder), "--no-pages", "-o", folder / "world")
    return folder / "world"


@pytest.fixture
def small_world(baked_small_world, tmp_path):
    """A fresh copy of the world that serving.write_recipe describes."""
    return shutil.copytree(baked_small_world, tmp_path / "world")


@pytest.fixture(scope="session")
def postgres_server():
    with postgres.Postgres(fsync="off") as server:
        yield server


@pytest.fixture
def database(postgres_server, monkeypatch):
    """An empty PostgreSQL. Commands that are given no URL find its password in the environment."""
    monkeypatch.setenv("PGPASSWORD", postgres.PASSWORD)
    postgres_server.empty()
    return postgres_server


@pytest.fixture(params=["sqlite", "postgresql"])
def stored_world(request, knoll, small_world):
    """The small world, with its edits in each store in turn."""
    if request.param == "postgresql":
        knoll("move", small_world, "--to", request.getfixturevalue("database").url)
    return small_world
