"""How far each stage of a bake is from the least time that this core's memory or arithmetic allows.

The memory floor is one pass over what a stage must read and write, plus the first touch of the memory
that it takes. The arithmetic floor is its kernels' float operations, counted roughly from their source,
at the core's peak rate. Deflate, JPEG and the walks of drainage count as free, so the floors are low.
"""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import report
import terrains

SIDE = int(os.environ.get("KNOLL_BENCH_FLOORS_SIDE", "4096"))
MIPS = 1 / 3
MASK_OPERATIONS, RULE_OPERATIONS, BLOCK_OPERATIONS = 780, 600, 1550
# How many cells, texels or pixels; and for each the bytes moved, the new bytes and the operations.
STAGES = {
    "read": (SIDE**2, 8, 4, 0),
    "fill pits": (SIDE**2, 20, 6, 70),
    "cross flats": (SIDE**2, 13, 5, 30),
    "flow": (SIDE**2, 28, 8, 190),
    "pyramid": (SIDE**2 * 2 * (1 + MIPS), 5, 1, 10),
    "heights": (SIDE**2 * (1 + MIPS), 9, 1, 15),
    "materials": (7 * 2 * 1024**2 * (1 + MIPS), 30, 4, 900),
    "weights": (SIDE**2, 24, 3, MASK_OPERATIONS + RULE_OPERATIONS + BLOCK_OPERATIONS),
    "mips": (SIDE**2 * MIPS, 28, 3, BLOCK_OPERATIONS),
    "pictures": (min(SIDE, 1024) ** 2, 60, 26, MASK_OPERATIONS),
    "preview": (min(SIDE, 1536) ** 2, 30, 15, 4000),
}


def stage_seconds(folder):
    options = "--no-pages", "--plants", "none", "--fresh", "--device", "cpu", "--threads", "1"
    materials = report.data() / "materials"
    command = [report.KNOLL, "bake", "dem.tif", "-o", "world", "--materials", materials, *options]
    said = subprocess.run([*command, "--resolution", str(SIDE)], cwd=folder, check=True, capture_output=True)
    found = dict(re.findall(r"^([a-z ]+?) +(\d+\.\d+)$", (said.stdout + said.stderr).decode(), re.M))
    return [float(found[stage]) for stage in STAGES]


def machine_rates():
    return [float(rate) for rate in subprocess.check_output([report.BUILD / "machine_rates"]).split()]


def main():
    copying, touching, operating = np.max([machine_rates() for _ in range(report.RUNS)], axis=0)
    with tempfile.TemporaryDirectory() as folder:
        terrains.write(Path(folder) / "dem.tif", terrains.mosaic(SIDE))
        times = np.median([stage_seconds(folder) for _ in range(report.RUNS)], axis=0)
    report.table(
        f"Floors at {SIDE}² on one core: it copies {copying / 1e9:.1f} GB/s, first touches "
        f"{touching / 1e9:.1f} GB/s, and does {operating / 1e9:.0f} billion operations a second",
        "Stage", "Time", "Memory floor", "Arithmetic floor", "Above the higher",
    )
    for (stage, (count, moved, new, operations)), seconds in zip(STAGES.items(), times):
        floors = count * (moved / copying + new / touching), count * operations / operating
        shown = [f"{time:.3f} s" for time in (seconds, *floors)]
        report.cells(stage, *shown, f"{seconds / max(floors):.1f}x")


if __name__ == "__main__":
    main()
