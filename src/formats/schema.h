/* Tables that describe the settings of a YAML file. config_check_settings checks a mapping's keys
 * against them, and formats/json_schema.h converts them for editors. */
#pragma once

typedef enum {
    SCALAR_NONE, /* the value cannot be a scalar */
    SCALAR_TEXT,
    SCALAR_NUMBER,
    SCALAR_INTEGER,
    SCALAR_BOOLEAN,
    SCALAR_LENGTH,
    SCALAR_DURATION,
    SCALAR_WORD, /* one of `words` */
} ScalarType;

typedef struct ValueSchema ValueSchema;

/* A table of these ends with {}. A name may occur twice, in different variants. */
typedef struct {
    const char *name;
    const ValueSchema *value;
    const char *description;
    const char *variants; /* those that have it, separated by spaces; NULL for all */
    bool is_required;     /* in those variants */
} SettingSchema;

/* A value may have any of the forms that are set. Lists of words end with NULL. */
struct ValueSchema {
    const char *name; /* of its definition in a JSON Schema; NULL to write it in place */

    /* A scalar. */
    ScalarType scalar;
    const char *const *words; /* for other types than SCALAR_WORD, values that are also allowed */
    double min, max;          /* of a number, unless they are equal */
    bool takes_fields;        /* or any text with a dollar sign */

    /* A list. */
    const ValueSchema *element;
    int min_count, max_count; /* 0 for no limit. Unless min_count > 1, one element is a list too */

    /* A mapping with fixed settings, which may depend on its variant. */
    const SettingSchema *settings;
    const char *variant_setting;     /* whose word is the variant; or else: */
    const char *const *variant_keys; /* each is the variant of a mapping that has that key */
    const char *default_variant;     /* may be NULL */

    /* Or a mapping whose keys are any texts, or one of `keys`. */
    const ValueSchema *entry;
    const char *const *keys;
};

/* Constants, without fields. */
extern const ValueSchema TEXT_SCHEMA, NUMBER_SCHEMA, COUNT_SCHEMA, BOOLEAN_SCHEMA, LENGTH_SCHEMA,
    DURATION_SCHEMA, TEXT_LIST_SCHEMA, NUMBER_LIST_SCHEMA;

/* The address of a constant, within a table. */
#define SCHEMA(...) (&(const ValueSchema){__VA_ARGS__})
#define WORD_SCHEMA(list) SCHEMA(.scalar = SCALAR_WORD, .words = (list))
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A `variant` of NULL has every setting. */
bool setting_is_in_variant(const SettingSchema *setting, const char *variant);

/* A new NULL-terminated array of the distinct keys that the mapping may have in that variant. */
const char **schema_list_keys(const ValueSchema *schema, const char *variant);
