#include "formats/world_folder.h"

#include "base/memory.h"

#include <libdeflate.h>
#include <zstd.h>

enum { POINTER_MAX_BYTES = 1 << 16, SHARD_MAX_BYTES = 1 << 30 };

bool world_folder_exists(const char *folder) {
    path pointer = path_format("%s/" POINTER_FILE, folder);
    return path_exists(pointer.text);
}

bool world_read_pointer(job *job, const char *folder, digest_text *bake) {
    if (!path_exists(folder)) {
        return file_fail(job, KNOLL_ERROR_INPUT, folder);
    }
    if (!world_folder_exists(folder)) {
        return job_fail(job, KNOLL_ERROR_INPUT, "%s: is not a world; make one with knoll bake", folder);
    }
    path name = path_format("%s/" POINTER_FILE, folder);
    bytes file;
    bool read =
        file_read(job, name.text, POINTER_MAX_BYTES, &file) && pointer_decode(job, name.text, file, bake);
    memory_free(file.data);
    return read;
}

bool world_open_bake(job *job, const char *folder, const digest_text *bake, baked_world *world) {
    world->name = *bake;
    world->folder = path_format("%s/" BAKES_FOLDER "/%s", folder, world->name.text);
    path name = path_format("%s/" MANIFEST_FILE, world->folder.text);
    bytes file;
    bool read = file_read(job, name.text, MANIFEST_MAX_BYTES, &file) &&
                manifest_decode(job, name.text, file, &world->manifest);
    memory_free(file.data);
    return read;
}

bool world_open(job *job, const char *folder, baked_world *world) {
    digest_text bake;
    return world_read_pointer(job, folder, &bake) && world_open_bake(job, folder, &bake, world);
}

static bool fail_damaged(job *job, const baked_world *world, const char *file) {
    return job_fail(job, KNOLL_ERROR_INPUT, "%s/%s: is damaged; bake the world again with --fresh",
                    world->folder.text, file);
}

// Whether the stream held exactly as much as `contents`.
typedef bool stream_reader(job *job, bytes stream, bytes contents);

static bool read_zlib(job *job, bytes stream, bytes contents) {
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (!inflater) {
        return job_fail(job, KNOLL_ERROR_MEMORY, "out of memory while reading a world");
    }
    bool inflated = libdeflate_zlib_decompress(inflater, stream.data, stream.size, contents.data,
                                               contents.size, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return inflated;
}

static bool read_zstd(job *job, bytes stream, bytes contents) {
    ZSTD_DCtx *context = ZSTD_createDCtx();
    if (!context) {
        return job_fail(job, KNOLL_ERROR_MEMORY, "out of memory while reading a world");
    }
    size_t size = ZSTD_decompressDCtx(context, contents.data, contents.size, stream.data, stream.size);
    ZSTD_freeDCtx(context);
    return size == contents.size;
}

static bool read_entry(job *job, const baked_world *world, const char *file, int entry, stream_reader *read,
                       bytes contents) {
    path name = path_format("%s/%s", world->folder.text, file);
    bytes shard;
    if (!file_read(job, name.text, SHARD_MAX_BYTES, &shard)) {
        return false;
    }
    bytes stream;
    bool is_whole = shard_entry(shard, entry, &stream) && read(job, stream, contents);
    memory_free(shard.data);
    return is_whole || fail_damaged(job, world, file);
}

bool world_read_entry(job *job, const baked_world *world, const char *file, int entry, bytes contents) {
    return read_entry(job, world, file, entry, read_zlib, contents);
}

bool world_read_tile(job *job, const baked_world *world, tile_id tile, uint8_t *contents) {
    shard_place place = tile_place(tile);
    return read_entry(job, world, place.file, place.entry, tile.set == TILES_EXACT ? read_zstd : read_zlib,
                      (bytes){contents, tile_size(&world->manifest, tile.set)});
}

bool world_read_heights(job *job, const baked_world *world, int level, int x, int y, height_tile *tile) {
    tile_id id = {TILES_HEIGHTS, level, x, y};
    size_t size = tile_size(&world->manifest, TILES_HEIGHTS);
    SCOPED uint8_t *packed = ALLOC(job, uint8_t, size);
    if (!packed || !world_read_tile(job, world, id, packed)) {
        return false;
    }
    shard_place place = tile_place(id);
    return height_tile_unpack((bytes){packed, size}, world->manifest.has_holes, tile) ||
           fail_damaged(job, world, place.file);
}

bool world_read_material(job *job, const baked_world *world, int step, int layer, uint8_t *contents) {
    material_step place = material_step_of(&world->manifest, step);
    return world_read_entry(job, world, place.file, layer, (bytes){contents, place.layer_size});
}
