"""Small glTF models, and worlds to bake them into."""

import json
import os
import struct
import subprocess
from pathlib import Path

import numpy as np

INSTANCE = np.dtype(
    [("at", "f4", 3), ("scale", "f4"), ("rotation", "i2", 4), ("model", "u4"), ("random", "u4")]
)
COVER, SHRUBS, TREES = range(3)


def card(low, high):
    """Two upright triangles, a metre wide."""
    a, b, c, d = [-0.5, low, 0], [0.5, low, 0], [0.5, high, 0], [-0.5, high, 0]
    return np.array([a, b, c, a, c, d], "f4")


def write_model(file, parts, node=None, picture=None, buffer_uri=None):
    """`parts` has positions by material name. `picture` is a URI, or in a GLB the picture's bytes."""
    model = {"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0, **(node or {})}]}
    model.update(meshes=[{"primitives": []}], materials=[], accessors=[], bufferViews=[])
    data = bytearray()

    def view(contents):
        model["bufferViews"].append({"buffer": 0, "byteOffset": len(data), "byteLength": len(contents)})
        data.extend(contents + bytes(-len(contents) % 4))
        return len(model["bufferViews"]) - 1

    def accessor(values):
        shape = {"type": f"VEC{values.shape[1]}", "count": len(values), "componentType": 5126}
        model["accessors"].append({"bufferView": view(values.astype("f4").tobytes()), **shape})
        return len(model["accessors"]) - 1

    for index, (name, positions) in enumerate(parts.items()):
        uv = np.tile([[0, 1], [1, 1], [1, 0], [0, 1], [1, 0], [0, 0]], (len(positions) // 6, 1))
        attributes = {"POSITION": accessor(positions), "TEXCOORD_0": accessor(uv)}
        model["meshes"][0]["primitives"].append({"attributes": attributes, "material": index})
        surface = {"baseColorTexture": {"index": 0}} if picture else {}
        model["materials"].append({"name": name, "alphaMode": "MASK", "pbrMetallicRoughness": surface})
    if picture:
        embedded = isinstance(picture, bytes)
        source = {"bufferView": view(picture), "mimeType": "image/png"} if embedded else {"uri": picture}
        model.update(images=[source], textures=[{"source": 0}])

    file.parent.mkdir(parents=True, exist_ok=True)
    model["buffers"] = [{"byteLength": len(data)}]
    if file.suffix == ".glb":
        text = json.dumps(model).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(data), b"BIN") + data
        file.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
    else:
        model["buffers"][0]["uri"] = buffer_uri or file.stem.replace(" ", "%20") + ".bin"
        file.with_suffix(".bin").write_bytes(data)
        file.write_text(json.dumps(model))


def write_recipe(folder, plants, heights=None, layers="layers: {name: grass}", cell_m=8, resolution=16):
    (np.zeros((17, 17)) if heights is None else heights).astype("f4").tofile(folder / "ground.r32")
    ground = f"heightmap: {{file: ground.r32, cell_size_m: {cell_m}}}\nresolution: {resolution}"
    text = f"{ground}\nsurface: {{texture_size: 16}}\n{layers}\nplants: {plants}\n"
    (folder / "world.yaml").write_text(text)
    return folder / "world.yaml"


def scatter(world, tier, region=(0, 0, 1e6, 1e6)):
    """The plants in west, north, east, south; and the CPU seconds that they took."""
    output = world.parent / "plants.bin"
    command = [Path(os.environ["KNOLL_BUILD"]) / "scatter_region", world, tier, *region, output]
    done = subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True)
    return np.fromfile(output, INSTANCE), float(done.stdout)
