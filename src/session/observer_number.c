#include "session/observer_number.h"

#include "session/design_fields.h"
#include "session/trial_order.h"

#include <string.h>

/* A field has six significant digits. */
enum { MAX_OBSERVER_NUMBER = 999999 };

int64_t observer_number_compute_cycle(Study *study, const Protocol *protocol, const char *code)
{
    CounterbalanceFactor sessions = protocol->counterbalance.sessions;
    int64_t block_cycle_length = 1;
    for (const SessionSpec *spec = protocol->sessions;
         spec < protocol->sessions + protocol->session_count; spec++) {
        if (spec->order.block_counterbalance == COUNTERBALANCE_NONE)
            continue;
        g_autoptr(StimulusSource) source = stimulus_source_new(study, protocol, spec, code);
        CounterbalanceFactor blocks = trial_order_get_block_factor(source);
        if (counterbalance_check_size(blocks, "blocks", NULL) &&
            block_cycle_length < MAX_OBSERVER_NUMBER)
            block_cycle_length = counterbalance_least_common_multiple(
                block_cycle_length, counterbalance_count_orders(blocks));
    }
    return sessions.outer_order_count * counterbalance_count_orders(sessions) *
           MIN(block_cycle_length, MAX_OBSERVER_NUMBER);
}

typedef struct {
    GArray *numbers; /* int64_t: one for each observer; merged studies may repeat one */
    int64_t cycle_length;
} Assignments;

static unsigned count_with_same_order(const Assignments *self, int64_t number)
{
    unsigned count = 0;
    for (unsigned i = 0; i < self->numbers->len; i++)
        count += (g_array_index(self->numbers, int64_t, i) - number) % self->cycle_length == 0;
    return count;
}

static bool is_eligible(const Assignments *self, int64_t number, unsigned min_count)
{
    for (unsigned i = 0; i < self->numbers->len; i++)
        if (g_array_index(self->numbers, int64_t, i) == number)
            return false;
    return count_with_same_order(self, number) == min_count;
}

/* 0 if the code ends with no number that an observer can have. */
static int parse_final_number(const char *code)
{
    const char *digits = code + strlen(code);
    while (digits > code && g_ascii_isdigit(digits[-1]))
        digits--;
    guint64 number = 0;
    g_ascii_string_to_unsigned(digits, 10, 1, MAX_OBSERVER_NUMBER, &number, NULL);
    return (int)number;
}

int observer_number_choose(Study *study, const Protocol *protocol, const char *code,
                           ObserverKind kind)
{
    if (!design_fields_need_observer_number(protocol))
        return 0;
    g_autoptr(GArray) numbers = sessions_list_observer_numbers(study, protocol->name, kind);
    Assignments assignments = {
        .numbers = numbers, .cycle_length = observer_number_compute_cycle(study, protocol, code)};
    unsigned min_count = G_MAXUINT;
    for (int64_t number = 1; number <= assignments.cycle_length && min_count > 0; number++)
        min_count = MIN(min_count, count_with_same_order(&assignments, number));
    int number = parse_final_number(code);
    if (number > 0 && is_eligible(&assignments, number, min_count))
        return number;
    for (number = 1; !is_eligible(&assignments, number, min_count);)
        number++;
    return number;
}
