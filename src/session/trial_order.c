#include "session/trial_order.h"

#include "base/random_streams.h"
#include "protocol/run_limits.h"
#include "session/listed_sampling.h"
#include "session/stimulus_codes.h"

#include <string.h>

typedef enum { SLOT_UNTRIED, SLOT_VOID, SLOT_CLOSED } SlotState;

struct TrialOrder {
    const StimulusSource *source;
    const OrderSettings *settings;
    Session *session;
    uint64_t seed;
    RunLimit limits[PROTOCOL_MAX_LISTED_FIELDS]; /* their values are by slot */
    int limit_count;

    int *blocks;          /* by slot */
    GArray *block_starts; /* int: the first slot of each, then the slot count */
    int block;            /* none before it has an open slot */

    /* With limits: that block's slots in the order to come. It follows from the history alone, so
     * a resumed session has the same. */
    GArray *queue;
    unsigned queue_start;
    unsigned read_count; /* of the history's trials; the members below are as of then */
    SlotState *states;
    bool has_void_trial;
};

TrialOrder *trial_order_new(const StimulusSource *source, Session *session, uint64_t seed)
{
    TrialOrder *self = g_new(TrialOrder, 1);
    *self = (TrialOrder){.source = source,
                         .settings = &source->spec->order,
                         .session = session,
                         .seed = seed,
                         .limit_count =
                             (int)g_strv_length((char **)source->spec->order.limited_columns),
                         .block_starts = g_array_new(false, false, sizeof(int)),
                         .queue = g_array_new(false, false, sizeof(int))};
    return self;
}

void trial_order_free(TrialOrder *order)
{
    if (!order)
        return;
    for (int i = 0; i < order->limit_count; i++)
        g_free((int *)order->limits[i].values);
    g_free(order->blocks);
    g_free(order->states);
    g_array_unref(order->block_starts);
    g_array_unref(order->queue);
    g_free(order);
}

CounterbalanceFactor trial_order_get_block_factor(const StimulusSource *source)
{
    const OrderSettings *settings = &source->spec->order;
    CounterbalanceFactor sessions = source->protocol->counterbalance.sessions;
    g_autoptr(StimulusCodes) codes = stimulus_codes_new(source, settings->blocks_by);
    return (CounterbalanceFactor){.method = settings->block_counterbalance,
                                  .item_count = stimulus_codes_count(codes),
                                  .outer_order_count = sessions.outer_order_count *
                                                       counterbalance_count_orders(sessions)};
}

/* A new array with the code of each slot's stimulus. */
static int *encode_slots(const TrialOrder *self, const char *const *columns, int *code_count)
{
    int *slot_codes = g_new0(int, self->session->slot_count);
    *code_count = 1;
    if (!columns[0])
        return slot_codes;
    g_autoptr(StimulusCodes) codes = stimulus_codes_new(self->source, columns);
    *code_count = MAX(stimulus_codes_count(codes), 1);
    for (int i = 0; i < self->session->slot_count; i++)
        slot_codes[i] = stimulus_codes_get(codes, self->session->slots[i].stimulus);
    return slot_codes;
}

static int get_block_start(const TrialOrder *self, int block)
{
    return g_array_index(self->block_starts, int, block);
}

void trial_order_start(TrialOrder *order)
{
    const OrderSettings *settings = order->settings;
    for (int i = 0; i < order->limit_count; i++) {
        RunLimit *limit = &order->limits[i];
        g_free((int *)limit->values);
        *limit = (RunLimit){.max_length = settings->max_runs[i]};
        limit->values = encode_slots(order, (const char *[]){settings->limited_columns[i], NULL},
                                     &limit->value_count);
    }
    int code_count = 0;
    g_autofree int *codes = encode_slots(order, settings->blocks_by, &code_count);
    int slot_count = order->session->slot_count;
    order->blocks = g_renew(int, order->blocks, slot_count);
    g_free(order->states);
    order->states = g_new0(SlotState, slot_count);
    g_array_set_size(order->block_starts, 0);
    for (int i = 0; i < slot_count; i++) {
        if (i == 0 || codes[i] != codes[i - 1])
            g_array_append_val(order->block_starts, i);
        order->blocks[i] = (int)order->block_starts->len - 1;
    }
    g_array_append_val(order->block_starts, slot_count);
}

static int count_blocks(const TrialOrder *order)
{
    return (int)order->block_starts->len - 1;
}

int trial_order_get_block(const TrialOrder *order, int slot)
{
    return order->blocks[slot];
}

static void permute_slots(Session *session, const int *indices)
{
    g_autofree Slot *slots = session->slots;
    session->slots = g_new(Slot, session->slot_count);
    for (int i = 0; i < session->slot_count; i++)
        session->slots[i] = slots[indices[i]];
}

static int *list_indices(int count)
{
    int *indices = g_new(int, count);
    for (int i = 0; i < count; i++)
        indices[i] = i;
    return indices;
}

static int compare_ranks(const void *first, const void *second, void *ranks)
{
    return ((const int *)ranks)[*(const int *)first] - ((const int *)ranks)[*(const int *)second];
}

static bool group_blocks(TrialOrder *self, GError **error)
{
    const OrderSettings *settings = self->settings;
    CounterbalanceFactor factor = trial_order_get_block_factor(self->source);
    if (!counterbalance_check_size(factor, "blocks", error))
        return false;
    int count = factor.item_count;
    g_autofree int *codes =
        factor.method != COUNTERBALANCE_NONE || settings->has_sequential_blocks
            ? counterbalance_get_order(factor, self->session->observer_number)
            : random_permutation(random_stream(self->seed, STREAM_BLOCK_ORDER, 0), count);
    g_autofree int *code_ranks = g_new0(int, count + 1);
    for (int i = 0; i < count; i++)
        code_ranks[codes[i]] = i;
    g_autofree int *ranks = encode_slots(self, settings->blocks_by, &count);
    for (int i = 0; i < self->session->slot_count; i++)
        ranks[i] = code_ranks[ranks[i]];
    g_autofree int *indices = list_indices(self->session->slot_count);
    /* This sort is stable. */
    g_qsort_with_data(indices, self->session->slot_count, sizeof *indices, compare_ranks, ranks);
    permute_slots(self->session, indices);
    return true;
}

/* Adds a slot to the runs that precede what is arranged next. */
static void extend_runs(TrialOrder *self, int slot, int history_index)
{
    for (RunLimit *limit = self->limits; limit < self->limits + self->limit_count; limit++) {
        Run *run = &limit->preceding[history_index];
        int value = limit->values[slot];
        *run = (Run){.value = value, .length = run->value == value ? run->length + 1 : 1};
    }
}

/* Of RunLimit.preceding: the valid trials, and all that were shown. */
enum { VALID_HISTORY, SHOWN_HISTORY };

/* If no order continues both histories, it drops the one at `dispensable`. */
static bool arrange_slots(TrialOrder *self, int *slots, int count, int dispensable, uint64_t index)
{
    Random random = random_stream(self->seed, STREAM_RUN_LIMITS, index);
    if (run_limits_arrange(self->limits, self->limit_count, slots, count, &random))
        return true;
    RunLimit relaxed[PROTOCOL_MAX_LISTED_FIELDS];
    memcpy(relaxed, self->limits, sizeof relaxed);
    for (int i = 0; i < self->limit_count; i++)
        relaxed[i].preceding[dispensable] = (Run){};
    return run_limits_arrange(relaxed, self->limit_count, slots, count, &random);
}

static bool limit_runs(TrialOrder *self, GError **error)
{
    trial_order_start(self);
    g_autofree int *indices = list_indices(self->session->slot_count);
    for (int block = 0; block < count_blocks(self); block++) {
        int start = get_block_start(self, block);
        int end = get_block_start(self, block + 1);
        if (!arrange_slots(self, indices + start, end - start, VALID_HISTORY, (uint64_t)start)) {
            g_autofree char *columns = g_strjoinv("', '", (char **)self->settings->limited_columns);
            return fail(error,
                        "no order of %d trials keeps the limits of 'max_run' on '%s'. Raise a "
                        "limit, or make the values more nearly equal in frequency",
                        end - start, columns);
        }
        for (int i = start; i < end; i++)
            extend_runs(self, indices[i], VALID_HISTORY);
    }
    permute_slots(self->session, indices);
    return true;
}

bool trial_order_arrange_plan(TrialOrder *order, GError **error)
{
    return (!order->settings->blocks_by[0] || group_blocks(order, error)) &&
           (order->limit_count == 0 || limit_runs(order, error));
}

static bool arrange_trial_plan(const StimulusSource *source, GError **error)
{
    const SessionSpec *spec = source->spec;
    if (!spec->conditions || spec->balance[0])
        return counterbalance_check_size(trial_order_get_block_factor(source), "blocks", error);
    g_autoptr(GArray) exposures = exposure_counts_new();
    Sampler sampler = {.exposures = exposures, .reuse = true};
    g_autoptr(GArray) stimuli = listed_sampling_draw(source, &sampler, error);
    if (!stimuli)
        return false;
    Session session = {.slots = g_new0(Slot, stimuli->len), .slot_count = (int)stimuli->len};
    for (int i = 0; i < session.slot_count; i++)
        session.slots[i].stimulus = g_array_index(stimuli, int64_t, i);
    g_autoptr(TrialOrder) order = trial_order_new(source, &session, 0);
    bool is_arranged = trial_order_arrange_plan(order, error);
    g_free(session.slots);
    return is_arranged;
}

bool trial_order_check(const StimulusSource *source, GError **error)
{
    const SessionSpec *spec = source->spec;
    if ((!spec->order.blocks_by[0] && !spec->order.limited_columns[0]) ||
        arrange_trial_plan(source, error))
        return true;
    g_prefix_error(error, "%s: session '%s': ", spec->location, spec->name);
    return false;
}

int trial_order_close_block(TrialOrder *order, int block)
{
    int skipped_count = 0;
    for (int i = 0; i < get_block_start(order, block + 1); i++) {
        Slot *slot = &order->session->slots[i];
        if (slot_is_open(order->session, slot)) {
            slot->is_skipped = true;
            skipped_count++;
        }
    }
    return skipped_count;
}

static bool is_open(const TrialOrder *self, int slot)
{
    return slot_is_open(self->session, &self->session->slots[slot]);
}

/* Searches the current block cyclically from the last slot, so that void trials come last; in a
 * fixed order they come again at once. -1 if it has no open slot. */
static int search_block(const TrialOrder *self)
{
    int start = get_block_start(self, self->block);
    int count = get_block_start(self, self->block + 1) - start;
    int offset = self->session->last_slot - self->settings->is_sequential - start;
    if (offset < 0 || offset > count)
        offset = 0;
    for (int i = 0; i < count; i++)
        if (is_open(self, start + (offset + i) % count))
            return start + (offset + i) % count;
    return -1;
}

static Attempt get_attempt(const TrialOrder *self, unsigned index)
{
    return g_array_index(self->session->history, Attempt, index);
}

static void read_history(TrialOrder *self, unsigned end)
{
    for (; self->read_count < end; self->read_count++) {
        Attempt attempt = get_attempt(self, self->read_count);
        extend_runs(self, attempt.slot, SHOWN_HISTORY);
        if (attempt.is_valid)
            extend_runs(self, attempt.slot, VALID_HISTORY);
        self->states[attempt.slot] =
            attempt.is_valid || !self->session->make_up ? SLOT_CLOSED : SLOT_VOID;
        self->has_void_trial |= !attempt.is_valid;
    }
}

static void append_slots(TrialOrder *self, SlotState state)
{
    for (int i = get_block_start(self, self->block); i < get_block_start(self, self->block + 1);
         i++)
        if (self->states[i] == state)
            g_array_append_val(self->queue, i);
}

static void rebuild_queue(TrialOrder *self)
{
    GArray *queue = g_array_set_size(self->queue, 0);
    self->queue_start = 0;
    append_slots(self, SLOT_UNTRIED);
    append_slots(self, SLOT_VOID);
    if (self->has_void_trial)
        arrange_slots(self, (int *)queue->data, (int)queue->len, SHOWN_HISTORY, self->read_count);
}

/* The queue is built at the start of each block, and after each void trial. */
static int get_queued_slot(TrialOrder *self)
{
    unsigned built_count = self->session->history->len;
    while (built_count > self->read_count && get_attempt(self, built_count - 1).is_valid &&
           self->blocks[get_attempt(self, built_count - 1).slot] == self->block)
        built_count--;
    if (built_count > self->read_count || self->queue->len == 0) {
        read_history(self, built_count);
        rebuild_queue(self);
    }
    read_history(self, self->session->history->len);
    while (!is_open(self, g_array_index(self->queue, int, self->queue_start)))
        self->queue_start++;
    return g_array_index(self->queue, int, self->queue_start);
}

int trial_order_get_next_slot(TrialOrder *order)
{
    int slot = search_block(order);
    while (slot < 0) {
        order->block++;
        slot = search_block(order);
    }
    bool keeps_order = order->limit_count == 0 || order->source->spec->same_order;
    return keeps_order ? slot : get_queued_slot(order);
}
