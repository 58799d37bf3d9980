#include "calibration/cgats.h"

bool cgats_is_ti3(const char *text)
{
    return g_str_has_prefix(text, "CTI3");
}

static bool find_unit_factor(const char *text, double *unit_factor, GError **error)
{
    *unit_factor = 1;
    if (g_regex_match_simple("^NORMALIZED_TO_Y_100\\s+\"NO\"", text, G_REGEX_MULTILINE, 0))
        return true;
    g_autoptr(GRegex) regex =
        g_regex_new("^LUMINANCE_XYZ_CDM2\\s+\"\\S+\\s+(\\S+)", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, text, 0, &match))
        return fail(error, "its XYZ are relative, and it has no LUMINANCE_XYZ_CDM2 line");
    g_autofree char *white_cd_m2 = g_match_info_fetch(match, 1);
    *unit_factor = g_ascii_strtod(white_cd_m2, NULL) / 100;
    return true;
}

char *cgats_extract_table(const char *text, double *unit_factor, GError **error)
{
    if (!find_unit_factor(text, unit_factor, error))
        return NULL;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GString *table = g_string_new(NULL);
    bool is_within_block = false;
    for (char **line = lines; *line && !g_str_equal(g_strstrip(*line), "END_DATA"); line++) {
        bool starts_block = g_str_has_prefix(*line, "BEGIN_DATA");
        is_within_block &= !g_str_has_prefix(*line, "END_DATA");
        g_string_append_printf(table, "%s\n", is_within_block ? *line : "");
        is_within_block |= starts_block;
    }
    return g_string_free(table, false);
}
