#include "protocol/live_fields.h"

#include "base/clock.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *name;
    LiveKind kind;
} LiveName;

static const LiveName NAMES[] = {
    {.name = RESPONSE_DEFAULT_NAME, .kind = LIVE_RESPONSE_VALUE},
    {.name = RESPONSE_DEFAULT_NAME "_error", .kind = LIVE_RESPONSE_ERROR},
    {.name = "rt_ms", .kind = LIVE_MAIN_RT},
    {.name = "score", .kind = LIVE_SCORE},
    {.name = "trial_count", .kind = LIVE_TRIAL_COUNT},
    {.name = "percent_correct", .kind = LIVE_PERCENT_CORRECT},
};

/* After a response's name, as in the export. */
static const LiveName SUFFIXES[] = {
    {.name = "", .kind = LIVE_RESPONSE_VALUE},
    {.name = "_rt_ms", .kind = LIVE_RESPONSE_RT},
    {.name = "_error", .kind = LIVE_RESPONSE_ERROR},
};

static bool find_name(const LiveName *names, size_t count, const char *name, LiveKind *kind)
{
    for (size_t i = 0; i < count; i++) {
        *kind = names[i].kind;
        if (g_str_equal(names[i].name, name))
            return true;
    }
    return false;
}

static bool identify_field(const TrialKind *kind, LiveField *live)
{
    const char *name = live->field->name;
    if (find_name(NAMES, G_N_ELEMENTS(NAMES), name, &live->kind))
        return true;
    for (int i = 0; i < kind->response_count; i++) {
        const char *prefix = kind->responses[i].spec.name;
        live->response = i;
        if (g_str_has_prefix(name, prefix) &&
            find_name(SUFFIXES, G_N_ELEMENTS(SUFFIXES), name + strlen(prefix), &live->kind))
            return true;
    }
    live->kind = LIVE_FRAME_VARIABLE;
    return live->field->frame_variable != FRAME_VARIABLE_NONE;
}

GArray *live_fields_find(const Protocol *protocol, const TrialKind *kind, const TextSetting *text)
{
    const Template *template = text->source.template;
    const FieldTable *table = protocol->compiler.fields;
    GArray *fields = NULL;
    for (int i = 0; template && i < field_table_count(table); i++) {
        LiveField live = {.field = field_table_get(table, i), .response = LIVE_MAIN_RESPONSE};
        if (live.field->text || !template_depends_on_field(template, live.field) ||
            !identify_field(kind, &live))
            continue;
        if (!fields)
            fields = g_array_new(false, false, sizeof(LiveField));
        g_array_append_val(fields, live);
    }
    return fields;
}

unsigned live_fields_get_input_mask(const GArray *fields)
{
    static const unsigned masks[FRAME_VARIABLE_COUNT] = {
        [FRAME_VARIABLE_MOUSE_X] = FRAME_INPUT_MOUSE,
        [FRAME_VARIABLE_MOUSE_Y] = FRAME_INPUT_MOUSE,
        [FRAME_VARIABLE_GAZE_X] = FRAME_INPUT_GAZE,
        [FRAME_VARIABLE_GAZE_Y] = FRAME_INPUT_GAZE,
        [FRAME_VARIABLE_VALUE] = FRAME_INPUT_VALUE};
    unsigned mask = 0;
    for (unsigned i = 0; i < fields->len; i++)
        mask |= masks[g_array_index(fields, LiveField, i).field->frame_variable];
    return mask;
}

static void unbind_fields(const GArray *fields)
{
    for (unsigned i = 0; i < fields->len; i++)
        field_set_text(g_array_index(fields, LiveField, i).field, NULL);
}

const char *live_fields_format_sample(const GArray *fields, const TextSetting *text,
                                      GString *buffer, GError **error)
{
    for (unsigned i = 0; i < fields->len; i++)
        field_set_number(g_array_index(fields, LiveField, i).field, 1);
    const char *sample = text_setting_evaluate(text, true, buffer, error);
    unbind_fields(fields);
    return sample;
}

/* Its text has four significant digits, or else is a whole number. Expressions get all digits. */
static void bind_number(Field *field, double number)
{
    field->number = number;
    field->text = isnan(number)
                      ? ""
                      : g_ascii_formatd(field->number_text, sizeof field->number_text,
                                        fabs(number) < 1000 ? "%.4g" : "%.0f", number + 0.0);
}

static double get_frame_variable(FrameVariable variable, const LiveState *state)
{
    const FrameInputs *inputs = state->inputs;
    const double values[FRAME_VARIABLE_COUNT] = {[FRAME_VARIABLE_T] =
                                                     state->time.frame_index *
                                                     ns_to_ms(state->record->spec->period_ns) / 1e3,
                                                 [FRAME_VARIABLE_FRAME] = state->time.frame_index,
                                                 [FRAME_VARIABLE_MOUSE_X] = inputs->mouse_x,
                                                 [FRAME_VARIABLE_MOUSE_Y] = inputs->mouse_y,
                                                 [FRAME_VARIABLE_GAZE_X] = inputs->gaze_x,
                                                 [FRAME_VARIABLE_GAZE_Y] = inputs->gaze_y,
                                                 [FRAME_VARIABLE_VALUE] = inputs->value};
    return values[variable];
}

static void bind_response(const LiveField *live, const TrialRecord *record)
{
    int index = live->response == LIVE_MAIN_RESPONSE ? record->spec->main_response : live->response;
    bind_number(live->field, NAN);
    if (index < 0 || index >= record->spec->response_count)
        return;
    const ResponseSpec *spec = &record->spec->responses[index];
    const Response *response = &record->responses[index];
    if (live->kind == LIVE_RESPONSE_VALUE && spec->type == RESPONSE_TEXT) {
        live->field->text = response->text;
    } else if (!response->is_answered) {
        return;
    } else if (live->kind == LIVE_RESPONSE_ERROR) {
        bind_number(live->field, response_get_error(spec, response));
    } else if (live->kind != LIVE_RESPONSE_VALUE) {
        int64_t onset_ns = live->kind == LIVE_MAIN_RT ? record->onset_ns : response->onset_ns;
        bind_number(live->field, round(ns_to_ms(response->time_ns - onset_ns)));
    } else if (response_is_numeric(spec)) {
        bind_number(live->field, response->value);
    } else {
        char *end = NULL;
        live->field->text = spec->choices[response->choice].name;
        double number = g_ascii_strtod(live->field->text, &end);
        live->field->number = *end ? NAN : number;
    }
}

/* This trial counts once its main response is decided. */
static Score get_score(const TrialRecord *record)
{
    const Response *response = trial_record_get_main_response(record);
    Score score = record->earlier_score;
    score.trial_count += !response || response->is_answered || response->is_expired;
    score.correct_count += record->outcome == OUTCOME_CORRECT;
    return score;
}

/* False if the field is not one of the score's. */
static bool bind_score(const LiveField *live, Score score)
{
    if (live->kind == LIVE_SCORE)
        bind_number(live->field, score.correct_count);
    else if (live->kind == LIVE_TRIAL_COUNT)
        bind_number(live->field, score.trial_count);
    else if (live->kind == LIVE_PERCENT_CORRECT)
        bind_number(live->field, round(100.0 * score.correct_count / MAX(score.trial_count, 1)));
    return live->field->text != NULL;
}

static void bind_field(const LiveField *live, const LiveState *state)
{
    if (live->kind == LIVE_FRAME_VARIABLE)
        bind_number(live->field, get_frame_variable(live->field->frame_variable, state));
    else if (!bind_score(live, get_score(state->record)))
        bind_response(live, state->record);
}

const char *live_fields_format_score(const GArray *fields, const TextSetting *text, Score score,
                                     GString *buffer, GError **error)
{
    for (unsigned i = 0; i < fields->len; i++)
        bind_score(&g_array_index(fields, LiveField, i), score);
    const char *formatted = text_setting_evaluate(text, true, buffer, error);
    unbind_fields(fields);
    return formatted;
}

void live_fields_format(const GArray *fields, const TextSetting *text, const LiveState *state,
                        GString *buffer)
{
    for (unsigned i = 0; i < fields->len; i++)
        bind_field(&g_array_index(fields, LiveField, i), state);
    if (!template_evaluate_text(text->source.template, true, buffer, NULL))
        g_string_truncate(buffer, 0);
    unbind_fields(fields);
}
