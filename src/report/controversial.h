/* Which model best predicts the responses to controversial stimuli. */
#pragma once

#include "report/context.h"

void report_add_controversial_stimuli(const Report *report);
