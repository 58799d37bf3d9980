/* What a session's answers decide: the levels of its tracks, and whether it or a block ends early.
 */
#pragma once

#include "adaptive/track.h"
#include "protocol/protocol.h"
#include "store/run_log.h"

typedef struct AdaptiveController AdaptiveController;

typedef struct {
    const Protocol *protocol; /* must outlive the controller */
    const SessionSpec *spec;
    double chance;
    uint64_t seed;
} AdaptiveConfig;

AdaptiveController *adaptive_controller_new(const AdaptiveConfig *config);
void adaptive_controller_free(AdaptiveController *controller);

/* The track of the trial in metadata->slot, whose fields are set; it also sets metadata->track. The
 * session has a procedure. */
const Track *adaptive_controller_choose_track(AdaptiveController *controller,
                                              TrialMetadata *metadata);

typedef enum {
    ADAPTIVE_CONTINUE,
    ADAPTIVE_END_BLOCK, /* the block has staircases of its own, and all have had their reversals */
    ADAPTIVE_END_SESSION, /* likewise for the session, or it has met its criterion */
} AdaptiveProgress;

/* Records a valid trial of that block. */
AdaptiveProgress adaptive_controller_update(AdaptiveController *controller,
                                            const TrialResult *result, int block);

/* Whether enough of the latest trials were correct. No answer counts as a wrong one. */
bool adaptive_controller_meets_criterion(const AdaptiveController *controller);
