// The client, the current bake and one moment of the edits, for any static host.
#include "base/memory.h"
#include "base/text.h"
#include "export/targets.h"
#include "formats/site_part.h"
#include "server/web_assets.h"
#include "world/still.h"

#include <stdlib.h>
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

// Whether the viewer will ask for a file of the bake. A shard's name is SET/LEVEL/X_Y.bin.
static bool is_needed(const manifest *manifest, const site_part *part, const char *name) {
    int set = text_find(path_folder(path_folder(name).text).text, tile_set_names);
    if (set < 0 || set == TILES_EXACT) {
        return set < 0;
    }
    int tiles_across = SHARD_SIDE / tile_side(set);
    char *rest = NULL;
    tile_id tile = {set, (int)strtoul(name + strcspn(name, "/") + 1, &rest, 10)};
    tile.x = (int)strtoul(rest + 1, &rest, 10) * tiles_across;
    tile.y = *rest ? (int)strtoul(rest + 1, NULL, 10) * tiles_across : 0;
    return site_holds_tile(part, manifest, tile);
}

static bool copy_bake(const export_work *work, const site_part *part) {
    const baked_world *world = &work->source->world;
    path folder = path_format(WORLD_FOLDER BAKES_FOLDER "/%s/", world->name.text);
    json_auto_t *files = folder_list_files(work->job, world->folder.text);
    job_stage(work->job, "world", json_object_size(files));
    const char *name = NULL;
    json_t *unused = NULL;
    json_object_foreach(files, name, unused) {
        if (!job_advance(work->job, 1) || (is_needed(&world->manifest, part, name) &&
                                           !copy_file(work, world->folder.text, folder.text, name))) {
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

static bool write_page(const export_work *work, const site_part *part) {
    static const char slot[] = "data-part=\"";
    const web_asset *asset = web_asset_find("viewer.html");
    const char *html = (const char *)asset->data;
    int before = (int)((const char *)memmem(html, asset->size, slot, strlen(slot)) - html + strlen(slot));
    ON_EXIT(printer_free) printer page = {work->job};
    print(&page, "%.*s%.17g,%.17g,%.17g,%.17g,%.17g%.*s", before, html, part->west_m, part->north_m,
          part->east_m, part->south_m, part->spacing_m, (int)asset->size - before, html + before);
    return job_ok(work->job) && staging_write(work->output, "index.html", page.text.data, page.text.size);
}

// The viewer is the page without tools or a socket.
static bool write_client(const export_work *work, const site_part *part) {
    static const char *const names[] = {"viewer.js", "knoll.wasm", "knoll.css"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        const web_asset *asset = web_asset_find(names[i]);
        staging_write(work->output, names[i], asset->data, asset->size);
    }
    return write_page(work, part);
}

bool export_web(const export_work *work) {
    knoll_region region = work->source->region;
    site_part part = {region.west_m, region.north_m, region.east_m, region.south_m, work->desc->spacing_m};
    if (work->desc->region.east_m != 0) {
        print(work->text,
              "Visitors start in the region. The rest of the world stays around it as a coarse backdrop.\n");
    }
    print(work->text,
          "Put this folder on any static host, under any path. WebGPU needs HTTPS, or localhost:\n"
          "  python3 -m http.server --bind 127.0.0.1\n");
    bool has_preview =
        path_exists(path_format("%s/" PREVIEW_FILE, work->desc->world).text); // a user may remove it
    return write_client(work, &part) && write_edits(work) && copy_bake(work, &part) &&
           (!has_preview || copy_file(work, work->desc->world, WORLD_FOLDER, PREVIEW_FILE));
}
