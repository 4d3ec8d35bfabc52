"""Heightmap files written and read by other people's code."""

import struct

import numpy as np
from osgeo import gdal, gdal_array, osr

gdal.UseExceptions()
UTM = dict(crs="EPSG:32611", transform=(400000, 10, 0, 4100000, 0, -10))


def hills(width=48, height=40):
    """Smooth ground from 0.1 to 0.9 with no symmetry."""
    y, x = np.mgrid[0:height, 0:width]
    ground = np.sin(x / 9 + 1) + np.cos(y / 7) * np.sin(x / 17) + x / 40 - y / 25
    return (0.1 + 0.8 * (ground - ground.min()) / np.ptp(ground)).astype(np.float32)


def as_u16(shares):
    return np.round(shares * 65535).astype(np.uint16)


def save(name, values, driver="GTiff", options=(), crs=None, transform=None, **tags):
    """`values` is rows, or bands of rows. Tags are such as NoDataValue=-9999 or Scale=0.1."""
    source = gdal.GetDriverByName("MEM").CreateCopy("", gdal_array.OpenArray(np.ascontiguousarray(values)))
    if transform:
        source.SetGeoTransform(transform)
    if crs:
        system = osr.SpatialReference()
        system.SetFromUserInput(crs)
        source.SetSpatialRef(system)
    for tag, value in tags.items():
        getattr(source.GetRasterBand(1), f"Set{tag}")(value)
    gdal.GetDriverByName(driver).CreateCopy(str(name), source, options=list(options))
    return name


def save_exr(name, channels, origin=(0, 0)):
    """Uncompressed scan lines, after "OpenEXR File Layout". `channels` maps names to halves or floats."""

    def attribute(key, kind, value):
        return b"%s\0%s\0%s%s" % (key, kind, struct.pack("<i", len(value)), value)

    planes = sorted(channels.items())
    height, width = planes[0][1].shape
    listed = b"".join(key.encode() + struct.pack("<xi4xii", rows.itemsize // 2, 1, 1) for key, rows in planes)
    window = struct.pack("<4i", *origin, origin[0] + width - 1, origin[1] + height - 1)
    header = b"v/1\x01\x02\0\0\0" + b"".join([
        attribute(b"channels", b"chlist", listed + b"\0"),
        attribute(b"compression", b"compression", b"\0"),
        attribute(b"dataWindow", b"box2i", window),
        attribute(b"displayWindow", b"box2i", window),
        attribute(b"lineOrder", b"lineOrder", b"\0"),
        attribute(b"pixelAspectRatio", b"float", struct.pack("<f", 1)),
        attribute(b"screenWindowCenter", b"v2f", bytes(8)),
        attribute(b"screenWindowWidth", b"float", struct.pack("<f", 1)),
    ]) + b"\0"
    lines = [b"".join(rows[y].tobytes() for _, rows in planes) for y in range(height)]
    offsets = len(header) + 8 * height + np.arange(height) * (8 + len(lines[0]))
    chunks = [struct.pack("<ii", origin[1] + y, len(line)) + line for y, line in enumerate(lines)]
    name.write_bytes(header + offsets.astype("<u8").tobytes() + b"".join(chunks))
    return name


def terrarium(metres):
    steps = np.round((metres.astype(float) + 32768) * 256).astype(np.uint32)
    return np.stack([steps >> 16, steps >> 8, steps]).astype(np.uint8)


def terrain_rgb(metres):
    steps = np.round((metres.astype(float) + 10000) * 10).astype(np.uint32)
    return np.stack([steps >> 16, steps >> 8, steps]).astype(np.uint8)


class Reading:
    """What Knoll made of a heightmap: its heights through GDAL, and all that it said."""

    def __init__(self, knoll, folder, name, *options):
        done = knoll("masks", name, "-o", folder, "--only", "height", *options)
        self.said = done.stdout + done.stderr
        dataset = gdal.Open(str(folder / "height.tif"))
        self.metres = dataset.ReadAsArray()
        self.transform = dataset.GetGeoTransform()
        self.crs = dataset.GetSpatialRef()
