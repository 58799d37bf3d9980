/* Commits trials on a thread of its own, so that the display keeps flipping while a disk syncs. The
 * study is the writer's from trial_writer_submit until its state is no longer WRITER_BUSY. */
#pragma once

#include "store/peripheral_log.h"
#include "store/run_log.h"

/* One transaction. What it points to must stay unchanged until it is done. */
typedef struct {
    const TrialMetadata *ended; /* or NULL */
    const TrialRecord *record;
    const PeripheralRecord *peripherals;
    const TrialMetadata *begun; /* or NULL */
} TrialCommit;

typedef enum { WRITER_DONE, WRITER_BUSY, WRITER_FAILED } WriterState;

typedef struct TrialWriter TrialWriter;

TrialWriter *trial_writer_start(Study *study);
void trial_writer_stop(TrialWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrialWriter, trial_writer_stop)

void trial_writer_submit(TrialWriter *writer, const TrialCommit *commit);

/* Never blocks. */
WriterState trial_writer_get_state(const TrialWriter *writer);

/* Waits for the commit, and reports its failure. */
bool trial_writer_wait(TrialWriter *writer, GError **error);

/* The same transaction, on the calling thread. */
bool trial_commit_write(Study *study, const TrialCommit *commit, GError **error);
