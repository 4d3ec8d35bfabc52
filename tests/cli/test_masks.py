"""knoll masks, against GDAL and published grids."""

import resource

import numpy as np
import pytest
from osgeo import gdal

gdal.UseExceptions()
USUAL = {"height", "slope", "curvature", "cavity", "occlusion", "filled", "flow"}
EVERY = USUAL | {"aspect", "gully", "depth", "shore"}


def read(path):
    file = gdal.Open(str(path))
    band = file.GetRasterBand(1)
    values = band.ReadAsArray().astype(np.float64)
    values[values == band.GetNoDataValue()] = np.nan
    return values


def write(path, heights, cell_x=10, cell_z=10):
    file = gdal.GetDriverByName("GTiff").Create(str(path), *heights.shape[::-1], 1, gdal.GDT_Float32)
    file.SetGeoTransform((300000, cell_x, 0, 4200000, 0, -cell_z))
    file.SetProjection("EPSG:32611")
    file.GetRasterBand(1).SetNoDataValue(-9999)
    file.GetRasterBand(1).WriteArray(np.nan_to_num(heights, nan=-9999))
    file.FlushCache()
    return path


def gdaldem(mode, dem):
    """The gdaldem program's own routine. It leaves out the edges and the cells beside nodata."""
    gdal.DEMProcessing("/vsimem/peer.tif", str(dem), mode, alg="ZevenbergenThorne")
    return read("/vsimem/peer.tif")


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.fixture
def hills(tmp_path):
    """Rough hills on cells of 10 by 15 m, with a void, wider than one tile."""
    z, x = np.mgrid[:70, :290]
    heights = 60 * np.sin(x / 13) * np.cos(z / 9) + x + np.random.default_rng(1).random(x.shape)
    heights[30:36, 250:262] = np.nan
    return write(tmp_path / "hills.tif", heights, 10, 15)


def assert_slope_matches_gdaldem(ours, dem):
    theirs = gdaldem("slope", dem)
    assert np.isfinite(theirs).mean() > 0.6
    assert np.abs(ours - theirs)[np.isfinite(theirs)].max() < 0.001


def test_the_usual_masks_lie_on_the_inputs_grid(knoll, hills, tmp_path):
    knoll("masks", hills, "-o", tmp_path / "out")
    assert set(contents(tmp_path / "out")) == {f"{name}.tif" for name in USUAL}
    source, heights = gdal.Open(str(hills)), read(hills)
    for name in USUAL:
        file = gdal.Open(str(tmp_path / f"out/{name}.tif"))
        assert file.GetRasterBand(1).DataType == gdal.GDT_Float32
        assert file.GetGeoTransform() == source.GetGeoTransform()
        assert file.GetSpatialRef().IsSame(source.GetSpatialRef())
        assert (np.isnan(read(tmp_path / f"out/{name}.tif")) == np.isnan(heights)).all()
    assert np.array_equal(read(tmp_path / "out/height.tif"), heights, equal_nan=True)
    assert_slope_matches_gdaldem(read(tmp_path / "out/slope.tif"), hills)
    assert np.nanmin(read(tmp_path / "out/flow.tif")) == 150


@pytest.mark.parametrize("name", ["sierra_nevada_30m.tif", "TM1_564_146.tif", "zSW3.asc"])
def test_slope_and_aspect_match_gdaldem_on_real_ground(knoll, data, name, tmp_path):
    dem = data / "dem" / name
    knoll("masks", dem, "-o", tmp_path, "--only", "slope,aspect")
    slope = read(tmp_path / "slope.tif")
    assert_slope_matches_gdaldem(slope, dem)
    turn = (read(tmp_path / "aspect.tif") - gdaldem("aspect", dem) + 180) % 360 - 180
    assert np.nanmax(np.abs(turn[slope > 1])) < 0.01


@pytest.mark.parametrize("radius_m", [0, 10000, 1000000])
def test_occlusion_follows_a_published_sky_view(knoll, data, tmp_path, radius_m):
    known = data / "dem/known-answers"
    options = ["--only", "occlusion", "--occlusion-radius", radius_m]
    knoll("masks", known / "lakes_dem.tif", "-o", tmp_path, *options)
    ours, theirs = read(tmp_path / "occlusion.tif"), 1 - read(known / "lakes_qgis_sky_view_factor.tif")
    both = np.isfinite(ours + theirs)
    assert np.corrcoef(ours[both], theirs[both])[0, 1] > 0.85
    assert ours[both].mean() == pytest.approx(theirs[both].mean(), abs=0.02)


def test_curvature_is_positive_on_a_ridge_and_cavity_is_in_the_gully(knoll, tmp_path):
    across = np.arange(120) * 10.0
    dem = write(tmp_path / "folds.tif", np.tile(50 * np.sin(across * 2 * np.pi / 1200), (20, 1)))
    knoll("masks", dem, "-o", tmp_path, "--only", "curvature,cavity")
    curvature, cavity = read(tmp_path / "curvature.tif")[10], read(tmp_path / "cavity.tif")[10]
    bend = 50 * (2 * np.pi / 1200) ** 2
    assert curvature[[30, 90]] == pytest.approx([bend, -bend], rel=0.01)
    assert cavity[30] == 0 and cavity[90] > 0.05


def test_a_sea_adds_depth_and_shore_and_can_take_the_voids(knoll, hills, tmp_path):
    knoll("masks", hills, "-o", tmp_path, "--sea-level", "20", "--voids", "sea")
    heights, depth, shore = read(hills), read(tmp_path / "depth.tif"), read(tmp_path / "shore.tif")
    known = np.isfinite(heights)
    assert depth[known] == pytest.approx(np.maximum(20 - heights[known], 0), abs=1e-4)
    assert (depth[~known] > 0).all()
    assert ((shore == 0) == (depth > 0)).all()
    assert shore[32, 247] == pytest.approx(30)


def test_devices_and_threads_write_the_same_files(knoll, hills, tmp_path):
    results = []
    for index, (device, threads) in enumerate([("cpu", 1), ("cpu:baseline", 3), ("opencl", 2)]):
        out = tmp_path / str(index)
        options = ["--flow", "mfd", "--sea-level", "0", "--device", device, "--threads", threads]
        knoll("masks", hills, "-o", out, "--only", ",".join(EVERY), *options)
        results.append(contents(out))
    assert len(results[0]) == len(EVERY)
    assert results[0] == results[1] == results[2]


@pytest.mark.parametrize(
    "options, words",
    [
        (["--only", "slop"], "did you mean 'slope'"),
        (["--only", "slope,"], "no mask ''"),
        (["--only", "depth"], "--sea-level"),
        (["--flow", "d9"], "mfd"),
        (["--cavity-radius", "-4"], "cavity-radius"),
        (["--sea-level", "nan"], "sea-level"),
    ],
)
def test_bad_options_are_named(knoll, hills, tmp_path, options, words):
    assert words in knoll("masks", hills, "-o", tmp_path / "out", *options, status=2).stderr
    assert not (tmp_path / "out").exists()


def test_failures_leave_the_previous_output_whole(knoll, hills, tmp_path):
    out = tmp_path / "out"
    knoll("masks", hills, "-o", out, "--only", "slope")
    before = contents(out)
    (tmp_path / "empty.tif").touch()
    (tmp_path / "cut.tif").write_bytes(hills.read_bytes()[:20000])
    write(tmp_path / "void.tif", np.full((9, 9), np.nan))

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30000, 30000))

    for name in ["missing.tif", "empty.tif", "cut.tif", "void.tif"]:
        (line,) = knoll("masks", tmp_path / name, "-o", out, status=1).stderr.splitlines()
        assert name in line
    (line,) = knoll("masks", hills, "-o", out, status=1, preexec_fn=fill_the_disk).stderr.splitlines()
    assert f"{out}/height.tif" in line
    assert contents(out) == before


def test_no_mask_replaces_the_heightmap(knoll, hills, tmp_path):
    own = tmp_path / "height.tif"
    own.write_bytes(hills.read_bytes())
    assert "would replace it" in knoll("masks", own, "-o", tmp_path, status=1).stderr
    knoll("masks", own, "-o", tmp_path, "--only", "slope")
    assert own.read_bytes() == hills.read_bytes()
