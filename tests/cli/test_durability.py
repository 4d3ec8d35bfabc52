"""No acknowledged edit is lost, whatever becomes of the real server.

KNOLL_KILLS asks for a longer run.
"""

import os
import random
import resource
import shutil
import time

from serving import Server, start

KILLS = int(os.environ.get("KNOLL_KILLS", "6"))
LINES = 400_000
# Each writer counts its edits in the ground: a millimetre each, at a place where chunks meet.
PLACES = [(64, 64), (256, 128), (448, 448)]


def ground(x, _):
    return 100 + x / 8


def counts(server):
    return [round(1000 * (height - ground(*place))) for place, height in zip(PLACES, server.heights(*PLACES))]


def write_scripts(folder):
    for x, z in PLACES:
        (folder / f"{x}.txt").write_text(f"raise {x} {z} 8 0.001\n" * LINES)


def start_writers(server, folder):
    writers = []
    for x, _ in PLACES:
        with open(folder / f"{x}.out", "w") as out:
            writers.append(
                start("edit", server.url, folder / f"{x}.txt", "--identity", folder / f"{x}.id", stdout=out)
            )
    return writers


def acknowledged(writers, folder):
    """How many edits each writer was told were durable, and their last words."""
    errors = [writer.communicate(timeout=120)[1] for writer in writers]
    assert not any("Sanitizer" in error for error in errors), errors
    outputs = [(folder / f"{x}.out").read_text().splitlines() for x, _ in PLACES]
    assert all(lines == [f"ok {n + 1}" for n in range(len(lines))] for lines in outputs)
    return [len(lines) for lines in outputs], errors


def check(before, acks, after):
    in_flight = 8192
    for had, acked, has in zip(before, acks, after):
        assert had + acked <= has <= had + acked + in_flight


def test_kill_under_load(stored_world, tmp_path):
    write_scripts(tmp_path)
    chance = random.Random(1)
    before = acks = [0] * len(PLACES)
    for _ in range(KILLS):
        with Server(stored_world) as server:
            after = counts(server)
            check(before, acks, after)
            writers = start_writers(server, tmp_path)
            while not any((tmp_path / f"{x}.out").stat().st_size for x, _ in PLACES):
                assert writers[0].poll() is None
                time.sleep(0.005)
            time.sleep(chance.uniform(0, 0.15))
            server.kill()
        before, (acks, _) = after, acknowledged(writers, tmp_path)
        assert 0 < sum(acks) < LINES * len(PLACES)
    with Server(stored_world) as server:
        check(before, acks, counts(server))


def test_a_full_disk_stops_acknowledgements_until_there_is_room(small_world, tmp_path):
    write_scripts(tmp_path)
    with Server(small_world) as server:
        unlimited = resource.RLIM_INFINITY
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1 << 20, unlimited))
        acks, errors = acknowledged(start_writers(server, tmp_path), tmp_path)
        assert sum(acks) > 0 and all(
            "cannot save" in error and str(small_world) not in error for error in errors
        )
        assert server.get("/health").status == 503
        assert counts(server) == acks

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        while server.get("/health").status != 200:
            time.sleep(0.1)
        server.edit("raise 64 64 8 0.001\n")
        server.kill()
    assert "edits are not being saved" in server.log
    with Server(small_world) as server:
        assert counts(server) == [acks[0] + 1, *acks[1:]]


def test_nothing_is_acknowledged_into_a_folder_that_was_replaced(small_world, baked_small_world):
    with Server(small_world) as old:
        old.edit("raise 64 64 8 0.001\n")
        shutil.rmtree(small_world)
        shutil.copytree(baked_small_world, small_world)
        assert "moved or deleted" in old.edit("raise 64 64 8 0.002\n", fails=True)
        with Server(small_world) as new:
            new.edit("raise 64 64 8 0.004\n")
            new.kill()
    with Server(small_world) as server:
        assert counts(server) == [4, 0, 0]
