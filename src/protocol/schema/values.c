#include "protocol/schema/values.h"

#include "color/color_space.h"
#include "protocol/variables.h"

const ValueSchema TEMPLATE_NUMBER = {
    .name = "number_or_field", .scalar = SCALAR_NUMBER, .takes_fields = true};
const ValueSchema TEMPLATE_FRACTION = {
    .name = "fraction_or_field", .scalar = SCALAR_NUMBER, .max = 1, .takes_fields = true};
const ValueSchema TEMPLATE_BOOLEAN = {
    .name = "boolean_or_field", .scalar = SCALAR_BOOLEAN, .takes_fields = true};
const ValueSchema TEMPLATE_LENGTH = {
    .name = "length_or_field", .scalar = SCALAR_LENGTH, .takes_fields = true};
const ValueSchema TEMPLATE_DURATION = {
    .name = "duration_or_field", .scalar = SCALAR_DURATION, .takes_fields = true};
const ValueSchema POSITION_SCHEMA = {
    .name = "position", .element = &TEMPLATE_LENGTH, .min_count = 2, .max_count = 2};
const ValueSchema SIZE_SCHEMA = {.name = "size", .element = &TEMPLATE_LENGTH, .max_count = 2};
const ValueSchema TEXT_MAPPING_SCHEMA = {.name = "text_mapping", .entry = &TEXT_SCHEMA};

static const ValueSchema COORDINATES = {
    .name = "coordinates", .element = &TEMPLATE_NUMBER, .max_count = 3};
const ValueSchema COLOR_SCHEMA = {.name = "color",
                                  .scalar = SCALAR_TEXT,
                                  .element = &TEMPLATE_NUMBER,
                                  .min_count = 3,
                                  .max_count = 3,
                                  .entry = &COORDINATES,
                                  .keys = COLOR_SPACE_NAMES};

const char *const VARIABLE_KIND_NAMES[] = {[VARIABLE_UNIFORM] = "uniform",
                                           [VARIABLE_NORMAL] = "normal",
                                           [VARIABLE_INTEGER] = "integer",
                                           [VARIABLE_CHOICE] = "choice",
                                           [VARIABLE_SAMPLE] = "sample",
                                           [VARIABLE_SELECT] = "select",
                                           NULL};

static const ValueSchema NUMBER_PAIR = {
    .name = "number_pair", .element = &TEMPLATE_NUMBER, .min_count = 2, .max_count = 2};

static const SettingSchema VARIABLE_SETTINGS[] = {
    {"uniform", &NUMBER_PAIR, "A random real number in [MIN, MAX]", "uniform"},
    {"normal", &NUMBER_PAIR, "A random real number with this [MEAN, SD]", "normal"},
    {"integer", &NUMBER_PAIR, "A random integer in [MIN, MAX], both included", "integer"},
    {"choice", &TEXT_LIST_SCHEMA, "One of these values, at random", "choice"},
    {"sample", &TEXT_LIST_SCHEMA, "A list of these values in random order", "sample"},
    {"select", &TEMPLATE_NUMBER, "The element of 'from' at this index, from 0", "select"},
    {"from", &TEXT_LIST_SCHEMA, "The list to select from", "select", .is_required = true},
    {"count", &TEMPLATE_NUMBER, "The length of the sample (default: all values)", "sample"},
    {"exclude", &TEXT_LIST_SCHEMA, "Values that are never drawn", "integer choice sample"},
    {"replacement", &BOOLEAN_SCHEMA, "If false, every value occurs before any repeats",
     "integer choice"},
    {"replace", &TEXT_MAPPING_SCHEMA, "INDEX: VALUE, set after sampling", "sample"},
    {},
};

const ValueSchema VARIABLE_SCHEMA = {
    .scalar = SCALAR_TEXT, .settings = VARIABLE_SETTINGS, .variant_keys = VARIABLE_KIND_NAMES};
const ValueSchema VARIABLES_SCHEMA = {.name = "variables", .entry = &VARIABLE_SCHEMA};
