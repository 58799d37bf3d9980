#include "session/replay.h"

#include "base/file.h"
#include "base/log.h"
#include "display/offscreen.h"
#include "formats/csv_writer.h"
#include "image/png_encoder.h"
#include "session/replay_sounds.h"
#include "trial/overlay.h"

#include <string.h>

/* Frames that wait to be compressed, at most. */
enum { BATCH_SIZE = 8 };

typedef struct {
    StoredSession *stored;
    const ReplayRequest *request;
    ReplaySummary *summary;
    DisplayDevice *display;
    Image *images[BATCH_SIZE];
    char *paths[BATCH_SIZE];
    int pending_count;
} Replay;

/* Compressing a dithered frame takes longer than drawing it. */
static bool write_pending_images(Replay *self, GError **error)
{
    ParallelError failure = {};
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < self->pending_count; i++) {
        GError *cause = NULL;
        image_write_png(self->images[i], self->paths[i], &cause);
        parallel_error_record(&failure, (size_t)i, cause);
        g_free(self->images[i]);
        g_free(self->paths[i]);
    }
    self->summary->image_count += self->pending_count;
    self->pending_count = 0;
    return parallel_error_propagate(&failure, error);
}

static const Phase *find_phase(const TrialSpec *spec, const StoredFlip *flip)
{
    const Phase *phase =
        flip->spec_index >= 0 ? trial_spec_get_phase(spec, flip->spec_index) : NULL;
    if (phase)
        return phase;
    /* Before format 4, the trial's own phases came first, and only the last could be skipped. */
    if (flip->phase_index < spec->phase_count &&
        g_strcmp0(spec->phases[flip->phase_index].name, flip->phase_name) == 0)
        return &spec->phases[flip->phase_index];
    for (int outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        if (g_strcmp0(spec->feedback[outcome].name, flip->phase_name) == 0)
            return &spec->feedback[outcome];
    return &spec->end_phase;
}

/* A frame is drawn for the refresh after the previous flip, whenever it then appears. */
static FrameTime get_frame_time(const StoredTrial *trial, int flip)
{
    const StoredFlip *flips = trial->flips;
    int onset = flip;
    while (onset > 0 && flips[onset - 1].phase_index == flips[flip].phase_index)
        onset--;
    FrameTime time = {.refresh_index = stored_trial_get_refresh_index(trial, flip)};
    if (flip > onset)
        time.frame_index = (int)(flips[flip - 1].refresh + 1 - flips[onset].refresh);
    return time;
}

static bool draw_frame(Replay *self, const Phase *phase, int flip, char *path, GError **error)
{
    const StoredTrial *trial = self->stored->trial;
    g_auto(Scene) scene = {};
    const StoredFlip *stored_flip = &trial->flips[flip];
    phase_build_scene(&scene, phase, trial->metadata.stimulus_seed, get_frame_time(trial, flip),
                      &stored_flip->inputs);
    if (phase->overlay)
        phase->overlay->draw(phase->overlay, &scene, &stored_flip->inputs, stored_flip->text);
    scene.pixel_code = stored_flip->pixel_code;
    const RunDisplay *display = &trial->display;
    PixelRect patch = {.left = display->patch.x,
                       .top = display->patch.y,
                       .right = display->patch.x + display->patch.size,
                       .bottom = display->patch.y + display->patch.size};
    int64_t refresh = trial->flips[0].refresh + stored_trial_get_refresh_index(trial, flip);
    self->images[self->pending_count] = offscreen_draw(self->display, &scene, refresh, patch);
    self->paths[self->pending_count++] = path;
    return self->pending_count < BATCH_SIZE || write_pending_images(self, error);
}

static bool have_same_inputs(const StoredFlip *first, const StoredFlip *second)
{
    const FrameInputs *a = &first->inputs;
    const FrameInputs *b = &second->inputs;
    return a->mouse_x == b->mouse_x && a->mouse_y == b->mouse_y && a->gaze_x == b->gaze_x &&
           a->gaze_y == b->gaze_y && a->value == b->value &&
           first->pixel_code == second->pixel_code && g_str_equal(first->text, second->text);
}

static bool draw_flips(Replay *self, const TrialSpec *spec, const char *directory, GString *csv,
                       GError **error)
{
    const StoredTrial *trial = self->stored->trial;
    const Phase *previous = NULL;
    bool alternates_eyes = trial->display.output_format.stereo == STEREO_FRAME_SEQUENTIAL;
    char file[32] = "";
    for (int i = 0; i < trial->flip_count; i++) {
        const StoredFlip *flip = &trial->flips[i];
        const Phase *phase = find_phase(spec, flip);
        if (i == 0 || phase != previous || alternates_eyes || phase->scene.dither ||
            phase_is_animated(phase) || !have_same_inputs(flip - 1, flip)) {
            g_snprintf(file, sizeof file, "%04d.png", i);
            g_autofree char *path = g_build_filename(directory, file, NULL);
            if (!file_check_output_path(path, self->request->force, error) ||
                !draw_frame(self, phase, i, g_steal_pointer(&path), error))
                return false;
        }
        previous = phase;
        g_string_append_printf(csv, "%d,%ld,%ld,%s,", i, flip->refresh, flip->time_ns, file);
        csv_add_text(csv, phase->name);
        csv_end_row(csv);
    }
    return true;
}

static bool has_framebuffer(const DisplayInfo *info, const FramebufferConfig *config)
{
    g_autoptr(json_t) current = output_format_to_json(&info->output_format);
    g_autoptr(json_t) requested = output_format_to_json(&config->format);
    return info->width_px == config->width_px && info->height_px == config->height_px &&
           info->bits == config->bits && json_equal(current, requested);
}

static bool prepare_display(Replay *self, GError **error)
{
    const DisplayModel *model = &self->stored->display;
    FramebufferConfig config = {.width_px = model->screen.width_px,
                                .height_px = model->screen.height_px,
                                .bits = model->framebuffer_bits,
                                .format = model->output_format};
    if (!self->display || !has_framebuffer(&self->display->info, &config)) {
        display_free(self->display);
        self->display = offscreen_open(&config, error);
        if (!self->display)
            return false;
        const RunDisplay *original = &self->stored->trial->display;
        const char *renderer = self->display->info.renderer;
        if (original->renderer && strcmp(original->renderer, renderer) != 0 &&
            g_strcmp0(original->system, "virtual") != 0)
            log_info("The frames were shown by %s and are drawn by %s, so a few pixels may differ "
                     "by one code.",
                     original->renderer, renderer);
    }
    self->display->set_profiles(self->display, &model->profile, &model->right_profile);
    return true;
}

static bool replay_trial(Replay *self, const char *directory, GError **error)
{
    StoredSession *stored = self->stored;
    g_autofree char *csv_path = g_build_filename(directory, "frames.csv", NULL);
    if (!file_check_output_path(csv_path, self->request->force, error) ||
        !prepare_display(self, error))
        return false;
    const Resolver *resolver =
        stored_session_resolve(stored, stored->trial->format < 3, RESOLVE_UNCHECKED, error);
    if (!resolver || !file_make_directory(directory, error))
        return false;
    stored_session_upload(resolver, self->display);
    g_autoptr(GString) csv = g_string_new("flip,refresh,time_ns,file,phase\n");
    bool is_drawn = draw_flips(self, &resolver->spec, directory, csv, error);
    if (!write_pending_images(self, is_drawn ? error : NULL) || !is_drawn)
        return false;
    if (!replay_write_sounds(stored->trial, &resolver->spec, directory, self->request->force,
                             error))
        return false;
    self->summary->trial_count++;
    self->summary->flip_count += stored->trial->flip_count;
    return file_sync(directory, error) && file_write_durably(csv_path, csv->str, csv->len, error);
}

static bool replay_range(Replay *self, GError **error)
{
    const ReplayRequest *request = self->request;
    StoredSession *stored = self->stored;
    if (!stored_session_read_trial(stored, request->last_trial, error))
        return false;
    if (request->first_trial == request->last_trial && stored->trial->flip_count == 0)
        return fail_with_code(error, ERROR_NOT_FOUND,
                              "trial %d was interrupted, and no flip of it is stored",
                              request->last_trial);
    if (request->first_trial == request->last_trial)
        return replay_trial(self, request->output_directory, error);
    for (int number = request->first_trial; number <= request->last_trial; number++) {
        g_autofree char *name = g_strdup_printf("trial-%04d", number);
        g_autofree char *directory = g_build_filename(request->output_directory, name, NULL);
        if (!stored_session_read_trial(stored, number, error))
            return false;
        if (stored->trial->flip_count == 0)
            log_warning("trial %d was interrupted, and no flip of it is stored", number);
        else if (!replay_trial(self, directory, error))
            return false;
    }
    return true;
}

bool replay_trials(StoredSession *stored, const ReplayRequest *request, ReplaySummary *summary,
                   GError **error)
{
    *summary = (ReplaySummary){};
    Replay replay = {.stored = stored, .request = request, .summary = summary};
    bool ok = replay_range(&replay, error);
    display_free(replay.display);
    return ok;
}
