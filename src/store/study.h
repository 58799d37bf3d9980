/* A study: a directory with one SQLite database.
 *
 * The first error of any call in this module is recorded, and later calls do nothing until
 * study_check_error or study_commit has reported it. One thread at a time may use a Study. */
#pragma once

#include "base/error.h"
#include "store/study_handle.h"

#include <stdint.h>

#define STUDY_FILE "study.sqlite"

/* Upgrades an older format: in place or, with STUDY_READ, in a temporary copy. */
Study *study_open(const char *directory, StudyAccess access, GError **error);

/* An empty study without a directory, which is lost when it is closed. It takes no locks. */
Study *study_open_in_memory(GError **error);

void study_close(Study *study);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Study, study_close)

const char *study_get_directory(const Study *study);

/* Reports and clears the recorded error. */
bool study_check_error(Study *study, GError **error);

/* Begins a write transaction. Waits up to 30 s for another writer. */
void study_begin(Study *study);

/* Stores everything since study_begin, or nothing. */
bool study_commit(Study *study, GError **error);
void study_rollback(Study *study);

/* While one exists, all reads see the same state of the study. They may be nested. */
typedef struct StudySnapshot StudySnapshot;
StudySnapshot *study_snapshot_begin(Study *study);
void study_snapshot_end(StudySnapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StudySnapshot, study_snapshot_end)

/* Keeps other processes from running this observer until the study is closed or this process
 * dies. Does not wait: fails with ERROR_BUSY. */
bool study_lock_observer(Study *study, const char *code, GError **error);

/* The same for every observer, for work that would delay a session's commits. */
bool study_lock_all_observers(Study *study, GError **error);

/* A shared lock on a stimulus set waits for an exclusive one. An exclusive lock fails with
 * ERROR_BUSY if another process holds either. Does nothing with STUDY_READ. */
bool study_lock_set(Study *study, const char *name, bool exclusive, GError **error);

/* Writes a snapshot of the database, in STUDY_FORMAT, over any file at `path`. */
bool study_copy(Study *study, const char *path, GError **error);

/* Rewrites the file, because free pages and the write-ahead log still hold deleted rows. */
bool study_wipe_deleted_rows(Study *study, GError **error);
