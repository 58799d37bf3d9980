/* Whether a display's refreshes can sample a setting's course in time; private to this directory.
 */
#pragma once

#include "protocol/frame_probes.h"

/* Evaluations of the setting for each refresh of the phase. */
enum { TEMPORAL_SUBFRAME_COUNT = 16 };

/* Follows `t` between the refreshes, so it needs no particular formula. An angle also aliases by
 * its rate of change: `period_deg` is that after which the picture repeats, or 0 for other values.
 */
bool temporal_sampling_check(const DynamicValue *value, double period_deg, const ProbeSpace *space,
                             GError **error);
