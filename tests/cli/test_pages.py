"""Baked pages, held to what NumPy makes of the same materials."""

import numpy as np
import pytest
from PIL import Image

from test_bake import bake_of, bc7, entry, write_heights

SIDE = 64  # of the materials, which repeat every 8 m: so a texel of theirs is one of the pages
WAVE = np.sin((np.arange(SIDE) + 0.5) / SIDE * 2 * np.pi)
ACROSS, DOWN = np.meshgrid(WAVE, WAVE)
WAVES = np.dstack([128 + 90 * ACROSS, 128 + 90 * DOWN, np.full_like(ACROSS, 60)])


def write_material(folder, colour, height=ACROSS * DOWN):
    folder.mkdir()
    pictures = {"Color": np.broadcast_to(colour, WAVES.shape), "Displacement": 128 + 127 * height}
    for name, values in pictures.items():
        Image.fromarray(np.rint(values).astype(np.uint8)).save(folder / f"{folder.name}_{name}.png")


@pytest.fixture
def page(knoll, tmp_path):
    """Bakes 32 m of ground, and gives the colours of its north-west quarter."""

    def bake(heights, *layers):
        write_heights(tmp_path / "ground.tif", heights)
        (tmp_path / "world.yaml").write_text(
            "heightmap: {file: ground.tif, cell_size_m: 1}\nresolution: 32\nplants: none\n"
            f"surface: {{texture_size: {SIDE}, page_texels_per_m: 8, blend_depth: 0.1}}\n"
            "layers:\n" + "".join(f"  - {{size_m: 8, {layer}}}\n" for layer in layers)
        )
        knoll("bake", tmp_path / "world.yaml", "-o", tmp_path / "world")
        blocks = entry(bake_of(tmp_path / "world") / "pages/0/0_0.bin", 0)
        return bc7(blocks[:136 * 136], 136, 136)[4:-4, 4:-4, :3]

    write_material(tmp_path / "waves", WAVES)
    return bake


FLAT = np.zeros((33, 33))


def test_paving_lies_as_its_picture_with_north_up(page):
    colours = page(FLAT, "name: a, material: ./waves, role: paving")
    assert np.abs(colours - np.tile(WAVES, (2, 2, 1))).mean() < 2


def test_other_materials_do_not_repeat(page):
    colours = page(FLAT, "name: a, material: ./waves, role: dirt")
    assert np.abs(colours[:SIDE] - colours[SIDE:]).mean() > 20
    assert colours[..., 0].std() > 0.75 * WAVES[..., 0].std()


def test_a_cliff_is_projected_from_the_side(page):
    rise = 2.0
    colours = page(FLAT + rise * np.arange(33), "name: a, material: ./waves, role: paving")
    # BC7 costs a few levels here; projecting from above would cost sixty.
    height_m = rise * (np.arange(2 * SIDE) + 0.5) / 8
    assert np.abs(colours[..., 0] - np.tile(WAVES[0, :, 0], 2)[:, None]).mean() < 6
    assert np.abs(colours[..., 1] - (128 + 90 * np.sin(-height_m / 8 * 2 * np.pi))).mean() < 6


def test_a_layer_fills_the_hollows_of_another_first(page, tmp_path):
    write_material(tmp_path / "stones", (200, 20, 20), height=ACROSS)
    write_material(tmp_path / "moss", (20, 200, 20), height=-ACROSS)
    colours = page(
        FLAT,
        "name: a, material: ./stones, role: paving",
        "name: b, material: ./moss, role: paving, where: {strength: 0.5}",
    )
    assert colours[:, SIDE // 4, 0].min() > 190 and colours[:, 3 * SIDE // 4, 1].min() > 190
