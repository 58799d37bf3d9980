#include "protocol/template.h"

#include "base/text.h"
#include "protocol/text_comparison.h"
#include "scene/expression.h"

#include <math.h>
#include <string.h>

typedef struct {
    Field *field;
    double value;          /* what the expression reads */
    bool is_only_compared; /* so it may be a text */
    Field literal;         /* what `field` points to for a quoted text */
} Operand;

/* A literal, and the substitution that follows it. */
typedef struct {
    char *literal;
    Field *field; /* NULL in the last part. If the trial has it, it overrides the expression */
    Expression *expression;
    GPtrArray *operands; /* Operand */
    GError *syntax_error;
} Part;

struct Template {
    GArray *parts;
};

static Part *get_part(const Template *template, unsigned index)
{
    return &g_array_index(template->parts, Part, index);
}

static Operand *get_operand(const Part *part, unsigned index)
{
    return part->operands->pdata[index];
}

static size_t measure_identifier(const char *text)
{
    if (!g_unichar_isalpha(g_utf8_get_char(text)))
        return 0;
    const char *end = text;
    while (*end == '_' || g_unichar_isalnum(g_utf8_get_char(end)))
        end = g_utf8_next_char(end);
    return (size_t)(end - text);
}

typedef struct {
    FieldTable *fields;
    GPtrArray *operands;
    const TextComparisons *comparisons;
} OperandBinder;

static double *bind_operand(const char *name, void *context)
{
    OperandBinder *binder = context;
    Operand *operand = g_new0(Operand, 1);
    const char *literal = text_comparisons_find_literal(binder->comparisons, name);
    if (literal) {
        operand->literal.name = literal;
        field_set_text(&operand->literal, literal);
    }
    operand->field = literal ? &operand->literal : field_table_intern(binder->fields, name);
    operand->is_only_compared = text_comparisons_have_only(binder->comparisons, name);
    g_ptr_array_add(binder->operands, operand);
    return &operand->value;
}

static Part compile_substitution(const char *start, size_t length, FieldTable *fields)
{
    g_autofree char *source = g_strndup(start, length);
    Part part = {.field = field_table_intern(fields, source),
                 .operands = g_ptr_array_new_with_free_func(g_free)};
    if (measure_identifier(source) < length || part.field->frame_variable) {
        g_auto(TextComparisons) comparisons = text_comparisons_parse(part.field->name);
        OperandBinder binder = {
            .fields = fields, .operands = part.operands, .comparisons = &comparisons};
        part.expression =
            expression_compile(comparisons.source, bind_operand, &binder, &part.syntax_error);
    }
    return part;
}

Template *template_compile(const char *text, FieldTable *fields)
{
    Template *self = g_new(Template, 1);
    self->parts = g_array_new(false, false, sizeof(Part));
    g_autoptr(GString) literal = g_string_new(NULL);
    while (*text) {
        bool has_braces = text[0] == '$' && text[1] == '{';
        const char *start = text + 1 + has_braces;
        size_t length = 0;
        if (has_braces && strchr(start, '}'))
            length = strcspn(start, "}");
        else if (text[0] == '$' && !has_braces)
            length = measure_identifier(start);
        if (length == 0) {
            g_string_append_c(literal, *text);
            text += g_str_has_prefix(text, "$$") ? 2 : 1;
            continue;
        }
        Part part = compile_substitution(start, length, fields);
        part.literal = g_strdup(literal->str);
        g_array_append_val(self->parts, part);
        g_string_truncate(literal, 0);
        text = start + length + has_braces;
    }
    Part last = {.literal = g_strdup(literal->str), .operands = g_ptr_array_new()};
    g_array_append_val(self->parts, last);
    return self;
}

void template_free(Template *template)
{
    for (unsigned i = 0; i < template->parts->len; i++) {
        Part *part = get_part(template, i);
        g_free(part->literal);
        expression_free(part->expression);
        g_ptr_array_unref(part->operands);
        g_clear_error(&part->syntax_error);
    }
    g_array_unref(template->parts);
    g_free(template);
}

bool template_has_fields(const Template *template)
{
    return template->parts->len > 1;
}

bool template_depends_on_level(const Template *template)
{
    bool depends = false;
    for (const Part *part = get_part(template, 0); part->field; part++) {
        depends |= part->field->depends_on_level;
        for (unsigned i = 0; i < part->operands->len; i++)
            depends |= get_operand(part, i)->field->depends_on_level;
    }
    return depends;
}

bool template_is_per_element(const Template *template)
{
    bool is_per_element = false;
    for (const Part *part = get_part(template, 0); part->field; part++) {
        is_per_element |= part->field->is_per_element;
        for (unsigned i = 0; i < part->operands->len; i++)
            is_per_element |= get_operand(part, i)->field->is_per_element;
    }
    return is_per_element;
}

bool template_uses_field(const Template *template, const Field *field)
{
    for (const Part *part = get_part(template, 0); part->field; part++)
        if (part->field == field)
            return true;
    return false;
}

bool template_depends_on_field(const Template *template, const Field *field)
{
    for (const Part *part = get_part(template, 0); part->field; part++)
        for (unsigned i = 0; i < part->operands->len; i++)
            if (get_operand(part, i)->field == field)
                return true;
    return template_uses_field(template, field);
}

const char *template_get_suffix(const Template *template)
{
    if (template->parts->len != 2 || *get_part(template, 0)->literal)
        return NULL;
    return get_part(template, 1)->literal;
}

const Field *template_get_sole_field(const Template *template)
{
    return g_strcmp0(template_get_suffix(template), "") == 0 ? get_part(template, 0)->field : NULL;
}

static bool check_field(Field *field, bool allows_empty, GError **error)
{
    field->is_missing = !field->text;
    if (!field->text && field->frame_variable)
        return fail_with_code(error, ERROR_NOT_FOUND,
                              "the trial has no field '%s', and this setting cannot change during "
                              "a phase. In an item's other numeric settings, write \"${...}\" and "
                              "then any unit",
                              field->name);
    if (!field->text)
        return fail_with_code(error, ERROR_NOT_FOUND,
                              "the trial has no field '%s'. Add that column or variable or, for "
                              "a dollar sign, write $$",
                              field->name);
    if (!*field->text && !allows_empty)
        return fail(error, "a value is required, but the column '%s' is empty", field->name);
    return true;
}

static bool is_expression(const Part *part)
{
    return !part->field->text && (part->expression || part->syntax_error);
}

static bool check_syntax(const Part *part, GError **error)
{
    return !part->syntax_error ||
           fail(error, "'%s' is neither a field of the trial nor a valid expression: %s",
                part->field->name, part->syntax_error->message);
}

static bool read_operand(const Part *part, unsigned index, double *value, GError **error)
{
    const Operand *operand = get_operand(part, index);
    Field *field = operand->field;
    if (!check_field(field, operand->is_only_compared, error))
        return false;
    *value = field->number;
    if (isnan(*value) && operand->is_only_compared)
        *value = text_comparisons_encode(field->text);
    return !isnan(*value) || fail(error, "'%s' needs a number, but the field '%s' is '%s'",
                                  part->field->name, field->name, field->text);
}

static bool evaluate_expression(const Part *part, double *number, GError **error)
{
    if (!check_syntax(part, error))
        return false;
    for (unsigned i = 0; i < part->operands->len; i++)
        if (!read_operand(part, i, &get_operand(part, i)->value, error))
            return false;
    *number = expression_evaluate(part->expression);
    return isfinite(*number) || fail(error, "'%s' has no finite value", part->field->name);
}

bool template_evaluate_number(const Template *template, double *number, GError **error)
{
    const Part *part = get_part(template, 0);
    if (is_expression(part))
        return evaluate_expression(part, number, error);
    *number = part->field->number;
    return check_field(part->field, false, error);
}

static bool append_substitution(const Part *part, bool allows_empty, GString *text, GError **error)
{
    if (!is_expression(part)) {
        if (!check_field(part->field, allows_empty, error))
            return false;
        g_string_append(text, part->field->text);
        return true;
    }
    double number = 0;
    if (!evaluate_expression(part, &number, error))
        return false;
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(text, g_ascii_formatd(digits, sizeof digits, "%.10g", number + 0.0));
    return true;
}

bool template_evaluate_text(const Template *template, bool allows_empty, GString *text,
                            GError **error)
{
    g_string_truncate(text, 0);
    for (unsigned i = 0; i < template->parts->len; i++) {
        const Part *part = get_part(template, i);
        g_string_append(text, part->literal);
        if (part->field && !append_substitution(part, allows_empty, text, error))
            return false;
    }
    return true;
}

static bool is_frame_variable(const Field *field)
{
    return field->frame_variable && !field->text;
}

unsigned template_get_frame_variables(const Template *template)
{
    const Part *part = get_part(template, 0);
    unsigned mask = 0;
    for (unsigned i = 0; i < part->operands->len && is_expression(part); i++) {
        const Field *field = get_operand(part, i)->field;
        if (is_frame_variable(field))
            mask |= 1U << field->frame_variable;
    }
    return mask;
}

int template_count_operands(const Template *template)
{
    return (int)get_part(template, 0)->operands->len;
}

bool template_capture_operands(const Template *template, double *operands, GError **error)
{
    const Part *part = get_part(template, 0);
    if (!check_syntax(part, error))
        return false;
    for (unsigned i = 0; i < part->operands->len; i++) {
        operands[i] = NAN;
        if (!is_frame_variable(get_operand(part, i)->field) &&
            !read_operand(part, i, &operands[i], error))
            return false;
    }
    return true;
}

double template_evaluate_frame(const Template *template, const double *operands,
                               const FrameVariables *variables)
{
    const Part *part = get_part(template, 0);
    for (unsigned i = 0; i < part->operands->len; i++) {
        Operand *operand = get_operand(part, i);
        operand->value =
            isnan(operands[i]) ? variables->values[operand->field->frame_variable] : operands[i];
    }
    return expression_evaluate(part->expression);
}
