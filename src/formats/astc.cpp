#include "formats/astc.h"

#include <astcenc.h>

#define CALL(function) reinterpret_cast<decltype(&(function))>(api->function)

static const char *explain(const astc_api *api, astcenc_error status) {
    return status == ASTCENC_SUCCESS ? nullptr : CALL(astcenc_get_error_string)(status);
}

const char *astc_open(const astc_api *api, knoll_quality quality, bool is_srgb, astc_encoder **encoder) {
    const float efforts[] = {ASTCENC_PRE_FASTEST, ASTCENC_PRE_MEDIUM, ASTCENC_PRE_THOROUGH};
    astcenc_config config;
    astcenc_error status =
        CALL(astcenc_config_init)(is_srgb ? ASTCENC_PRF_LDR_SRGB : ASTCENC_PRF_LDR, 4, 4, 1, efforts[quality],
                                  ASTCENC_FLG_SELF_DECOMPRESS_ONLY, &config);
    if (status == ASTCENC_SUCCESS) {
        status = CALL(astcenc_context_alloc)(&config, 1, encoder);
    }
    return explain(api, status);
}

const char *astc_encode(const astc_api *api, astc_encoder *encoder, knoll_pixels pixels, uint8_t *blocks,
                        size_t size) {
    void *slice = const_cast<uint8_t *>(pixels.rgba);
    astcenc_image image = {unsigned(pixels.width), unsigned(pixels.height), 1, ASTCENC_TYPE_U8, &slice};
    const astcenc_swizzle swizzle = {ASTCENC_SWZ_R, ASTCENC_SWZ_G, ASTCENC_SWZ_B, ASTCENC_SWZ_A};
    astcenc_error status = CALL(astcenc_compress_image)(encoder, &image, &swizzle, blocks, size, 0);
    CALL(astcenc_compress_reset)(encoder);
    return explain(api, status);
}

void astc_close(const astc_api *api, astc_encoder *encoder) {
    if (encoder) {
        CALL(astcenc_context_free)(encoder);
    }
}
