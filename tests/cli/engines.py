"""Reads exports back as each engine does, from the numbers in their README.txt, with GDAL and Pillow.

A reader gives one Tile for each terrain, with every map north up and its points in the export's frame.
"""

import json
import re
import struct
import subprocess
from types import SimpleNamespace as Tile

import numpy as np
from osgeo import gdal
from PIL import Image

gdal.UseExceptions()
NUMBER = r"(-?[\d.e+-]*\d)"


def description(folder):
    return json.loads((folder / "terrain.json").read_text(encoding="utf-8"))


def lines(folder, pattern):
    """What the groups match in README.txt, where # stands for a number."""
    return re.findall(pattern.replace("#", NUMBER), (folder / "README.txt").read_text(encoding="utf-8"))


def numbers(folder, pattern):
    return np.array(lines(folder, pattern)[0], float)


def picture(file):
    return np.asarray(Image.open(file)).astype(int)


def raster(file):
    return gdal.Open(str(file)).ReadAsArray()


def exr(file):
    """OpenEXR's own tool reads the header. Each line then follows its row number and its size."""
    header = subprocess.run(["exrheader", file], capture_output=True, text=True, check=True).stdout
    assert "R, 32-bit floating-point" in header and "compression): none" in header
    width, height = (
        int(last) + 1 for last in re.search(r"dataWindow.*\(0 0\) - \((\d+) (\d+)\)", header).groups()
    )
    rows = np.frombuffer(file.read_bytes()[-4 * (width + 2) * height :], "<u4").reshape(height, -1)
    assert rows[:, 0].tolist() == list(range(height))
    return rows[:, 2:].copy().view("<f4")


def points(shape, west, north, width, depth, centred=False):
    """The x and z of a map's values: from corner to corner, or at the centres of its cells."""
    z, x = ((np.arange(count) + 0.5) / count if centred else np.linspace(0, 1, count) for count in shape[:2])
    return np.meshgrid(west + x * width, north + z * depth)


def read_images(folder):
    extent = description(folder)["extent_m"]
    heights = raster(folder / "height.tif")
    weights = {file.stem: picture(file) for file in (folder / "weights").iterdir()}
    at = points(heights.shape, 0, 0, *extent)
    holes = picture(folder / "holes.png") > 0 if (folder / "holes.png").exists() else np.isnan(heights)
    weights_at = points(next(iter(weights.values())).shape, 0, 0, *extent, centred=True)
    return [
        Tile(at=at, heights=heights, step=0, weights=weights, weights_at=weights_at, holes=holes, holes_at=at)
    ]


def read_unity(folder):
    side = int(numbers(folder, "Resolution #, Byte Order Windows, Flip Vertically off"))
    width, height, depth = numbers(folder, "Terrain Size #, #, #;")
    found = lines(folder, r"  (\S*)height.raw at Position #, #, #")
    north_edge = max(float(z) for *_, z in found) + depth
    tiles = []
    for name, *position in found:
        x, y, z = map(float, position)
        box = x, north_edge - z - depth, width, depth
        heights = (
            y + np.fromfile(folder / name / "height.raw", "<u2").reshape(side, side)[::-1] / 65536 * height
        )
        weights = {
            layer: picture(folder / name / file)[..., "RGBA".index(channel)]
            for file, channel, _, layer in lines(folder, r"(splat_\d.png) (.), Size #: (.*)")
        }
        holes = np.zeros((side - 1, side - 1), bool)
        if (folder / name / "holes.png").exists():
            holes = picture(folder / name / "holes.png") == 0
        tile = Tile(at=points(heights.shape, *box), heights=heights, step=height / 65536, weights=weights)
        tile.weights_at = points(next(iter(weights.values())).shape, *box)
        tile.holes, tile.holes_at = holes, points(holes.shape, *box, centred=True)
        tiles.append(tile)
    return tiles


def read_unreal(folder):
    scale_x, scale_y, scale_z = numbers(folder, "Scale #, #, #")
    tiles = []
    for name, *location in lines(folder, r"  (\S*)height.png: Location #, #, #"):
        x, y, z = map(float, location)
        stored = raster(folder / name / "height.png")
        assert stored.dtype == np.uint16
        cells = len(stored) - 1
        at = points(stored.shape, x / 100, y / 100, cells * scale_x / 100, cells * scale_y / 100)
        heights = (z + (stored - 32768.0) / 128 * scale_z) / 100
        weights = {
            layer: picture(folder / name / file) for layer, file in lines(folder, "layer (.*): (weights/.*)")
        }
        holes = np.zeros(stored.shape, bool)
        if (folder / name / "visibility.png").exists():
            holes = picture(folder / name / "visibility.png") == 255
        step = scale_z / 12800
        tiles.append(
            Tile(at=at, heights=heights, step=step, weights=weights, weights_at=at, holes=holes, holes_at=at)
        )
    return tiles


def read_terrain3d(folder):
    spacing = numbers(folder, "Vertex Spacing #,")
    tiles = []
    for name, *place in lines(folder, r"  (\S*)height.exr and control.exr: # by #, at Import Position #, #"):
        columns, rows, x, z = map(int, place)
        heights = exr(folder / name / "height.exr")
        words = exr(folder / name / "control.exr").view(np.uint32).astype(int)
        assert heights.shape == words.shape == (rows, columns)
        base, overlay, blend = words >> 27, words >> 22 & 31, words >> 14 & 255
        weights = {
            layer: (base == int(id)) * (255 - blend) + (overlay == int(id)) * blend
            for id, _, layer in lines(folder, "id #, UV Scale #: (.*)")
        }
        at = points(heights.shape, *np.array([x, z, columns - 1, rows - 1]) * spacing)
        holes = words & 4 > 0
        tile = Tile(at=at, heights=heights, step=0, weights=weights, weights_at=at, holes=holes, holes_at=at)
        tile.words = words
        tiles.append(tile)
    return tiles


READERS = {"images": read_images, "terrain3d": read_terrain3d, "unity": read_unity, "unreal": read_unreal}


class Gltf:
    def __init__(self, file):
        data = file.read_bytes()
        if file.suffix == ".glb":
            (size,) = struct.unpack_from("<I", data, 12)
            self.root, self.buffers = json.loads(data[20 : 20 + size]), [data[28 + size :]]
        else:
            self.root = json.loads(data)
            self.buffers = [(file.parent / buffer["uri"]).read_bytes() for buffer in self.root["buffers"]]

    def array(self, index):
        accessor = self.root["accessors"][index]
        view = self.root["bufferViews"][accessor["bufferView"]]
        kind = {5125: "<u4", 5126: "<f4"}[accessor["componentType"]]
        values = np.frombuffer(
            self.buffers[view["buffer"]], kind, view["byteLength"] // 4, view["byteOffset"]
        )
        return values.reshape(accessor["count"], -1)

    def triangles(self, names):
        """The corners of every triangle in the meshes whose names match."""
        return np.concatenate(
            [
                self.array(primitive["attributes"]["POSITION"])[
                    self.array(primitive["indices"]).reshape(-1, 3)
                ]
                for mesh in self.root["meshes"]
                if re.fullmatch(names, mesh["name"])
                for primitive in mesh["primitives"]
            ]
        ).astype(float)


def heights_under(triangles, x, z):
    """Where a plumb line through (x, z) meets triangles, from the highest."""
    a, b, c = (triangles[:, corner] - [x, 0, z] for corner in range(3))
    areas = np.stack([p[:, 2] * q[:, 0] - p[:, 0] * q[:, 2] for p, q in ((b, c), (c, a), (a, b))], 1)
    hit = ((areas >= 0).all(1) | (areas <= 0).all(1)) & (areas.sum(1) != 0)
    return np.sort((areas[hit] * triangles[hit, :, 1]).sum(1) / areas[hit].sum(1))[::-1]
