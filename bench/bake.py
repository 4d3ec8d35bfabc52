"""The whole bake beside a chain of peers; threads; baking again; pages; and a memory limit."""

import contextlib
import os
import re
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import peer_chain
import report
import terrains

SIDE = int(os.environ.get("KNOLL_BENCH_SIDE", "8192"))
LARGE_SIDE = int(os.environ.get("KNOLL_BENCH_LARGE_SIDE", "16384"))
PAGES_GROUND_SIDE = 1025
CLIFF_SHARE = 0.2


def bake(recipe, *options):
    """Seconds and peak bytes of the whole process."""
    start = time.perf_counter()
    command = [report.KNOLL, "bake", recipe, "-o", "world", "--no-pages", "--plants", "none"]
    command += map(str, options)
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, check=True)
    return time.perf_counter() - start, int(done.stderr.split()[-1]) * 1024


def write_recipe(heights, cell_m=terrains.CELL_M):
    dem = terrains.write(Path("dem.tif").resolve(), heights, cell_m)
    materials = report.data() / "materials"
    report.seconds(report.KNOLL, "init", dem, "--materials", materials, "-o", "world.yaml", "--force")
    return dem, Path("world.yaml"), materials


def race(name, heights):
    dem, recipe, materials = write_recipe(heights)
    peaks = []

    def ours():
        seconds, peak_bytes = bake(recipe, "--fresh", "--device", "cpu", "--resolution", SIDE)
        peaks.append(peak_bytes / 1e9)
        return seconds

    report.speed_row(
        f"Bake, {name}", *report.medians(ours, partial(peer_chain.bake, dem, recipe, materials)), 10
    )
    report.row(f"Its peak memory, {name}", f"{max(peaks):.2f} GB", "", "", "1.5 GB", max(peaks) <= 1.5)


def scaling(recipe):
    """Also times a bake after one rule has changed."""
    counts = [threads for threads in (1, 2, 4, 8, 16) if threads <= len(os.sched_getaffinity(0))]
    options = "--device", "cpu", "--resolution", SIDE
    times = report.medians(
        *(lambda n=n: bake(recipe, "--fresh", "--threads", n, *options)[0] for n in counts)
    )
    for threads, seconds in list(zip(counts, times))[1:]:
        efficiency = times[0] / seconds / threads
        report.row(
            f"{threads} threads",
            f"{seconds:.2f} s",
            f"1 thread: {times[0]:.2f} s",
            f"{efficiency:.0%}",
            "70%",
            efficiency >= 0.7,
        )
    recipe.write_text(re.sub(r"strength: \S+", "strength: 0.123", recipe.read_text(), count=1))
    again = bake(recipe, *options)[0]
    report.row(
        "Again, after one rule changes",
        f"{again:.2f} s",
        f"afresh: {times[-1]:.2f} s",
        f"{times[-1] / again:.1f}x",
        "quicker",
        again < times[-1],
    )


def larger_than_memory():
    """The limit is half the size of the heights, as 2 GB is for 32768²."""
    small_seconds = bake(write_recipe(terrains.mosaic(4096))[1], "--fresh", "--device", "cpu")[0]
    recipe, limit_mb = write_recipe(terrains.mosaic(LARGE_SIDE))[1], 2 * LARGE_SIDE**2 >> 20
    seconds, peak_bytes = bake(recipe, "--fresh", "--device", "cpu", "--memory", f"{limit_mb}M")
    ratio = seconds / small_seconds * (4096 / LARGE_SIDE) ** 2
    ours, theirs = f"{seconds:.1f} s, {peak_bytes >> 20} MB", f"4096²: {small_seconds:.1f} s"
    report.row(f"{LARGE_SIDE}² in {limit_mb} MB", ours, theirs, f"{ratio:.2f}x a texel", "1.5x", ratio <= 1.5)


def cliffs():
    """Real ground on cells of a metre, scaled until a fifth of it is steeper than 45 degrees."""
    heights = terrains.mosaic(PAGES_GROUND_SIDE)
    return heights / np.quantile(np.hypot(*np.gradient(heights)), 1 - CLIFF_SHARE)


def pages():
    recipe = write_recipe(cliffs(), 1.0)[1]
    bake(recipe)
    for device, side in ("cpu", 4096), ("opencl", 32768 if Path("/dev/nvidiactl").exists() else 2048):
        command = [report.BUILD / "compose_pages", recipe, "world", device, str(side)]
        rate = float(subprocess.check_output(command)) / 1e6
        report.row(
            f"Pages of {side}², {device}", f"{rate:.0f} Mtexel/s", "", "", "2000 on an H100", rate >= 2000
        )


def main():
    report.heading(f"The whole bake at {SIDE}², 8 layers, no pages, beside a chain of peers")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name, generate in terrains.ALL.items():
            race(name, generate(SIDE))
        scaling(write_recipe(terrains.mosaic(SIDE))[1])
        pages()
        if LARGE_SIDE:
            larger_than_memory()


if __name__ == "__main__":
    main()
