#include "analysis/field_check.h"

#include "analysis/selection.h"
#include "base/log.h"
#include "base/suggestion.h"
#include "base/text.h"
#include "protocol/parse_analyses.h"
#include "store/stimuli.h"
#include "store/trial_columns.h"

#include <string.h>

typedef struct {
    GPtrArray *names;    /* folded; NULL-terminated once it is complete */
    GPtrArray *prefixes; /* of the columns that are made for items and phases */
    bool is_complete;    /* no session can have other fields */
} KnownFields;

static void add_name(GPtrArray *list, const char *start, const char *end)
{
    g_autofree char *name = g_strconcat(start, end, NULL);
    g_ptr_array_add(list, text_fold(name));
}

static void add_response_columns(KnownFields *self, const ResponseSpec *response)
{
    static const char *const suffixes[] = {"",       "_rt_ms", "_target",   "_correct",
                                           "_value", "_error", "_error_px", "_x_px",
                                           "_y_px",  "_start", "_count",    "_duration_ms"};
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
        add_name(self->names, response->name, suffixes[i]);
    for (int i = 0; i < response->choice_count; i++)
        g_ptr_array_add(self->names, g_strdup_printf("%s_%s_total_ms", response->name,
                                                     response->choices[i].name));
}

static void add_trial_columns(KnownFields *self, const Protocol *protocol)
{
    for (int i = 0; i < protocol->trial_kind_count; i++) {
        const TrialKind *kind = &protocol->trial_kinds[i];
        for (int response = 0; response < kind->response_count; response++)
            add_response_columns(self, &kind->responses[response].spec);
        for (const PhaseSpec *phase = kind->phases; phase < kind->phases + kind->phase_count;
             phase++) {
            add_name(self->prefixes, phase->name, "_shown_");
            self->is_complete &= !phase->name_setting.source.template;
        }
    }
    for (int i = 0; i < OUTCOME_COUNT; i++)
        add_name(self->prefixes, protocol->feedback[i].name, "_shown_");
    for (const Item *item = protocol->items; item < protocol->items + protocol->item_count; item++)
        add_name(self->prefixes, item->name, item->array || item->sequence ? "_" : "_shown_");
    for (int i = 0; i < protocol->variables.count; i++)
        add_name(self->names, protocol->variables.variables[i].field->name, "");
    for (int i = 0; i < protocol->response_count; i++)
        add_name(self->names, "key_", protocol->responses[i]);
}

static void add_session_columns(KnownFields *self, const SessionSpec *spec, Study *study)
{
    int64_t set = study && !spec->conditions ? stimuli_find_set(study, spec->set) : 0;
    self->is_complete &= !spec->external.argv && (spec->conditions || set);
    g_autoptr(json_t) columns = set ? stimuli_list_columns(study, set) : NULL;
    for (size_t i = 0; i < json_array_size(columns); i++)
        add_name(self->names, json_string_value(json_array_get(columns, i)), "");
    if (spec->conditions)
        for (const char *const *name = conditions_get_columns(spec->conditions); *name; name++)
            add_name(self->names, *name, "");
}

static void list_known_fields(KnownFields *self, const Protocol *protocol, Study *study)
{
    static const char *const design_fields[] = {SESSIONS_FIELD,    "first_trial", "trial_number",
                                                "observer_number", "block",       "element_seed",
                                                "target_text"};
    for (int i = 0; i < protocol->session_count; i++)
        if (i == 0 || protocol->sessions[i].location != protocol->sessions[i - 1].location)
            add_session_columns(self, &protocol->sessions[i], study);
    add_trial_columns(self, protocol);
    for (size_t i = 0; i < G_N_ELEMENTS(design_fields); i++)
        add_name(self->names, design_fields[i], "");
    for (size_t i = 0; i < TRIAL_COLUMN_COUNT; i++)
        add_name(self->names, TRIAL_COLUMNS[i].name, "");
    g_ptr_array_add(self->names, NULL);
}

static bool is_known(const KnownFields *self, const char *name)
{
    /* The export adds these where two columns would have one name. */
    static const char *const qualifiers[] = {"", "log_", "variable_", "manifest_", "response_"};
    for (size_t i = 0; i < G_N_ELEMENTS(qualifiers); i++)
        if (g_str_has_prefix(name, qualifiers[i]) &&
            g_strv_contains((const char *const *)self->names->pdata, name + strlen(qualifiers[i])))
            return true;
    for (unsigned i = 0; i < self->prefixes->len; i++)
        if (g_str_has_prefix(name, self->prefixes->pdata[i]))
            return true;
    return false;
}

/* `name` may be NULL. */
static bool check_name(const KnownFields *self, ConfigNode analysis, const char *setting,
                       const char *name, GError **error)
{
    if (!name || is_known(self, name))
        return true;
    g_autofree char *message = g_strdup_printf(
        "%s: '%s' names '%s'%s, which is no column, variable or response of the protocol",
        config_get_location(config_get_member(analysis, setting)), setting, name,
        suggestion_format(name, (const char *const *)self->names->pdata));
    if (self->is_complete)
        return fail_with_code(error, ERROR_NOT_FOUND, "%s", message);
    log_warning("%s. A manifest or an external program must supply it.", message);
    return true;
}

static bool check_analysis(const KnownFields *self, const AnalysisSpec *spec, ConfigNode node,
                           GError **error)
{
    for (const char *const *field = spec->by; *field; field++)
        if (!check_name(self, node, "by", *field, error))
            return false;
    for (int i = 0; i < spec->filter_count; i++)
        if (!check_name(self, node, "where", spec->filters[i].field, error))
            return false;
    return check_name(self, node, "response", spec->response, error) &&
           check_name(self, node, "level", spec->level, error) &&
           check_name(self, node, "rating", spec->rating, error) &&
           check_name(self, node, "signal", spec->signal_filter.field, error) &&
           (g_strcmp0(spec->reference, "none") == 0 ||
            check_name(self, node, "reference", spec->reference, error));
}

bool analyses_check_fields(const Protocol *protocol, Study *study, GError **error)
{
    ConfigNode root = config_get_root(protocol->document);
    g_autoptr(AnalysisList) list = parse_analyses(root);
    if (!list)
        return true;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) prefixes = g_ptr_array_new_with_free_func(g_free);
    KnownFields known = {.names = names, .prefixes = prefixes, .is_complete = true};
    list_known_fields(&known, protocol, study);
    for (unsigned i = 0; i < list->specs->len; i++)
        if (!check_analysis(&known, &g_array_index(list->specs, AnalysisSpec, i),
                            config_get_item(config_get_member(root, "analyses"), (int)i), error))
            return false;
    return true;
}
