/* Evaluates settings in the display's units, and keeps a record of those that it rounds. After an
 * error, which goes to resolver->error, results are finite but meaningless. */
#pragma once

#include "protocol/resolver_types.h"

/* Keeps the resolver's first error. */
#define resolver_reject(resolver, ...)                                                             \
    ((resolver)->error ? false : fail(&(resolver)->error, __VA_ARGS__))

/* Not rounded. NAN if the display's geometry is needed but unknown. */
double quantity_measure(Quantity quantity, Measure measure, const DisplayModel *display);

/* Evaluates the setting, and measures `factor` times its value. */
double resolver_measure(Resolver *resolver, const NumberSetting *setting, Measure measure,
                        double factor);

/* Measures a value of that setting. */
double resolver_measure_quantity(Resolver *resolver, const NumberSetting *setting,
                                 Quantity quantity, Measure measure);

/* With RESOLVE_CHECKED, fails if whole refreshes change the duration by more than 10%. */
void resolver_check_rounding(Resolver *resolver, const NumberSetting *duration,
                             const char *location, const char *name);

/* Evaluates a duration, without rounding it to refreshes. */
int64_t resolver_measure_time_ns(Resolver *resolver, const NumberSetting *setting);

/* Evaluates value.setting, adds `value` to resolver->quantized, and returns the whole number of
 * units that is shown. */
double resolver_quantize(Resolver *resolver, QuantizedValue value);

double quantized_value_round(const QuantizedValue *value, double requested);

/* Whether `requested` is a whole number of units, to the precision with which levels are logged. */
bool quantized_value_is_exact(const QuantizedValue *value, double requested);

/* What was shown, in the unit of its label: milliseconds, pixels or luminance. */
double quantized_value_get_shown(const QuantizedValue *value, const DisplayModel *display);
