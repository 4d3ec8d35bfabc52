"""How soon a changed rule shows in a viewer of `knoll serve RECIPE`, on a world of 4096 by 4096."""

import json
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import report
import terrains

SIDE = 4096


def main():
    with tempfile.TemporaryDirectory() as folder:
        recipe = Path(folder) / "world.yaml"
        ground = terrains.write(Path(folder) / "ground.tif", terrains.mosaic(SIDE))
        subprocess.run([report.KNOLL, "init", ground, "-o", recipe], check=True, capture_output=True)
        rock = re.findall(r"slope_deg: \{above: \[[\d.]+", recipe.read_text().split("\nplants:")[0])[-1]
        gentler = re.sub(r"[\d.]+$", "10", rock)
        command = ["node", report.ROOT / "bench/iterate.mjs", recipe, rock, gentler, "--runs", report.RUNS]
        lines = subprocess.check_output([*map(str, command), *sys.argv[1:]], cwd=report.ROOT, text=True)
    runs = [json.loads(line) for line in lines.splitlines()]
    report.heading(f"A rule saved, {SIDE}² ({runs[0]['adapter']}, {runs[0]['pagesWanted']} pages in view)")
    for work, key, limit_s in [
        ("The viewer has the rules", "toldS", 1),
        ("Every page in view shows them", "shownS", 1),
        ("The viewer's CPU time for that", "shownCpuS", 1),
        ("The view has sharpened and settled", "settledS", None),
        ("The whole bake has followed", "bakedS", None),
    ]:
        seconds = statistics.median(run[key] for run in runs)
        target = f"{limit_s} s" if limit_s else "none"
        report.row(work, f"{seconds:.2f} s", "", "", target, not limit_s or seconds <= limit_s)


if __name__ == "__main__":
    main()
