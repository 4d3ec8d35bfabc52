"""knoll edit, and taking mistakes back, on each store."""

import shutil

import numpy as np
import pytest

from serving import Server, start, write_recipe


@pytest.fixture
def server(stored_world):
    with Server(stored_world) as running:
        yield running


def test_edits_are_acknowledged_by_line_and_queries_answered_in_order(server):
    script = """# a mound, and a terrace
        height 100.4 200.7
        raise 100.4 200.7 8 5

        height 100.4 200.7
        begin
        flatten 100.4 200.7 20 50   # metres
        lower 100.4 200.7 2 1
        end
        height 100.4 200.7
        undo
        height 100.4 200.7
        brush 0.5 0
        paint 40 40 3 "old road"
        layers 40 40
        plant 40 40 3 -1
        density 40 40
        dig 80 ground 80 3 80 90 80
        rock 80 100 80
        road 1 4 6 - 200 ground 10 200 135 110
        height 200 60
        place 5 "big tree" 80 ground 300 90 2
        flatten 80 300 5 0
        props
        set wind-strength 0.25
        settings"""
    assert server.edit(script) == [
        "112.550",
        "ok 3",
        "117.550",
        "ok 7",
        "ok 8",
        "49.000",
        "ok 11",
        "117.550",
        "ok 14",
        "0.502 old road",
        "0.498 (rules)",
        "ok 16",
        "-0.500",
        "ok 18",
        "3.000",
        "ok 20",
        "130.000",
        "ok 22",
        "ok 23",
        "5 80.000 55.000 300.000 90.000 2.000 free big tree",
        "ok 25",
        "wind-strength 0.250",
    ]


def test_brushes_are_exact_between_the_samples_of_rough_ground(knoll, tmp_path):
    recipe = write_recipe(tmp_path)
    recipe.write_text(recipe.read_text().replace("cell_size_m: 8", "cell_size_m: 1"))
    np.random.default_rng(1).uniform(100, 103, (65, 65)).astype("<f4").tofile(tmp_path / "ground.r32")
    knoll("bake", recipe, "--no-pages", "-o", tmp_path / "rough")
    with Server(tmp_path / "rough") as server:
        for place in ((20.5, 20.5), (0.3, 63.6), (64, 64)):
            (before,) = server.heights(place)
            server.edit("raise {} {} 3 5\n".format(*place))
            assert server.heights(place) == pytest.approx([before + 5], abs=1e-6)
            server.edit("flatten {} {} 3 90\n".format(*place))
            assert server.heights(place) == pytest.approx([90], abs=0.0011)


def test_a_script_as_editors_save_it(server, tmp_path):
    script = tmp_path / "script.txt"
    lines = ["raise\t0 0 4 1", "# " + "山" * 900, *["# é"] * 9000, "lower 0 0 4 1", "height 0 0"]
    for ending, encoding in (("\r\n", "utf-8-sig"), ("\r", "utf-8"), ("\r\n", "utf-16")):
        script.write_text(ending.join(lines), encoding, newline="")
        assert server.edit("", script) == ["ok 1", "ok 9003", "100.000"]
    script.write_bytes(b"raise\0 0 0 4 1\n")
    assert "is not text" in server.edit("", script, fails=True)


def test_a_mistake_stops_the_script_at_its_line(server):
    mistakes = {
        "rase 1 1 1 1": "did you mean 'raise'",
        "raise 1 1 1": "METRES is missing",
        "raise 1 1 nan 1": "RADIUS must be a number",
        "raise 1 1 1 1,5": "METRES must be a number",
        "raise 1 1 1 1 1": "one word too many",
        "raise 513 1 1 1": "outside the world",
        "raise 1 1 2100 1": "too large",
        "paint 1 1 1 lava": "meadow or old road",
        "remove 3": "nothing has that id",
        "height -1 0": "X must be a number from 0 to 512",
        "restore nowhere": "no checkpoint",
    }
    for line, message in mistakes.items():
        error = server.edit(f"raise 0 0 4 1\n{line}\nraise 0 0 4 100\n", fails=True)
        assert "stdin:2: " in error and message in error
    assert server.heights((0, 0)) == [100 + len(mistakes)]


def test_an_identity_keeps_undo_and_a_pipe_is_answered_line_by_line(server, tmp_path):
    identity = "--identity", tmp_path / "me"
    editor = start("edit", server.url, *identity)
    for line, answer in (("raise 0 0 4 1", "ok 1"), ("height 0 0", "101.000"), ("raise 0 0 4 2", "ok 3")):
        print(line, file=editor.stdin, flush=True)
        assert editor.stdout.readline() == answer + "\n"
    assert editor.communicate() == ("", "")
    assert "nothing to undo" in server.edit("undo\n", fails=True)
    assert server.edit("undo\nheight 0 0\n", *identity) == ["ok 1", "101.000"]


def test_restoring_an_area_the_world_and_the_restore_itself(server):
    server.edit("raise 0 0 9 1\ncheckpoint good\n")
    server.edit("raise 0 0 9 2\nraise 0 400 9 4\nplace 1 pine 5 0 5\nplace 2 oak 5 0 400\n")
    places = (0, 0), (0, 400)
    assert [line.split()[-1] for line in server.edit("restore good 0 0 50 50\nprops\n")[1:]] == ["oak"]
    assert server.heights(*places) == [101, 104]
    server.edit("restore 1\n")
    assert server.heights(*places) == [100, 100]
    server.edit("restore before-restore\n")
    assert server.heights(*places) == [101, 104]


@pytest.mark.parametrize("area", ["", "180 0 220 70"])
def test_a_road_from_before_a_restore_leaves_no_trace_when_it_moves(server, tmp_path, area):
    server.edit('road 1 4 6 "old road" 200 90 10 200 90 110\nraise 200 60 2 1\ncheckpoint good\n')
    server.edit(f"raise 200 60 9 4\nrestore good {area}\nrestore before-restore\nrestore good {area}\n")
    assert server.heights((200, 60)) == [91]
    server.edit("road 1 4 6 - 300 90 10 300 90 110\n", "--identity", tmp_path / "me")
    assert server.edit("height 200 60\nlayers 200 60\n") == ["126.000", "1.000 (rules)"]
    assert server.edit("undo\nheight 200 60\n", "--identity", tmp_path / "me") == ["ok 1", "91.000"]


def test_reverting_one_person_leaves_the_others(server):
    server.edit("place 1 pine 5 0 5\n")
    vandal = server.edit("whoami\nlower 0 0 99 50\nremove 1\n", "--name", "Van Dal")[0].split()[0]
    server.edit("raise 0 0 9 1\n")
    assert any(line.startswith(vandal) and line.endswith(" Van Dal") for line in server.edit("people\n"))
    assert "has changed nothing" in server.edit(f"revert {vandal} 2999-01-01T00:00:00Z\n", fails=True)
    assert server.edit(f"revert {vandal} 10m\nheight 0 0\nprops\n")[1:] == [
        "101.000",
        "1 5.000 0.000 5.000 0.000 1.000 free pine",
    ]


@pytest.mark.parametrize("area", ["", "0 0 50 50"])
def test_a_revert_and_an_undo_reach_behind_a_restore(server, tmp_path, area):
    me = "--identity", tmp_path / "me"
    server.edit("place 1 pine 5 0 5\ncheckpoint good\n")
    vandal = server.edit("whoami\nlower 0 0 9 50\nremove 1\n")[0].split()[0]
    server.edit("raise 0 0 9 1\nraise 0 0 9 2\n", *me)
    server.edit(f"restore good {area}\nrestore before-restore {area}\nrevert {vandal} 1h\n")
    assert server.edit("height 0 0\nprops\n") == ["103.000", "1 5.000 0.000 5.000 0.000 1.000 free pine"]
    assert server.edit("undo\nheight 0 0\n", *me) == ["ok 1", "101.000"]
    assert server.edit("restore before-revert\nheight 0 0\nprops\n") == ["ok 1", "53.000"]


def test_an_undo_reaches_behind_any_number_of_whole_restores(server):
    restores = "".join(f"raise 0 0 9 1\ncheckpoint c{i}\nlower 0 0 9 7\nrestore c{i}\n" for i in range(10))
    assert server.edit("raise 0 0 9 50\n" + restores + "undo\n" * 21 + "height 0 0\n")[-1] == "100.000"


def test_a_backup_taken_while_serving_restores(knoll, stored_world, tmp_path):
    with Server(stored_world) as server:
        server.edit("raise 0 0 9 1\n")
        knoll("backup", stored_world, "-o", tmp_path / "backup")
        assert "in use" in knoll("backup", stored_world, "-o", stored_world / "edits", status=1).stderr
        server.edit("raise 0 0 9 2\n")
    shutil.rmtree(stored_world / "edits")
    (tmp_path / "backup").rename(stored_world / "edits")
    with Server(stored_world) as server:
        assert server.heights((0, 0)) == [101]


def test_new_rules_keep_edits_and_paint_keeps_its_layer(knoll, server, stored_world, tmp_path):
    server.edit('raise 0 0 9 1\npaint 0 0 9 "old road"\n')
    knoll(
        "bake",
        write_recipe(tmp_path, layers=("meadow", "cliff", "old road")),
        "--no-pages",
        "-o",
        stored_world,
    )
    assert server.edit("height 0 0\nlayers 0 0\npaint 50 50 1 cliff\n") == [
        "101.000",
        "1.000 old road",
        "0.000 (rules)",
        "ok 3",
    ]


def test_a_changed_heightmap_needs_a_rebase_once_there_are_edits(knoll, stored_world, tmp_path):
    def bake(lift, *arguments, status=0):
        return knoll(
            "bake", write_recipe(tmp_path, lift), "--no-pages", "-o", stored_world, *arguments, status=status
        )

    with Server(stored_world) as server:
        early = start("edit", server.url)
        print("height 0 0", file=early.stdin, flush=True)
        assert early.stdout.readline() == "100.000\n"
        bake(10)
        assert early.communicate("raise 0 0 9 7\n")[0] == ""
        assert server.heights((0, 0)) == [110]
        server.edit("raise 0 0 9 1\nflatten 0 100 9 90\ndig 0 100 200 3\nplace 1 pine 0 ground 300\n")
        assert "--rebase" in bake(30, status=1).stderr
        assert "stop that server" in bake(30, "--rebase", status=1).stderr
    conflicts = bake(30, "--rebase").stderr
    assert (
        "flattened ground near" in conflicts and "a cave near" in conflicts and "rose by 20.0 m" in conflicts
    )
    with Server(stored_world) as server:
        assert server.heights((0, 0), (0, 100), (0, 400)) == [131, 90, 130]
        assert server.edit("rock 0 100 200\nprops\n") == [
            "3.000",
            "1 0.000 130.000 300.000 0.000 1.000 free pine",
        ]
        assert server.edit("checkpoints\n")[-1].endswith("before-rebase")
        assert server.edit("raise 0 100 9 5\nundo\nheight 0 100\n")[-1] == "90.000"
