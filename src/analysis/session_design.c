#include "analysis/session_design.h"

#include "base/text.h"
#include "formats/config.h"
#include "store/session_log.h"

#include <string.h>

enum { MAX_SESSION_COUNT = 100000 };

struct SessionDesigns {
    GHashTable *by_session; /* SessionDesign, by format_session_key */
    GPtrArray *designs;     /* owns them */
    GPtrArray *field_lists; /* owns each `tabulate` and `tracks_by` */
    GPtrArray *outlines;    /* the first is empty */
    GStringChunk *strings;
};

static void free_design(void *pointer)
{
    SessionDesign *design = pointer;
    g_hash_table_unref(design->procedures);
    g_free(design);
}

static SessionDesign *add_design(SessionDesigns *designs, const char *name)
{
    static const char *const no_fields[] = {NULL};
    SessionDesign *design = g_new(SessionDesign, 1);
    *design = (SessionDesign){
        .name = g_string_chunk_insert_const(designs->strings, name),
        .outline = designs->outlines->pdata[0],
        .trial_kind = "",
        .first_pass = design,
        .has_random_pixels = true,
        .tabulate = no_fields,
        .tracks_by = no_fields,
        .procedures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    g_ptr_array_add(designs->designs, design);
    return design;
}

static const char *get_member_text(ConfigNode mapping, const char *key, const char *fallback)
{
    return config_get_text(config_get_member(mapping, key), fallback);
}

static double read_mean_slope(ConfigNode slopes)
{
    int count = config_count_items(slopes);
    double log_sum = 0;
    for (int i = 0; i < count; i++)
        log_sum += log(config_get_number(config_get_item(slopes, i), 0.1, 50, NAN));
    return count ? exp(log_sum / count) : NAN;
}

static const char *read_folded_text(SessionDesigns *designs, ConfigNode node)
{
    g_autofree char *text = node.node ? text_fold(config_get_text(node, "")) : NULL;
    return text ? g_string_chunk_insert_const(designs->strings, text) : NULL;
}

static LevelAxis read_axis(ConfigNode procedure)
{
    const char *axis = get_member_text(procedure, "axis", "");
    if (g_ascii_strcasecmp(axis, "db") == 0)
        return LEVEL_AXIS_DECIBELS;
    return g_ascii_strcasecmp(axis, "signed") == 0 ? LEVEL_AXIS_SIGNED : LEVEL_AXIS_UNSPECIFIED;
}

/* One end of its `range`. */
static double read_level(ConfigNode procedure, int index)
{
    return config_get_number(config_get_item(config_get_member(procedure, "range"), index),
                             -INFINITY, INFINITY, NAN);
}

static void read_procedures(SessionDesigns *designs, SessionDesign *design, ConfigNode list)
{
    int count = config_count_items(list);
    for (int i = 0; i < count; i++) {
        ConfigNode node = config_get_item(list, i);
        g_autofree char *method = text_fold(get_member_text(node, "method", ""));
        g_autofree char *numbered = g_strdup_printf("%s-%d", method, i + 1);
        ProcedureDesign procedure = {
            .is_adaptive = strcmp(method, "constant") != 0,
            .axis = read_axis(node),
            .is_logarithmic = config_get_member(node, "factor").node ||
                              g_ascii_strcasecmp(get_member_text(node, "axis", ""), "log") == 0,
            .pse_response = read_folded_text(designs, config_get_member(node, "pse")),
            .range = {read_level(node, 0), read_level(node, 1)},
            .slope = read_mean_slope(config_get_member(node, "slopes")),
        };
        const char *name = get_member_text(node, "name", count > 1 ? numbered : method);
        g_hash_table_insert(design->procedures, g_strdup(name),
                            g_memdup2(&procedure, sizeof procedure));
    }
}

static const char *const *read_fields(SessionDesigns *designs, ConfigNode list)
{
    int count = config_count_items(list);
    char **fields = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++)
        fields[i] = text_fold(config_get_text(config_get_item(list, i), ""));
    g_ptr_array_add(designs->field_lists, fields);
    return (const char *const *)fields;
}

static bool shows_noise(ConfigNode phase, ConfigNode items)
{
    ConfigNode shown = config_get_member(phase, "show");
    for (int i = 0; i < config_count_items(shown); i++) {
        const char *name = config_get_text(config_get_item(shown, i), "");
        /* A field may name any item. */
        if (strchr(name, '$') || config_get_member(config_get_member(items, name), "noise").node)
            return true;
    }
    return false;
}

ConfigNode session_design_get_phases(const SessionDesign *design)
{
    ConfigNode kinds = config_get_member(config_get_root(design->outline->document), "trials");
    if (*design->trial_kind || config_count_pairs(kinds) == 0)
        return config_get_member(kinds, design->trial_kind);
    return config_get_value_at(kinds, 0);
}

static bool has_random_pixels(ConfigNode root, const SessionDesign *design)
{
    ConfigNode phases = session_design_get_phases(design);
    if (!phases.node)
        return true;
    for (int i = 0; i < config_count_items(phases); i++) {
        ConfigNode phase = config_get_item(phases, i);
        if (config_get_member(phase, "jiggle").node ||
            shows_noise(phase, config_get_member(root, "items")))
            return true;
    }
    return false;
}

static void read_first_pass(SessionDesign *design, ConfigNode entry, GHashTable *by_name)
{
    const char *repeats = get_member_text(entry, "repeats", NULL);
    g_autofree char *key = repeats ? text_fold(repeats) : NULL;
    const SessionDesign *repeated = key ? g_hash_table_lookup(by_name, key) : NULL;
    if (!repeated)
        return;
    design->first_pass = repeated->first_pass;
    design->trial_kind = repeated->trial_kind;
    design->has_random_pixels = repeated->has_random_pixels;
}

/* Returns the designs by each session's case-folded name. */
static GHashTable *read_protocol(SessionDesigns *designs, const char *text)
{
    GHashTable *by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    ProtocolOutline *outline = protocol_outline_new(text);
    g_ptr_array_add(designs->outlines, outline);
    if (!outline->document)
        return by_name;
    ConfigNode root = config_get_root(outline->document);
    ConfigNode entries = config_get_member(root, "sessions");
    const char *const *tabulate = read_fields(designs, config_get_member(root, "tabulate"));
    for (int i = 0; i < config_count_items(entries); i++) {
        ConfigNode entry = config_get_item(entries, i);
        SessionDesign *design = add_design(designs, get_member_text(entry, "name", ""));
        int count = config_get_integer(config_get_member(entry, "count"), 1, MAX_SESSION_COUNT, 0);
        g_autofree char *trial_kind = text_fold(get_member_text(entry, "trial", ""));
        design->outline = outline;
        design->has_count = count > 0;
        design->trial_kind = g_string_chunk_insert_const(designs->strings, trial_kind);
        design->has_random_pixels = has_random_pixels(root, design);
        design->tabulate = tabulate;
        design->tracks_by = read_fields(designs, config_get_member(entry, "tracks_by"));
        read_procedures(designs, design, config_get_member(entry, "procedure"));
        read_first_pass(design, entry, by_name);
        g_autofree char *name = text_fold(design->name);
        if (count == 0)
            g_hash_table_insert(by_name, g_strdup(name), design);
        for (int number = 1; number <= count; number++)
            g_hash_table_insert(by_name, g_strdup_printf("%s-%d", name, number), design);
    }
    return by_name;
}

static char *format_session_key(const char *observer, const char *protocol, int session_number)
{
    return g_strdup_printf("%s\n%s\n%d", observer, protocol, session_number);
}

SessionDesigns *session_designs_load(Study *study, const char *observer)
{
    SessionDesigns *designs = g_new(SessionDesigns, 1);
    *designs = (SessionDesigns){
        .by_session = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .designs = g_ptr_array_new_with_free_func(free_design),
        .field_lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev),
        .outlines = g_ptr_array_new_with_free_func((GDestroyNotify)protocol_outline_free),
        .strings = g_string_chunk_new(256),
    };
    g_ptr_array_add(designs->outlines, protocol_outline_new("{}"));
    g_autoptr(GPtrArray) sessions = session_log_load(study, observer);
    g_autoptr(GHashTable) by_text =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_hash_table_unref);
    for (unsigned i = 0; i < sessions->len; i++) {
        const SessionInfo *session = sessions->pdata[i];
        const char *text = session->protocol_text;
        GHashTable *by_name = g_hash_table_lookup(by_text, text);
        if (!by_name) {
            by_name = read_protocol(designs, text);
            g_hash_table_insert(by_text, (char *)text, by_name);
        }
        g_autofree char *name = text_fold(session->name);
        char *key = format_session_key(session->observer, session->protocol, session->number);
        g_hash_table_insert(designs->by_session, key, g_hash_table_lookup(by_name, name));
    }
    return designs;
}

void session_designs_free(SessionDesigns *designs)
{
    if (!designs)
        return;
    g_hash_table_unref(designs->by_session);
    g_ptr_array_unref(designs->designs);
    g_ptr_array_unref(designs->field_lists);
    g_ptr_array_unref(designs->outlines);
    g_string_chunk_free(designs->strings);
    g_free(designs);
}

const SessionDesign *session_designs_find(SessionDesigns *designs, const char *observer,
                                          const char *protocol, int session_number,
                                          const char *session_name)
{
    g_autofree char *key = format_session_key(observer, protocol, session_number);
    SessionDesign *design = g_hash_table_lookup(designs->by_session, key);
    if (!design) {
        design = add_design(designs, session_name);
        g_hash_table_insert(designs->by_session, g_steal_pointer(&key), design);
    }
    return design;
}

ProcedureDesign session_design_get_procedure(const SessionDesign *design, const char *track)
{
    g_autofree char *name = track ? g_strndup(track, strcspn(track, ":")) : NULL;
    const ProcedureDesign *procedure = name ? g_hash_table_lookup(design->procedures, name) : NULL;
    return procedure ? *procedure : (ProcedureDesign){.range = {NAN, NAN}, .slope = NAN};
}
