#include "formats/yaml_text.h"

#include <glib.h>
#include <string.h>
#include <yaml.h>

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_parser_t, yaml_parser_delete)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(yaml_event_t, yaml_event_delete)

static void start_parser(yaml_parser_t *parser, const char *text)
{
    yaml_parser_initialize(parser);
    yaml_parser_set_input_string(parser, (const unsigned char *)text, strlen(text));
}

static bool read_event(yaml_parser_t *parser, yaml_event_t *event)
{
    yaml_event_delete(event);
    return yaml_parser_parse(parser, event) && event->type != YAML_STREAM_END_EVENT;
}

static int get_depth_change(const yaml_event_t *event)
{
    if (event->type == YAML_MAPPING_START_EVENT || event->type == YAML_SEQUENCE_START_EVENT)
        return 1;
    return event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT ? -1 : 0;
}

/* Offsets in characters. */
typedef struct {
    bool is_found, is_flow, is_last;
    size_t previous_end; /* of the value before it */
    size_t start, end;   /* of the key, and of the last token of its value */
    size_t next_start;
} EntrySpan;

static EntrySpan find_entry(const char *text, const char *key)
{
    g_auto(yaml_parser_t) parser = {};
    g_auto(yaml_event_t) event = {};
    start_parser(&parser, text);
    EntrySpan span = {};
    int depth = 0, node_count = 0; /* of the top-level keys and values */
    while (read_event(&parser, &event)) {
        bool is_key = depth == 1 && node_count++ % 2 == 0;
        if (is_key && span.is_found) {
            span.next_start = event.start_mark.index;
            span.is_last = event.type == YAML_MAPPING_END_EVENT;
            return span;
        }
        if (depth == 0 && event.type == YAML_MAPPING_START_EVENT)
            span.is_flow = event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
        if (is_key && event.type == YAML_SCALAR_EVENT &&
            g_ascii_strcasecmp((const char *)event.data.scalar.value, key) == 0) {
            span.is_found = true;
            span.previous_end = span.end;
            span.start = event.start_mark.index;
        }
        /* The end of a block has no length, and lies at the next token. */
        if (event.end_mark.index > event.start_mark.index)
            span.end = event.end_mark.index;
        depth += get_depth_change(&event);
    }
    return (EntrySpan){};
}

static const char *find_line_start(const char *text, const char *cursor)
{
    while (cursor > text && cursor[-1] != '\n')
        cursor--;
    return cursor;
}

static const char *find_next_line(const char *cursor)
{
    cursor += strcspn(cursor, "\n");
    return *cursor ? cursor + 1 : cursor;
}

static bool is_blank_line(const char *line)
{
    return strchr("\r\n", line[strspn(line, " \t")]) != NULL;
}

/* Takes whole lines: the comments directly above the key and those indented below the value, and
 * the blank lines that set the entry apart. */
static void extend_to_lines(const char *text, const char **start, const char **end)
{
    *start = find_line_start(text, *start);
    *end = find_next_line(*end - 1);
    while (*start > text && *find_line_start(text, *start - 1) == '#')
        *start = find_line_start(text, *start - 1);
    while (**end == ' ' && (*end)[strspn(*end, " ")] == '#')
        *end = find_next_line(*end);
    while (is_blank_line(*end) && *start > text && is_blank_line(find_line_start(text, *start - 1)))
        *start = find_line_start(text, *start - 1);
}

char *yaml_text_remove_key(const char *text, const char *key)
{
    EntrySpan span = find_entry(text, key);
    if (!span.is_found)
        return g_strdup(text);
    if (span.is_flow && span.is_last)
        span.start = span.previous_end;
    else if (span.is_flow)
        span.end = span.next_start;
    const char *start = g_utf8_offset_to_pointer(text, (long)span.start);
    const char *end = g_utf8_offset_to_pointer(text, (long)span.end);
    if (!span.is_flow)
        extend_to_lines(text, &start, &end);
    return g_strdup_printf("%.*s%s", (int)(start - text), text, end);
}

/* NULL for an event that has no text. */
static const char *get_event_text(const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return (const char *)event->data.scalar.value;
    case YAML_ALIAS_EVENT:
        return (const char *)event->data.alias.anchor;
    default:
        return NULL;
    }
}

static const char *get_event_anchor(const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return (const char *)event->data.scalar.anchor;
    case YAML_SEQUENCE_START_EVENT:
        return (const char *)event->data.sequence_start.anchor;
    case YAML_MAPPING_START_EVENT:
        return (const char *)event->data.mapping_start.anchor;
    default:
        return NULL;
    }
}

bool yaml_text_has_same_values(const char *first, const char *second)
{
    g_auto(yaml_parser_t) first_parser = {}, second_parser = {};
    g_auto(yaml_event_t) a = {}, b = {};
    start_parser(&first_parser, first);
    start_parser(&second_parser, second);
    while (read_event(&first_parser, &a))
        if (!read_event(&second_parser, &b) || a.type != b.type ||
            g_strcmp0(get_event_text(&a), get_event_text(&b)) != 0 ||
            g_strcmp0(get_event_anchor(&a), get_event_anchor(&b)) != 0)
            return false;
    return a.type == YAML_STREAM_END_EVENT && !read_event(&second_parser, &b);
}
