/* The right answer of a condition or a manifest row, from the way its cell spells it. */
#pragma once

#include "base/error.h"

/* The top-level `keys`. */
typedef struct {
    const char *const *names; /* case-folded */
    const int *keys;
    int count;
} KeyMap;

/* The response that `text` names: by its own name, or by its key's in Linux or in PsychoPy. Other
 * text is only case-folded. With `is_target_column`, an empty cell is "none", as in PsychoPy. The
 * caller frees the result. */
char *target_normalize(KeyMap map, const char *text, bool is_target_column);

/* Whether a normalized target is a response, or asks for none. Without keys any target may be. */
bool target_is_known(KeyMap map, const char *target);
