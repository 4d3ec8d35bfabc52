// Every file that a model names is found and read here, and never by Assimp itself.
#pragma once

#include "formats/model.h"

#include <assimp/cfileio.h>

enum { MODEL_FILE_MAX_BYTES = 1 << 30 };

typedef struct model_files {
    struct aiFileIO io;
    job *job;
    const char *model;        // its path
    digest *key;              // takes in what is read
    path missing;             // the first file that was asked for and not found
    struct open_file *opened; // a list of all, since Assimp leaves some open when it fails
} model_files;

// Assimp is then given the model's base name, and `files->io`.
void model_files_begin(model_files *files, job *job, const char *model, digest *key);
void model_files_end(model_files *files);

// Reads a picture by what the model calls it, which may be a path on its author's machine.
bool model_files_picture(const model_files *files, const char *written, model_picture *picture);
