#include "trial/trial_spec.h"

void trial_spec_clear(TrialSpec *spec)
{
    for (int i = 0; i < TRIAL_MAX_PHASES; i++)
        scene_clear(&spec->phases[i].scene);
    for (int i = 0; i < OUTCOME_COUNT; i++)
        scene_clear(&spec->feedback[i].scene);
    scene_clear(&spec->end_phase.scene);
}

static void copy_scene(Phase *copy, const Phase *phase)
{
    copy->scene = (Scene){};
    scene_copy(&copy->scene, &phase->scene);
}

void trial_spec_copy(TrialSpec *copy, const TrialSpec *spec)
{
    trial_spec_clear(copy);
    *copy = *spec;
    for (int i = 0; i < TRIAL_MAX_PHASES; i++)
        copy_scene(&copy->phases[i], &spec->phases[i]);
    for (int i = 0; i < OUTCOME_COUNT; i++)
        copy_scene(&copy->feedback[i], &spec->feedback[i]);
    copy_scene(&copy->end_phase, &spec->end_phase);
}

const Phase *trial_spec_get_phase(const TrialSpec *spec, int index)
{
    if (index < spec->phase_count)
        return &spec->phases[index];
    index -= spec->phase_count;
    if (index < OUTCOME_COUNT)
        return &spec->feedback[index];
    return index == OUTCOME_COUNT ? &spec->end_phase : NULL;
}

int trial_spec_get_phase_index(const TrialSpec *spec, const Phase *phase)
{
    if (phase == &spec->end_phase)
        return spec->phase_count + OUTCOME_COUNT;
    for (int i = 0; i < OUTCOME_COUNT; i++)
        if (phase == &spec->feedback[i])
            return spec->phase_count + i;
    return (int)(phase - spec->phases);
}

int trial_spec_find_response(const TrialSpec *spec, int phase_index)
{
    for (int i = 0; i < spec->response_count; i++)
        if (phase_index >= spec->responses[i].first_phase &&
            phase_index <= spec->responses[i].last_phase)
            return i;
    return -1;
}

const ResponseSpec *trial_spec_get_main_response(const TrialSpec *spec)
{
    return spec->main_response < 0 ? NULL : &spec->responses[spec->main_response];
}
