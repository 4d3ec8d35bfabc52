#pragma once

#include "world/edit.h"

// Gives the part of an item that lies in `nodes` its past value. A prop or road is restored if it lies
// there both now and in the past, wherever it exists; settings only with the whole world.
void restore_item(const land *land, item_key key, const any_item *past, rect nodes);
