#include "export/bids.h"

#include "base/json.h"
#include "base/log.h"
#include "base/plural.h"
#include "config.h"
#include "export/bids_gaze.h"
#include "export/plain_names.h"
#include "formats/csv_writer.h"

#include <string.h>

#define MISSING_VALUE "n/a"

/* The labels of subjects, or of tasks. */
typedef struct {
    PlainNames *names;
    GHashTable *by_original; /* each code's or protocol's */
} Labels;

typedef struct {
    Study *study;
    const char *directory;
    GError *error;
    GArray *columns; /* LogColumn */
    PlainNames *column_registry;
    GPtrArray *column_names;
    struct {
        int observer, protocol, session, sitting, onset_ns, stimulus_ms, rt_ms;
    } index;
    Labels subjects, tasks;
    GString *participants;
    bool has_seen_header;
    int64_t trial_count;
    int64_t flattened_count; /* values that had a tab or a line break */
    /* The current sitting. */
    char *path_stem; /* of its files */
    SittingPeripherals peripherals;
    GString *events;
    int64_t origin_ns; /* the first scanner pulse or onset; 0 before there is one */
} BidsWriter;

/* The caller syncs the whole directory. */
static void write_file(BidsWriter *writer, const char *relative_path, const char *text)
{
    if (writer->error)
        return;
    g_autofree char *path = g_build_filename(writer->directory, relative_path, NULL);
    g_autofree char *directory = g_path_get_dirname(path);
    if (g_mkdir_with_parents(directory, 0777) != 0)
        fail_errno(&writer->error, "%s", directory);
    else
        g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, &writer->error);
}

/* Takes ownership of `value`. */
static void write_json(BidsWriter *writer, const char *relative_path, json_t *value)
{
    g_autofree char *text = json_dumps(value, JSON_INDENT(2));
    json_decref(value);
    write_file(writer, relative_path, text);
}

/* R takes a bare quotation mark or apostrophe as the start of a string, and # as that of a comment.
 * BIDS's validator splits at every tab and line break, quoted or not, so those become spaces. */
static void append_cell(BidsWriter *writer, GString *row, const char *text)
{
    g_string_append_c(row, '\t');
    if (!text) {
        g_string_append(row, MISSING_VALUE);
        return;
    }
    if (!strpbrk(text, "\"'#\t\r\n") && !csv_needs_guard(text)) {
        g_string_append(row, text);
        return;
    }
    g_autoptr(GString) cell = g_string_new(text);
    writer->flattened_count += strpbrk(text, "\t\r\n") != NULL;
    g_strdelimit(cell->str, "\t\r\n", ' ');
    if (csv_needs_guard(cell->str))
        g_string_prepend_c(cell, '\'');
    g_string_replace(cell, "\"", "\"\"", 0);
    g_string_append_printf(row, strpbrk(cell->str, "\"'#") ? "\"%s\"" : "%s", cell->str);
}

static json_t *describe_software(void)
{
    return json_pack("{ss ss ss}", "OperatingSystem", "Linux", "SoftwareName", "Tachisto",
                     "SoftwareVersion", TACHISTO_VERSION);
}

static json_t *describe_task(const BidsWriter *writer, const char *protocol)
{
    json_t *sidecar =
        json_pack("{ss so}", "TaskName", protocol, "StimulusPresentation", describe_software());
    for (unsigned i = 0; i < writer->columns->len; i++) {
        const LogColumn *column = &g_array_index(writer->columns, LogColumn, i);
        json_object_set_new(
            sidecar, writer->column_names->pdata[i],
            json_pack("{ss ss*}", "Description", column->meaning, "Units", column->unit));
    }
    return sidecar;
}

static const char *add_label(Labels *labels, const char *original)
{
    const char *label = plain_names_add(labels->names, original);
    g_hash_table_insert(labels->by_original, g_strdup(original), (char *)label);
    return label;
}

static const char *get_subject_label(BidsWriter *writer, const char *code)
{
    const char *label = g_hash_table_lookup(writer->subjects.by_original, code);
    if (label)
        return label;
    label = add_label(&writer->subjects, code);
    g_string_append_printf(writer->participants, "sub-%s", label);
    append_cell(writer, writer->participants, code);
    g_string_append_c(writer->participants, '\n');
    return label;
}

static const char *get_task_label(BidsWriter *writer, const char *protocol)
{
    const char *label = g_hash_table_lookup(writer->tasks.by_original, protocol);
    if (label)
        return label;
    label = add_label(&writer->tasks, protocol);
    g_autofree char *sidecar_path = g_strdup_printf("task-%s_events.json", label);
    write_json(writer, sidecar_path, describe_task(writer, protocol));
    return label;
}

static void write_gaze(BidsWriter *writer)
{
    const char *stem = writer->path_stem;
    g_autofree char *table_path =
        g_strdup_printf("%s/%s_recording-eye1_physio.tsv.gz", writer->directory, stem);
    json_t *sidecar = bids_gaze_write_table(writer->study, &writer->peripherals, writer->origin_ns,
                                            table_path, &writer->error);
    if (!sidecar)
        return;
    g_autofree char *sidecar_path = g_strconcat(stem, "_recording-eye1_physio.json", NULL);
    write_json(writer, sidecar_path, sidecar);
    json_t *presentation = describe_software();
    json_object_update_new(presentation, bids_gaze_describe_screen(&writer->peripherals.display));
    g_autofree char *events_path = g_strconcat(stem, "_events.json", NULL);
    write_json(writer, events_path, json_pack("{so}", "StimulusPresentation", presentation));
}

static void finish_sitting(BidsWriter *writer)
{
    if (!writer->path_stem)
        return;
    g_autofree char *events_path = g_strconcat(writer->path_stem, "_events.tsv", NULL);
    write_file(writer, events_path, writer->events->str);
    if (writer->peripherals.has_gaze && !writer->error)
        write_gaze(writer);
    g_clear_pointer(&writer->path_stem, g_free);
}

/* Starts a new file if the trial is of another sitting than the previous one. */
static void select_sitting(BidsWriter *writer, const char *const *trial)
{
    const char *subject = get_subject_label(writer, trial[writer->index.observer]);
    const char *task = get_task_label(writer, trial[writer->index.protocol]);
    int session = (int)g_ascii_strtoll(trial[writer->index.session], NULL, 10);
    g_autofree char *path =
        g_strdup_printf("sub-%s/ses-%02d/beh/sub-%s_ses-%02d_task-%s_run-%s", subject, session,
                        subject, session, task, trial[writer->index.sitting]);
    if (g_strcmp0(path, writer->path_stem) == 0)
        return;
    finish_sitting(writer);
    writer->path_stem = g_steal_pointer(&path);
    SittingKey key = {.observer = trial[writer->index.observer],
                      .protocol = trial[writer->index.protocol],
                      .session = session,
                      .sitting = (int)g_ascii_strtoll(trial[writer->index.sitting], NULL, 10)};
    writer->peripherals = peripheral_log_find_sitting(writer->study, &key);
    writer->origin_ns = writer->peripherals.first_scanner_pulse_ns;
    g_string_assign(writer->events, "onset\tduration\tresponse_time");
    for (unsigned i = 0; i < writer->column_names->len; i++)
        append_cell(writer, writer->events, writer->column_names->pdata[i]);
    g_string_append_c(writer->events, '\n');
}

static void append_onset(BidsWriter *writer, const char *text_ns)
{
    if (!text_ns) {
        g_string_append(writer->events, MISSING_VALUE);
        return;
    }
    int64_t onset_ns = g_ascii_strtoll(text_ns, NULL, 10);
    if (!writer->origin_ns)
        writer->origin_ns = onset_ns;
    g_string_append_printf(writer->events, "%.6f", (double)(onset_ns - writer->origin_ns) / 1e9);
}

static void append_seconds(GString *row, const char *text_ms)
{
    if (text_ms)
        g_string_append_printf(row, "\t%.6f", g_ascii_strtod(text_ms, NULL) / 1e3);
    else
        g_string_append(row, "\t" MISSING_VALUE);
}

static bool add_trial(void *context, const char *const *cells, int count)
{
    BidsWriter *writer = context;
    if (!writer->has_seen_header) {
        writer->has_seen_header = true;
        return true;
    }
    select_sitting(writer, cells);
    append_onset(writer, cells[writer->index.onset_ns]);
    append_seconds(writer->events, cells[writer->index.stimulus_ms]);
    append_seconds(writer->events, cells[writer->index.rt_ms]);
    for (int i = 0; i < count; i++)
        append_cell(writer, writer->events, cells[i] && *cells[i] ? cells[i] : NULL);
    g_string_append_c(writer->events, '\n');
    writer->trial_count++;
    return !writer->error;
}

static void write_descriptions(BidsWriter *writer, const char *study_directory)
{
    g_autofree char *absolute_path = g_canonicalize_filename(study_directory, NULL);
    g_autofree char *name = g_filename_display_basename(absolute_path);
    write_file(writer, "participants.tsv", writer->participants->str);
    write_json(writer, "participants.json",
               json_pack("{s{ss}}", "code", "Description", "The observer's code in the study"));
    write_json(writer, "dataset_description.json",
               json_pack("{ss ss ss s[{ss ss}]}", "Name", name, "BIDSVersion", "1.11.0",
                         "DatasetType", "raw", "GeneratedBy", "Name", "Tachisto", "Version",
                         TACHISTO_VERSION));
    write_file(writer, "README",
               "Trials of a psychophysical study, exported by Tachisto.\n\n"
               "A task is a protocol, a session is one of its sessions, and a run is one sitting.\n"
               "Onsets count from the first scanner pulse or else the first stimulus of each run. "
               "The file task-*_events.json "
               "explains the columns.\n");
}

static Labels create_labels(const char *fallback)
{
    return (Labels){.names = plain_names_new(PLAIN_NAME_LABEL, fallback),
                    .by_original = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

static void clear_labels(Labels *labels)
{
    plain_names_free(labels->names);
    g_hash_table_unref(labels->by_original);
}

static BidsWriter create_writer(const ExportJob *job)
{
    BidsWriter writer = {
        .study = job->study,
        .directory = job->path,
        .columns = trial_log_list_columns(job->study, &job->options->filter),
        .column_registry = plain_names_new(PLAIN_NAME_COLUMN, "column"),
        .index = {.observer = trial_columns_find("observer"),
                  .protocol = trial_columns_find("protocol"),
                  .session = trial_columns_find("session"),
                  .sitting = trial_columns_find("sitting"),
                  .onset_ns = trial_columns_find("onset_ns"),
                  .stimulus_ms = trial_columns_find("stimulus_ms"),
                  .rt_ms = trial_columns_find("rt_ms")},
        .subjects = create_labels("x"),
        .tasks = create_labels("task"),
        .participants = g_string_new("participant_id\tcode\n"),
        .events = g_string_new(NULL),
    };
    /* BIDS gives these names meanings of its own. */
    static const char *const reserved[] = {"onset", "duration", "response_time", "stim_file",
                                           "hed",   "channel",  "sample"};
    for (size_t i = 0; i < G_N_ELEMENTS(reserved); i++)
        plain_names_add(writer.column_registry, reserved[i]);
    writer.column_names = plain_names_add_columns(writer.column_registry, writer.columns);
    return writer;
}

static void clear_writer(BidsWriter *writer)
{
    g_clear_error(&writer->error);
    g_array_unref(writer->columns);
    plain_names_free(writer->column_registry);
    g_ptr_array_unref(writer->column_names);
    clear_labels(&writer->subjects);
    clear_labels(&writer->tasks);
    g_string_free(writer->participants, true);
    g_string_free(writer->events, true);
    g_free(writer->path_stem);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BidsWriter, clear_writer)

bool export_bids(ExportJob *job, GError **error)
{
    g_auto(BidsWriter) writer = create_writer(job);
    trial_log_scan(job->study, &job->options->filter, add_trial, &writer);
    if (!study_check_error(job->study, error))
        return false;
    if (writer.trial_count == 0)
        return fail_with_code(error, ERROR_NOT_FOUND,
                              "there are no such trials; --all adds practice and simulated ones");
    finish_sitting(&writer);
    write_descriptions(&writer, study_get_directory(job->study));
    if (writer.error) {
        g_propagate_error(error, g_steal_pointer(&writer.error));
        return false;
    }
    if (writer.flattened_count)
        log_warning("BIDS files cannot hold tabs or line breaks, so %ld value%s spaces in their "
                    "place; the other formats keep them",
                    writer.flattened_count,
                    plural_select(writer.flattened_count, " has", "s have"));
    job->row_count = writer.trial_count;
    return true;
}
