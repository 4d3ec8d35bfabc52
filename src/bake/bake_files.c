#include "bake/bake_files.h"

#include "bake/shards.h"
#include "base/memory.h"
#include "formats/plant_library.h"

#include <dirent.h>
#include <string.h>
#include <unistd.h>

const char *const part_names[] = {"heights", "materials", "masks",  "weights", "pages",
                                  "plants",  "canopy",    "images", "colours", NULL};

static const bake_part part_of_set[TILE_SET_COUNT] = {
    [TILES_HEIGHTS] = PART_HEIGHTS, [TILES_WEIGHTS] = PART_WEIGHTS, [TILES_EXACT] = PART_WEIGHTS,
    [TILES_MASKS] = PART_MASKS,     [TILES_OCCLUSION] = PART_MASKS, [TILES_PAGES] = PART_PAGES,
    [TILES_IMAGES] = PART_IMAGES,   [TILES_COLOURS] = PART_COLOURS,
};

typedef struct bake_file {
    char name[sizeof((shard_place *)0)->file];
    size_t inflated_bytes;
} bake_file;

static bool plant_file(const manifest *manifest, bake_part part, int index, bake_file *file) {
    if (part == PART_CANOPY) {
        grid_size size = canopy_size(manifest);
        *file = (bake_file){CANOPY_FILE, (size_t)size.width * (size_t)size.height * 4};
    } else if (index == 0) {
        *file = (bake_file){PLANT_LIBRARY_FILE, (size_t)manifest->plant_library_bytes};
    } else if (index == 1) {
        *file = (bake_file){PLANT_PORTRAITS_FILE};
    } else {
        *file = (bake_file){PLANT_TEXTURES_FILE,
                            plant_textures_before(manifest->plant_texture_count, PLANT_TEXTURE_LEVELS)};
    }
    return manifest->plant_library_bytes > 0 && index < (part == PART_CANOPY ? 1 : 3);
}

// False past the part's last file.
static bool part_file(const manifest *manifest, bake_part part, int index, bake_file *file) {
    if (part == PART_PLANTS || part == PART_CANOPY) {
        return plant_file(manifest, part, index, file);
    }
    if (part == PART_MATERIALS && index < material_step_count(manifest)) {
        material_step step = material_step_of(manifest, index);
        memcpy(file->name, step.file, sizeof file->name);
        file->inflated_bytes = step.layer_size * (size_t)manifest->rules.layer_count;
        return true;
    }
    for (tile_set set = 0; set < TILE_SET_COUNT; set++) {
        int count = part_of_set[set] == part ? shard_count(manifest, set) : 0;
        if (index < count) {
            shard_id shard = shard_at(manifest, set, index);
            shard_place place = tile_place(shard_tile(shard, 0));
            memcpy(file->name, place.file, sizeof file->name);
            file->inflated_bytes =
                tile_size(manifest, set) * (size_t)__builtin_popcount(shard_entries(shard));
            return true;
        }
        index -= count;
    }
    return false;
}

uint64_t part_inflated_bytes(const manifest *manifest, bake_part part) {
    uint64_t total = 0;
    bake_file file;
    for (int index = 0; part_file(manifest, part, index, &file); index++) {
        total += file.inflated_bytes;
    }
    return total;
}

static bool is_whole(const char *name) {
    return path_has_extension(name, ".png") ? path_exists(name) : shard_is_whole(name);
}

bool part_link(job *job, const baked_world *from, const baked_world *to, bake_part part) {
    bool all = true;
    bake_file file;
    for (int index = 0; job_ok(job) && part_file(&from->manifest, part, index, &file); index++) {
        path source = path_format("%s/%s", from->folder.text, file.name);
        path target = path_format("%s/%s", to->folder.text, file.name);
        path folder = path_folder(target.text);
        all &= is_whole(target.text) || (is_whole(source.text) && folder_create(job, folder.text) &&
                                         link(source.text, target.text) == 0);
    }
    return all && job_ok(job);
}

void part_clear(const baked_world *draft, bake_part part) {
    path folder = path_format("%s/%s", draft->folder.text, part_names[part]);
    folder_remove(folder.text);
    for (tile_set set = 0; set < TILE_SET_COUNT; set++) {
        if (part_of_set[set] == part) {
            folder = path_format("%s/%s", draft->folder.text, tile_set_names[set]);
            folder_remove(folder.text);
        }
    }
}

// Also removes the folders that this leaves empty, up to the bake's own.
static void remove_file(const baked_world *bake, const char *file) {
    path name = path_format("%s/%s", bake->folder.text, file);
    unlink(name.text);
    do {
        name = path_folder(name.text);
    } while (rmdir(name.text) == 0 &&
             strchr(name.text + MIN(strlen(name.text), strlen(bake->folder.text)), '/'));
}

static void remove_bake(const char *folder, const digest_text *name) {
    job job;
    job_begin(&job, &(knoll_run_desc){.threads = 1});
    SCOPED baked_world *bake = ALLOC(&job, baked_world, 1);
    if (!bake || !world_open_bake(&job, folder, name, bake)) {
        return;
    }
    bake_file file;
    for (bake_part part = 0; part < PART_COUNT; part++) {
        for (int index = 0; part_file(&bake->manifest, part, index, &file); index++) {
            remove_file(bake, file.name);
        }
    }
    remove_file(bake, MANIFEST_FILE);
}

void bakes_prune(const char *folder, const digest_text *keep, const digest_text *also_keep) {
    path bakes = path_format("%s/" BAKES_FOLDER, folder);
    DIR *listing = opendir(bakes.text);
    if (!listing) {
        return;
    }
    for (struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        digest_text name = {0};
        if (entry->d_type != DT_LNK && strlen(entry->d_name) == DIGEST_DIGITS &&
            strcmp(entry->d_name, keep->text) != 0 && strcmp(entry->d_name, also_keep->text) != 0) {
            memcpy(name.text, entry->d_name, DIGEST_DIGITS);
            remove_bake(folder, &name);
        }
    }
    closedir(listing);
}
