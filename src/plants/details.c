// Solid pieces are simplified. Of leaves and blades, fewer are kept and those are made larger, after Cook,
// Halstead, Planck and Ryu, "Stochastic Simplification of Aggregate Detail" (2007). How much larger is
// then measured, by drawing the level beside the whole.
#include "plants/details.h"

#include "base/memory.h"

#include <math.h>

// A level is made for a model this wide on screen, and less.
static const float level_pixels[MAX_PLANT_DETAILS - 1] = {340.0f, 160.0f, 64.0f, 28.0f, 12.0f};

enum { MOST_TRIES = 4, MOST_LEAF_TRIANGLES = 48 };

// A few thin stems need more pictures, and finer ones, than a crown does to be measured as well.
typedef struct measure {
    int side, views;
} measure;

static const measure dense_measure = {72, 5};
static const measure sparse_measure = {128, 13};
#define SPARSE_COVERAGE 0.07f

#define ERROR_PIXELS 1.0f
#define SEAMS_SHOW_FROM_PIXELS 100.0f
#define THINNEST_TWIG_PIXELS 0.3f
#define BLADE_SEGMENT_PIXELS 40.0f
#define THINNED_BLADE_PIXELS 2.5f // wide
#define THINNED_CARD_SHARE 0.16f  // of the model, and between these many pixels long
#define SHORTEST_CARD_PIXELS 9.0f
#define LONGEST_CARD_PIXELS 26.0f
#define LEAST_KEPT 0.1f
#define LEAST_SAVING 0.15f
#define COVERAGE_TOLERANCE 0.01f

typedef enum piece_class { PIECE_SOLID, PIECE_CARD, PIECE_BLADE } piece_class;

// What is left of a piece in one level.
typedef struct remnant {
    mesh mesh;
    piece_class class;
    int segments;      // of a blade that becomes a ribbon, and then has no mesh
    float area_growth; // that makes up for what was thinned and simplified away
} remnant;

typedef struct detail_work {
    job *job;
    const meshopt_api *meshopt;
    const plant_look *looks;
    mesh_bounds bounds;
    measure measure;
    piece_list pieces;
    remnant *remnants; // a piece each
    bool has_leaves;
} detail_work;

static void work_free(detail_work *work) {
    for (int i = 0; work->remnants && i < work->pieces.count; i++) {
        mesh_free(&work->remnants[i].mesh);
    }
    memory_free(work->remnants);
    pieces_free(&work->pieces);
}

static piece_class class_of(const piece *piece, const plant_material *material) {
    if (material->wind == WIND_RIGID || piece->area_m2 <= 0.0f ||
        (material->alpha_cutoff == 0.0f && piece->mesh.index_count > 3 * MOST_LEAF_TRIANGLES)) {
        return PIECE_SOLID;
    }
    bool is_narrow = piece->length_m * piece->length_m > 7.0f * piece->area_m2;
    return is_narrow && material->alpha_cutoff == 0.0f ? PIECE_BLADE : PIECE_CARD;
}

// From 0 up to 1. Those under any bound are spread evenly over the numbers, starting with 0.
static float rank_of(uint32_t number) {
    return (float)(number * 0x9e3779b9u >> 8) * 0x1p-24f;
}

static float share_kept(const piece *piece, piece_class class, float pixels, float pixel_m) {
    float width_pixels = piece->area_m2 / piece->length_m / pixel_m;
    float card_share = piece->length_m / pixel_m /
                       CLAMP(THINNED_CARD_SHARE * pixels, SHORTEST_CARD_PIXELS, LONGEST_CARD_PIXELS);
    switch (class) {
    case PIECE_SOLID:
        return width_pixels > 3.0f * THINNEST_TWIG_PIXELS ? 1.0f : 0.0f; // its area goes all round it
    case PIECE_CARD:
        return CLAMP(card_share * card_share, LEAST_KEPT, 1.0f);
    default:
        return CLAMP(width_pixels / THINNED_BLADE_PIXELS, LEAST_KEPT, 1.0f);
    }
}

static bool reduce_piece(detail_work *work, const piece *piece, float rank, float pixels, remnant *left) {
    const plant_material *material = &work->looks[piece->mesh.vertices[0].material].material;
    float pixel_m = 2.0f * work->bounds.radius_m / pixels;
    mesh_free(&left->mesh);
    left->segments = 0;
    left->class = class_of(piece, material);
    work->has_leaves |= left->class != PIECE_SOLID;
    float kept = share_kept(piece, left->class, pixels, pixel_m);
    if (rank > 0.0f && rank >= kept) {
        return true;
    }
    if (left->class == PIECE_BLADE) {
        int segments = 1 + (int)(piece->length_m / pixel_m / BLADE_SEGMENT_PIXELS);
        left->segments = MIN(segments, (piece->mesh.index_count / 3 + 1) / 2);
        left->area_growth = 1.0f / kept;
        return true;
    }
    bool is_cut = material->alpha_cutoff > 0.0f;
    simplification wanted = {left->class == PIECE_SOLID ? 6 : 2, ERROR_PIXELS * pixel_m,
                             is_cut || pixels >= SEAMS_SHOW_FROM_PIXELS};
    if (!piece_simplify(work->job, work->meshopt, piece, wanted, &left->mesh)) {
        return false;
    }
    float area_m2 = 0.0f;
    for (int first = 0; first < left->mesh.index_count; first += 3) {
        area_m2 += length3(mesh_triangle_face_m2(&left->mesh, first));
    }
    left->area_growth = left->class == PIECE_SOLID ? 1.0f : fminf(piece->area_m2 / area_m2, 3.0f) / kept;
    return true;
}

static bool reduce_pieces(detail_work *work, float pixels) {
    uint32_t numbers[MAX_MODEL_MATERIALS] = {0};
    for (int i = 0; i < work->pieces.count; i++) {
        const piece *piece = &work->pieces.at[i];
        if (!reduce_piece(work, piece, rank_of(numbers[piece->mesh.vertices[0].material]++), pixels,
                          &work->remnants[i])) {
            return false;
        }
    }
    return true;
}

static void add_remnant(job *job, const piece *piece, const remnant *left, float gain, mesh *level) {
    int first = level->vertex_count;
    if (left->segments > 0) {
        piece_as_ribbon(job, piece, left->segments, left->area_growth * gain, level);
    }
    mesh_append(job, level, &left->mesh);
    float3 centre_m = 0.5f * (piece->foot_m + piece->tip_m);
    for (int i = first; left->class == PIECE_CARD && i < level->vertex_count; i++) {
        level->vertices[i].position_m =
            mix3(centre_m, level->vertices[i].position_m, sqrtf(left->area_growth * gain));
    }
}

static bool assemble(const detail_work *work, float gain, mesh *level) {
    level->vertex_count = level->index_count = 0;
    for (int i = 0; i < work->pieces.count; i++) {
        add_remnant(work->job, &work->pieces.at[i], &work->remnants[i], gain, level);
    }
    for (int i = 0; !work->has_leaves && i < level->vertex_count; i++) {
        level->vertices[i].position_m *= sqrtf(CLAMP(gain, 0.8f, 1.3f));
    }
    return job_ok(work->job);
}

// The share of the pixels in several views, mostly from near the ground. 0 after failing the job.
static float coverage_of(const detail_work *work, const mesh *mesh) {
    ON_EXIT(raster_free) raster raster = {mesh, work->looks, work->bounds, work->measure.side};
    raster.bounds.radius_m *= 1.15f; // for what has grown
    if (!raster_allocate(work->job, &raster)) {
        return 0.0f;
    }
    int views = work->measure.views;
    int covered = 0;
    for (int i = 0; i < views; i++) {
        impostor_view view =
            raster_view_from(((float)i + 0.3f) / views, 0.024f * (float)(i * 2 % views) / (float)views);
        covered += raster_draw(&raster, &view);
    }
    return (float)covered / (float)(views * raster.side * raster.side);
}

static bool fit_coverage(const detail_work *work, float wanted, mesh *level) {
    float gain = 1.0f;
    float response = 0.6f; // of the coverage to the gain, both in proportion
    float last_gain = 0.0f;
    float last_share = 0.0f;
    for (int try = 0; assemble(work, gain, level) && try < MOST_TRIES; try++) {
        float share = fmaxf(coverage_of(work, level), 1e-5f) / fmaxf(wanted, 1e-5f);
        if (fabsf(share - 1.0f) < COVERAGE_TOLERANCE || gain == last_gain) {
            break;
        }
        if (try > 0) {
            response = CLAMP((share - last_share) / (gain - last_gain) * gain / share, 0.2f, 1.2f);
        }
        last_gain = gain;
        last_share = share;
        gain = CLAMP(gain * (1.0f + (1.0f / share - 1.0f) / response), 0.3f, 3.0f);
    }
    return job_ok(work->job);
}

static void put_in_gpu_order(const meshopt_api *meshopt, mesh *mesh) {
    size_t index_count = (size_t)mesh->index_count;
    size_t vertex_count = (size_t)mesh->vertex_count;
    meshopt->meshopt_optimizeVertexCache(mesh->indices, mesh->indices, index_count, vertex_count);
    mesh->vertex_count = (int)meshopt->meshopt_optimizeVertexFetch(
        mesh->vertices, mesh->indices, index_count, mesh->vertices, vertex_count, sizeof *mesh->vertices);
}

bool details_make(job *job, const meshopt_api *meshopt, const mesh *whole, const plant_look *looks,
                  float impostor_pixels, detail_levels *levels) {
    ON_EXIT(work_free) detail_work work = {job, meshopt, looks, mesh_bounds_of(whole), dense_measure};
    mesh_append(job, &levels->meshes[levels->count++], whole);
    if (!pieces_find(job, meshopt, whole, &work.pieces) ||
        !(work.remnants = ALLOC(job, remnant, work.pieces.count))) {
        return false;
    }
    float wanted = coverage_of(&work, whole);
    if (wanted < SPARSE_COVERAGE) {
        work.measure = sparse_measure;
        wanted = coverage_of(&work, whole);
    }
    for (int i = 0; i < COUNT_OF(level_pixels) && level_pixels[i] > impostor_pixels; i++) {
        mesh *level = &levels->meshes[levels->count];
        if (!reduce_pieces(&work, level_pixels[i]) || !assemble(&work, 1.0f, level)) {
            return false;
        }
        if ((float)level->index_count <= (1.0f - LEAST_SAVING) * (float)level[-1].index_count) {
            levels->least_pixels[levels->count++ - 1] = level_pixels[i];
            fit_coverage(&work, wanted, level);
        }
    }
    levels->least_pixels[levels->count - 1] = impostor_pixels;
    for (int i = 0; job_ok(job) && i < levels->count; i++) {
        put_in_gpu_order(meshopt, &levels->meshes[i]);
    }
    return job_ok(job);
}

void details_free(detail_levels *levels) {
    for (int i = 0; i < MAX_PLANT_DETAILS; i++) {
        mesh_free(&levels->meshes[i]);
    }
}
