// A set's role and scale, from its name or else its colour.
#pragma once

#include "materials/naming.h"

// False if no word names a kind of ground.
bool role_of_words(const words *name, material_role *role);

// Sets the role, size, relief and why of a source whose maps are known. Reads the colour map only
// if the name gives no role.
bool guess_material(job *job, const words *name, material_source *source);

// Replaces the guessed size with a known one. `origin` completes "2 m ...".
void set_known_size(material_source *source, float size_m, const char *origin);
