#include "base/hash.h"
#include "base/memory.h"
#include "builtin/materials.h"
#include "kernels/grounds.h"
#include "kernels/run/cpu.h"
#include "materials/field.h"
#include "materials/materials.h"
#include "materials/seams.h"
#include "support/test.h"

enum { SIZE = 256, PLANES = 5 };

static void pack_all(job *job, material materials[ROLE_COUNT]) {
    material_source sources[ROLE_COUNT];
    for (material_role role = 0; role < ROLE_COUNT; role++) {
        sources[role] = material_builtin(role);
    }
    assert_job(job, materials_pack(job, sources, ROLE_COUNT, SIZE, materials));
}

// When the look changes on purpose, raise PACKER_VERSION along with this digest.
TEST(they_tile_at_natural_albedos_and_are_the_same_bytes_everywhere) {
    // Ranges of green reflectance that such ground has outdoors.
    static const float albedos[ROLE_COUNT][2] = {[ROLE_ROCK] = {0.12f, 0.35f}, [ROLE_GRASS] = {0.1f, 0.25f},
                                                 [ROLE_DIRT] = {0.08f, 0.25f}, [ROLE_MOSS] = {0.06f, 0.2f},
                                                 [ROLE_SAND] = {0.25f, 0.45f}, [ROLE_SNOW] = {0.7f, 0.9f},
                                                 [ROLE_PAVING] = {0.1f, 0.3f}};
    job job;
    job_begin(&job, NULL);
    material materials[ROLE_COUNT];
    pack_all(&job, materials);
    digest all = {0};
    for (material_role role = 0; role < ROLE_COUNT; role++) {
        material *material = &materials[role];
        assert_true(material->mean_albedo[1] > albedos[role][0] &&
                    material->mean_albedo[1] < albedos[role][1]);
        const image *pictures[] = {&material->colour, &material->surface};
        for (int i = 0; i < COUNT_OF(pictures); i++) {
            seam_measure seams;
            assert_job(&job, seams_measure(&job, pictures[i], &seams));
            assert_false(seams.visible);
            digest_add(&all, pictures[i]->pixels, SIZE * image_row_size(pictures[i]));
        }
        material_free(material);
    }
    assert_string_equal(digest_format(all).text, "808586544eb5ec85bf23241e313619bb");
}

TEST(each_is_as_deep_as_it_says) {
    job job;
    job_begin(&job, NULL);
    for (const builtin_material *builtin = builtin_materials; builtin < builtin_materials + ROLE_COUNT;
         builtin++) {
        SCOPED float (*planes)[SIZE * SIZE] = memory_alloc(&job, PLANES, sizeof *planes);
        builtin->paint(&(canvas){SIZE, {planes[0], planes[1], planes[2]}, planes[3], planes[4]});
        float relief_m = field_stretch(&(field){SIZE, SIZE, planes[3]}) * builtin->size_m;
        assert_float_equal(relief_m / builtin->relief_m, 1, 0.2f);
    }
}

TEST(every_instruction_set_paints_the_same_ground) {
    enum { SIDE = 32 };
    const kernel *grounds[] = {&kernel_ground_rock,   &kernel_ground_turf, &kernel_ground_dirt,
                               &kernel_ground_moss,   &kernel_ground_sand, &kernel_ground_snow,
                               &kernel_ground_cobbles};
    static float planes[ISA_COUNT][PLANES][SIDE * SIDE];
    for (int i = 0; i < COUNT_OF(grounds); i++) {
        for (instruction_set isa = ISA_BASELINE; isa <= cpu_best_instruction_set(); isa++) {
            kernel_launch launch = {grounds[i], &(ground_params){SIDE}, SIDE, SIDE};
            for (int plane = 0; plane < PLANES; plane++) {
                launch.buffers[plane].host = planes[isa][plane];
            }
            cpu_launch(isa, &launch);
            assert_memory_equal(planes[isa], planes[ISA_BASELINE], sizeof planes[isa]);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_tile_at_natural_albedos_and_are_the_same_bytes_everywhere),
        cmocka_unit_test(each_is_as_deep_as_it_says),
        cmocka_unit_test(every_instruction_set_paints_the_same_ground),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
