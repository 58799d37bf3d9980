#include "protocol/text_comparison.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

#define LITERAL_PREFIX "quoted__"
#define NAME_PATTERN "[^\\W\\d]\\w*+"

static gboolean replace_literal(const GMatchInfo *match, GString *result, void *literals)
{
    g_autofree char *quoted = g_match_info_fetch(match, 0);
    quoted[strlen(quoted) - 1] = '\0';
    g_string_append_printf(result, " " LITERAL_PREFIX "%u ", ((GPtrArray *)literals)->len);
    g_ptr_array_add(literals, (char *)g_intern_string(quoted + 1));
    return false;
}

TextComparisons text_comparisons_parse(const char *expression)
{
    TextComparisons self = {.literals = g_ptr_array_new()};
    if (!strstr(expression, "==") && !strstr(expression, "!=")) {
        self.source = g_strdup(expression);
        return self;
    }
    g_autoptr(GRegex) literal = g_regex_new("\"[^\"]*\"|'[^']*'", 0, 0, NULL);
    self.source =
        g_regex_replace_eval(literal, expression, -1, 0, 0, replace_literal, self.literals, NULL);
    /* Only operators that bind less tightly may stand beside a comparison. */
    g_autoptr(GRegex) comparison = g_regex_new("(?<![^(?:,&|])\\s*+" NAME_PATTERN
                                               "\\s*+[=!]=\\s*+" NAME_PATTERN "\\s*+(?![^)?:,&|])",
                                               0, 0, NULL);
    self.arithmetic = g_regex_replace_literal(comparison, self.source, -1, 0, "", 0, NULL);
    return self;
}

void text_comparisons_clear(TextComparisons *comparisons)
{
    g_free(comparisons->source);
    g_free(comparisons->arithmetic);
    g_ptr_array_unref(comparisons->literals);
}

const char *text_comparisons_find_literal(const TextComparisons *comparisons, const char *name)
{
    guint64 index = 0;
    bool is_literal =
        g_str_has_prefix(name, LITERAL_PREFIX) &&
        g_ascii_string_to_unsigned(name + strlen(LITERAL_PREFIX), 10, 0, G_MAXINT, &index, NULL) &&
        index < comparisons->literals->len;
    return is_literal ? comparisons->literals->pdata[index] : NULL;
}

bool text_comparisons_have_only(const TextComparisons *comparisons, const char *name)
{
    if (!comparisons->arithmetic)
        return false;
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf("(?<!\\w)%s(?!\\w)", escaped);
    return !g_regex_match_simple(pattern, comparisons->arithmetic, 0, 0);
}

double text_comparisons_encode(const char *text)
{
    g_autofree char *folded = text_fold(text);
    return ldexp(g_quark_from_string(folded), 900);
}
