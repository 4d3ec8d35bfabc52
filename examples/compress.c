// Compresses a picture to BC7 with mips: compress IMAGE FILE.ktx2|FILE.dds
#include <knoll/knoll.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: compress IMAGE FILE\n", stderr);
        return 2;
    }
    knoll_compress_desc desc = knoll_compress_defaults();
    desc.quality = KNOLL_QUALITY_BEST;

    knoll_error error;
    if (!knoll_compress_file(&desc, argv[1], argv[2], &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    return 0;
}
