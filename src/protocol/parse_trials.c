#include "protocol/parse_trials.h"

#include "protocol/background.h"
#include "protocol/parse_common.h"
#include "protocol/parse_peripherals.h"
#include "protocol/parse_responses.h"
#include "protocol/schema/trials.h"
#include "protocol/structure.h"

static const QuantityRule DURATION = {
    .name = "duration", .kind = QUANTITY_DURATION, .max = MAX_DURATION_MS};
static const QuantityRule JIGGLE = {.name = "jiggle", .kind = QUANTITY_LENGTH, .max = 1e6};

static void parse_show(Protocol *protocol, PhaseSpec *phase, ConfigNode list)
{
    phase->item_count = config_count_limited(list, PROTOCOL_MAX_ITEMS, "items");
    phase->shown = parse_allocate(protocol, phase->item_count, sizeof *phase->shown);
    for (int i = 0; i < phase->item_count; i++) {
        ShowEntry *entry = &phase->shown[i];
        entry->name = text_setting_compile(&protocol->compiler, config_get_item(list, i));
        entry->item = entry->name.value ? protocol_find_item(protocol, entry->name.value) : -1;
        if (entry->name.value && entry->item < 0)
            config_reject(config_get_item(list, i), "no item is called '%s'%s", entry->name.value,
                          protocol_suggest_item(protocol, entry->name.value));
    }
}

static bool names_stimulus_item(const Protocol *protocol, const PhaseSpec *phase)
{
    for (const ShowEntry *entry = phase->shown; entry < phase->shown + phase->item_count; entry++)
        if (entry->item >= 0 && item_is_stimulus(&protocol->items[entry->item]))
            return true;
    return false;
}

static void parse_phase(Protocol *protocol, PhaseSpec *phase, ConfigNode settings)
{
    SettingCompiler *compiler = &protocol->compiler;
    phase->location = config_get_location(settings);
    phase->is_unlimited =
        config_get_member(settings, "until").node && !config_get_member(settings, "duration").node;
    ConfigNode duration = phase->is_unlimited ? config_get_member(settings, "duration")
                                              : config_require_member(settings, "duration");
    phase->is_jittered = config_count_items(duration) == 2;
    if (phase->is_jittered) {
        phase->max_duration =
            number_setting_compile(compiler, config_get_item(duration, 1), &DURATION, 1);
        duration = config_get_item(duration, 0);
    }
    phase->duration = number_setting_compile(compiler, duration, &DURATION, MAX_DURATION_MS);
    phase->shift = parse_position(protocol, config_get_member(settings, "shift"));
    phase->jiggle =
        number_setting_compile(compiler, config_get_member(settings, "jiggle"), &JIGGLE, 0);
    parse_phase_peripherals(protocol, phase, settings);
    if (config_get_member(settings, "background").node) {
        ColorSetting *background = parse_allocate(protocol, 1, sizeof *background);
        *background = background_compile(compiler, settings);
        phase->background = background;
    }
    parse_show(protocol, phase, config_get_member(settings, "show"));
}

static void parse_trial_phase(Protocol *protocol, PhaseSpec *phase, ConfigNode settings)
{
    SettingCompiler *compiler = &protocol->compiler;
    config_check_settings(settings, &PHASE_SCHEMA, NULL);
    ConfigNode name = config_require_member(settings, "name");
    phase->name = config_get_text(name, "");
    phase->name_setting = text_setting_compile(compiler, name);
    int level_use_count = compiler->level_use_count;
    parse_phase(protocol, phase, settings);
    phase->depends_on_level = compiler->level_use_count > level_use_count ||
                              color_setting_depends_on_level(phase_get_background(protocol, phase));
    phase->is_stimulus =
        choice_setting_compile(compiler, config_get_member(settings, "stimulus"), NULL, -1);
    ConfigNode until = config_get_member(settings, "until");
    phase->until = choice_setting_compile(compiler, until, UNTIL_NAMES, -1);
    phase->until_response = phase->until.source.template || phase->until.value == UNTIL_RESPONSE;
}

static void parse_trial_kind(Protocol *protocol, TrialKind *kind, ConfigNode phases)
{
    kind->location = config_get_location(phases);
    kind->phase_count = config_count_limited(phases, TRIAL_MAX_PHASES, "phases");
    if (kind->phase_count == 0)
        config_reject(phases, "the trial has no phases");
    kind->phases = parse_allocate(protocol, kind->phase_count, sizeof *kind->phases);
    for (int i = 0; i < kind->phase_count; i++)
        parse_trial_phase(protocol, &kind->phases[i], config_get_item(phases, i));
    parse_fixation_waits(kind, phases);
    parse_responses(protocol, kind, phases);
}

void parse_trial_kinds(Protocol *protocol, ConfigNode kinds)
{
    int count = config_check_mapping(kinds);
    protocol->trial_kind_count = count;
    protocol->trial_kinds = parse_allocate(protocol, count, sizeof(TrialKind));
    for (int i = 0; i < count; i++) {
        protocol->trial_kinds[i].name = config_get_text(config_get_key_at(kinds, i), "");
        parse_trial_kind(protocol, &protocol->trial_kinds[i], config_get_value_at(kinds, i));
    }
}

void parse_feedback(Protocol *protocol, ConfigNode feedback)
{
    config_check_settings(feedback, &FEEDBACK_SCHEMA, NULL);
    for (int i = 0; i < OUTCOME_COUNT; i++) {
        PhaseSpec *phase = &protocol->feedback[i];
        *phase = (PhaseSpec){.name = OUTCOME_NAMES[i],
                             .name_setting = {.value = OUTCOME_NAMES[i]},
                             .duration = {.value = {.amount = 1, .in_frames = true}},
                             .until = {.value = -1}};
        ConfigNode settings = config_get_member(feedback, OUTCOME_NAMES[i]);
        if (!settings.node)
            continue;
        config_check_settings(settings, &FEEDBACK_PHASE_SCHEMA, NULL);
        parse_phase(protocol, phase, settings);
        if (names_stimulus_item(protocol, phase))
            config_reject(settings, "feedback cannot show the stimulus");
    }
}

TrialKind *parse_page_items(Protocol *protocol, ConfigNode show)
{
    /* What moves on a page starts again after this. */
    enum { LOOP_FRAMES = 600 };
    PhaseSpec *phase = parse_allocate(protocol, 1, sizeof *phase);
    *phase = (PhaseSpec){.name = "page",
                         .location = config_get_location(show),
                         .name_setting = {.value = "page"},
                         .duration = {.value = {.amount = LOOP_FRAMES, .in_frames = true}},
                         .until = {.value = -1}};
    parse_show(protocol, phase, show);
    TrialKind *kind = parse_allocate(protocol, 1, sizeof *kind);
    *kind = (TrialKind){.name = "page",
                        .location = phase->location,
                        .is_page = true,
                        .phases = phase,
                        .phase_count = 1};
    return kind;
}
