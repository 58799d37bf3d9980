/* Typed access to a YAML file that people edit.
 *
 * The first error is kept, with its file, line and column, and getters then return their defaults.
 * A reader therefore takes all its values and calls config_take_error once. Keys and words match in
 * any letter case. Returned text lives as long as the document. */
#pragma once

#include "base/error.h"
#include "base/units.h"
#include "formats/schema.h"

#include <stdint.h>

typedef struct ConfigDocument ConfigDocument;

/* A value in the file. `node` is NULL where the file gives none. */
typedef struct {
    ConfigDocument *document;
    struct yaml_node_s *node;
} ConfigNode;

/* `name` is for messages. Applies merge keys (`<<`). Fails on bad syntax, or past the limits of
 * formats/yaml_loader.h. */
ConfigDocument *config_parse(const char *name, const char *text, GError **error);
void config_free(ConfigDocument *document);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ConfigDocument, config_free)

ConfigNode config_get_root(ConfigDocument *document);
bool config_has_error(const ConfigDocument *document);

/* False, with the first error, if there was one; the document then forgets it. */
bool config_take_error(ConfigDocument *document, GError **error);

void config_reject(ConfigNode node, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* "file:line:column", for errors that show only later. */
const char *config_get_location(ConfigNode node);

bool config_is_mapping(ConfigNode node);
bool config_is_list(ConfigNode node);

/* A mapping's size, without any check; 0 for anything else. */
int config_count_pairs(ConfigNode mapping);

/* Whether the file has the key, but no value after it. */
bool config_is_empty(ConfigNode node);

/* Checks for a mapping without repeated keys, and returns its size. An absent mapping is an empty
 * one. */
int config_check_mapping(ConfigNode mapping);

/* Also checks that the schema has each key in that variant, and that no required one is missing. A
 * `variant` of NULL allows the keys of all. */
int config_check_settings(ConfigNode mapping, const ValueSchema *schema, const char *variant);

ConfigNode config_get_key_at(ConfigNode mapping, int index);
ConfigNode config_get_value_at(ConfigNode mapping, int index);
ConfigNode config_get_member(ConfigNode mapping, const char *key);
ConfigNode config_require_member(ConfigNode mapping, const char *key);

/* A single value counts as a list of one, and an absent one as empty. */
int config_count_items(ConfigNode list);
ConfigNode config_get_item(ConfigNode list, int index);

/* Rejects a list of more than `max_count` items, called `noun` in the message, and counts no
 * further. */
int config_count_limited(ConfigNode list, int max_count, const char *noun);

const char *config_get_text(ConfigNode node, const char *default_value);
/* Whether it is "" or '', which config_get_text rejects as it does a value that is left out. */
bool config_is_quoted_empty(ConfigNode node);
double config_get_number(ConfigNode node, double min, double max, double default_value);
int config_get_integer(ConfigNode node, int min, int max, int default_value);
bool config_get_boolean(ConfigNode node, bool default_value);
Duration config_get_duration(ConfigNode node, Duration default_value);
Length config_get_length(ConfigNode node, Length default_value);

/* The index of the value among the NULL-terminated `words`; 0 if absent. */
int config_get_choice(ConfigNode node, const char *const *words);
