/* Each trial is resolved as it was shown then, and as it would be now. */
#include "session/stimulus_audit.h"

#include "protocol/quantize.h"
#include "protocol/visibility.h"
#include "session/stored_session.h"
#include "store/affected_trials.h"
#include "trial/phase_scene.h"

#include <math.h>

typedef enum {
    DEFECT_UNSHOWABLE,
    DEFECT_ERASED_ITEM,
    DEFECT_CLIPPED_TEXT,
    DEFECT_TARGET_CASE,
    DEFECT_ALIASED_IMAGE,
    DEFECT_BELOW_ONE_CODE,
    DEFECT_LEVEL_ROUNDED,
    DEFECT_LEVEL_UNUSED,
    DEFECT_MISSED_REFRESH,
    DEFECT_SECOND_PASS,
    DEFECT_EARLY_ANSWER,
    DEFECT_COUNT,
} Defect;

static const FindingCause CAUSES[DEFECT_COUNT] = {
    [DEFECT_UNSHOWABLE] = {.name = "unshowable",
                           .explanation =
                               "The trial could not be shown as specified, and would now "
                               "be refused: it has a clipped sum, a wavelength that the "
                               "pixels miss, a word that was broken, or a character "
                               "that this computer's fonts lack. 'tachisto protocol "
                               "check' names the cause, and 'tachisto replay' shows it."},
    [DEFECT_ERASED_ITEM] = {.name = "erased-item",
                            .explanation = "The box of a pattern or a text erased part of an item "
                                           "beneath it."},
    [DEFECT_CLIPPED_TEXT] = {.name = "clipped-text",
                             .explanation = "Accents above or below a line of text were cut off."},
    [DEFECT_TARGET_CASE] = {.name = "target-case",
                            .explanation = "$target was drawn in lower case."},
    [DEFECT_ALIASED_IMAGE] = {.name = "aliased-image",
                              .explanation = "An image was shown at under half its size without "
                                             "filtering, so its fine detail aliased."},
    [DEFECT_BELOW_ONE_CODE] = {.name = "below-one-code",
                               .explanation = "A contrast of under one code was shown without "
                                              "dither, so it was blank or distorted."},
    [DEFECT_LEVEL_ROUNDED] = {.name = "level-not-shown",
                              .explanation = "The level was rounded to whole frames, pixels or "
                                             "codes by more than 2%, but logged as it was chosen."},
    [DEFECT_LEVEL_UNUSED] = {.name = "level-unused",
                             .explanation = "Nothing that was shown had the logged level."},
    [DEFECT_MISSED_REFRESH] = {.name = "missed-refresh",
                               .explanation = "Dynamic noise or jiggle missed a refresh."},
    [DEFECT_SECOND_PASS] = {.name = "second-pass-differs",
                            .explanation = "The second pass had other noise, jitter or masks than "
                                           "the first.",
                            .remedy = "Each trial is as logged, but the two are not a double pass.",
                            .is_warning = true},
    [DEFECT_EARLY_ANSWER] = {.name = "early-answer",
                             .explanation = "A press before the last stimulus interval was taken "
                                            "as the answer."},
};

/* Bit i stands for Defect i. */
typedef uint32_t DefectMask;

static DefectMask flag_if(bool condition, Defect defect)
{
    return condition ? 1U << defect : 0;
}

/* The part of a shape that differs from the background by about a code or more. */
static Rect get_visible_part(const Shape *shape)
{
    const ShapePattern *pattern = &shape->pattern;
    Rect box = shape->box;
    if (shape->kind != SHAPE_PATTERN || pattern->noise_contrast > 0)
        return box;
    if (pattern->contrast == 0)
        return (Rect){};
    float sigmas = sqrtf(2 * logf(fmaxf(fabsf(pattern->contrast) / 0.005F, 2)));
    float width = fminf(box.width, 2 * sigmas / fmaxf(pattern->inverse_sigma_x, 1e-6F));
    float height = fminf(box.height, 2 * sigmas / fmaxf(pattern->inverse_sigma_y, 1e-6F));
    return (Rect){.x = box.x + (box.width - width) / 2,
                  .y = box.y + (box.height - height) / 2,
                  .width = width,
                  .height = height};
}

/* `then` has each item's whole box, and `now` the same shapes with only their ink. */
static bool has_erased_item(const Protocol *protocol, const Scene *then, const Scene *now)
{
    for (int upper = 1; upper < then->count && then->count == now->count; upper++) {
        ItemKind kind = protocol->items[then->shapes[upper].item].kind;
        for (int lower = 0; lower < upper && (kind == ITEM_PATTERN || kind == ITEM_TEXT); lower++)
            if (pixel_rect_overlaps(rect_get_pixels(then->shapes[upper].box),
                                    rect_get_pixels(get_visible_part(&now->shapes[lower]))))
                return true;
    }
    return false;
}

static bool is_below_one_code(const Shape *shape, const Scene *scene, const DisplayModel *display)
{
    Scene dithered = {.background = scene->background, .dither = true};
    return shape->kind == SHAPE_PATTERN &&
           !visibility_check_shape(shape, NULL, scene, display, NULL) &&
           visibility_check_shape(shape, NULL, &dithered, display, NULL);
}

static DefectMask audit_textures(const Resolver *now)
{
    DefectMask defects = 0;
    for (unsigned i = 0; i < now->textures->len; i++) {
        const Texture *texture = &g_array_index(now->textures, Texture, i);
        const TextPlacement *placement = &texture->placement;
        if (texture->image) {
            defects |= flag_if(texture->image->width > 2 * placement->width ||
                                   texture->image->height > 2 * placement->height,
                               DEFECT_ALIASED_IMAGE);
            continue;
        }
        if (!texture->outline)
            continue;
        TextExtents ink = text_outline_get_ink(texture->outline);
        TextExtents lines = text_outline_get_layout_box(texture->outline);
        double overhang_em = fmax(lines.top - ink.top, ink.bottom - lines.bottom);
        defects |= flag_if(overhang_em * placement->em_height_px > 1, DEFECT_CLIPPED_TEXT);
    }
    return defects;
}

static DefectMask audit_level(const StoredSession *stored, const Resolver *now)
{
    const TrialMetadata *metadata = &stored->trial->metadata;
    if (!metadata->track)
        return 0;
    if (stored->source->selects_by_level) {
        const char *own = stimulus_source_get_value(stored->source, stored->stimulus, "level");
        return flag_if(!own || !*own ||
                           g_ascii_strtod(own, NULL) != g_ascii_strtod(metadata->level, NULL),
                       DEFECT_LEVEL_UNUSED);
    }
    DefectMask defects = 0;
    for (unsigned i = 0; i < now->quantized->len; i++) {
        const QuantizedValue *value = &g_array_index(now->quantized, QuantizedValue, i);
        defects |=
            flag_if(setting_depends_on_level(value->setting->source) &&
                        fabs(value->shown - value->requested) > 0.02 * fabs(value->requested),
                    DEFECT_LEVEL_ROUNDED);
    }
    return defects;
}

/* Dots, patterns and text were rounded to whole pixels then, and are drawn exactly now. */
static bool has_rounded_level(const Protocol *protocol, const Shape *then, const Shape *now,
                              const DisplayGeometry *geometry)
{
    const Item *item = &protocol->items[now->item];
    if (now->kind != SHAPE_BOX && now->kind != SHAPE_PATTERN)
        return false;
    double x = now->box.x + now->box.width / 2.0;
    double y = now->box.y + now->box.height / 2.0;
    double distance = hypot(x - geometry->width_px / 2.0, y - geometry->height_px / 2.0);
    double displacement =
        hypot(then->box.x + then->box.width / 2.0 - x, then->box.y + then->box.height / 2.0 - y);
    bool level_moves =
        setting_depends_on_level(item->at.x.source) || setting_depends_on_level(item->at.y.source);
    for (int i = 0; i < item->dot_count; i++)
        level_moves |= setting_depends_on_level(item->dots[i].x.source) ||
                       setting_depends_on_level(item->dots[i].y.source);
    bool level_sizes = setting_depends_on_level(item->width.source) ||
                       setting_depends_on_level(item->height.source);
    return (level_moves && displacement > 0.02 * distance) ||
           (level_sizes && (fabsf(then->box.width / now->box.width - 1) > 0.02F ||
                            fabsf(then->box.height / now->box.height - 1) > 0.02F));
}

static bool has_missed_refresh(const StoredTrial *trial, int phase_index)
{
    for (int i = 1; i < trial->flip_count; i++)
        if (trial->flips[i].phase_index == phase_index &&
            trial->flips[i - 1].phase_index == phase_index &&
            trial->flips[i].refresh != trial->flips[i - 1].refresh + 1)
            return true;
    return false;
}

static DefectMask audit_phases(const StoredSession *stored, const TrialSpec *then,
                               const TrialSpec *now)
{
    const Protocol *protocol = stored->source->protocol;
    DefectMask defects = 0;
    for (int i = 0; i < then->phase_count; i++) {
        const Scene *old_scene = &then->phases[i].scene;
        const Scene *new_scene = &now->phases[i].scene;
        defects |= flag_if(has_erased_item(protocol, old_scene, new_scene), DEFECT_ERASED_ITEM);
        defects |=
            flag_if(phase_is_animated(&then->phases[i]) && has_missed_refresh(stored->trial, i),
                    DEFECT_MISSED_REFRESH);
        for (int j = 0; j < MIN(old_scene->count, new_scene->count); j++) {
            const Shape *shape = &old_scene->shapes[j];
            defects |= flag_if(is_below_one_code(shape, old_scene, &stored->display),
                               DEFECT_BELOW_ONE_CODE);
            defects |= flag_if(stored->trial->metadata.track &&
                                   has_rounded_level(protocol, shape, &new_scene->shapes[j],
                                                     &stored->display.geometry),
                               DEFECT_LEVEL_ROUNDED);
        }
    }
    return defects;
}

/* Only conditions keep the spelling of their targets, in the stored protocol. */
static bool has_folded_target(const StoredSession *stored)
{
    const StimulusSource *source = stored->source;
    int row = stimulus_source_find_condition(source, stored->stimulus);
    const Field *target = field_table_find(source->protocol->compiler.fields, "target");
    if (row < 0 || !target ||
        g_str_equal(conditions_get_value(source->spec->conditions, row, "target"), target->text))
        return false;
    for (int i = 0; i < source->protocol->item_count; i++) {
        const Template *text = source->protocol->items[i].text.source.template;
        if (source->structure.items >> i & 1 && text && template_uses_field(text, target))
            return true;
    }
    return false;
}

static DefectMask audit_trial(StoredSession *stored, int number)
{
    if (!stored_session_read_trial(stored, number, NULL))
        return 0;
    const Resolver *then = stored_session_resolve(stored, true, RESOLVE_UNCHECKED, NULL);
    bool is_showable = stored_session_resolve(stored, false, RESOLVE_ANY_ROUNDING, NULL) != NULL;
    const Resolver *now = is_showable
                              ? stored_session_get_resolver(stored, false)
                              : stored_session_resolve(stored, false, RESOLVE_UNCHECKED, NULL);
    DefectMask defects = flag_if(!is_showable, DEFECT_UNSHOWABLE);
    if (!then || !now)
        return defects;
    return defects | audit_phases(stored, &then->spec, &now->spec) | audit_textures(now) |
           audit_level(stored, now) | flag_if(has_folded_target(stored), DEFECT_TARGET_CASE);
}

static bool have_same_images(const Slot *first, const Slot *second)
{
    bool are_same = first->image_count == second->image_count;
    for (int i = 0; i < first->image_count && are_same; i++)
        are_same = first->images[i].stimulus == second->images[i].stimulus;
    return are_same;
}

static bool differs_from_first_pass(const StoredSession *stored, const Session *first,
                                    const Session *second)
{
    const Slot *slot = &second->slots[stored->trial->metadata.slot - 1];
    bool is_random =
        protocol_trial_is_random(stored->source->protocol, stored->source->spec->trial);
    for (const Slot *original = first->slots; original < first->slots + first->slot_count;
         original++)
        if (original->seed == slot->seed)
            return !have_same_images(original, slot) ||
                   (is_random && original->stimulus_seed != slot->stimulus_seed);
    return false;
}

static GArray *list_early_answers(const StoredSession *stored)
{
    const TrialSpec *spec = &stored_session_get_resolver(stored, false)->spec;
    int response_phase = spec->responses[0].first_phase;
    int onset_phase = 0;
    while (onset_phase < response_phase && !spec->phases[onset_phase].scene.has_stimulus)
        onset_phase++;
    if (onset_phase == response_phase)
        return g_array_new(false, false, sizeof(int64_t));
    return affected_trials_list_early_answers(stored->study, stored->session->id, onset_phase,
                                              response_phase);
}

void stimulus_audit_session(GArray *findings, Study *study, const SessionInfo *session,
                            const Protocol *protocol, const SessionSpec *spec)
{
    g_autoptr(StoredSession) stored = stored_session_new(study, session, protocol, spec);
    g_autoptr(Session) first = NULL;
    g_autoptr(Session) second = NULL;
    if (spec->repeats) {
        int64_t observer = observers_find(study, session->observer, NULL, NULL);
        first = sessions_load(study, observer, session->protocol, spec->repeats);
        second = sessions_load(study, observer, session->protocol, session->name);
    }
    GArray *trials[DEFECT_COUNT];
    for (int defect = 0; defect < DEFECT_COUNT; defect++)
        trials[defect] = g_array_new(false, false, sizeof(int64_t));
    g_autoptr(GArray) candidates = affected_trials_list_candidates(study, session->id);
    for (unsigned i = 0; i < candidates->len; i++) {
        int64_t number = g_array_index(candidates, int64_t, i);
        DefectMask defects = audit_trial(stored, (int)number);
        bool has_slot =
            second && stored->trial && stored->trial->metadata.slot <= second->slot_count;
        defects |= flag_if(first && has_slot && differs_from_first_pass(stored, first, second),
                           DEFECT_SECOND_PASS);
        for (int defect = 0; defect < DEFECT_COUNT; defect++)
            if (defects >> defect & 1)
                g_array_append_val(trials[defect], number);
    }
    g_array_unref(trials[DEFECT_EARLY_ANSWER]);
    trials[DEFECT_EARLY_ANSWER] = list_early_answers(stored);
    for (int defect = 0; defect < DEFECT_COUNT; defect++)
        findings_add(findings, &CAUSES[defect], session, trials[defect]);
}
