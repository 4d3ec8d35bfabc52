// The baked levels of the virtual texture. Each is composed from the mips that suit it, as a viewer
// composes the finer ones, so no level waits for another.
#pragma once

#include "bake/shards.h"
#include "bake/site.h"

// As shard_write_blocks.

typedef bool page_sink(job *job, const baked_world *world, shard_id shard, region_blocks blocks);

// Composes and compresses the shards of a level that the world lacks.
bool pages_compose_level(job *job, compute_device *device, const site *site, const baked_world *world,
                         int level, page_sink *sink);

// All levels, into their files, as the stage "pages". The world must have its weights and materials.
bool pages_write(job *job, compute_device *device, const site *site, const baked_world *world);

// The estimate that compute_run asks for.
double pages_core_seconds(const manifest *manifest);
