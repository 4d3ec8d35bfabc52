"""A text grid gives the numbers that it holds, or a message with the line."""

import gzip

import pytest
from osgeo import gdal

HEADER = "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 4100000\ncellsize {cell}\nNODATA_value -9999\n"


def write(folder, rows, cell="2", line_end="\n"):
    (folder / "a.asc").write_text(HEADER.format(cell=cell) + rows, newline=line_end)
    return folder / "a.asc"


@pytest.mark.parametrize("rows, cell, line_end", [
    ("1201,5 1202,25 1203\n1204 1205,125 -12,5\n", "2,5", "\r\n"),
    ("1.2015e3\t+1202.25 1203.\n  1204\n1205.125 -12.5\n\n\x1a", "2.5", "\r"),
])  # fmt: skip
def test_other_spellings(knoll, tmp_path, rows, cell, line_end):
    knoll("masks", write(tmp_path, rows, cell, line_end), "-o", tmp_path, "--only", "height")
    result = gdal.Open(str(tmp_path / "height.tif"))
    assert result.ReadAsArray().tolist() == [[1201.5, 1202.25, 1203], [1204, 1205.125, -12.5]]
    assert result.GetGeoTransform()[1] == 2.5


@pytest.mark.parametrize("rows, cell, told", [
    ("1 2 3\n4 #N/A 6\n", "2", ":8: '#N/A' is not a number"),
    ("1 2 3\n4 nan 6\n", "2", ":8: 'nan' is not a number"),
    ("1.5 1O.5 3\n4 5 6\n", "2", ":7: '1O.5' is not a number"),
    ("1 2 3\n4 1,205.5 6\n", "2", ":8: '1,205.5' is not a number"),
    ("1 2 3\n4 1,205 6\n", "2", ":8: the comma in '1,205'"),
    ("1 2 3\n4 1 205 6\n", "2", ":8: has more values"),
    ("1 2 3\n4 5 6\n", "2km", ":5: '2km' is not a number"),
])  # fmt: skip
def test_what_would_be_misread(knoll, tmp_path, rows, cell, told):
    assert f"a.asc{told}" in knoll("info", write(tmp_path, rows, cell, "\r\n"), status=1).stderr


def test_inside_an_archive(knoll, tmp_path):
    (tmp_path / "b.asc.gz").write_bytes(gzip.compress(write(tmp_path, "1 2 3\n4 x 6\n").read_bytes()))
    assert "b.asc.gz:8: 'x'" in knoll("info", tmp_path / "b.asc.gz", status=1).stderr


def test_behind_two_vrts(knoll, tmp_path):
    inner, outer = str(tmp_path / "inner.vrt"), str(tmp_path / "outer.vrt")
    gdal.BuildVRT(inner, [str(write(tmp_path, "1 2 3\n4 5 6\n"))]).FlushCache()
    gdal.BuildVRT(outer, [inner]).FlushCache()
    knoll("info", outer)
    write(tmp_path, "1 2 3\n4 x 6\n")
    assert "a.asc:8: 'x'" in knoll("info", outer, status=1).stderr


GRASS = "north: 20\nsouth: 0\neast: 30\nwest: 0\nrows: 2\ncols: 3\ntype: int\n1 2 3\n4 {} 6\n"
XYZ = '"X","Y","Z"\n0,10,1\n10,10,2\n20,10,3\n0,0,4\n10,0,{}\n20,0,6\n'


@pytest.mark.parametrize("name, text, junk, line", [("a.asc", GRASS, "*", 9), ("a.xyz", XYZ, "5e", 6)])
def test_other_text_grids(knoll, tmp_path, name, text, junk, line):
    (tmp_path / name).write_text(text.format(5))
    knoll("masks", tmp_path / name, "-o", tmp_path, "--only", "height")
    assert gdal.Open(str(tmp_path / "height.tif")).ReadAsArray().tolist() == [[1, 2, 3], [4, 5, 6]]
    (tmp_path / name).write_text(text.format(junk))
    assert f"{name}:{line}: '{junk}'" in knoll("info", tmp_path / name, status=1).stderr
