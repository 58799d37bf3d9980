#include "store/study.h"

#include "base/file.h"
#include "store/names.h"
#include "store/query.h"
#include "store/schema.h"
#include "store/sql_functions.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { BUSY_TIMEOUT_MS = 30000, BUSY_RETRY_MS = 10 };

/* study.lock is empty. Each observer and each set has one byte of a range of its own. */
enum { LOCK_HASH_DIGITS = 12 };
static constexpr int64_t LOCK_RANGE_SIZE = INT64_C(1) << (4 * LOCK_HASH_DIGITS);
static constexpr int64_t OBSERVER_LOCKS_START = 0;
static constexpr int64_t SET_LOCKS_START = LOCK_RANGE_SIZE;

struct StudySnapshot {
    Study *study;
};

bool study_check_error(Study *study, GError **error)
{
    if (!study->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&study->error));
    return false;
}

void study_begin(Study *study)
{
    query_run(study, "BEGIN IMMEDIATE", NULL);
}

void study_rollback(Study *study)
{
    if (!sqlite3_get_autocommit(study->database))
        sqlite3_exec(study->database, "ROLLBACK", NULL, NULL, NULL);
}

bool study_commit(Study *study, GError **error)
{
    query_run(study, "COMMIT", NULL);
    study_rollback(study);
    return study_check_error(study, error);
}

StudySnapshot *study_snapshot_begin(Study *study)
{
    StudySnapshot *snapshot = g_new(StudySnapshot, 1);
    snapshot->study = study;
    /* Not query_script, so that the savepoints pair up after an error too. */
    sqlite3_exec(study->database, "SAVEPOINT snapshot", NULL, NULL, NULL);
    return snapshot;
}

void study_snapshot_end(StudySnapshot *snapshot)
{
    sqlite3_exec(snapshot->study->database, "RELEASE snapshot", NULL, NULL, NULL);
    g_free(snapshot);
}

/* In one step, so the copy is a snapshot and no writer waits. A `path` of "" is a temporary file.
 * Returns SQLITE_DONE on success. */
static int copy_database(Study *study, const char *path, sqlite3 **copy)
{
    sqlite3_open(path, copy);
    sqlite3_backup *backup = sqlite3_backup_init(*copy, "main", study->database, "main");
    int status = backup ? sqlite3_backup_step(backup, -1) : SQLITE_CANTOPEN;
    sqlite3_backup_finish(backup);
    return status;
}

bool study_copy(Study *study, const char *path, GError **error)
{
    g_autofree char *absolute_path = g_canonicalize_filename(path, NULL);
    sqlite3 *copy = NULL;
    unlink(absolute_path);
    int status = copy_database(study, absolute_path, &copy);
    sqlite3_close(copy);
    if (status == SQLITE_DONE)
        return true;
    unlink(absolute_path);
    return fail_with_code(error, ERROR_IO, "%s: %s", path, sqlite3_errstr(status));
}

/* A write-ahead log lets an export read while a run writes. Switching to it ignores the busy
 * timeout, and another process may be creating the same study. */
static void enable_write_ahead_log(Study *study)
{
    if (study->is_on_network)
        return;
    for (int waited_ms = 0; waited_ms < BUSY_TIMEOUT_MS; waited_ms += BUSY_RETRY_MS) {
        int status = sqlite3_exec(study->database, "PRAGMA journal_mode = WAL", NULL, NULL, NULL);
        if (status != SQLITE_BUSY)
            return;
        g_usleep(BUSY_RETRY_MS * G_TIME_SPAN_MILLISECOND);
    }
}

bool study_wipe_deleted_rows(Study *study, GError **error)
{
    /* Each page lookup searches the whole write-ahead log, so rewriting through it takes quadratic
     * time. The switch fails, harmlessly, while another program has the study open. */
    sqlite3_exec(study->database, "PRAGMA journal_mode = TRUNCATE", NULL, NULL, NULL);
    query_script(study, "VACUUM");
    enable_write_ahead_log(study);
    bool busy = query_integer(study, "PRAGMA main.wal_checkpoint(TRUNCATE)", NULL);
    if (busy)
        query_fail(study, ERROR_BUSY, "another program is reading the study");
    if (study_check_error(study, error))
        return true;
    g_prefix_error(error, "the rows are deleted but not yet wiped from the file, so run this "
                          "command again: ");
    return false;
}

/* Reading must not change a study, so an older one is upgraded in a temporary copy. */
static void switch_to_temporary_copy(Study *study)
{
    sqlite3 *copy = NULL;
    int status = copy_database(study, "", &copy);
    sql_functions_register(copy);
    g_hash_table_remove_all(study->statements);
    sqlite3_close(study->database);
    study->database = copy;
    if (status != SQLITE_DONE)
        query_fail(study, ERROR_IO,
                   "%s: has an older format, and the temporary copy for reading it failed: %s",
                   study->path, sqlite3_errstr(status));
}

static bool upgrade_format(Study *study, GError **error)
{
    /* A table is altered by creating it again, which its foreign keys would forbid. The old
     * withdrawal records must not stay in free pages. */
    query_script(study, "PRAGMA foreign_keys = OFF; PRAGMA secure_delete = ON");
    study_begin(study);
    schema_migrate(study);
    bool committed = study_commit(study, error);
    query_script(study, "PRAGMA foreign_keys = ON");
    return committed;
}

static bool create_if_empty(Study *study, GError **error)
{
    bool empty = query_integer(study, "SELECT count(*) FROM sqlite_master", NULL) == 0;
    if (!study_check_error(study, error))
        return false;
    if (!empty)
        return true;
    enable_write_ahead_log(study);
    return upgrade_format(study, error);
}

static bool require_current_format(Study *study, GError **error)
{
    int64_t application_id = query_integer(study, "PRAGMA application_id", NULL);
    int64_t format = query_integer(study, "PRAGMA user_version", NULL);
    if (!study_check_error(study, error))
        return false;
    if (application_id != SCHEMA_APPLICATION_ID)
        return fail(error, "%s: is not a Tachisto study", study->path);
    if (format > STUDY_FORMAT)
        return fail_with_code(error, ERROR_UNSUPPORTED,
                              "%s: has format %ld, but this Tachisto reads formats up to %d; "
                              "upgrade Tachisto",
                              study->path, format, STUDY_FORMAT);
    if (format == STUDY_FORMAT)
        return true;
    if (study->access == STUDY_READ)
        switch_to_temporary_copy(study);
    return upgrade_format(study, error);
}

/* SQLite cannot create its log's index on a read-only disk. Without a leftover log it needs none.
 */
static bool is_immutable(const Study *study)
{
    g_autofree char *log_path = g_strconcat(study->path, "-wal", NULL);
    if (study->access != STUDY_READ || g_file_test(log_path, G_FILE_TEST_EXISTS))
        return false;
    return access(study->directory, W_OK) != 0 || access(study->path, W_OK) != 0;
}

/* A write-ahead log's index is shared memory, which other computers do not see, so each would
 * overwrite the others' commits. A rollback journal needs only file locks. An existing log is read
 * under an exclusive lock, with a private index (sqlite.org/wal.html, section 8). */
static void avoid_shared_memory(Study *study)
{
    query_script(study, "PRAGMA main.locking_mode = EXCLUSIVE");
    query_script(study, study->access == STUDY_READ ? "PRAGMA main.journal_mode"
                                                    : "PRAGMA main.journal_mode = TRUNCATE");
    /* The next read releases the lock, unless the log is still in use. */
    query_script(study, "PRAGMA main.locking_mode = NORMAL; PRAGMA main.schema_version");
}

static void open_database(Study *study)
{
    g_autofree char *absolute_path = g_canonicalize_filename(study->path, NULL);
    g_autofree char *escaped_path = g_uri_escape_string(absolute_path, "/", false);
    g_autofree char *uri =
        g_strconcat("file://", escaped_path, is_immutable(study) ? "?immutable=1" : "", NULL);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX;
    if (study->access != STUDY_READ)
        flags |= SQLITE_OPEN_CREATE;
    if (sqlite3_open_v2(uri, &study->database, flags, NULL) != SQLITE_OK)
        query_record_error(study);
    sql_functions_register(study->database);
    sqlite3_busy_timeout(study->database, BUSY_TIMEOUT_MS);
    study->is_on_network = file_is_on_network(study->directory);
    if (study->is_on_network)
        avoid_shared_memory(study);
    query_script(study, "PRAGMA foreign_keys = ON");
    query_script(study, study->access == STUDY_SIMULATE ? "PRAGMA synchronous = NORMAL"
                                                        : "PRAGMA synchronous = FULL");
}

static bool open_for_writing(Study *study, GError **error)
{
    if (!file_make_directory(study->directory, error))
        return false;
    open_database(study);
    if (sqlite3_db_readonly(study->database, "main") == 1)
        return fail_with_code(
            error, ERROR_IO,
            "%s: is read-only; check that you may write to the study's directory and files",
            study->path);
    return create_if_empty(study, error);
}

static void finalize_statement(void *statement)
{
    sqlite3_finalize(statement);
}

static Study *allocate_study(const char *directory, StudyAccess access)
{
    Study *study = g_new(Study, 1);
    *study = (Study){
        .directory = g_strdup(directory),
        .path = g_build_filename(directory, STUDY_FILE, NULL),
        .access = access,
        .statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, finalize_statement),
        .names = g_string_chunk_new(256),
        .lock_fd = -1,
    };
    return study;
}

Study *study_open_in_memory(GError **error)
{
    g_autoptr(Study) study = allocate_study("(memory)", STUDY_READ);
    if (sqlite3_open(":memory:", &study->database) != SQLITE_OK)
        query_record_error(study);
    sql_functions_register(study->database);
    return upgrade_format(study, error) ? g_steal_pointer(&study) : NULL;
}

Study *study_open(const char *directory, StudyAccess access, GError **error)
{
    g_autoptr(Study) study = allocate_study(directory, access);
    bool must_exist = access == STUDY_READ || access == STUDY_EXTEND;
    if (must_exist && !g_file_test(study->path, G_FILE_TEST_EXISTS)) {
        fail_with_code(error, ERROR_NOT_FOUND,
                       "%s: there is no study here; name its directory with --study", directory);
        return NULL;
    }
    if (access == STUDY_READ)
        open_database(study);
    else if (!open_for_writing(study, error))
        return NULL;
    if (!require_current_format(study, error))
        return NULL;
    /* A wipe that was interrupted has left it off. */
    if (access != STUDY_READ)
        enable_write_ahead_log(study);
    return g_steal_pointer(&study);
}

void study_close(Study *study)
{
    if (!study)
        return;
    g_hash_table_unref(study->statements);
    sqlite3_close(study->database);
    if (study->lock_fd >= 0)
        close(study->lock_fd);
    g_string_chunk_free(study->names);
    g_clear_error(&study->error);
    g_free(study->path);
    g_free(study->directory);
    g_free(study);
}

const char *study_get_directory(const Study *study)
{
    return study->directory;
}

static int64_t hash_lock_name(const char *name)
{
    g_autofree char *folded = name_fold(name);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, folded, -1);
    hash[LOCK_HASH_DIGITS] = '\0';
    return g_ascii_strtoll(hash, NULL, 16);
}

/* Only a shared lock waits. `busy_message` is the error if another process holds the range. */
static bool lock_range(Study *study, struct flock range, const char *busy_message, GError **error)
{
    g_autofree char *path = g_build_filename(study->directory, "study.lock", NULL);
    if (study->lock_fd < 0)
        study->lock_fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (study->lock_fd < 0)
        return fail_errno(error, "%s: cannot be opened", path);
    if (fcntl(study->lock_fd, range.l_type == F_RDLCK ? F_OFD_SETLKW : F_OFD_SETLK, &range) == 0)
        return true;
    if (errno == EAGAIN || errno == EACCES)
        return fail_with_code(error, ERROR_BUSY, "%s: %s", study->directory, busy_message);
    return fail_errno(error, "%s: cannot be locked", path);
}

bool study_lock_observer(Study *study, const char *code, GError **error)
{
    struct flock range = {
        .l_type = F_WRLCK, .l_start = OBSERVER_LOCKS_START + hash_lock_name(code), .l_len = 1};
    g_autofree char *message = g_strdup_printf(
        "observer '%s' is already running, or the study is being merged or rewritten", code);
    return lock_range(study, range, message, error);
}

bool study_lock_all_observers(Study *study, GError **error)
{
    struct flock range = {
        .l_type = F_WRLCK, .l_start = OBSERVER_LOCKS_START, .l_len = LOCK_RANGE_SIZE};
    return lock_range(study, range, "a session is running; wait until it has ended", error);
}

bool study_lock_set(Study *study, const char *name, bool exclusive, GError **error)
{
    if (study->access == STUDY_READ)
        return true;
    struct flock range = {.l_type = exclusive ? F_WRLCK : F_RDLCK,
                          .l_start = SET_LOCKS_START + hash_lock_name(name),
                          .l_len = 1};
    g_autofree char *message = g_strdup_printf(
        "the set '%s' is in use by a running session or job; wait until it has ended", name);
    return lock_range(study, range, message, error);
}
