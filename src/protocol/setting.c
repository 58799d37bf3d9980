#include "protocol/setting.h"

#include "base/suggestion.h"
#include "formats/cell.h"

#include <math.h>
#include <string.h>

/* NULL after rejecting the node. */
static const Template *find_template(SettingCompiler *compiler, ConfigNode node, const char *text)
{
    Template *template = g_hash_table_lookup(compiler->templates, text);
    if (template)
        return template;
    for (const char *start = strstr(text, "${"); start; start = strstr(start + 1, "${"))
        compiler->expression_count++;
    if (compiler->expression_count > PROTOCOL_MAX_EXPRESSIONS) {
        config_reject(node, "the protocol has more than %d expressions", PROTOCOL_MAX_EXPRESSIONS);
        return NULL;
    }
    template = template_compile(text, compiler->fields);
    g_hash_table_insert(compiler->templates, (char *)text, template);
    return template;
}

/* Sets *constant unless the node is absent or has fields. */
static SettingSource compile_source(SettingCompiler *compiler, ConfigNode node,
                                    const char **constant)
{
    *constant = config_get_text(node, NULL);
    if (!*constant)
        return (SettingSource){};
    SettingSource source = {.location = config_get_location(node)};
    if (!compiler->has_fields || !strchr(*constant, '$'))
        return source;
    const Template *template = find_template(compiler, node, *constant);
    if (!template)
        return source;
    if (template_has_fields(template)) {
        compiler->level_use_count += template_depends_on_level(template);
        source.template = template;
        *constant = NULL;
    } else {
        g_autoptr(GString) unescaped = g_string_new(NULL);
        template_evaluate_text(template, true, unescaped, NULL);
        *constant = g_string_chunk_insert_const(compiler->strings, unescaped->str);
    }
    return source;
}

void setting_keep_first_error(SettingSource source, GError *cause, GError **error)
{
    if (*error)
        g_error_free(cause);
    else
        g_propagate_prefixed_error(error, cause, "%s: ", source.location);
}

static bool parse_quantity(const char *text, const QuantityRule *rule, Quantity *quantity,
                           GError **error)
{
    *quantity = (Quantity){};
    if (rule->kind == QUANTITY_LENGTH) {
        Length length = {};
        bool is_per_second = rule->is_rate && g_str_has_suffix(text, "/s");
        g_autofree char *distance = g_strndup(text, strlen(text) - (is_per_second ? 2 : 0));
        if (!length_parse(distance, &length))
            return fail(error, "%s: expected a length such as 64 px, 1.5 deg or 56 cm, not '%s'",
                        rule->name, text);
        *quantity = (Quantity){.amount = length.amount, .length_unit = length.unit};
    } else if (rule->kind == QUANTITY_DURATION) {
        Duration duration = {};
        bool is_negative = rule->min < 0 && *text == '-';
        if (!duration_parse(text + is_negative, &duration))
            return fail(error,
                        "%s: expected a duration such as 100 ms, 1.5 s or 6 frames, not '%s'",
                        rule->name, text);
        *quantity = (Quantity){.amount = is_negative ? -duration.amount : duration.amount,
                               .in_frames = duration.in_frames};
    } else {
        size_t length = strlen(text);
        if (rule->is_frequency && length > 2 && g_ascii_strcasecmp(text + length - 2, "Hz") == 0)
            length -= 2;
        g_autofree char *number = g_strchomp(g_strndup(text, length));
        if (!cell_parse_number(number, DECIMAL_MARK_UNKNOWN, &quantity->amount, error)) {
            g_prefix_error(error, "%s: ", rule->name);
            return false;
        }
    }
    return true;
}

bool quantity_check_limits(Quantity quantity, const QuantityRule *rule, GError **error)
{
    /* A limit in milliseconds holds for frames of 10 ms. */
    double max = quantity.in_frames ? rule->max / 10 : rule->max;
    if (rule->excludes_min && quantity.amount <= rule->min)
        return fail(error, "%s is %g, but must be more than %g", rule->name, quantity.amount,
                    rule->min);
    if (quantity.amount < rule->min || quantity.amount > max)
        return fail(error, "%s is %g, outside its range of %g to %g", rule->name, quantity.amount,
                    rule->min, max);
    return true;
}

/* Recognizes `$name UNIT` and `${expression} UNIT`, which need no text to be parsed for a trial. */
static bool compile_unit(NumberSetting *setting)
{
    const char *suffix = template_get_suffix(setting->source.template);
    if (!suffix || strspn(suffix, "0123456789+-.,eE") > 0)
        return false;
    g_autofree char *one = g_strconcat("1", suffix, NULL);
    return parse_quantity(one, setting->rule, &setting->value, NULL);
}

NumberSetting number_setting_compile(SettingCompiler *compiler, ConfigNode node,
                                     const QuantityRule *rule, double default_amount)
{
    const char *constant = NULL;
    NumberSetting setting = {.source = compile_source(compiler, node, &constant),
                             .rule = rule,
                             .value = {.amount = default_amount}};
    if (setting.source.template)
        setting.is_scaled = compile_unit(&setting);
    g_autoptr(GError) error = NULL;
    if (constant && !(parse_quantity(constant, rule, &setting.value, &error) &&
                      quantity_check_limits(setting.value, rule, &error)))
        config_reject(node, "%s", error->message);
    return setting;
}

static bool evaluate_quantity(const NumberSetting *setting, Quantity *quantity, GError **error)
{
    const Template *template = setting->source.template;
    double number = NAN;
    if (setting->is_scaled && !template_evaluate_number(template, &number, error))
        return false;
    if (!isnan(number)) {
        *quantity = setting->value;
        quantity->amount *= number;
        return true;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    return template_evaluate_text(template, false, text, error) &&
           parse_quantity(text->str, setting->rule, quantity, error);
}

Quantity number_setting_evaluate(const NumberSetting *setting, GError **error)
{
    if (!setting->source.template)
        return setting->value;
    Quantity quantity = {};
    GError *cause = NULL;
    if (evaluate_quantity(setting, &quantity, &cause) &&
        quantity_check_limits(quantity, setting->rule, &cause))
        return quantity;
    setting_keep_first_error(setting->source, cause, error);
    return (Quantity){.amount = 1};
}

Quantity number_setting_evaluate_unchecked(const NumberSetting *setting)
{
    Quantity quantity = setting->value;
    if (setting->source.template && !evaluate_quantity(setting, &quantity, NULL))
        quantity.amount = NAN;
    return quantity;
}

TextSetting text_setting_compile(SettingCompiler *compiler, ConfigNode node)
{
    TextSetting setting = {};
    setting.source = compile_source(compiler, node, &setting.value);
    return setting;
}

const char *text_setting_evaluate(const TextSetting *setting, bool allows_empty, GString *buffer,
                                  GError **error)
{
    if (!setting->source.template)
        return setting->value ? setting->value : "";
    GError *cause = NULL;
    if (template_evaluate_text(setting->source.template, allows_empty, buffer, &cause))
        return buffer->str;
    setting_keep_first_error(setting->source, cause, error);
    return "";
}

static bool parse_choice(const char *text, const char *const *words, int *index, GError **error)
{
    if (!words) {
        bool value = false;
        bool is_parsed = cell_parse_boolean(text, &value, error);
        *index = value;
        return is_parsed;
    }
    for (int i = 0; words[i]; i++) {
        if (g_ascii_strcasecmp(text, words[i]) == 0) {
            *index = i;
            return true;
        }
    }
    g_autofree char *choices = g_strjoinv(", ", (char **)words);
    return fail(error, "unknown value '%s'%s; the choices here are %s", text,
                suggestion_format(text, words), choices);
}

ChoiceSetting choice_setting_compile(SettingCompiler *compiler, ConfigNode node,
                                     const char *const *words, int default_index)
{
    const char *constant = NULL;
    ChoiceSetting setting = {.source = compile_source(compiler, node, &constant),
                             .words = words,
                             .value = default_index};
    g_autoptr(GError) error = NULL;
    if (constant && !parse_choice(constant, words, &setting.value, &error))
        config_reject(node, "%s", error->message);
    return setting;
}

int choice_setting_evaluate(const ChoiceSetting *setting, GError **error)
{
    int index = setting->value;
    if (!setting->source.template)
        return index;
    g_autoptr(GString) text = g_string_new(NULL);
    GError *cause = NULL;
    if (template_evaluate_text(setting->source.template, true, text, &cause) && text->len > 0)
        parse_choice(text->str, setting->words, &index, &cause);
    if (cause)
        setting_keep_first_error(setting->source, cause, error);
    return index;
}
