#include "protocol/resolve_sequence.h"

#include "protocol/resolve_textures.h"

static GPtrArray *split_words(const ItemScope *scope)
{
    Resolver *resolver = scope->resolver;
    const char *text = text_setting_evaluate(&scope->item->sequence->texts[0], true,
                                             resolver->buffer, &resolver->error);
    g_auto(GStrv) parts = g_strsplit_set(text, " \t\n", -1);
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    for (char **part = parts; *part; part++)
        if (**part)
            g_ptr_array_add(words, g_strdup(*part));
    return words;
}

/* -1 if its content sets no limit. */
static int count_available_steps(const ItemScope *scope, const SequencePlan *plan)
{
    if (plan->words)
        return (int)plan->words->len;
    if (scope->item->sequence->text_count > 0)
        return scope->item->sequence->text_count;
    return scope->item->kind == ITEM_MOVIE ? resolve_movie_length(scope) : -1;
}

static int count_steps(const ItemScope *scope, const SequencePlan *plan)
{
    const NumberSetting *setting = &scope->item->sequence->count;
    int available = count_available_steps(scope, plan);
    if (!setting->source.location)
        return available < 0 ? 1 : available;
    int count = item_scope_quantize(scope, setting, MEASURE_NUMBER, "step_count");
    if (available >= 0 && count > available)
        reject_item(scope, "sequence.count is %d, but the sequence has only %d texts or images",
                    count, available);
    return count;
}

static int resolve_duration(const ItemScope *scope, const NumberSetting *setting, const char *label)
{
    if (number_setting_evaluate(setting, &scope->resolver->error).amount == 0)
        return 0;
    int frame_count = item_scope_quantize(scope, setting, MEASURE_FRAMES, label);
    resolver_check_rounding(scope->resolver, setting, scope->item->location, scope->item->name);
    return frame_count;
}

/* Unless an answer ends the phase, its log would list steps that were never shown. */
static void check_length(const ItemScope *scope, const SequencePlan *plan)
{
    int64_t frame_count =
        (int64_t)plan->count * (plan->visible_frame_count + plan->gap_frame_count) -
        plan->gap_frame_count;
    const Phase *phase = scope->phase;
    bool is_cut_off = frame_count > phase->min_frames && !plan->loops && !phase->until_response;
    if (frame_count > G_MAXINT / 2 || (is_cut_off && scope->resolver->mode >= RESOLVE_ANY_ROUNDING))
        reject_item(scope,
                    "its %d steps last %ld frames, but the phase '%s' lasts %d. Lengthen the "
                    "phase, or set sequence.count",
                    plan->count, frame_count, phase->name, phase->min_frames);
}

SequencePlan resolve_sequence(const ItemScope *scope)
{
    const SequenceSettings *settings = scope->item->sequence;
    SequencePlan plan = {.words = settings->splits_text ? split_words(scope) : NULL};
    plan.count = count_steps(scope, &plan);
    plan.visible_frame_count = resolve_duration(scope, &settings->duration, "step_ms");
    plan.gap_frame_count = resolve_duration(scope, &settings->gap, "gap_ms");
    plan.loops = choice_setting_evaluate(&settings->loops, &scope->resolver->error);
    check_length(scope, &plan);
    return plan;
}

void sequence_plan_clear(SequencePlan *plan)
{
    g_clear_pointer(&plan->words, g_ptr_array_unref);
}

void sequence_select_step(ItemScope *scope, const SequencePlan *plan, int index, GString *buffer)
{
    const SequenceSettings *settings = scope->item->sequence;
    int step_frame_count = plan->visible_frame_count + plan->gap_frame_count;
    scope->step_index = index;
    scope->timing = (StepTiming){
        .first_frame = index * step_frame_count,
        .end_frame = index + 1 < plan->count ? (index + 1) * step_frame_count : G_MAXINT,
        .visible_frame_count = plan->visible_frame_count,
        .period = plan->loops ? plan->count * step_frame_count : 0};
    if (plan->words)
        scope->step_text = plan->words->pdata[index];
    else if (settings->text_count > 0)
        scope->step_text =
            text_setting_evaluate(&settings->texts[index], true, buffer, &scope->resolver->error);
}
