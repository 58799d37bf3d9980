#include "cli/options.h"

#include "base/suggestion.h"
#include "base/text.h"

#include <string.h>

/* What GLib stores for one option, before validation. */
typedef struct {
    gboolean is_set; /* for a flag */
    char **values;   /* for the other types: one for each occurrence */
    char *help;
} RawOption;

static void raw_option_clear(void *data)
{
    RawOption *raw = data;
    g_strfreev(raw->values);
    g_free(raw->help);
}

static bool parse_integer(const Option *option, const char *text, int64_t *value, GError **error)
{
    int64_t min = (int64_t)option->min, max = (int64_t)option->max;
    if (g_ascii_string_to_signed(text, 10, min, max, value, NULL))
        return true;
    return fail_usage(error, "--%s must be an integer from %ld to %ld, not '%s'", option->name, min,
                      max, text);
}

static bool store_integer(const Option *option, const char *text, GError **error)
{
    int64_t value = -1;
    if (text && !parse_integer(option, text, &value, error))
        return false;
    if (option->integer)
        *option->integer = (int)value;
    else
        *option->integer64 = value;
    return true;
}

static bool store_real(const Option *option, const char *text, GError **error)
{
    double value = NAN;
    if (text && (!text_parse_number(text, &value) || value < option->min || value > option->max))
        return fail_usage(error, "--%s must be a number from %g to %g, not '%s'", option->name,
                          option->min, option->max, text);
    *option->real = value;
    return true;
}

static bool store_range(const Option *option, const char *text, GError **error)
{
    *option->range = (IntegerRange){};
    if (!text)
        return true;
    g_auto(GStrv) bounds = g_strsplit(text, "-", 2);
    int64_t first = 0, last = 0;
    if (!parse_integer(option, bounds[0], &first, NULL) ||
        !parse_integer(option, bounds[1] ? bounds[1] : bounds[0], &last, NULL) || last < first)
        return fail_usage(error, "--%s must be N or N-M, with %g <= N <= M, not '%s'", option->name,
                          option->min, text);
    *option->range = (IntegerRange){.first = (int)first, .last = (int)last};
    return true;
}

/* Returns an interned string, or NULL if `text` is not among the option's choices. */
static const char *match_choice(const Option *option, const char *text, GError **error)
{
    if (!option->choices)
        return g_intern_string(text);
    g_auto(GStrv) choices = g_strsplit(option->choices, " ", -1);
    for (char **choice = choices; *choice; choice++)
        if (g_ascii_strcasecmp(*choice, text) == 0)
            return g_intern_string(*choice);
    g_autofree char *listed = g_strjoinv(", ", choices);
    fail_usage(error, "unknown value '%s' for --%s%s; the choices are %s", text, option->name,
               suggestion_format_words(text, option->choices), listed);
    return NULL;
}

static bool store_text(const Option *option, const char *text, GError **error)
{
    *option->text = text ? match_choice(option, text, error) : NULL;
    return !text || *option->text;
}

static bool store_label(const Option *option, const char *text, GError **error)
{
    if (text && !(g_utf8_validate(text, -1, NULL) &&
                  g_regex_match_simple("^(?!\\s)\\P{Cc}{1,200}(?<!\\s)\\z", text, 0, 0)))
        return fail_usage(error,
                          "--%s must be at most 200 printable characters, without leading or "
                          "trailing spaces",
                          option->name);
    *option->label = g_intern_string(text);
    return true;
}

static bool store_list(const Option *option, char **values, GError **error)
{
    g_autofree char *joined = values ? g_strjoinv(",", values) : g_strdup("");
    g_auto(GStrv) items = g_strsplit(joined, ",", -1);
    g_autofree const char **list = g_new0(const char *, g_strv_length(items) + 1);
    for (int i = 0; items[i]; i++) {
        list[i] = match_choice(option, g_strstrip(items[i]), error);
        if (!list[i])
            return false;
    }
    *option->list = g_steal_pointer(&list);
    return true;
}

static bool store_value(const Option *option, const RawOption *raw, GError **error)
{
    if (option->flag) {
        *option->flag = raw->is_set;
        return true;
    }
    if (option->list)
        return store_list(option, raw->values, error);
    /* Of several occurrences, the last one counts. */
    const char *text =
        raw->values ? raw->values[g_strv_length(raw->values) - 1] : option->default_value;
    if (!text && option->required)
        return fail_usage(error, "missing option: --%s %s", option->name, option->placeholder);
    if (text && !*text)
        return fail_usage(error, "--%s is empty; expected %s", option->name, option->placeholder);
    if (option->text)
        return store_text(option, text, error);
    if (option->label)
        return store_label(option, text, error);
    if (option->real)
        return store_real(option, text, error);
    if (option->range)
        return store_range(option, text, error);
    return store_integer(option, text, error);
}

static char *format_help(const Option *option)
{
    if (!option->help)
        return NULL;
    if (option->default_value)
        return g_strdup_printf("%s (default: %s)", option->help, option->default_value);
    return g_strconcat(option->help, option->required ? " (required)" : "", NULL);
}

static GOptionEntry make_entry(const Option *option, RawOption *raw)
{
    raw->help = format_help(option);
    return (GOptionEntry){
        .long_name = option->name,
        .flags = option->help ? G_OPTION_FLAG_NONE : G_OPTION_FLAG_HIDDEN,
        /* GLib passes file names on without converting them from the locale's encoding. */
        .arg = option->flag ? G_OPTION_ARG_NONE : G_OPTION_ARG_FILENAME_ARRAY,
        .arg_data = option->flag ? (void *)&raw->is_set : (void *)&raw->values,
        .description = raw->help,
        .arg_description = option->placeholder,
    };
}

void options_append(GArray *options, const Option *table)
{
    for (const Option *entry = table; entry && (entry->name || entry->group); entry++) {
        if (entry->name)
            g_array_append_vals(options, entry, 1);
        for (const Option *member = entry->group; member && member->name; member++)
            g_array_append_vals(options, member, 1);
    }
}

/* For the first unknown option in `argv`, as suggestion_format. */
static const char *suggest_option(const Option *options, char **argv)
{
    g_autoptr(GString) names = g_string_new("--help");
    for (const Option *option = options; option->name; option++)
        if (option->help)
            g_string_append_printf(names, " --%s", option->name);
    for (; *argv; argv++) {
        g_autofree char *name = g_strndup(*argv, strcspn(*argv, "="));
        if (g_str_has_prefix(name, "--") && !options_find(options, name + 2))
            return suggestion_format_words(name, names->str);
    }
    return "";
}

bool options_parse(const Option *options, const char *arguments, const char *summary, int *argc,
                   char ***argv, GError **error)
{
    unsigned count = 0;
    while (options[count].name)
        count++;
    g_autoptr(GArray) raw = g_array_new(false, true, sizeof(RawOption));
    g_array_set_clear_func(raw, raw_option_clear);
    g_array_set_size(raw, count);
    g_autofree GOptionEntry *entries = g_new0(GOptionEntry, count + 1);
    for (unsigned i = 0; i < count; i++)
        entries[i] = make_entry(&options[i], &g_array_index(raw, RawOption, i));

    g_autoptr(GOptionContext) context = g_option_context_new(arguments);
    g_option_context_set_summary(context, summary);
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) parse_error = NULL;
    if (!g_option_context_parse(context, argc, argv, &parse_error))
        return fail_usage(error, "%s%s", parse_error->message, suggest_option(options, *argv));
    for (unsigned i = 0; i < count; i++)
        if (!store_value(&options[i], &g_array_index(raw, RawOption, i), error))
            return false;
    return true;
}

static char *format_value(const Option *option)
{
    if (option->text)
        return g_strdup(*option->text);
    if (option->label)
        return g_strdup(*option->label);
    if (option->list && **option->list)
        return g_strjoinv(",", (char **)*option->list);
    if (option->integer && *option->integer >= 0)
        return g_strdup_printf("%d", *option->integer);
    if (option->integer64 && *option->integer64 >= 0)
        return g_strdup_printf("%ld", *option->integer64);
    if (option->real && !isnan(*option->real))
        return g_strdup_printf("%.17g", *option->real);
    if (option->range && option->range->last)
        return g_strdup_printf("%d-%d", option->range->first, option->range->last);
    return NULL;
}

char *option_format(const Option *option)
{
    if (option->flag)
        return *option->flag ? g_strconcat("--", option->name, NULL) : NULL;
    g_autofree char *value = format_value(option);
    return value ? g_strdup_printf("--%s=%s", option->name, value) : NULL;
}

const Option *options_find(const Option *options, const char *name)
{
    for (const Option *option = options; option->name; option++)
        if (strcmp(option->name, name) == 0)
            return option;
    return NULL;
}
