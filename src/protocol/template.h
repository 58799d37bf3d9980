/* Text with substitutions, compiled once: `$name` and `${name}` stand for a field, `${...}` for an
 * expression over fields, and `$$` for a dollar sign. It is evaluated with the fields' current
 * values. Errors name the field or the expression, and the caller adds the location. */
#pragma once

#include "base/error.h"
#include "protocol/fields.h"

typedef struct Template Template;

/* Never fails: `${a-b}` may be a column's name, so a syntax error is reported by evaluation. */
Template *template_compile(const char *text, FieldTable *fields);
void template_free(Template *template);

/* Whether it has any substitution besides `$$`. */
bool template_has_fields(const Template *template);
bool template_depends_on_level(const Template *template);

/* Whether a substitution is that field itself, and not an expression. */
bool template_uses_field(const Template *template, const Field *field);

/* Likewise, or an expression over it. */
bool template_depends_on_field(const Template *template, const Field *field);

/* The field if the template is nothing but that field's name; otherwise NULL. */
const Field *template_get_sole_field(const Template *template);

/* If the template is one substitution and then a literal, that literal, which may be "". */
const char *template_get_suffix(const Template *template);

/* The number of the first substitution: NAN, without an error, for a field that has other text. */
bool template_evaluate_number(const Template *template, double *number, GError **error);

/* Replaces the contents of `text`. Unless `allows_empty`, an empty field is an error. */
bool template_evaluate_text(const Template *template, bool allows_empty, GString *text,
                            GError **error);

/* Whether it uses a field that is now bound to one element of an array or a sequence. */
bool template_is_per_element(const Template *template);

/* The rest is for the first substitution, where it is evaluated again on each refresh. */

/* Bit i is set if, with the trial's fields, it depends on FrameVariable i. */
unsigned template_get_frame_variables(const Template *template);

int template_count_operands(const Template *template);

/* Copies the operands' current values, with NAN for each frame variable. */
bool template_capture_operands(const Template *template, double *operands, GError **error);

/* Reads no field, and does not allocate. May be NAN or infinite. */
double template_evaluate_frame(const Template *template, const double *operands,
                               const FrameVariables *variables);
