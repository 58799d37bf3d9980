#include "session/stored_session.h"

#include "session/display_model.h"
#include "store/calibrations.h"

StoredSession *stored_session_new(Study *study, const SessionInfo *session,
                                  const Protocol *protocol, const SessionSpec *spec)
{
    StoredSession *self = g_new0(StoredSession, 1);
    self->study = study;
    self->session = session;
    self->calibration = -1;
    self->source = stimulus_source_new(study, protocol, spec, session->observer);
    self->pools = pool_cache_new(study, protocol);
    for (int is_format_2 = 0; is_format_2 < 2; is_format_2++)
        self->loaders[is_format_2] =
            trial_loader_new(&(TrialLoaderConfig){.source = self->source,
                                                  .pools = self->pools,
                                                  .display = &self->display,
                                                  .is_format_2 = is_format_2});
    return self;
}

void stored_session_free(StoredSession *stored)
{
    if (!stored)
        return;
    trial_loader_free(stored->loaders[0]);
    trial_loader_free(stored->loaders[1]);
    pool_cache_free(stored->pools);
    stimulus_source_free(stored->source);
    stimulus_free(stored->stimulus);
    stored_trial_free(stored->trial);
    g_free(stored);
}

static bool load_display(StoredSession *self, GError **error)
{
    const StoredTrial *trial = self->trial;
    const RunDisplay *display = &trial->display;
    if (display->width_px < 1 || display->height_px < 1 || display->period_ns < 1 ||
        (display->bits != 8 && display->bits != 10))
        return fail_with_code(error, ERROR_CORRUPT, "the display of trial %d is not stored",
                              trial->metadata.number);
    DisplayGeometry screen = {.width_px = display->width_px,
                              .height_px = display->height_px,
                              .width_mm = display->width_mm,
                              .height_mm = display->height_mm,
                              .distance_mm = display->distance_mm,
                              .period_ns = display->period_ns,
                              .scan_ns = display->scan_ns};
    display_model_set_screen(&self->display, screen, display->bits, &display->output_format);
    if (trial->calibration == self->calibration &&
        trial->right_calibration == self->right_calibration)
        return true;
    g_auto(CalibrationPair) calibrations = {};
    if (!calibrations_load_pair(self->study, trial->calibration, trial->right_calibration,
                                &calibrations, error))
        return false;
    display_model_set_calibrations(&self->display, &calibrations);
    self->calibration = trial->calibration;
    self->right_calibration = trial->right_calibration;
    return true;
}

bool stored_session_read_trial(StoredSession *stored, int number, GError **error)
{
    g_clear_pointer(&stored->stimulus, stimulus_free);
    stored_trial_free(stored->trial);
    stored->trial = run_log_read_trial(stored->study, stored->session->id, number);
    if (!study_check_error(stored->study, error))
        return false;
    if (!stored->trial)
        return fail_with_code(error, ERROR_NOT_FOUND, "session %d has no trial %d",
                              stored->session->number, number);
    stored->stimulus = stimuli_load(stored->study, stored->trial->metadata.stimulus, error);
    return stored->stimulus && load_display(stored, error);
}

const Resolver *stored_session_resolve(StoredSession *stored, bool is_format_2, ResolveMode mode,
                                       GError **error)
{
    const TrialMetadata *metadata = &stored->trial->metadata;
    const Protocol *protocol = stored->source->protocol;
    TrialLoader *loader = stored->loaders[is_format_2];
    TrialInputs inputs = {.stimulus = stored->stimulus,
                          .stimulus_id = metadata->stimulus,
                          .variables = metadata->variables,
                          .images = metadata->images,
                          .image_count = metadata->image_count};
    if (!trial_loader_restore(loader, &inputs, error))
        return NULL;
    if (metadata->track) {
        field_set_text(protocol->level, metadata->level);
        if (!variables_update(&protocol->variables, true, error))
            return NULL;
    }
    return trial_loader_resolve(loader, metadata->stimulus_seed, mode, error);
}

void stored_session_upload(const Resolver *resolver, DisplayDevice *display)
{
    for (unsigned i = 0; i < resolver->textures->len; i++) {
        g_autoptr(Image) image = texture_render(&g_array_index(resolver->textures, Texture, i));
        display->load_image(display, resolver->first_slot + (int)i, image);
    }
}

const Resolver *stored_session_get_resolver(const StoredSession *stored, bool is_format_2)
{
    return trial_loader_get_resolver(stored->loaders[is_format_2]);
}

int64_t stored_trial_get_refresh_index(const StoredTrial *trial, int flip)
{
    /* Formats 1 and 2 counted flips. */
    if (trial->format < 3 || flip == 0)
        return flip;
    return trial->flips[flip - 1].refresh + 1 - trial->flips[0].refresh;
}
