/* `setting`. */
#pragma once

#include "analysis/analysis.h"

/* An observer's row has a VonMisesMixture as its `detail` if the errors are circular and enough. */

/* The trial's setting or, if there is a right one, its error. A circular one is wrapped into the
 * range of the table's first quantity. */
double setting_get_value(const Analysis *analysis, const TrialRow *trial);
