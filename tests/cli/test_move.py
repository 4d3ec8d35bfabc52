"""A world's way into PostgreSQL and out again."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
from osgeo import gdal

from postgres import PASSWORD
from serving import Server, write_recipe

PROXIED = ("--proxy", "--url", "https://knoll.example")
WORK = "checkpoint first\nplace 1 pine 5 0 5\nlock 1\ndig 80 100 80 3\n" + "raise 64 64 99 0.001\n" * 200


def records(file):
    with closing(sqlite3.connect(file)) as store:
        return store.execute("SELECT * FROM records ORDER BY 1, 2, 3").fetchall()


def test_there_and_back_changes_no_record(knoll, small_world, database):
    with Server(small_world, *PROXIED) as server:
        server.edit(WORK, url=server.direct(server.links["edit"]))
    before = records(small_world / "edits" / "edits.db")
    knoll("move", small_world, "--to", database.url)
    assert not (small_world / "edits" / "edits.db").exists()
    knoll("move", small_world, "--to", "sqlite:")
    assert records(small_world / "edits" / "edits.db") == before and len(before) > 20


def test_journals_and_undo_go_along_and_the_old_place_is_not_used(knoll, small_world, database, tmp_path):
    me = "--identity", tmp_path / "me"
    with Server(small_world) as server:
        server.edit("raise 0 0 9 1\nraise 0 0 9 2\n", *me)
        assert "stop that server" in knoll("move", small_world, "--to", database.url, status=1).stderr
        server.kill()
    assert "knoll move" in knoll("serve", small_world, "--store", database.url, status=1).stderr
    knoll("move", small_world, "--to", database.url)
    assert "in PostgreSQL" in knoll("serve", small_world, "--store", "sqlite:", status=1).stderr

    elsewhere = shutil.copytree(small_world, tmp_path / "elsewhere")
    with Server(elsewhere) as server:
        assert server.edit("undo\nraise 0 0 9 4\nheight 0 0\n", *me)[-1] == "105.000"
        assert "on every node" in knoll("move", small_world, "--to", "sqlite:", status=1).stderr
        knoll("export", small_world, "--to", "images", "-o", tmp_path / "out")
        assert np.isclose(gdal.Open(str(tmp_path / "out" / "height.tif")).ReadAsArray()[0, 0], 105)
    knoll("move", small_world, "--to", "sqlite:")
    assert "was moved out" in knoll("serve", elsewhere, status=1).stderr
    with Server(small_world) as server:
        assert server.edit("height 0 0\nundo\nheight 0 0\n", *me) == ["105.000", "ok 2", "101.000"]


def test_one_world_never_takes_the_place_of_another(knoll, small_world, database, tmp_path):
    other = shutil.copytree(small_world, tmp_path / "other")
    knoll("move", small_world, "--to", database.url)
    assert "already holds a world" in knoll("move", other, "--to", database.url, status=1).stderr
    database.empty()
    for command in ("serve",), ("backup", "-o", tmp_path), ("export", "--to", "images", "-o", tmp_path):
        assert "does not hold this world" in knoll(*command, small_world, status=1).stderr
    knoll("move", other, "--to", database.url)
    assert "another world" in knoll("serve", small_world, status=1).stderr


def test_a_database_for_other_ground_is_refused_and_forgotten(knoll, small_world, database, tmp_path):
    with Server(small_world, "--store", database.url) as server:
        server.edit("raise 0 0 9 1\n")
    other = tmp_path / "other"
    knoll("bake", write_recipe(tmp_path, lift=10), "--no-pages", "-o", other)
    assert "another heightmap" in knoll("serve", other, "--store", database.url, status=1).stderr
    with Server(other) as server:
        assert server.heights((0, 0)) == [110]


def test_a_dump_taken_while_serving_restores(small_world, database):
    with Server(small_world, "--store", database.url) as server:
        server.edit(WORK)
        dump = database.dump()
        server.edit("raise 64 64 9 1\n")
    database.empty()
    database.sql(dump)
    with Server(small_world) as server:
        assert server.heights((64, 64)) == [108.2]


def test_passwords_are_neither_shown_nor_kept(knoll, small_world, database, monkeypatch):
    monkeypatch.delenv("PGPASSWORD")
    for url, status in (
        (database.url.replace(PASSWORD, PASSWORD + "?"), 1),
        (database.url.replace(PASSWORD, PASSWORD + "%zz"), 2),
        (database.url.replace(PASSWORD, "1/" + PASSWORD), 2),
        (database.url.replace(PASSWORD, "a@" + PASSWORD), 2),
        (database.url.replace("postgresql", "mysql"), 2),
    ):
        assert PASSWORD not in knoll("serve", small_world, "--store", url, status=status).stderr
    with Server(small_world, f"--store={database.url}") as server:
        assert PASSWORD not in Path(f"/proc/{server.process.pid}/cmdline").read_text()
        assert PASSWORD.encode() not in server.get("/metrics").body
    assert not any(PASSWORD in file.read_text() for file in (small_world / "edits").iterdir())
    assert "no password" in knoll("serve", small_world, status=1).stderr
