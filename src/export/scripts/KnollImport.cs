// Builds terrains from a Knoll export: right-click its terrain.json, and choose Import Knoll Terrain.
// Importing again updates the same assets and objects.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;
using Object = UnityEngine.Object;

public class KnollImport
{
    const string Menu = "Assets/Import Knoll Terrain";

    // The parts of terrain.json that are read here.
    [Serializable]
    public class World
    {
        public int heightmap_resolution, alphamap_resolution, layer_id_count;
        public float[] extent_m, terrain_size;
        public string caves;
        public Layer[] layers;
        public Tile[] tiles;
        public Model[] models;
    }

    [Serializable]
    public class Layer
    {
        public int id;
        public float size_m;
        public string name, albedo, normal, mask;
    }

    [Serializable]
    public class Tile
    {
        public string folder;
        public float[] position;
        public bool has_holes;
    }

    [Serializable]
    public class Model
    {
        public string name, file, plants, props;
    }

    class Place
    {
        public Vector3 position;
        public Quaternion rotation;
        public float scale;
    }

    string folder;
    World world;

    [MenuItem(Menu, true)]
    static bool CanImport()
    {
        return Path.GetFileName(AssetDatabase.GetAssetPath(Selection.activeObject)) == "terrain.json";
    }

    [MenuItem(Menu)]
    public static void Import()
    {
        string file = AssetDatabase.GetAssetPath(Selection.activeObject);
        new KnollImport
        {
            folder = file.Substring(0, file.LastIndexOf('/') + 1),
            world = JsonUtility.FromJson<World>(File.ReadAllText(file)),
        }.Build();
    }

    void Build()
    {
        string rootName = "Knoll " + Path.GetFileName(folder.TrimEnd('/'));
        GameObject root = GameObject.Find(rootName);
        if (root == null)
            root = new GameObject(rootName);

        TerrainLayer[] layers = Enumerable.Range(0, world.layer_id_count).Select(BuildLayer).ToArray();
        Model[] plants = world.models.Where(model => model.plants != "" && LoadModel(model.file) != null).ToArray();
        TreePrototype[] prototypes = plants.Select(BuildPrototype).ToArray();
        List<Place>[] places = plants.Select(model => ReadPlaces(model.plants)).ToArray();
        foreach (Tile tile in world.tiles)
        {
            TerrainData data = BuildGround(tile, layers);
            data.treeInstances = new TreeInstance[0];
            data.treePrototypes = prototypes;
            data.SetTreeInstances(FindTrees(tile, places), false);
            EditorUtility.SetDirty(data);
            PlaceTerrain(root, tile, data);
        }
        PlaceScenery(root);
        AssetDatabase.SaveAssets();
    }

    T FindOrCreate<T>(string file) where T : Object, new()
    {
        T asset = AssetDatabase.LoadAssetAtPath<T>(folder + file);
        if (asset == null)
        {
            asset = new T();
            AssetDatabase.CreateAsset(asset, folder + file);
        }
        return asset;
    }

    Texture2D LoadTexture(string file, TextureImporterType type, bool isColour)
    {
        var importer = (TextureImporter)AssetImporter.GetAtPath(folder + file);
        importer.textureType = type;
        importer.sRGBTexture = isColour;
        importer.alphaIsTransparency = false;
        importer.SaveAndReimport();
        return AssetDatabase.LoadAssetAtPath<Texture2D>(folder + file);
    }

    // An id that no layer has keeps its place, with no weight.
    TerrainLayer BuildLayer(int id)
    {
        Layer layer = world.layers.FirstOrDefault(each => each.id == id);
        if (layer == null)
            return FindOrCreate<TerrainLayer>("unused " + id + ".terrainlayer");
        var asset = FindOrCreate<TerrainLayer>("layers/" + layer.name + ".terrainlayer");
        asset.diffuseTexture = LoadTexture(layer.albedo, TextureImporterType.Default, true);
        asset.normalMapTexture = LoadTexture(layer.normal, TextureImporterType.NormalMap, false);
        asset.maskMapTexture = LoadTexture(layer.mask, TextureImporterType.Default, false);
        asset.tileSize = new Vector2(layer.size_m, layer.size_m);
        EditorUtility.SetDirty(asset);
        return asset;
    }

    // From the file's own bytes, which no import setting can resize or compress. The south row comes first.
    Color32[] ReadPixels(string file)
    {
        var texture = new Texture2D(2, 2, TextureFormat.RGBA32, false, true);
        texture.LoadImage(File.ReadAllBytes(folder + file));
        Color32[] pixels = texture.GetPixels32();
        Object.DestroyImmediate(texture);
        return pixels;
    }

    float[,] ReadHeights(Tile tile)
    {
        int side = world.heightmap_resolution;
        byte[] raw = File.ReadAllBytes(folder + tile.folder + "height.raw");
        var heights = new float[side, side];
        for (int i = 0; i < side * side; i++)
            heights[i / side, i % side] = (raw[2 * i] + 256 * raw[2 * i + 1]) / 65536f;
        return heights;
    }

    float[,,] ReadWeights(Tile tile)
    {
        int side = world.alphamap_resolution;
        var weights = new float[side, side, world.layer_id_count];
        for (int first = 0; first < world.layer_id_count; first += 4)
        {
            Color32[] pixels = ReadPixels(tile.folder + "splat_" + first / 4 + ".png");
            for (int id = first; id < Math.Min(first + 4, world.layer_id_count); id++)
                for (int i = 0; i < pixels.Length; i++)
                    weights[i / side, i % side, id] = pixels[i][id - first] / 255f;
        }
        return weights;
    }

    bool[,] ReadSolidCells(Tile tile)
    {
        int side = world.heightmap_resolution - 1;
        Color32[] pixels = tile.has_holes ? ReadPixels(tile.folder + "holes.png") : null;
        var solid = new bool[side, side];
        for (int i = 0; i < side * side; i++)
            solid[i / side, i % side] = pixels == null || pixels[i].r > 127;
        return solid;
    }

    static Vector3 Vector(float[] values)
    {
        return new Vector3(values[0], values[1], values[2]);
    }

    TerrainData BuildGround(Tile tile, TerrainLayer[] layers)
    {
        var data = FindOrCreate<TerrainData>(tile.folder + "Terrain.asset");
        data.heightmapResolution = world.heightmap_resolution; // this rescales the size, so it comes first
        data.size = Vector(world.terrain_size);
        data.alphamapResolution = world.alphamap_resolution;
        data.terrainLayers = layers;
        data.SetHeights(0, 0, ReadHeights(tile));
        data.SetAlphamaps(0, 0, ReadWeights(tile));
        data.SetHoles(0, 0, ReadSolidCells(tile));
        return data;
    }

    void PlaceTerrain(GameObject root, Tile tile, TerrainData data)
    {
        Terrain terrain = root.GetComponentsInChildren<Terrain>().FirstOrDefault(each => each.terrainData == data);
        if (terrain == null)
        {
            terrain = Terrain.CreateTerrainGameObject(data).GetComponent<Terrain>();
            terrain.name = "Terrain " + Path.GetFileName(tile.folder.TrimEnd('/'));
            terrain.allowAutoConnect = true;
            terrain.transform.SetParent(root.transform, false);
        }
        terrain.transform.localPosition = Vector(tile.position);
    }

    // Knoll's Z runs south, so places are mirrored in Z. glTFast mirrors models in X; half a turn agrees the two.
    Place Convert(float[] row)
    {
        return new Place
        {
            position = new Vector3(row[0], row[1], world.extent_m[1] - row[2]),
            rotation = new Quaternion(-row[3], -row[4], row[5], row[6]) * new Quaternion(0, 1, 0, 0),
            scale = row[7],
        };
    }

    List<Place> ReadPlaces(string file)
    {
        IEnumerable<string> lines = file == "" ? new string[0] : File.ReadLines(folder + file).Skip(1);
        return lines.Select(line => Convert(Array.ConvertAll(line.Split(','), ParseNumber))).ToList();
    }

    static float ParseNumber(string text)
    {
        return float.Parse(text, CultureInfo.InvariantCulture);
    }

    GameObject LoadModel(string file)
    {
        var model = AssetDatabase.LoadAssetAtPath<GameObject>(folder + file);
        if (model == null)
            Debug.LogWarning(file + " is left out. Install a glTF importer, such as com.unity.cloud.gltfast.");
        return model;
    }

    // A terrain turns its trees, and draws them with their own materials, only if they have an LODGroup.
    TreePrototype BuildPrototype(Model model)
    {
        var holder = new GameObject(model.name);
        Object.Instantiate(LoadModel(model.file), holder.transform);
        holder.AddComponent<LODGroup>().SetLODs(new[] { new LOD(0.01f, holder.GetComponentsInChildren<Renderer>()) });
        GameObject prefab = PrefabUtility.SaveAsPrefabAsset(holder, folder + Path.ChangeExtension(model.file, "prefab"));
        Object.DestroyImmediate(holder);
        return new TreePrototype { prefab = prefab };
    }

    TreeInstance[] FindTrees(Tile tile, List<Place>[] places)
    {
        Vector3 corner = Vector(tile.position), size = Vector(world.terrain_size);
        var trees = new List<TreeInstance>();
        for (int prototype = 0; prototype < places.Length; prototype++)
            foreach (Place place in places[prototype])
            {
                Vector3 inside = place.position - corner;
                if (inside.x < 0 || inside.x >= size.x || inside.z <= 0 || inside.z > size.z)
                    continue;
                trees.Add(new TreeInstance
                {
                    prototypeIndex = prototype,
                    position = new Vector3(inside.x / size.x, inside.y / size.y, inside.z / size.z),
                    rotation = place.rotation.eulerAngles.y * Mathf.Deg2Rad,
                    widthScale = place.scale,
                    heightScale = place.scale,
                    color = Color.white,
                    lightmapColor = Color.white,
                });
            }
        return trees.ToArray();
    }

    void PlaceSolid(Transform parent, string file, Place place)
    {
        GameObject model = LoadModel(file);
        if (model == null)
            return;
        var placed = (GameObject)PrefabUtility.InstantiatePrefab(model, parent);
        placed.transform.localPosition = place.position;
        placed.transform.localRotation = place.rotation;
        placed.transform.localScale = Vector3.one * place.scale;
        foreach (MeshFilter filter in placed.GetComponentsInChildren<MeshFilter>())
            filter.gameObject.AddComponent<MeshCollider>();
    }

    void PlaceScenery(GameObject root)
    {
        const string name = "Knoll Scenery";
        Transform scenery = root.transform.Find(name);
        if (scenery != null)
            Object.DestroyImmediate(scenery.gameObject);
        scenery = new GameObject(name).transform;
        scenery.SetParent(root.transform, false);
        if (world.caves != "")
            PlaceSolid(scenery, world.caves, Convert(new float[] { 0, 0, 0, 0, 0, 0, 1, 1 }));
        foreach (Model model in world.models)
            foreach (Place place in ReadPlaces(model.props))
                PlaceSolid(scenery, model.file, place);
    }
}
