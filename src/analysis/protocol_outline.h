/* What the analyses need to know of a protocol as a whole: its responses, and what its fields mean.
 * As in session_design.h, only the settings concerned are read from the stored text. */
#pragma once

#include "formats/config.h"

typedef enum { GIVES_CHOICE, GIVES_NUMBER, GIVES_HOLDS, GIVES_TEXT } ResponseValueKind;

typedef struct {
    const char *name;
    ResponseValueKind kind;
    double period; /* of a circular number; otherwise 0 */
    bool is_by_keys, is_logarithmic, has_own_target;
    GPtrArray *choices; /* its keys or items: case-folded, in the protocol's order */
} ResponseOutline;

typedef struct {
    ConfigDocument *document; /* NULL if the text is not YAML */
    GArray *responses;        /* ResponseOutline, in the order of their phases */
    bool has_noise;

    /* Private. */
    GHashTable *field_uses;
    GStringChunk *strings;
} ProtocolOutline;

ProtocolOutline *protocol_outline_new(const char *protocol_text);
void protocol_outline_free(ProtocolOutline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProtocolOutline, protocol_outline_free)

/* NULL if there is none of that name. */
const ResponseOutline *protocol_outline_find_response(const ProtocolOutline *outline,
                                                      const char *name);

/* The one whose value is in the column `response`: the unnamed one, or else the first with a
 * target of its own, or else the first. NULL if there is none. */
const ResponseOutline *protocol_outline_get_main_response(const ProtocolOutline *outline);

/* The setting whose whole value is a field, as in `sigma: $size deg`. */
typedef struct {
    const char *setting; /* NULL if there is none */
    const char *unit;    /* NULL if it has none */
} FieldUse;

FieldUse protocol_outline_get_field_use(const ProtocolOutline *outline, const char *field);

/* The unit of a setting whose values are bare numbers, or NULL. */
const char *setting_get_implicit_unit(const char *setting, bool is_sound);

/* Whether a value is one field with at most a unit, as "$size deg". Then it sets both to new texts;
 * the field is case-folded, and the unit may be empty. */
bool setting_split_field(const char *value, char **field, char **unit);
