#include "report/watch.h"

#include "base/file.h"
#include "base/log.h"
#include "base/progress.h"
#include "store/protocol_files.h"

#include <linux/ioprio.h>
#include <omp.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { POLL_INTERVAL_MS = 250, RELOAD_INTERVAL_MS = 3000 };

/* After each report it sleeps this many times as long as that took, which leaves the caches and the
 * memory bus mostly to the session. */
enum { SLEEP_FACTOR = 3 };

typedef struct {
    const char *study_directory;
    ReportOptions options;
    GPtrArray *protocol_paths;
} Watcher;

static bool lower_priority(GError **error)
{
    omp_set_num_threads(1);
    if (sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){}) != 0 ||
        syscall(SYS_ioprio_set, IOPRIO_WHO_PROCESS, 0, IOPRIO_PRIO_VALUE(IOPRIO_CLASS_IDLE, 0)) !=
            0)
        return fail_errno(error, "--watch cannot lower its priority");
    return true;
}

/* An empty file counts as absent, since each reader creates and removes an empty log. */
static void append_file_state(GString *state, const char *path)
{
    struct stat status = {};
    if (path && stat(path, &status) == 0 && status.st_size > 0)
        g_string_append_printf(state, "%ld.%ld %ld", status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                               status.st_size);
    g_string_append_c(state, ',');
}

/* A new text that changes with any file that the report reads. The study is not kept open to ask
 * it, because a session folds its log into the database only if it is the last to close that. */
static char *read_state(const Watcher *self)
{
    GString *state = g_string_new(NULL);
    g_autofree char *database = g_build_filename(self->study_directory, STUDY_FILE, NULL);
    g_autofree char *log = g_strconcat(database, "-wal", NULL);
    append_file_state(state, database);
    append_file_state(state, log);
    append_file_state(state, self->options.analyses_path);
    for (unsigned i = 0; i < self->protocol_paths->len; i++)
        append_file_state(state, self->protocol_paths->pdata[i]);
    return g_string_free(state, false);
}

static json_t *write_report(Watcher *self, GError **error)
{
    g_autoptr(Study) study = study_open(self->study_directory, STUDY_READ, error);
    if (!study)
        return NULL;
    g_ptr_array_unref(self->protocol_paths);
    self->protocol_paths = protocol_files_list_paths(study);
    return report_write(study, &self->options, error);
}

/* A study may not exist yet or be half created, and a file may be half edited, so only a failure to
 * write the page is final. */
static bool update_report(Watcher *self, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(json_t) summary = write_report(self, &failure);
    if (failure && (error_get_code(failure) == ERROR_EXISTS || error_get_code(failure) == ERROR_IO))
        return error_propagate(error, g_steal_pointer(&failure));
    if (failure)
        log_info("Waiting: %s.", failure->message);
    else if (!self->options.is_rewrite)
        log_info("Open %s in a browser; it reloads itself. Ctrl+C ends this.",
                 json_get_string(summary, "report"));
    self->options.is_rewrite |= summary != NULL;
    return true;
}

static bool poll_study(Watcher *self, GError **error)
{
    g_autofree char *reported_state = NULL;
    int64_t next_report_us = 0;
    for (; !progress_is_interrupted(); g_usleep(POLL_INTERVAL_MS * G_TIME_SPAN_MILLISECOND)) {
        g_autofree char *state = read_state(self);
        int64_t start_us = g_get_monotonic_time();
        if (start_us < next_report_us || g_strcmp0(state, reported_state) == 0)
            continue;
        g_free(reported_state);
        reported_state = g_steal_pointer(&state);
        if (!update_report(self, error))
            return false;
        next_report_us = start_us + (1 + SLEEP_FACTOR) * (g_get_monotonic_time() - start_us);
    }
    return true;
}

json_t *report_watch(const char *study_directory, const ReportOptions *options, GError **error)
{
    if (file_is_on_network(study_directory)) {
        fail_with_code(error, ERROR_UNSUPPORTED,
                       "%s: is on a network file system, where a reader delays a session's "
                       "commits; --watch needs a local disk",
                       study_directory);
        return NULL;
    }
    if (!lower_priority(error))
        return NULL;
    progress_catch_interrupts();
    Watcher watcher = {.study_directory = study_directory,
                       .options = *options,
                       .protocol_paths = g_ptr_array_new()};
    watcher.options.reload_interval_ms = RELOAD_INTERVAL_MS;
    watcher.options.figure_directory = NULL;
    bool ok = poll_study(&watcher, error);
    watcher.options.reload_interval_ms = 0;
    watcher.options.figure_directory = options->figure_directory;
    json_t *summary = ok ? write_report(&watcher, error) : NULL;
    g_ptr_array_unref(watcher.protocol_paths);
    return summary;
}
