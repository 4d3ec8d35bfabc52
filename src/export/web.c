// The client, the current bake and one moment of the edits, for any static host.
#include "base/memory.h"
#include "export/targets.h"
#include "server/web_assets.h"
#include "world/still.h"

#include <string.h>

#define WORLD_FOLDER "world/"

enum { LARGEST_FILE_BYTES = 1 << 30 };

static bool copy_file(const export_work *work, const char *from_folder, const char *to_folder,
                      const char *name) {
    path from = path_format("%s/%s", from_folder, name);
    path to = export_path(work, to_folder, name);
    bytes contents;
    bool copied = file_read(work->job, from.text, LARGEST_FILE_BYTES, &contents) &&
                  file_write(work->job, to.text, contents.data, contents.size);
    memory_free(contents.data);
    return copied;
}

static bool copy_bake(const export_work *work) {
    const baked_world *world = &work->source->world;
    path folder = path_format(WORLD_FOLDER BAKES_FOLDER "/%s/", world->name.text);
    json_auto_t *files = folder_list_files(work->job, world->folder.text);
    job_stage(work->job, "world", json_object_size(files));
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach(files, name, unused) {
        // The viewer has no use for these.
        bool is_exact = strstr(name, tile_set_names[TILES_EXACT]) == name;
        if (!job_advance(work->job, 1) ||
            (!is_exact && !copy_file(work, world->folder.text, folder.text, name))) {
            return false;
        }
    }
    pointer_text pointer = pointer_encode(&world->name);
    return staging_write(work->output, WORLD_FOLDER POINTER_FILE, pointer.text, strlen(pointer.text));
}

static bool write_edits(const export_work *work) {
    const edited_ground *edits = &work->source->edits;
    ON_EXIT(wire_free) wire writer = wire_writer(work->job);
    still_write_beginning(&writer, &edits->land->grid, snapshot_layers(edits->snapshot));
    for (item_kind kind = ITEM_HEIGHTS; kind < ITEM_KINDS; kind++) {
        SCOPED item_key *keys = NULL;
        size_t count = 0;
        snapshot_keys(edits->snapshot, kind, &keys, &count);
        for (size_t i = 0; i < count; i++) {
            still_write_item(&writer, keys[i], land_item(edits->land, keys[i]));
        }
    }
    return job_ok(work->job) && staging_write(work->output, WORLD_FOLDER STILL_FILE, writer.data, writer.at);
}

static bool write_asset(const export_work *work, const char *asset_name, const char *name) {
    const web_asset *asset = web_asset_find(asset_name);
    return staging_write(work->output, name, asset->data, asset->size);
}

// The viewer is the page without tools or a socket.
static bool write_client(const export_work *work) {
    static const char *const parts[] = {"viewer.js", "knoll.wasm", "knoll.css"};
    for (int i = 0; i < COUNT_OF(parts); i++) {
        write_asset(work, parts[i], parts[i]);
    }
    return write_asset(work, "viewer.html", "index.html");
}

bool export_web(const export_work *work) {
    const knoll_export_desc *desc = work->desc;
    if (desc->region.east_m != 0 || desc->spacing_m != 0) {
        return job_fail(
            work->job, KNOLL_ERROR_ARGUMENT,
            "a site streams the whole world at every spacing; for a part of it, bake a recipe with a window");
    }
    print(work->text,
          "Put this folder on any static host, under any path. WebGPU needs HTTPS, or localhost:\n"
          "  python3 -m http.server --bind 127.0.0.1\n");
    return write_client(work) && write_edits(work) && copy_bake(work) &&
           copy_file(work, desc->world, WORLD_FOLDER, PREVIEW_FILE);
}
