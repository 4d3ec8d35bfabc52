// Spreads descriptions into the plain arguments that cross to web/gpu/.
#include "render/gpu.h"

IMPORT(gpu, createTexture)
gpu_resource create_texture(const char *name, const char *format, int width, int height, int layers,
                            int levels, uint32_t usage);
IMPORT(gpu, writeTexture)
void write_texture(gpu_resource texture, int level, int layer, int x, int y, int width, int height,
                   const void *texels);
IMPORT(gpu, createSampler)
gpu_resource create_sampler(const char *name, bool repeat, int anisotropy, int finest_level,
                            const char *compare);
IMPORT(gpu, createRenderPipeline)
gpu_pipeline create_render_pipeline(const char *shader, const char *vertex, const char *fragment,
                                    const char *const *targets, int target_count, bool blend,
                                    const char *depth_format, const char *depth_compare, bool depth_write,
                                    float depth_slope_bias, bool two_sided);
IMPORT(gpu, beginRenderPass)
void begin_render_pass(const char *name, const gpu_resource *targets, int target_count, gpu_resource depth,
                       int depth_layer, bool keep_targets, bool keep_depth);

gpu_resource gpu_buffer_create_with(const char *name, const void *data, size_t size, uint32_t usage) {
    gpu_resource buffer = gpu_buffer_create(name, size, usage);
    gpu_buffer_write(buffer, 0, data, size);
    return buffer;
}

gpu_resource gpu_texture_create(gpu_texture_desc desc) {
    return create_texture(desc.name, desc.format, desc.width, desc.height, desc.layers, MAX(desc.levels, 1),
                          desc.usage);
}

void gpu_texture_write(gpu_resource texture, int level, int layer, rect area, const void *texels) {
    write_texture(texture, level, layer, area.x, area.y, area.width, area.height, texels);
}

gpu_resource gpu_sampler_create(gpu_sampler_desc desc) {
    return create_sampler(desc.name, desc.repeat, MAX(desc.anisotropy, 1), desc.finest_level, desc.compare);
}

gpu_pipeline gpu_render_pipeline_create(gpu_render_pipeline_desc desc) {
    return create_render_pipeline(desc.shader, desc.vertex, desc.fragment, desc.targets, GPU_MAX_TARGETS,
                                  desc.blend, desc.depth_format,
                                  desc.depth_compare ? desc.depth_compare : "greater", !desc.keep_depth,
                                  desc.depth_slope_bias, desc.two_sided);
}

void gpu_render_pass_begin(gpu_render_pass_desc desc) {
    begin_render_pass(desc.name, desc.targets, GPU_MAX_TARGETS, desc.depth, desc.depth_layer,
                      desc.keep_targets, desc.keep_depth);
}
