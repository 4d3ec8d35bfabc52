// The part of WebGPU that the client uses. web/gpu/ implements it.
//
// Shaders find resources by name: `BOUND var clouds: texture_2d<f32>;` gets whatever was last
// created or bound as "clouds". So there are no bind groups to write, and no vertex layouts
// either: vertex shaders read storage buffers. Formats and modes are WebGPU's own words.
#pragma once

#include "base/basics.h"

#define IMPORT(module, name) __attribute__((import_module(#module), import_name(#name)))

// Handles. Zero is none.
typedef uint32_t gpu_resource; // a buffer, a texture or a sampler
typedef uint32_t gpu_pipeline;

enum { GPU_MAX_TARGETS = 4 };

// By its name in WebGPU. web/gpu/device.ts lists those that are asked for.
IMPORT(gpu, hasFeature) bool gpu_has_feature(const char *name);

static inline bool gpu_has_block_compression(void) {
    return gpu_has_feature("texture-compression-bc");
}

// Adds to a figure of this frame in knoll.stats().
IMPORT(gpu, count) void gpu_count(const char *name, double amount);

// --- Resources. Creating one destroys any older one of the same name. All start as zeros. ---

// Destroys every resource and pipeline.
IMPORT(gpu, reset) void gpu_reset(void);

// What the resources take.
IMPORT(gpu, usedBytes) double gpu_used_bytes(void);

// WebGPU's flags. Every buffer can be written, cleared and read back.
typedef enum gpu_buffer_usage {
    GPU_INDEX = 0x10,
    GPU_UNIFORM = 0x40,
    GPU_STORAGE = 0x80,
    GPU_INDIRECT = 0x100,
} gpu_buffer_usage;

IMPORT(gpu, createBuffer) gpu_resource gpu_buffer_create(const char *name, size_t size, uint32_t usage);
IMPORT(gpu, writeBuffer)
void gpu_buffer_write(gpu_resource buffer, size_t offset, const void *data, size_t size);
gpu_resource gpu_buffer_create_with(const char *name, const void *data, size_t size, uint32_t usage);

// WebGPU's flags. Every texture can be written, sampled and read back.
typedef enum gpu_texture_usage { GPU_STORAGE_TEXTURE = 0x08, GPU_TARGET = 0x10 } gpu_texture_usage;

typedef struct gpu_texture_desc {
    const char *name, *format;
    int width, height;
    int layers; // 0 for a texture_2d, otherwise it is a texture_2d_array
    int levels; // 0 means 1
    uint32_t usage;
} gpu_texture_desc;

gpu_resource gpu_texture_create(gpu_texture_desc desc);

// Rows are tightly packed. Like buffer writes, this happens before any of the frame's passes.
void gpu_texture_write(gpu_resource texture, int level, int layer, rect area, const void *texels);

typedef struct gpu_sampler_desc {
    const char *name;
    bool repeat;
    int anisotropy;      // 0 means 1
    int finest_level;    // finer mips are not read
    const char *compare; // makes it a sampler_comparison
} gpu_sampler_desc;

// Always filters linearly.
gpu_resource gpu_sampler_create(gpu_sampler_desc desc);

// Gives a resource a second name, for the draws and dispatches that follow.
IMPORT(gpu, bind) void gpu_bind(const char *name, gpu_resource resource);

// What the host shows. It has the format GPU_SCREEN_FORMAT, and may differ from frame to frame.
IMPORT(gpu, screen) gpu_resource gpu_screen(void);
#define GPU_SCREEN_FORMAT "rgba8unorm"

// --- Pipelines. They compile in the background, and no frame starts until all are ready. ---

// Declares shader_NAME, the text of src/render/NAME.wgsl.
#define GPU_SHADER(name) extern const char shader_##name[]

typedef struct gpu_render_pipeline_desc {
    const char *shader;
    const char *vertex, *fragment; // entry points; without a fragment only depth is drawn
    const char *targets[GPU_MAX_TARGETS];
    const char *depth_format;
    const char *depth_compare; // NULL means "greater": depth is reversed in every view
    bool keep_depth;           // test it, but do not write it
    float depth_slope_bias;
    bool two_sided; // otherwise triangles that are clockwise on screen are culled
    bool blend;     // premultiplied alpha
} gpu_render_pipeline_desc;

gpu_pipeline gpu_render_pipeline_create(gpu_render_pipeline_desc desc);
IMPORT(gpu, createComputePipeline)
gpu_pipeline gpu_compute_pipeline_create(const char *shader, const char *entry);

// --- Commands. A pass's name labels its time in the statistics. ---

typedef struct gpu_render_pass_desc {
    const char *name;
    gpu_resource targets[GPU_MAX_TARGETS];
    gpu_resource depth;
    int depth_layer;
    bool keep_targets, keep_depth; // what is not kept is cleared to zero
} gpu_render_pass_desc;

void gpu_render_pass_begin(gpu_render_pass_desc desc);
IMPORT(gpu, beginComputePass) void gpu_compute_pass_begin(const char *name);
IMPORT(gpu, endPass) void gpu_pass_end(void);

IMPORT(gpu, draw) void gpu_draw(gpu_pipeline pipeline, int vertices, int instances);

// Indices have 32 bits.
IMPORT(gpu, drawIndexed)
void gpu_draw_indexed(gpu_pipeline pipeline, gpu_resource indices, int first_index, int index_count,
                      int instances, int first_instance);

typedef struct gpu_indexed_draw {
    uint32_t index_count, instance_count, first_index, base_vertex, first_instance;
} gpu_indexed_draw;

// `draws` is an array of gpu_indexed_draw, of which this makes `count` from `first`. With no
// `indices`, the first three numbers count vertices, and the fourth is the first instance.
IMPORT(gpu, drawIndirect)
void gpu_draw_indirect(gpu_pipeline pipeline, gpu_resource indices, gpu_resource draws, int first, int count);

// Counts are of workgroups.
IMPORT(gpu, dispatch) void gpu_dispatch(gpu_pipeline pipeline, int x, int y, int z);
IMPORT(gpu, dispatchIndirect)
void gpu_dispatch_indirect(gpu_pipeline pipeline, gpu_resource arguments, size_t offset);

// These two go between passes.
IMPORT(gpu, clearBuffer) void gpu_buffer_clear(gpu_resource buffer);

// Some frames later, fills `into`, sets `*done` and asks for a frame. Not if the device is lost,
// or the buffer destroyed.
IMPORT(gpu, readBuffer) void gpu_buffer_read(gpu_resource buffer, void *into, size_t size, bool *done);
