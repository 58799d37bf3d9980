/* Evaluates an item's `array`; private to this directory. */
#pragma once

#include "protocol/item_scope.h"

typedef struct {
    Offset *offsets;                 /* see array_layout_generate */
    NumberSetting default_scales[2]; /* where the protocol gives no radius or spacing */
    Offset scale_px;                 /* of the offsets, on the first refresh */
    double rotation;                 /* likewise, in radians */
    bool is_random;
} ArrayPlan;

/* Also sets scope->array_count and the scales of its layout, which may point into the plan. */
void resolve_array(ItemScope *scope, ArrayPlan *plan, Random random);

void array_plan_clear(ArrayPlan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ArrayPlan, array_plan_clear)

/* Moves the scope to that element. Returns its pixels from the array's center, on the first
 * refresh. */
Offset array_select_element(ItemScope *scope, const ArrayPlan *plan, int index);
