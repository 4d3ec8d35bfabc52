"""knoll bake and knoll export, as a user runs them."""

import fcntl
import json
import os
import resource
import signal
import struct
import subprocess
import time
import zlib

import numpy as np
import pytest
from osgeo import gdal
from PIL import Image

gdal.UseExceptions()

CELL_M = 4.0
RECIPE = """
heightmap: {{file: ground.tif, cell_size_m: 4}}
resolution: {resolution}
plants: none
surface: {{texture_size: 32, page_texels_per_m: {density}}}
layers:
  - {{name: meadow, material: "builtin:grass"}}
  - {{name: {top}, material: "builtin:snow", where: {{height_m: {{above: {line}}}}}}}
  - {{name: cliff, material: "builtin:rock", where: {{slope_deg: {{above: [48, 50]}}}}}}
"""


def terrain():
    """Rises to the east, with a sheer mesa in the north-west and one sample under zero."""
    z, x = np.mgrid[0:130, 0:300]
    heights = (
        0.7 * x + 3 * np.sin(x / 9) * np.cos(z / 7) + 60 * np.clip(4 - np.hypot(x - 50, z - 35) / 6, 0, 1)
    )
    heights[120, 3] = -2.25
    return heights.astype(np.float32)


def write_heights(name, heights):
    file = gdal.GetDriverByName("GTiff").Create(str(name), *heights.shape[::-1], 1, gdal.GDT_Float32)
    file.GetRasterBand(1).WriteArray(heights)


def write_inputs(folder, heights=None, resolution=600, top="snow", line=150, density=0):
    write_heights(folder / "ground.tif", terrain() if heights is None else heights)
    recipe = folder / "world.yaml"
    recipe.write_text(RECIPE.format(resolution=resolution, top=top, line=line, density=density))
    return recipe


def contents(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def bake_of(world):
    return world / "bakes" / json.loads((world / "world.json").read_text())["bake"]


def entry(shard, index):
    """Follows docs/world-format.md, with Python's zlib."""
    data = shard.read_bytes()
    assert data[:8] == b"KNSH\1\0\0\0"
    ends = (0, *struct.unpack_from("<16I", data, 8))
    return zlib.decompress(data[72 + ends[index]:72 + ends[index + 1]])


def bc7(blocks, width, height):
    return np.asarray(Image.frombytes("RGBA", (width, height), blocks, "bcn", 7)).astype(int)


def ktx2_level(file, level):
    data = file.read_bytes()
    width, height = struct.unpack_from("<II", data, 20)
    start, size = struct.unpack_from("<QQ", data, 80 + 24 * level)
    return bc7(data[start:start + size], max(width >> level, 1), max(height >> level, 1))


@pytest.fixture(scope="module")
def world(knoll, tmp_path_factory):
    folder = tmp_path_factory.mktemp("baked")
    knoll("bake", write_inputs(folder), "-o", folder / "world", "--device", "cpu")
    return folder / "world"


@pytest.fixture(scope="module")
def images(knoll, world):
    knoll("export", world, "--to", "images", "--max-plants", 0, "-o", world.parent / "images")
    return world.parent / "images"


@pytest.fixture
def copy(world, tmp_path):
    subprocess.run(["cp", "-r", world, tmp_path], check=True)
    return tmp_path / "world"


def test_heights_come_back_bit_for_bit(images):
    assert gdal.Open(str(images / "height.tif")).ReadAsArray().tobytes() == terrain().tobytes()


def test_height_tiles_follow_the_documented_format(world):
    tile = entry(bake_of(world) / "heights/1/0_0.bin", 0)
    assert struct.unpack_from("<I", tile, 512) == (0,)
    planes = np.frombuffer(tile, np.uint8, offset=516).reshape(4, 261, 261).astype(np.int64)
    folded = sum(planes[byte] << 8 * byte for byte in range(4))
    ordered = ((folded >> 1) ^ -(folded & 1)).cumsum(0).cumsum(1).astype(np.int32)
    heights = np.where(ordered < 0, ordered ^ 0x7FFFFFFF, ordered).astype(np.int32).view(np.float32)
    samples = np.arange(-2, 259) * 2
    assert np.array_equal(heights, terrain()[np.ix_(samples.clip(0, 129), samples.clip(0, 299))])

    patches = np.frombuffer(tile, np.float32, 128).reshape(8, 8, 2)
    under = terrain()[64:129, 0:65]
    assert tuple(patches[1, 0]) == (-2.25, under.max())


def test_layers_lie_where_their_rules_say_and_total_255(images):
    meadow, snow, cliff = (
        np.asarray(Image.open(images / f"weights/{name}.png")).astype(int)
        for name in ("meadow", "snow", "cliff")
    )
    assert meadow.shape == (259, 600)
    assert (meadow + snow + cliff == 255).all()
    assert (snow[:, :380] == 0).all() and (snow[:, 460:] == 255).all()
    assert cliff[70, 58] > 250 and cliff[70, 100] == 0 and cliff[189, 58] == 0


def test_splatmaps_hold_a_layer_a_channel_at_every_mip(images):
    finest = ktx2_level(images / "splat_0.ktx2", 0)
    for channel, name in enumerate(("meadow", "snow", "cliff")):
        error = finest[..., channel] - np.asarray(Image.open(images / f"weights/{name}.png"))
        assert np.sqrt(np.mean(error**2)) < 2
    for level in range(10):
        texels = ktx2_level(images / "splat_0.ktx2", level)
        assert (texels[..., 3] == 0).all()
        assert np.abs(texels.mean((0, 1)) - finest.mean((0, 1))).max() < 6


def test_packed_slope_is_that_of_the_ground(images):
    degrees = ktx2_level(images / "masks.ktx2", 0)[..., 0] * 90 / 255
    south, east = np.gradient(terrain(), CELL_M)
    expected = np.asarray(Image.fromarray(np.degrees(np.arctan(np.hypot(east, south)))).resize((600, 259)))
    assert np.median(np.abs(degrees - expected)) < 0.7


@pytest.mark.parametrize(
    "tiles, side, maps, east_entry", [("weights", 256, 1, 1), ("masks", 256, 1, 1), ("pages", 128, 2, 3)]
)
def test_borders_are_the_neighbours_blocks_across_shards(world, tiles, side, maps, east_entry):
    blocks = side // 4 + 2
    west, east = (
        np.frombuffer(entry(bake_of(world) / tiles / name, index), np.uint8).reshape(maps, blocks, blocks, 16)
        for name, index in (("0/0_0.bin", east_entry), ("0/1_0.bin", 0))
    )
    assert np.array_equal(west[:, :, -2:], east[:, :, :2])
    assert tiles != "masks" or not np.array_equal(west[:, :, -1], west[:, :, -2])


def test_mips_are_averages_of_the_level_before(world):
    fine, coarse = (
        bc7(entry(bake_of(world) / f"weights/{level}/0_0.bin", 0), 264, 264)[4:-4, 4:-4] for level in (0, 1)
    )
    error = fine.reshape(128, 2, 128, 2, 4).mean((1, 3)) - coarse[:128, :128]
    assert fine[..., 0].std() > 20 and np.sqrt(np.mean(error**2)) < 2


def test_pages_and_the_preview_show_the_layers_north_up(world):
    root = bc7(entry(bake_of(world) / "pages/3/0_0.bin", 0)[: 136 * 136], 136, 136)[4:, 4:, :3]
    preview = np.asarray(Image.open(world / "preview.png").resize((75, 32))).astype(int)
    for picture in root, preview:
        grass, snow = picture[26, 20], picture[16, 68]
        assert grass[1] > grass[2] + 10 and snow.min() > 170
    assert {file.name for file in (world / "pictures/layers").iterdir()} == {
        "meadow.png",
        "snow.png",
        "cliff.png",
    }
    assert (world / "pictures/masks/flow.png").exists() and (world / "pictures/materials.png").exists()


@pytest.mark.parametrize("device, threads", [("cpu:baseline", 1), ("opencl", 3)])
def test_every_device_writes_the_same_bytes(knoll, world, tmp_path, device, threads):
    knoll("bake", write_inputs(tmp_path), "-o", tmp_path / "other", "--device", device, "--threads", threads)
    assert contents(tmp_path / "other") == contents(world)


def test_a_memory_limit_changes_no_byte(knoll, tmp_path):
    recipe = write_inputs(tmp_path, np.tile(terrain(), (12, 6)), resolution=2048)
    for name, limit in ("free", "4G"), ("tight", "72M"):
        knoll("bake", recipe, "-o", tmp_path / name, "--memory", limit, "--no-pages")
    assert contents(tmp_path / "tight") == contents(tmp_path / "free")


def test_a_rule_change_keeps_the_other_parts_and_equals_a_fresh_bake(knoll, copy, tmp_path):
    before = bake_of(copy)
    recipe = write_inputs(tmp_path, top="peaks", line=100)
    assert "no change to heights, materials or masks" in knoll("bake", recipe, "-o", copy).stdout
    assert (bake_of(copy) / "heights/0/0_0.bin").samefile(before / "heights/0/0_0.bin")
    assert not (copy / "pictures/layers/snow.png").exists()
    knoll("bake", recipe, "-o", tmp_path / "fresh")
    assert {name: data for name, data in contents(copy).items() if before.name not in name} == contents(
        tmp_path / "fresh"
    )


def test_old_bakes_go_but_nothing_that_knoll_did_not_write(knoll, copy, tmp_path):
    first = bake_of(copy)
    own = [
        first / "weights/0/notes.txt",
        copy / "bakes" / ("f" * 32) / "mine",
        copy / "pictures/layers/mine.png",
    ]
    for file in own:
        file.parent.mkdir(exist_ok=True)
        file.write_text("mine")
    for line in 90, 80:
        knoll("bake", write_inputs(tmp_path, resolution=64, line=line), "-o", copy)
    assert all(file.read_text() == "mine" for file in own)
    assert list(contents(first)) == ["weights/0/notes.txt"]


@pytest.mark.parametrize("name", ["world.json", "preview.png"])
def test_a_folder_with_other_files_of_the_same_names_is_refused(knoll, tmp_path, name):
    (tmp_path / name).write_text("{}")
    assert name in knoll("bake", write_inputs(tmp_path), "-o", tmp_path, status=1).stderr
    assert (tmp_path / name).read_text() == "{}" and not (tmp_path / "bakes").exists()


def test_a_cut_shard_is_reported_and_baked_again(knoll, world, copy, tmp_path):
    os.truncate(bake_of(copy) / "exact/0/1_0.bin", 100)
    assert (
        "1_0.bin: is damaged"
        in knoll("export", copy, "--to", "images", "-o", tmp_path / "out", status=1).stderr
    )
    assert not (tmp_path / "out").exists()
    knoll("bake", write_inputs(tmp_path), "-o", copy)
    assert contents(copy) == contents(world)


def test_a_failure_to_write_leaves_the_old_world_whole(knoll, world, copy, tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (30000, 30000))

    done = knoll(
        "bake",
        write_inputs(tmp_path, line=90),
        "-o",
        copy,
        status=1,
        preexec_fn=limit_files,
        restore_signals=False,
    )
    assert done.stderr.endswith(": File too large\n") and done.stderr.count("\n") == 1
    assert ".draft" not in done.stderr
    assert contents(copy) == contents(world)


def interrupt(recipe, world, signal_number):
    """Stops a bake once it has begun to write its pages."""
    command = [os.environ["KNOLL"], "bake", recipe, "-o", world, "--threads", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as baking:
        while baking.poll() is None and not (world / "bakes/.draft/bake/pages/0/0_0.bin").exists():
            time.sleep(0.001)
        baking.send_signal(signal_number)
        return baking.wait(), baking.stderr.read()


def test_ctrl_c_leaves_the_old_world_whole(world, copy, tmp_path):
    status, message = interrupt(write_inputs(tmp_path, density=8), copy, signal.SIGINT)
    assert (status, message) == (1, "knoll: cancelled; earlier output is unchanged\n")
    assert contents(copy) == contents(world)


def test_a_killed_bake_resumes(knoll, world, tmp_path):
    recipe, resumed = write_inputs(tmp_path), tmp_path / "resumed"
    assert interrupt(recipe, resumed, signal.SIGKILL)[0] == -signal.SIGKILL
    os.link(resumed / "bakes/.draft/bake/weights/0/0_0.bin", tmp_path / "written")
    assert "resuming" in knoll("bake", recipe, "-o", resumed).stdout
    assert (bake_of(resumed) / "weights/0/0_0.bin").samefile(tmp_path / "written")
    assert contents(resumed) == contents(world)


def test_a_second_bake_at_once_is_refused(knoll, copy, tmp_path):
    lock = os.open(copy / "bakes", os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    assert "another bake" in knoll("bake", write_inputs(tmp_path), "-o", copy, status=1).stderr
    os.close(lock)


def test_bad_input_leaves_no_folder(knoll, tmp_path):
    assert "missing.tif" in knoll("bake", tmp_path / "missing.tif", "-o", tmp_path / "world", status=1).stderr
    assert not (tmp_path / "world").exists()
    assert (
        "not a world" in knoll("export", tmp_path, "--to", "images", "-o", tmp_path / "out", status=1).stderr
    )
    assert "use images" in knoll("export", tmp_path, "--to", "maya", "-o", tmp_path / "out", status=2).stderr


def test_a_tiny_terrain_keeps_its_holes(knoll, tmp_path):
    heights = np.array([[1, 2, 3], [np.nan, -5, 6]], np.float32)
    knoll(
        "bake", write_inputs(tmp_path, heights, resolution=17), "-o", tmp_path / "world", "--voids", "holes"
    )
    knoll("export", tmp_path / "world", "--to", "images", "--max-plants", 0, "-o", tmp_path / "out")
    assert np.array_equal(gdal.Open(str(tmp_path / "out/height.tif")).ReadAsArray(), heights, equal_nan=True)


def test_a_small_disk_is_refused_before_the_water_is_routed(tmp_path):
    """The temporary folder is missing, so any later step would fail in other words."""
    recipe = write_inputs(tmp_path, np.zeros((2000, 2000), np.float32), resolution=16384)
    (tmp_path / "disk").mkdir()
    on_small_disk = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=8m none disk && "$@"', "sh"]
    if subprocess.run([*on_small_disk, "true"], cwd=tmp_path, capture_output=True).returncode != 0:
        pytest.skip("this system does not let users mount a file system")
    command = [*on_small_disk, os.environ["KNOLL"], "bake", recipe, "-o", "disk/world", "--memory", "190M"]
    environment = {**os.environ, "TMPDIR": str(tmp_path / "missing")}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 1 and "disk/world: this bake needs" in done.stderr, done.stderr
