#include "base/units.h"

#include "base/text.h"

#include <glib.h>
#include <math.h>
#include <string.h>

const Unit DURATION_UNITS[] = {
    {"ms", 1, false},       {"s", 1e3, false},  {"min", 6e4, false}, {"day", 864e5, false},
    {"days", 864e5, false}, {"frame", 1, true}, {"frames", 1, true}, {}};

const Unit LENGTH_UNITS[] = {{"px", 1, LENGTH_PIXELS},
                             {"deg", 1, LENGTH_DEGREES},
                             {"°", 1, LENGTH_DEGREES},
                             {"mm", 1, LENGTH_MILLIMETERS},
                             {"cm", 10, LENGTH_MILLIMETERS},
                             {"arcmin", 1.0 / 60, LENGTH_DEGREES},
                             {"arcsec", 1.0 / 3600, LENGTH_DEGREES},
                             {}};

static const Unit *parse_quantity(const char *text, const Unit *units, double *amount)
{
    size_t number_length = strspn(text, "0123456789+-.,eE"); /* no unit begins with an e */
    g_autofree char *number = g_strndup(text, number_length);
    g_autofree char *suffix = g_strdup(text + number_length);
    const char *name = text_trim(suffix);
    /* "1,000 ms" is ambiguous: the comma is a decimal mark or a thousands separator. */
    const char *comma = strchr(number, ',');
    bool is_ambiguous = comma && strlen(comma) == 4;
    if (is_ambiguous || !text_parse_number(number, amount) || fabs(*amount) > 1e7)
        return NULL;
    if (*amount == 0 && !*name)
        return units;
    for (const Unit *unit = units; unit->name; unit++) {
        if (g_ascii_strcasecmp(name, unit->name) == 0) {
            *amount *= unit->scale;
            return unit;
        }
    }
    return NULL;
}

bool duration_parse(const char *text, Duration *duration)
{
    const Unit *unit = parse_quantity(text, DURATION_UNITS, &duration->amount);
    duration->in_frames = unit && unit->kind;
    return unit && duration->amount >= 0 &&
           (!duration->in_frames || duration->amount == floor(duration->amount));
}

bool length_parse(const char *text, Length *length)
{
    const Unit *unit = parse_quantity(text, LENGTH_UNITS, &length->amount);
    length->unit = unit ? (LengthUnit)unit->kind : LENGTH_PIXELS;
    return unit != NULL;
}
