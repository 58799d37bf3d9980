#include "protocol/parse_analyses.h"

#include "base/text.h"
#include "formats/yaml_text.h"
#include "protocol/schema/analyses.h"

#include <math.h>

static const char *copy_text(AnalysisList *list, ConfigNode node)
{
    return node.node ? g_string_chunk_insert_const(list->strings, config_get_text(node, "")) : NULL;
}

/* A field may be written as it is in items, with a dollar sign. */
static const char *parse_name(AnalysisList *list, ConfigNode node)
{
    if (!node.node)
        return NULL;
    g_autofree char *folded = text_fold(config_get_text(node, ""));
    return g_string_chunk_insert_const(list->strings, folded + (*folded == '$'));
}

static void parse_by(AnalysisList *list, AnalysisSpec *spec, ConfigNode fields)
{
    spec->has_by = fields.node != NULL;
    int count = config_count_limited(fields, ANALYSIS_MAX_FIELDS, "fields");
    for (int i = 0; i < count; i++) {
        const char *field = parse_name(list, config_get_item(fields, i));
        if (g_strv_contains(spec->by, field))
            config_reject(config_get_item(fields, i), "'by' names the field '%s' twice", field);
        spec->by[i] = field;
    }
}

static char **parse_values(ConfigNode values)
{
    int count = config_count_items(values);
    if (count == 0)
        config_reject(values, "expected at least one value");
    char **texts = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++)
        texts[i] = text_fold(config_get_text(config_get_item(values, i), ""));
    return texts;
}

static AnalysisFilter parse_filter(const char *field, ConfigNode node)
{
    AnalysisFilter filter = {.field = field};
    if (!config_is_mapping(node)) {
        filter.values = parse_values(node);
        return filter;
    }
    int count = config_check_settings(node, &FILTER_SCHEMA, NULL);
    ConfigNode excluded = config_get_member(node, "not");
    if (count == 0 || (excluded.node && count > 1))
        config_reject(node, "the filter on '%s' needs either 'not', or 'min' and/or 'max'", field);
    filter.is_negated = excluded.node != NULL;
    filter.values = filter.is_negated ? parse_values(excluded) : NULL;
    filter.min = config_get_number(config_get_member(node, "min"), -INFINITY, INFINITY, -INFINITY);
    filter.max = config_get_number(config_get_member(node, "max"), filter.min, INFINITY, INFINITY);
    return filter;
}

static void parse_where(AnalysisList *list, AnalysisSpec *spec, ConfigNode where)
{
    int count = config_check_mapping(where);
    if (count > ANALYSIS_MAX_FILTERS)
        config_reject(where, "has %d fields, and the limit is %d", count, ANALYSIS_MAX_FILTERS);
    spec->filter_count = MIN(count, ANALYSIS_MAX_FILTERS);
    for (int i = 0; i < spec->filter_count; i++)
        spec->filters[i] = parse_filter(parse_name(list, config_get_key_at(where, i)),
                                        config_get_value_at(where, i));
}

static void parse_signal(AnalysisList *list, AnalysisSpec *spec, ConfigNode node)
{
    if (!config_is_mapping(node))
        spec->signal = parse_name(list, node);
    else if (config_check_mapping(node) == 1)
        spec->signal_filter = parse_filter(parse_name(list, config_get_key_at(node, 0)),
                                           config_get_value_at(node, 0));
    else
        config_reject(node, "'signal' is a target, or one entry such as {present: 1}");
}

static GHashTable *parse_labels(AnalysisList *list, ConfigNode mapping)
{
    GHashTable *labels = g_hash_table_new(g_str_hash, g_str_equal);
    int count = config_check_mapping(mapping);
    for (int i = 0; i < count; i++)
        g_hash_table_insert(labels, (char *)parse_name(list, config_get_key_at(mapping, i)),
                            (char *)copy_text(list, config_get_value_at(mapping, i)));
    return labels;
}

static SlopeSetting parse_slope(ConfigNode node)
{
    if (!node.node)
        return SLOPE_AUTOMATIC;
    return config_get_boolean(node, false) ? SLOPE_ON : SLOPE_OFF;
}

static AnalysisSpec parse_analysis(AnalysisList *list, ConfigNode node)
{
    config_check_settings(node, &ANALYSIS_SCHEMA, NULL);
    ConfigNode measure = config_get_member(node, "measure");
    AnalysisSpec spec = {.measure =
                             (AnalysisMeasure)config_get_choice(measure, ANALYSIS_MEASURE_NAMES)};
    config_check_settings(node, &ANALYSIS_SCHEMA, ANALYSIS_MEASURE_NAMES[spec.measure]);
    spec.name = copy_text(list, config_get_member(node, "name"));
    parse_by(list, &spec, config_get_member(node, "by"));
    parse_where(list, &spec, config_get_member(node, "where"));
    spec.bin_count = config_get_integer(config_get_member(node, "bins"), 2, ANALYSIS_MAX_BINS, 0);
    spec.slope = parse_slope(config_get_member(node, "slope"));
    spec.labels = parse_labels(list, config_get_member(node, "labels"));
    spec.response = parse_name(list, config_get_member(node, "response"));
    spec.answer = parse_name(list, config_get_member(node, "answer"));
    spec.level = parse_name(list, config_get_member(node, "level"));
    parse_signal(list, &spec, config_get_member(node, "signal"));
    spec.rating = parse_name(list, config_get_member(node, "rating"));
    spec.reference = parse_name(list, config_get_member(node, "reference"));
    spec.period = config_get_number(config_get_member(node, "period"), 1e-6, 1e6, 0);
    spec.smoothing = config_get_number(config_get_member(node, "smoothing"), 0, 16, 0);
    spec.uses_median =
        config_get_choice(config_get_member(node, "statistic"), STATISTIC_NAMES) == 1;
    spec.is_reciprocal = config_get_boolean(config_get_member(node, "sensitivity"), false);
    if (spec.period > 0 && (spec.uses_median || spec.slope == SLOPE_ON))
        config_reject(node, "a setting with a 'period' has neither a median nor a slope");
    return spec;
}

AnalysisList *parse_analyses(ConfigNode root)
{
    ConfigNode entries = config_get_member(root, "analyses");
    if (!entries.node)
        return NULL;
    AnalysisList *list = analysis_list_new();
    int count = config_count_limited(entries, ANALYSIS_MAX_COUNT, "analyses");
    for (int i = 0; i < count; i++) {
        AnalysisSpec spec = parse_analysis(list, config_get_item(entries, i));
        g_array_append_val(list->specs, spec);
    }
    return list;
}

char *parse_experiment_text(ConfigNode root, const char *text)
{
    g_autoptr(AnalysisList) list = parse_analyses(root);
    if (!list)
        return g_strdup(text);
    char *remainder = yaml_text_remove_key(text, "analyses");
    g_autoptr(ConfigDocument) document = config_parse("", remainder, NULL);
    if (!document)
        config_reject(config_get_member(root, "analyses"),
                      "an anchor in 'analyses' is used outside them; define it there instead");
    return remainder;
}
