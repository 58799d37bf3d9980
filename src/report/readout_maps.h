/* The weights of an observer's fits to any task but DEFAULT_TASK: the linear model's templates in
 * pixels, and the best energy model's weights by scale and orientation. */
#pragma once

#include "observer/filter_bank.h"
#include "report/context.h"

extern const char *const READOUT_ORIENTATION_LABELS[FILTER_BANK_ORIENTATION_COUNT];

/* The observer has fits. */
bool report_add_readout_maps(const Report *report, const ReportObserver *observer, GError **error);
