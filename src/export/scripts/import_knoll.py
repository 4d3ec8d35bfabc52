"""Builds the landscape material of the Knoll export that this file lies in, and places its scenery.

Run it in Unreal 5 with Tools > Execute Python Script. Running it again updates the same assets.
Scripts cannot create a landscape: README.txt has the numbers for the import dialog.
"""

import csv
import json
import re
import zlib
from pathlib import Path

import unreal

FOLDER = Path(__file__).resolve().parent
CM_A_METRE = 100

assets = unreal.EditorAssetLibrary
graph = unreal.MaterialEditingLibrary
tools = unreal.AssetToolsHelpers.get_asset_tools()


def asset_name(text):
    """Unreal allows few characters in names. A checksum keeps apart those that lose some."""
    plain = re.sub(r"[^A-Za-z0-9_]", "_", text)
    return plain if plain == text else f"{plain}_{zlib.crc32(text.encode()):08x}"


PACKAGE = f"/Game/Knoll/{asset_name(FOLDER.name)}"


def configured(target, **properties):
    for name, value in properties.items():
        target.set_editor_property(name, value)
    return target


def find_or_create(name, kind, factory):
    path = f"{PACKAGE}/{name}"
    if assets.does_asset_exist(path):
        return assets.load_asset(path)
    return tools.create_asset(name, PACKAGE, kind, factory)


def import_file(file, kind):
    """Each file gets a folder of its own, as a model brings materials and textures with it."""
    name = asset_name(Path(file).stem)
    package = f"{PACKAGE}/{Path(file).parent.name or 'scenery'}/{name}"
    task = configured(
        unreal.AssetImportTask(),
        filename=str(FOLDER / file),
        destination_path=package,
        destination_name=name,
        automated=True,
        replace_existing=True,
        save=True,
    )
    tools.import_asset_tasks([task])
    imported = (assets.load_asset(path) for path in assets.list_assets(package))
    return next(asset for asset in imported if isinstance(asset, kind))


class LandscapeMaterial:
    def __init__(self):
        self.material = find_or_create("M_Landscape", unreal.Material, unreal.MaterialFactoryNew())
        graph.delete_all_material_expressions(self.material)

    def node(self, kind, column, row, **properties):
        added = graph.create_material_expression(self.material, kind, -400 * column, 300 * row)
        return configured(added, **properties)

    def blend(self, layers, row):
        kind = unreal.LandscapeLayerBlendType.LB_WEIGHT_BLEND
        inputs = [
            configured(
                unreal.LayerBlendInput(), layer_name=layer["name"], blend_type=kind, preview_weight=1.0
            )
            for layer in layers
        ]
        return self.node(unreal.MaterialExpressionLandscapeLayerBlend, 2, row, layers=inputs)

    def channels(self, source, column, row, wanted):
        mask = self.node(
            unreal.MaterialExpressionComponentMask, column, row, **{name: name in wanted for name in "rgba"}
        )
        graph.connect_material_expressions(source, "", mask, "")
        return mask

    def sample(self, file, compression, sampler, coordinates, row):
        is_colour = sampler == unreal.MaterialSamplerType.SAMPLERTYPE_COLOR
        texture = configured(
            import_file(file, unreal.Texture2D), compression_settings=compression, srgb=is_colour
        )
        assets.save_loaded_asset(texture)
        # A shared sampler lifts the limit of 16 textures.
        shared = unreal.SamplerSourceMode.SSM_WRAP_WORLD_GROUP_SETTINGS
        kind = unreal.MaterialExpressionTextureSample
        sample = self.node(kind, 3, row, texture=texture, sampler_type=sampler, sampler_source=shared)
        graph.connect_material_expressions(coordinates, "", sample, "UVs")
        return sample

    def build(self, layers, has_holes):
        settings, samplers = unreal.TextureCompressionSettings, unreal.MaterialSamplerType
        maps = {
            "albedo": (settings.TC_DEFAULT, samplers.SAMPLERTYPE_COLOR),
            "normal": (settings.TC_NORMALMAP, samplers.SAMPLERTYPE_NORMAL),
            "mask": (settings.TC_MASKS, samplers.SAMPLERTYPE_MASKS),
        }
        blends = {name: self.blend(layers, 2 * row) for row, name in enumerate(maps)}
        ground = self.channels(self.node(unreal.MaterialExpressionWorldPosition, 6, 0), 5, 0, "rg")
        for index, layer in enumerate(layers):
            first_row = index * len(maps)
            size_cm = layer["size_m"] * CM_A_METRE
            repeats = self.node(unreal.MaterialExpressionDivide, 4, first_row, const_b=size_cm)
            graph.connect_material_expressions(ground, "", repeats, "A")
            for row, (name, kinds) in enumerate(maps.items(), first_row):
                sample = self.sample(layer[name], *kinds, repeats, row)
                graph.connect_material_expressions(sample, "RGB", blends[name], "Layer " + layer["name"])

        to = unreal.MaterialProperty
        outputs = {
            to.MP_BASE_COLOR: blends["albedo"],
            to.MP_NORMAL: blends["normal"],
            to.MP_AMBIENT_OCCLUSION: self.channels(blends["mask"], 1, 4, "r"),
            to.MP_ROUGHNESS: self.channels(blends["mask"], 1, 5, "g"),
        }
        if has_holes:
            configured(self.material, blend_mode=unreal.BlendMode.BLEND_MASKED)
            outputs[to.MP_OPACITY_MASK] = self.node(unreal.MaterialExpressionLandscapeVisibilityMask, 1, 6)
        for output, source in outputs.items():
            graph.connect_material_property(source, "", output)
        graph.recompile_material(self.material)
        assets.save_loaded_asset(self.material)


def read_places(file):
    """Knoll's Y and Z trade places, as they do in a model that Unreal imports from glTF."""
    if not file:
        return
    with open(FOLDER / file, newline="", encoding="utf-8") as text:
        for row in csv.DictReader(text):
            x, y, z, qx, qy, qz, qw, scale = map(float, row.values())
            yield unreal.Transform(
                location=unreal.Vector(x * CM_A_METRE, z * CM_A_METRE, y * CM_A_METRE),
                rotation=unreal.Quat(-qx, -qz, -qy, qw).rotator(),
                scale=unreal.Vector(scale, scale, scale),
            )


def place_scenery(world):
    level = unreal.get_editor_subsystem(unreal.UnrealEditorSubsystem).get_editor_world()
    actors = unreal.get_editor_subsystem(unreal.EditorActorSubsystem)
    for actor in actors.get_all_level_actors():
        if actor.actor_has_tag(PACKAGE):
            actors.destroy_actor(actor)
    for path in assets.list_assets(PACKAGE, recursive=False):
        asset = assets.load_asset(path)
        if isinstance(asset, unreal.FoliageType):
            unreal.InstancedFoliageActor.remove_all_instances(level, asset)

    def spawn(mesh, place):
        actor = actors.spawn_actor_from_object(mesh, unreal.Vector())
        actor.set_actor_transform(place, False, False)
        configured(actor, tags=[PACKAGE])

    if world["caves"]:
        caves = import_file(world["caves"], unreal.StaticMesh)
        by_triangles = unreal.CollisionTraceFlag.CTF_USE_COMPLEX_AS_SIMPLE
        configured(caves.get_editor_property("body_setup"), collision_trace_flag=by_triangles)
        assets.save_loaded_asset(caves)
        spawn(caves, unreal.Transform())
    for model in world["models"]:
        mesh = import_file(model["file"], unreal.StaticMesh)
        for place in read_places(model["props"]):
            spawn(mesh, place)
        if model["plants"]:
            kind = unreal.FoliageType_InstancedStaticMesh
            factory = unreal.FoliageType_InstancedStaticMeshFactory()
            foliage = configured(find_or_create("FT_" + asset_name(model["name"]), kind, factory), mesh=mesh)
            assets.save_loaded_asset(foliage)
            unreal.InstancedFoliageActor.add_instances(level, foliage, list(read_places(model["plants"])))


def main():
    world = json.loads((FOLDER / "terrain.json").read_text(encoding="utf-8"))
    LandscapeMaterial().build(world["layers"], any(tile["has_holes"] for tile in world["tiles"]))
    place_scenery(world)


if __name__ == "__main__":
    main()
