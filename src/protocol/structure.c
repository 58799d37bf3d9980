#include "protocol/structure.h"

#include "base/suggestion.h"

const char *protocol_suggest_item(const Protocol *protocol, const char *name)
{
    g_autofree const char **names = g_new0(const char *, protocol->item_count + 1);
    for (int i = 0; i < protocol->item_count; i++)
        names[i] = protocol->items[i].name;
    return suggestion_format(name, names);
}

static int evaluate_entry(const Protocol *protocol, const ShowEntry *entry, GError **error)
{
    if (!entry->name.source.template)
        return entry->item;
    g_autoptr(GString) buffer = g_string_new(NULL);
    const char *name = text_setting_evaluate(&entry->name, true, buffer, error);
    int index = protocol_find_item(protocol, name);
    if (index < 0 && *name && !*error)
        fail(error, "%s: no item is called '%s'%s", entry->name.source.location, name,
             protocol_suggest_item(protocol, name));
    return index;
}

ShownItems phase_list_shown_items(const Protocol *protocol, const PhaseSpec *phase, GError **error)
{
    ShownItems shown = {};
    for (int i = 0; i < phase->item_count; i++) {
        int index = evaluate_entry(protocol, &phase->shown[i], error);
        if (index < 0)
            continue;
        shown.indices[shown.count++] = (uint16_t)index;
        shown.mask |= (ItemMask)1 << index;
        if (item_is_stimulus(&protocol->items[index]))
            shown.stimulus_mask |= (ItemMask)1 << index;
    }
    return shown;
}

bool trial_kind_has_variable_items(const TrialKind *kind)
{
    for (const PhaseSpec *phase = kind->phases; phase < kind->phases + kind->phase_count; phase++)
        for (int i = 0; i < phase->item_count; i++)
            if (phase->shown[i].name.source.template)
                return true;
    return false;
}

void trial_structure_add(TrialStructure *structure, const Protocol *protocol, const TrialKind *kind)
{
    g_autoptr(GError) ignored = NULL;
    for (int i = 0; i < kind->phase_count; i++) {
        ShownItems shown = phase_list_shown_items(protocol, &kind->phases[i], &ignored);
        structure->items |= shown.mask;
        if (shown.stimulus_mask)
            structure->stimulus_phases |= (PhaseMask)1 << i;
    }
}

bool trial_structure_uses_level(const TrialStructure *structure, const Protocol *protocol,
                                const TrialKind *kind)
{
    bool uses_level = false;
    for (int i = 0; i < kind->phase_count; i++)
        uses_level |= kind->phases[i].depends_on_level;
    for (int i = 0; i < protocol->item_count; i++)
        uses_level |= protocol->items[i].depends_on_level && structure->items >> i & 1;
    return uses_level;
}
