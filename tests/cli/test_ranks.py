"""knoll bake under mpirun, held to the bytes of one process."""

import os
import re
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest

import rasters
from plant_models import card, write_model

KNOLL = os.environ["KNOLL"]
# Any user may run it, on any number of cores, and it stays on this machine.
MPIRUN = ["mpirun", "--quiet", "--allow-run-as-root", "--oversubscribe", "--timeout", "300"]
MPIRUN += ["--mca", "oob_tcp_if_include", "lo", "--mca", "btl_tcp_if_include", "lo"]
OVER_TCP = ["--mca", "btl", "self,tcp"]
# Only the slow unwinder can tell Open MPI's leaks from ours. It is too slow for every launch.
FINDS_LEAKS = "fast_unwind_on_malloc=0"
LAYERS = """
layers:
  - {name: meadow, material: "builtin:grass"}
  - {name: silt, material: "builtin:dirt", where: {gully: {above: [0.1, 0.3]}}}
  - {name: cliff, material: "builtin:rock", where: {slope_deg: {above: [%d, 50]}}}
"""


def launch(*words, status=0, finds_leaks=False):
    environment = {**os.environ, "ASAN_OPTIONS": FINDS_LEAKS if finds_leaks else "detect_leaks=0"}
    done = subprocess.run([*MPIRUN, *map(str, words)], capture_output=True, text=True, env=environment)
    assert done.returncode == status and "Sanitizer" not in done.stderr, done.stderr
    return done


def contents(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def ground():
    """Whole metres, so there are lakes and flats that cross every rank's border. 2 by 3 tiles of flow."""
    noise = np.random.default_rng(8).uniform(0, 1.5, (600, 290))
    z, x = np.mgrid[0:600, 0:290]
    return np.round(40 + 18 * np.sin(x / 37 + z / 90) * np.cos(z / 41) - z / 30 + noise).astype(np.float32)


def write_recipe(folder, text, resolution=600, density=0, plants="none"):
    recipe = folder / "world.yaml"
    surface = f"surface: {{texture_size: 32, page_texels_per_m: {density}}}"
    recipe.write_text(f"plants: {plants}\nresolution: {resolution}\n{surface}\n{text}")
    return recipe


def plain_recipe(folder, steep_deg=20, **settings):
    rasters.save(folder / "ground.tif", ground(), **rasters.UTM)
    return write_recipe(folder, "heightmap: ground.tif" + LAYERS % steep_deg, **settings)


def coast(folder):
    """Overlapping tiles, fitted layers, a sea, voids that no tag names, a colour map and a tree."""
    heights = ground()
    heights[150:420, 40:90] = -9999
    (folder / "tiles").mkdir()
    for top in 0, 250:
        place = dict(crs="EPSG:32611", transform=(400000, 10, 0, 4100000 - 10 * top, 0, -10))
        rasters.save(folder / f"tiles/{top}.tif", heights[top : top + 350], options=["TILED=YES"], **place)
    colours = np.stack([rasters.hills(90, 200) * scale for scale in (250, 200, 90)]).astype(np.uint8)
    rasters.save(folder / "colours.png", colours, "PNG")
    write_model(folder / "models/Oak.gltf", {"Bark_Oak": card(0, 3), "Leaves_Oak": card(2, 6)})
    settings = "heightmap: tiles\nsea_level_m: 12\ncolour_map: colours.png"
    return write_recipe(folder, settings, 200, plants="models")


def holed_window(folder):
    """D8, holes, a window, and a mask image."""
    heights = ground()
    heights[300:340, 100:260] = np.nan
    rasters.save(folder / "ground.tif", heights, **rasters.UTM)
    rasters.save(folder / "wear.png", rasters.as_u16(rasters.hills(70, 300)), "PNG")
    settings = "heightmap: ground.tif\nnodata: holes\nmasks: {flow: d8}\nwindow: {size_m: [2700, 5500]}"
    worn = '  - {name: worn, material: "builtin:dirt", where: {image: wear.png}}'
    return write_recipe(folder, settings + LAYERS % 20 + worn)


def tile_set(folder):
    """8-bit pictures that share their seams, for more ranks than there are tiles or bands."""
    (folder / "tiles").mkdir()
    heights = (rasters.hills(101, 201) * 255).astype(np.uint8)
    for y in range(2):
        rasters.save(folder / f"tiles/h_x0_y{y}.png", heights[100 * y : 100 * y + 101], "PNG")
    return write_recipe(folder, "heightmap: {file: tiles, cell_size_m: 4}" + LAYERS % 20, 64)


@pytest.fixture(scope="module")
def plain_world(knoll, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    knoll("bake", plain_recipe(folder, resolution=64), "-o", folder / "world")
    return folder / "world"


@pytest.fixture
def copy(plain_world, tmp_path):
    return shutil.copytree(plain_world, tmp_path / "world")


def notes(done):
    return done.stderr, re.sub(r"\d+ ranks passed .*\n", "", done.stdout.split("\nstage")[0])


@pytest.mark.parametrize(
    "write_inputs, launcher, threads",
    [(coast, ["-n", 3, *OVER_TCP], 1), (holed_window, ["-n", 2], 2), (tile_set, ["-n", 5], 1)],
)
def test_ranks_give_the_bytes_and_notes_of_one_process(knoll, tmp_path, write_inputs, launcher, threads):
    recipe = write_inputs(tmp_path)
    alone = knoll("bake", recipe, "-o", tmp_path / "alone")
    command = KNOLL, "bake", recipe, "-o", tmp_path / "together", "--threads", threads
    together = launch(*launcher, *command, finds_leaks=write_inputs is holed_window)
    assert contents(tmp_path / "together") == contents(tmp_path / "alone")
    assert notes(together) == notes(alone)
    assert f"{launcher[1]} ranks passed" in together.stdout and together.stdout.count("total") == 1


def test_a_plain_bake_does_not_load_mpi(knoll, plain_world, copy):
    recipe = plain_world.parent / "world.yaml"
    loaded = knoll("bake", recipe, "-o", copy, env={**os.environ, "LD_DEBUG": "files"}).stderr
    assert "libdeflate" in loaded and "libmpi" not in loaded


@pytest.mark.parametrize("words, status", [(["missing.tif"], 1), (["ground.tif", "--treads", 2], 2)])
def test_a_mistake_is_reported_once(knoll, tmp_path, words, status):
    arguments = "bake", *words, "-o", tmp_path / "world"
    assert launch("-n", 3, KNOLL, *arguments, status=status).stderr == knoll(*arguments, status=status).stderr
    assert not (tmp_path / "world").exists()


def test_the_failure_of_one_rank_is_reported_by_the_first(plain_world, copy, tmp_path):
    command = KNOLL, "bake", plain_recipe(tmp_path, 5), "-o", copy
    done = launch("-n", 1, *command, ":", "-n", 1, *command, "--memory", "3M", status=1, finds_leaks=True)
    assert re.fullmatch(r"knoll: .*--memory.* \(on rank 1\)\n", done.stderr)
    assert contents(copy) == contents(plain_world)


def test_ranks_that_do_not_share_the_world_are_refused(plain_world, tmp_path):
    (tmp_path / "other host").mkdir()
    command = KNOLL, "bake", plain_world.parent / "world.yaml", "-o", "world"
    here, there = (("-n", 1, "-wdir", folder, *command) for folder in (tmp_path, tmp_path / "other host"))
    assert "file system that all hosts share" in launch(*here, ":", *there, status=1).stderr
    assert not list(tmp_path.rglob("world"))


def test_ranks_with_different_commands_are_refused(tmp_path):
    one, other = (("-n", 1, KNOLL, "bake", name, "-o", tmp_path / name) for name in ("a.tif", "b.tif"))
    assert "different work" in launch(*one, ":", *other, status=1).stderr


def test_a_killed_rank_leaves_the_old_world_and_work_to_resume(knoll, plain_world, copy, tmp_path):
    arguments = "bake", plain_recipe(tmp_path, 5, resolution=64, density=0.2), "-o"
    # Rank 1 says which process it is. Rank 0 cannot finish without it.
    says_who = "sh", "-c", f'echo $$ > "{tmp_path}/pid"; exec "$0" "$@"'
    words = "-n", 1, KNOLL, *arguments, copy, ":", "-n", 1, *says_who, KNOLL, *arguments, copy
    written = copy / "bakes/.draft/bake/weights/0/0_0.bin"
    aloud = [word for word in MPIRUN if word != "--quiet"]
    with subprocess.Popen([*aloud, *map(str, words)], stderr=subprocess.PIPE, text=True) as job:
        while job.poll() is None and not written.exists():
            time.sleep(0.001)
        os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
        assert re.search(r"rank 1 .* signal 9", job.stderr.read()) and job.wait() != 0
    published = {name: data for name, data in contents(copy).items() if ".draft" not in name}
    assert published == contents(plain_world)

    os.link(written, tmp_path / "written")
    resumed = launch("-n", 3, KNOLL, *arguments, copy).stdout
    assert "resuming" in resumed and "no change to heights" in resumed
    assert any(shard.samefile(tmp_path / "written") for shard in copy.glob("bakes/*/weights/0/0_0.bin"))
    knoll(*arguments, shutil.copytree(plain_world, tmp_path / "alone"))
    assert contents(copy) == contents(tmp_path / "alone")
