"""knoll compress, read back by Pillow, astcenc and ktx-parse."""

import base64
import json
import math
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

READ_KTX2 = """
import { readFileSync } from "node:fs";
import { read } from "ktx-parse";
const file = read(readFileSync(process.argv[1]));
const levels = file.levels.map(({ levelData }) => Buffer.from(levelData).toString("base64"));
console.log(JSON.stringify({ ...file, levels, starts: file.levels.map((l) => l.levelData.byteOffset) }));
"""
PILLOW_MODES = {"bc7": "RGBA", "bc5": "RGB", "bc4": "L"}


def picture(width, height):
    """Colour ramps and waves with a little noise, and alpha that falls to the right."""
    y, x = np.mgrid[:height, :width]
    waves = [np.sin(x / 9), np.sin((x + y) / 13), np.cos(y / 7), np.cos(x / 30) * 1.5]
    noise = np.random.default_rng(1).normal(0, 2, (height, width, 4)) * [1, 1, 1, 0]
    return np.clip(128 + 110 * np.dstack(waves) + noise, 0, 255).astype("u1")


def psnr(decoded, exact):
    return 10 * np.log10(255**2 / max(np.mean((decoded.astype(float) - exact) ** 2), 1e-9))


def read_ktx2(name):
    command = ["node", "--input-type=module", "-e", READ_KTX2, name]
    file = json.loads(subprocess.check_output(command, cwd=Path(__file__).parent))
    file["levels"] = [base64.b64decode(level) for level in file["levels"]]
    return file


def decode(blocks, name, width, height):
    image = Image.frombytes(PILLOW_MODES[name], (width, height), blocks, "bcn", int(name[2]))
    return np.array(image).reshape(height, width, -1)


@pytest.fixture
def compress(knoll, tmp_path):
    def run(texels, name, *options, status=0):
        Image.fromarray(texels).save(tmp_path / "in.png")
        run.said = knoll("compress", tmp_path / "in.png", "-o", tmp_path / name, *options, status=status)
        return tmp_path / name

    return run


@pytest.fixture
def mips(compress):
    """The uncompressed levels of a picture."""

    def run(texels, *options):
        rest = compress(texels, "mips.dds", "--format", "rgba8", *options).read_bytes()[148:]
        levels = []
        while rest:
            shape = [max(side >> len(levels), 1) for side in texels.shape[:2]]
            levels.append(np.frombuffer(rest, "u1", np.prod(shape) * 4).reshape(*shape, 4))
            rest = rest[levels[-1].size:]
        return levels

    return run


@pytest.mark.parametrize("width, height", [(1, 1), (3, 5), (64, 4), (131, 67)])
def test_pillow_opens_bc7_of_any_size(compress, width, height):
    exact = picture(width, height)
    decoded = np.array(Image.open(compress(exact, "out.dds", "--format", "bc7")))
    assert decoded.shape == exact.shape and psnr(decoded, exact) > 38


@pytest.mark.parametrize("name, channels, floor_db", [("bc7", 4, 33), ("bc5", 2, 44), ("bc4", 1, 44)])
def test_each_quality_beats_the_one_before(compress, name, channels, floor_db):
    exact = picture(99, 50)
    for quality in "fast", "default", "best":
        blocks = compress(exact, "out.dds", "--format", name, "--quality", quality).read_bytes()[148:]
        reached_db = psnr(decode(blocks, name, 99, 50)[..., :channels], exact[..., :channels])
        assert reached_db > floor_db
        floor_db = reached_db


# From the Vulkan and Khronos Data Format specifications: format, colour model, transfer function,
# bytes a block, and each sample's first bit, bits less one and channel.
@pytest.mark.parametrize(
    "name, content, vulkan, model, transfer, block_bytes, samples",
    [
        ("bc7", "colour", 146, 134, 2, 16, [(0, 127, 0)]),
        ("bc7", "data", 145, 134, 1, 16, [(0, 127, 0)]),
        ("bc5", "normals", 141, 132, 1, 16, [(0, 63, 0), (64, 63, 1)]),
        ("bc4", "data", 139, 131, 1, 8, [(0, 63, 0)]),
        ("astc", "colour", 158, 162, 2, 16, [(0, 127, 0)]),
        ("rgba8", "colour", 43, 1, 2, 4, [(0, 7, 0), (8, 7, 1), (16, 7, 2), (24, 7, 0x1F)]),
    ],
)
def test_ktx2_follows_the_standards(compress, name, content, vulkan, model, transfer, block_bytes, samples):
    exact = picture(37, 20)
    file = read_ktx2(compress(exact, "out.ktx2", "--format", name, "--content", content))
    assert (file["vkFormat"], file["pixelWidth"], file["pixelHeight"]) == (vulkan, 37, 20)
    assert (file["typeSize"], file["pixelDepth"], file["layerCount"], file["faceCount"]) == (1, 0, 0, 1)
    assert file["keyValue"] == {"KTXwriter": "Knoll"}

    side = 1 if name == "rgba8" else 4
    (descriptor,) = file["dataFormatDescriptor"]
    assert (descriptor["colorModel"], descriptor["transferFunction"]) == (model, transfer)
    assert descriptor["texelBlockDimension"] == [side - 1, side - 1, 0, 0]
    assert descriptor["bytesPlane"] == [block_bytes] + [0] * 7
    assert [(s["bitOffset"], s["bitLength"], s["channelType"]) for s in descriptor["samples"]] == samples

    shapes = [(37, 20), (18, 10), (9, 5), (4, 2), (2, 1), (1, 1)]
    sizes = [math.ceil(width / side) * math.ceil(height / side) * block_bytes for width, height in shapes]
    assert [len(level) for level in file["levels"]] == sizes
    assert file["starts"] == sorted(file["starts"], reverse=True)
    if name in PILLOW_MODES:
        assert psnr(decode(file["levels"][0], name, 37, 20)[..., 0], exact[..., 0]) > 36


def test_astcenc_decodes_our_astc_across_bands(compress, tmp_path):
    exact = picture(517, 261)
    name = compress(exact, "out.astc", "--format", "astc", "--quality", "fast", "--content", "data")
    subprocess.run(["astcenc", "-dl", name, tmp_path / "back.png", "-silent"], check=True)
    assert psnr(np.array(Image.open(tmp_path / "back.png")), exact) > 36


def test_threads_do_not_change_the_file(compress):
    exact = picture(517, 261)
    one, three = (compress(exact, f"{n}.dds", "--quality", "fast", "--threads", n) for n in (1, 3))
    assert one.read_bytes() == three.read_bytes()
    assert psnr(np.array(Image.open(one)), exact) > 33


def test_colour_is_filtered_in_linear_light_and_data_is_not(mips):
    checks = (np.indices((8, 8)).sum(axis=0) % 2 * 255).astype("u1")
    assert mips(checks)[1][0, 0].tolist() == [188, 188, 188, 255]
    assert mips(checks, "--content", "data")[1][0, 0, 0] in (127, 128)
    assert len(mips(checks, "--no-mips")) == 1


def test_odd_sides_lose_no_texel(mips):
    last_column = np.zeros((3, 5), "u1")
    last_column[:, 4] = 250
    _, half, last = mips(last_column, "--content", "data")
    assert half[0, :, 0].tolist() == [0, 100] and last[0, 0, 0] == 50


def test_normals_are_recognised_and_stay_unit_length(mips):
    normals = np.dstack([*np.random.default_rng(2).normal(0, 0.6, (2, 32, 32)), np.ones((32, 32))])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    for level in mips(np.round(normals * 127.5 + 127.5).astype("u1")):
        assert np.allclose(np.linalg.norm(level[..., :3] / 127.5 - 1, axis=2), 1, atol=0.01)


def test_a_splatmap_is_not_taken_for_colour(compress, mips):
    splat = np.eye(4, dtype="u1")[np.indices((8, 8))[1] % 4] * 255
    assert mips(splat)[-1][0, 0].tolist() == [64] * 4
    assert "content: data" in compress.said.stdout


def test_cut_outs_keep_their_area_and_colour(mips):
    leaves = np.zeros((128, 128, 4), "u1")
    specks = Image.fromarray(np.random.default_rng(3).integers(0, 256, (96, 96), "u1")).resize((128, 128))
    leaves[np.array(specks) > 170] = 40, 200, 60, 255
    leaves[..., 3] = np.minimum(leaves[..., 3], np.array(specks))
    area = np.mean(leaves[..., 3] >= 128)
    assert np.mean(mips(leaves)[3][..., 3] >= 128) < area / 4
    for level in mips(leaves, "--alpha-cutoff", 0.5)[:4]:
        drawn = level[..., 3] >= 128
        assert abs(drawn.mean() - area) < 0.02 and (level[drawn, :3] == [40, 200, 60]).all()


@pytest.mark.parametrize(
    "pattern, content, floor_db",
    [("*Rock028*Color*", "colour", 46), ("*Snow*Color*", "colour", 54), ("*coast*nor*", "normals", 30)],
)
def test_real_maps(compress, data, pattern, content, floor_db):
    exact = np.array(Image.open(next(data.rglob(pattern))).convert("RGBA"))[:256, :256]
    assert psnr(np.array(Image.open(compress(exact, "out.dds"))), exact) > floor_db
    assert f"content: {content}" in compress.said.stdout


@pytest.mark.parametrize(
    "name, options, message",
    [
        ("out.png", [], "end it with .ktx2, .dds or .astc"),
        ("out.dds", ["--format", "astc"], "cannot hold astc"),
        ("out.astc", ["--format", "bc7"], "cannot hold bc7"),
        ("out.dds", ["--format", "bc4", "--content", "colour"], "cannot hold sRGB"),
    ],
)
def test_impossible_requests_are_refused(compress, name, options, message):
    assert not compress(picture(4, 4), name, *options, status=2).exists()
    assert message in compress.said.stderr


def test_a_damaged_input_leaves_the_old_output(knoll, compress, tmp_path):
    output = compress(picture(32, 32), "out.ktx2")
    before = output.read_bytes()
    (tmp_path / "cut.png").write_bytes((tmp_path / "in.png").read_bytes()[:200])
    assert "cut.png" in knoll("compress", tmp_path / "cut.png", "-o", output, status=1).stderr
    assert output.read_bytes() == before
