// One float and two integer types that are SIMD vectors in kernels and in the client, which clang
// builds. In OpenCL, and in the code that GCC builds, they are plain scalars with the same results.
//
// Arithmetic, shifts and comparisons are C's operators, and scalars spread over the lanes.
// A comparison gives a vmask whose true value differs by target: combine masks with & and |,
// invert with `== 0`, consume with choose_* or any_lane, and never use one as a number.
#pragma once

#include "kernels/types.h"

#if defined(KNOLL_OPENCL) || !defined(__clang__)

#define LANES 1
// Inlined, private arrays can live in registers. Left to itself, PoCL 3.1 also miscompiles BC7.
#define LANE_FUNCTION static inline __attribute__((always_inline))
#define LANE_TYPE(type, name) typedef type name
#define LANE(vector, lane) (vector)
#define CONVERT(vector, type) ((type)(vector))

#else

// A file whose kernels spend their time on loops and addresses may ask for two AVX2 registers a value.
#if defined(__AVX512F__) || (defined(__AVX2__) && defined(WIDE_LANES))
#define LANES 16
#elif defined(__AVX2__)
#define LANES 8
#else
#define LANES 4
#endif
#define LANE_FUNCTION static inline __attribute__((always_inline, unused))
#define LANE_TYPE(type, name) typedef type name __attribute__((ext_vector_type(LANES)))
#define LANE(vector, lane) (vector)[lane]
#define CONVERT(vector, type) __builtin_convertvector(vector, type)

#endif

LANE_TYPE(float, vf);
LANE_TYPE(int32_t, vi);
LANE_TYPE(uint32_t, vu); // wraps on overflow; cast to and from vi
LANE_TYPE(uint16_t, vu16);
LANE_TYPE(uint8_t, vu8);
typedef vi vmask;

// clang-format off
#if LANES == 1

#define LANE_MEMORY(suffix, type, stored, wide) \
    LANE_FUNCTION wide load_##suffix(GLOBAL const type *from) { return (wide)*from; } \
    LANE_FUNCTION void store_##suffix(GLOBAL type *to, wide value) { *to = (type)value; }

LANE_FUNCTION vi choose_i(vmask mask, vi yes, vi no) { return mask ? yes : no; }
LANE_FUNCTION bool any_lane(vmask mask) { return mask != 0; }
LANE_FUNCTION vi lane_index(void) { return 0; }

#ifdef KNOLL_OPENCL
LANE_FUNCTION vi float_bits(vf value) { return as_int(value); }
LANE_FUNCTION vf bits_float(vi bits) { return as_float(bits); }
LANE_FUNCTION vf sqrt_f(vf value) { return sqrt(value); }
LANE_FUNCTION vf floor_f(vf value) { return floor(value); }
LANE_FUNCTION vf round_f(vf value) { return rint(value); }
#else
LANE_FUNCTION vi float_bits(vf value) { return (union { vf value; vi bits; }){value}.bits; }
LANE_FUNCTION vf bits_float(vi bits) { return (union { vi bits; vf value; }){bits}.value; }
LANE_FUNCTION vf sqrt_f(vf value) { return __builtin_sqrtf(value); }
LANE_FUNCTION vf floor_f(vf value) { return __builtin_floorf(value); }
LANE_FUNCTION vf round_f(vf value) { return __builtin_rintf(value); }
#endif

#else

#define LANE_MEMORY(suffix, type, stored, wide) \
    LANE_FUNCTION wide load_##suffix(const type *from) { \
        stored value; \
        __builtin_memcpy(&value, from, sizeof value); \
        return CONVERT(value, wide); \
    } \
    LANE_FUNCTION void store_##suffix(type *to, wide value) { /* NOLINT(bugprone-macro-parentheses) */ \
        stored narrow = CONVERT(value, stored); \
        __builtin_memcpy(to, &narrow, sizeof narrow); \
    }

LANE_FUNCTION vi float_bits(vf value) { return (vi)value; }
LANE_FUNCTION vf bits_float(vi bits) { return (vf)bits; }
LANE_FUNCTION vi choose_i(vmask mask, vi yes, vi no) { return ((mask >> 31) & yes) | (~(mask >> 31) & no); }
LANE_FUNCTION bool any_lane(vmask mask) { return __builtin_reduce_or(mask >> 31) != 0; }
LANE_FUNCTION vf sqrt_f(vf value) { return __builtin_elementwise_sqrt(value); }
LANE_FUNCTION vf floor_f(vf value) { return __builtin_elementwise_floor(value); }
LANE_FUNCTION vf round_f(vf value) { return __builtin_elementwise_roundeven(value); } // halves go to even
LANE_FUNCTION vi lane_index(void) {
    vi index = 0;
    for (int lane = 0; lane < LANES; lane++) { index[lane] = lane; }
    return index;
}

#endif

// load_* and store_* move consecutive values, at any alignment. Narrow stores keep the low bits.
// gather_* and scatter_* take an index a lane.
#define LANE_ACCESS(suffix, type, stored, wide) \
    LANE_MEMORY(suffix, type, stored, wide) \
    LANE_FUNCTION wide gather_##suffix(GLOBAL const type *base, vi index) { \
        wide value = 0; \
        for (int lane = 0; lane < LANES; lane++) { LANE(value, lane) = base[LANE(index, lane)]; } \
        return value; \
    } \
    LANE_FUNCTION void scatter_##suffix(GLOBAL type *base, vi index, wide value) { /* NOLINT(bugprone-macro-parentheses) */ \
        for (int lane = 0; lane < LANES; lane++) { base[LANE(index, lane)] = (type)LANE(value, lane); } \
    }

LANE_ACCESS(f32, float, vf, vf)
LANE_ACCESS(i32, int32_t, vi, vi)
LANE_ACCESS(u32, uint32_t, vu, vu)
LANE_ACCESS(u16, uint16_t, vu16, vi)
LANE_ACCESS(u8, uint8_t, vu8, vi)

// Two consecutive words for each index, in one read.
LANE_FUNCTION void gather_pairs(GLOBAL const uint32_t *base, vi index, vu *first, vu *second) {
#if LANES == 1
    *first = base[index];
    *second = base[index + 1];
#else
    LANE_TYPE(uint64_t, lane_pairs);
    lane_pairs pairs = 0;
    for (int lane = 0; lane < LANES; lane++) {
        uint64_t pair;
        __builtin_memcpy(&pair, base + (uint32_t)index[lane], sizeof pair);
        pairs[lane] = pair;
    }
    *first = CONVERT(pairs, vu);
    *second = CONVERT(pairs >> 32, vu);
#endif
}

LANE_FUNCTION vf to_float(vi value) { return CONVERT(value, vf); }
LANE_FUNCTION vi to_int(vf value) { return CONVERT(value, vi); } // towards zero; must be in range

LANE_FUNCTION vf choose_f(vmask mask, vf yes, vf no) { return bits_float(choose_i(mask, float_bits(yes), float_bits(no))); }
// choose_i, for a result that goes back where `kept` came from. Left to itself, clang would use AVX2's
// masked store, which is very slow on AMD's processors.
LANE_FUNCTION vi replace_i(vi kept, vmask mask, vi value) {
    vi chosen = choose_i(mask, value, kept);
#if LANES == 8
    __asm__("" : "+x"(chosen));
#endif
    return chosen;
}
LANE_FUNCTION void replace_f(vf *kept, vmask mask, vf value) { *kept = bits_float(replace_i(float_bits(*kept), mask, float_bits(value))); }
LANE_FUNCTION bool all_lanes(vmask mask) { return !any_lane(mask == 0); }

// With a NaN on either side, min_f and max_f give `b`; so clamp_f turns a NaN into `low`.
LANE_FUNCTION vf min_f(vf a, vf b) { return choose_f(a < b, a, b); }
LANE_FUNCTION vf max_f(vf a, vf b) { return choose_f(a > b, a, b); }
LANE_FUNCTION vf clamp_f(vf value, vf low, vf high) { return min_f(max_f(value, low), high); }
LANE_FUNCTION vf saturate_f(vf value) { return clamp_f(value, 0.0f, 1.0f); }
LANE_FUNCTION vf abs_f(vf value) { return bits_float(float_bits(value) & 0x7fffffff); }
LANE_FUNCTION vf mix_f(vf a, vf b, vf share_of_b) { return a + (b - a) * share_of_b; }

// a * b + c, where a * b needs no rounding. Only then may some targets fuse the two steps.
#if defined(__FMA__) && LANES > 1
LANE_FUNCTION vf add_exact_product(vf c, vf a, vf b) { return __builtin_elementwise_fma(a, b, c); }
#else
LANE_FUNCTION vf add_exact_product(vf c, vf a, vf b) { return a * b + c; }
#endif

LANE_FUNCTION vi min_i(vi a, vi b) { return choose_i(a < b, a, b); }
LANE_FUNCTION vi max_i(vi a, vi b) { return choose_i(a > b, a, b); }
LANE_FUNCTION vi clamp_i(vi value, vi low, vi high) { return min_i(max_i(value, low), high); }
LANE_FUNCTION vi abs_i(vi value) { return max_i(value, -value); }

// The product of the low halves plus that of the high halves, each a signed 16-bit number.
LANE_FUNCTION vi dot_halves(vu a, vu b) {
#if LANES > 1 && defined(__x86_64__)
    typedef int16_t halves __attribute__((vector_size(sizeof(vu))));
#if LANES == 16
    return (vi)__builtin_ia32_pmaddwd512((halves)a, (halves)b);
#elif LANES == 8
    return (vi)__builtin_ia32_pmaddwd256((halves)a, (halves)b);
#else
    return (vi)__builtin_ia32_pmaddwd128((halves)a, (halves)b);
#endif
#else
    return ((vi)(a << 16) >> 16) * ((vi)(b << 16) >> 16) + ((vi)a >> 16) * ((vi)b >> 16);
#endif
}
// clang-format on
