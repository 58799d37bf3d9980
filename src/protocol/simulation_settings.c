#include "protocol/simulation_settings.h"

#include "base/text.h"

#include <math.h>

const SimulatedResponse *simulation_settings_find(const SimulationSettings *settings,
                                                  const char *response)
{
    for (int i = 0; i < settings->response_count; i++)
        if (g_str_equal(settings->responses[i].name, response))
            return &settings->responses[i];
    return &settings->shared;
}

/* NULL if the table has neither the field's value nor a default. */
static const ParameterSetting *find_entry(const ParameterSetting *table)
{
    const Field *field = table->field;
    g_autofree char *folded = text_fold(field->text);
    const ParameterSetting *default_entry = NULL;
    for (int i = 0; i < table->entry_count; i++) {
        double number = NAN;
        if (g_str_equal(table->values[i], folded) ||
            (text_parse_number(table->values[i], &number) && number == field->number))
            return &table->entries[i];
        if (g_str_equal(table->values[i], "default"))
            default_entry = &table->entries[i];
    }
    return default_entry;
}

Quantity parameter_setting_evaluate(const ParameterSetting *setting, GError **error)
{
    while (setting->field) {
        const Field *field = setting->field;
        const ParameterSetting *entry = field->text ? find_entry(setting) : NULL;
        if (!field->text && !*error)
            fail_with_code(error, ERROR_NOT_FOUND, "%s: the trial has no field '%s'",
                           setting->location, field->name);
        if (!entry && !*error)
            fail(error, "%s: the table has no entry for the %s '%s', and no 'default'",
                 setting->location, field->name, field->text);
        if (!entry)
            return (Quantity){.amount = 1};
        setting = entry;
    }
    return setting->location ? number_setting_evaluate(&setting->number, error)
                             : (Quantity){.amount = NAN};
}
