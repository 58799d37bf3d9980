/* A protocol's `variables`: fields that are drawn at random, or computed, for each trial. */
#pragma once

#include "base/json.h"
#include "protocol/setting.h"
#include "protocol/value_list.h"

#include <stdint.h>

enum { PROTOCOL_MAX_VARIABLES = 256, VARIABLE_MAX_SAMPLE_COUNT = 1000 };

typedef enum {
    VARIABLE_UNIFORM,
    VARIABLE_NORMAL,
    VARIABLE_INTEGER,
    VARIABLE_CHOICE,
    VARIABLE_SAMPLE,
    VARIABLE_SELECT,
    VARIABLE_COMPUTED,
} VariableKind;

/* An element of a sample that is set afterward. */
typedef struct {
    NumberSetting index;
    TextSetting value;
} Replacement;

typedef struct {
    VariableKind kind;
    const char *location;
    Field *field;
    /* uniform, integer: min, max; normal: mean, SD; sample: the count; select: the index */
    NumberSetting parameters[2];
    ValueList values; /* a computed variable has one */
    ValueList excluded;
    bool is_without_replacement; /* across trials: each value comes once in each cycle */
    Replacement *replacements;
    int replacement_count;
} Variable;

typedef struct {
    Variable *variables; /* in the file's order; each may use those before it */
    int count;
    GString **texts; /* [count]: holds the current value of each that is not a number */
} VariableList;

void variables_clear(VariableList *list);

/* NULL if none has that folded name. */
const Variable *variables_find(const VariableList *list, const char *name);

static inline bool variable_is_computed(const Variable *variable)
{
    return variable->kind == VARIABLE_COMPUTED || variable->kind == VARIABLE_SELECT;
}

/* How uniform and integer variables are drawn. The ends serve to check a protocol. */
typedef enum { DRAW_AT_RANDOM, DRAW_MINIMUM, DRAW_MAXIMUM } DrawMode;

typedef struct {
    uint64_t seed; /* of the slot */
    DrawMode mode;
    /* For variables without replacement. */
    uint64_t session_seed;
    int slot_index;
    const json_t *pinned; /* texts by name, which take the place of a draw; or NULL */
} VariableDraw;

/* Sets the field of every variable, from `draw` and its name alone, except those that depend on
 * the level. */
bool variables_draw(const VariableList *list, VariableDraw draw, GError **error);

/* Evaluates the computed variables again, after a change to the level or to a drawn one. Without a
 * level, those that depend on it stay undefined. */
bool variables_update(const VariableList *list, bool has_level, GError **error);
