"""Exporting Sierra at 8.2 m as whole processes, beside GDAL resampling only its heights and weights."""

import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import report

SIDE = 4033
SPACING_M = 8.2


def resample_with_gdal(images, out):
    """A process a file, on every core."""
    translate = report.peer("gdal_translate"), "-outsize", SIDE, SIDE, "-co", "ZLEVEL=1"
    as_steps = "-r", "cubic", "-ot", "UInt16", "-scale", 0, 4000, 0, 65535
    jobs = [(*as_steps, images / "height.tif", out / "height.png")]
    jobs += [("-r", "bilinear", file, out / file.name) for file in (images / "weights").iterdir()]
    start = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda words: report.seconds(*translate, *words), jobs))
    return time.perf_counter() - start


def main():
    report.heading(f"Exporting {SIDE}² heights and weights, without plants")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        report.seconds(
            report.KNOLL, "bake", report.data() / "dem/sierra_nevada_30m.tif", "-o", folder / "world"
        )

        def export(target, *options):
            words = "export", folder / "world", "--to", target, "-o", folder / target, "--max-plants", 0
            return report.seconds(report.KNOLL, *words, *options)

        export("images")
        targets = "unreal", "unity", "terrain3d"
        ours = [partial(export, target, "--spacing", SPACING_M) for target in targets]
        theirs, *times = report.medians(partial(resample_with_gdal, folder / "images", folder), *ours)
        for target, seconds in zip(targets, times):
            report.speed_row(target, seconds, theirs, 2)


if __name__ == "__main__":
    main()
