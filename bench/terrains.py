"""Large terrains for benchmarks. Each takes a side and gives the same heights every time."""

import os

import numpy as np
from osgeo import gdal

import report

gdal.UseExceptions()
CELL_M = 30.0


def mosaic(side, name="sierra_nevada_30m.tif"):
    """A real DEM, mirrored until it is large enough. Valleys meet their reflections as wide lakes."""
    heights = gdal.Open(str(report.data() / "dem" / name)).ReadAsArray().astype(np.float32)
    padding = [(0, max(side - length, 0)) for length in heights.shape]
    return np.pad(heights, padding, mode="reflect")[:side, :side]


def _noise(side, wavelength, random):
    """Smooth value noise from -1 to 1."""
    points = side // wavelength + 3
    values = random.uniform(-1, 1, (points, points)).astype(np.float32)
    cell, offset = np.divmod(np.arange(side) + random.integers(wavelength), wavelength)
    share = (offset / wavelength).astype(np.float32)
    share = share * share * (3 - 2 * share)
    rows = values[:, cell] * (1 - share) + values[:, cell + 1] * share
    return rows[cell] * (1 - share[:, None]) + rows[cell + 1] * share[:, None]


def rough(side, seed=1):
    """Ridged noise down to single cells, full of pits."""
    random = np.random.default_rng(seed)
    heights = np.zeros((side, side), np.float32)
    for wavelength in (701, 331, 157, 73, 37, 17, 7, 3, 1):
        heights += (1 - np.abs(_noise(side, wavelength, random))) * (6 * wavelength**0.8)
    return heights


def terraced(side, seed=2):
    """Gentle 16-bit country in whole metres, so that most cells lie on flats."""
    random = np.random.default_rng(seed)
    heights = np.full((side, side), 400, np.float32)
    for wavelength in (1201, 509, 211, 89, 37):
        heights += _noise(side, wavelength, random) * (wavelength / 40)
    return np.rint(heights).astype(np.int16)


KINDS = [("real mosaic", mosaic), ("rough noise", rough), ("16-bit flats", terraced)]
ALL = dict(KINDS[:int(os.environ.get("KNOLL_BENCH_TERRAINS", len(KINDS)))])


def write(path, heights, cell_m=CELL_M):
    """An uncompressed, projected GeoTIFF, which every peer reads."""
    kind = gdal.GDT_Int16 if heights.dtype == np.int16 else gdal.GDT_Float32
    file = gdal.GetDriverByName("GTiff").Create(str(path), heights.shape[1], heights.shape[0], 1, kind)
    file.SetGeoTransform((300000, cell_m, 0, 4200000, 0, -cell_m))
    file.SetProjection("EPSG:32611")
    file.GetRasterBand(1).WriteArray(heights)
    return path
