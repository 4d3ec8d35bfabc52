"""Reads a bake's plants and draws them, sharing no code with Knoll."""

import functools
import json
import struct
import zlib

import numpy as np
from PIL import Image

KINDS = ["tree", "bush", "rock", "grass", "flower", "reed", "prop"]
WINDS = ["rigid", "leaves", "foliage", "grass"]
SIDE = 512
VIEWS = 8

DETAIL = np.dtype([("first", "i4"), ("count", "i4"), ("least_pixels", "f4")])
MODEL = np.dtype(
    [("name", "S64"), ("low", "f4", 3), ("size", "f4", 3), ("centre", "f4", 3), ("radius", "f4")]
    + [("kind", "i4"), ("detail_count", "i4"), ("details", DETAIL, 6), ("impostor", "i4")]
    + [("leaf_material", "i4"), ("crown", "f4", 4)]
)
MATERIAL = np.dtype(
    [("name", "S64"), ("colour", "f4", 3), ("alpha_cutoff", "f4"), ("top", "f4", 3), ("gradient", "f4")]
    + [("bottom", "f4", 3), ("roughness", "f4"), ("subsurface", "f4", 3), ("subsurface_strength", "f4")]
    + [("texture", "i4"), ("wind", "i4"), ("wind_strength", "f4"), ("unused", "i4")]
)
VERTEX = np.dtype(
    [("position", "u2", 3), ("material", "u2"), ("uv", "f2", 2), ("normal", "i1", 3), ("sway", "u1")]
    + [("colour", "u1", 3), ("height", "u1")]
)


def inflate(shard):
    return zlib.decompress(shard.read_bytes()[72:])


class Library:
    def __init__(self, world):
        self.folder = world / "bakes" / json.loads((world / "world.json").read_text())["bake"]
        data = inflate(self.folder / "plants/library.bin")
        *counts, map_bytes, self.texture_count = struct.unpack_from("<6i", data, 12)
        types = [MODEL, MATERIAL, VERTEX, np.dtype("u4")]
        start = len(data) - map_bytes - sum(count * kind.itemsize for count, kind in zip(counts, types))
        arrays = []
        for count, kind in zip(counts, types):
            arrays.append(np.frombuffer(data, kind, count, start))
            start += count * kind.itemsize
        models, self.materials, self.vertices, self.indices = arrays
        self.models = {model["name"].decode(): model for model in models}
        self.blocks = inflate(self.folder / "plants/textures.bin")

    def material(self, name):
        return self.materials[self.materials["name"] == name.encode()][0]

    @functools.cache
    def texture(self, layer, level=0):
        sizes = [max(SIDE >> each, 4) ** 2 for each in range(level + 1)]
        start = self.texture_count * sum(sizes[:-1]) + layer * sizes[-1]
        side = SIDE >> level
        return np.asarray(Image.frombytes("RGBA", (side, side), self.blocks[start:], "bcn", 7))

    def triangles(self, model, level=0):
        """Each corner's vertex, and its position in metres."""
        first, count, _ = model["details"][level]
        corners = self.vertices[self.indices[first:first + count].reshape(-1, 3)]
        return corners, model["low"] + corners["position"] / 65535 * model["size"]

    def draw(self, model, level, towards_eye, side=128, margin=1.0, seed=0):
        """An RGBA picture of the square around the model's sphere: texels times vertex colours."""
        corners, positions = self.triangles(model, level)
        forward = np.asarray(towards_eye) / np.linalg.norm(towards_eye)
        right = np.cross([0, 1, 0], forward) / np.hypot(forward[0], forward[2])
        axes = np.stack([right, np.cross(right, forward), forward], axis=1)
        at = ((positions - model["centre"]) @ axes / (model["radius"] * margin) + 1) * side / 2
        at[..., :2] -= np.random.default_rng(seed).random(2)

        # Every pixel in the box of every triangle.
        low = np.ceil(at[..., :2].min(1)).clip(0, side).astype(int)
        size = (np.floor(at[..., :2].max(1)).clip(-1, side - 1).astype(int) - low + 1).clip(0)
        which = np.repeat(np.arange(len(at)), size.prod(1))
        number = np.arange(len(which)) - (size.prod(1).cumsum() - size.prod(1))[which]
        pixel = low[which] + np.stack([number % size[which, 0], number // size[which, 0]], axis=1)
        offsets = at[which, :, :2] - pixel[:, None]
        after, before = np.roll(offsets, -1, 1), np.roll(offsets, 1, 1)
        areas = after[..., 0] * before[..., 1] - after[..., 1] * before[..., 0]
        inside = (areas > 0).all(1) | (areas < 0).all(1)
        which, pixel, shares = which[inside], pixel[inside], areas[inside] / areas[inside].sum(1)[:, None]

        def mixed(values):
            return (values[which].astype(float) * shares[..., None]).sum(1)

        materials = self.materials[corners["material"][which, 0]]
        texel = (mixed(corners["uv"]) % 1 * SIDE).astype(int) % SIDE
        rgba = np.zeros((len(which), 4))
        for layer in np.unique(materials["texture"]):
            own = materials["texture"] == layer
            rgba[own] = self.texture(layer)[texel[own, 1], texel[own, 0]]
        rgba[:, :3] *= mixed(corners["colour"]) / 255
        kept = np.flatnonzero(rgba[:, 3] >= materials["alpha_cutoff"] * 255)
        kept = kept[np.argsort(mixed(at)[kept, 2])]
        rgba[:, 3] = 255
        picture = np.zeros((side, side, 4), np.uint8)
        picture[pixel[kept, 1], pixel[kept, 0]] = rgba[kept]
        return picture

    def coverage(self, model, level):
        """Pixels, as seen from about eye height all round. A few stems differ much from side to side."""
        views = 32 if model["details"][0]["count"] < 1500 else 8
        angles = (np.arange(views) + 0.13) / views * np.pi
        return sum(
            np.count_nonzero(self.draw(model, level, [np.sin(a), 0.06, np.cos(a)], 128, 1.1, i)[..., 3])
            for i, a in enumerate(angles)
        )

    def impostor_coverage(self, model, mip=0):
        """The impostor's level views along one edge, as a share of the whole model from there."""
        side = (SIDE >> mip) // VIEWS
        drawn = (self.texture(model["impostor"], mip)[:side, :, 3] >= 128).mean()
        across = np.linspace(-1, 1, VIEWS)
        whole = [self.draw(model, 0, [x - 1, 0, x + 1])[..., 3] > 0 for x in across]
        return drawn / np.mean(whole)
