#include "protocol/schema/analyses.h"

#include "protocol/analysis_spec.h"
#include "protocol/schema/values.h"

const char *const STATISTIC_NAMES[] = {"mean", "median", NULL};

static const SettingSchema FILTER_SETTINGS[] = {
    {"min", &NUMBER_SCHEMA, "The lowest value that passes"},
    {"max", &NUMBER_SCHEMA, "The highest value that passes"},
    {"not", &TEXT_LIST_SCHEMA, "The values that do not pass"},
    {},
};
const ValueSchema FILTER_SCHEMA = {
    .name = "filter", .element = &TEXT_SCHEMA, .settings = FILTER_SETTINGS};

static const SettingSchema ANALYSIS_SETTINGS[] = {
    {"measure", WORD_SCHEMA(ANALYSIS_MEASURE_NAMES), "What is computed", .is_required = true},
    {"name", &TEXT_SCHEMA, "The heading, and the start of the files' names"},
    {"by", SCHEMA(.element = &TEXT_SCHEMA, .max_count = ANALYSIS_MAX_FIELDS),
     "Fields that divide the trials"},
    {"where", SCHEMA(.entry = &FILTER_SCHEMA), "FIELD: the values that trials must have"},
    {"bins", &COUNT_SCHEMA, "Divides each numeric field into this many bins"},
    {"labels", &TEXT_MAPPING_SCHEMA, "FIELD: the text for its axis and column"},
    {"response", &TEXT_SCHEMA, "The name of a phase's response (default: the main one)",
     "accuracy rt proportion dprime threshold pse setting duration classification-image"},
    {"slope", &BOOLEAN_SCHEMA, "Whether to fit a line over a numeric field",
     "accuracy rt proportion setting"},
    {"statistic", WORD_SCHEMA(STATISTIC_NAMES), "The statistic that is plotted (default: mean)",
     "rt setting duration"},
    {"answer", &TEXT_SCHEMA, "The response that is counted",
     "proportion dprime pse classification-image"},
    {"signal", SCHEMA(.scalar = SCALAR_TEXT, .entry = &FILTER_SCHEMA),
     "The target of signal trials, or FIELD: VALUE", "dprime"},
    {"rating", &TEXT_SCHEMA, "The response with confidence ratings, for an ROC", "dprime"},
    {"level", &TEXT_SCHEMA, "The field that holds the level", "threshold pse"},
    {"sensitivity", &BOOLEAN_SCHEMA, "Plots the threshold's reciprocal", "threshold"},
    {"reference", &TEXT_SCHEMA, "The field with the correct setting, or 'none'", "setting"},
    {"period", &NUMBER_SCHEMA, "The period of a circular setting", "setting"},
    {"smoothing", &NUMBER_SCHEMA, "The SD of a Gaussian, in noise cells", "classification-image"},
    {},
};
const ValueSchema ANALYSIS_SCHEMA = {
    .name = "analysis", .settings = ANALYSIS_SETTINGS, .variant_setting = "measure"};
