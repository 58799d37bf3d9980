#include "protocol/parse_variables.h"

#include "protocol/schema/values.h"

static const QuantityRule PARAMETER = {.name = "the parameter", .min = -1e12, .max = 1e12};
static const QuantityRule DEVIATION = {.name = "the SD", .min = 0, .max = 1e12};
/* A field has six significant digits. */
static const QuantityRule INTEGER_BOUND = {.name = "the bound", .min = -999999, .max = 999999};
static const QuantityRule COUNT = {.name = "count", .min = 1, .max = VARIABLE_MAX_SAMPLE_COUNT};
static const QuantityRule INDEX = {.name = "the index", .min = 0, .max = 1e6};

static void compile_pair(Variable *variable, SettingCompiler *compiler, ConfigNode values)
{
    if (config_count_items(values) != 2)
        config_reject(values, "expected two numbers: [MIN, MAX], or [MEAN, SD]");
    const QuantityRule *rule = variable->kind == VARIABLE_INTEGER ? &INTEGER_BOUND : &PARAMETER;
    variable->parameters[0] = number_setting_compile(compiler, config_get_item(values, 0), rule, 0);
    variable->parameters[1] =
        number_setting_compile(compiler, config_get_item(values, 1),
                               variable->kind == VARIABLE_NORMAL ? &DEVIATION : rule, 0);
}

static void compile_values(Variable *variable, SettingCompiler *compiler, ConfigNode list)
{
    variable->values = value_list_compile(compiler, list);
    if (variable->values.entry_count == 0)
        config_reject(list, "the list needs at least one value");
}

static void compile_sample(Variable *variable, SettingCompiler *compiler, ConfigNode node)
{
    compile_values(variable, compiler, config_get_member(node, "sample"));
    variable->parameters[0] =
        number_setting_compile(compiler, config_get_member(node, "count"), &COUNT, 0);
    ConfigNode replace = config_get_member(node, "replace");
    variable->replacement_count = config_check_mapping(replace);
    variable->replacements = g_new(Replacement, variable->replacement_count);
    for (int i = 0; i < variable->replacement_count; i++)
        variable->replacements[i] = (Replacement){
            .index = number_setting_compile(compiler, config_get_key_at(replace, i), &INDEX, 0),
            .value = text_setting_compile(compiler, config_get_value_at(replace, i))};
}

/* Sets the kind, and returns the setting that names it. */
static ConfigNode find_kind(Variable *variable, ConfigNode node)
{
    for (int i = 0; VARIABLE_KIND_NAMES[i]; i++) {
        ConfigNode member = config_get_member(node, VARIABLE_KIND_NAMES[i]);
        if (!member.node)
            continue;
        variable->kind = (VariableKind)i;
        config_check_settings(node, &VARIABLE_SCHEMA, VARIABLE_KIND_NAMES[i]);
        return member;
    }
    config_check_settings(node, &VARIABLE_SCHEMA, NULL);
    config_reject(node, "expected one of uniform: [MIN, MAX], normal: [MEAN, SD], integer: [MIN, "
                        "MAX], choice: [VALUE, ...], sample: [VALUE, ...] and select: INDEX");
    return (ConfigNode){.document = node.document};
}

static void compile_mapping(Variable *variable, SettingCompiler *compiler, ConfigNode node)
{
    ConfigNode member = find_kind(variable, node);
    if (variable->kind == VARIABLE_SELECT) {
        variable->parameters[0] = number_setting_compile(compiler, member, &INDEX, 0);
        compile_values(variable, compiler, config_require_member(node, "from"));
    } else if (variable->kind == VARIABLE_SAMPLE) {
        compile_sample(variable, compiler, node);
    } else if (variable->kind == VARIABLE_CHOICE) {
        compile_values(variable, compiler, member);
    } else {
        compile_pair(variable, compiler, member);
    }
    ConfigNode exclude = config_get_member(node, "exclude");
    variable->excluded = value_list_compile(compiler, exclude);
    variable->is_without_replacement =
        !config_get_boolean(config_get_member(node, "replacement"), true);
    if (variable->is_without_replacement && exclude.node)
        config_reject(exclude, "'exclude' cannot go with 'replacement: false', which gives each "
                               "value equally often");
}

static void compile_variable(Variable *variable, SettingCompiler *compiler, ConfigNode key,
                             ConfigNode value)
{
    variable->location = config_get_location(key);
    variable->field = field_table_intern(compiler->fields, config_get_text(key, ""));
    if (g_strv_contains((const char *[]){"level", "file", NULL}, variable->field->name))
        config_reject(key, "'%s' cannot be a variable's name", variable->field->name);
    int level_use_count = compiler->level_use_count;
    if (config_is_mapping(value)) {
        compile_mapping(variable, compiler, value);
    } else {
        variable->kind = VARIABLE_COMPUTED;
        variable->values = (ValueList){.entries = g_new(TextSetting, 1), .entry_count = 1};
        variable->values.entries[0] = text_setting_compile(compiler, value);
    }
    bool uses_level = compiler->level_use_count > level_use_count;
    if (variable_is_computed(variable))
        variable->field->depends_on_level = uses_level;
    else if (uses_level)
        config_reject(value, "a random variable is drawn before the level is chosen, so it cannot "
                             "depend on it. Combine the two in an expression");
}

void variables_compile(VariableList *list, SettingCompiler *compiler, ConfigNode mapping)
{
    int count = config_check_mapping(mapping);
    if (count > PROTOCOL_MAX_VARIABLES)
        config_reject(mapping, "there can be at most %d variables", PROTOCOL_MAX_VARIABLES);
    list->count = MIN(count, PROTOCOL_MAX_VARIABLES);
    list->variables = g_new0(Variable, list->count);
    list->texts = g_new(GString *, list->count);
    for (int i = 0; i < list->count; i++) {
        list->texts[i] = g_string_new(NULL);
        compile_variable(&list->variables[i], compiler, config_get_key_at(mapping, i),
                         config_get_value_at(mapping, i));
    }
}
