"""knoll export, read back as the engines read it, on a terrain that no flip or turn maps to itself."""

import contextlib
import getpass
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from engines import READERS, Gltf, description, heights_under, lines, numbers, picture
from PIL import Image

EXTENT_M = 248, 160
SNOW, CLAY = "雪 $HOME's `top`", "clay1"
MEADOW_LAYER = '{name: meadow, material: "builtin:grass", size_m: 4}'
CLAY_LAYER = f'{{name: {CLAY}, material: "builtin:dirt", where: {{height_m: {{below: [30, 32]}}}}}}'
SNOW_LAYER = f'{{name: "{SNOW}", material: "builtin:snow", where: {{height_m: {{above: [70, 72]}}}}}}'
ENGINES = ["terrain3d", "unity", "unreal"]


def ground(x, z):
    """A quadratic, which Catmull-Rom gives exactly between all but the outermost samples."""
    return 10 + x / 4 + z / 16 + x * z / 2048 - z * z / 4096


def bake(
    knoll, folder, layers=(MEADOW_LAYER, CLAY_LAYER, SNOW_LAYER), heights=None, cell_m=4, more="plants: none"
):
    if heights is None:
        heights = ground(*np.meshgrid(*(np.arange(0, side + 1, cell_m) for side in EXTENT_M)))
    Image.fromarray(heights.astype(np.float32)).save(folder / "ground.tif")
    (folder / "world.yaml").write_text(
        f"heightmap: {{file: ground.tif, cell_size_m: {cell_m}}}\nresolution: 124\n{more}\n"
        f"surface: {{texture_size: 32, page_texels_per_m: 0}}\nlayers: [{', '.join(layers)}]\n",
        encoding="utf-8",
    )
    knoll("bake", folder / "world.yaml", "-o", folder / "world", "--device", "cpu")
    return folder / "world"


@contextlib.contextmanager
def served(world):
    command = [os.environ["KNOLL"], "serve", world, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def contents(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture(scope="module")
def world(knoll, tmp_path_factory):
    return bake(knoll, tmp_path_factory.mktemp("plain"))


@pytest.fixture(scope="module")
def export(knoll, tmp_path_factory):
    """Exports each world, target and set of options once."""
    made = {}

    def run(*key):
        if key not in made:
            made[key] = tmp_path_factory.mktemp(key[1])
            knoll("export", key[0], "--to", *key[1:], "-o", made[key])
        return made[key]

    return run


def check_ground(tiles, west=0, north=0):
    for tile in tiles:
        x, z = tile.at[0] + west, tile.at[1] + north
        inner = (x >= 4) & (x <= EXTENT_M[0] - 4) & (z >= 4) & (z <= EXTENT_M[1] - 4)
        inner &= ~tile.holes if tile.holes.shape == x.shape else True
        assert np.abs(tile.heights - ground(x, z))[inner].max(initial=0) <= tile.step / 2 + 1e-4

        assert (sum(tile.weights.values()) == 255).all()
        height = ground(tile.weights_at[0] + west, tile.weights_at[1] + north)
        solid = ~tile.holes if hasattr(tile, "words") else True
        for name, low, high in ((CLAY, 0, 29), ("meadow", 33, 69), (SNOW, 73, 200)):
            assert (tile.weights[name][(height > low) & (height < high) & solid] >= 250).all()


@pytest.mark.parametrize("target", READERS)
def test_heights_and_weights_lie_in_place_from_corner_to_corner(export, world, target):
    (tile,) = READERS[target](export(world, target))
    check_ground([tile])
    assert tile.at[0].max() == pytest.approx(EXTENT_M[0])
    assert tile.at[1].max() >= EXTENT_M[1] - 1e-4
    assert (
        tile.heights.shape
        == {"images": (41, 63), "terrain3d": (64, 64), "unity": (65, 65), "unreal": (127, 127)}[target]
    )


@pytest.mark.parametrize("target", READERS)
def test_a_region_at_a_finer_spacing_is_tiled_without_seams(export, world, target):
    folder = export(world, target, "--region", "50.5,30,230.5,120", "--spacing", "0.75", "--tile-size", "129")
    tiles = READERS[target](folder)
    assert len(tiles) == (1 if target == "images" else 2)
    check_ground(tiles, 50.5, 30)
    assert tiles[0].at[0][0, 1] == pytest.approx(0.75, rel=0.07)
    assert tiles[-1].at[0].max() >= 180 - 1e-4
    if target in ("unity", "unreal"):
        west, east = tiles
        assert np.array_equal(west.heights[:, -1], east.heights[:, 0])
        assert np.array_equal(west.weights["meadow"][:, -1], east.weights["meadow"][:, 0])


def test_terrain3d_pads_with_holes_and_sets_no_other_flag(export, world):
    folder = export(world, "terrain3d")
    (tile,) = READERS["terrain3d"](folder)
    spacing = numbers(folder, "Vertex Spacing #,")
    assert np.array_equal(tile.holes, tile.at[1] >= EXTENT_M[1] + spacing)
    assert not (tile.words & 0x3FFB).any()
    assert lines(folder, "id 0, UV Scale #: meadow") == ["0.5"]


def test_terrain3d_neighbours_agree_better_than_each_taking_its_two_heaviest(knoll, export, tmp_path):
    where = "{strength: 0.45, patches: 0.6, noise_size_m: 30}"
    patchy = [
        f"{{name: {role}, material: 'builtin:{role}', where: {where}}}" for role in ("dirt", "rock", "sand")
    ]
    world = bake(knoll, tmp_path, [MEADOW_LAYER, *patchy])
    (ours,) = READERS["terrain3d"](export(world, "terrain3d", "--region", "0,0,126,126", "--spacing", "1"))
    (whole,) = READERS["unreal"](export(world, "unreal", "--region", "0,0,126,126", "--spacing", "1"))
    truth = np.stack(list(whole.weights.values())).astype(float)
    chosen = np.stack(list(ours.weights.values()))[:, :127, :127]
    heaviest = np.where(np.argsort(np.argsort(-truth, 0, kind="stable"), 0) < 2, truth, 0)
    heaviest *= 255 / heaviest.sum(0)

    def pops(weights):
        """How often a layer that is absent at one vertex holds a fifth of the next."""
        west, east = weights[..., :-1], weights[..., 1:]
        return ((np.minimum(west, east) == 0) & (np.maximum(west, east) > 51)).sum()

    assert pops(chosen) < pops(heaviest) / 2
    assert (np.take_along_axis(chosen, truth.argmax(0)[None], 0) >= 127).all()
    assert (ours.words >> 27 <= ours.words >> 22 & 31).all()


def test_weights_are_exactly_what_the_rules_gave(knoll, export, tmp_path):
    """Unrelated noise in several layers is what block compression keeps worst."""
    masks = np.random.default_rng(2).integers(0, 256, (2, 80, 124), np.uint8)
    masks[1, masks[0] % 2 == 0] = 0
    layers = [MEADOW_LAYER]
    for role, mask in zip(("dirt", "rock"), masks):
        Image.fromarray(mask).save(tmp_path / f"{role}.png")
        layers.append(f"{{name: {role}, material: 'builtin:{role}', where: {{image: {role}.png}}}}")
    (tile,) = READERS["images"](export(bake(knoll, tmp_path, layers), "images"))
    assert np.array_equal(tile.weights["rock"], masks[1])
    assert np.abs(tile.weights["dirt"] - masks[0] * (1 - masks[1] / 255)).max() <= 1


def test_layers_have_one_size_and_each_engines_channels(export, world):
    def layer(target, name):
        return picture(export(world, target) / f"layers/{CLAY}_{name}.png")

    for target in ENGINES:
        assert {Image.open(file).size for file in (export(world, target) / "layers").iterdir()} == {(32, 32)}
    colour, surface = layer("terrain3d", "albedo_height"), layer("terrain3d", "normal_roughness")
    height, roughness = colour[..., 3], surface[..., 3]
    assert abs(height.mean() - 127.5) < 4
    # OpenGL's green is high where the ground faces up the picture, that is, where it rises down it.
    rise = np.roll(height, -1, 0) - np.roll(height, 1, 0)
    assert np.corrcoef(rise.ravel(), surface[..., 1].ravel())[0, 1] > 0.4
    assert np.abs(np.linalg.norm(surface[..., :3] / 127.5 - 1, axis=2) - 1).max() < 0.02

    assert np.array_equal(layer("unity", "albedo"), colour[..., :3])
    assert np.array_equal(layer("unity", "normal"), surface[..., :3])
    assert np.array_equal(layer("unreal", "normal")[..., 1], 255 - surface[..., 1])
    occlusion = layer("unreal", "mask")[..., 0]
    assert np.array_equal(layer("unreal", "mask"), np.dstack([occlusion, roughness, height]))
    assert np.array_equal(layer("unity", "mask"), np.dstack([0 * height, occlusion, height, 255 - roughness]))


def test_unreal_takes_no_file_for_a_tile_of_a_set(export, world):
    for folder in (export(world, "unreal"), export(world, "unreal", "--spacing", "1", "--tile-size", "127")):
        maps = [file for file in folder.rglob("*.png") if file.parent.name != "layers"]
        assert len(maps) >= 5 and not any(re.search(r"[uvxy]-?\d", file.stem) for file in maps)


def test_images_come_as_dds_too(export, world):
    folder = export(world, "images", "--container", "dds")
    assert not list(folder.glob("*.ktx2"))
    assert (
        np.abs(picture(folder / "splat_0.dds")[..., 2] - picture(folder / f"weights/{SNOW}.png")).mean() < 1
    )


def test_gltf_is_watertight_within_its_tolerance_and_textured_in_place(export, world):
    folder = export(world, "gltf", "--tile-size", "33")
    scene = Gltf(folder / "terrain.gltf")
    triangles = scene.triangles(r"c\d+_r\d+")
    assert len(triangles) < 4 * 2 * 32 * 32 / 4
    faces = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])[:, 1] / 2
    assert (faces > 0).all() and faces.sum() == pytest.approx(EXTENT_M[0] * EXTENT_M[1])
    edges = {(tuple(corners[i - 1]), tuple(corners[i])) for corners in triangles for i in range(3)}
    assert all(a[0] in (0, 248) or a[2] in (0, 160) for a, b in edges if (b, a) not in edges)
    tolerance = numbers(folder, "within # m")
    for x, z in np.random.default_rng(1).uniform(4, (244, 156), (100, 2)):
        assert abs(heights_under(triangles, x, z)[0] - ground(x, z)) <= tolerance

    attributes = scene.root["meshes"][3]["primitives"][0]["attributes"]
    colours = picture(folder / scene.root["images"][3]["uri"])
    column, row = (scene.array(attributes["TEXCOORD_0"]) * len(colours)).astype(int).T
    blue, height = colours[row, column, 2], scene.array(attributes["POSITION"])[:, 1]
    assert blue[height > 73].min() > 150 > blue[height < 69].max()


@pytest.mark.parametrize("target", [*READERS, "gltf", "web"])
def test_output_is_the_same_on_any_threads_and_names_no_machine(export, world, target):
    files = contents(export(world, target))
    assert files == contents(export(world, target, "--threads", "1"))
    for name, data in files.items():
        assert str(world.parent).encode() not in data and f"/{getpass.getuser()}/".encode() not in data
        if name.endswith((".gd", ".cs", ".py")):
            assert b"meadow" not in data
    assert [layer["name"] for layer in json.loads(files["terrain.json"])["layers"]] == ["meadow", CLAY, SNOW]
    if target != "web":
        preview = picture(export(world, target) / "preview.png")
        assert preview[-5, -5].min() > preview[5, 5].max()


def test_exporting_again_keeps_ids_and_replaces_only_its_own_files(knoll, export, world, tmp_path):
    out = tmp_path / "out"
    shutil.copytree(export(world, "unity", "--spacing", "2", "--tile-size", "65"), out)
    (out / "tiles/c0_r0/Terrain.asset").write_text("mine")
    rock = "{name: rock, material: 'builtin:rock', where: {slope_deg: {above: 60}}}"
    knoll("export", bake(knoll, tmp_path, [MEADOW_LAYER, SNOW_LAYER]), "--to", "unity", "-o", out)
    assert {layer["name"]: layer["id"] for layer in description(out)["layers"]} == {"meadow": 0, SNOW: 2}
    assert picture(out / "splat_0.png")[-1, -1].tolist() == [0, 0, 255, 0]
    assert [name for name in contents(out) if "tiles" in name or CLAY in name] == [
        "tiles/c0_r0/Terrain.asset"
    ]

    knoll("export", bake(knoll, tmp_path, [MEADOW_LAYER, SNOW_LAYER, rock]), "--to", "unity", "-o", out)
    assert [layer["id"] for layer in description(out)["layers"]] == [0, 2, 1]
    assert "holds an export to unity" in knoll("export", world, "--to", "unreal", "-o", out, status=1).stderr


def test_a_file_that_is_not_ours_is_never_replaced(knoll, world, tmp_path):
    (tmp_path / "README.txt").write_text("mine")
    assert (
        "README.txt: is in the way"
        in knoll("export", world, "--to", "unity", "-o", tmp_path, status=1).stderr
    )
    assert contents(tmp_path) == {"README.txt": b"mine"}


@pytest.mark.parametrize(
    "target, option, value, status, message",
    [
        ("unity", "--region", "300,0,400,100", 1, "which is 0,0,248,160"),
        ("unity", "--region", "10,10,5,20", 2, "--region"),
        ("unity", "--region", "0,0,nan,20", 2, "--region"),
        ("unreal", "--tile-size", "100", 2, "at least 127"),
        ("images", "--spacing", "0.001", 1, "over the limit"),
        ("gltf", "--spacing", "0.001", 1, "over the limit"),
    ],
)
def test_what_cannot_be_done_is_refused(knoll, world, tmp_path, target, option, value, status, message):
    done = knoll("export", world, "--to", target, option, value, "-o", tmp_path / "out", status=status)
    assert message in done.stderr and not (tmp_path / "out").exists()


@pytest.mark.parametrize("target", ENGINES)
def test_voids_are_holes_and_no_pits(knoll, export, tmp_path, target):
    heights = np.full((41, 63), 50.0)
    heights[5:10, 40:50] = np.nan
    (tile,) = READERS[target](
        export(bake(knoll, tmp_path, heights=heights, more="plants: none\nnodata: holes"), target)
    )
    x, z = tile.holes_at
    inside = (x > 158) & (x < 198) & (z > 18) & (z < 38)
    assert np.array_equal(tile.holes[z <= 160], inside[z <= 160])
    assert np.abs(tile.heights - 50).max() < 0.01


EDITS = """
road 1 2 0 clay1 70 39 100.4 170 39 100.4
dig 100 ground 130 4 116 30 130
place 1 Oak 150 ground 80 90 2
place 2 Oak 10 ground 10
"""
REGION = "--region", "60,50,186,176"


@pytest.fixture(scope="module")
def edited(knoll, tmp_path_factory):
    """A 30 m plain at 40 m with a sunken path, a tunnel and props. It is exported while it is served."""
    folder = tmp_path_factory.mktemp("edited")
    layers = MEADOW_LAYER, CLAY_LAYER
    world = bake(knoll, folder, layers, np.full((31, 31), 40.0), 30, more="plants: builtin")
    with served(world) as url:
        knoll("edit", url, input=EDITS)
        (folder / "url").write_text(url)
        yield world


@pytest.mark.parametrize("target", READERS)
def test_a_narrow_path_survives_on_a_coarse_heightmap(knoll, export, edited, target):
    (tile,) = READERS[target](export(edited, target, *REGION, "--max-plants", "300"))
    column = np.searchsorted(tile.at[0][0], 60)
    z, heights = tile.at[1][:, column] + 50, tile.heights[:, column]
    queries = "".join(f"height {tile.at[0][0, column] + 60} {each}\n" for each in z[z < 120])
    live = np.array(knoll("edit", (edited.parent / "url").read_text(), input=queries).stdout.split(), float)
    assert live.min() == 39 and np.abs(heights[z < 120] - live).max() < 0.003
    z, clay = tile.weights_at[1][:, column] + 50, tile.weights[CLAY][:, column]
    assert (clay[np.abs(z - 100.4) < 0.7] > 200).all() and not clay[np.abs(z - 100.4) > 4].any()


@pytest.mark.parametrize("target, spacing", [("unity", "1"), ("unreal", "1"), ("terrain3d", "5")])
def test_the_cave_mesh_makes_good_all_ground_that_its_holes_take(export, edited, target, spacing):
    folder = export(edited, target, *REGION, "--spacing", spacing, "--max-plants", "0")
    (tile,) = READERS[target](folder)
    step = tile.at[0][0, 1]
    holes = np.stack([axis[tile.holes] for axis in tile.holes_at], 1)
    holes = holes[(holes < 120).all(1)]
    away = np.hypot(*(holes - [40, 80]).T)
    assert away.min() < step and away.max() < 16 + step
    caves = Gltf(folder / "caves.glb").triangles("caves")
    for x, z in holes:
        for corner in ((-1, -1), (1, -1), (-1, 1), (1, 1)):
            assert len(heights_under(caves, *(np.multiply(corner, 0.99 * step) + (x, z)))) > 0
    assert heights_under(caves, 56.1, 80.1)[-2:] == pytest.approx([34.6, 26], abs=1)


def test_masks_show_the_banks_of_the_path(export, edited):
    folder = export(edited, "images", *REGION, "--max-plants", "0", "--container", "dds")
    (tile,) = READERS["images"](folder)
    rise = np.abs(np.gradient(tile.heights[:, 60]))
    slope_deg = picture(folder / "masks.dds")[:, 60, 0] * 90 / 255
    assert slope_deg.max() == pytest.approx(np.degrees(np.arctan(rise.max())), abs=3)
    assert abs(slope_deg.argmax() - 50) < 4 and slope_deg[:40].max() < 1


def test_flow_follows_a_new_ditch(knoll, export, tmp_path):
    """It gathers the slope's water, which the ground below it loses."""
    world = bake(knoll, tmp_path)
    options = "images", "--container", "dds", "--spacing", "1"
    before = picture(export(world, *options) / "masks.dds")[..., 3]
    with served(world) as url:
        ends = (f"100 {ground(100, z) - 2} {z}" for z in (150, 20))
        knoll("edit", url, input=f"road 1 2 0 - {' '.join(ends)}")
    after = picture(export(world, *options, "--max-plants", "0") / "masks.dds")[..., 3]
    assert after[30:60, 98:102].max(1).min() > before[30:60, 98:102].max() + 20
    assert after[60:120, 90].mean() < before[60:120, 90].mean() - 20
    assert np.array_equal(after[:, 160:], before[:, 160:])


def test_images_larger_than_memory_are_the_same_and_each_mip_is_the_mean(knoll, export, world, tmp_path):
    options = "images", "--spacing", "0.2492", "--container", "dds", "--threads", "1"  # 995 by 642 texels
    folder = export(world, *options)
    knoll("export", world, "--to", *options, "--memory", "32M", "-o", tmp_path / "out")
    assert contents(tmp_path / "out") == contents(folder)
    file = bytearray((folder / "splat_0.dds").read_bytes())
    file[12:20] = np.array([321, 497], "<u4").tobytes()
    (tmp_path / "mip.dds").write_bytes(file[:148] + file[148 + 249 * 161 * 16 :])
    mean = np.asarray(Image.open(folder / f"weights/{CLAY}.png").resize((497, 321), Image.BOX))
    assert np.abs(picture(tmp_path / "mip.dds")[..., 1] - mean).max() < 16


def test_props_and_plants_stand_on_the_ground_in_the_exports_frame(knoll, export, edited):
    folder = export(edited, "unity", *REGION, "--max-plants", "300")
    models = description(folder)["models"]
    assert all((folder / model["file"]).exists() for model in models)

    def places(kind):
        return np.concatenate(
            [
                np.loadtxt(folder / model[kind], delimiter=",", skiprows=1, ndmin=2)
                for model in models
                if model[kind]
            ]
        )

    assert places("props") == pytest.approx(np.array([[90, 40, 30, 0, -0.7071, 0, 0.7071, 2]]))
    plants = places("plants")
    assert 10 < len(plants) <= 300 and (plants[:, [0, 2]] >= 0).all() and (plants[:, [0, 2]] <= 126).all()
    assert np.abs(plants[:, 1] - 40).max() < 1
    assert not ((np.abs(plants[:, 2] - 50.4) < 0.5) & (np.abs(plants[:, 0] - 60) < 45)).any()


def test_gltf_holds_the_path_the_cave_and_the_same_plants(export, edited):
    folder = export(edited, "gltf", *REGION, "--max-plants", "300")
    scene = Gltf(folder / "terrain.gltf")
    tiles = scene.triangles(r"c\d+_r\d+")
    assert heights_under(tiles, 60, 50.4)[0] == pytest.approx(39, abs=0.15)
    assert len(heights_under(tiles, 40, 80)) == 0
    assert heights_under(scene.triangles("caves"), 40.1, 80.1)[0] < 37
    instances = [
        node["extensions"]["EXT_mesh_gpu_instancing"] for node in scene.root["nodes"] if "extensions" in node
    ]
    count = sum(len(scene.array(each["attributes"]["TRANSLATION"])) for each in instances)
    assert count == numbers(export(edited, "unity", *REGION, "--max-plants", "300"), "# plants")


@pytest.mark.parametrize("target", [*READERS, "gltf"])
def test_the_least_of_worlds_regions_and_grids(knoll, export, world, tmp_path, target):
    speck = bake(knoll, tmp_path, [MEADOW_LAYER], np.full((2, 2), -3.0), 0.1)
    for key in (
        (speck, target),
        (world, target, "--region", "247.99,100,300,100.5"),
        (world, target, "--spacing", "1e5"),
    ):
        folder = export(*key)
        heights = (
            Gltf(folder / "terrain.gltf").triangles("c.*")[..., 1]
            if target == "gltf"
            else READERS[target](folder)[0].heights
        )
        assert np.isfinite(heights).all() and (key[0] != speck or np.abs(heights + 3).max() < 1e-4)


def test_a_world_that_is_being_edited_exports_as_one_moment(knoll, tmp_path):
    world = bake(knoll, tmp_path)
    (tmp_path / "edits").write_text("brush 1 1\n" + "".join(f"flatten 128 80 60 {i}\n" for i in range(5000)))
    with served(world) as url:
        command = [os.environ["KNOLL"], "edit", url, tmp_path / "edits"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as editor:
            while editor.stdout.readline() not in ("ok 3\n", ""):
                pass
            knoll("export", world, "--to", "unreal", "-o", tmp_path / "out", "--spacing", 2)
            editor.terminate()
    (tile,) = READERS["unreal"](tmp_path / "out")
    plateau = tile.heights[np.hypot(tile.at[0] - 128, tile.at[1] - 80) < 50]
    assert plateau.min() > 0.9 and np.abs(plateau - plateau[0].round()).max() < 0.05 + tile.step


def test_a_colour_map_passes_through(knoll, export, tmp_path):
    colours = np.full((40, 62, 3), 40, np.uint8)
    colours[:20, :31] = 110, 20, 20
    Image.fromarray(colours).save(tmp_path / "colours.png")
    world = bake(knoll, tmp_path, [MEADOW_LAYER], more="plants: none\ncolour_map: colours.png")
    whole = picture(export(world, "unreal") / "colour_map.png")
    assert np.abs(whole[[10, 70, 10], [10, 10, 110]] - colours[[5, 35, 5], [5, 5, 55]]).max() < 4
    baked = picture(export(world, "gltf") / "tiles/c0_r0.jpg")
    assert np.abs(baked[:200, :200].mean((0, 1)) - colours[0, 0]).max() < 15
    tints = picture(export(world, "terrain3d") / "color.png")
    assert tints[5, 5, 0] > 2 * tints[5, 5, 1] and tints[35, 5, 0] < tints[5, 5, 0] and tints[5, 5, 3] == 128
