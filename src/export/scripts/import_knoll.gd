# Builds a Terrain3D from the Knoll export that this file lies in: open a 3D scene, and choose
# File > Run here. Running it again updates the same nodes, regions and assets.
@tool
extends EditorScript

const CONTROL_HOLE := 4
const VIEW_RANGES_M := {"tree": 600.0, "bush": 200.0, "rock": 300.0}
const COVER_RANGE_M := 64.0

var folder: String
var scene: Node


func _run() -> void:
	folder = get_script().resource_path.get_base_dir()
	scene = EditorInterface.get_edited_scene_root()
	if not scene is Node3D:
		push_error("Open a 3D scene first.")
		return
	var world: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(folder.path_join("terrain.json")))
	DirAccess.make_dir_recursive_absolute(folder.path_join("godot/regions"))

	var terrain := find_terrain()
	import_ground(terrain, world)
	import_layers(terrain, world)
	import_plants(terrain, world)
	import_props(terrain, world)
	terrain.data.save_directory(terrain.data_directory)
	terrain.assets.save(folder.path_join("godot/assets.tres"))
	EditorInterface.mark_scene_as_unsaved()


func add(parent: Node, child: Node) -> void:
	parent.add_child(child, true)
	child.owner = scene


func find_terrain() -> Terrain3D:
	var regions := folder.path_join("godot/regions")
	for node in scene.find_children("*", "Terrain3D"):
		if node.data_directory == regions:
			return node
	var terrain := Terrain3D.new()
	terrain.name = "Knoll"
	add(scene, terrain)
	terrain.data_directory = regions
	terrain.material.world_background = Terrain3DMaterial.NONE
	terrain.material.set_shader_param("blend_sharpness", 0.25)
	return terrain


func load_png(file: String) -> Image:
	var image := Image.new()
	image.load_png_from_buffer(FileAccess.get_file_as_bytes(folder.path_join(file)))
	return image


# Control words are only ever copied as bytes: some are denormal floats, which arithmetic would lose.
func load_map(tile: Dictionary, file: String) -> Image:
	var map := Image.load_from_file(ProjectSettings.globalize_path(folder.path_join(tile.folder + file)))
	assert(map.get_format() == Image.FORMAT_RF)
	return map


func import_ground(terrain: Terrain3D, world: Dictionary) -> void:
	var side := int(world.region_size)
	var colours := {}
	for region in terrain.data.get_regions_active():
		if region.region_size == side:
			colours[region.location] = region.color_map
		terrain.data.remove_region(region, false)
	terrain.region_size = side
	terrain.vertex_spacing = world.vertex_spacing

	var holes := PackedInt32Array()
	holes.resize(side * side)
	holes.fill(CONTROL_HOLE)
	var regions := {}
	for tile in world.tiles:
		var heights := load_map(tile, "height.exr")
		var control := load_map(tile, "control.exr")
		var tints: Image = load_png(tile.folder + "color.png") if world.has_colour_map else null
		var corner := Vector2i(int(tile.x), int(tile.z))
		for z in range(0, mini(heights.get_height(), int(world.height) - corner.y), side):
			for x in range(0, mini(heights.get_width(), int(world.width) - corner.x), side):
				var first := corner + Vector2i(x, z)
				var location := first / side
				if not regions.has(location):
					regions[location] = [
						Image.create_empty(side, side, false, Image.FORMAT_RF),
						Image.create_from_data(side, side, false, Image.FORMAT_RF, holes.to_byte_array()),
					]
					if tints:
						colours[location] = Image.create_empty(side, side, false, Image.FORMAT_RGBA8)
				if tints:
					colours[location].blit_rect(tints, Rect2i(x, z, side, side), first % side)
				regions[location][0].blit_rect(heights, Rect2i(x, z, side, side), first % side)
				regions[location][1].blit_rect(control, Rect2i(x, z, side, side), first % side)

	for location in regions:
		var region := Terrain3DRegion.new()
		region.set_region_size(side)
		region.set_vertex_spacing(world.vertex_spacing)
		region.set_location(location)
		region.set_height_map(regions[location][0])
		region.set_control_map(regions[location][1])
		if colours.has(location):
			region.set_color_map(colours[location])
		region.set_modified(true)
		terrain.data.add_region(region, false)
	terrain.data.update_maps(Terrain3DRegion.TYPE_MAX, true, true)


# Godot's own import would treat alpha as opacity, and could give layers different formats.
func load_texture(file: String) -> ImageTexture:
	var image := load_png(file)
	image.generate_mipmaps()
	image.compress_from_channels(Image.COMPRESS_BPTC, Image.USED_CHANNELS_RGBA)
	var texture := ImageTexture.create_from_image(image)
	var saved := folder.path_join("godot").path_join(file.get_file().get_basename() + ".res")
	texture.take_over_path(saved)
	ResourceSaver.save(texture, saved, ResourceSaver.FLAG_COMPRESS)
	return texture


func import_layers(terrain: Terrain3D, world: Dictionary) -> void:
	var list: Array[Terrain3DTextureAsset] = []
	list.assign(terrain.assets.get_texture_list())
	while list.size() < int(world.layer_id_count):
		var added := Terrain3DTextureAsset.new()
		added.id = list.size()
		list.append(added)
	for layer in world.layers:
		var asset := list[int(layer.id)]
		if asset.albedo_texture == null and layer.role != "paving":
			asset.detiling_rotation = 0.15
		asset.albedo_texture = load_texture(layer.albedo_height)
		asset.normal_texture = load_texture(layer.normal_roughness)
		asset.name = layer.name
		asset.uv_scale = layer.uv_scale
	terrain.assets.set_texture_list(list)
	terrain.material.show_checkered = false


func read_places(file: String) -> Array[Transform3D]:
	var places: Array[Transform3D] = []
	if file.is_empty():
		return places
	for line in FileAccess.get_file_as_string(folder.path_join(file)).split("\n", false).slice(1):
		var row := line.split_floats(",")
		var turn := Quaternion(row[3], row[4], row[5], row[6]).normalized()
		places.append(Transform3D(Basis(turn).scaled(Vector3.ONE * row[7]), Vector3(row[0], row[1], row[2])))
	return places


# A model keeps the id that its name had.
func find_mesh_id(assets: Terrain3DAssets, name: String) -> int:
	var list := assets.get_mesh_list()
	for id in list.size():
		if list[id].name == name:
			return id
	var added := Terrain3DMeshAsset.new()
	added.name = name
	var next := list.size()
	assets.set_mesh_asset(next, added)
	return next


func import_plants(terrain: Terrain3D, world: Dictionary) -> void:
	for model in world.models:
		if model.plants.is_empty():
			continue
		var id := find_mesh_id(terrain.assets, model.name)
		var asset := terrain.assets.get_mesh_asset(id)
		asset.scene_file = load(folder.path_join(model.file))
		asset.name = model.name
		asset.lod0_range = VIEW_RANGES_M.get(model.kind, COVER_RANGE_M)
		terrain.instancer.add_transforms(id, read_places(model.plants), PackedColorArray(), true)


func add_solid(parent: Node, file: String, place: Transform3D) -> void:
	var model: Node3D = load(folder.path_join(file)).instantiate()
	model.transform = place
	add(parent, model)
	var body := StaticBody3D.new()
	add(model, body)
	for mesh in model.find_children("*", "MeshInstance3D", true, false):
		var collision := CollisionShape3D.new()
		collision.shape = mesh.mesh.create_trimesh_shape()
		add(body, collision)


func import_props(terrain: Terrain3D, world: Dictionary) -> void:
	if terrain.has_node("KnollScenery"):
		terrain.get_node("KnollScenery").free()
	var scenery := Node3D.new()
	scenery.name = "KnollScenery"
	add(terrain, scenery)
	if not world.caves.is_empty():
		add_solid(scenery, world.caves, Transform3D.IDENTITY)
	for model in world.models:
		for place in read_places(model.props):
			add_solid(scenery, model.file, place)
