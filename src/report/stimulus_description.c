#include "report/stimulus_description.h"

#include "base/text.h"

enum { MAX_LISTED_VALUES = 8, MAX_LISTED_ITEMS = 8, MAX_DESCRIBED_ITEMS = 40 };

typedef struct {
    GString *text;
    const TrialList *trials;
    double degrees_per_px;
    bool is_sound; /* of the current item */
    GRegex *identifier;
    GPtrArray *expression_fields; /* that the current item's expressions use; owned */
} Describer;

static Describer create_describer(GString *text, const TrialList *trials, double degrees_per_px)
{
    return (Describer){.text = text,
                       .trials = trials,
                       .degrees_per_px = degrees_per_px,
                       .identifier = g_regex_new("[[:alpha:]_]\\w*", 0, 0, NULL),
                       .expression_fields = g_ptr_array_new_with_free_func(g_free)};
}

static void clear_describer(Describer *describer)
{
    g_regex_unref(describer->identifier);
    g_ptr_array_unref(describer->expression_fields);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Describer, clear_describer)

/* Settings that say what an item is, and the words for others whose names are terse. */
static const char *const KIND_NOUNS[][2] = {
    {"gabor", "a Gabor patch"},  {"grating", "a grating"},
    {"noise", "Gaussian noise"}, {"dot_field", "a random-dot kinematogram"},
    {"sound", "a sound"},        {},
};
static const char *const SETTING_NOUNS[][2] = {
    {"at", "position"},
    {"sigma", "envelope SD"},
    {"grain", "cell size"},
    {"dots", "dots at"},
    {"random_image", "a random image of the set"},
    {"luminance", "relative luminance"},
    {},
};

/* NULL if the table lacks the key. */
static const char *find_noun(const char *const table[][2], const char *key)
{
    for (int i = 0; table[i][0]; i++)
        if (g_str_equal(table[i][0], key))
            return table[i][1];
    return NULL;
}

static const char *get_separator(int index, int count, const char *conjunction)
{
    if (index == 0)
        return "";
    return index + 1 < count ? ", " : conjunction;
}

/* "8, 16 or 32", or a range. False if no trial has the field. */
static bool append_field_values(const Describer *self, const char *field)
{
    g_autoptr(GPtrArray) groups = trial_list_group_by_column(self->trials, field);
    int count = (int)groups->len;
    for (int i = 0; i < count && count <= MAX_LISTED_VALUES; i++)
        g_string_append_printf(self->text, "%s%s", get_separator(i, count, " or "),
                               trial_row_get_text(trial_list_get(groups->pdata[i], 0), field));
    if (count <= MAX_LISTED_VALUES)
        return count > 0;
    double min = NAN, max = NAN;
    if (text_parse_number(trial_row_get_text(trial_list_get(groups->pdata[0], 0), field), &min) &&
        text_parse_number(trial_row_get_text(trial_list_get(groups->pdata[count - 1], 0), field),
                          &max))
        g_string_append_printf(self->text, "from %.3g to %.3g", min, max);
    else
        g_string_append_printf(self->text, "one of %d", count);
    return true;
}

static void note_fields(const Describer *self, const char *expression)
{
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(self->identifier, expression, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_fetch(match, 0);
        g_autofree char *field = text_fold(word);
        if (trial_list_has_column(self->trials, field) &&
            !g_ptr_array_find_with_equal_func(self->expression_fields, field, g_str_equal, NULL))
            g_ptr_array_add(self->expression_fields, g_steal_pointer(&field));
    }
}

/* The values of the fields that were noted, which it then forgets. */
static void append_expression_fields(const Describer *self)
{
    for (unsigned i = 0; i < self->expression_fields->len; i++) {
        const char *field = self->expression_fields->pdata[i];
        g_string_append_printf(self->text, "%s%s was ", i ? ", and " : "; ", field);
        append_field_values(self, field);
    }
    g_ptr_array_set_size(self->expression_fields, 0);
}

static void append_scalar(const Describer *self, const char *value)
{
    g_autofree char *field = NULL, *unit = NULL;
    Length length = {};
    if (setting_split_field(value, &field, &unit) && append_field_values(self, field)) {
        g_string_append_printf(self->text, "%s%s", *unit ? " " : "", unit);
        return;
    }
    g_autoptr(GString) plain = g_string_new(value);
    if (strchr(value, '$'))
        note_fields(self, value);
    g_string_replace(plain, "${", "(", 0);
    g_string_replace(plain, "}", ")", 0);
    g_string_replace(plain, "$", "", 0);
    g_string_append(self->text, plain->str);
    if (length_parse(value, &length) && length.unit == LENGTH_PIXELS && length.amount != 0 &&
        !isnan(self->degrees_per_px))
        g_string_append_printf(self->text, " (%.3g deg)", length.amount * self->degrees_per_px);
}

/* NOLINTBEGIN(misc-no-recursion): the YAML loader limits the depth. */
static void append_settings(const Describer *self, ConfigNode mapping);

static void append_value(const Describer *self, ConfigNode node)
{
    if (config_is_mapping(node)) {
        g_string_append_c(self->text, '(');
        append_settings(self, node);
        g_string_append_c(self->text, ')');
    } else if (config_is_list(node)) {
        int count = config_count_items(node);
        for (int i = 0; i < MIN(count, MAX_LISTED_ITEMS); i++) {
            g_string_append(self->text, i ? "; " : "[");
            append_value(self, config_get_item(node, i));
        }
        if (count > MAX_LISTED_ITEMS)
            g_string_append_printf(self->text, "; %d in all", count);
        g_string_append(self->text, count ? "]" : "none");
    } else {
        append_scalar(self, config_get_text(node, ""));
    }
}

static void append_setting(const Describer *self, const char *key, ConfigNode value)
{
    const char *noun = find_noun(config_is_mapping(value) ? KIND_NOUNS : SETTING_NOUNS, key);
    g_autofree char *words = g_strdelimit(g_strdup(key), "_", ' ');
    g_string_append_printf(self->text, "%s ", noun ? noun : words);
    bool is_text = g_str_equal(key, "text") && !strchr(config_get_text(value, "$"), '$');
    g_string_append(self->text, is_text ? "“" : "");
    append_value(self, value);
    g_string_append(self->text, is_text ? "”" : "");
    const char *unit = setting_get_implicit_unit(key, self->is_sound);
    if (unit && !g_str_has_suffix(self->text->str, unit))
        g_string_append_printf(self->text, " %s", unit);
}

static void append_settings(const Describer *self, ConfigNode mapping)
{
    for (int i = 0; i < config_count_pairs(mapping); i++) {
        g_autofree char *key = text_fold(config_get_text(config_get_key_at(mapping, i), ""));
        g_string_append(self->text, i ? ", " : "");
        append_setting(self, key, config_get_value_at(mapping, i));
    }
}
/* NOLINTEND(misc-no-recursion) */

/* A field may name any item. */
static bool may_show_item(const Describer *self, ConfigNode phase, const char *item)
{
    ConfigNode shown = config_get_member(phase, "show");
    for (int i = 0; i < config_count_items(shown); i++) {
        const char *name = config_get_text(config_get_item(shown, i), "");
        g_autofree char *field = NULL, *unit = NULL;
        g_autoptr(TrialList) naming = setting_split_field(name, &field, &unit)
                                          ? trial_list_select(self->trials, field, item)
                                          : NULL;
        if (g_ascii_strcasecmp(name, item) == 0 || (naming && naming->len > 0))
            return true;
    }
    return false;
}

/* A new array of the names of the trials' phases that show the item. */
static GPtrArray *list_phases(const Describer *self, ConfigNode kinds, const char *item)
{
    GPtrArray *names = g_ptr_array_new();
    for (int i = 0; i < config_count_pairs(kinds); i++) {
        ConfigNode phases = config_get_value_at(kinds, i);
        for (int j = 0; j < config_count_items(phases); j++) {
            ConfigNode phase = config_get_item(phases, j);
            const char *name = config_get_text(config_get_member(phase, "name"), "");
            if (may_show_item(self, phase, item) &&
                !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
                g_ptr_array_add(names, (char *)name);
        }
    }
    return names;
}

static void append_item(Describer *self, const char *name, ConfigNode settings,
                        const GPtrArray *phases)
{
    g_string_append_printf(self->text, " “%s” (in ", name);
    for (int i = 0; i < (int)phases->len; i++)
        g_string_append_printf(self->text, "%s%s", get_separator(i, (int)phases->len, " and "),
                               (const char *)phases->pdata[i]);
    g_string_append(self->text, "): ");
    self->is_sound = config_get_member(settings, "sound").node != NULL;
    append_settings(self, settings);
    append_expression_fields(self);
    g_string_append_c(self->text, '.');
}

void stimulus_description_append_items(GString *text, const TrialList *trials,
                                       double degrees_per_px)
{
    ConfigDocument *document = trial_list_get(trials, 0)->design->outline->document;
    if (!document)
        return;
    ConfigNode root = config_get_root(document), items = config_get_member(root, "items");
    g_auto(Describer) describer = create_describer(text, trials, degrees_per_px);
    ConfigNode background = config_get_member(root, "background");
    g_string_append(text, config_is_mapping(background) || config_is_list(background)
                              ? "The background had the colour "
                              : "On a scale from black (0) to white (1), the background was ");
    if (background.node)
        append_value(&describer, background);
    else
        g_string_append(text, "0.5");
    g_string_append(text, ". Positions are right of and above the screen's centre.");
    int item_count = config_count_pairs(items);
    for (int i = 0; i < MIN(item_count, MAX_DESCRIBED_ITEMS); i++) {
        const char *name = config_get_text(config_get_key_at(items, i), "");
        g_autoptr(GPtrArray) phases =
            list_phases(&describer, config_get_member(root, "trials"), name);
        if (phases->len > 0)
            append_item(&describer, name, config_get_value_at(items, i), phases);
    }
    if (item_count > MAX_DESCRIBED_ITEMS)
        g_string_append_printf(text, " The protocol has %d more items.",
                               item_count - MAX_DESCRIBED_ITEMS);
}

void stimulus_description_append_duration(GString *text, const TrialList *trials, int phase)
{
    const SessionDesign *design = trial_list_get(trials, 0)->design;
    ConfigNode phases = session_design_get_phases(design);
    g_auto(Describer) describer = create_describer(text, trials, NAN);
    append_value(&describer, config_get_member(config_get_item(phases, phase), "duration"));
    append_expression_fields(&describer);
}

static void append_response(GString *text, const ResponseOutline *response)
{
    int count = (int)response->choices->len;
    if (response->kind == GIVES_TEXT) {
        g_string_append(text, "typed their answer");
    } else if (response->kind == GIVES_NUMBER) {
        g_string_append_printf(text, "set a value on a %s scale",
                               response->period > 0 ? "circular" : "graded");
    } else if (count == 0 || count > MAX_LISTED_VALUES) {
        g_string_append(text, "chose one of ");
        g_string_append_printf(text, count ? "%d responses" : "the items shown", count);
    } else {
        const char *action = response->is_by_keys ? "pressed a key for " : "pointed at ";
        g_string_append(text, response->kind == GIVES_HOLDS ? "held a key for " : action);
        for (int i = 0; i < count; i++)
            g_string_append_printf(text, "%s“%s”", get_separator(i, count, " or "),
                                   (const char *)response->choices->pdata[i]);
    }
}

void stimulus_description_append_responses(GString *text, const ProtocolOutline *outline)
{
    const GArray *responses = outline->responses;
    g_string_append(text, responses->len ? " Observers " : " Observers gave no response");
    for (unsigned i = 0; i < responses->len; i++) {
        const ResponseOutline *response = &g_array_index(responses, ResponseOutline, i);
        g_string_append(text, get_separator((int)i, (int)responses->len, ", and "));
        append_response(text, response);
        if (responses->len > 1)
            g_string_append_printf(text, " (%s)", response->name);
    }
    g_string_append_c(text, '.');
}
