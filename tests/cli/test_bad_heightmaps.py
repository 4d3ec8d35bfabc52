"""A heightmap that cannot be read gives one line that names it, the cause and the way out."""

import socket
import struct
import subprocess
import zlib

import numpy as np
import pytest
from osgeo import gdal

from rasters import UTM, as_u16, hills, save, save_exr, terrarium


@pytest.fixture
def refusal(knoll):
    def run(name, *options):
        done = knoll("info", name, "--memory", "64M", *options, status=1)
        assert done.stdout == "" and done.stderr.count("\n") == 1, done.stderr
        assert name.name in done.stderr
        return done.stderr

    return run


def test_missing_empty_and_unknown(refusal, tmp_path):
    assert "No such file" in refusal(tmp_path / "a.tif")
    (tmp_path / "a.tif").touch()
    assert "is empty" in refusal(tmp_path / "a.tif")
    (tmp_path / "a.tif").write_text("<html>Sign in to download</html>")
    assert "no format that Knoll reads" in refusal(tmp_path / "a.tif")
    (tmp_path / "a.asc").write_text("ncols 2\nnrows 2\n", encoding="utf-16")
    assert "UTF-16" in refusal(tmp_path / "a.asc")


@pytest.mark.parametrize("extension, driver", [
    ("tif", "GTiff"), ("png", "PNG"), ("jpg", "JPEG"), ("asc", "AAIGrid"), ("exr", None),
])
def test_cut_short(refusal, tmp_path, extension, driver):
    name = tmp_path / f"a.{extension}"
    if driver:
        save(name, (hills(200, 100) * 255).astype("uint8"), driver)
    else:
        save_exr(name, {"Y": hills()})
    name.write_bytes(name.read_bytes()[:name.stat().st_size * 2 // 3])
    assert "cut short or damaged" in refusal(name)


def test_nothing_to_stand_on(refusal, tmp_path):
    voids = np.full((8, 8), -1, "float32")
    assert "every sample is nodata" in refusal(save(tmp_path / "a.tif", voids, NoDataValue=-1, **UTM))
    assert "too small" in refusal(save(tmp_path / "a.tif", hills()[:1], **UTM))


def test_ambiguous_files_name_the_choices(refusal, tmp_path):
    message = refusal(save(tmp_path / "a.png", terrarium(hills() * 900), "PNG"))
    assert "--encoding terrarium, terrain-rgb, grey" in message
    np.random.default_rng(1).integers(0, 65536, (33, 33), "uint16").tofile(tmp_path / "a.raw")
    assert "--byte-order" in refusal(tmp_path / "a.raw")
    as_u16(hills()).tofile(tmp_path / "a.raw")
    assert "not a square of 8-, 16- or 32-bit samples; give --size" in refusal(tmp_path / "a.raw")
    assert "is not 48x41" in refusal(tmp_path / "a.raw", "--size", "48x41")


def test_tiles_that_do_not_make_a_grid(refusal, tmp_path):
    for place in "x0_y0", "x1_y0", "x1_y1":
        save(tmp_path / f"h_{place}.png", as_u16(hills()), "PNG")
    assert "x0_y1 is missing" in refusal(tmp_path)
    save(tmp_path / "h_x0_y1.png", as_u16(hills(40, 40)), "PNG")
    assert "h_x0_y1.png: its size does not fit" in refusal(tmp_path)
    save(tmp_path / "snow_x0_y0.png", as_u16(hills()), "PNG")
    assert "several sets of tiles" in refusal(tmp_path)


def test_two_maps_of_one_place_are_not_tiles(refusal, tmp_path):
    for name in "height.tif", "slope.tif":
        save(tmp_path / name, hills(), **UTM)
    assert "covers the same ground as height.tif" in refusal(tmp_path)


def test_floats_in_b44_are_refused_not_misread(refusal, tmp_path):
    plain = save_exr(tmp_path / "a.exr", dict.fromkeys("RGB", hills()))
    subprocess.run(["exrmaketiled", "-z", "b44", plain, tmp_path / "b.exr"], check=True)
    assert "save it with ZIP" in refusal(tmp_path / "b.exr")


def test_a_header_that_claims_too_much(refusal, tmp_path):
    for side, cause in (900_000, "over the limit of 131073 a side"), (100_000, "cut short"):
        header = f"ncols {side}\nnrows {side}\nxllcorner 0\nyllcorner 0\ncellsize 1\n"
        (tmp_path / "a.asc").write_text(header + "1 2 3\n")
        assert cause in refusal(tmp_path / "a.asc")
    gdal.GetDriverByName("GTiff").Create(str(tmp_path / "a.tif"), 200000, 9, options=["SPARSE_OK=YES"])
    assert "over the limit" in refusal(tmp_path / "a.tif")

    png = save(tmp_path / "a.png", as_u16(hills()), "PNG").read_bytes()
    for side, cause in (2_000_000, "over the limit"), (100_000, "too small for the size"):
        header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
        (tmp_path / "a.png").write_bytes(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
        assert cause in refusal(tmp_path / "a.png")


VRT = """<VRTDataset rasterXSize="8" rasterYSize="8"><VRTRasterBand dataType="Float32" band="1"><SimpleSource>
<SourceFilename>{}</SourceFilename><SourceProperties RasterXSize="8" RasterYSize="8" DataType="Float32"/>
</SimpleSource></VRTRasterBand></VRTDataset>"""

WEB_MAP = """<GDAL_WMS><Service name="TMS"><ServerUrl>{}/${{z}}/${{x}}/${{y}}.png</ServerUrl></Service>
<DataWindow><UpperLeftX>0</UpperLeftX><UpperLeftY>256</UpperLeftY><LowerRightX>256</LowerRightX>
<LowerRightY>0</LowerRightY><TileLevel>0</TileLevel><TileCountX>1</TileCountX><TileCountY>1</TileCountY>
</DataWindow><BlockSizeX>256</BlockSizeX><BlockSizeY>256</BlockSizeY><Timeout>2</Timeout></GDAL_WMS>"""


def test_a_missing_source_is_not_flat_ground(refusal, tmp_path):
    (tmp_path / "a.vrt").write_text(VRT.format(tmp_path / "gone.tif"))
    assert "gone.tif" in refusal(tmp_path / "a.vrt")


@pytest.mark.parametrize("text", [VRT.format("/vsicurl/{}/a.tif"), VRT.format("{}/a.tif"), WEB_MAP],
                         ids=["vsicurl", "http", "web map"])
def test_no_file_reaches_the_network(refusal, tmp_path, monkeypatch, text):
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("GDAL_HTTP_TIMEOUT", "2")
    with socket.create_server(("127.0.0.1", 0)) as mock:
        mock.setblocking(False)
        name = tmp_path / "a.xml"
        name.write_text(text.format(f"http://127.0.0.1:{mock.getsockname()[1]}"))
        assert "on the network" in refusal(name)
        with pytest.raises(BlockingIOError):
            mock.accept()

        # GDAL alone does call, so the mock would have heard.
        with subprocess.Popen(["gdalinfo", "-checksum", name], stdout=subprocess.DEVNULL) as plain:
            try:
                mock.settimeout(60)
                mock.accept()[0].close()
            finally:
                plain.kill()
