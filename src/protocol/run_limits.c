/* A greedy pass finds an order, which is exact for one limit. Random moves that add no violation
 * then remove those that are left. They also mix the order: the greedy one ends predictably. */
#include "protocol/run_limits.h"

#include <glib.h>

enum {
    MIXING_SWEEP_COUNT = 40,
    MAX_SEARCH_MOVE_COUNT = 2000000,
    SEARCH_SWEEP_COUNT = 4000,
    MAX_SCANNED_CANDIDATES = 1000,
    MAX_REVERSED_COUNT = 12,
    /* One move in so many may add a violation, which leads out of a local minimum. */
    UPHILL_INTERVAL = 500,
};

typedef struct {
    const RunLimit *limits;
    int limit_count;
    int *trials;
    int trial_count;
    Random *random;
} Arranger;

static int get_preceding_length(const RunLimit *limit, int value)
{
    int length = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(limit->preceding); i++)
        if (limit->preceding[i].value == value)
            length = MAX(length, limit->preceding[i].length);
    return length;
}

/* The length of the run of `value` that ends just before `position`, up to the limit. */
static int measure_run_before(const Arranger *self, const RunLimit *limit, int value, int position)
{
    int length = 0;
    while (length < position && length < limit->max_length &&
           limit->values[self->trials[position - 1 - length]] == value)
        length++;
    return length == position ? length + get_preceding_length(limit, value) : length;
}

/* Of the positions from `first` to `last`, how many continue a run past this limit. */
static int count_limit_violations(const Arranger *self, const RunLimit *limit, int first, int last)
{
    int count = 0;
    int length = 0;
    int previous_value = -1;
    for (int i = first; i <= MIN(last, self->trial_count - 1); i++) {
        int value = limit->values[self->trials[i]];
        length = 1 + (value == previous_value ? length : measure_run_before(self, limit, value, i));
        count += length > limit->max_length;
        previous_value = value;
    }
    return count;
}

/* Of those that the trials at `first` and `last` take part in and, for a span, those between. */
static int count_violations(const Arranger *self, int first, int last, bool is_span)
{
    int count = 0;
    for (const RunLimit *limit = self->limits; limit < self->limits + self->limit_count; limit++) {
        int reach = limit->max_length;
        int split = is_span ? last - 1 : MIN(first + reach, last - 1);
        count += count_limit_violations(self, limit, first, split) +
                 count_limit_violations(self, limit, last, last + reach);
    }
    return count;
}

static void swap_trials(const Arranger *self, int first, int second)
{
    int trial = self->trials[first];
    self->trials[first] = self->trials[second];
    self->trials[second] = trial;
}

/* How many trials of each value are not placed yet, for one limit. */
typedef struct {
    int *counts;
    int commonest_value;
} Remainder;

static int find_commonest_value(const RunLimit *limit, const int *counts)
{
    int commonest = 0;
    for (int value = 1; value < limit->value_count; value++)
        if (counts[value] > counts[commonest])
            commonest = value;
    return commonest;
}

/* 0 if the trial may come at `position` and leaves enough others to separate the rest. */
static int rate_candidate(const Arranger *self, const Remainder *remainders, int trial,
                          int position)
{
    int penalty = 0;
    for (int i = 0; i < self->limit_count; i++) {
        const RunLimit *limit = &self->limits[i];
        int value = limit->values[trial];
        int commonest = remainders[i].commonest_value;
        int64_t count = remainders[i].counts[commonest];
        int64_t separator_count = self->trial_count - position - count;
        if (measure_run_before(self, limit, value, position) >= limit->max_length)
            penalty += 2;
        else if (value != commonest && count > separator_count * limit->max_length)
            penalty++;
    }
    return penalty;
}

static void place_best_candidate(const Arranger *self, Remainder *remainders, int position)
{
    int best = position;
    int min_penalty = G_MAXINT;
    int candidate_count = MIN(self->trial_count - position, MAX_SCANNED_CANDIDATES);
    bool is_sampled = candidate_count < self->trial_count - position;
    for (int i = 0; i < candidate_count && min_penalty > 0; i++) {
        size_t offset = is_sampled
                            ? random_below(self->random, (size_t)(self->trial_count - position))
                            : (size_t)i;
        int candidate = position + (int)offset;
        int penalty = rate_candidate(self, remainders, self->trials[candidate], position);
        if (penalty < min_penalty) {
            min_penalty = penalty;
            best = candidate;
        }
    }
    swap_trials(self, position, best);
    for (int i = 0; i < self->limit_count; i++) {
        int value = self->limits[i].values[self->trials[position]];
        remainders[i].counts[value]--;
        if (value == remainders[i].commonest_value)
            remainders[i].commonest_value =
                find_commonest_value(&self->limits[i], remainders[i].counts);
    }
}

/* Returns false if some value is too frequent for any order to keep its limit. */
static bool arrange_greedily(const Arranger *self)
{
    bool is_possible = true;
    g_autofree Remainder *remainders = g_new(Remainder, self->limit_count);
    for (int i = 0; i < self->limit_count; i++) {
        const RunLimit *limit = &self->limits[i];
        int *counts = g_new0(int, limit->value_count);
        for (int position = 0; position < self->trial_count; position++)
            counts[limit->values[self->trials[position]]]++;
        int commonest = find_commonest_value(limit, counts);
        remainders[i] = (Remainder){.counts = counts, .commonest_value = commonest};
        int64_t gap_count = self->trial_count - counts[commonest] + 1;
        is_possible &= counts[commonest] + get_preceding_length(limit, commonest) <=
                       gap_count * limit->max_length;
    }
    for (int position = 0; position < self->trial_count; position++)
        place_best_candidate(self, remainders, position);
    for (int i = 0; i < self->limit_count; i++)
        g_free(remainders[i].counts);
    return is_possible;
}

/* Swaps two trials, or reverses the span between them. Either undoes itself. */
static void apply_move(const Arranger *self, int first, int last, bool is_span)
{
    do
        swap_trials(self, first++, last--);
    while (is_span && first < last);
}

/* Makes a random move unless it adds more than `tolerance` violations. Returns their change. */
static int try_move(const Arranger *self, int tolerance)
{
    size_t count = (size_t)self->trial_count;
    bool is_span = random_below(self->random, 2);
    int one = (int)random_below(self->random, count);
    int other = is_span ? one + 1 + (int)random_below(self->random, MAX_REVERSED_COUNT)
                        : (int)random_below(self->random, count);
    if (other >= self->trial_count || one == other)
        return 0;
    int first = MIN(one, other);
    int last = MAX(one, other);
    int count_before = count_violations(self, first, last, is_span);
    apply_move(self, first, last, is_span);
    int change = count_violations(self, first, last, is_span) - count_before;
    if (change <= tolerance)
        return change;
    apply_move(self, first, last, is_span);
    return 0;
}

bool run_limits_arrange(const RunLimit *limits, int limit_count, int *trials, int trial_count,
                        Random *random)
{
    Arranger arranger = {
        .limits = limits, .limit_count = limit_count, .trial_count = trial_count, .random = random};
    arranger.trials = trials;
    if (trial_count == 0 || count_violations(&arranger, 0, trial_count - 1, true) == 0)
        return true;
    if (!arrange_greedily(&arranger))
        return false;
    int violation_count = count_violations(&arranger, 0, trial_count - 1, true);
    int64_t move_count = MIN((int64_t)SEARCH_SWEEP_COUNT * trial_count, MAX_SEARCH_MOVE_COUNT);
    for (int64_t i = 1; i <= move_count && violation_count > 0; i++)
        violation_count += try_move(&arranger, i % UPHILL_INTERVAL == 0 && i < move_count / 2);
    for (int64_t i = 0; i < (int64_t)MIXING_SWEEP_COUNT * trial_count; i++)
        violation_count += try_move(&arranger, 0);
    return violation_count == 0;
}
