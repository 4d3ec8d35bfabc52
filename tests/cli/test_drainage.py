"""Fill and flow from `knoll masks`, against published answers and WhiteboxTools."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from osgeo import gdal

gdal.UseExceptions()


def read(path):
    return gdal.Open(str(path)).ReadAsArray().astype(np.float64)


def drain(knoll, dem, folder, *options):
    knoll("masks", dem, "-o", folder, "--only", "filled,flow", *options)
    return read(folder / "filled.tif"), read(folder / "flow.tif")


@pytest.fixture
def whitebox(tmp_path):
    """Runs a tool on a raster and returns the path of its output."""
    if not os.environ.get("KNOLL_PEERS"):
        pytest.skip("KNOLL_PEERS does not name the folder that holds whitebox_tools")
    # It saves its settings beside itself.
    program = shutil.copy(Path(os.environ["KNOLL_PEERS"]) / "whitebox_tools", tmp_path)

    def run(tool, raster, *options):
        output = tmp_path / f"{tool}.tif"
        command = [program, f"-r={tool}", f"-i={raster}", f"-o={output}", *options]
        # Its fill panics at random.
        attempts = (subprocess.run(command, capture_output=True, cwd=tmp_path) for _ in range(30))
        assert any(attempt.returncode == 0 for attempt in attempts)
        return output

    return run


def test_the_fill_is_wang_and_lius(knoll, data, tmp_path):
    answers = data / "dem/known-answers"
    filled, _ = drain(knoll, answers / "wang_liu.asc", tmp_path)
    assert np.array_equal(filled, read(answers / "wang_liu_filled8.asc"))
    assert not np.array_equal(filled, read(answers / "wang_liu_filled4.asc"))


def test_the_fill_of_a_real_dem_is_whiteboxs(knoll, data, whitebox, tmp_path):
    """Its other fill, FillDepressions, also raises pits on the map's edge, which are outlets here."""
    dem = data / "dem/TM1_564_146.tif"
    filled, _ = drain(knoll, dem, tmp_path)
    assert (filled > read(dem)).sum() > 10000
    assert np.array_equal(filled, read(whitebox("FillDepressionsWangAndLiu", dem)))


@pytest.mark.parametrize("routing, tool", [("d8", "D8FlowAccumulation"), ("mfd", "FD8FlowAccumulation")])
def test_flow_on_a_real_dem_is_like_whiteboxs(knoll, data, whitebox, tmp_path, routing, tool):
    """Only ties, flats and the map's edge are routed differently."""
    dem = data / "dem/known-answers/lakes_dem.tif"
    _, flow = drain(knoll, dem, tmp_path, "--flow", routing)
    theirs = read(whitebox(tool, whitebox("FillDepressions", dem, "--fix_flats"), "--out_type=cells"))
    error = np.abs(flow / (theirs * 50 * 50) - 1)
    assert np.quantile(error, 0.75) < (1e-6 if routing == "d8" else 0.1)


@pytest.mark.parametrize("routing", ["d8", "mfd"])
def test_a_level_plain_has_no_straight_rivers(knoll, tmp_path, routing):
    """A walled plain with one gap. Evenly routed flats give rays along the axes and diagonals."""
    heights = np.pad(np.full((300, 300), 10, "<f4"), 1, constant_values=20)
    heights[150, 0] = 5
    dem = gdal.GetDriverByName("GTiff").Create(str(tmp_path / "plain.tif"), 302, 302, 1, gdal.GDT_Float32)
    dem.SetGeoTransform((0, 1, 0, 0, 0, -1))
    dem.WriteArray(heights)
    del dem  # closes the file
    _, flow = drain(knoll, tmp_path / "plain.tif", tmp_path, "--flow", routing)
    assert flow[150, 0] == pytest.approx(300 * 300 + 1)

    rivers = flow > 1000
    for step in [(0, 1), (1, 0), (1, 1), (1, -1)]:
        runs = [np.roll(rivers, np.multiply(step, length), (0, 1)) for length in range(60)]
        assert not np.all(runs, axis=0).any()


@pytest.mark.parametrize("routing", ["d8", "mfd"])
def test_threads_and_a_memory_limit_do_not_change_a_real_dem(knoll, data, tmp_path, routing):
    dem = data / "dem/sierra_nevada_30m.tif"
    free = drain(knoll, dem, tmp_path / "free", "--flow", routing, "--threads", 3)
    tight = drain(knoll, dem, tmp_path / "tight", "--flow", routing, "--threads", 1, "--memory", "12M")
    assert np.array_equal(free, tight)
    edge = free[1].sum() - free[1][1:-1, 1:-1].sum()
    assert edge == pytest.approx(1100 * 1100 * 30 * 30, rel=1e-6)
