"""What packing does to a set's pixels: resizing, checks, repairs and missing maps."""

import numpy as np
import pytest
from PIL import Image
from texture_sets import (
    ARM, COLOUR, DIRECTX, HEIGHT, NORMAL, ROUGHNESS,
    as_directx, clouds, correlation, is_the_set, normal_map, save, seam_step, to_bytes,
)  # fmt: skip


def linear(levels):
    values = levels / 255
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def pillow_resized(pixels, size):
    """Pillow's Catmull-Rom filter, on a picture that is repeated so that its edges wrap."""
    repeated = Image.fromarray(np.tile(pixels.astype(np.float32), (3, 3)))
    return np.asarray(repeated.resize((3 * size, 3 * size), Image.BICUBIC))[size:-size, size:-size]


def test_mixed_sizes_and_formats_leave_at_one_size(pack, tmp_path):
    small, large = to_bytes(clouds(7, 24)), to_bytes(clouds(8, 200, 3))
    save(tmp_path, "rock_{}.png", color=COLOUR, ao=small, height=np.uint16(20000 + 9000 * clouds(4)))
    save(tmp_path, "rock_{}.tga", rough=large)
    save(tmp_path, "rock_{}.jpg", normal=NORMAL)
    rock = pack(tmp_path)["rock"]
    assert abs(rock.surface[..., 3] - pillow_resized(small, 64).clip(0, 255)).max() < 0.6
    assert abs(rock.surface[..., 2] - pillow_resized(large, 64)).max() < 0.6
    assert abs(rock.colour[..., 3] - HEIGHT).max() <= 1
    assert rock.mean_height == pytest.approx(HEIGHT.mean() / 255, abs=0.002)
    assert rock.mean_albedo == pytest.approx(linear(COLOUR).mean((0, 1)), rel=0.001)


def test_colours_shrink_in_linear_light_and_data_does_not(pack, tmp_path):
    checks = np.uint8(np.indices((128, 128)).sum(0) % 2 * 255)
    rock = pack(save(tmp_path, "rock_{}.png", color=checks, rough=checks))["rock"]
    assert abs(rock.colour[..., :3] - 187.5).max() < 1 and abs(rock.surface[..., 2] - 127.5).max() < 1


def test_float_colours_are_linear_and_float_heights_may_hold_anything(pack, tmp_path):
    height = np.float32(clouds(4) * 3 - 1)
    height[5, 5], height[9, 9] = np.nan, np.inf
    rock = pack(save(tmp_path, "rock_{}.tif", color=np.float32(linear(COLOUR[..., 0])), disp=height))["rock"]
    assert np.array_equal(rock.colour[..., 1], COLOUR[..., 0])
    assert (abs(rock.colour[..., 3] - HEIGHT) > 1).sum() <= 2


def test_alpha_is_not_transparency(pack, tmp_path):
    save(tmp_path, "rock_{}.png", color=np.dstack([COLOUR, ROUGHNESS]), disp=HEIGHT, normal=NORMAL, arm=ARM)
    assert is_the_set(pack(tmp_path)["rock"])


def test_an_oblong_is_repeated_and_not_stretched(pack, tmp_path):
    half = to_bytes(clouds(9, 32, 3))
    oblong = np.tile(half, (1, 2))
    rock = pack(save(tmp_path, "rock_{}.png", color=oblong, height=oblong))["rock"]
    assert np.array_equal(rock.colour[..., 0], np.tile(half, (2, 2)))


def test_maps_that_belie_their_names_are_put_right(pack, tmp_path):
    save(tmp_path, "unnamed_{}.png", color=COLOUR, height=HEIGHT, normal=DIRECTX, arm=ARM)
    save(tmp_path, "misnamed_{}.png", color=COLOUR, height=HEIGHT, nor_dx=NORMAL, arm=ARM)
    save(tmp_path, "depth_{}.png", color=COLOUR, height=255 - HEIGHT, normal=NORMAL, arm=ARM)
    found = pack(tmp_path)
    assert all(map(is_the_set, found.values()))
    assert "green" in found["unnamed"].report and "inverted the height" in found["depth"].report


def test_normals_alone_give_their_convention_and_the_height(pack, tmp_path):
    save(tmp_path, "gl_{}.png", color=COLOUR, normal=NORMAL)
    save(tmp_path, "dx_{}.png", color=COLOUR, normal=DIRECTX, height=0 * HEIGHT)
    for material in pack(tmp_path).values():
        assert np.array_equal(material.surface[..., :2], NORMAL[..., :2])
        assert correlation(material.colour[..., 3], HEIGHT) > 0.98


def test_a_height_alone_gives_normals_and_occlusion(pack, tmp_path):
    rock = pack(save(tmp_path, "rock_{}.png", color=COLOUR, height=HEIGHT))["rock"]
    assert correlation(rock.surface[..., :2], NORMAL[..., :2]) > 0.99
    assert correlation(rock.surface[..., 3], HEIGHT) > 0.6
    assert rock.report == "derived normals; derived roughness"


def test_the_mean_slope_is_removed(pack, tmp_path):
    rock = pack(save(tmp_path, "rock_{}.png", color=COLOUR, normal=normal_map(clouds(4), tilt=0.3)))["rock"]
    assert abs(rock.surface[..., :2] - NORMAL[..., :2]).max() <= 2
    assert "mean slope" in rock.report


@pytest.mark.parametrize("level", [0, 140])
def test_a_flat_colour_gives_flat_ground(pack, tmp_path, level):
    save(tmp_path, "{}.png", dot=np.full((1, 1), level, np.uint8), wide=np.full((50, 99), level, np.uint8))
    for material in pack(tmp_path).values():
        assert (material.colour[..., :3] == level).all() and np.ptp(material.colour[..., 3]) == 0
        assert abs(material.surface - [127.5, 127.5, 204, 255]).max() <= 1


def test_seams_are_repaired_alike_in_every_map_and_without_mirroring(pack, tmp_path):
    cut = to_bytes(clouds(10, 400, 6))[:144, :144]
    rock = pack(save(tmp_path, "rock_{}.png", color=cut, rough=cut, height=cut), size=128)["rock"]
    colour = rock.colour[..., 0]
    assert seam_step(cut) > 2 and seam_step(colour) < 1.25 and "repaired seams" in rock.report
    assert np.array_equal(colour, rock.surface[..., 2]) and correlation(colour, rock.colour[..., 3]) > 0.999
    assert np.array_equal(colour[16:, 16:], cut[16:128, 16:128])
    assert correlation(colour[:16], colour[:-17:-1]) < 0.4 and correlation(colour, colour[:, ::-1]) < 0.4
    # A cross-fade would leave a band of low contrast.
    assert colour[6:10].std() > 0.8 * colour.std()


def test_a_joint_along_the_edge_and_a_resizing_line_are_not_seams(pack, tmp_path):
    jointed = COLOUR.copy()
    jointed[[0, 1, 21, 22, 43, 44]] //= 3
    resized = np.asarray(Image.fromarray(to_bytes(clouds(12, 32))).resize((64, 64), Image.BICUBIC))
    save(tmp_path, "{}_color.png", jointed=jointed, resized=resized)
    save(tmp_path, "{}_height.png", jointed=HEIGHT, resized=HEIGHT)
    assert not any("seams" in material.report for material in pack(tmp_path).values())


def test_uneven_light_is_levelled_and_even_light_is_kept(pack, tmp_path):
    ground = np.dstack([0.3 + 0.3 * clouds(11, 144, 3)] * 3)
    y, x = np.mgrid[-1:1:144j, -1:1:144j]
    light = 1 + 0.3 * x - 0.1 * y - 0.2 * (x * x + y * y)
    found = pack(save(tmp_path, "{}.png", photo=to_bytes(ground * light[..., None])), size=128)
    assert correlation(found["photo"].colour[16:, 16:, :3], ground[16:128, 16:128]) > 0.99
    assert "levelled light" in found["photo"].report
    even = pack(save(tmp_path / "even", "{}.png", tile=COLOUR))["tile"]
    assert np.array_equal(even.colour[..., :3], COLOUR)


def test_real_colours_alone_beat_brightness_as_height(pack, data, tmp_path):
    truths = {}
    for number, folder in enumerate(sorted((data / "materials").iterdir())):
        colour, height = (
            Image.open(next(folder.glob(pattern))).crop((0, 0, 900, 900)).resize((288, 288), Image.BOX)
            for pattern in ("*_[Cd][oi][lf]*", "*_[Dd]isp*")
        )
        colour.save(tmp_path / f"rock{number}.png")
        truths[f"rock{number}"] = [np.asarray(it.convert("L"))[32:256, 32:256] for it in (colour, height)]
    gains = []
    for name, material in pack(tmp_path, size=256, threads=2).items():
        brightness, height = truths[name]
        gains.append(correlation(material.colour[32:, 32:, 3], height) - correlation(brightness, height))
        assert seam_step(material.colour[..., :3]) < 1.4
    assert np.mean(gains) > 0.05


def test_a_real_set_keeps_its_pixels(pack, data):
    folder = data / "materials" / "Ground069_1K-JPG"
    (ground,) = pack(folder, size=1024).values()
    colour, normal, roughness = (
        np.asarray(Image.open(next(folder.glob(f"*_{name}.jpg"))).convert("RGB"))
        for name in ("Color", "NormalDX", "Roughness")
    )
    assert np.array_equal(ground.colour[..., :3], colour)
    assert np.array_equal(ground.surface[..., :2], as_directx(normal)[..., :2])
    assert np.array_equal(ground.surface[..., 2], roughness[..., 0])


def test_a_bake_reports_repairs_and_shows_each_material_tiled(knoll, tmp_path):
    save(tmp_path, "{}.png", hills=np.uint16(clouds(13) * 65535))
    save(tmp_path / "sets", "{}.png", rock=to_bytes(clouds(10, 400, 6))[:144, :144])
    recipe = "heightmap: hills.png\nmaterials: sets\nplants: none\nlayers: {name: rock}"
    (tmp_path / "world.yaml").write_text(recipe)
    done = knoll("bake", tmp_path / "world.yaml", "-o", tmp_path / "world", "--resolution", 64)
    assert "repaired seams" in done.stdout and "derived height from the colours" in done.stdout
    sheet = np.asarray(Image.open(tmp_path / "world" / "pictures" / "materials.png"))
    assert sheet[:128, :128].std() > 10 and np.array_equal(sheet[:128, :128], sheet[256:384, 128:256])
