#include "adaptive/track.h"

#include "adaptive/quest.h"
#include "base/random.h"
#include "base/random_streams.h"

#include <math.h>

struct Track {
    const Procedure *procedure;
    uint64_t seed;
    int trial_count;
    Quest *quest;

    /* Of a staircase. */
    double level;
    double level_before_step; /* NAN unless the last trial made a step */
    int streak;               /* correct answers since the last step, or minus the wrong ones */
    int direction;            /* of the last step */
    int reversal_count;
};

Track *track_new(const Procedure *procedure, double chance, uint64_t seed)
{
    Track *track = g_new(Track, 1);
    *track = (Track){
        .procedure = procedure, .seed = seed, .level = procedure->start, .level_before_step = NAN};
    if (procedure->method == METHOD_QUEST)
        track->quest = quest_new(procedure, chance);
    return track;
}

void track_free(Track *track)
{
    quest_free(track->quest);
    g_free(track);
}

const Procedure *track_get_procedure(const Track *track)
{
    return track->procedure;
}

/* Each block of trials has every level once. */
static double choose_constant_level(const Track *track)
{
    int count = track->procedure->count;
    g_autofree double *block = g_memdup2(track->procedure->values, (size_t)count * sizeof(double));
    Random random =
        random_stream(track->seed, STREAM_LEVEL_ORDER, (uint64_t)(track->trial_count / count));
    random_shuffle(&random, block, (size_t)count, sizeof(double));
    return block[track->trial_count % count];
}

/* A step that rounds back to the level before it goes on to the next one that can be shown.
 * Otherwise the staircase would stall wherever its step is under half of their spacing. */
static double choose_staircase_level(const Track *track, const GArray *showable)
{
    if (!showable)
        return track->level;
    unsigned index = procedure_find_nearest(track->procedure, showable, track->level);
    if (!isnan(track->level_before_step) &&
        index == procedure_find_nearest(track->procedure, showable, track->level_before_step))
        index = (unsigned)CLAMP((int)index + track->direction, 0, (int)showable->len - 1);
    return g_array_index(showable, double, index);
}

double track_choose_level(const Track *track, const GArray *showable)
{
    if (track->procedure->method == METHOD_STAIRCASE)
        return choose_staircase_level(track, showable);
    if (track->procedure->method == METHOD_QUEST)
        return quest_choose_level(track->quest, showable);
    return procedure_round_level(track->procedure, showable, choose_constant_level(track));
}

/* Levitt's (1971) transformed up-down rule, with Kaernbach's (1991) unequal steps. */
static void update_staircase(Track *track, double shown_level, Answer answer)
{
    const Procedure *rule = track->procedure;
    /* A difference within the log's six digits must not accumulate. */
    if (fabs(shown_level - track->level) > 1e-5 * fabs(track->level))
        track->level = shown_level;
    track->level_before_step = NAN;
    if (answer == ANSWER_NONE)
        return;
    bool is_correct = answer == ANSWER_CORRECT;
    track->streak = is_correct ? MAX(track->streak, 0) + 1 : MIN(track->streak, 0) - 1;
    if (abs(track->streak) < (is_correct ? rule->down : rule->up))
        return;
    int direction = is_correct ? -1 : 1;
    if (direction == -track->direction)
        track->reversal_count++;
    const StepList *steps = is_correct ? &rule->down_steps : &rule->up_steps;
    double step = steps->sizes[MIN(track->reversal_count, steps->count - 1)];
    /* Steps of 0.1 must come back to 0, not to 1e-17. */
    double next = rule->axis == AXIS_LOG ? track->level * pow(step, direction)
                                         : round((track->level + direction * step) * 1e9) / 1e9;
    track->level_before_step = track->level;
    track->level = CLAMP(next, rule->min_level, rule->max_level);
    track->direction = direction;
    track->streak = 0;
}

void track_update(Track *track, double level, Answer answer)
{
    track->trial_count++;
    if (track->procedure->method == METHOD_STAIRCASE)
        update_staircase(track, level, answer);
    else if (track->procedure->method == METHOD_QUEST && answer != ANSWER_NONE)
        quest_update(track->quest, level, answer == ANSWER_CORRECT);
}

bool track_is_finished(const Track *track)
{
    return track->procedure->reversals && track->reversal_count >= track->procedure->reversals;
}
