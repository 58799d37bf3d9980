#include "protocol/fields.h"

#include "base/text.h"
#include "formats/cell.h"

#include <math.h>

struct FieldTable {
    GPtrArray *fields;
    GHashTable *by_name; /* owns the names */
};

FieldTable *field_table_new(void)
{
    FieldTable *table = g_new(FieldTable, 1);
    table->fields = g_ptr_array_new_with_free_func(g_free);
    table->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return table;
}

void field_table_free(FieldTable *table)
{
    g_hash_table_unref(table->by_name);
    g_ptr_array_unref(table->fields);
    g_free(table);
}

static FrameVariable find_frame_variable(const char *name)
{
    static const char *const names[FRAME_VARIABLE_COUNT] = {
        [FRAME_VARIABLE_T] = "t",
        [FRAME_VARIABLE_FRAME] = "frame",
        [FRAME_VARIABLE_MOUSE_X] = "mouse_x",
        [FRAME_VARIABLE_MOUSE_Y] = "mouse_y",
        [FRAME_VARIABLE_GAZE_X] = "gaze_x",
        [FRAME_VARIABLE_GAZE_Y] = "gaze_y",
        [FRAME_VARIABLE_VALUE] = "value",
    };
    for (FrameVariable variable = FRAME_VARIABLE_T; variable < FRAME_VARIABLE_COUNT; variable++)
        if (g_str_equal(name, names[variable]))
            return variable;
    return FRAME_VARIABLE_NONE;
}

Field *field_table_intern(FieldTable *table, const char *name)
{
    g_autofree char *folded = text_fold(name);
    Field *field = g_hash_table_lookup(table->by_name, folded);
    if (field)
        return field;
    field = g_new(Field, 1);
    *field = (Field){.name = folded,
                     .depends_on_level = g_str_equal(folded, "level"),
                     .frame_variable = find_frame_variable(folded)};
    field_set_text(field, NULL);
    g_hash_table_insert(table->by_name, g_steal_pointer(&folded), field);
    g_ptr_array_add(table->fields, field);
    return field;
}

const Field *field_table_find(const FieldTable *table, const char *folded_name)
{
    return g_hash_table_lookup(table->by_name, folded_name);
}

const Field *field_table_find_missing(const FieldTable *table)
{
    for (unsigned i = 0; i < table->fields->len; i++) {
        const Field *field = table->fields->pdata[i];
        if (field->is_missing && !field->text)
            return field;
    }
    return NULL;
}

int field_table_count(const FieldTable *table)
{
    return (int)table->fields->len;
}

Field *field_table_get(const FieldTable *table, int index)
{
    return table->fields->pdata[index];
}

void field_set_text(Field *field, const char *text)
{
    if (!text && g_str_equal(field->name, "pi"))
        text = G_STRINGIFY(G_PI);
    field->text = text;
    field->is_missing = false;
    if (!text || !cell_parse_number(text, DECIMAL_MARK_UNKNOWN, &field->number, NULL))
        field->number = NAN;
}

void field_set_number(Field *field, double number)
{
    /* Adding zero turns -0 into 0. */
    field->text =
        g_ascii_formatd(field->number_text, sizeof field->number_text, "%.6g", number + 0.0);
    field->number = g_ascii_strtod(field->text, NULL);
}
