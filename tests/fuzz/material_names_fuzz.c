// Any file name gives a plain material name.
#include "materials/guess.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    path file_name = path_format("%.*s", (int)size, size ? (const char *)data : "");
    file_meaning meaning = file_meaning_of(file_name.text, size % 2);
    material_role role = ROLE_ROCK;
    role_of_words(&meaning.set, &role);
    char name[MATERIAL_NAME_SIZE];
    plain_name(&meaning.set, role_names[role], name);
    if (name[0] < 'a' || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")] != '\0') {
        abort();
    }
    return 0;
}
