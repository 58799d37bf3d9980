#include "protocol/dynamic_value.h"

#include <math.h>
#include <string.h>

/* So that 0.5 + 0.5 sin(t) passes a limit of 1 whatever its rounding error. */
static constexpr double LIMIT_TOLERANCE = 1e-9;
static constexpr double MIN_SIZE = 1e-4;

unsigned number_setting_get_frame_variables(const NumberSetting *setting)
{
    return setting->is_scaled ? template_get_frame_variables(setting->source.template) : 0;
}

DynamicValue *dynamic_value_new(const NumberSetting *setting, Quantity *result, GError **error)
{
    const Template *template = setting->source.template;
    DynamicValue *self =
        g_malloc0(sizeof *self + (size_t)template_count_operands(template) * sizeof(double));
    self->setting = setting;
    self->variable_mask = template_get_frame_variables(template);
    self->result = result;
    *result = setting->value;
    GError *cause = NULL;
    if (!template_capture_operands(template, self->operands, &cause))
        setting_keep_first_error(setting->source, cause, error);
    return self;
}

double dynamic_value_evaluate(const DynamicValue *value, const FrameVariables *variables)
{
    const NumberSetting *setting = value->setting;
    return setting->value.amount *
           template_evaluate_frame(setting->source.template, value->operands, variables);
}

bool dynamic_value_update(const DynamicValue *value, const FrameVariables *variables,
                          GError **error)
{
    const QuantityRule *rule = value->setting->rule;
    double amount = dynamic_value_evaluate(value, variables);
    if (!isfinite(amount))
        return fail(error, "%s has no finite value", rule->name);
    double min = value->is_size || rule->excludes_min ? rule->min + MIN_SIZE : rule->min;
    value->result->amount = CLAMP(amount, min, rule->max);
    bool is_at_limit =
        fabs(amount - rule->max) <= LIMIT_TOLERANCE ||
        (fabs(amount - rule->min) <= LIMIT_TOLERANCE && (value->is_size || !rule->excludes_min));
    return is_at_limit || quantity_check_limits((Quantity){.amount = amount}, rule, error);
}

bool dynamic_value_equals(const DynamicValue *first, const DynamicValue *second)
{
    size_t count = (size_t)template_count_operands(first->setting->source.template);
    return first->setting == second->setting &&
           memcmp(first->operands, second->operands, count * sizeof(double)) == 0;
}
