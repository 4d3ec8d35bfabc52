"""Sierra at 1080p in the client and in three.js. It needs a graphics card."""

import json
import subprocess
import tempfile
from pathlib import Path

import report

SIZE = "1920x1080"
GROUND = "24500,+1.7,5500,50,-5"
FAR = "20500,+400,12500,20,-12"
ROUTE = "21500,+40,9500,35,-8"
ROLES = ["grass", "rock", "dirt", "moss", "sand", "snow"]


def measure(script, *arguments):
    command = ["node", report.ROOT / "bench/frames" / script, *arguments]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def ours(kind, world, camera, link=""):
    return measure("knoll.mjs", kind, world, SIZE, f"camera={camera}&{link}")


def bake(source, world, *options):
    report.seconds(report.KNOLL, "bake", source, "--materials", report.data() / "materials", "-o", world,
                   *options)
    return world


def bake_with_layers(folder, heights, count):
    """Every layer lies in patches all over the world."""
    layers = [{"name": f"layer{i}", "role": ROLES[i % len(ROLES)]} for i in range(count)]
    for layer in layers[1:]:
        layer["where"] = {"patches": 0.25, "noise_size_m": 400}
    recipe = folder / f"{count}.yaml"
    recipe.write_text(json.dumps({"heightmap": str(heights), "plants": "none", "layers": layers}))
    return bake(recipe, folder / str(count), "--cell-size", 30)


def ground_level(folder, world, heights):
    report.seconds(report.KNOLL, "export", world, "--to", "images", "-o", folder / "images")
    theirs = measure("three.mjs", folder / "images", heights, SIZE, GROUND)
    bare = ours("still", world, GROUND, "plants=0")
    bare_ms = bare["passMs"]["frame"]
    full_ms = ours("still", world, GROUND)["passMs"]["frame"]
    fragment_ms = ours("fragment", world, GROUND, "plants=0")["passMs"]["frame"]
    reads = ours("reads", world, GROUND, "plants=0")["readsAPixel"]

    report.row("Ground level, everything on", f"{bare_ms:.2f} ms", "", "", "8 ms", bare_ms <= 8)
    report.row("The same with plants", f"{full_ms:.2f} ms", "", "", "14 ms", full_ms <= 8 + 6)
    for work, ms in ("Beside three.js", bare_ms), ("With our shading in fragments too", fragment_ms):
        ratio = theirs["frameMs"] / ms
        report.row(work, f"{ms:.2f} ms", f"{theirs['frameMs']:.2f} ms", f"{ratio:.1f}x", "2x", ratio >= 2)
    report.row("Texture reads a pixel; the peer's are of its ground, less shadows", f"{reads:.0f}",
               theirs["readsAPixel"], "", "", True)
    report.row("Triangles, shadows included", bare["triangles"] + bare.get("shadowTriangles", 0),
               theirs["triangles"], "", "", True)

    code = sum((report.BUILD / "web" / f"{name}.gz").stat().st_size
               for name in ("index.html", "index.js", "knoll.css", "knoll.wasm"))
    first_view = code + bare["firstViewBytes"]
    report.row("Code, compressed", f"{code / 1e3:.0f} KB", "", "", "500 KB", code <= 500e3)
    report.row("The first view", f"{first_view / 1e6:.2f} MB", "", "", "2 MB", first_view <= 2e6)


def layer_counts(folder, heights):
    few, many = (ours("still", bake_with_layers(folder, heights, count), FAR) for count in (4, 16))
    for name in "frame", "shade":
        few_ms, many_ms = few["passMs"][name], many["passMs"][name]
        report.row(f"16 layers beside 4, from 400 m up: {name}", f"{many_ms:.2f} ms", f"{few_ms:.2f} ms",
                   f"{many_ms / few_ms - 1:+.0%}", "10%", many_ms <= 1.1 * few_ms)
    report.row("GPU memory with 16 layers", f"{many['gpuBytes'] / 1e6:.0f} MB", "", "", "512 MB",
               many["gpuBytes"] <= 512e6)


def flight(world):
    flown = ours("route", world, ROUTE)
    for name in "frame", "GPU", "CPU":
        times = flown[name]
        ratio = times["worst"] / times["median"]
        report.row(f"At 100 m/s, the worst beside the median: {name}", f"{times['worst']:.2f} ms",
                   f"{times['median']:.2f} ms", f"{ratio:.1f}x; {times['overTwice']} frames over", "2x",
                   ratio <= 2)
    settle_ms = flown["settleMs"]
    report.row("Settled after stopping", f"{settle_ms:.0f} ms", "", "", "1 s", settle_ms <= 1000)


def run(folder, heights):
    """`heights` is Sierra as raw floats."""
    world = bake(heights, folder / "sierra", "--cell-size", 30)
    ground_level(folder, world, heights)
    layer_counts(folder, heights)
    flight(world)


def main():
    report.heading("Frames")
    if not report.has_graphics_card():
        return
    with tempfile.TemporaryDirectory() as name:
        heights = Path(name) / "sierra.r32"
        dem = report.data() / "dem/sierra_nevada_30m.tif"
        report.seconds("gdal_translate", "-of", "ENVI", "-ot", "Float32", dem, heights)
        run(Path(name), heights)


if __name__ == "__main__":
    main()
