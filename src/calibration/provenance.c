#include "calibration/provenance.h"

#include "formats/cell.h"

/* A spreadsheet may have quoted the line, and padded it with separators. */
#define PROVENANCE_PATTERN(key) "^\"?# *(?:" key "): *(.+?)\"?[,;\t ]*$"

static GRegex *compile_line_pattern(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_CASELESS, 0, NULL);
}

static char *find_stated_value(const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = compile_line_pattern(pattern);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

Provenance provenance_copy(const Provenance *provenance)
{
    return (Provenance){
        .monitor = g_strdup(provenance->monitor),
        .mode = g_strdup(provenance->mode),
        .instrument = g_strdup(provenance->instrument),
        .date = g_strdup(provenance->date),
        .eye = g_strdup(provenance->eye),
        .synthetic = provenance->synthetic,
    };
}

void provenance_clear(Provenance *provenance)
{
    g_free(provenance->monitor);
    g_free(provenance->mode);
    g_free(provenance->instrument);
    g_free(provenance->date);
    g_free(provenance->eye);
    *provenance = (Provenance){};
}

bool provenance_parse(const char *text, Provenance *provenance, GError **error)
{
    /* The value is a description, or a truth value. */
    g_autofree char *synthetic = find_stated_value(text, PROVENANCE_PATTERN("synthetic"));
    g_autofree char *eye = find_stated_value(text, PROVENANCE_PATTERN("eye"));
    bool truth = false;
    *provenance = (Provenance){
        .monitor = find_stated_value(text, PROVENANCE_PATTERN("monitor")),
        .mode = find_stated_value(text, PROVENANCE_PATTERN("mode")),
        .instrument = find_stated_value(text, PROVENANCE_PATTERN("instrument")),
        .date = find_stated_value(text, PROVENANCE_PATTERN("date")),
        .synthetic = synthetic && (!cell_parse_boolean(synthetic, &truth, NULL) || truth),
    };
    if (!eye || g_ascii_strcasecmp(eye, "both") == 0)
        return true;
    provenance->eye = g_ascii_strdown(eye, -1);
    return g_str_equal(provenance->eye, "left") || g_str_equal(provenance->eye, "right") ||
           fail(error, "the eye is '%s'; expected left, right or both", eye);
}

void provenance_format(const Provenance *provenance, GString *text)
{
    g_string_append_printf(text, "# monitor: %s\n# mode: %s\n# instrument: %s\n# date: %s\n",
                           provenance->monitor, provenance->mode, provenance->instrument,
                           provenance->date);
    if (provenance->eye)
        g_string_append_printf(text, "# eye: %s\n", provenance->eye);
}

char *provenance_remove_names(const char *text)
{
    g_autoptr(GRegex) names = compile_line_pattern(PROVENANCE_PATTERN("monitor|instrument"));
    char *remainder = g_regex_replace_literal(names, text, -1, 0, "", 0, NULL);
    return remainder ? remainder : g_strdup("");
}
