// Each kind of plant has one jittered lattice over the whole world, which its species compete for. So
// trees keep their distance from other trees, and a point's plant depends on nothing but that point.
#include "plants/scatter.h"

#include "kernels/maths.h"
#include "kernels/noise.h"
#include "plants/edited_ground.h"
#include "plants/habitat.h"
#include "world/cave_query.h"

#include <math.h>

enum { MAX_POINTS_A_SIDE = 256 };

// A point wanders over this share of its square of the lattice; the rest keeps neighbours apart.
#define JITTER 0.72
// Sculpted walls are narrower than the grid that rules are read on. This is 50 degrees.
#define WALL_RISE 1.2f

typedef struct lattice {
    plant_kind kind;
    double spacing_m;
    int species[MAX_SPECIES], species_count;
    float crowding[MAX_SPECIES]; // the share of the points that each can take
    bool wades[MAX_SPECIES];     // its rules read the depth, so they decide about the sea
} lattice;

typedef struct spot {
    double x_m, z_m;
    uint32_t hash;
    int node; // north-west of it
    float east, south;
} spot;

static lattice lattice_of(const plant_header *header, plant_kind kind) {
    lattice made = {kind, INFINITY};
    for (int index = 0; index < header->rules.layer_count; index++) {
        if (header->species[index].kind == (int)kind) {
            made.species[made.species_count++] = index;
            made.spacing_m = MIN(made.spacing_m, header->species[index].spacing_m);
        }
    }
    made.spacing_m =
        MAX(made.spacing_m, (double)scatter_cell_side_m(scatter_tier_of(kind)) / MAX_POINTS_A_SIDE);
    for (int i = 0; i < made.species_count; i++) {
        float ratio = saturate((float)made.spacing_m / header->species[made.species[i]].spacing_m);
        made.crowding[i] = ratio * ratio;
        made.wades[i] = plant_rules_masks(&header->rules, made.species[i]) & MASK_BIT(MASK_DEPTH);
    }
    return made;
}

int scatter_capacity(const plant_library *library, scatter_tier tier) {
    int capacity = 0;
    for (plant_kind kind = 0; kind < PLANT_PROP; kind++) {
        lattice lattice = lattice_of(library->header, kind);
        if (scatter_tier_of(kind) == tier && lattice.species_count > 0) {
            int across = (int)(scatter_cell_side_m(tier) / lattice.spacing_m) + 2;
            capacity += across * across;
        }
    }
    return capacity;
}

// Four independent numbers from 0 up to 1, a different four for each `use`.
static float4 draws(uint32_t hash, uint32_t use) {
    float4 numbers;
    for (int draw = 0; draw < 4; draw++) {
        numbers[draw] = LANE(hash_unit(hash_cell((int32_t)hash, draw, use)), 0);
    }
    return numbers;
}

static float between_nodes(const float *values, const spot *spot) {
    const float *north = values + spot->node;
    const float *south = north + HABITAT_STRIDE;
    return (north[0] + (north[1] - north[0]) * spot->east) * (1.0f - spot->south) +
           (south[0] + (south[1] - south[0]) * spot->east) * spot->south;
}

typedef struct scattering {
    habitat habitat;
    painted_layers painted;
    plant_instance *plants;
    int count;
} scattering;

// The place in the lattice's list of the species that takes the spot, or -1. `vigour` is how well it does.
static int choose_species(const scattering *work, const lattice *lattice, const spot *spot, float draw,
                          float *vigour) {
    const habitat *habitat = &work->habitat;
    edited_surface surface;
    if (habitat->grid.is_edited) {
        surface = edited_surface_at(habitat->source->ground.land, &work->painted, spot->x_m, spot->z_m);
    }
    float vigours[MAX_SPECIES];
    float total = 0.0f;
    for (int i = 0; i < lattice->species_count; i++) {
        int index = lattice->species[i];
        float cover = between_nodes(habitat->cover[index], spot);
        float footing = between_nodes(habitat->footing[index], spot);
        vigours[i] = cover * footing;
        if (habitat->grid.is_edited) {
            vigours[i] =
                edited_vigour(&habitat->source->library->header->species[index], &surface, cover, footing);
        }
        total += vigours[i] * lattice->crowding[i];
    }
    draw *= MAX(total, 1.0f);
    for (int i = 0; i < lattice->species_count; i++) {
        draw -= vigours[i] * lattice->crowding[i];
        if (draw < 0.0f) {
            *vigour = vigours[i];
            return i;
        }
    }
    return -1;
}

static bool is_on_wall(const habitat *habitat, const spot *spot) {
    const double reach_m = 0.5;
    float east = habitat_height_m(habitat, spot->x_m + reach_m, spot->z_m) -
                 habitat_height_m(habitat, spot->x_m - reach_m, spot->z_m);
    float south = habitat_height_m(habitat, spot->x_m, spot->z_m + reach_m) -
                  habitat_height_m(habitat, spot->x_m, spot->z_m - reach_m);
    return sqrtf(east * east + south * south) > WALL_RISE * 2 * reach_m;
}

static bool has_ground(const habitat *habitat, plant_kind kind, bool wades, const spot *spot, float y_m) {
    const scatter_source *source = habitat->source;
    const knoll_mask_settings *masks = &source->ground.manifest->masks;
    double margin_m = scatter_tier_of(kind) == TIER_COVER ? 0.5 : 2.0;
    if ((masks->has_sea && !wades && y_m < masks->sea_level_m) ||
        habitat_is_hole(habitat, spot->x_m, spot->z_m)) {
        return false;
    }
    return !source->ground.land ||
           !(cave_is_mouth(source->ground.land, (point_m){spot->x_m, y_m, spot->z_m}, margin_m) ||
             (habitat->grid.is_edited && edited_height_m(source->ground.land, spot->x_m, spot->z_m) != 0.0f &&
              is_on_wall(habitat, spot)));
}

// Most plants are of the model that rules their drift, whose edges are frayed.
static uint32_t choose_model(const plant_species *species, const spot *spot) {
    float4 draw = draws(spot->hash, 3);
    double drift_m = MIN(0.7 * species->clump_size_m, 20.0 * species->spacing_m);
    vu drift = hash_cell((int32_t)(spot->x_m / drift_m + 0.6 * draw[X]),
                         (int32_t)(spot->z_m / drift_m + 0.6 * draw[Y]), species->seed);
    float pick = draw[Z] < 0.6f ? LANE(hash_unit(drift), 0) : draw[W];
    return (uint32_t)
        species->models[MIN((int)(pick * (float)species->model_count), species->model_count - 1)];
}

// A turn about Y, and then the shortest turn from Y to `up`.
static void set_rotation(int16_t rotation[4], float turns, float3 up) {
    float sine = LANE(sin_turns_f(0.5f * turns), 0);
    float cosine = LANE(cos_turns_f(0.5f * turns), 0);
    float3 half_way = unit3(up + UP);
    float4 quaternion = {half_way[Z] * cosine + half_way[X] * sine, half_way[Y] * sine,
                         half_way[Z] * sine - half_way[X] * cosine, half_way[Y] * cosine};
    for (int i = 0; i < 4; i++) {
        rotation[i] = (int16_t)(CLAMP(quaternion[i], -1.0f, 1.0f) * INT16_MAX);
    }
}

static plant_instance plant_at(const habitat *habitat, const plant_species *species, const spot *spot,
                               float y_m, float vigour) {
    float4 draw = draws(spot->hash, 2);
    // Plants are smaller at the edge of a stand. Most rocks are small.
    float size = species->kind == PLANT_ROCK ? draw[X] * draw[X] * draw[X] : 0.65f * draw[X] + 0.35f * vigour;
    plant_instance plant = {.scale = species->scale[0] + (species->scale[1] - species->scale[0]) * size,
                            .model = choose_model(species, spot),
                            .random = spot->hash};
    float3 downhill = {-between_nodes(habitat->rise_x, spot), 0.0f, -between_nodes(habitat->rise_z, spot)};
    float3 tilt = (float3){draw[Z] - 0.5f, 0.0f, draw[W] - 0.5f} * (0.07f + 0.25f * species->lean);
    set_rotation(plant.rotation, draw[Y], unit3(UP + downhill * species->lean + tilt));

    // Sunk until the downhill side of its foot meets the ground.
    float foot_m = 0.05f * plant.scale * habitat->source->library->models[plant.model].radius_m;
    y_m -= foot_m * MIN(length3(downhill), 2.0f) * (1.0f - species->lean);
    store3(plant.position_m, (float3){(float)spot->x_m, y_m, (float)spot->z_m});
    return plant;
}

static bool has_headroom(const scatter_source *source, const plant_instance *plant) {
    const float step_m = 2.0f;
    const plant_model *model = &source->library->models[plant->model];
    float height_m = MIN((model->low_m[1] + model->size_m[1]) * plant->scale, 60.0f);
    for (int step = 1; source->ground.land && (float)step * step_m < height_m; step++) {
        point_m point = {plant->position_m[0], plant->position_m[1] + (float)step * step_m,
                         plant->position_m[2]};
        if (cave_is_mouth(source->ground.land, point, 0.5 * step_m)) {
            return false;
        }
    }
    return true;
}

static void try_point(scattering *work, const lattice *lattice, int column, int row) {
    const habitat *habitat = &work->habitat;
    const manifest *manifest = habitat->source->ground.manifest;
    spot spot = {.hash = LANE(hash_cell(column, row, lattice->kind), 0)};
    if (spot.hash > UINT32_MAX - habitat->source->thinning) {
        return;
    }
    float4 draw = draws(spot.hash, 1);
    // Each row is slid along by its own amount, so that no columns line up.
    spot.x_m = (column + JITTER * draw[X] + draws((uint32_t)row, lattice->kind)[X]) * lattice->spacing_m;
    spot.z_m = (row + JITTER * draw[Y]) * lattice->spacing_m;
    double x = (spot.x_m - habitat->grid.west_m) / habitat->grid.step_x_m;
    double z = (spot.z_m - habitat->grid.north_m) / habitat->grid.step_z_m;
    // A plant's position is a float, which must not round up into the next cell.
    double side_m = HABITAT_STEPS * habitat->grid.step_z_m;
    if (x < 0 || z < 0 || (float)spot.x_m >= (float)(habitat->grid.west_m + side_m) ||
        (float)spot.z_m >= (float)(habitat->grid.north_m + side_m) ||
        spot.x_m > manifest_extent_x_m(manifest) || spot.z_m > manifest_extent_z_m(manifest)) {
        return;
    }
    spot.node = (int)z * HABITAT_STRIDE + (int)x;
    spot.east = (float)(x - (int)x);
    spot.south = (float)(z - (int)z);

    float vigour = 0.0f;
    int chosen = choose_species(work, lattice, &spot, draw[Z], &vigour);
    if (chosen < 0) {
        return;
    }
    float y_m = habitat_height_m(habitat, spot.x_m, spot.z_m);
    if (has_ground(habitat, lattice->kind, lattice->wades[chosen], &spot, y_m)) {
        const plant_species *species = &habitat->source->library->header->species[lattice->species[chosen]];
        work->plants[work->count] = plant_at(habitat, species, &spot, y_m, vigour);
        work->count += has_headroom(habitat->source, &work->plants[work->count]);
    }
}

static void fill_lattice(scattering *work, const lattice *lattice) {
    const habitat *habitat = &work->habitat;
    double side_m = HABITAT_STEPS * habitat->grid.step_z_m;
    int last_column = (int)((habitat->grid.west_m + side_m) / lattice->spacing_m);
    int last_row = (int)((habitat->grid.north_m + side_m) / lattice->spacing_m);
    for (int row = (int)(habitat->grid.north_m / lattice->spacing_m); row <= last_row; row++) {
        for (int column = (int)(habitat->grid.west_m / lattice->spacing_m) - 2; column <= last_column;
             column++) {
            try_point(work, lattice, column, row);
        }
    }
}

bool scatter_is_edited(const scatter_source *source, scatter_cell cell) {
    double side_m = scatter_cell_side_m(cell.tier);
    double reach_m = scatter_reach_m(cell.tier);
    return source->ground.land && edited_within(source->ground.land, cell.x * side_m - reach_m,
                                                cell.z * side_m - reach_m, side_m + 2 * reach_m);
}

int scatter_fill(const scatter_source *source, scatter_cell cell, plant_instance *plants) {
    const double farthest_m = MAX_COORDINATE_MM / 1000.0;
    double side_m = scatter_cell_side_m(cell.tier);
    if (cell.x < 0 || cell.z < 0 ||
        cell.x * side_m >= MIN(manifest_extent_x_m(source->ground.manifest), farthest_m) ||
        cell.z * side_m >= MIN(manifest_extent_z_m(source->ground.manifest), farthest_m) ||
        scatter_capacity(source->library, cell.tier) == 0) {
        return 0;
    }
    scattering work;
    work.painted = painted_layers_of(source);
    work.plants = plants;
    work.count = 0;
    habitat_grid grid = {cell.x * side_m, cell.z * side_m, side_m / HABITAT_STEPS, side_m / HABITAT_STEPS,
                         scatter_is_edited(source, cell)};
    if (!habitat_read(&work.habitat, source, cell.tier, grid)) {
        return -1;
    }
    for (plant_kind kind = 0; kind < PLANT_PROP; kind++) {
        lattice lattice = lattice_of(source->library->header, kind);
        if (scatter_tier_of(kind) == cell.tier && lattice.species_count > 0) {
            fill_lattice(&work, &lattice);
        }
    }
    return work.count;
}
