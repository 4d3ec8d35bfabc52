"""Which files make a set, and what it is called and used for."""

import json
import shutil
import zipfile

import numpy as np
import pytest
from texture_sets import ARM, COLOUR, DIRECTX, HEIGHT, NORMAL, OCCLUSION, ROUGHNESS, is_the_set, save

GLOSS = 255 - ROUGHNESS
DECOY = 255 - COLOUR
NAMINGS = {
    "polyhaven_{}_1k.png": dict(diff=COLOUR, disp=HEIGHT, nor_gl=NORMAL, arm=ARM, rough_ao=DECOY),
    "Ambient012_2K-PNG_{}.png": dict(
        Color=COLOUR, Displacement=HEIGHT, NormalDX=DIRECTX, Roughness=ROUGHNESS, AmbientOcclusion=OCCLUSION
    ),
    "painter_{}.png": dict(
        Base_Color=COLOUR, Height=HEIGHT, Normal_DirectX=DIRECTX, Roughness=ROUGHNESS, Mixed_AO=OCCLUSION
    ),
    "unreal_{}.png": dict(BaseColor=COLOUR, Height=HEIGHT, Normal=NORMAL, OcclusionRoughnessMetallic=ARM),
    "vlzrba2_4K_{}.png": dict(
        Albedo=COLOUR, Displacement=HEIGHT, Normal=NORMAL, Gloss=GLOSS, AO=OCCLUSION, Cavity=DECOY, Bump=GLOSS
    ),
    "T_fab_4K_{}.png": dict(B=COLOUR, H=HEIGHT, N=NORMAL, ORM=ARM),
    "scan {} 01.png": dict(albedo=COLOUR, normal=NORMAL, ORDp=np.dstack([OCCLUSION, ROUGHNESS, HEIGHT])),
}
PLAIN = dict(color=COLOUR, height=HEIGHT, normal=NORMAL, orm=ARM)


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_every_naming_gives_the_same_untouched_set(pack, tmp_path, case):
    for pattern, maps in NAMINGS.items():
        save(tmp_path, case(pattern), **{case(suffix): pixels for suffix, pixels in maps.items()})
    found = pack(tmp_path)
    assert list(found) == ["ambient012", "painter", "polyhaven", "scan01", "t_fab", "unreal", "vlzrba2"]
    for material in found.values():
        assert is_the_set(material) and material.report == "", material.name


def test_previews_and_litter_are_not_sets(pack, tmp_path):
    folder = save(tmp_path / "Rock030_1K-PNG", "Rock030_1K-PNG_{}.png", **PLAIN)
    save(folder, "{}.png", Rock030=DECOY, Rock030_PREVIEW=DECOY)
    save(folder / "previews", "{}.png", large=DECOY)
    (folder / "._Rock030_1K-PNG_color.png").write_bytes(b"left by a Mac")
    save(folder, "{}.png", stray_normal=NORMAL)
    (material,) = pack(tmp_path).values()
    assert is_the_set(material)
    assert "stray_normal.png: left out" in material.notes


def test_lettered_pictures_are_separate_sets(pack, tmp_path):
    save(tmp_path, "rock_{}.png", **dict.fromkeys("abcd", COLOUR))
    assert list(pack(tmp_path)) == ["rock_a", "rock_b", "rock_c", "rock_d"]


def test_names_are_plain_and_unique_and_references_lead_back(pack, tmp_path):
    save(tmp_path / "Mossy Ground vlzrba2", "vlzrba2_4K_{}.png", **PLAIN)
    save(tmp_path / "Gräs (new) $x", "{}.png", **PLAIN)
    save(tmp_path / "a", "sand_{}.png", **PLAIN)
    save(tmp_path / "b", "sand_{}.png", color=DECOY)
    save(tmp_path / "b", "{}.png", 岩=COLOUR)
    found = pack(tmp_path)
    assert list(found) == ["grs_new_x", "mossy_ground_vlzrba2", "rock", "sand", "sand_2"]
    for material in found.values():
        (again,) = pack(material.reference, size=16).values()
        assert (again.hash, again.role) == (material.hash, material.role)


def test_the_sharpest_file_wins_unless_another_is_named(pack, tmp_path):
    save(tmp_path, "soil_diff_{}.png", **{"1k": DECOY, "2k": COLOUR, "8k": DECOY})
    assert np.array_equal(pack(tmp_path)["soil"].colour[..., :3], COLOUR)
    assert np.array_equal(pack(tmp_path / "soil_diff_1k.png")["soil"].colour[..., :3], DECOY)


def test_roles_come_from_names_and_then_colours(pack, tmp_path):
    by_name = dict(
        mossy_rock="rock", sandstone_cracks="rock", aerial_grass_rock="grass", stone_tiles="paving",
        forest_floor="moss", icelandic_gravel="dirt", pavingstones070="paving", sandy_gravel="dirt",
    )  # fmt: skip
    by_colour = dict(
        snow=(235, 238, 244), grass=(70, 110, 40), sand=(205, 180, 135), dirt=(110, 80, 55), rock=(99, 97, 95)
    )
    save(tmp_path, "{}.png", **dict.fromkeys(by_name, COLOUR))
    for number, colour in enumerate(by_colour.values()):
        save(tmp_path, "{}.png", **{f"picture{number}": np.full((8, 8, 3), colour, np.uint8)})
    found = pack(tmp_path, size=16)
    assert {name: found[name].role for name in by_name} == by_name
    assert [found[f"picture{number}"].role for number in range(5)] == list(by_colour)
    assert "by its colour" in found["picture0"].why and "by its name" in found["mossy_rock"].why
    assert found["aerial_grass_rock"].size_m > 5 * found["picture1"].size_m


def test_real_sets_get_their_roles_and_need_no_repair(pack, data):
    found = pack(data / "materials", threads=2)
    assert {name: material.role for name, material in found.items()} == dict(
        coast_sand_rocks02="sand", grass004="grass", ground037="moss", ground069="dirt",
        patterned_cobblestone="paving", rock028="rock", snow010a="snow",
    )  # fmt: skip
    for material in found.values():
        assert material.report == "" or material.report.startswith("removed a mean slope"), material.name


@pytest.mark.parametrize("area, size_m", [("1.5x0.75 m", 1.5), ("large", 8), ("-1x-1 m", 8)])
def test_a_megascans_set_takes_its_scan_area(pack, tmp_path, area, size_m):
    save(tmp_path / "set", "Rock_Cliff_vlzrba2_4K_{}.png", BaseColor=COLOUR)
    facts = [{"key": "tileable", "value": True}, {"name": "Scan Area", "key": "scanArea", "value": area}]
    (tmp_path / "set/vlzrba2.json").write_text(json.dumps({"id": "vlzrba2", "meta": facts}))
    for reference in (tmp_path / "set", shutil.make_archive(tmp_path / "packed", "zip", tmp_path, "set")):
        assert [each.size_m for each in pack(reference).values()] == [size_m]


def test_zipped_sets_equal_unpacked_ones(pack, tmp_path):
    save(tmp_path / "loose" / "textures", "cliff_{}.png", **PLAIN)
    shutil.make_archive(tmp_path / "sets" / "one", "zip", tmp_path / "loose")
    (zipped,) = pack(tmp_path / "sets").values()
    assert is_the_set(zipped) and zipped.hash == pack(tmp_path / "loose")["cliff"].hash

    save(tmp_path / "loose" / "more", "dune_{}.png", color=DECOY)
    both = pack(shutil.make_archive(tmp_path / "two", "zip", tmp_path / "loose"))
    assert list(both) == ["cliff", "dune"] and both["cliff"].hash != both["dune"].hash
    assert is_the_set(pack(both["cliff"].reference)["cliff"])

    shutil.unpack_archive(tmp_path / "sets" / "one.zip", tmp_path / "sets" / "one")
    assert list(pack(tmp_path / "sets")) == ["cliff"]


def test_bad_input_is_named(pack, tmp_path):
    assert "no such file or folder" in pack(tmp_path / "absent", fails=True)
    assert "no colour map found" in pack(tmp_path, fails=True)
    assert "choose rock, grass" in pack("builtin:lava", fails=True)
    assert "power of two" in pack("builtin:snow", size=100, fails=True)

    save(tmp_path, "{}.png", rock=COLOUR, strip=COLOUR[:2])
    assert "strip.png: 64x2 is too narrow" in pack(tmp_path / "strip.png", fails=True)
    whole = (tmp_path / "rock.png").read_bytes()
    (tmp_path / "rock_normal.png").write_bytes(whole[: len(whole) // 2])
    assert "rock_normal.png" in pack(tmp_path / "rock.png", fails=True)

    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        archive.writestr("rock.png", whole)
    packed = (tmp_path / "set.zip").read_bytes()
    (tmp_path / "set.zip").write_bytes(packed[:500] + bytes(8) + packed[508:])
    assert "set.zip/rock.png: is damaged" in pack(tmp_path / "set.zip", fails=True)
    (tmp_path / "set.zip").write_bytes(packed[:500])
    assert "set.zip: " in pack(tmp_path / "set.zip", fails=True)


def test_too_many_sets_are_refused_before_any_is_read(pack, tmp_path):
    for number in range(1001):
        (tmp_path / f"picture{number}.png").touch()
    assert "limit of 1000" in pack(tmp_path, fails=True)
