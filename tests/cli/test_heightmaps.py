"""Every kind of heightmap comes out as the right metres, the right way up."""

import functools
import gzip
import json
import struct
import subprocess
import zipfile
import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from osgeo import gdal, osr
from PIL import Image

from rasters import UTM, Reading, as_u16, hills, save, save_exr, terrain_rgb, terrarium

METRES = np.round(1000 + 500 * hills())
RANGE = ("--height-range", "0:65535")


@pytest.fixture
def read(knoll, tmp_path):
    return functools.partial(Reading, knoll, tmp_path / "out")


@pytest.fixture
def info(knoll):
    return lambda *arguments: json.loads(knoll("info", "--json", *arguments).stdout)


@pytest.mark.parametrize("kind, options", [
    ("float32", "COMPRESS=DEFLATE PREDICTOR=3 TILED=YES BLOCKXSIZE=32 BLOCKYSIZE=16"),
    ("int16", "COMPRESS=LZW PREDICTOR=2 BLOCKYSIZE=3 ENDIANNESS=BIG"),
    ("float64", "BIGTIFF=YES COMPRESS=ZSTD"),
    ("uint16", "NBITS=12"),
    ("uint32", "PROFILE=BASELINE TFW=YES"),
    ("int32", "PROFILE=BASELINE TFW=YES"),
])
def test_geotiff_layouts(read, tmp_path, kind, options):
    got = read(save(tmp_path / "a.tif", METRES.astype(kind), options=options.split(), **UTM))
    assert_array_equal(got.metres, METRES)
    assert_allclose(got.transform, UTM["transform"])
    assert got.crs.GetAuthorityCode(None) == "32611"


@pytest.mark.parametrize("transform, stored", [
    ((400000, 10, 0, 4099600, 0, 10), METRES[::-1]),
    ((400480, -10, 0, 4100000, 0, -10), METRES[:, ::-1]),
])
def test_grids_turn_north_up(read, tmp_path, transform, stored):
    got = read(save(tmp_path / "a.tif", stored, crs=UTM["crs"], transform=transform))
    assert_array_equal(got.metres, METRES)
    assert_allclose(got.transform, UTM["transform"])


def test_scale_offset_and_unit_tags(read, tmp_path):
    name = save(tmp_path / "a.tif", METRES.astype("int16"), Scale=0.5, Offset=-20, UnitType="ft", **UTM)
    assert_allclose(read(name).metres, (METRES * 0.5 - 20) * 0.3048, rtol=1e-6)


@pytest.mark.parametrize("crs, options, cell_m, unit_m, assumed", [
    ("EPSG:2227", [], 12000 / 3937, 1200 / 3937, {"height-unit": "us-ft"}),
    ("EPSG:2227", ["--height-unit", "m"], 12000 / 3937, 1, {}),
    ("EPSG:2227+5703", [], 12000 / 3937, 1, {}),
    ("EPSG:26910+6360", [], 10, 1200 / 3937, {}),
])
def test_feet(info, tmp_path, crs, options, cell_m, unit_m, assumed):
    facts = info(save(tmp_path / "a.tif", METRES, crs=crs, transform=UTM["transform"]), *options)
    assert_allclose(facts["cell_size_m"], cell_m, rtol=1e-7)
    assert_allclose(facts["height_range_m"][1], METRES.max() * unit_m, rtol=1e-6)
    assert facts["assumed"] == assumed


def ground_cell(crs, transform):
    """The middle cell's sides, as straight lines through PROJ's Earth-centred space."""
    source, centred = osr.SpatialReference(), osr.SpatialReference()
    source.SetFromUserInput(crs)
    source.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    centred.ImportFromEPSG(4978)
    cells = [(23.5, 20), (24.5, 20), (24, 19.5), (24, 20.5)]
    points = [gdal.ApplyGeoTransform(transform, *cell) for cell in cells]
    west, east, north, south = np.array(osr.CoordinateTransformation(source, centred).TransformPoints(points))
    return np.linalg.norm(east - west), np.linalg.norm(south - north)


@pytest.mark.parametrize("name, crs, transform", [
    ("a.tif", "EPSG:4326", (8, 0.001, 0, 61, 0, -0.0005)),
    ("a.tif", "EPSG:3857", (1e6, 40, 0, -7e6, 0, -40)),
    ("no_prj.asc", None, (8, 0.001, 0, 61, 0, -0.001)),
])
def test_cells_are_true_metres(info, tmp_path, name, crs, transform):
    file = save(tmp_path / name, METRES, "GTiff" if crs else "AAIGrid", crs=crs, transform=transform)
    assert_allclose(info(file)["cell_size_m"], ground_cell(crs or "EPSG:4326", transform), rtol=1e-5)


@pytest.mark.parametrize("fill, tags, told", [
    (-5, {"NoDataValue": -5}, "43 samples"), (-3.4e38, {}, "43 samples"),
    (-9999, {}, "40 samples of -9999"), (0, {}, "40 samples of 0"),
])
def test_voids_are_found_and_counted(read, tmp_path, fill, tags, told):
    stored = METRES.copy()
    stored[:4, :10] = fill
    if fill:
        stored[20, 20:23] = np.nan, np.inf, -np.inf
    got = read(save(tmp_path / "a.tif", stored, **UTM, **tags))
    assert_array_equal(got.metres, np.where(stored == METRES, METRES, np.nan))
    assert told in got.said


def test_sparse_blocks_and_masks_are_voids(read, tmp_path):
    stored = METRES.copy()
    stored[:16, :16] = np.nan
    options = "SPARSE_OK=YES TILED=YES BLOCKXSIZE=16 BLOCKYSIZE=16".split()
    sparse = save(tmp_path / "a.tif", stored, options=options, NoDataValue=np.nan, **UTM)
    assert_array_equal(read(sparse).metres, stored)

    dataset = gdal.Open(str(save(tmp_path / "b.tif", METRES, **UTM)), gdal.GA_Update)
    dataset.CreateMaskBand(gdal.GMF_PER_DATASET)
    dataset.GetRasterBand(1).GetMaskBand().WriteArray(255 * ~np.isnan(stored))
    del dataset
    assert_array_equal(read(tmp_path / "b.tif").metres, stored)


@pytest.mark.parametrize("stored", [
    np.maximum(METRES - 1250, 0),
    np.tile(np.clip(np.arange(48, dtype="float32") - 20, 0, 2) * 50, (40, 1)),
], ids=["coast", "mesa"])
def test_seas_and_floors_at_zero_are_ground(read, tmp_path, stored):
    assert_array_equal(read(save(tmp_path / "a.tif", stored, **UTM)).metres, stored)


def test_ascii_as_windows_saves_it(info, tmp_path):
    place = dict(crs="EPSG:2227", transform=UTM["transform"])
    clean = save(tmp_path / "clean.asc", METRES + 0.25, "AAIGrid", **place)
    for source, name in (clean, "Höhe 山.ASC"), (clean.with_suffix(".prj"), "Höhe 山.PRJ"):
        text = source.read_text().upper() if source is clean else source.read_text()
        (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    expected, got = info(clean), info(tmp_path / "Höhe 山.ASC")
    assert_allclose(got["height_range_m"][1], (METRES.max() + 0.25) * 1200 / 3937, rtol=1e-6)
    assert {**got, "notes": None} == {**expected, "notes": None}


def test_archives_and_virtual_rasters(read, tmp_path):
    grid = save(tmp_path / "a.asc", METRES, "AAIGrid", **UTM)
    with zipfile.ZipFile(tmp_path / "A.ZIP", "w") as archive:
        for name in "a.asc", "a.prj":
            archive.write(tmp_path / name, f"inner/{name}")
        archive.writestr("__MACOSX/inner/._a.asc", "resource fork")
    (tmp_path / "a.asc.gz").write_bytes(gzip.compress(grid.read_bytes()))
    gdal.BuildVRT(str(tmp_path / "a.vrt"), [str(grid)])
    for name in "A.ZIP", "a.asc.gz", "a.vrt":
        got = read(tmp_path / name)
        assert_array_equal(got.metres, METRES)
        assert_allclose(got.transform, UTM["transform"])


def test_the_range_maps_full_scale_and_a_guess_is_told(read, tmp_path):
    name = save(tmp_path / "a.png", as_u16(hills()), "PNG")
    given = read(name, "--height-range", "-100:900", "--cell-size", "2x3")
    assert_allclose(given.metres, as_u16(hills()) / 65535 * 1000 - 100, atol=1e-4)
    assert (given.transform[1], given.transform[5]) == (2, -3)
    assert "assumed" not in given.said

    guessed = read(name)
    assert "0 to 65535 is 0 to 7.05 m; --height-range" in guessed.said and "1 m; --cell-size" in guessed.said
    assert_allclose(guessed.metres, hills() * 7.05, atol=1e-3)


def test_terraces_are_smoothed_by_at_most_half_a_step(read, tmp_path):
    y, x = np.mgrid[0:280, 0:300]
    true = 100 + 9 * np.sin(x / 70) + 6 * np.cos(y / 50) + 60 * (x > 150)
    got = read(save(tmp_path / "a.png", np.round(true).astype("uint8"), "PNG"), "--height-range", "0:510")
    assert "steps of 2 m" in got.said
    assert np.abs(got.metres / 2 - np.round(true)).max() <= 0.5
    assert np.std(got.metres / 2 - true) < np.std(np.round(true) - true) / 3


@pytest.mark.parametrize("name, mode", [
    ("a.png", "P"), ("a.png", "RGBA"), ("a.jpg", "RGB"), ("a.tga", "RGBA"), ("a.bmp", "P"),
])
def test_pictures_match_pillow(read, tmp_path, name, mode):
    shades = (hills() * 255).astype("uint8")
    picture = Image.fromarray(np.dstack([shades[::-1], shades, 255 - shades, shades // 64]))
    picture.convert("RGB" if mode == "P" else mode).convert(mode).save(tmp_path / name)
    got = read(tmp_path / name, "--encoding", "green", "--height-range", "0:255")
    assert_array_equal(np.round(got.metres), np.array(Image.open(tmp_path / name).convert("RGB"))[..., 1])


@pytest.mark.parametrize("kind", ["float16", "float32"])
@pytest.mark.parametrize("compression", [None, "zip", "piz"])
def test_exr(read, tmp_path, kind, compression):
    shares = hills().astype(kind)
    channels = {"R": shares, "G": shares / 2, "B": shares[::-1], "A": 0 * shares}
    name = plain = save_exr(tmp_path / "a.exr", channels, origin=(-3, 5))
    if compression:
        name = tmp_path / "b.exr"
        subprocess.run(["exrmaketiled", "-t", "32", "16", "-z", compression, plain, name], check=True)
    assert_array_equal(read(name, "--encoding", "red", "--height-range", "0:1").metres, shares)


def test_floats_past_one_are_metres(read, tmp_path):
    for channels in {"Y": METRES}, {"R": METRES, "G": 0 * METRES, "B": 0 * METRES}:
        assert_array_equal(read(save_exr(tmp_path / "a.exr", channels)).metres, METRES)


@pytest.mark.parametrize("name, kind, told", [
    ("a.raw", "<u2", "64x64 u16, little"), ("a.R16", ">u2", "64x64 u16, big"),
    ("a.raw", "<f4", "64x64 f32, little"), ("a.r32", ">f4", "64x64 f32, big"), ("a.raw", "u1", "64x64 u8"),
])
def test_raw_layouts_are_found(read, tmp_path, name, kind, told):
    full = 1 if "f" in kind else np.iinfo(kind).max
    stored = (hills(64, 64) * full).astype(kind)
    stored.tofile(tmp_path / name)
    got = read(tmp_path / name, "--height-range", f"0:{full}")
    assert told in got.said
    assert_allclose(got.metres, stored, atol=0.5 * (full == 255))


def test_raw_options_come_first(read, tmp_path):
    (METRES - 1200)[::-1].astype(">i2").tofile(tmp_path / "a.bin")
    got = read(tmp_path / "a.bin", *"--size 48x40 --sample-type i16 --byte-order big --south-first".split())
    assert_array_equal(got.metres, METRES - 1200)


def test_packed_colours(read, tmp_path):
    metres = (hills(32, 32) * 900 - 200).astype(float)
    got = read(save(tmp_path / "a.png", terrain_rgb(metres), "PNG"), "--encoding", "terrain-rgb")
    assert_allclose(got.metres, metres, atol=0.051)

    whole = hills(64, 64) * 900 - 200
    for x, y in np.ndindex(2, 2):
        folder = tmp_path / "terrarium" / "3" / str(4 + x)
        folder.mkdir(parents=True, exist_ok=True)
        save(folder / f"{2 + y}.png", terrarium(whole[32 * y:32 * y + 32, 32 * x:32 * x + 32]), "PNG")
    got = read(tmp_path / "terrarium")
    assert_allclose(got.metres, whole, atol=1 / 500)
    eighth = 2 * np.pi * 6378137 / 8
    assert_allclose(got.transform, (0, eighth / 32, 0, 2 * eighth, 0, -eighth / 32), atol=1e-3)
    assert got.crs.GetAuthorityCode(None) == "3857"


@pytest.mark.parametrize("overlap, y0_is_south", [(0, False), (0, True), (1, False), (6, True)])
def test_named_tiles_meet_without_seams(read, tmp_path, overlap, y0_is_south):
    whole = as_u16(hills(3 * 20 + overlap, 2 * 24 + overlap))
    for x, y in np.ndindex(3, 2):
        tile = whole[24 * y:24 * y + 24 + overlap, 20 * x:20 * x + 20 + overlap]
        save(tmp_path / f"Height_X{x + 9}_Y{1 - y if y0_is_south else y}.png", tile, "PNG")
        save(tmp_path / f"Flow_X{x}_Y{y}.png", tile // 2, "PNG")
    assert_array_equal(read(tmp_path / "height_*.png", *RANGE).metres, whole)


def test_placed_tiles_overlap_and_leave_gaps(read, tmp_path):
    (tmp_path / "tiles").mkdir()
    expected = np.full_like(METRES, np.nan)
    for name, x, y in ("c", 0, 0), ("a", 22, 0), ("b", 0, 18):
        expected[y:y + 22, x:x + 26] = tile = METRES[y:y + 22, x:x + 26].copy()
        if name == "c":
            tile[:, -2:] = np.nan
            expected[:22, 24:26] = METRES[:22, 24:26]
        corner = (400000 + 10 * x, 10, 0, 4100000 - 10 * y, 0, -10)
        save(tmp_path / "tiles" / f"{name}.tif", tile, crs=UTM["crs"], transform=corner)
    got = read(tmp_path / "tiles")
    assert_array_equal(got.metres, expected)
    assert_allclose(got.transform, UTM["transform"])


def test_a_map_larger_than_memory(read, tmp_path):
    stored = as_u16(hills(2100, 2100))
    stored.tofile(tmp_path / "a.r16")
    got = read(tmp_path / "a.r16", "--memory", "16M", "--threads", 2, "--south-first", *RANGE)
    assert_array_equal(got.metres, stored[::-1])


# The ranges and counts are those of the data's own notes.
@pytest.mark.parametrize("name, cell_m, lowest_m, highest_m, voids", [
    ("sierra_nevada_30m.tif", (30, 30), 826, 3374, 0),
    ("N44W072.hgt", (66.3, 92.6), 115, 1908, 0),
    ("geog.tif", (310.9, 307.1), 1733, 3628, 413),
    ("TM1_564_146.tif", (1, 1), 255, 325, 0),
    ("zSW3.asc", (2, 2), -2.6, 8.5, 0.26 * 300 * 452),
    ("terrarium_11_385_803.png", (61.8, 61.5), 715.17, 2488.95, 0),
    ("game/terrain.raw", (1, 1), 0, 26724 / 65535 * 77, 0),
    ("game/heightmap_16bit.png", (1, 1), 0, 38, 0),
    ("game/heightmap_16bit.exr", (1, 1), 0, 38, 0),
])
def test_real_files_with_defaults(info, data, name, cell_m, lowest_m, highest_m, voids):
    facts = info(data / "dem" / name)
    assert_allclose(facts["cell_size_m"], cell_m, rtol=3e-3)
    assert_allclose(facts["height_range_m"], (lowest_m, highest_m), atol=1)
    assert facts["nodata_count"] == pytest.approx(voids, rel=0.02)


def test_zipped_srtm_and_point_grids_match_gdal(read, data, tmp_path):
    with zipfile.ZipFile(tmp_path / "download.zip", "w") as archive:
        archive.write(data / "dem/N44W072.hgt", "N44W072.hgt")
    for name, original in (tmp_path / "download.zip", "N44W072.hgt"), (data / "dem/geog.tif", "geog.tif"):
        got, expected = read(name, "--nodata", "none"), gdal.Open(str(data / "dem" / original))
        assert_array_equal(got.metres, expected.ReadAsArray())
        assert_allclose(got.transform, expected.GetGeoTransform(), atol=1e-12)
        assert got.crs.IsSame(expected.GetSpatialRef())


def test_every_png_filter_is_undone_as_gdal_undoes_it(knoll, tmp_path):
    rows = np.random.default_rng(3).integers(0, 256, (40, 1 + 2 * 33), np.uint8)
    rows[20:] %= 3  # ties between the Paeth filter's neighbours
    rows[:, 0] = (np.arange(40) + 4) % 5
    stream = zlib.compress(rows.tobytes())
    header = struct.pack(">IIB4x", 33, 40, 16)
    chunks = b"IHDR" + header, b"IDAT" + stream[:99], b"IDAT" + stream[99:], b"IEND"
    framed = ((len(each) - 4).to_bytes(4) + each + zlib.crc32(each).to_bytes(4) for each in chunks)
    (tmp_path / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    knoll("masks", tmp_path / "a.png", "--height-range", "0:65535", "--only", "height", "-o", tmp_path)
    ours, theirs = (gdal.Open(str(tmp_path / name)).ReadAsArray() for name in ("height.tif", "a.png"))
    assert np.abs(ours - theirs).max() < 0.1
