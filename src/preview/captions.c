#include "preview/captions.h"

#include "base/clock.h"
#include "base/plural.h"

enum { MAX_VALUE_LENGTH = 40, MAX_FIELD_COUNT = 16, MAX_CHOICE_COUNT = 8, MAX_COUNTED_FRAMES = 60 };

char *caption_describe_session(const PreviewSession *session)
{
    const SessionSpec *spec = &session->spec;
    if (!session->is_used)
        return g_strdup_printf("Trial %s, which no session has", spec->trial->name);
    return g_strdup_printf("Session %s, trial %s", spec->name, spec->trial->name);
}

static void add_field(json_t *fields, const char *name, const char *value)
{
    if (!value || !*value || json_object_size(fields) == MAX_FIELD_COUNT)
        return;
    g_autofree char *text = g_utf8_make_valid(value, -1);
    g_autofree char *start =
        g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), MAX_VALUE_LENGTH));
    json_object_set_new(fields, name,
                        json_sprintf("%s%s", start, g_str_equal(start, text) ? "" : "…"));
}

char *caption_describe_fields(const ExampleTrial *trial)
{
    const StimulusSource *source = trial_loader_get_source(trial->loader);
    const Protocol *protocol = source->protocol;
    g_autoptr(json_t) fields = json_object();
    if (!source->spec->conditions)
        add_field(fields, "file", trial->stimulus->file);
    add_field(fields, "target", protocol->target->text);
    add_field(fields, "level", protocol->level->text);
    for (char **column = source->columns; *column; column++) {
        const Field *field = field_table_find(protocol->compiler.fields, *column);
        add_field(fields, *column,
                  field ? field->text : json_get_string(trial->stimulus->fields, *column));
    }
    for (int i = 0; i < protocol->variables.count; i++) {
        const Field *field = protocol->variables.variables[i].field;
        add_field(fields, field->name, field->text);
    }
    GString *text = g_string_new(NULL);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (fields, name, value)
        g_string_append_printf(text, "%s%s = %s", text->len ? ", " : "", name,
                               json_string_value(value));
    return g_string_free(text, false);
}

static void append_duration(GString *text, const Phase *phase, int64_t period_ns)
{
    const char *event = phase->until_fixation ? "fixation" : "response";
    if (phase->is_unlimited) {
        g_string_append_printf(text, "until %s", event);
        return;
    }
    if (phase->until_response || phase->until_fixation)
        g_string_append_printf(text, "until %s, or ", event);
    if (phase->min_frames < phase->max_frames)
        g_string_append_printf(text, "%.0f to ", ns_to_ms(phase->min_frames * period_ns));
    g_string_append_printf(text, "%.0f ms", ns_to_ms(phase->max_frames * period_ns));
    if (phase->scene.has_stimulus && phase->min_frames == phase->max_frames &&
        phase->frames <= MAX_COUNTED_FRAMES)
        g_string_append_printf(text, " (%d frame%s)", phase->frames, plural_suffix(phase->frames));
}

static void append_items(GString *text, const Resolver *resolver, int phase_index)
{
    const Protocol *protocol = resolver->config.protocol;
    int outcome = phase_index - resolver->spec.phase_count;
    const PhaseSpec *phase =
        outcome < 0 ? &resolver->config.kind->phases[phase_index] : &protocol->feedback[outcome];
    g_autoptr(GError) ignored = NULL;
    ShownItems shown = phase_list_shown_items(protocol, phase, &ignored);
    const char *separator = "\nshow: ";
    for (int i = 0; i < shown.count; i++) {
        const Item *item = &protocol->items[shown.indices[i]];
        if (item->kind == ITEM_SOUND)
            continue;
        g_string_append_printf(text, "%s%s", separator, item->name);
        separator = ", ";
    }
}

static void append_sounds(GString *text, const TrialSpec *spec, int phase_index)
{
    for (const SoundCue *cue = spec->sounds; cue < spec->sounds + spec->sound_count; cue++) {
        if (cue->phase_index != phase_index)
            continue;
        g_string_append_printf(text, "\nsound: %s, %.0f ms", cue->name,
                               ns_to_ms(cue->sound.duration_ns));
        if (cue->delay_ns)
            g_string_append_printf(text, ", after %.0f ms", ns_to_ms(cue->delay_ns));
    }
}

static void append_response(GString *text, const ResponseSpec *response)
{
    g_string_append_printf(text, "\n%s: %s", response->name,
                           response_type_get_name(response->type));
    for (int i = 0; i < MIN(response->choice_count, MAX_CHOICE_COUNT); i++) {
        const ResponseChoice *choice = &response->choices[i];
        char key[KEY_NAME_SIZE];
        key_format_name(choice->key, key);
        g_string_append_printf(text, "%s%s", i ? ", " : " ", choice->name);
        if (choice->key && !g_str_equal(key, choice->name))
            g_string_append_printf(text, " (%s)", key);
    }
    if (response->choice_count > MAX_CHOICE_COUNT)
        g_string_append(text, ", …");
}

char *caption_describe_phase(const ExampleTrial *trial, int phase_index)
{
    const TrialSpec *spec = &trial->resolver->spec;
    const Phase *phase = trial_spec_get_phase(spec, phase_index);
    GString *text = g_string_new(NULL);
    append_duration(text, phase, spec->period_ns);
    append_items(text, trial->resolver, phase_index);
    append_sounds(text, spec, phase_index);
    for (int i = 0; i < spec->response_count; i++)
        if (spec->responses[i].first_phase == phase_index)
            append_response(text, &spec->responses[i]);
    if (phase->fixation.radius_x > 0 && !phase->until_fixation)
        g_string_append(text, "\nfixation enforced");
    if (phase->marker)
        g_string_append_printf(text, "\nmarker: %d", phase->marker);
    return g_string_free(text, false);
}
