#include "preview/live_preview.h"

#include "base/clock.h"
#include "base/log.h"
#include "preview/captions.h"
#include "preview/phase_sample.h"
#include "preview/trial_player.h"
#include "preview/window.h"
#include "protocol/protocol.h"
#include "protocol/protocol_paths.h"

#include <sys/stat.h>

static constexpr int64_t POLL_INTERVAL_NS = 100 * NS_PER_MS;
/* A protocol that does not parse may name files that are not being watched. */
static constexpr int64_t RETRY_INTERVAL_NS = NS_PER_S;
static constexpr int64_t MAX_LAG_NS = 250 * NS_PER_MS;

enum { NO_HELD_PHASE = -1 };

typedef struct {
    const PreviewOptions *options;
    PreviewWindow *window;
    Preview *preview;    /* the last version without an error, or NULL */
    char *error_message; /* of the current version, or NULL */

    GPtrArray *watched_paths;
    char *file_state; /* their sizes and times when they were last loaded */
    int64_t next_poll_ns, next_retry_ns;

    int trial_index; /* over all sessions */
    int held_phase;  /* which is shown in a loop; or NO_HELD_PHASE */
    int held_frame;
    const PreviewSession *session; /* NULL if no trial is loaded */
    char *trial_caption;
    TrialPlayer player;
    InputEvent pointer;
    Scene held_scene;
    bool is_closed;
} LivePreview;

/* Takes ownership of `failure`, which may be NULL. */
static void set_error(LivePreview *self, GError *failure)
{
    g_autoptr(GError) owned = failure;
    if (owned && g_strcmp0(owned->message, self->error_message) != 0)
        log_error("%s", owned->message);
    g_free(self->error_message);
    self->error_message = owned ? g_strdup(owned->message) : NULL;
}

static int count_trials(const Preview *preview)
{
    int count = 0;
    for (unsigned i = 0; i < preview->sessions->len; i++)
        count +=
            example_source_count_trials(((PreviewSession *)preview->sessions->pdata[i])->examples);
    return MAX(count, 1);
}

static void start_trial(LivePreview *self, int step)
{
    int trial_count = count_trials(self->preview);
    int index = self->trial_index = (self->trial_index + step + trial_count) % trial_count;
    PreviewSession *const *session = (PreviewSession *const *)self->preview->sessions->pdata;
    for (; index >= example_source_count_trials((*session)->examples); session++)
        index -= example_source_count_trials((*session)->examples);
    self->session = NULL;
    FramebufferConfig framebuffer = preview_get_framebuffer(self->preview, 8);
    ExampleTrial example;
    GError *failure = NULL;
    if (!preview_window_configure(self->window, &framebuffer, &failure) ||
        !preview_load_trial(*session, index, preview_window_get_display(self->window), &example,
                            &failure)) {
        set_error(self, failure);
        return;
    }
    self->session = *session;
    self->held_phase = MIN(self->held_phase, example.resolver->spec.phase_count - 1);
    trial_player_start(&self->player, &example.resolver->spec, true);
    trial_player_handle_input(&self->player, self->pointer);
    g_autofree char *name = caption_describe_session(*session);
    g_autofree char *fields = caption_describe_fields(&example);
    g_free(self->trial_caption);
    self->trial_caption =
        g_strdup_printf("%s (%d of %d)\n%s", name, self->trial_index + 1, trial_count, fields);
}

/* Editors may replace a file instead of writing to it, so it is found by its path each time. */
static char *read_file_state(const GPtrArray *paths)
{
    GString *state = g_string_new(NULL);
    for (unsigned i = 0; i < paths->len; i++) {
        struct stat status = {};
        stat(paths->pdata[i], &status);
        g_string_append_printf(state, "%lu %ld %ld.%ld\n", status.st_ino, status.st_size,
                               status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    }
    return g_string_free(state, false);
}

static void watch_files(LivePreview *self)
{
    const PreviewOptions *options = self->options;
    GPtrArray *paths = self->watched_paths;
    g_ptr_array_set_size(paths, 0);
    g_ptr_array_add(paths, g_strdup(options->protocol_path));
    char *rig_path =
        options->rig_path ? g_strdup(options->rig_path) : rig_find_file(options->study_directory);
    if (rig_path)
        g_ptr_array_add(paths, rig_path);
    g_autoptr(Protocol) protocol = protocol_load(options->protocol_path, NULL);
    self->next_retry_ns = protocol ? INT64_MAX : clock_now_ns() + RETRY_INTERVAL_NS;
    g_autofree char *directory = protocol ? g_path_get_dirname(protocol->file_path) : NULL;
    g_auto(GStrv) names = protocol ? protocol_list_dependencies(protocol) : NULL;
    for (char **name = names; name && *name; name++)
        g_ptr_array_add(paths, g_canonicalize_filename(*name, directory));
    g_free(self->file_state);
    self->file_state = read_file_state(paths);
}

/* The files' state is read first, so that a save during the load causes another. */
static void reload_protocol(LivePreview *self)
{
    watch_files(self);
    GError *failure = NULL;
    Preview *preview = preview_open(self->options, &failure);
    set_error(self, failure);
    if (!preview)
        return;
    preview_free(self->preview);
    self->preview = preview;
    log_info("Loaded %s.", self->options->protocol_path);
    start_trial(self, 0);
}

static void reload_if_changed(LivePreview *self)
{
    int64_t now_ns = clock_now_ns();
    if (now_ns < self->next_poll_ns)
        return;
    self->next_poll_ns = now_ns + POLL_INTERVAL_NS;
    g_autofree char *state = read_file_state(self->watched_paths);
    if (g_strcmp0(state, self->file_state) != 0 || now_ns >= self->next_retry_ns)
        reload_protocol(self);
}

static const TrialSpec *get_spec(const LivePreview *self)
{
    return trial_get_record(self->player.trial)->spec;
}

static void hold_next_phase(LivePreview *self)
{
    self->held_frame = 0;
    self->held_phase++;
    if (self->held_phase < get_spec(self)->phase_count)
        return;
    self->held_phase = NO_HELD_PHASE;
    start_trial(self, 0);
}

static void handle_input(LivePreview *self, InputEvent event)
{
    int pressed_key = event.kind == INPUT_PRESS ? event.key : 0;
    self->is_closed |= event.kind == INPUT_FAULT || pressed_key == KEY_ESC;
    if (event.kind == INPUT_MOVE)
        self->pointer = event;
    if (!self->session)
        return;
    if (pressed_key == KEY_PAGEDOWN || pressed_key == KEY_PAGEUP)
        start_trial(self, pressed_key == KEY_PAGEDOWN ? 1 : -1);
    else if (pressed_key == KEY_TAB)
        hold_next_phase(self);
    else if (self->held_phase == NO_HELD_PHASE)
        trial_player_handle_input(&self->player, event);
}

/* NULL if no trial is loaded. */
static const Scene *advance_scene(LivePreview *self)
{
    if (self->session && self->held_phase != NO_HELD_PHASE) {
        const Phase *phase = &get_spec(self)->phases[self->held_phase];
        self->held_frame = (self->held_frame + 1) % MAX(phase->frames, 1);
        phase_sample_scene(&self->held_scene, self->player.trial, phase, self->held_frame);
        return &self->held_scene;
    }
    const Scene *scene = self->session ? trial_player_advance(&self->player) : NULL;
    if (scene || !self->session)
        return scene;
    start_trial(self, 1);
    return self->session ? trial_player_advance(&self->player) : NULL;
}

static void update_text(const LivePreview *self)
{
    if (self->error_message) {
        preview_window_set_text(self->window, self->error_message, true);
        return;
    }
    bool is_held = self->held_phase != NO_HELD_PHASE;
    const Phase *phase = is_held ? &get_spec(self)->phases[self->held_phase]
                                 : trial_get_drawn_phase(self->player.trial);
    g_autofree char *text = g_strdup_printf(
        "%s\nPage Down/Up: other trial    Tab: hold next phase    Escape: quit    |    %s%s",
        self->trial_caption, phase->name, is_held ? " (held)" : "");
    preview_window_set_text(self->window, text, false);
}

/* Stimuli keep their speed on a slow display, which skips frames. */
static void play_trials(LivePreview *self)
{
    int64_t due_ns = clock_now_ns();
    while (!self->is_closed) {
        reload_if_changed(self);
        int64_t period_ns = self->session ? get_spec(self)->period_ns : POLL_INTERVAL_NS;
        int64_t now_ns = clock_now_ns();
        if (now_ns - due_ns > MAX_LAG_NS)
            due_ns = now_ns;
        const Scene *scene = NULL;
        do {
            scene = advance_scene(self);
            due_ns += period_ns;
        } while (due_ns <= now_ns);
        update_text(self);
        preview_window_present(self->window, scene, scene ? self->session->crop : (PixelRect){});
        clock_sleep_until(due_ns);
        for (InputEvent event; preview_window_read_input(self->window, &event);)
            handle_input(self, event);
    }
}

bool live_preview_run(const PreviewOptions *options, GError **error)
{
    g_autofree char *name = g_filename_display_name(options->protocol_path);
    g_autofree char *title = g_strconcat("Tachisto preview: ", name, NULL);
    g_autoptr(PreviewWindow) window = preview_window_open(title, error);
    if (!window)
        return false;
    g_autoptr(GPtrArray) watched_paths = g_ptr_array_new_with_free_func(g_free);
    LivePreview self = {.options = options,
                        .window = window,
                        .watched_paths = watched_paths,
                        .held_phase = NO_HELD_PHASE,
                        .pointer = {.kind = INPUT_MOVE}};
    play_trials(&self);
    scene_clear(&self.held_scene);
    trial_player_clear(&self.player);
    g_free(self.trial_caption);
    g_free(self.file_state);
    g_free(self.error_message);
    preview_free(self.preview);
    return true;
}
