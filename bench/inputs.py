"""Reading a heightmap and finding its range, as whole processes, beside gdalinfo."""

import tempfile
from functools import partial
from pathlib import Path

from osgeo import gdal, gdal_array

import report
import terrains

SIDE = 4096
FILES = {
    "plain.tif": "",
    "deflate.tif": "-co COMPRESS=DEFLATE -co PREDICTOR=3 -co TILED=YES",
    "16-bit.png": "-ot UInt16 -scale 0 4000 0 65535",
}


def main():
    report.heading(f"Reading a heightmap of {SIDE}²")
    source = gdal_array.OpenArray(terrains.rough(SIDE))
    with tempfile.TemporaryDirectory() as folder:
        for name, options in FILES.items():
            file = Path(folder) / name
            gdal.Translate(str(file), source, options=options)
            ours = partial(report.seconds, report.KNOLL, "info", file)
            theirs = partial(report.seconds, report.peer("gdalinfo"), "-mm", file)
            report.speed_row(name, *report.medians(ours, theirs), 1)


if __name__ == "__main__":
    main()
