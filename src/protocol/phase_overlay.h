/* Builds the overlays of a trial's phases (trial/overlay.h); private to this directory. Errors go
 * to resolver->error. */
#pragma once

#include "protocol/item_scope.h"

OverlayStore *overlay_store_new(void);
void overlay_store_free(OverlayStore *store);

/* Before a trial is resolved: frees the last one's overlays. */
void overlay_store_reset(OverlayStore *store);

/* If the item is a text that changes during the trial, gives it to the phase's overlay and returns
 * true. */
bool overlay_take_item(const ItemScope *scope);

/* Once all phases are resolved: adds each response's pointer, slider or typed text to its phases,
 * lasting texts to the trial's end, and the inputs that the overlays use to each input_mask. */
void overlay_add_responses(Resolver *resolver);
