"""An installed Knoll, used as a stranger's program and shell would."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image


def run(*command, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", os.environ["KNOLL_BUILD"], "--prefix", folder)
    return folder


@pytest.fixture(scope="module")
def flags():
    cache = Path(os.environ["KNOLL_BUILD"], "CMakeCache.txt").read_text()
    return ["-Wall", "-Werror"] + ["-fsanitize=address,undefined"] * ("KNOLL_SANITIZE:BOOL=ON" in cache)


def test_the_library_exports_only_its_own_names(prefix):
    library = next(prefix.rglob("libknoll.so"))
    names = run("nm", "--dynamic", "--defined-only", "--just-symbols", library).split()
    assert "knoll_bake" in names
    assert [name for name in names if not name.startswith("knoll_") and "asan" not in name] == []


def test_the_examples_build_with_cmake_and_run(prefix, flags, tmp_path):
    options = [f"-DCMAKE_PREFIX_PATH={prefix}"]
    options.append(f"-DCMAKE_C_FLAGS={' '.join(flags)}")
    run("cmake", "-G", "Ninja", "-S", prefix / "share/doc/knoll/examples", "-B", tmp_path, *options)
    run("cmake", "--build", tmp_path)

    Image.new("RGB", (16, 16), (40, 160, 80)).save(tmp_path / "green.png")
    run("./compress", "green.png", "green.dds", cwd=tmp_path)
    assert np.abs(np.asarray(Image.open(tmp_path / "green.dds"), int) - (40, 160, 80, 255)).max() <= 1

    np.arange(0, 6400, 100, dtype="<u2").tofile(tmp_path / "ramp.r16")
    recipe = "heightmap: ramp.r16\nresolution: 16\nsurface: {texture_size: 16}\nlayers: {name: rock}\n"
    (tmp_path / "ramp.yaml").write_text(recipe)
    assert "weights took" in run("./bake", "ramp.yaml", "world", cwd=tmp_path)
    assert "rock" in run(prefix / "bin/knoll", "info", "world", cwd=tmp_path)


def test_a_cxx_program_builds_with_pkg_config(prefix, flags, tmp_path):
    package = next(prefix.rglob("knoll.pc"))
    found = run("pkg-config", "--cflags", "--libs", package).split()
    source = prefix / "share/doc/knoll/examples/masks.c"
    run("c++", *flags, "-x", "c++", source, *found, f"-Wl,-rpath,{package.parent.parent}", cwd=tmp_path)
    assert run(tmp_path / "a.out") == "slope 45.0 degrees; each cell adds 4 m2 of drainage\n"


def test_the_man_page_and_completion_follow_the_help(prefix):
    assert r"\-\-height\-range" in (prefix / "share/man/man1/knoll.1").read_text()

    def complete(*words):
        script = '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _knoll "$1"; echo "${COMPREPLY[@]}"'
        completion = prefix / "share/bash-completion/completions/knoll"
        return run("bash", "-c", script, completion, prefix / "bin/knoll", *words).split()

    assert complete("in") == ["init", "info"]
    assert complete("bake", "--reso") == ["--resolution"]
