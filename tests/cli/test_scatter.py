"""Where plants stand. tests/unit/scatter_test.c has the edits."""

import numpy as np
import pytest
from PIL import Image
from plant_library import Library, inflate
from plant_models import COVER, SHRUBS, TREES, card, scatter, write_model, write_recipe

NAMES = ["Grass", "Oak", "Pine", "Reed", "Rock"]


@pytest.fixture
def bake(knoll, tmp_path):
    for name in NAMES:
        write_model(tmp_path / f"models/{name}.glb", {"a": card(0, 1)})

    def run(species=None, *options, **ground):
        plants = f"{{folder: models, species: {species}}}" if species else "models"
        recipe = write_recipe(tmp_path, plants, **ground)
        knoll("bake", recipe, "-o", tmp_path / "world", "--no-pages", *options)
        return tmp_path / "world"

    return run


def places(plants, name=None):
    chosen = plants if name is None else plants[plants["model"] == NAMES.index(name)]
    return chosen["at"].T


def test_default_rules_follow_the_terrain(bake):
    # A valley that drains west along z = 2048, and rises to peaks with a cliff on the way.
    z, x = np.mgrid[0:129, 0:129] * 32.0

    def height(x, z):
        cliff = 300 * np.clip((x - 2048) / 128, 0, 1)
        return 0.03 * x + 0.1 * abs(z - 2048) + cliff + np.maximum(x - 2500, 0) * 0.45

    world = bake(heights=height(x, z), layers="", cell_m=32, resolution=256)
    trees, _ = scatter(world, TREES)
    x, y, z = places(trees)
    assert len(trees) > 30000 and not np.any((x > 2060) & (x < 2160))
    assert 600 < y.max() < 1200 < height(4096, 0)
    assert np.median(places(trees, "Pine")[1]) > np.median(places(trees, "Oak")[1]) + 50
    smooth = (x > 100) & (x < 1900) & (z > 100) & (z < 1900)
    assert np.allclose(y[smooth], height(x, z)[smooth], atol=0.02)

    _, _, z = places(scatter(world, COVER, (200, 1700, 264, 2400))[0], "Reed")
    assert len(z) > 100 and np.mean(abs(z - 2048) < 50) > 0.95


def test_the_canopy_shows_where_the_trees_are(bake, tmp_path):
    write_model(tmp_path / "models/Oak.glb", {"a": card(-2, 2)[:, [0, 2, 1]] * [4, 1, 1] + [0, 5, 0]})
    world = bake("{name: wood, models: Oak, scale: 1, spacing_m: 8, clumping: 1}", cell_m=128)
    x, _, z = places(scatter(world, TREES)[0])
    hidden = np.histogram2d(z, x, 32, [(0, 2048)] * 2)[0] * 4 * 4 / 64**2
    canopy = np.frombuffer(inflate(Library(world).folder / "canopy/map.bin"), np.uint8)[3::4] / 255
    assert hidden.max() > 0.2 and np.allclose(canopy.reshape(32, 4, 32, 4).mean((1, 3)), hidden, atol=0.06)


def test_cells_leave_no_seams_and_neighbours_keep_apart(bake):
    world = bake("{name: lawn, kind: grass, spacing_m: 0.7, clumping: 0}")
    plants, _ = scatter(world, COVER)
    x, _, z = places(plants)
    assert len(plants) == pytest.approx((128 / 0.7) ** 2, rel=0.01) and max(x.max(), z.max()) <= 128
    across_cell = np.histogram(x % 32, 32, (0, 32))[0]
    assert np.ptp(across_cell) < 0.15 * across_cell.mean()

    part, _ = scatter(world, COVER, (25, 50, 40, 70))
    assert np.array_equal(part, plants[(x >= 25) & (x < 40) & (z >= 50) & (z < 70)])
    gaps = np.linalg.norm(part["at"][:, None] - part["at"], axis=2) + np.eye(len(part))
    assert gaps.min() > 0.25 * 0.7
    assert np.allclose(np.linalg.norm(plants["rotation"] / 32767, axis=1), 1, atol=1e-3)
    turns = np.arctan2(plants["rotation"][:, 1], plants["rotation"][:, 3]) / np.pi
    assert np.histogram(turns, 8, (0, 1))[0].min() > 0.11 * len(plants)


def test_clumping_leaves_clearings(bake):
    world = bake("{name: tufts, kind: grass, spacing_m: 0.7, clumping: 1, clump_size_m: 20}")
    x, _, z = places(scatter(world, COVER)[0])
    counts = np.histogram2d(x, z, 32)[0]
    assert np.mean(counts == 0) > 0.15 and np.mean(counts > 26) > 0.05


def test_rocks_lean_with_the_slope_and_trees_do_not(bake):
    species = "[{name: a, kind: rock, grows_on: grass, clumping: 0}, {name: b, kind: tree, clumping: 0}]"
    world = bake(species, heights=np.mgrid[0:17, 0:17][1] * 4.0)
    for tier, expected in [(SHRUBS, np.array([-0.5, 1, 0]) / 1.25**0.5), (TREES, [0, 1, 0])]:
        x, y, z, w = scatter(world, tier, (16, 16, 112, 112))[0]["rotation"].T / 32767
        up = [2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)]
        assert np.allclose(np.mean(up, axis=1), expected, atol=0.03)


def test_layers_the_sea_and_mask_images_limit_species(bake, tmp_path):
    Image.fromarray(np.repeat(np.uint8([[255], [0]]), 16, 0)).resize((32, 32)).save(tmp_path / "north.png")
    scree = "{name: scree, role: rock, where: {height_m: {above: [11.9, 12]}}}"
    layers = f"sea_level_m: 4\nlayers: [{{name: grass}}, {scree}]"
    species = [
        "{name: a, kind: grass, spacing_m: 1, clumping: 0}",
        "{name: b, kind: reed, clumping: 0, where: {depth_m: {above: [0.1, 0.2], below: [1, 1.1]}}}",
        "{name: c, kind: tree, spacing_m: 2, clumping: 0, grows_on: [scree], where: {image: north.png}}",
        "{name: d, kind: rock, spacing_m: 1, clumping: 0, where: {shore_m: {below: [20, 21]}}}",
    ]
    world = bake(f"[{', '.join(species)}]", heights=np.mgrid[0:17, 0:17][1], layers=layers, resolution=128)
    cover, _ = scatter(world, COVER)

    def span(values):
        return pytest.approx((values.min(), values.max()), abs=3)

    assert span(places(cover, "Grass")[0]) == (32, 96)
    assert span(places(cover, "Reed")[0]) == (24, 31)
    assert places(scatter(world, SHRUBS)[0])[0].max() == pytest.approx(52, abs=8)
    x, _, z = places(scatter(world, TREES)[0])
    assert 88 < x.min() < 100 and 60 < z.max() < 72


def test_other_models_take_the_places_of_a_recipes_own(bake, tmp_path):
    write_model(tmp_path / "other/Birch.glb", {"a": card(0, 1)})
    species = "[{name: a, kind: grass, models: Grass}, {name: b, kind: tree, models: Oak, clumping: 0}]"
    world = bake(species, "--plants", tmp_path / "other")
    assert list(Library(world).models) == ["Birch"]
    assert len(scatter(world, TREES)[0]) > 300 and len(scatter(world, COVER)[0]) == 0
    assert len(scatter(bake(species, "--plants", "none"), TREES)[0]) == 0
