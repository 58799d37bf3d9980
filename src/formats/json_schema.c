#include "formats/json_schema.h"

#include "base/units.h"

/* A text that YAML does not read as a number, such as 1e-3 or "0,5". */
#define NUMBER_PATTERN "^[-+−]?[0-9.,]+([eE][-+]?[0-9]+)?"

/* A schema whose JSON object exists, and is still to be filled. */
typedef struct {
    const ValueSchema *schema;
    json_t *object;
} PendingSchema;

typedef struct {
    json_t *definitions;
    GArray *pending; /* PendingSchema */
} Converter;

/* A new object, which is filled later or refers to a definition. */
static json_t *add_value(const Converter *self, const ValueSchema *schema)
{
    if (!schema->name || !json_object_get(self->definitions, schema->name)) {
        PendingSchema pending = {.schema = schema, .object = json_object()};
        g_array_append_val(self->pending, pending);
        if (!schema->name)
            return pending.object;
        json_object_set_new(self->definitions, schema->name, pending.object);
    }
    return json_pack("{ss+}", "$ref", "#/definitions/", schema->name);
}

static json_t *list_words(const char *const *words)
{
    json_t *list = json_array();
    for (; *words; words++)
        json_array_append_new(list, json_string(*words));
    return list;
}

/* YAML reads some words as numbers or truth values. */
static json_t *describe_words(const char *const *words)
{
    json_t *values = json_array();
    for (; *words; words++) {
        json_t *literal = json_loads(*words, JSON_DECODE_ANY, NULL);
        json_array_append_new(values, literal ? literal : json_string(*words));
    }
    return json_pack("{so}", "enum", values);
}

/* Zero needs no unit. */
static json_t *describe_quantity(const Unit *units, const char *suffix_pattern)
{
    g_autoptr(GString) pattern = g_string_new(NUMBER_PATTERN "\\s*(");
    for (const Unit *unit = units; unit->name; unit++)
        g_string_append_printf(pattern, "%s%s", unit == units ? "" : "|", unit->name);
    g_string_append_printf(pattern, ")%s$", suffix_pattern);
    return json_pack("{s[ss] ss si si}", "type", "string", "number", "pattern", pattern->str,
                     "minimum", 0, "maximum", 0);
}

static json_t *describe_number(const ValueSchema *schema)
{
    json_t *object =
        json_pack("{s[ss] ss}", "type", schema->scalar == SCALAR_INTEGER ? "integer" : "number",
                  "string", "pattern", NUMBER_PATTERN "\\s*(%|Hz)?$");
    if (schema->min < schema->max) {
        json_object_set_new(object, "minimum", json_real(schema->min));
        json_object_set_new(object, "maximum", json_real(schema->max));
    }
    return object;
}

static json_t *describe_scalar(const ValueSchema *schema)
{
    switch (schema->scalar) {
    case SCALAR_TEXT:
        return json_pack("{s[sss]}", "type", "string", "number", "boolean");
    case SCALAR_NUMBER:
    case SCALAR_INTEGER:
        return describe_number(schema);
    case SCALAR_BOOLEAN:
        return describe_words(WORDS("true", "false", "yes", "no", "on", "off", "1", "0"));
    case SCALAR_LENGTH:
        return describe_quantity(LENGTH_UNITS, "(/s)?");
    case SCALAR_DURATION:
        return describe_quantity(DURATION_UNITS, "");
    default:
        return NULL;
    }
}

static json_t *describe_list(const Converter *self, const ValueSchema *schema)
{
    json_t *object =
        json_pack("{ss so}", "type", "array", "items", add_value(self, schema->element));
    if (schema->min_count)
        json_object_set_new(object, "minItems", json_integer(schema->min_count));
    if (schema->max_count)
        json_object_set_new(object, "maxItems", json_integer(schema->max_count));
    return object;
}

static json_t *list_required(const ValueSchema *schema, const char *variant)
{
    json_t *names = json_array();
    for (const SettingSchema *setting = schema->settings; setting->name; setting++)
        if (setting->is_required && !setting->variants == !variant &&
            setting_is_in_variant(setting, variant))
            json_array_append_new(names, json_string(setting->name));
    return names;
}

static const char *const *list_variants(const ValueSchema *schema)
{
    for (const SettingSchema *setting = schema->settings; setting->name; setting++)
        if (g_strcmp0(setting->name, schema->variant_setting) == 0)
            return setting->value->words;
    return schema->variant_keys;
}

/* Takes ownership of `condition`. */
static json_t *describe_variant(const ValueSchema *schema, const char *variant, json_t *condition)
{
    g_autofree const char **keys = schema_list_keys(schema, variant);
    return json_pack("{so s{s{so} so}}", "if", condition, "then", "propertyNames", "enum",
                     list_words(keys), "required", list_required(schema, variant));
}

static json_t *describe_variants(const ValueSchema *schema)
{
    json_t *rules = json_array();
    const char *selector = schema->variant_setting;
    const char *const *variants = list_variants(schema);
    for (const char *const *variant = variants; *variant; variant++) {
        json_t *condition = json_pack("{s[s]}", "required", selector ? selector : *variant);
        if (selector)
            json_object_set_new(condition, "properties",
                                json_pack("{s{ss}}", selector, "const", *variant));
        json_array_append_new(rules, describe_variant(schema, *variant, condition));
    }
    if (schema->default_variant) {
        json_t *has_no_selector = json_pack("{s{s{so}}}", "propertyNames", "not", "enum",
                                            list_words(selector ? WORDS(selector) : variants));
        json_array_append_new(rules,
                              describe_variant(schema, schema->default_variant, has_no_selector));
    }
    return rules;
}

static json_t *describe_settings(const Converter *self, const ValueSchema *schema)
{
    json_t *properties = json_object();
    for (const SettingSchema *setting = schema->settings; setting->name; setting++) {
        /* Draft 7 ignores a description beside a reference. */
        if (!json_object_get(properties, setting->name))
            json_object_set_new(
                properties, setting->name,
                json_pack("{ss s[]}", "description", setting->description, "anyOf"));
        json_array_append_new(json_object_get(json_object_get(properties, setting->name), "anyOf"),
                              add_value(self, setting->value));
    }
    json_t *object =
        json_pack("{ss so sb so}", "type", "object", "properties", properties,
                  "additionalProperties", false, "required", list_required(schema, NULL));
    if (list_variants(schema))
        json_object_set_new(object, "allOf", describe_variants(schema));
    return object;
}

static json_t *describe_entries(const Converter *self, const ValueSchema *schema)
{
    if (!schema->keys)
        return json_pack("{ss so}", "type", "object", "additionalProperties",
                         add_value(self, schema->entry));
    json_t *properties = json_object();
    for (const char *const *key = schema->keys; *key; key++)
        json_object_set_new(properties, *key, add_value(self, schema->entry));
    return json_pack("{ss so sb}", "type", "object", "properties", properties,
                     "additionalProperties", false);
}

static void fill_object(const Converter *self, PendingSchema pending)
{
    const ValueSchema *schema = pending.schema;
    g_autoptr(json_t) forms = json_array();
    if (schema->words)
        json_array_append_new(forms, describe_words(schema->words));
    if (schema->scalar != SCALAR_NONE && schema->scalar != SCALAR_WORD)
        json_array_append_new(forms, describe_scalar(schema));
    if (schema->takes_fields)
        json_array_append_new(forms, json_pack("{ss ss}", "type", "string", "pattern", "\\$"));
    if (schema->element)
        json_array_append_new(forms, describe_list(self, schema));
    if (schema->element && schema->min_count <= 1)
        json_array_append_new(forms, add_value(self, schema->element));
    if (schema->settings)
        json_array_append_new(forms, describe_settings(self, schema));
    if (schema->entry)
        json_array_append_new(forms, describe_entries(self, schema));
    if (json_array_size(forms) == 1)
        json_object_update(pending.object, json_array_get(forms, 0));
    else
        json_object_set(pending.object, "anyOf", forms);
}

json_t *json_schema_build(const ValueSchema *root, const char *title)
{
    json_t *document =
        json_pack("{ss ss}", "$schema", "http://json-schema.org/draft-07/schema#", "title", title);
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(PendingSchema));
    Converter self = {.definitions = json_object(), .pending = pending};
    fill_object(&self, (PendingSchema){.schema = root, .object = document});
    for (unsigned i = 0; i < pending->len; i++)
        fill_object(&self, g_array_index(pending, PendingSchema, i));
    json_object_set_new(document, "definitions", self.definitions);
    return document;
}
