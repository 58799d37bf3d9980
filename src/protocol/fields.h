/* The fields that a protocol refers to, and their values in the trial that is being resolved:
 * columns of its condition or manifest row, its variables, and its level. */
#pragma once

#include <glib.h>

/* The names whose values change during a phase, unless the trial has a field of that name. */
typedef enum {
    FRAME_VARIABLE_NONE,
    FRAME_VARIABLE_T,
    FRAME_VARIABLE_FRAME,
    FRAME_VARIABLE_MOUSE_X,
    FRAME_VARIABLE_MOUSE_Y,
    FRAME_VARIABLE_GAZE_X,
    FRAME_VARIABLE_GAZE_Y,
    FRAME_VARIABLE_VALUE,
    FRAME_VARIABLE_COUNT,
} FrameVariable;

typedef struct {
    double values[FRAME_VARIABLE_COUNT];
} FrameVariables;

enum { PROTOCOL_MAX_LISTED_FIELDS = 8 };

/* Case-folded names, ended by NULL. */
typedef const char *FieldList[PROTOCOL_MAX_LISTED_FIELDS + 1];

typedef struct {
    const char *name;             /* case-folded */
    const char *text;             /* borrowed; NULL if the trial has no such field */
    double number;                /* NAN unless the text is a number */
    bool depends_on_level;        /* `level` itself, or a variable computed from it */
    bool is_per_element;          /* it is bound to one element of an array or a sequence */
    bool is_missing;              /* a setting has needed it since `text` was set to NULL */
    FrameVariable frame_variable; /* what the name means while `text` is NULL */
    char number_text[32];         /* holds `text` after field_set_number */
} Field;

typedef struct FieldTable FieldTable;

FieldTable *field_table_new(void);
void field_table_free(FieldTable *table);

/* The field of that name in any letter case, which is added if it is new. Its address is stable. */
Field *field_table_intern(FieldTable *table, const char *name);

/* NULL if the protocol does not refer to it. */
const Field *field_table_find(const FieldTable *table, const char *folded_name);

/* The first field with `is_missing`, or NULL. */
const Field *field_table_find_missing(const FieldTable *table);

int field_table_count(const FieldTable *table);
Field *field_table_get(const FieldTable *table, int index);

/* `text` must stay valid while the field is in use. With NULL the field is undefined, except that
 * `pi` has its usual value. */
void field_set_text(Field *field, const char *text);

/* Rounds to the six significant digits that are logged, so that the log has the value used. */
void field_set_number(Field *field, double number);
