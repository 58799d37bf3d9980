#include "protocol/parse_design.h"

#include "base/suggestion.h"
#include "formats/cell.h"
#include "protocol/pages.h"
#include "protocol/parse_common.h"
#include "protocol/schema/sessions.h"

#include <math.h>

static constexpr double MIN_WEIGHT = 1e-4;
static constexpr double MAX_WEIGHT = 1e6;

static void parse_run_limits(Protocol *protocol, OrderSettings *order, ConfigNode mapping)
{
    int count = config_check_mapping(mapping);
    if (count > PROTOCOL_MAX_LISTED_FIELDS)
        config_reject(mapping, "'max_run' can have at most %d columns", PROTOCOL_MAX_LISTED_FIELDS);
    if (count > 0 && order->is_sequential)
        config_reject(mapping,
                      "'max_run' rearranges trials, so it conflicts with 'order: sequential'");
    for (int i = 0; i < MIN(count, PROTOCOL_MAX_LISTED_FIELDS); i++) {
        ConfigNode key = config_get_key_at(mapping, i);
        order->limited_columns[i] = parse_folded_text(protocol, key);
        order->max_runs[i] =
            config_get_integer(config_get_value_at(mapping, i), 1, PROTOCOL_MAX_TRIALS, 1);
        if (g_strv_contains(order->blocks_by, order->limited_columns[i]))
            config_reject(
                key, "'max_run' cannot limit '%s', which 'blocks_by' keeps constant within a block",
                order->limited_columns[i]);
    }
}

/* Each block of a set of images gets an equal share of the trials, which is balanced in turn. */
static void balance_blocks(SessionSpec *session, ConfigNode blocks_by)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    for (const char *const *name = session->order.blocks_by; *name; name++)
        g_ptr_array_add(columns, (char *)*name);
    for (const char *const *name = session->balance; *name; name++)
        if (!g_strv_contains(session->order.blocks_by, *name))
            g_ptr_array_add(columns, (char *)*name);
    if (columns->len > PROTOCOL_MAX_LISTED_FIELDS)
        config_reject(blocks_by, "'blocks_by' and 'balance' can have at most %d columns together",
                      PROTOCOL_MAX_LISTED_FIELDS);
    for (unsigned i = 0; i < MIN(columns->len, PROTOCOL_MAX_LISTED_FIELDS); i++)
        session->balance[i] = columns->pdata[i];
}

static void parse_blocks(Protocol *protocol, SessionSpec *session, ConfigNode settings)
{
    OrderSettings *order = &session->order;
    ConfigNode blocks_by = config_get_member(settings, "blocks_by");
    ConfigNode block_order = config_get_member(settings, "block_order");
    ConfigNode instructions = config_get_member(settings, "block_instructions");
    parse_field_list(protocol, order->blocks_by, blocks_by);
    order->has_sequential_blocks =
        block_order.node ? config_get_choice(block_order, ORDER_NAMES) : order->is_sequential;
    order->block_instructions = parse_pages(protocol, instructions);
    if (!order->blocks_by[0] && (block_order.node || instructions.node))
        config_reject(block_order.node ? block_order : instructions, "this needs 'blocks_by'");
    if (!session->conditions || session->balance[0])
        balance_blocks(session, blocks_by);
}

static const double *parse_weights(Protocol *protocol, const Conditions *conditions,
                                   ConfigNode node)
{
    const char *column = parse_folded_text(protocol, node);
    int row_count = conditions_get_row_count(conditions);
    double *weights = parse_allocate(protocol, row_count, sizeof *weights);
    double max_weight = 0;
    for (int row = 0; row < row_count && !config_has_error(node.document); row++) {
        const char *text = conditions_get_value(conditions, row, column);
        if (!text)
            config_reject(node, "'weights' names '%s', but the conditions have no such column%s",
                          column, suggestion_format(column, conditions_get_columns(conditions)));
        else if (!cell_parse_number(text, DECIMAL_MARK_UNKNOWN, &weights[row], NULL) ||
                 !(weights[row] == 0 || (weights[row] >= MIN_WEIGHT && weights[row] <= MAX_WEIGHT)))
            config_reject(node, "%s: the weight is '%s', but must be 0, or a number from %g to %g",
                          conditions_get_location(conditions, row), text, MIN_WEIGHT, MAX_WEIGHT);
        max_weight = fmax(max_weight, weights[row]);
    }
    if (max_weight == 0)
        config_reject(node, "all weights are 0");
    return weights;
}

/* The stored target of an image is its manifest's column of that name. */
static void redirect_target(const SessionSpec *session, FieldList columns)
{
    for (int i = 0; !session->conditions && session->target_column && columns[i]; i++)
        if (g_str_equal(columns[i], "target"))
            columns[i] = session->target_column;
}

void parse_order(Protocol *protocol, SessionSpec *session, ConfigNode settings)
{
    OrderSettings *order = &session->order;
    order->is_sequential = config_get_choice(config_get_member(settings, "order"), ORDER_NAMES);
    ConfigNode weights = config_get_member(settings, "weights");
    if (weights.node && session->conditions)
        order->weights = parse_weights(protocol, session->conditions, weights);
    else if (weights.node)
        config_reject(weights, "'weights' needs 'conditions'. To weight images, let each condition "
                               "choose one with 'random_image' and 'where'");
    ConfigNode balance = config_get_member(settings, "balance");
    if (config_count_items(balance) > 0 && (weights.node || order->is_sequential))
        config_reject(balance, "'balance' conflicts with 'weights' and 'order: sequential', which "
                               "set each row's frequency");
    parse_blocks(protocol, session, settings);
    parse_run_limits(protocol, order, config_get_member(settings, "max_run"));
    redirect_target(session, session->balance);
    redirect_target(session, order->blocks_by);
    redirect_target(session, order->limited_columns);
}

static CounterbalanceMethod parse_method(ConfigNode node)
{
    if (!node.node)
        return COUNTERBALANCE_NONE;
    return (CounterbalanceMethod)config_get_choice(node, COUNTERBALANCE_NAMES);
}

static void check_factor(CounterbalanceFactor factor, ConfigNode node, const char *noun)
{
    if (factor.method != COUNTERBALANCE_NONE && factor.item_count < 2)
        config_reject(node, "'counterbalance' needs at least two %s", noun);
    g_autoptr(GError) error = NULL;
    if (!counterbalance_check_size(factor, noun, &error))
        config_reject(node, "%s", error->message);
}

typedef struct {
    Protocol *protocol;
    ConfigNode entries;
    int entry_count;
    const int *first_sessions;
} SessionEntries;

static const SessionSpec *get_entry(const SessionEntries *self, int entry)
{
    return &self->protocol->sessions[self->first_sessions[entry]];
}

static ConfigNode get_own_method(const SessionEntries *self, int entry)
{
    return config_get_member(config_get_item(self->entries, entry), "counterbalance");
}

static bool is_main_entry(const SessionEntries *self, int entry)
{
    return !get_entry(self, entry)->practice && !get_entry(self, entry)->repeats;
}

/* The top-level setting for each factor. */
typedef struct {
    ConfigNode blocks, sessions, keys;
} MethodNodes;

/* A method alone is for the first of those that the protocol has. */
static MethodNodes find_method_nodes(const SessionEntries *self, ConfigNode setting)
{
    if (config_is_mapping(setting)) {
        config_check_settings(setting, &COUNTERBALANCE_SCHEMA, NULL);
        return (MethodNodes){.blocks = config_get_member(setting, "blocks"),
                             .sessions = config_get_member(setting, "sessions"),
                             .keys = config_get_member(setting, "keys")};
    }
    int main_count = 0;
    for (int entry = 0; entry < self->entry_count; entry++) {
        if (get_entry(self, entry)->order.blocks_by[0])
            return (MethodNodes){.blocks = setting};
        main_count += is_main_entry(self, entry);
    }
    return main_count > 1 ? (MethodNodes){.sessions = setting} : (MethodNodes){.keys = setting};
}

static void counterbalance_blocks(const SessionEntries *self, ConfigNode shared)
{
    Protocol *protocol = self->protocol;
    bool has_blocks = false;
    for (int entry = 0; entry < self->entry_count; entry++) {
        if (!get_entry(self, entry)->order.blocks_by[0])
            continue;
        has_blocks = true;
        ConfigNode own = get_own_method(self, entry);
        CounterbalanceMethod method = parse_method(own.node ? own : shared);
        for (int i = self->first_sessions[entry]; i < self->first_sessions[entry + 1]; i++)
            protocol->sessions[i].order.block_counterbalance = method;
        protocol->counterbalance.is_used |= method != COUNTERBALANCE_NONE;
    }
    if (shared.node && !has_blocks)
        config_reject(shared,
                      "no session has 'blocks_by', so there are no blocks to counterbalance");
}

static bool is_in_group(const Protocol *protocol, SessionGroup group, const char *name)
{
    for (int i = group.first; i < group.first + group.count; i++)
        if (g_strcmp0(protocol->sessions[i].name, name) == 0)
            return true;
    return false;
}

/* An entry with its second passes, and with the practice before it if that moves too. */
static SessionGroup build_group(const SessionEntries *self, int entry, bool moves_practice)
{
    int first = self->first_sessions[entry - moves_practice];
    SessionGroup group = {.first = first, .count = self->first_sessions[entry + 1] - first};
    for (entry++; entry < self->entry_count &&
                  is_in_group(self->protocol, group, get_entry(self, entry)->repeats);
         entry++)
        group.count = self->first_sessions[entry + 1] - first;
    return group;
}

/* A second pass outside the groups could come before the session that it repeats. */
static void check_second_passes(const SessionEntries *self)
{
    const ProtocolCounterbalance *counterbalance = &self->protocol->counterbalance;
    const SessionGroup *groups = counterbalance->session_groups;
    int group_count = counterbalance->sessions.item_count;
    for (int entry = 0; entry < self->entry_count; entry++) {
        const SessionSpec *spec = get_entry(self, entry);
        for (int i = 0; i < group_count; i++)
            if (is_in_group(self->protocol, groups[i], spec->repeats) &&
                !is_in_group(self->protocol, groups[i], spec->name) &&
                self->first_sessions[entry] < groups[group_count - 1].first)
                config_reject(
                    config_get_item(self->entries, entry),
                    "'%s' is counterbalanced, so its second pass must follow it directly, "
                    "or follow all counterbalanced sessions",
                    spec->repeats);
    }
}

/* Without `blocks_by`, an entry's own method says that the entry itself moves. */
static void counterbalance_sessions(const SessionEntries *self, ConfigNode shared)
{
    ProtocolCounterbalance *counterbalance = &self->protocol->counterbalance;
    CounterbalanceFactor *factor = &counterbalance->sessions;
    g_autofree int *moved = g_new(int, self->entry_count);
    bool moves_practice = true;
    ConfigNode source = shared;
    for (int entry = 0; entry < self->entry_count; entry++) {
        ConfigNode own = get_own_method(self, entry);
        bool has_own = own.node && !get_entry(self, entry)->order.blocks_by[0];
        ConfigNode node = has_own ? own : shared;
        CounterbalanceMethod method = parse_method(node);
        if (method == COUNTERBALANCE_NONE || !(has_own || is_main_entry(self, entry)))
            continue;
        if (factor->method != COUNTERBALANCE_NONE && method != factor->method)
            config_reject(node, "all counterbalanced sessions must have the same method");
        source = node;
        factor->method = method;
        moves_practice &= entry > 0 && get_entry(self, entry - 1)->practice &&
                          !get_entry(self, entry)->practice && !get_entry(self, entry - 1)->repeats;
        moved[factor->item_count++] = entry;
    }
    if (factor->item_count == 1)
        config_reject(source,
                      "'counterbalance' needs 'blocks_by', or at least two sessions. For "
                      "keys, write 'counterbalance: {keys: latin-square}' at the top level");
    check_factor(*factor, source, "sessions");
    counterbalance->session_groups =
        parse_allocate(self->protocol, factor->item_count, sizeof(SessionGroup));
    for (int i = 0; i < factor->item_count; i++)
        counterbalance->session_groups[i] = build_group(self, moved[i], moves_practice);
    check_second_passes(self);
}

void parse_counterbalance(Protocol *protocol, ConfigNode root, const int *first_sessions)
{
    SessionEntries entries = {.protocol = protocol,
                              .entries = config_get_member(root, "sessions"),
                              .first_sessions = first_sessions};
    entries.entry_count = config_count_items(entries.entries);
    MethodNodes nodes = find_method_nodes(&entries, config_get_member(root, "counterbalance"));
    ProtocolCounterbalance *counterbalance = &protocol->counterbalance;
    counterbalance->keys = (CounterbalanceFactor){.method = parse_method(nodes.keys),
                                                  .item_count = protocol->response_count,
                                                  .outer_order_count = 1};
    check_factor(counterbalance->keys, nodes.keys, "keys");
    counterbalance_sessions(&entries, nodes.sessions);
    counterbalance_blocks(&entries, nodes.blocks);
    if (config_has_error(protocol->document))
        return;
    counterbalance->sessions.outer_order_count = counterbalance_count_orders(counterbalance->keys);
    counterbalance->is_used |= counterbalance->keys.method != COUNTERBALANCE_NONE ||
                               counterbalance->sessions.method != COUNTERBALANCE_NONE;
}
