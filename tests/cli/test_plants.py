"""Models on their way into a bake's plant library."""

import io
import shutil

import numpy as np
import pytest
from PIL import Image
from plant_library import KINDS, WINDS, Library, inflate
from plant_models import card, write_model, write_recipe

TREE = {"Bark_Oak": card(0, 3), "Leaves_Oak": card(2, 6)}


@pytest.fixture
def bake(knoll, tmp_path):
    """Gives the library with what the bake said, or with `status` its one line of complaint."""

    def run(plants="models", *options, status=0):
        recipe = write_recipe(tmp_path, plants)
        done = knoll("bake", recipe, "-o", tmp_path / "world", "--no-pages", *options, status=status)
        if status:
            assert not (tmp_path / "world").exists()
            (line,) = [line for line in done.stderr.splitlines() if line.startswith("knoll: ")]
            return line
        library = Library(tmp_path / "world")
        library.said = done.stdout + done.stderr
        return library

    return run


def leaf_png(colours):
    """Thin stripes, which plain mips would fade away, on clear black."""
    pixels = np.zeros((700, 700, 4), np.uint8)
    y, x = np.mgrid[:700, :700]
    drawn = np.sin(x / 5 + np.sin(y / 37) * 3) > 0.4 + y / 2000
    pixels[drawn] = np.array([[*colour, 255] for colour in colours])[y[drawn] * len(colours) // 700]
    Image.fromarray(pixels).save(file := io.BytesIO(), "png", compress_level=1)
    return file.getvalue()


def assert_levels_keep_coverage(library, names):
    """bench/plants.py measures every level of every model."""
    for name in names:
        model = library.models[name]
        counts = model["details"]["count"][: model["detail_count"]] // 3
        assert len(counts) > 1 and all(np.diff(counts) < 0), name
        last = library.coverage(model, len(counts) - 1) / library.coverage(model, 0)
        assert last == pytest.approx(1, abs=0.05), name
        if KINDS[model["kind"]] in ("tree", "bush"):
            assert library.impostor_coverage(model) == pytest.approx(1, abs=0.05), name
        if KINDS[model["kind"]] == "grass":
            assert counts[-1] <= 8


def test_builtin_plants_keep_their_coverage_and_are_the_same_on_any_threads(bake, tmp_path):
    library = bake("builtin", "--threads", 1)
    assert {KINDS[model["kind"]] for model in library.models.values()} == set(KINDS) - {"prop"}
    assert_levels_keep_coverage(library, ["Fir", "Grass_Tall", "Daisies", "Slab"])
    first = inflate(library.folder / "plants/library.bin"), library.blocks

    again = bake("builtin", "--threads", 3, "--fresh")
    assert first == (inflate(again.folder / "plants/library.bin"), again.blocks)
    assert Image.open(again.folder / "plants/portraits.png").size == (128 * len(again.models), 128)


def test_the_real_pack_in_gltf_and_fbx(bake, data, tmp_path):
    shutil.copytree(data / "plants", tmp_path / "models", copy_function=shutil.copyfile)
    shutil.copyfile(data / "plants/CommonTree_3.fbx", tmp_path / "models/Fbx_Tree.FBX")
    library = bake()
    assert "CommonTree_3.fbx: is left out" in library.said
    # From the pack's own files: triangles, and the top in metres.
    for name, kind, triangles, top_m in [
        ("CommonTree_3", "tree", 3505, 9.18),
        ("Fbx_Tree", "tree", 3505, 9.18),
        ("Pine_5", "tree", 1646, 8.49),
        ("Bush_Common_Flowers", "bush", 1368, 1.35),
        ("Flower_3_Group", "flower", 755, 2.02),
        ("Grass_Common_Tall", "grass", 326, 1.84),
        ("Rock_Medium_1", "rock", 342, 1.99),
    ]:
        _, positions = library.triangles(library.models[name])
        assert (KINDS[library.models[name]["kind"]], len(positions)) == (kind, triangles)
        assert positions[..., 1].max() == pytest.approx(top_m, abs=0.01)
    fbx, gltf = (library.draw(library.models[name], 0, [1, 0, 1]) for name in ("Fbx_Tree", "CommonTree_3"))
    assert np.mean(fbx[..., 3] != gltf[..., 3]) < 0.005

    winds = {each["name"].decode(): WINDS[each["wind"]] for each in library.materials}
    expected = {"Bark_NormalTree": "rigid", "Leaves_Pine": "leaves", "Leaves": "foliage", "Grass": "grass"}
    assert winds.items() >= {**expected, "Rocks": "rigid"}.items()
    # The grass reads a palette that is mostly white, which distant mips would show.
    assert library.texture(library.material("Grass")["texture"], 6).min() > 250
    corners, _ = library.triangles(library.models["Grass_Common_Tall"])
    assert np.argmax(corners["colour"].mean((0, 1))) == 1
    assert_levels_keep_coverage(library, ["Pine_5", "Grass_Common_Tall", "Grass_Wispy_Short"])


def test_axes_units_and_placement_do_not_change_a_model(bake, tmp_path):
    models = tmp_path / "models"
    write_model(models / "Tree plain.gltf", TREE)
    lying = {name: positions[:, [0, 2, 1]] * [100, -100, 100] for name, positions in TREE.items()}
    upright = {"rotation": [-(0.5**0.5), 0, 0, 0.5**0.5], "scale": [0.01] * 3}
    write_model(models / "deep/Tree_z_up.glb", lying, upright)
    write_model(models / "Tree_in_cm.glb", TREE, {"scale": [100] * 3})
    write_model(models / "Tree_in_scene.glb", TREE, {"translation": [40, 7, -3]})
    write_model(models / "Tree_tiny.glb", TREE, {"scale": [0.1] * 3})
    library = bake("{folder: models, models: {name: '*tiny', height_m: 6}}")
    assert len(library.models) == 5 and "Tree_in_cm: would be 600 m tall" in library.said
    for model in library.models.values():
        corners, positions = library.triangles(model)
        box = [positions.min((0, 1)), positions.max((0, 1))]
        assert np.allclose(box, [[-0.5, 0, 0], [0.5, 6, 0]], atol=1e-3)
        leaves = library.materials["name"][corners["material"]] == b"Leaves_Oak"
        assert np.allclose(corners["height"][leaves], (positions[leaves][:, 1] - 2) / 4 * 255, atol=1)
        assert np.allclose(corners["sway"], positions[..., 1] / 6 * 255, atol=1.1)


def test_kinds_come_from_names_and_then_materials(bake, tmp_path):
    kinds = {"BigPines": "tree", "Street_Campfire": "prop", "TreeStump": "prop", "ROCK_01": "rock"}
    for name in kinds:
        write_model(tmp_path / f"models/{name}.glb", {"Leaves_Any" if "Stump" in name else "a": card(0, 1)})
    write_model(tmp_path / "models/Acer.glb", TREE)
    write_model(tmp_path / "models/Thing.glb", {"b": card(0, 1)})
    library = bake("{folder: models, models: [{name: thing, kind: reed}, {name: Nothing, kind: rock}]}")
    found = {name: KINDS[model["kind"]] for name, model in library.models.items()}
    assert found == {**kinds, "Acer": "tree", "Thing": "reed"}
    assert WINDS[library.material("Leaves_Any")["wind"]] == "rigid"
    assert "world.yaml:5: no model is named 'Nothing'" in library.said


def test_leaf_colours_and_mips(bake, tmp_path):
    pictures = {"Flat": [(90, 130, 0)], "Photo": [(90, 130, 0), (40, 80, 30)], "Given": [(255, 255, 255)]}
    for name, colours in pictures.items():
        parts = {f"Leaves_{name}": card(0, 1)}
        write_model(tmp_path / f"models/Fern{name}.glb", parts, picture=leaf_png(colours))
    override = "{name: '*given', top: '#808080', wind: grass, wind_strength: 2}"
    library = bake(f"{{folder: models, materials: {override}}}")
    flat, photo, given = (library.material(f"Leaves_{name}") for name in pictures)
    assert (flat["gradient"], photo["gradient"], given["gradient"]) == (1, 0, 1)
    assert flat["top"][1] > 0.223 > flat["bottom"][1]
    assert np.allclose(given["top"], 0.2159, atol=1e-3)
    assert (WINDS[given["wind"]], given["wind_strength"]) == ("grass", 2)

    authored = np.mean(np.asarray(Image.open(io.BytesIO(leaf_png([(0, 0, 0)]))))[..., 3] > 127)
    for level in range(6):
        texels = library.texture(flat["texture"], level)
        # Compression may move a few texels across the cut-off, which counts in the smallest mips.
        assert np.mean(texels[..., 3] > 127) == pytest.approx(authored, rel=0.05, abs=5 / texels[..., 3].size)
        assert np.abs(texels[..., :3] - np.array([90, 130, 0])).max() < 12  # no black fringe


def test_textures_are_found_as_packs_really_name_them(bake, tmp_path):
    names = {"a": "C:\\Users\\Ann\\LEAF one.png", "b": "textures/leaf%20one.png", "c": "/old/leaf one.png"}
    for name, uri in names.items():
        write_model(tmp_path / f"models/{name}.gltf", {"m": card(0, 1)}, picture=uri)
    (tmp_path / "models/textures").mkdir()
    Image.new("RGB", (5, 3), (200, 10, 10)).save(tmp_path / "models/textures/leaf one.png")
    library = bake()
    assert library.texture_count == 1 and np.allclose(library.texture(0), [200, 10, 10, 255], atol=2)

    assert "plants" in bake().said.split("no change to")[1].splitlines()[0]
    Image.new("RGB", (5, 3), (10, 10, 200)).save(tmp_path / "models/textures/leaf one.png")
    assert np.allclose(bake().texture(0), [10, 10, 200, 255], atol=2)


@pytest.mark.parametrize(
    "fault, message",
    [
        ("no texture", "Oak.gltf: its texture leaf.png is missing"),
        ("a link for a texture", "Oak.gltf: its texture leaf.png is missing"),
        ("a broken texture", "leaf.png"),
        ("no buffer", "Oak.gltf: its buffer Oak.bin is missing"),
        ("a buffer elsewhere", "Oak.gltf: its buffer ../Oak.bin is missing"),
        ("a short buffer", "Oak.gltf: is not a sound model"),
        ("cut short", "Oak.gltf: is not a sound model"),
        ("not a number", "Oak.gltf: has a vertex"),
        ("no models", "models: holds no glTF, GLB or FBX model"),
    ],
)
def test_a_broken_model_is_named(bake, tmp_path, fault, message):
    model = tmp_path / "models/Oak.gltf"
    folder = "http://plants.invalid/" if "link" in fault else ""
    picture = f"{folder}leaf.png" if "texture" in fault else None
    parts = {"a": card(0, np.nan)} if fault == "not a number" else TREE
    write_model(model, parts, picture=picture, buffer_uri="../Oak.bin" if "elsewhere" in fault else None)
    buffer = model.with_suffix(".bin")
    spoil = {
        "a broken texture": lambda: (model.parent / "leaf.png").write_bytes(leaf_png([(0, 0, 0)])[:99]),
        "no buffer": buffer.unlink,
        "a buffer elsewhere": lambda: buffer.rename(tmp_path / "Oak.bin"),
        "a short buffer": lambda: buffer.write_bytes(b"1234"),
        "cut short": lambda: model.write_text(model.read_text()[:200]),
        "no models": model.unlink,
    }
    spoil.get(fault, lambda: None)()
    assert message in bake(status=1)


@pytest.mark.parametrize(
    "species, message",
    [
        ("{name: a, models: Oka}", "world.yaml:5: no model is named 'Oka'; the nearest is 'Oak'"),
        ("{name: a, kind: tree, grows_on: gras}", "no layer or role is named 'gras'; the nearest is 'grass'"),
        ("{name: a}", "needs a kind, models or both"),
        ("{name: a, kind: prop, models: Oak}", "props are not scattered"),
    ],
)
def test_mistakes_in_species(bake, tmp_path, species, message):
    write_model(tmp_path / "models/Oak.glb", TREE)
    assert message in bake(f"{{folder: models, species: {species}}}", status=1)
