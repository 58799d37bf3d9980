#include "preview/preview.h"

#include "base/log.h"
#include "base/suggestion.h"
#include "base/text.h"
#include "preview/phase_sample.h"
#include "protocol/protocol.h"
#include "session/display_model.h"
#include "session/session_validator.h"
#include "session/stored_session.h"
#include "session/virtual_calibration.h"
#include "stimuli/built_in.h"

#include <string.h>

enum {
    /* With more distinct sessions than this, only the first of each kind of trial is shown. */
    MAX_SESSION_COUNT = 6,
    DEFAULT_TOTAL_TRIALS = 6,
    DEFAULT_SESSION_TRIALS = 4,
};

static void free_session(void *pointer)
{
    PreviewSession *session = pointer;
    example_source_free(session->examples);
    g_free(session);
}

static void add_session(Preview *self, const SessionSpec *spec, const TrialKind *kind)
{
    PreviewSession *session = g_new(PreviewSession, 1);
    *session = (PreviewSession){.spec = *spec, .is_used = spec->trial == kind};
    session->spec.trial = kind;
    g_ptr_array_add(self->sessions, session);
}

static bool has_kind(const Preview *self, const TrialKind *kind)
{
    for (unsigned i = 0; i < self->sessions->len; i++)
        if (((const PreviewSession *)self->sessions->pdata[i])->spec.trial == kind)
            return true;
    return false;
}

static bool add_named_session(Preview *self, const char *name, GError **error)
{
    const Protocol *protocol = self->protocol;
    g_autofree char *first_name = g_strconcat(name, "-1", NULL);
    const SessionSpec *spec = protocol_find_session(protocol, name);
    spec = spec ? spec : protocol_find_session(protocol, first_name);
    if (spec) {
        add_session(self, spec, spec->trial);
        return true;
    }
    g_autofree const char **names = g_new0(const char *, protocol->session_count + 1);
    for (int i = 0; i < protocol->session_count; i++)
        names[i] = protocol->sessions[i].name;
    return fail_with_code(error, ERROR_NOT_FOUND, "--session: no session is called '%s'%s", name,
                          suggestion_format(name, names));
}

static void add_distinct_sessions(Preview *self)
{
    const Protocol *protocol = self->protocol;
    for (int i = 0; i < protocol->session_count; i++) {
        const SessionSpec *spec = &protocol->sessions[i];
        if (!has_kind(self, spec->trial) ||
            (self->sessions->len < MAX_SESSION_COUNT && session_find_equivalent(protocol, i) == i))
            add_session(self, spec, spec->trial);
    }
    for (int i = 0; i < protocol->trial_kind_count; i++)
        if (!has_kind(self, &protocol->trial_kinds[i]))
            add_session(self, protocol->sessions, &protocol->trial_kinds[i]);
}

/* The names of the sets that the session may take images from. */
static GPtrArray *list_sets(const Protocol *protocol, const SessionSpec *spec)
{
    GPtrArray *sets = g_ptr_array_new();
    if (!spec->conditions)
        g_ptr_array_add(sets, (char *)spec->set);
    for (int i = 0; i < protocol->item_count; i++)
        if (protocol->items[i].set.value)
            g_ptr_array_add(sets, (char *)protocol->items[i].set.value);
    return sets;
}

/* The user's study is not changed, so shipped sets that it lacks are imported into memory. */
static Study *choose_study(Preview *self, const SessionSpec *spec, GError **error)
{
    g_autoptr(GPtrArray) sets = list_sets(self->protocol, spec);
    bool has_built_in_set = false;
    bool has_own_set = false;
    for (unsigned i = 0; i < sets->len; i++) {
        bool is_built_in = stimuli_are_built_in(sets->pdata[i]);
        has_built_in_set |= is_built_in;
        has_own_set |= !is_built_in && self->study && stimuli_find_set(self->study, sets->pdata[i]);
    }
    bool is_own_set_built_in = !spec->conditions && stimuli_are_built_in(spec->set);
    if (self->study && !is_own_set_built_in && (has_own_set || !has_built_in_set))
        return self->study;
    if (!self->memory_study)
        self->memory_study = study_open_in_memory(error);
    for (unsigned i = 0; self->memory_study && i < sets->len; i++)
        if (!stimuli_provide_built_in_set(self->memory_study, sets->pdata[i], error))
            return NULL;
    return self->memory_study;
}

static void log_missing_sets(const ExampleTrial *trial, GHashTable *logged)
{
    const StimulusSource *source = trial_loader_get_source(trial->loader);
    g_autoptr(GList) names = g_hash_table_get_keys(trial->resolver->image_sets);
    if (!source->spec->conditions)
        names = g_list_prepend(names, source->set_name);
    for (const GList *name = names; name; name = name->next)
        if (!stimuli_find_set(source->study, name->data) &&
            g_hash_table_add(logged, g_strdup(name->data)))
            log_info("The study has no set '%s', so a crossed square stands for its images.",
                     (const char *)name->data);
}

static bool check_examples(PreviewSession *session, GHashTable *logged_sets, GError **error)
{
    PixelRect bounds = {};
    ExampleTrial trial = {};
    for (int i = 0; i < example_source_count_trials(session->examples); i++) {
        if (!example_source_resolve(session->examples, i, RESOLVE_CHECKED, &trial, error))
            return false;
        log_missing_sets(&trial, logged_sets);
        bounds = bounds_add_trial(bounds, &trial.resolver->spec);
        session->crop = bounds_to_crop(bounds, &trial.resolver->config.display->geometry);
    }
    return true;
}

static bool prepare_session(Preview *self, PreviewSession *session, const PreviewOptions *options,
                            GHashTable *logged_sets, GError **error)
{
    int default_count =
        CLAMP(DEFAULT_TOTAL_TRIALS / (int)self->sessions->len, 1, DEFAULT_SESSION_TRIALS);
    ExampleConfig config = {.study = choose_study(self, &session->spec, error),
                            .protocol = self->protocol,
                            .spec = &session->spec,
                            .display = &self->display,
                            .assignments = self->assignments,
                            .max_trial_count =
                                options->trial_count ? options->trial_count : default_count,
                            .repeats_rows = options->trial_count > 0,
                            .seed = options->seed};
    session->examples = config.study ? example_source_new(&config, error) : NULL;
    return session->examples && check_examples(session, logged_sets, error);
}

static bool prepare_sessions(Preview *self, const PreviewOptions *options, GError **error)
{
    g_autoptr(GHashTable) logged_sets =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < self->sessions->len;) {
        PreviewSession *session = self->sessions->pdata[i];
        g_autoptr(GError) failure = NULL;
        if (prepare_session(self, session, options, logged_sets, &failure)) {
            i++;
            continue;
        }
        if (session->is_used)
            return error_propagate(error, g_steal_pointer(&failure));
        log_warning("no session has the trial '%s', and it cannot be shown with the fields of the "
                    "first: %s",
                    session->spec.trial->name, failure->message);
        g_ptr_array_remove_index(self->sessions, i);
    }
    return true;
}

/* Those that the protocol refers to, and the columns of its sessions. */
static char **list_field_names(const Preview *self)
{
    const Protocol *protocol = self->protocol;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_strv_builder_add_many(names, "target", "file", NULL);
    for (int i = 0; i < field_table_count(protocol->compiler.fields); i++)
        g_strv_builder_add(names, field_table_get(protocol->compiler.fields, i)->name);
    for (int i = 0; i < protocol->session_count; i++)
        if (protocol->sessions[i].conditions)
            g_strv_builder_addv(
                names, (const char **)conditions_get_columns(protocol->sessions[i].conditions));
    g_autoptr(json_t) columns = self->study ? stimuli_list_columns(self->study, 0) : NULL;
    for (size_t i = 0; i < json_array_size(columns); i++)
        g_strv_builder_add(names, json_string_value(json_array_get(columns, i)));
    return g_strv_builder_end(names);
}

static bool parse_assignments(Preview *self, const char *const *texts, GError **error)
{
    g_auto(GStrv) known_names = *texts ? list_field_names(self) : NULL;
    for (; *texts; texts++) {
        g_auto(GStrv) parts = g_strsplit(*texts, "=", 2);
        if (!g_utf8_validate(*texts, -1, NULL) || g_strv_length(parts) != 2)
            return fail_usage(error, "--set must be FIELD=VALUE, not '%s'", *texts);
        g_autofree char *name = text_fold(g_strstrip(parts[0]));
        if (!g_strv_contains((const char *const *)known_names, name))
            return fail_with_code(error, ERROR_NOT_FOUND, "--set: the protocol has no field '%s'%s",
                                  name, suggestion_format(name, (const char *const *)known_names));
        json_object_set_new(self->assignments, name, json_string(g_strstrip(parts[1])));
    }
    return true;
}

static bool open_inputs(Preview *self, const PreviewOptions *options, GError **error)
{
    self->protocol = protocol_load(options->protocol_path, error);
    if (!self->protocol)
        return false;
    self->rig = rig_load(options->rig_path, options->study_directory, error);
    if (!self->rig)
        return false;
    g_autofree char *database = g_build_filename(options->study_directory, STUDY_FILE, NULL);
    if (g_file_test(database, G_FILE_TEST_EXISTS)) {
        self->study = study_open(options->study_directory, STUDY_READ, error);
        if (!self->study)
            return false;
    }
    display_assume_example_rig(self->rig, self->protocol);
    self->display = display_model_create_virtual(
        self->rig, display_choose_virtual_rate(self->rig, options->refresh_hz));
    return virtual_calibration_select(self->study, self->protocol, &self->display, NULL, error);
}

Preview *preview_open(const PreviewOptions *options, GError **error)
{
    g_autoptr(Preview) self = g_new0(Preview, 1);
    self->sessions = g_ptr_array_new_with_free_func(free_session);
    self->assignments = json_object();
    if (!open_inputs(self, options, error) || !parse_assignments(self, options->assignments, error))
        return NULL;
    if (!options->session)
        add_distinct_sessions(self);
    else if (!add_named_session(self, options->session, error))
        return NULL;
    return prepare_sessions(self, options, error) ? g_steal_pointer(&self) : NULL;
}

void preview_free(Preview *preview)
{
    if (!preview)
        return;
    g_ptr_array_unref(preview->sessions);
    json_decref(preview->assignments);
    study_close(preview->memory_study);
    study_close(preview->study);
    rig_free(preview->rig);
    protocol_free(preview->protocol);
    g_free(preview);
}

bool preview_load_trial(const PreviewSession *session, int index, DisplayDevice *display,
                        ExampleTrial *trial, GError **error)
{
    if (!example_source_resolve(session->examples, index, RESOLVE_UNCHECKED, trial, error))
        return false;
    stored_session_upload(trial->resolver, display);
    return true;
}

int preview_count_views(const Preview *preview)
{
    return preview->display.output_format.stereo == STEREO_NONE ? 1 : VIEW_COUNT;
}

FramebufferConfig preview_get_framebuffer(const Preview *preview, int bits)
{
    int view_count = preview_count_views(preview);
    return (FramebufferConfig){
        .width_px = view_count * preview->display.geometry.width_px,
        .height_px = preview->display.geometry.height_px,
        .bits = bits,
        .format = {.stereo = view_count > 1 ? STEREO_SIDE_BY_SIDE : STEREO_NONE}};
}
