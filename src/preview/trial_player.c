#include "preview/trial_player.h"

#include "base/clock.h"

static constexpr int64_t FIXATION_WAIT_NS = NS_PER_S / 2;
static constexpr int64_t MAX_RESPONSE_WAIT_NS = 2 * NS_PER_S;
static constexpr int64_t MAX_PHASE_NS = 3 * NS_PER_S;

void trial_player_clear(TrialPlayer *player)
{
    g_clear_pointer(&player->trial, trial_free);
}

static int64_t get_max_duration_ns(const TrialSpec *spec, int phase_index, bool is_interactive)
{
    const Phase *phase = &spec->phases[phase_index];
    if (phase->until_fixation)
        return FIXATION_WAIT_NS;
    int response = trial_spec_find_response(spec, phase_index);
    bool is_key = response >= 0 && spec->responses[response].type == RESPONSE_KEY;
    if (phase->until_response && (is_key || !is_interactive))
        return MAX_RESPONSE_WAIT_NS;
    return is_interactive ? INT64_MAX : MAX_PHASE_NS;
}

void trial_player_start(TrialPlayer *player, const TrialSpec *spec, bool is_interactive)
{
    /* A shallow copy, since trial_start copies the scenes. */
    g_autofree TrialSpec *shortened = g_memdup2(spec, sizeof *spec);
    for (int i = 0; i < spec->phase_count; i++) {
        Phase *phase = &shortened->phases[i];
        int64_t max_frames = get_max_duration_ns(spec, i, is_interactive) / spec->period_ns;
        phase->frames = (int)MIN(phase->frames, max_frames);
        phase->is_unlimited = false;
        phase->until_fixation = false;
    }
    if (!player->trial)
        player->trial = trial_new();
    trial_start(player->trial, shortened);
}

static int64_t get_flip_time_ns(const TrialPlayer *self)
{
    return self->refresh * trial_get_record(self->trial)->spec->period_ns;
}

const Scene *trial_player_advance(TrialPlayer *player)
{
    const Scene *scene = trial_get_next_scene(player->trial);
    if (!scene)
        return NULL;
    player->refresh++;
    trial_handle_flip(player->trial, &(Flip){.refresh = player->refresh,
                                             .time_ns = get_flip_time_ns(player),
                                             .source = SOURCE_VIRTUAL,
                                             .trusted = true});
    return scene;
}

void trial_player_handle_input(TrialPlayer *player, InputEvent event)
{
    event.time_ns = get_flip_time_ns(player) + 1;
    event.source = SOURCE_VIRTUAL;
    if (event.kind == INPUT_MOVE)
        trial_set_gaze(player->trial, event.x, event.y, event.time_ns);
    trial_handle_input(player->trial, &event);
}
