"""Stores a tiny world with every kind of edit, which test_kept_worlds.py then opens in each later version.

Run it when a stored format changes, and never replace a world that a release has written:

    KNOLL=build/knoll python3 tests/cli/keep_world.py tests/worlds/NAME.tar.xz
"""

import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
from plant_models import card, write_model
from serving import Server

PROXY = ("--url", "https://example.org/", "--proxy")

RECIPE = """
heightmap: {file: ground.r32, cell_size_m: 8}
plants: models
resolution: 16
surface: {texture_size: 16}
layers:
  - {name: meadow, material: "builtin:grass"}
  - {name: old road, material: "builtin:dirt", where: {slope_deg: {above: 80}}}
"""

SETTLED_EDITS = """
raise 20 20 8 5
flatten 100 20 8 90
checkpoint early
paint 20 60 6 "old road"
plant 60 20 6 -1
smooth 40 84 4
dig 64 90 64 4
fill 64 120 64 3
road 1 4 2 "old road" 10 104 110 120 104 110
place 1 Stone 40 ground 40 90 2
lock 1
set wind-strength 2
raise 120 84 4 9
restore early 112 76 128 92
raise 20 20 8 100
undo
"""


def make(folder):
    """The ground is 128 m square, and lies at 100 + X / 8."""
    (100 + np.mgrid[0:17, 0:17][1]).astype("<f4").tofile(folder / "ground.r32")
    write_model(folder / "models/Stone.glb", {"Rock": card(0, 1)})
    (folder / "world.yaml").write_text(RECIPE)
    world = folder / "world"
    subprocess.run([os.environ["KNOLL"], "bake", folder / "world.yaml", "-o", world], check=True)
    ann = ("--identity", folder / "ann", "--name", "Ann")
    with Server(world) as server:
        server.edit(SETTLED_EDITS, *ann)
        vandal = server.edit("lower 100 20 8 30\nwhoami\n")[1].split()[0]
        server.edit(f"revert {vandal} 1h\n")
    with Server(world, *PROXY) as server:
        (folder / "link").write_text(server.links["edit"])
    # A kill leaves this one in the journal.
    with Server(world) as server:
        server.edit("raise 100 60 8 3\n", *ann)
        server.kill()
    (world / "edits/edits.db-shm").unlink()


def without_owner(member):
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return None if member.name.endswith(("/pictures", "/preview.png")) else member  # only people read those


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        make(Path(folder))
        with tarfile.open(sys.argv[1], "x:xz") as archive:
            archive.add(folder, ".", filter=without_owner)
