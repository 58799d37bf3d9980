#include "formats/xlsx.h"

#include "base/file.h"
#include "base/text.h"
#include "formats/record_layout.h"

#include <string.h>
#include <zip.h>

enum { MAX_PART_MEBIBYTES = 128, MAX_ROW_NUMBER = 1 << 20 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_t, zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)

typedef struct {
    size_t max_size;
    char *sheet_id, *sheet_part, *strings_part;
    GPtrArray *shared_strings;

    GString *text;        /* of the current string or cell */
    bool is_in_value;     /* character data belongs to `text` */
    bool is_in_phonetics; /* the pronunciation of Japanese text, which is not part of it */
    char cell_type[16];
    bool has_formula;

    GString *csv;
    int row_number, column_number; /* from 1 */
    int written_count;             /* cells in the current row */
    int width;                     /* of the widest row so far */
} Workbook;

static void workbook_clear(Workbook *self)
{
    g_free(self->sheet_id);
    g_free(self->sheet_part);
    g_free(self->strings_part);
    g_ptr_array_unref(self->shared_strings);
    g_string_free(self->text, true);
    g_string_free(self->csv, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Workbook, workbook_clear)

/* Whatever its namespace prefix. */
static bool has_name(const char *qualified_name, const char *name)
{
    const char *colon = strchr(qualified_name, ':');
    return g_str_equal(colon ? colon + 1 : qualified_name, name);
}

/* "" if it is absent. */
static const char *find_attribute(const char **names, const char **values, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (has_name(names[i], name))
            return values[i];
    return "";
}

static char *locate_part(const char *target)
{
    return *target == '/' ? g_strdup(target + 1) : g_strconcat("xl/", target, NULL);
}

static void find_parts([[maybe_unused]] GMarkupParseContext *parser, const char *element,
                       const char **names, const char **values, void *workbook,
                       [[maybe_unused]] GError **error)
{
    Workbook *self = workbook;
    if (has_name(element, "sheet") && !self->sheet_id)
        self->sheet_id = g_strdup(find_attribute(names, values, "id"));
    if (!has_name(element, "Relationship"))
        return;
    const char *target = find_attribute(names, values, "Target");
    if (!self->sheet_part && g_strcmp0(find_attribute(names, values, "Id"), self->sheet_id) == 0)
        self->sheet_part = locate_part(target);
    if (!self->strings_part &&
        g_str_has_suffix(find_attribute(names, values, "Type"), "/sharedStrings"))
        self->strings_part = locate_part(target);
}

static void begin_row(Workbook *self, const char *reference)
{
    gint64 number = 0;
    g_ascii_string_to_signed(reference, 10, 1, MAX_ROW_NUMBER, &number, NULL);
    /* Messages then give a row's number as its line. */
    while (++self->row_number < number)
        g_string_append_c(self->csv, '\n');
    self->column_number = 0;
    self->written_count = 0;
}

static void begin_cell(Workbook *self, const char *reference, const char *type)
{
    int number = 0;
    for (; g_ascii_isupper(*reference) && number <= RECORDS_MAX_COLUMNS; reference++)
        number = 26 * number + *reference - 'A' + 1;
    self->column_number = MAX(number, self->column_number + 1);
    g_strlcpy(self->cell_type, type, sizeof self->cell_type);
    self->has_formula = false;
}

static void begin_element([[maybe_unused]] GMarkupParseContext *parser, const char *element,
                          const char **names, const char **values, void *workbook,
                          [[maybe_unused]] GError **error)
{
    Workbook *self = workbook;
    if (has_name(element, "row"))
        begin_row(self, find_attribute(names, values, "r"));
    else if (has_name(element, "c"))
        begin_cell(self, find_attribute(names, values, "r"), find_attribute(names, values, "t"));
    if (has_name(element, "c") || has_name(element, "si"))
        g_string_truncate(self->text, 0);
    self->has_formula |= has_name(element, "f");
    self->is_in_phonetics |= has_name(element, "rPh");
    self->is_in_value =
        (has_name(element, "v") || has_name(element, "t")) && !self->is_in_phonetics;
}

static void add_characters([[maybe_unused]] GMarkupParseContext *parser, const char *text,
                           gsize length, void *workbook, [[maybe_unused]] GError **error)
{
    Workbook *self = workbook;
    if (self->is_in_value)
        g_string_append_len(self->text, text, (gssize)length);
}

static void pad_row(Workbook *self, int cell_count)
{
    for (; self->written_count < cell_count; self->written_count++)
        if (self->written_count > 0)
            g_string_append_c(self->csv, ',');
}

/* Replaces the cell's stored text by its value. */
static bool decode_cell(Workbook *self, GError **error)
{
    GString *text = self->text;
    guint64 index = 0;
    double number = 0;
    if (g_str_equal(self->cell_type, "e"))
        return fail(error, "a formula gives %s", text->str);
    if (self->has_formula && text->len == 0 && !g_str_equal(self->cell_type, "str"))
        return fail(error,
                    "a formula has no stored value; open the file in a spreadsheet and save it");
    if (g_str_equal(self->cell_type, "s")) {
        if (!g_ascii_string_to_unsigned(text->str, 10, 0, G_MAXINT, &index, NULL) ||
            index >= self->shared_strings->len)
            return fail(error, "a cell refers to a text that the file lacks");
        g_string_assign(text, self->shared_strings->pdata[index]);
    } else if ((!*self->cell_type || g_str_equal(self->cell_type, "n")) &&
               text_parse_number(text->str, &number)) {
        /* A spreadsheet shows 15 digits, and stores 0.1 as 0.10000000000000001. */
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_assign(text, g_ascii_formatd(digits, sizeof digits, "%.15g", number));
    }
    g_string_replace(text, "_x000D_", "", 0);
    return true;
}

static bool end_cell(Workbook *self, GError **error)
{
    if (!decode_cell(self, error))
        return false;
    if (self->text->len == 0)
        return true;
    if (self->column_number > RECORDS_MAX_COLUMNS)
        return fail_with_code(error, ERROR_LIMIT, "there are more than %d columns",
                              RECORDS_MAX_COLUMNS);
    pad_row(self, self->column_number);
    g_string_replace(self->text, "\"", "\"\"", 0);
    bool needs_quotes = strpbrk(self->text->str, ",;|\"\n\t ") || self->text->str[0] == '#';
    g_string_append_printf(self->csv, needs_quotes ? "\"%s\"" : "%s", self->text->str);
    return true;
}

static void end_element([[maybe_unused]] GMarkupParseContext *parser, const char *element,
                        void *workbook, GError **error)
{
    Workbook *self = workbook;
    self->is_in_value = false;
    self->is_in_phonetics &= !has_name(element, "rPh");
    if (has_name(element, "si")) {
        g_ptr_array_add(self->shared_strings, g_strdup(self->text->str));
    } else if (has_name(element, "c")) {
        end_cell(self, error);
    } else if (has_name(element, "row")) {
        self->width = MAX(self->width, self->written_count);
        pad_row(self, self->written_count ? self->width : 0);
        g_string_append_c(self->csv, '\n');
    }
    if (!*error && self->csv->len > self->max_size)
        fail_with_code(error, ERROR_LIMIT, "the sheet has more than %zu MiB of text",
                       self->max_size / MEBIBYTE);
}

static bool parse_part(zip_t *archive, const char *part, const GMarkupParser *callbacks,
                       Workbook *self, GError **error)
{
    g_autoptr(zip_file_t) file = part ? zip_fopen(archive, part, ZIP_FL_NOCASE) : NULL;
    if (!file)
        return fail(error, "it has no readable part '%s', so it is not an Excel workbook",
                    part ? part : "worksheet");
    g_autoptr(GMarkupParseContext) parser =
        g_markup_parse_context_new(callbacks, G_MARKUP_TREAT_CDATA_AS_TEXT, self, NULL);
    g_autoptr(GError) cause = NULL;
    char buffer[1 << 14];
    zip_int64_t count = 0;
    for (size_t size = 0; !cause && (count = zip_fread(file, buffer, sizeof buffer)) > 0;
         size += (size_t)count) {
        if (size > MAX_PART_MEBIBYTES * MEBIBYTE)
            return fail_with_code(error, ERROR_LIMIT, "its part '%s' has more than %d MiB", part,
                                  MAX_PART_MEBIBYTES);
        int mark_length = size == 0 && count >= 3 && memcmp(buffer, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
        g_markup_parse_context_parse(parser, buffer + mark_length, count - mark_length, &cause);
    }
    if (count < 0)
        return fail(error, "its part '%s' is damaged: %s", part, zip_file_strerror(file));
    if (!cause && g_markup_parse_context_end_parse(parser, &cause))
        return true;
    return cause->domain == G_MARKUP_ERROR
               ? fail(error, "its part '%s' is damaged: %s", part, cause->message)
               : error_propagate(error, g_steal_pointer(&cause));
}

char *xlsx_read_as_csv(const char *path, const char *name, size_t max_size, GError **error)
{
    static const GMarkupParser structure = {.start_element = find_parts};
    static const GMarkupParser contents = {
        .start_element = begin_element, .end_element = end_element, .text = add_characters};
    int code = 0;
    g_autoptr(zip_t) archive = zip_open(path, ZIP_RDONLY, &code);
    if (!archive) {
        fail_with_code(error, code == ZIP_ER_NOENT ? ERROR_NOT_FOUND : ERROR_INVALID_INPUT,
                       "%s: %s", name,
                       code == ZIP_ER_NOENT ? "no such file"
                                            : "cannot be opened as an Excel workbook. Save it as "
                                              "one, without a password, or as CSV UTF-8");
        return NULL;
    }
    g_auto(Workbook) workbook = {.max_size = max_size,
                                 .shared_strings = g_ptr_array_new_with_free_func(g_free),
                                 .text = g_string_new(NULL),
                                 .csv = g_string_new(NULL)};
    if (parse_part(archive, "xl/workbook.xml", &structure, &workbook, error) &&
        parse_part(archive, "xl/_rels/workbook.xml.rels", &structure, &workbook, error) &&
        (!workbook.strings_part ||
         parse_part(archive, workbook.strings_part, &contents, &workbook, error)) &&
        parse_part(archive, workbook.sheet_part, &contents, &workbook, error))
        return g_strdup(workbook.csv->str);
    g_prefix_error(error, "%s:%d: ", name, MAX(workbook.row_number, 1));
    return NULL;
}
