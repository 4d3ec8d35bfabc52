"""What plants add to a bake, how fast they scatter, and how their levels of detail keep coverage."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import report

sys.path.append(str(report.ROOT / "tests/cli"))
os.environ["KNOLL_BUILD"] = str(report.BUILD)

from plant_library import Library  # noqa: E402
from plant_models import COVER, TREES, scatter  # noqa: E402


def bake(world, plants):
    """The seconds of the plants' own stages, and of the whole bake."""
    dem = report.data() / "dem/sierra_nevada_30m.tif"
    command = [report.KNOLL, "bake", dem, "--plants", plants, "-o", world]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    stages = {name: float(time) for name, time in re.findall(r"^([a-z ]+?) +([\d.]+)$", printed, re.M)}
    return sum(stages.get(name, 0) for name in ("read plants", "plants", "canopy")), stages["total"]


def worst_coverage(library):
    shares = {}
    for name, model in library.models.items():
        whole = library.coverage(model, 0)
        for level in range(1, model["detail_count"]):
            shares[f"{name}, level {level}"] = library.coverage(model, level) / whole
        if model["impostor"] >= 0:
            shares[f"{name}, impostor"] = library.impostor_coverage(model)
    return max(shares.items(), key=lambda item: abs(item[1] - 1))


def measure(world, title, plants):
    own, total = bake(world, plants)
    times = f"{own:.2f} s of {total:.2f} s"
    report.row(f"Bake Sierra: {title}", times, "", f"{own / total:.0%}", "25%", own < total / 4)
    where, share = worst_coverage(Library(world))
    miss = share - 1
    report.row(f"Worst coverage: {title}", where, "full detail", f"{miss:+.1%}", "5%", abs(miss) <= 0.05)


def main():
    report.heading("Plants")
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder) / "pack", "the real pack", report.data() / "plants")
        world = Path(folder) / "builtin"
        measure(world, "built-in plants", "builtin")
        for name, tier, cell_m in [("cover", COVER, 32), ("trees", TREES, 256)]:
            side = 32
            plants, seconds = scatter(world, tier, (8193, 8193, 8191 + side * cell_m, 8191 + side * cell_m))
            cell_ms = 1e3 * seconds / side**2
            rate = f"{len(plants) / seconds / 1e6:.1f} million a second"
            report.row(f"Scatter {cell_m} m of {name}", f"{cell_ms:.2f} ms", "", rate, "2 ms", cell_ms < 2)


if __name__ == "__main__":
    main()
