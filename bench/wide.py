"""Every command with its defaults, and the calls that work in memory, on a tiny and a large input."""

import contextlib
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from osgeo import gdal
from PIL import Image

import report
import terrains

SIDES = 65, int(os.environ.get("KNOLL_BENCH_WIDE_SIDE", "2049"))
COPIES = {
    "deflate.tif": "-co COMPRESS=DEFLATE -co PREDICTOR=3 -co TILED=YES",
    "dem.png": "-ot UInt16 -scale 0 4000 0 65535",
    "dem.asc": "-of AAIGrid",
    "dem.img": "-of HFA",
}
TARGETS = "images", "terrain3d", "unity", "unreal", "gltf", "web"
COMMANDS = [
    "--version",
    *(f"info {name}" for name in ("dem.tif", "dem.r32", *COPIES)),
    *(f"compress picture.png -o out.ktx2 --format {name}" for name in ("bc7", "bc5", "bc4", "astc")),
    "info out.ktx2",
    "masks dem.tif -o masks",
    "init dem.tif -o world.yaml --force",
    "bake world.yaml -o world --fresh",
    "bake world.yaml -o world",
    "info world",
    *(f"export world --to {name} -o {name}" for name in TARGETS),
]


def write_inputs(side):
    heights = terrains.mosaic(side)
    terrains.write("dem.tif", heights)
    heights.tofile("dem.r32")
    for name, options in COPIES.items():
        gdal.Translate(name, "dem.tif", options=options)
    photo = np.array(Image.open(next(report.data().rglob("*Grass004*Color*"))).convert("RGBA"))
    texels = np.tile(photo, (side // len(photo) + 1,) * 2 + (1,))[:side, :side]
    texels.tofile("picture.rgba")
    Image.fromarray(texels).save("picture.png", compress_level=1)


def knoll(words, **options):
    return report.seconds(report.KNOLL, *words.split(), **options)


def bake_changed_rule():
    recipe = Path("world.yaml")
    recipe.write_text(re.sub(r"(strength: 0\.\d+)", r"\g<1>1", recipe.read_text(), count=1))
    return knoll("bake world.yaml -o world")


def serve_and_edit():
    start = time.perf_counter()
    with subprocess.Popen([report.KNOLL, "serve", "world", "--port", "0"], stdout=subprocess.PIPE) as server:
        try:
            url = server.stdout.readline().decode().strip()
            yield "`serve`, until it listens", time.perf_counter() - start
            yield "`edit`: join, and raise once", knoll(f"edit {url}", input=b"raise 500 500 20 1\n")
            yield "`backup`", knoll(f"backup world -o backup{time.time_ns()}")
        finally:
            server.terminate()


def take_turn(side):
    for words in COMMANDS:
        yield f"`{re.sub(r' -o [^ ]+', '', words)}`", knoll(words)
    yield "`bake`, after one rule changes", bake_changed_rule()
    yield from serve_and_edit()
    calls = [report.BUILD / "api_calls", str(side), "dem.r32", "picture.rgba"]
    for name, seconds in re.findall(r"(.+): (\S+)", subprocess.check_output(calls, text=True)):
        yield name, float(seconds)


def measure(side):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_inputs(side)
        turns = [dict(take_turn(side)) for _ in range(report.RUNS)]
    return {name: statistics.median(turn[name] for turn in turns) for name in turns[0]}


def main():
    tiny, large = map(measure, SIDES)
    report.table("Every command, on all cores", "Work", *(f"{side}²" for side in SIDES))
    for name in tiny:
        report.cells(name, f"{tiny[name] * 1000:.1f} ms", f"{large[name] * 1000:.0f} ms")


if __name__ == "__main__":
    main()
