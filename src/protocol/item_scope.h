/* What the files that resolve an item share; private to this directory. Errors go to
 * resolver->error. */
#pragma once

#include "base/random.h"
#include "protocol/frame_probes.h"
#include "protocol/quantize.h"

/* An item in one phase, and the element that is being resolved. */
typedef struct {
    Resolver *resolver;
    const PhaseSpec *phase_spec;
    Phase *phase;
    PhaseAnimation *animation;
    ProbeSpace probes;
    Random *random;    /* gives each pattern and dot field its seed */
    int element_count; /* in the phase so far */

    const Item *item;
    int array_count, array_index;
    Offset layout;                         /* the array element's; see Element */
    const NumberSetting *layout_scales[2]; /* the lengths that `layout` counts, on each axis */
    bool is_layout_a_radius;
    int step_index;
    StepTiming timing;
    const char *step_text; /* of a sequence of texts; otherwise NULL */
    int dot_index;
} ItemScope;

#define reject_item(scope, format, ...)                                                            \
    resolver_reject((scope)->resolver, "%s: item '%s': " format, (scope)->item->location,          \
                    (scope)->item->name __VA_OPT__(, ) __VA_ARGS__)

/* Evaluates, measures and records a setting that must be a whole number of `measure`. The export
 * has it under `label`, unless that is NULL or the setting differs between elements. */
int item_scope_quantize(const ItemScope *scope, const NumberSetting *setting, Measure measure,
                        const char *label);
