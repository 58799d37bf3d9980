/* What the first layer of each observer's CNN learned. */
#pragma once

#include "report/context.h"

bool report_add_cnn_kernels(const Report *report, GError **error);
