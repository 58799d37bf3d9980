#include "session/stimulus_image.h"

#include "study/stored_protocol.h"

struct StimulusRenderer {
    Study *study;
    SessionInfo *session;
    Protocol *protocol;
    StoredSession *stored;
    StimulusCanvas canvas;
};

StimulusRenderer *stimulus_renderer_new(Study *study)
{
    StimulusRenderer *self = g_new0(StimulusRenderer, 1);
    self->study = study;
    return self;
}

static void close_session(StimulusRenderer *self)
{
    g_clear_pointer(&self->stored, stored_session_free);
    g_clear_pointer(&self->protocol, protocol_free);
    g_clear_pointer(&self->session, session_info_free);
}

void stimulus_renderer_free(StimulusRenderer *renderer)
{
    if (!renderer)
        return;
    close_session(renderer);
    stimulus_canvas_clear(&renderer->canvas);
    g_free(renderer);
}

static bool open_session(StimulusRenderer *self, const TrialKey *key, GError **error)
{
    if (self->stored && self->session->number == key->session &&
        g_str_equal(self->session->observer, key->observer) &&
        g_str_equal(self->session->protocol, key->protocol))
        return true;
    close_session(self);
    g_autofree char *number = g_strdup_printf("%d", key->session);
    self->session = session_log_find(self->study, key->observer, key->protocol, number, error);
    const SessionSpec *spec = NULL;
    self->protocol = self->session ? stored_protocol_parse(self->session, &spec, error) : NULL;
    if (self->protocol)
        self->stored = stored_session_new(self->study, self->session, self->protocol, spec);
    return self->stored != NULL;
}

/* Images of that size, from left to right. */
static Image *join_panels(const GPtrArray *panels, int width, int height)
{
    int channel_count = 1;
    for (unsigned i = 0; i < panels->len; i++)
        channel_count = MAX(channel_count, ((const Image *)panels->pdata[i])->channel_count);
    Image *image = image_new_with_channels(width * (int)panels->len, height, channel_count);
    uint16_t *sample = image->pixels;
    for (ptrdiff_t y = 0; y < height; y++) {
        for (unsigned i = 0; i < panels->len; i++) {
            const Image *panel = panels->pdata[i];
            const uint16_t *row = panel->pixels + y * panel->width * panel->channel_count;
            int repeat_count = channel_count / panel->channel_count;
            for (int index = 0; index < width * channel_count; index++)
                *sample++ = row[index / repeat_count];
        }
    }
    return image;
}

/* As planned, for a phase that was never shown. */
static int64_t find_first_refresh(const StoredTrial *trial, const TrialSpec *spec, int phase)
{
    for (int flip = 0; flip < trial->flip_count; flip++)
        if (trial->flips[flip].phase_index == phase)
            return stored_trial_get_refresh_index(trial, flip);
    int64_t frames = 0;
    for (int i = 0; i < phase; i++)
        frames += spec->phases[i].frames;
    return frames;
}

bool stimulus_renderer_resolve(StimulusRenderer *renderer, const TrialKey *key,
                               ResolvedTrial *trial, GError **error)
{
    if (!open_session(renderer, key, error) ||
        !stored_session_read_trial(renderer->stored, key->trial, error))
        return false;
    StoredSession *stored = renderer->stored;
    const Resolver *resolver =
        stored_session_resolve(stored, stored->trial->format < 3, RESOLVE_UNCHECKED, error);
    if (!resolver)
        return false;
    *trial = (ResolvedTrial){.resolver = resolver,
                             .stimulus = stored->stimulus,
                             .seed = stored->trial->metadata.stimulus_seed};
    for (int i = 0; i < resolver->spec.phase_count; i++)
        trial->first_refreshes[i] = find_first_refresh(stored->trial, &resolver->spec, i);
    return true;
}

bool stimulus_renderer_compute_noise(StimulusRenderer *renderer, const TrialKey *key, int max_size,
                                     TrialNoise *noise, GError **error)
{
    ResolvedTrial trial;
    if (!stimulus_renderer_resolve(renderer, key, &trial, error))
        return false;
    *noise = trial_noise_compute(trial.resolver, trial.seed, trial.first_refreshes, max_size);
    return true;
}

Image *stimulus_renderer_draw(StimulusRenderer *renderer, const TrialKey *key, GError **error)
{
    ResolvedTrial trial;
    if (!stimulus_renderer_resolve(renderer, key, &trial, error))
        return NULL;
    const TrialSpec *spec = &trial.resolver->spec;
    PixelRect crop = resolved_trial_find_crop(&trial, spec->phase_count);
    if (crop.right <= crop.left)
        crop = (PixelRect){.right = 1, .bottom = 1};
    int width = crop.right - crop.left;
    bool has_stereo = trial.resolver->config.display->output_format.stereo != STEREO_NONE;
    int panel_count = 0;
    for (int i = 0; i < spec->phase_count; i++)
        panel_count += spec->phases[i].scene.has_stimulus * (has_stereo ? VIEW_COUNT : 1);
    if (width * panel_count > IMAGE_MAX_SIZE) {
        fail_with_code(error, ERROR_LIMIT,
                       "the %d stimulus images of trial %d are over %d px wide together",
                       panel_count, key->trial, IMAGE_MAX_SIZE);
        return NULL;
    }
    StimulusCanvas *canvas = &renderer->canvas;
    if (!stimulus_canvas_prepare(canvas, &trial, crop, error))
        return NULL;
    g_autoptr(GPtrArray) panels = g_ptr_array_new_with_free_func(g_free);
    g_auto(Scene) scene = {};
    for (int i = 0; i < spec->phase_count; i++) {
        if (!spec->phases[i].scene.has_stimulus)
            continue;
        resolved_trial_build_scene(&scene, &trial, i, 0);
        g_ptr_array_add(panels, stimulus_canvas_draw(canvas, &scene, EYE_LEFT, crop));
        if (has_stereo)
            g_ptr_array_add(panels, stimulus_canvas_draw(canvas, &scene, EYE_RIGHT, crop));
    }
    return join_panels(panels, width, crop.bottom - crop.top);
}
