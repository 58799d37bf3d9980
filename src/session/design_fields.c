#include "session/design_fields.h"

typedef struct {
    const Protocol *protocol;
    const char *const *columns;
    json_t *fields;
} FieldBuilder;

static void add_text(const FieldBuilder *self, const char *name, bool is_always_logged,
                     const char *text)
{
    const Protocol *protocol = self->protocol;
    if ((is_always_logged || field_table_find(protocol->compiler.fields, name)) &&
        !g_strv_contains(self->columns, name) && !variables_find(&protocol->variables, name))
        json_object_set_new(self->fields, name, json_string(text));
}

static void add_number(const FieldBuilder *self, const char *name, bool is_always_logged,
                       int number)
{
    g_autofree char *text = g_strdup_printf("%d", number);
    add_text(self, name, is_always_logged, text);
}

void design_fields_assign_keys(const Protocol *protocol, int observer_number, TrialSpec *spec)
{
    g_autofree int *order =
        counterbalance_get_order(protocol->counterbalance.keys, observer_number);
    for (ResponseSpec *response = spec->responses;
         response < spec->responses + spec->response_count; response++)
        for (int i = 0; response->uses_top_level_keys && i < response->choice_count; i++)
            response->choices[i].key = protocol->response_keys[order[i]];
}

static void add_keys(const FieldBuilder *self, int observer_number)
{
    const Protocol *protocol = self->protocol;
    g_autofree int *order =
        counterbalance_get_order(protocol->counterbalance.keys, observer_number);
    for (int i = 0; i < protocol->response_count; i++) {
        char label[KEY_NAME_SIZE];
        key_format_name(protocol->response_keys[order[i]], label);
        /* As on the key's cap. */
        if (label[1] == '\0')
            label[0] = g_ascii_toupper(label[0]);
        g_autofree char *name = g_strconcat("key_", protocol->responses[i], NULL);
        add_text(self, name, protocol->counterbalance.keys.method != COUNTERBALANCE_NONE, label);
    }
}

json_t *design_fields_build(const Protocol *protocol, const SessionSpec *spec,
                            const char *const *columns, DesignState state)
{
    FieldBuilder builder = {.protocol = protocol, .columns = columns, .fields = json_object()};
    add_number(&builder, "first_trial", false, state.is_first_trial);
    add_number(&builder, "trial_number", false, state.trial_number);
    add_number(&builder, "block", spec->order.blocks_by[0] != NULL, state.block);
    add_number(&builder, "observer_number", protocol->counterbalance.is_used,
               state.observer_number);
    add_keys(&builder, state.observer_number);
    return builder.fields;
}

bool design_fields_need_observer_number(const Protocol *protocol)
{
    return protocol->counterbalance.is_used ||
           field_table_find(protocol->compiler.fields, "observer_number");
}

bool design_fields_depend_on_position(const Protocol *protocol)
{
    return field_table_find(protocol->compiler.fields, "first_trial") ||
           field_table_find(protocol->compiler.fields, "trial_number");
}
