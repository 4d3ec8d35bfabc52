"""`knoll info` tells each kind of thing from the others, for people and as JSON."""

import json
import os

from PIL import Image

from plant_models import card, write_model, write_recipe
from rasters import UTM, as_u16, hills, save


def facts(knoll, name):
    return json.loads(knoll("info", name, "--json").stdout)


def test_a_heightmap_with_its_guesses(knoll, tmp_path):
    name = save(tmp_path / "a.png", as_u16(hills()), "PNG")
    lines = [" ".join(line.split()) for line in knoll("info", name, "--cell-size", 2).stdout.splitlines()]
    assert {"kind heightmap", "width 48", "extent 94, 78 m", "format PNG, 16-bit"} <= set(lines)
    assert "--height-range sets it" in lines[-1]

    awkward = name.rename(tmp_path / os.fsdecode(b'caf\xe9 "1".png'))
    found = facts(knoll, awkward)
    assert found["assumed"] == {"cell-size": 1, "height-range": [0, 7.05]}
    assert 'caf? "1".png' in found["notes"][0]


def test_folders_of_tiles_and_of_materials(knoll, tmp_path):
    for folder in "tiles", "Rock01":
        (tmp_path / folder).mkdir()
    save(tmp_path / "tiles/a.tif", hills(), **UTM)
    assert facts(knoll, tmp_path / "tiles")["coordinate_system"] == "WGS 84 / UTM zone 11N"

    Image.new("RGB", (16, 16), "grey").save(tmp_path / "Rock01/Rock01_Color.png")
    Image.new("L", (16, 16), 200).save(tmp_path / "Rock01/Rock01_Roughness.png")
    (rock,) = facts(knoll, tmp_path / "Rock01")["materials"]
    assert rock["role"] == "rock"
    assert rock["maps"] == {"colour": "Rock01_Color.png", "roughness": "Rock01_Roughness.png"}


def test_a_texture(knoll, tmp_path):
    Image.new("RGB", (32, 8), "teal").save(tmp_path / "a.png")
    knoll("compress", tmp_path / "a.png", "-o", tmp_path / "a.dds", "--format", "bc5")
    found = facts(knoll, tmp_path / "a.dds")
    assert found.items() >= dict(kind="texture", format="bc5", width=32, height=8, levels=6).items()


def test_a_world_keeps_its_heightmaps_grid(knoll, tmp_path):
    name = save(tmp_path / "a.tif", hills() * 100, **UTM)
    (tmp_path / "rock").mkdir()
    Image.new("RGB", (16, 16), "grey").save(tmp_path / "rock/rock.png")
    knoll("bake", name, "-o", tmp_path / "world", "--resolution", 64, "--materials", tmp_path / "rock")
    heightmap, world = facts(knoll, name), facts(knoll, tmp_path / "world")
    assert world["kind"] == "world"
    for key in "width", "height", "cell_size_m", "extent_m", "height_range_m":
        assert world[key] == heightmap[key]


def test_a_world_lists_its_plants_and_a_fitted_species_takes_every_model(knoll, tmp_path):
    (tmp_path / "models").mkdir()
    names = [f"Rock_{number:02}" for number in range(20)]
    for name in names:
        write_model(tmp_path / f"models/{name}.glb", {"Stone": card(0, 2)})
    knoll("bake", write_recipe(tmp_path, "models"), "-o", tmp_path / "world", "--no-pages")
    plants = facts(knoll, tmp_path / "world")["plants"]
    assert {model["name"]: model["kind"] for model in plants["models"]} == dict.fromkeys(names, "rock")
    assert [(species["name"], species["models"]) for species in plants["species"]] == [("rocks", names)]
