"""What a user stored opens whole in every later version. keep_world.py has these worlds' edits."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from keep_world import PROXY
from PIL import Image
from serving import Server

ARCHIVES = sorted((Path(__file__).parents[1] / "worlds").glob("*.tar.xz"))
assert ARCHIVES

HEIGHTS = {(20, 20): 107.5, (100, 20): 90, (60, 110): 104, (120, 84): 115, (100, 60): 115.5, (80, 40): 110}
ANSWERS = {
    "layers 20 60": ["1.000 old road", "0.000 (rules)"],
    "density 60 20": ["-1.000"],
    "rock 64 90 64": ["4.000"],
    "rock 64 120 64": ["-3.000"],
    "roads": ["1 10.000 104.000 110.000", "1 120.000 104.000 110.000"],
    "props": ["1 40.000 105.000 40.000 90.000 2.000 locked Stone"],
    "settings": ["wind-strength 2.000"],
}


@pytest.fixture(params=ARCHIVES, ids=lambda archive: archive.name)
def world(request, tmp_path):
    shutil.unpack_archive(request.param, tmp_path)
    return tmp_path / "world"


def assert_whole(server):
    assert server.heights(*HEIGHTS) == list(HEIGHTS.values())
    assert {question: server.edit(question) for question in ANSWERS} == ANSWERS


def test_its_edits_history_and_people_are_there(world):
    with Server(world) as server:
        assert_whole(server)
        assert "Ann" in [line.split()[-1] for line in server.edit("people")]
        server.edit("undo\nundo\nundo\nundo\nunroad 1\n", "--identity", world.parent / "ann")
        assert server.heights((100, 60), (60, 110), (20, 20)) == [112.5, 107.5, 107.5]
        assert server.edit("props") == []
        server.edit("restore early")
        assert server.edit("layers 20 60\nheight 100 20") == ["1.000 (rules)", "90.000"]


def test_its_links_still_work(world):
    with Server(world, *PROXY) as server:
        assert server.links["edit"] == (world.parent / "link").read_text()


def test_its_bake_exports_with_the_edits(knoll, world, tmp_path):
    assert json.loads(knoll("info", world, "--json").stdout)["width"] == 17
    knoll("export", world, "--to", "web", "-o", tmp_path / "site")
    said = knoll("export", world, "--to", "images", "-o", tmp_path / "out")
    assert " 1 prop" in said.stdout
    heights = np.asarray(Image.open(tmp_path / "out/height.tif"))
    assert [heights[z, x] for x, z in HEIGHTS] == pytest.approx(list(HEIGHTS.values()), abs=0.002)
    road = np.asarray(Image.open(tmp_path / "out/weights/old road.png"))
    assert (road[60, 20], road[40, 80]) == (255, 0)


def test_its_recipe_bakes_again_under_the_edits(knoll, world):
    knoll("bake", world.parent / "world.yaml", "-o", world, "--resolution", 32)
    with Server(world) as server:
        assert_whole(server)
