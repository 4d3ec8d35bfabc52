"""Recipes and the default layers, through init, bake and export."""

import json

import numpy as np
import pytest
from osgeo import gdal
from PIL import Image

from rasters import UTM, save

SMALL = "surface: {texture_size: 16}\n"


def write_raw(path, metres):
    metres.astype("<f4").tofile(path)
    height, width = metres.shape
    return f"{{file: {path.name}, size: [{width}, {height}], cell_size_m: 10, height_range_m: [0, 1]}}"


@pytest.fixture
def bake(knoll, tmp_path):
    """Bakes a recipe's text, and returns its exported heights and each layer's weights."""

    def run(text, name="world"):
        (tmp_path / f"{name}.yaml").write_text(text + SMALL)
        knoll("bake", tmp_path / f"{name}.yaml", "-o", tmp_path / name, "--no-pages", "--plants", "none")
        images = tmp_path / f"{name}-images"
        knoll("export", tmp_path / name, "--to", "images", "--max-plants", 0, "-o", images)
        heights = gdal.Open(str(images / "height.tif"))
        weights = {file.stem: np.asarray(Image.open(file)) for file in (images / "weights").glob("*.png")}
        return heights.ReadAsArray(), weights

    return run


def test_a_cliff_is_rock_a_peak_is_snow_and_a_meadow_is_neither(bake, tmp_path):
    x = np.arange(129.0) * 10
    profile = 2000 + np.clip(x - 400, 0, 300) * np.tan(np.radians(61)) + np.clip(x - 700, 0, None) * 0.3
    heightmap = write_raw(tmp_path / "cliff.r32", np.tile(profile, (129, 1)))
    _, weights = bake(f"heightmap: {heightmap}\nresolution: 128\n")
    assert weights["rock"][:, 43:67].min() == 255
    assert weights["snow"][:, 120:].mean() > 100
    assert weights["snow"][:, :30].max() == weights["rock"][:, :30].max() == 0
    assert weights["grass"][:, :30].mean() > 128
    assert (sum(layer.astype(int) for layer in weights.values()) == 255).all()


def test_a_cliff_narrower_than_a_texel_is_rock(bake, tmp_path):
    # Three cells at 65 degrees, which move through the phases of a texel of four.
    z, x = np.mgrid[:129, :129]
    heightmap = write_raw(tmp_path / "step.r32", np.clip(x - 60 - z // 32, 0, 3) * 21.5)
    _, weights = bake(f"heightmap: {heightmap}\nresolution: 32\n")
    assert weights["rock"].max(axis=1).min() > 240
    assert weights["rock"][:, :12].max() == 0


@pytest.mark.parametrize("layer_count", [3, 8, 16])
def test_no_layer_leaks_into_its_neighbours(bake, tmp_path, layer_count):
    # At each texel two layers at random, which no block of BC7 can hold.
    chosen = np.random.default_rng(1).integers(layer_count, size=(2, 30, 300))
    shares = [127 * (chosen == layer).sum(axis=0) for layer in range(layer_count)]
    for layer, share in enumerate(shares):
        Image.fromarray(share.astype(np.uint8)).save(tmp_path / f"{layer}.png")
    heightmap = write_raw(tmp_path / "flat.r32", np.zeros((2, 11)))
    _, weights = bake(
        f"heightmap: {heightmap}\nresolution: 300\nweights: shares\nlayers:\n"
        + "".join(f"- {{name: l{i}, role: dirt, where: {{image: {i}.png}}}}\n" for i in range(layer_count))
    )
    for layer, share in enumerate(shares):
        assert weights[f"l{layer}"][share == 0].max() == 0
        assert weights[f"l{layer}"][share == 254].min() == 255


def test_a_canyons_rims_get_no_snow(bake, data):
    _, weights = bake(f"heightmap: {data}/dem/terrarium_11_385_803.png\nresolution: 32\n")
    assert "snow" not in weights


@pytest.mark.parametrize("relief_m", [0, 1e5])
def test_layers_fit_level_and_extreme_ground(bake, tmp_path, relief_m):
    heightmap = write_raw(tmp_path / "noise.r32", np.random.default_rng(1).random((3, 40)) * relief_m)
    _, weights = bake(f"heightmap: {heightmap}\nresolution: 64\n")
    assert weights["rock" if relief_m else "grass"].mean() > 200


def test_a_window_is_scaled_and_fed_by_the_ground_around_it(bake, tmp_path):
    z, x = np.mgrid[:65, :129]
    valley = np.abs(z - 32) * 2.0 + (128 - x) * 0.5
    heightmap = write_raw(tmp_path / "valley.r32", valley).replace("}", ", scale: 2, offset_m: -5}")
    # The window alone holds 102,400 square metres.
    heights, weights = bake(
        f"heightmap: {heightmap}\nwindow: {{centre_m: [1000, 320], size_m: 320}}\nresolution: 32\n"
        "masks: {flow: d8}\n"
        "layers: [{name: grass}, {name: sand, where: {flow_m2: {above: [110000, 120000]}}}]\n"
    )
    assert np.array_equal(heights, valley[16:49, 84:117] * 2 - 5)
    assert weights["sand"][15:17].max(axis=0).min() > 250
    assert weights["sand"][:12].max() == 0


def test_a_mask_image_lies_over_the_whole_heightmap(bake, tmp_path):
    heightmap = write_raw(tmp_path / "flat.r32", np.zeros((65, 65)))
    picture = np.zeros((128, 128), np.uint8)
    picture[:32, 96:] = 255
    Image.fromarray(picture).save(tmp_path / "north east.png")
    _, weights = bake(
        f"heightmap: {heightmap}\nwindow: {{centre_m: [480, 160], size_m: 320}}\nresolution: 32\n"
        "layers: [{name: grass}, {name: \"wet sand's $(x) 砂\", role: sand, where: {image: north east.png}}]\n"
    )
    sand = weights["wet sand's $(x) 砂"]
    assert sand[:15, 17:].min() == 255
    assert sand[17:].max() == sand[:, :15].max() == 0


def test_a_yes_or_no_grid_is_a_full_mask_under_any_letter_case(bake, tmp_path):
    heightmap = write_raw(tmp_path / "flat.r32", np.zeros((9, 9)))
    (tmp_path / "From GIS").mkdir()
    save(tmp_path / "From GIS/Fields.tif", np.tile(np.uint8([0, 1]).repeat(8), (16, 1)), **UTM)
    _, weights = bake(
        f"heightmap: {heightmap}\nresolution: 16\n"
        "layers: [{name: grass}, {name: dirt, where: {image: from gis\\fields.TIF}}]\n"
    )
    assert weights["dirt"][:, :8].max() == 0 and weights["dirt"][:, 8:].min() == 255


@pytest.mark.parametrize("full", [1, 100, 255, 65535])
def test_a_float_mask_may_have_any_usual_scale(bake, tmp_path, full):
    heightmap = write_raw(tmp_path / "flat.r32", np.zeros((9, 9)))
    save(tmp_path / "mask.tif", np.tile(np.float32([0.2 * full, full]).repeat(8), (16, 1)))
    _, weights = bake(
        f"heightmap: {heightmap}\nresolution: 16\n"
        "layers: [{name: grass}, {name: dirt, where: {image: mask.tif}}]\n"
    )
    assert (weights["dirt"][:, :8] == 51).all() and (weights["dirt"][:, 8:] == 255).all()


def test_metres_that_a_range_keeps_draw_no_warning(knoll, tmp_path):
    metres = save(tmp_path / "metres.tif", np.float32([[0, 900], [5, 70]]))
    assert knoll("masks", metres, "--height-range", "0:1", "-o", tmp_path).stderr == ""
    assert "0 to 900" in knoll("masks", metres, "--height-range", "0:600", "-o", tmp_path).stderr


def test_init_writes_the_recipe_that_a_bare_bake_follows(knoll, data, tmp_path):
    options = [data / "dem/geog.tif", "--materials", data / "materials", "--resolution", 64]
    recipe = tmp_path / "it's here/world.yaml"
    printed = knoll("init", *options, "-o", recipe).stdout
    assert "ground037: moss" in printed
    assert "material: ground037\n    role: moss\n    size_m: 2.5" in recipe.read_text()
    # A bake is named by the hash of all its inputs. In one folder, the second has little to do.
    pointers = []
    for arguments in options, [recipe]:
        knoll("bake", *arguments, "-o", tmp_path / "world", "--no-pages")
        pointers.append(json.loads((tmp_path / "world/world.json").read_text()))
    assert pointers[0] == pointers[1]


def test_init_keeps_an_edited_recipe(knoll, tmp_path):
    np.zeros((8, 8), "<u2").tofile(tmp_path / "flat.r16")
    (tmp_path / "world.yaml").write_text("# mine\n")
    assert "already exists" in knoll("init", "flat.r16", cwd=tmp_path, status=1).stderr
    assert (tmp_path / "world.yaml").read_text() == "# mine\n"
    knoll("init", "flat.r16", "--force", cwd=tmp_path)
    assert "file: 'flat.r16'" in (tmp_path / "world.yaml").read_text()


@pytest.mark.parametrize(
    "text, message",
    [
        ("window: {size_m: 900}", "r.yaml:2: the window leaves the heightmap, which is 70 by 70 m"),
        ("layers:\n- {name: a, material: granite}", "r.yaml:3: no material 'granite'"),
        ("layers:\n- name: lava", "r.yaml:3: the layer 'lava' needs a material, or a role"),
    ],
)
def test_a_mistake_found_late_still_names_its_line(knoll, tmp_path, text, message):
    heightmap = write_raw(tmp_path / "flat.r32", np.zeros((8, 8)))
    (tmp_path / "r.yaml").write_text(f"heightmap: {heightmap}\n{text}")
    assert message in knoll("bake", "r.yaml", "-o", "world", cwd=tmp_path, status=1).stderr
    assert not (tmp_path / "world").exists()
