#include "protocol/spec.h"

char *protocol_get_set_name(const SessionSpec *spec, const char *observer)
{
    GString *name = g_string_new(spec->set);
    g_string_replace(name, "$observer", observer, 0);
    return g_string_free(name, false);
}

const SessionSpec *protocol_get_session(const Protocol *protocol, int number, int observer_number)
{
    const ProtocolCounterbalance *counterbalance = &protocol->counterbalance;
    g_autofree int *order = counterbalance_get_order(counterbalance->sessions, observer_number);
    /* Walks the file's order, with another group in the position of each. */
    int remaining_count = number - 1;
    int listed_index = 0;
    for (int i = 0; i < counterbalance->sessions.item_count; i++) {
        SessionGroup listed = counterbalance->session_groups[i];
        SessionGroup moved = counterbalance->session_groups[order[i]];
        if (listed_index + remaining_count < listed.first)
            break;
        remaining_count -= listed.first - listed_index;
        if (remaining_count < moved.count)
            return &protocol->sessions[moved.first + remaining_count];
        remaining_count -= moved.count;
        listed_index = listed.first + listed.count;
    }
    return &protocol->sessions[listed_index + remaining_count];
}

const SessionSpec *protocol_find_session(const Protocol *protocol, const char *name)
{
    for (int i = 0; i < protocol->session_count; i++)
        if (g_ascii_strcasecmp(protocol->sessions[i].name, name) == 0)
            return &protocol->sessions[i];
    return NULL;
}

KeyMap protocol_get_key_map(const Protocol *protocol)
{
    return (KeyMap){.names = protocol->responses,
                    .keys = protocol->response_keys,
                    .count = protocol->response_count};
}

int protocol_find_response(const Protocol *protocol, const char *name)
{
    for (int i = 0; i < protocol->response_count; i++)
        if (g_strcmp0(protocol->responses[i], name) == 0)
            return i;
    return -1;
}

int protocol_find_item(const Protocol *protocol, const char *name)
{
    for (int i = 0; i < protocol->item_count; i++)
        if (g_ascii_strcasecmp(protocol->items[i].name, name) == 0)
            return i;
    return -1;
}

bool protocol_has_random_elements(const Protocol *protocol)
{
    for (int i = 0; i < protocol->item_count; i++)
        if (item_has_random_elements(&protocol->items[i]))
            return true;
    return false;
}

static bool may_show_noise(const Protocol *protocol, const ShowEntry *entry)
{
    for (int i = 0; i < protocol->item_count; i++)
        if ((protocol->items[i].pattern.has_noise || protocol->items[i].kind == ITEM_DOT_FIELD ||
             protocol->items[i].sound.kind == SOUND_NOISE) &&
            (entry->name.source.template || entry->item == i))
            return true;
    return false;
}

bool protocol_trial_is_random(const Protocol *protocol, const TrialKind *kind)
{
    bool is_random = false;
    for (const PhaseSpec *phase = kind->phases; phase < kind->phases + kind->phase_count; phase++) {
        is_random |= phase->is_jittered || phase->jiggle.source.location;
        for (int i = 0; i < phase->item_count; i++)
            is_random |= may_show_noise(protocol, &phase->shown[i]);
    }
    return is_random;
}
