"""Packing time, and how near the maps derived from a lone colour picture come to the true ones.

No weight of that estimate is fitted, so each set's score is also its leave-one-out score.
"""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import report

SIZE = 512
OVERLAP = SIZE // 8  # repair drops this many last rows and columns, and changes as many first ones
CROP = (60, 90, 960, 990)  # of 1024 texels, so that it no longer tiles


def pack(folder, size, threads, *references):
    command = [report.BUILD / "pack_materials", folder, size, threads, *references]
    return json.loads(subprocess.run(list(map(str, command)), check=True, capture_output=True).stdout)


def cropped(folder, *endings):
    file = min(file for file in folder.iterdir() if any(ending in file.name.lower() for ending in endings))
    picture = Image.open(file)
    if picture.mode.startswith("I"):
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    return file, picture.convert("RGB").crop(CROP).resize((SIZE + OVERLAP,) * 2, Image.LANCZOS)


def inside(picture):
    return np.asarray(picture, float)[OVERLAP:SIZE, OVERLAP:SIZE]


def correlation(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


def seam_step(picture):
    """The step across the worse edge, as a multiple of the usual step."""
    values = np.asarray(picture, float)[..., :3]
    both_ways = values, values.swapaxes(0, 1)
    return max(abs(rows[0] - rows[-1]).mean() / abs(np.diff(rows, axis=0)).mean() for rows in both_ways)


def score(folder, work):
    """Correlations with the true height and normals, ours and then brightness's; seams after and before."""
    _, colour = cropped(folder, "_color", "_diff")
    _, height = cropped(folder, "_disp", "_height")
    normal_file, normal = cropped(folder, "_normal", "_nor_")
    is_directx = any(word in normal_file.name.lower() for word in ("dx", "directx"))
    true_normal = (inside(normal)[..., :2] - 127.5) * [1, -1 if is_directx else 1]
    colour.save(work / "lone.png")
    pack(work, SIZE, 1, work / "lone.png")
    ours, surface = Image.open(work / "lone_colour.png"), Image.open(work / "lone_surface.png")

    brightness = inside(colour.convert("L"))
    down, right = np.gradient(brightness)
    return (
        correlation(inside(ours)[..., 3], inside(height)[..., 0]),
        correlation(brightness, inside(height)[..., 0]),
        correlation(inside(surface)[..., :2], true_normal),
        correlation(np.dstack([-right, down]), true_normal),
        seam_step(ours),
        seam_step(colour),
    )


def score_rows(name, scores):
    for kind, ours, theirs in (("height", *scores[0:2]), ("normals", *scores[2:4])):
        gain = ours - theirs
        report.row(f"{name}: {kind}", f"{ours:.2f}", f"{theirs:.2f}", f"{gain:+.2f}", "above 0", gain > 0)


def main():
    sets = sorted((report.data() / "materials").iterdir())
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        report.heading("Maps from colour alone: correlation with the true map, beside brightness as height")
        scores = np.array([score(folder, work) for folder in sets])
        for folder, row in zip(sets, scores):
            score_rows(folder.name, row)
        score_rows("Mean", scores.mean(0))
        after, before = scores[:, 4].max(), scores[:, 5].max()
        report.row("Worst seam step", f"{after:.2f}", f"{before:.2f} unrepaired", "", "1.3", after < 1.3)

        report.heading("Packing seven materials at 1024 texels, on all cores")
        for title, reference in (("Built-in", "builtin:"), ("Scanned", report.data() / "materials")):
            (seconds,) = report.medians(lambda: pack(work, 1024, 0, reference)["seconds"])
            report.row(title, f"{seconds:.2f} s", "", "", "1 s", seconds < 1)


if __name__ == "__main__":
    main()
