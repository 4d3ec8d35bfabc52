"""A whole bake from other tools: GDAL, WhiteboxTools, NumPy and bc7enc.

It follows the same recipe on the same cores, and takes the short cuts that an expert would: wide masks
on coarser copies, one tiled picture of noise, cache-sized bands, and uncompressed files between steps.
It writes no heights, pictures or tiles. bc7enc spends most of a run on statistics, so it is charged
only its own clock of encoding, shared evenly among the cores.
"""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, reduce

import numpy as np
import yaml
from osgeo import gdal
from PIL import Image

import compress
import report
import terrains
from terrain import whitebox_flow

CORES = len(os.sched_getaffinity(0))
BAND_ROWS = 16
NOISE_SIDE = 1024
HORIZON_STEPS = (1, 2, 3, 4, 6, 8, 12)
COMPASS = [(x, z) for x in range(-2, 3) for z in range(-2, 3) if np.gcd(x, z) == 1]


def in_parallel(function, items):
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(function, items))


def bands(height):
    return [slice(top, min(top + BAND_ROWS, height)) for top in range(0, height, BAND_ROWS)]


def read(file):
    return gdal.Open(str(file)).ReadAsArray(buf_type=gdal.GDT_Float32)


def stencil(heights, shrink, reach, function):
    """Runs function(near) band by band on a coarser copy, where near(x, z) gives shifted heights."""
    coarse = np.asarray(Image.fromarray(heights).reduce(shrink))
    padded, result = np.pad(coarse, reach, "edge"), np.empty_like(coarse)

    def fill(rows):
        def near(x, z):
            return padded[reach + z:, reach + x:][rows, :coarse.shape[1]]

        result[rows] = function(near)

    in_parallel(fill, bands(len(coarse)))
    return np.asarray(Image.fromarray(result).resize(heights.shape[::-1], Image.BILINEAR))


def curvature(heights, radius_m):
    shrink = max(round(radius_m / terrains.CELL_M / 2), 1)

    def laplacian(near):
        return (4 * near(0, 0) - near(2, 0) - near(-2, 0) - near(0, 2) - near(0, -2)) / radius_m**2

    return stencil(heights, shrink, 2, laplacian)


def occlusion(heights, radius_m):
    shrink = round(radius_m / terrains.CELL_M / HORIZON_STEPS[-1])

    def hidden(near, x, z):
        step_m = float(np.hypot(x, z)) * shrink * terrains.CELL_M
        steps = [step for step in HORIZON_STEPS if step * np.hypot(x, z) <= HORIZON_STEPS[-1]]
        rise = reduce(np.maximum, ((near(x * n, z * n) - near(0, 0)) / (n * step_m) for n in steps), 0)
        return rise / np.sqrt(1 + rise * rise) / len(COMPASS)

    return stencil(heights, shrink, HORIZON_STEPS[-1], lambda near: sum(hidden(near, *to) for to in COMPASS))


def find_masks(dem, settings):
    """Also gives the seconds that WhiteboxTools lost to runs that panicked."""
    start = time.perf_counter()
    flow_seconds = whitebox_flow(dem, "FD8FlowAccumulation")
    lost_seconds = time.perf_counter() - start - flow_seconds

    def gdaldem(name):
        report.seconds(report.peer("gdaldem"), name, dem, f"{name}.tif", "-alg", "ZevenbergenThorne")
        return read(f"{name}.tif")

    heights = read(dem)
    slope, aspect = in_parallel(gdaldem, ["slope", "aspect"])
    flow = np.log2(np.maximum(read(dem.with_name("peer_flow.tif")), 1))
    radius_m = settings["cavity_radius_m"]
    masks = {
        "height_m": heights,
        "slope_deg": slope,
        "aspect_deg": aspect,
        "curvature": curvature(heights, settings["curvature_radius_m"]),
        "cavity": np.clip(curvature(heights, radius_m) * -radius_m, 0, 1),
        "occlusion": occlusion(heights, settings["occlusion_radius_m"]),
        "flow_m2": flow,
        "gully": np.clip((flow - np.log2(settings["gully_area_m2"]).item()) / 4 + 0.5, 0, 1) * (slope > 5),
    }
    return masks, lost_seconds


@lru_cache
def noise(size_m, width):
    cells = max(round(NOISE_SIDE * terrains.CELL_M / size_m), 2)
    lattice = np.random.default_rng(cells).uniform(-1, 1, (cells, cells)).astype("f4")
    picture = np.asarray(Image.fromarray(lattice).resize((NOISE_SIDE, NOISE_SIDE), Image.BICUBIC))
    return np.tile(picture, (1, width // NOISE_SIDE))


def cover(rule, masks, rows):
    depth = np.float32(9)
    for name in rule.keys() & masks.keys():
        value = masks[name][rows]
        if name == "aspect_deg":
            value = np.where(value < rule[name]["above"][0], value + 360, value)
        for side, ends in rule[name].items():
            low, high = np.log2(ends).tolist() if name == "flow_m2" else ends
            depth = np.minimum(depth, (value - low if side == "above" else high - value) / (high - low))
    if "noise_size_m" in rule:
        grain = noise(rule["noise_size_m"], masks["height_m"].shape[1])[rows.start % NOISE_SIDE:][:BAND_ROWS]
        depth = depth + grain * rule.get("noise", 0)
        if "patches" in rule:
            depth = np.minimum(depth, 2 * grain + (4 * rule["patches"] - 1.5))
    depth = np.clip(depth, 0, 1)
    return depth * depth * (3 - 2 * depth) * rule.get("strength", 1)


def find_texels(layers, masks):
    """Weights that total 255, then slope, curvature, cavity, flow and occlusion, as byte planes."""
    planes = np.empty((len(layers) + 5, *masks["height_m"].shape), "u1")
    scales = {"slope_deg": 1 / 90, "curvature": 60, "cavity": 1, "flow_m2": 1 / 36, "occlusion": 1}

    def fill(rows):
        left, through = np.ones(planes[0, rows].shape, "f4"), 255
        for index in range(len(layers) - 1, 0, -1):
            left *= 1 - reduce(
                np.maximum, (cover(rule, masks, rows) for rule in layers[index].get("where", [])), 0
            )
            before = (left * 255 + 0.5).astype("u1")
            planes[index, rows], through = through - before, before
        planes[0, rows] = through
        for index, (name, scale) in enumerate(scales.items(), len(layers)):
            planes[index, rows] = np.clip(
                masks[name][rows] * (255 * scale) + 128 * (name == "curvature"), 0, 255
            )

    in_parallel(fill, bands(planes.shape[1]))
    return planes


def write_with_mips(name, channels, options):
    """The smaller mips share a picture, to start bc7enc less. Pillow would premultiply RGBA to halve it."""
    mode = "RGBA" if len(channels) == 4 else "L"
    finest = Image.merge(mode, channels)
    mips, top = Image.new(mode, (finest.width // 2, finest.height)), 0
    while channels[0].width > 4:
        channels = [channel.reduce(2) for channel in channels]
        mips.paste(Image.merge(mode, channels), (0, top))
        top += channels[0].height
    finest.save(f"{name}.png", compress_level=0)
    mips.save(f"{name}_mips.png", compress_level=0)
    return [(options, f"{name}.png"), (options, f"{name}_mips.png")]


def material_textures(folder):
    def channels(*patterns):
        return Image.open(next(file for pattern in patterns for file in folder.glob(pattern))).split()

    colour = (*channels("*Color*", "*diff*"), channels("*Disp*", "*disp*")[0])
    finish = channels("*Rough*", "*rough*", "*arm*")
    surface = (*channels("*Normal*", "*nor_*")[:2], finish[-1], finish[0])
    return [(f"{folder.name}_colour", colour, "-U -u1"), (f"{folder.name}_surface", surface, "-U -u1")]


def bake(dem, recipe_file, materials):
    """Returns its seconds. Works in the current folder."""
    start = time.perf_counter()
    recipe = yaml.safe_load(recipe_file.read_text())
    masks, lost_seconds = find_masks(dem, recipe["masks"])
    planes = [Image.fromarray(plane) for plane in find_texels(recipe["layers"], masks)]
    del masks
    textures = [
        (f"map_{first}", planes[first:first + 4], "-U -u0") for first in range(0, len(planes) - 1, 4)
    ]
    textures.append(("occlusion", planes[-1:], "-4 -hl"))
    textures += [texture for pair in in_parallel(material_textures, materials.iterdir()) for texture in pair]
    pictures = sum(in_parallel(lambda texture: write_with_mips(*texture), textures), [])
    seconds = time.perf_counter() - start - lost_seconds
    return seconds + sum(in_parallel(lambda picture: compress.theirs(*picture), pictures)) / CORES
