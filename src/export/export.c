#include "export/export.h"

#include "base/file.h"
#include "export/bids.h"
#include "export/log_tables.h"
#include "export/mat.h"
#include "export/npz.h"
#include "export/psignifit.h"
#include "export/row_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <string.h>
#include <unistd.h>

typedef enum { OUTPUT_TEXT, OUTPUT_FILE, OUTPUT_DIRECTORY } OutputKind;

typedef struct {
    const char *name;
    ExportFunction write;
    OutputKind output;
    TrialEventKind event_kind; /* for export_events */
    bool rows_are_trials;
    bool takes_images;
    bool has_dictionary; /* in a second file */
} Exporter;

static const Exporter EXPORTERS[] = {
    {.name = "csv", .write = export_csv, .rows_are_trials = true, .has_dictionary = true},
    {.name = "dictionary", .write = export_dictionary},
    {.name = "npz",
     .write = export_npz,
     .output = OUTPUT_FILE,
     .rows_are_trials = true,
     .takes_images = true},
    {.name = "mat",
     .write = export_mat,
     .output = OUTPUT_FILE,
     .rows_are_trials = true,
     .takes_images = true},
    {.name = "bids", .write = export_bids, .output = OUTPUT_DIRECTORY, .rows_are_trials = true},
    {.name = "psignifit", .write = export_psignifit},
    {.name = "flips", .write = export_events, .event_kind = TRIAL_EVENTS_FLIPS},
    {.name = "keys", .write = export_events, .event_kind = TRIAL_EVENTS_KEYS},
    {.name = "responses", .write = export_events, .event_kind = TRIAL_EVENTS_RESPONSES},
    {.name = "holds", .write = export_events, .event_kind = TRIAL_EVENTS_HOLDS},
    {.name = "frames", .write = export_events, .event_kind = TRIAL_EVENTS_FRAMES},
    {.name = "sounds", .write = export_events, .event_kind = TRIAL_EVENTS_SOUNDS},
    {.name = "gaze", .write = export_events, .event_kind = TRIAL_EVENTS_GAZE},
    {.name = "markers", .write = export_events, .event_kind = TRIAL_EVENTS_MARKERS},
    {.name = "scanner", .write = export_events, .event_kind = TRIAL_EVENTS_SCANNER},
};

static const Exporter *find_exporter(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(EXPORTERS); i++)
        if (g_str_equal(EXPORTERS[i].name, name))
            return &EXPORTERS[i];
    return NULL;
}

static bool check_empty_directory(const char *path, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
    if (directory && !g_dir_read_name(directory))
        return true;
    return fail_with_code(
        error, ERROR_EXISTS,
        "%s is not empty; give a new directory, so that no files of an older export are mixed in",
        path);
}

static bool check_options(const Exporter *exporter, const ExportOptions *options, GError **error)
{
    if (!exporter)
        return fail_usage(error, "unknown --format '%s'; the formats are " EXPORT_FORMATS,
                          options->format);
    if (exporter->output != OUTPUT_TEXT && !options->path)
        return fail_usage(error, "--format %s requires --out", exporter->name);
    if (options->with_images && !exporter->takes_images)
        return fail_usage(error, "--with-images requires --format npz or mat");
    if (exporter->output == OUTPUT_DIRECTORY)
        return check_empty_directory(options->path, error);
    return !options->path || file_check_output_path(options->path, options->force, error);
}

static bool write_stream(const Exporter *exporter, ExportJob *job, FILE *stream, const char *name,
                         GError **error)
{
    g_autoptr(RowWriter) rows = row_writer_new(stream);
    job->rows = rows;
    bool written = exporter->write(job, error);
    job->rows = NULL;
    if (!written)
        return false;
    job->row_count = row_writer_count_rows(rows);
    errno = row_writer_flush(rows);
    /* A reader such as `head` may close the pipe. */
    if (errno && errno != EPIPE)
        return fail_errno(error, "%s", name);
    return true;
}

static bool write_temporary_file(const Exporter *exporter, ExportJob *job, char *path_template,
                                 const char *name, GError **error)
{
    int fd = g_mkstemp_full(path_template, O_WRONLY | O_CLOEXEC, 0666);
    FILE *stream = fd < 0 ? NULL : fdopen(fd, "w");
    if (!stream)
        return fail_errno(error, "%s", name);
    bool written = exporter->output == OUTPUT_TEXT
                       ? write_stream(exporter, job, stream, name, error)
                       : exporter->write(job, error);
    fclose(stream);
    return written;
}

static int remove_entry(const char *path, [[maybe_unused]] const struct stat *status,
                        [[maybe_unused]] int type, [[maybe_unused]] struct FTW *position)
{
    return remove(path);
}

static bool write_path(const Exporter *exporter, ExportJob *job, const char *path, GError **error)
{
    g_autofree char *absolute_path = g_canonicalize_filename(path, NULL);
    g_autofree char *partial_path = g_strconcat(absolute_path, ".partial-XXXXXX", NULL);
    job->path = partial_path;
    bool written = false;
    if (exporter->output != OUTPUT_DIRECTORY)
        written = write_temporary_file(exporter, job, partial_path, path, error);
    else if (g_mkdtemp_full(partial_path, 0777))
        written = exporter->write(job, error);
    else
        fail_errno(error, "%s", path);
    job->path = NULL;
    if (written && file_commit(partial_path, absolute_path, error))
        return true;
    nftw(partial_path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return false;
}

/* trials.csv gets trials.dictionary.csv, unless that would replace a file without `force`. */
static bool write_dictionary_file(Study *study, const ExportOptions *options, GError **error)
{
    size_t stem_length = strlen(options->path);
    if (g_str_has_suffix(options->path, ".csv"))
        stem_length -= strlen(".csv");
    g_autofree char *path = g_strdup_printf("%.*s.dictionary.csv", (int)stem_length, options->path);
    if (!file_check_output_path(path, options->force, NULL))
        return true;
    ExportJob job = {.study = study, .options = options};
    return write_path(find_exporter("dictionary"), &job, path, error);
}

bool export_trials(Study *study, const ExportOptions *options, ExportSummary *summary,
                   GError **error)
{
    const Exporter *exporter = find_exporter(options->format);
    if (!check_options(exporter, options, error))
        return false;
    g_autoptr(StudySnapshot) snapshot = study_snapshot_begin(study);
    ExportJob job = {.study = study, .options = options, .event_kind = exporter->event_kind};
    bool written = options->path
                       ? write_path(exporter, &job, options->path, error)
                       : write_stream(exporter, &job, options->stream, "standard output", error);
    if (!written)
        return false;
    if (options->path && exporter->has_dictionary && !write_dictionary_file(study, options, error))
        return false;
    *summary =
        (ExportSummary){.row_count = job.row_count, .rows_are_trials = exporter->rows_are_trials};
    bool stopped_early = !options->path && ferror(options->stream);
    /* The reader closed the pipe, which is not an error of the command. */
    if (stopped_early)
        clearerr(options->stream);
    if (exporter->rows_are_trials && !options->filter.all && !stopped_early)
        summary->omitted_count = trial_log_count(study, &options->filter) - job.row_count;
    return study_check_error(study, error);
}
