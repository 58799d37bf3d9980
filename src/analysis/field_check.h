/* Finds misspelled fields in a protocol's `analyses`, before there are trials. */
#pragma once

#include "protocol/spec.h"
#include "store/study.h"

/* Fails with ERROR_NOT_FOUND if an analysis names something that no trial can have. It only warns
 * if an external program, or a set that the study lacks, may supply that. `study` may be NULL. */
bool analyses_check_fields(const Protocol *protocol, Study *study, GError **error);
