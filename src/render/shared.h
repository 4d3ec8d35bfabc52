// Lets one header declare constants and buffer layouts for both C and WGSL.
#pragma once

#ifdef KNOLL_WGSL

#define CONSTANT(name, value) const name = value
#define STRUCT(name) struct name
#define FIELD(type, name) \
    name: \
    type,
#define ARRAY(type, name, count) \
    name: \
    array<type, count>,

// Declares a resource, which render/gpu.h then finds by its name.
#define BOUND @group(0) @binding(__COUNTER__)

#else

#include <cglm/struct.h>
#include <stdint.h>

#define CONSTANT(name, value) enum { name = (value) }
#define STRUCT(name) \
    typedef struct name name; \
    struct __attribute__((aligned(16))) name
#define FIELD(type, name) type name;
#define ARRAY(type, name, count) type name[count];

// WGSL's types, with its alignments. A STRUCT that goes in an array needs a 16-byte field.
typedef float f32;
typedef int32_t i32;
typedef uint32_t u32;
typedef vec2s vec2f __attribute__((aligned(8)));
typedef vec3s vec3f __attribute__((aligned(16)));
typedef vec4s vec4f;
typedef mat4s mat4x4f;
typedef struct __attribute__((aligned(8))) vec2i {
    int32_t x, y;
} vec2i;
typedef struct __attribute__((aligned(16))) vec4i {
    int32_t x, y, z, w;
} vec4i;

#endif
