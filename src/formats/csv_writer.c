#include "formats/csv_writer.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

bool csv_needs_guard(const char *text)
{
    /* Text that only looks guarded is guarded again, so that the guard can be removed. */
    while (*text == '\'')
        text++;
    char first = *text;
    bool starts_formula = first == '=' || first == '+' || first == '-' || first == '@' ||
                          first == '\t' || first == '\r';
    double number = 0;
    return starts_formula && !text_parse_number(text, &number);
}

/* Returns the end of the output, which needs a capacity of 2 * length + 3. */
static char *write_cell(char *output, const char *text, size_t length)
{
    bool is_quoted = strcspn(text, ",;\"\t\r\n") < length;
    if (is_quoted)
        *output++ = '"';
    if (csv_needs_guard(text))
        *output++ = '\'';
    if (!is_quoted)
        return mempcpy(output, text, length);
    for (; *text; text++) {
        if (*text == '"')
            *output++ = '"';
        *output++ = *text;
    }
    *output++ = '"';
    return output;
}

void csv_add_text(GString *csv, const char *text)
{
    size_t start = csv->len;
    size_t length = text ? strlen(text) : 0;
    /* With the comma and the terminator. */
    size_t capacity = start + 2 * length + 5;
    if (csv->allocated_len < capacity)
        g_string_set_size(csv, capacity);
    char *end = csv->str + start;
    if (length > 0)
        end = write_cell(end, text, length);
    *end++ = ',';
    *end = '\0';
    csv->len = (size_t)(end - csv->str);
}

void csv_add_row(GString *csv, const char *const *cells, int count)
{
    for (int i = 0; i < count; i++)
        csv_add_text(csv, cells[i]);
    csv_end_row(csv);
}

void csv_add_number(GString *csv, double value)
{
    /* Adding 0 turns -0 into 0. */
    g_string_append_printf(csv, isfinite(value) ? "%.8g," : ",", value + 0.0);
}

void csv_end_row(GString *csv)
{
    csv->str[csv->len - 1] = '\n';
}

const char *csv_strip_guard(const char *cell)
{
    return cell[0] == '\'' && csv_needs_guard(cell + 1) ? cell + 1 : cell;
}
