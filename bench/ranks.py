"""Bakes under mpirun: two ranks beside one process, the traffic of up to 16, and a model of 1,000."""

import contextlib
import filecmp
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np

import report
import terrains

SIDE = int(os.environ.get("KNOLL_BENCH_SIDE", "8192"))
CORES = len(os.sched_getaffinity(0))
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe"]
TRAFFIC = r"passed (\S+) MB in (\d+) requests, and each combined (\S+) MB in (\d+) steps"

# The modelled launch, and what is assumed of its hardware.
MODEL_SIDE, MODEL_RANKS, MODEL_THREADS = 1 << 20, 1000, 16
LINK_BYTES_A_SECOND = 1.25e9
REQUEST_SECONDS, STEP_SECONDS = 1e-3, 5e-3
STORAGE_BYTES_A_SECOND = 50e9
SEAM_CELL_SECONDS = 50e-9

# From src/terrain/flow and src/bake.
FLOW_TILE, MODEL_FLOW_TILE = 256, 2048
SEAM_CELL_BYTES = 20
PATCH_AND_HASH_BYTES_A_CELL = 8 / 32**2 + 16 / 256**2

# Traffic follows the height of a band against that of a tile, and the model's tiles of flow are larger than
# these. So 4 ranks on twice this side, whose bands are as high as the model's, give the least. And 16 on this
# side, whose bands are as high against flow's tiles but too low against all others, give the most.
THIN_SIDE = 16 * (MODEL_SIDE // MODEL_RANKS) * FLOW_TILE // MODEL_FLOW_TILE


def bake(source, side, ranks):
    """Each process has one thread. Gives what was measured."""
    world, usage = Path(f"world-{ranks}"), Path("usage")
    usage.unlink(missing_ok=True)
    command = [*MPIRUN, "-n", ranks] if ranks > 1 else []
    command += ["/usr/bin/time", "-a", "-o", usage, "-f", "%U %S %M", report.KNOLL, "bake", source]
    command += ["-o", world, "--fresh", "--threads", 1, "--device", "cpu", "--resolution", side]
    start = time.perf_counter()
    printed = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True).stdout
    seconds = time.perf_counter() - start
    processes = [list(map(float, line.split())) for line in usage.read_text().splitlines()]
    passed_mb, requests, combined_mb, steps = map(float, [*re.findall(TRAFFIC, printed), [0] * 4][0])
    files = [file.relative_to(world) for file in world.rglob("*") if file.is_file()]
    return SimpleNamespace(
        cells=side**2,
        seconds=seconds,
        cpu_seconds=sum(user + system for user, system, _ in processes),
        peak_bytes=max(peak_kib for *_, peak_kib in processes) * 1024,
        passed_bytes=passed_mb * 1e6,
        requests=requests,
        combined_bytes=combined_mb * 1e6,
        steps=steps,
        written_bytes=sum((world / file).stat().st_size for file in files),
        is_same=filecmp.cmpfiles(world, "world-1", files, shallow=False)[0] == files,
    )


def two_ranks():
    report.heading(f"Two ranks beside one process, a thread each, on a default bake of {SIDE}²")
    dem = terrains.write("dem.tif", terrains.mosaic(SIDE))
    one, two = report.medians(*(lambda n=n: bake(dem, SIDE, n).seconds for n in (1, 2)))
    report.speed_row("Whole launch", two, one, 1.8)


def traffic(side, counts):
    """With small materials and no plants, which cost the same on any map."""
    terrains.write("dem.tif", terrains.mosaic(side))
    recipe = Path("world.yaml")
    recipe.write_text("heightmap: dem.tif\nplants: none\nsurface: {texture_size: 32}\n")
    runs = {ranks: bake(recipe, side, ranks) for ranks in counts}
    for ranks, run in runs.items():
        seconds = f"{run.seconds:.1f} s" if ranks <= CORES else "not measured"
        print(
            f"| {side}² | {ranks} | {'yes' if run.is_same else 'NO'} | {seconds} "
            f"| {run.peak_bytes / 1e6:.0f} MB | {run.passed_bytes / run.cells:.1f} | {run.requests:.0f} "
            f"| {run.combined_bytes / 1e6:.1f} MB | {run.steps:.0f} |",
            flush=True,
        )
    return runs


def span(values, unit, scale=1):
    return " to ".join(dict.fromkeys(f"{value * scale:.3g}" for value in values)) + f" {unit}"


def model(thin, wide):
    """Each part has a least and a most, which differ only for traffic."""

    def slope(name, ranks):
        """What one more cell adds."""
        small, large = thin[ranks], wide[ranks]
        return (getattr(large, name) - getattr(small, name)) / (large.cells - small.cells)

    def traffic_a_cell(name):
        """N ranks have N - 1 borders."""
        return np.array([getattr(runs[n], name) / runs[n].cells * n / (n - 1) for runs, n in bounds])

    bounds = (wide, 4), (thin, 16)
    cells = MODEL_SIDE**2
    own_cells, seam_cells = cells / MODEL_RANKS, 2 * cells / MODEL_FLOW_TILE
    passed, requests = traffic_a_cell("passed_bytes"), traffic_a_cell("requests")
    work, written, held = slope("cpu_seconds", 1), slope("written_bytes", 1), slope("peak_bytes", 1)
    combined = slope("combined_bytes", 16)
    gates = (combined - PATCH_AND_HASH_BYTES_A_CELL) * FLOW_TILE / MODEL_FLOW_TILE
    tables = (gates + PATCH_AND_HASH_BYTES_A_CELL) * cells
    steps = wide[16].steps * (MODEL_SIDE / MODEL_FLOW_TILE) / (2 * THIN_SIDE / FLOW_TILE)
    parts = {
        "Tiles": (span([work], "ns a cell", 1e9), work * own_cells / MODEL_THREADS),
        "Passing rectangles": (span(passed, "bytes a cell"), passed * own_cells / LINK_BYTES_A_SECOND),
        "Waiting for them": (
            span(requests, "requests a thousand cells", 1e3),
            requests * own_cells * REQUEST_SECONDS / MODEL_THREADS,
        ),
        "Combining tables": (span([combined], "bytes a cell"), 2 * tables / LINK_BYTES_A_SECOND),
        "Meetings": (f"{wide[16].steps:.0f} steps, taken to grow with the side", steps * STEP_SECONDS),
        "The graph of seams, on every rank": ("", seam_cells * SEAM_CELL_SECONDS),
        "Writing": (span([written], "bytes a cell"), written * cells / STORAGE_BYTES_A_SECOND),
    }
    parts["All, with no overlap"] = "", sum(seconds for _, seconds in parts.values())
    print(f"\n### A model of {MODEL_RANKS} ranks of {MODEL_THREADS} threads on {MODEL_SIDE}²\n")
    print("| Part | Measured | Modelled |\n|---|---|---|")
    for name, (measured, seconds) in parts.items():
        print(f"| {name} | {measured} | {span(np.atleast_1d(seconds), 'min', 1 / 60)} |")
    print(f"| A rank's bands | {held:.0f} bytes a cell | {held * own_cells / 1e9:.0f} GB |")
    print(f"| A rank's tables | | {(tables + gates * cells + seam_cells * SEAM_CELL_BYTES) / 1e9:.0f} GB |")
    print(
        f"\nAssumed: {LINK_BYTES_A_SECOND * 8 / 1e9:.0f} Gbit/s a rank, {REQUEST_SECONDS * 1e3:.0f} ms a "
        f"request, {STEP_SECONDS * 1e3:.0f} ms a step, {SEAM_CELL_SECONDS * 1e9:.0f} ns a seam cell, and "
        f"storage that takes {STORAGE_BYTES_A_SECOND / 1e9:.0f} GB/s. Knoll cannot bake this world: it reads "
        "no heightmap over 131073 samples a side."
    )


def scaling():
    print("\n### Ranks of one thread, measured on one host\n")
    print(
        "| Map | Ranks | Same bytes | Time | Largest rank | Bytes passed a cell | Requests | Combined "
        "| Steps |\n|---|---|---|---|---|---|---|---|---|"
    )
    model(traffic(THIN_SIDE, (1, 16)), traffic(2 * THIN_SIDE, (1, 2, 4, 8, 16)))


def main():
    """Runs the parts that are named, or both."""
    for part in two_ranks, scaling:
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
                part()


if __name__ == "__main__":
    main()
