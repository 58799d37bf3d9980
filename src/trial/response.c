#include "trial/response.h"

#include <glib.h>
#include <math.h>
#include <string.h>

const char *response_type_get_name(ResponseType type)
{
    static const char *const names[] = {
        [RESPONSE_KEY] = "key",     [RESPONSE_RELEASE] = "release", [RESPONSE_HOLD] = "hold",
        [RESPONSE_CLICK] = "click", [RESPONSE_SLIDER] = "slider",   [RESPONSE_ADJUST] = "adjust",
        [RESPONSE_TEXT] = "text",   [RESPONSE_GAZE] = "gaze",
    };
    return names[type];
}

bool response_is_pointed(const ResponseSpec *spec)
{
    return spec->type == RESPONSE_CLICK || spec->type == RESPONSE_GAZE;
}

bool response_is_angle(const ResponseSpec *spec)
{
    return response_is_pointed(spec) && spec->measure == CLICK_ANGLE;
}

bool response_has_scale(const ResponseSpec *spec)
{
    return spec->type == RESPONSE_SLIDER || spec->type == RESPONSE_ADJUST;
}

bool response_is_numeric(const ResponseSpec *spec)
{
    if (response_is_pointed(spec))
        return spec->measure != CLICK_ITEM;
    return response_has_scale(spec);
}

/* After which a numeric value repeats; 0 if it does not. */
static double get_period(const ResponseSpec *spec)
{
    if (response_is_angle(spec))
        return 360;
    return spec->scale.is_circular ? spec->scale.max - spec->scale.min : 0;
}

int response_find_choice(const ResponseSpec *spec, const char *name)
{
    for (int i = 0; i < spec->choice_count; i++)
        if (g_strcmp0(spec->choices[i].name, name) == 0)
            return i;
    return RESPONSE_NO_CHOICE;
}

double response_get_error(const ResponseSpec *spec, const Response *response)
{
    const ResponseTarget *target = &spec->target;
    if (response->is_answered && target->kind == TARGET_POSITION)
        return hypotf(response->x - target->x, response->y - target->y);
    if (!response->is_answered || target->kind != TARGET_NUMBER)
        return NAN;
    double period = get_period(spec);
    double difference = response->value - target->number;
    return period > 0 ? remainder(difference, period) : difference;
}

/* Ignores letter case, and spaces at either end of `typed`. g_utf8_casefold would allocate. */
static bool matches_text(const char *typed, const char *expected)
{
    typed += strspn(typed, " ");
    while (*typed && g_unichar_tolower(g_utf8_get_char(typed)) ==
                         g_unichar_tolower(g_utf8_get_char(expected))) {
        typed = g_utf8_next_char(typed);
        expected = g_utf8_next_char(expected);
    }
    return !*expected && !typed[strspn(typed, " ")];
}

static bool is_correct(const ResponseSpec *spec, const Response *response)
{
    const ResponseTarget *target = &spec->target;
    switch (target->kind) {
    case TARGET_CHOICE:
        return response->choice == target->choice;
    case TARGET_TEXT:
        return matches_text(response->text, target->text);
    case TARGET_NUMBER:
    case TARGET_POSITION:
        /* The margin is for decimal steps, which a double does not hold exactly. */
        return fabs(response_get_error(spec, response)) <= target->tolerance * (1 + 1e-9) + 1e-12;
    default:
        return false;
    }
}

Outcome response_get_outcome(const ResponseSpec *spec, const Response *response)
{
    TargetKind kind = spec->target.kind;
    /* To hold no key throughout a phase of fixed length is a report too. */
    if (response->is_expired && spec->type == RESPONSE_HOLD && !spec->ends_phase &&
        kind == TARGET_ABSENT)
        return OUTCOME_NEUTRAL;
    if (!response->is_answered)
        return response->is_expired && kind == TARGET_WITHHOLD ? OUTCOME_CORRECT : OUTCOME_TIMEOUT;
    bool has_error = kind == TARGET_NUMBER || kind == TARGET_POSITION;
    if (kind == TARGET_ABSENT || (has_error && isnan(spec->target.tolerance)))
        return OUTCOME_NEUTRAL;
    return is_correct(spec, response) ? OUTCOME_CORRECT : OUTCOME_WRONG;
}

const char *response_format_value(const ResponseSpec *spec, const Response *response,
                                  char buffer[RESPONSE_NUMBER_SIZE])
{
    if (!response->is_answered)
        return response_get_outcome(spec, response) == OUTCOME_CORRECT ? RESPONSE_WITHHELD_NAME
                                                                       : NULL;
    if (response_is_numeric(spec))
        return g_ascii_formatd(buffer, RESPONSE_NUMBER_SIZE, "%.9g", response->value);
    return spec->type == RESPONSE_TEXT ? response->text : spec->choices[response->choice].name;
}

/* The distance of `value` from min, in the unit of the step. */
static double get_offset(const ResponseScale *scale, double value)
{
    return scale->is_logarithmic ? log10(value / scale->min) : value - scale->min;
}

double scale_get_span(const ResponseScale *scale)
{
    return get_offset(scale, scale->max);
}

double scale_get_position(const ResponseScale *scale, double value)
{
    return get_offset(scale, value) / scale_get_span(scale);
}

double scale_get_step_fraction(const ResponseScale *scale)
{
    return scale->step / scale_get_span(scale);
}

double scale_limit_position(const ResponseScale *scale, double position)
{
    return scale->is_circular ? position - floor(position) : CLAMP(position, 0, 1);
}

double scale_get_value(const ResponseScale *scale, double position)
{
    double span = scale_get_span(scale);
    double offset = round(scale_limit_position(scale, position) * span / scale->step) * scale->step;
    if (offset >= span * (1 - 1e-9))
        return scale->is_circular ? scale->min : scale->max;
    if (scale->is_logarithmic)
        return scale->min * pow(10, offset);
    /* -0.3 + 3 * 0.1 must be 0, not 5.6e-17. */
    double value = scale->min + offset;
    return fabs(value) < 1e-9 * scale->step ? 0 : value;
}
