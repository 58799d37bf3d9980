#include "protocol/schedule.h"

#include "protocol/geometry.h"

#include <math.h>

bool phase_has_constant_duration(const PhaseSpec *phase)
{
    return !phase->duration.source.template && !phase->max_duration.source.template &&
           !phase->is_unlimited;
}

static int count_frames(Quantity duration, int64_t period_ns)
{
    DisplayGeometry geometry = {.period_ns = period_ns};
    return geometry_round_frames(geometry_convert_duration(
        &geometry, (Duration){.amount = duration.amount, .in_frames = duration.in_frames}));
}

static void add_entry(Schedule *schedule, const PhaseSpec *phase)
{
    if (!phase_has_constant_duration(phase))
        return;
    Quantity duration = phase->duration.value;
    schedule->entries[schedule->count++] = (ScheduleEntry){
        .phase = phase->name,
        .requested_ms = duration.in_frames ? NAN : duration.amount,
        .frames = count_frames(duration, schedule->period_ns),
        .max_frames =
            phase->is_jittered ? count_frames(phase->max_duration.value, schedule->period_ns) : 0,
    };
}

Schedule schedule_compute(const Protocol *protocol, const TrialKind *kind, int64_t period_ns)
{
    Schedule schedule = {.period_ns = period_ns};
    for (int i = 0; i < kind->phase_count; i++)
        add_entry(&schedule, &kind->phases[i]);
    for (int i = 0; i < OUTCOME_COUNT; i++)
        if (i < OUTCOME_NEUTRAL || protocol->feedback[i].location)
            add_entry(&schedule, &protocol->feedback[i]);
    return schedule;
}
