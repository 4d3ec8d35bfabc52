#include "export/control_map.h"

#include "base/memory.h"

enum { BASE_SHIFT = 27, OVERLAY_SHIFT = 22, BLEND_SHIFT = 14 };

// The partner has its whole weight once it leads the next layer by this share of itself.
#define FULL_LEAD 0.5f

// The weights around each point under a binomial filter: in 256ths, so at most 65280.
static void smooth_layer(const ground_patch *patch, int layer, uint16_t *restrict line,
                         uint16_t *restrict smooth) {
    int stride = patch->stride;
    int width = patch->area.width;
    for (int y = 0; y < patch->area.height; y++) {
        const uint8_t *at = patch->weights + layer * patch->plane + y * stride - CONTROL_REACH;
        for (int x = 0; x < width + 2 * CONTROL_REACH; x++) {
            line[x] =
                at[x - 2 * stride] + 4 * (at[x - stride] + at[x + stride]) + 6 * at[x] + at[x + 2 * stride];
        }
        for (int x = 0; x < width; x++) {
            smooth[y * width + x] = line[x] + 4 * (line[x + 1] + line[x + 3]) + 6 * line[x + 2] + line[x + 4];
        }
    }
}

typedef struct layer_pair {
    int heaviest, partner; // the same where no other layer is near
    int partner_weight;    // of 255
} layer_pair;

// `nearby` is the point's smoothed weight of the first layer, and the next is `plane` further on.
static layer_pair choose_pair(const ground_patch *patch, int at, const uint16_t *nearby, int plane) {
    int heaviest = patch_strongest(patch, at);
    layer_pair pair = {heaviest, heaviest};
    int best = 0;
    int next = 0;
    for (int layer = 0; layer < patch->layer_count; layer++) {
        int weight = layer == heaviest ? 0 : nearby[layer * plane];
        next = MAX(next, MIN(weight, best));
        pair.partner = weight > best ? layer : pair.partner;
        best = MAX(best, weight);
    }
    if (best > 0) {
        float fade = MIN((float)(best - next) / (FULL_LEAD * (float)best), 1.0f);
        float partner = fade * (float)patch->weights[pair.partner * patch->plane + at];
        pair.partner_weight =
            (int)(255 * partner / (partner + (float)patch->weights[heaviest * patch->plane + at]) + 0.5f);
    }
    return pair;
}

static uint32_t word_of(layer_pair pair, const int *layer_ids) {
    uint32_t heaviest = layer_ids[pair.heaviest];
    uint32_t partner = layer_ids[pair.partner];
    uint32_t blend = partner >= heaviest ? pair.partner_weight : 255 - pair.partner_weight;
    return MIN(heaviest, partner) << BASE_SHIFT | MAX(heaviest, partner) << OVERLAY_SHIFT |
           blend << BLEND_SHIFT;
}

bool control_words_choose(job *job, const ground_patch *patch, const int *layer_ids, uint32_t *words) {
    int width = patch->area.width;
    int plane = width * patch->area.height;
    SCOPED uint16_t *line = ALLOC(job, uint16_t, width + 2 * CONTROL_REACH);
    SCOPED uint16_t *nearby = ALLOC(job, uint16_t, plane * patch->layer_count);
    if (!line || !nearby) {
        return false;
    }
    for (int layer = 0; layer < patch->layer_count; layer++) {
        smooth_layer(patch, layer, line, nearby + layer * plane);
    }
    for (int y = 0; y < patch->area.height; y++) {
        for (int x = 0; x < width; x++) {
            int at = y * patch->stride + x;
            layer_pair pair = choose_pair(patch, at, nearby + y * width + x, plane);
            words[y * width + x] = word_of(pair, layer_ids) | (patch->holes[at] ? CONTROL_HOLE : 0);
            for (int layer = 0; layer < patch->layer_count; layer++) {
                patch->weights[layer * patch->plane + at] = 0;
            }
            patch->weights[pair.partner * patch->plane + at] = (uint8_t)pair.partner_weight;
            patch->weights[pair.heaviest * patch->plane + at] = (uint8_t)(255 - pair.partner_weight);
        }
    }
    return true;
}
