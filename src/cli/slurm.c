/* A submission's work directory holds its two scripts and their logs and, until the merge, each
 * shard's study and completion marker. */
#include "cli/slurm.h"

#include "base/file.h"
#include "base/log.h"
#include "base/plural.h"
#include "store/study.h"

#include <string.h>

/* The trap makes the shell outlive its command, so that no task is requeued while it writes. */
#define SCRIPT_PREAMBLE                                                                            \
    "#!/bin/sh\nset -eu\ntrap 'exit 1' TERM\nwork=%s\ncd %s\n"                                     \
    "export OMP_NUM_THREADS=$SLURM_CPUS_ON_NODE\n"

typedef struct {
    const SlurmSubmission *submission;
    char *job_name;            /* a hash of the command, so that a resubmission gets the same one */
    char *work_directory;      /* absolute */
    GString *quoted_options;   /* the command before its "--", in shell syntax */
    GString *quoted_arguments; /* the command from its "--" on */
    char **sbatch_argv;
} JobContext;

static void job_context_clear(JobContext *job)
{
    g_free(job->job_name);
    g_free(job->work_directory);
    g_string_free(job->quoted_options, true);
    g_string_free(job->quoted_arguments, true);
    g_strfreev(job->sbatch_argv);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JobContext, job_context_clear)

static void append_quoted(GString *line, const char *argument)
{
    g_autofree char *quoted = g_shell_quote(argument);
    g_string_append_printf(line, " %s", quoted);
}

static JobContext job_context_create(const SlurmSubmission *submission)
{
    JobContext job = {
        .submission = submission,
        .quoted_options = g_string_new(NULL),
        .quoted_arguments = g_string_new(NULL),
    };
    GString *destination = job.quoted_options;
    for (char **argument = submission->argv; *argument; argument++) {
        if (strcmp(*argument, "--") == 0)
            destination = job.quoted_arguments;
        append_quoted(destination, *argument);
    }
    g_autofree char *current_directory = g_get_current_dir();
    g_autofree char *directory = g_canonicalize_filename(submission->directory, current_directory);
    g_autofree char *identity =
        g_strdup_printf("%d %s %s%s%s", submission->shard_count, current_directory, directory,
                        job.quoted_options->str, job.quoted_arguments->str);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity, -1);
    job.job_name = g_strdup_printf("tachisto-%.10s", hash);
    job.work_directory = g_build_filename(directory, "shards", job.job_name, NULL);
    return job;
}

static bool has_work_file(const JobContext *job, const char *name)
{
    g_autofree char *path = g_build_filename(job->work_directory, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* Returns the program's standard output, which the caller frees. It inherits standard error. */
static char *run_slurm_program(GStrvBuilder *builder, GError **error)
{
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autofree char *output = NULL;
    g_autoptr(GError) cause = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, &status,
                      &cause)) {
        fail_with_code(error, ERROR_UNSUPPORTED,
                       "%s. --slurm requires a cluster's login node; elsewhere, use --shard",
                       cause->message);
        return NULL;
    }
    if (!g_spawn_check_wait_status(status, &cause)) {
        fail_with_code(error, ERROR_IO, "%s failed: %s", argv[0], cause->message);
        return NULL;
    }
    return g_strstrip(g_steal_pointer(&output));
}

/* Two tasks of one shard would write to the same database. */
static bool check_not_queued(const JobContext *job, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "squeue", "--noheader", "--format=%i", "--name", job->job_name,
                            NULL);
    g_autofree char *job_ids = run_slurm_program(builder, error);
    if (!job_ids)
        return false;
    if (*job_ids)
        return fail_with_code(
            error, ERROR_BUSY,
            "this command is still in the queue. Wait for it, or run 'scancel --name %s' first",
            job->job_name);
    return true;
}

/* Shards are numbered from 1, and a task's index must be less than MaxArraySize. */
static bool check_array_size(const JobContext *job, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "scontrol", "show", "config", NULL);
    g_autofree char *settings = run_slurm_program(builder, error);
    if (!settings)
        return false;
    const char *line = strstr(settings, "\nMaxArraySize ");
    const char *equals = line ? strchr(line, '=') : NULL;
    int64_t size = equals ? g_ascii_strtoll(equals + 1, NULL, 10) : INT64_MAX;
    if (job->submission->shard_count >= size)
        return fail_with_code(error, ERROR_LIMIT,
                              "--slurm is %d, but this cluster's MaxArraySize allows at most %ld",
                              job->submission->shard_count, MAX(size - 1, 0));
    return true;
}

/* Tasks copy this snapshot as a plain file, so no two of them open one database. A resumed job
 * keeps its snapshot, so that all shards see the same trials. */
static bool snapshot_study(const JobContext *job, GError **error)
{
    if (job->submission->output != SHARD_OUTPUT_STUDY_COPY || has_work_file(job, "source"))
        return true;
    g_autofree char *path = g_build_filename(job->work_directory, "source", NULL);
    g_autofree char *partial_path = g_strconcat(path, ".partial", NULL);
    g_autoptr(Study) study = study_open(job->submission->directory, STUDY_READ, error);
    if (!study || !study_copy(study, partial_path, error))
        return false;
    return file_commit(partial_path, path, error);
}

static GString *begin_script(const JobContext *job)
{
    g_autofree char *current_directory = g_get_current_dir();
    g_autofree char *quoted_current = g_shell_quote(current_directory);
    g_autofree char *quoted_work = g_shell_quote(job->work_directory);
    g_autofree char *program = file_get_executable_path("tachisto");
    GString *script = g_string_new(NULL);
    g_string_printf(script, SCRIPT_PREAMBLE "tachisto() {", quoted_work, quoted_current);
    append_quoted(script, program);
    return g_string_append(script, " \"$@\"; }\n");
}

static GString *build_task_script(const JobContext *job)
{
    GString *script = begin_script(job);
    g_string_append(script, "shard=$work/$SLURM_ARRAY_TASK_ID\n");
    if (job->submission->output == SHARD_OUTPUT_STUDY_COPY)
        g_string_append(script, "rm -rf \"$shard\"\nmkdir \"$shard\"\n"
                                "cp \"$work/source\" \"$shard/" STUDY_FILE "\"\n");
    g_string_append_printf(script,
                           "tachisto%s --study \"$shard\" --shard \"$SLURM_ARRAY_TASK_ID/%d\"%s\n"
                           "touch \"$shard.done\"\n",
                           job->quoted_options->str, job->submission->shard_count,
                           job->quoted_arguments->str);
    return script;
}

static GString *build_merge_script(const JobContext *job)
{
    GString *script = begin_script(job);
    g_string_append_printf(script, "for k in $(seq %d); do set -- \"$@\" \"$work/$k\"; done\n",
                           job->submission->shard_count);
    if (job->submission->output == SHARD_OUTPUT_DIRECTORY) {
        g_string_append_printf(script, "tachisto%s%s\n", job->quoted_options->str,
                               job->quoted_arguments->str);
    } else {
        g_string_append(script, "tachisto merge \"$@\" --study");
        append_quoted(script, job->submission->directory);
        g_string_append_c(script, '\n');
    }
    return g_string_append(script, "rm -rf \"$work\"/*.done \"$work/source\" \"$@\"\n");
}

/* Slurm reads a % anywhere in the path as a pattern. */
static char *format_log_option(const JobContext *job, const char *name_pattern)
{
    g_autoptr(GString) escaped = g_string_new(job->work_directory);
    g_string_replace(escaped, "%", "%%", 0);
    return g_strdup_printf("--output=%s/%s.log", escaped->str, name_pattern);
}

/* `job_options` are for sbatch, and NULL-terminated. Returns the job's ID, or 0. */
static int64_t submit_script(const JobContext *job, const char *name, const GString *script,
                             const char *const *job_options, GError **error)
{
    g_autofree char *path = g_build_filename(job->work_directory, name, NULL);
    if (!file_write_durably(path, script->str, script->len, error))
        return 0;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "sbatch", "--requeue", "--open-mode=append", NULL);
    if (job->sbatch_argv)
        g_strv_builder_addv(builder, (const char **)job->sbatch_argv);
    g_strv_builder_addv(builder, (const char **)job_options);
    g_strv_builder_add_many(builder, "--parsable", "--job-name", job->job_name, path, NULL);
    g_autofree char *output = run_slurm_program(builder, error);
    if (!output)
        return 0;
    int64_t id = g_ascii_strtoll(output, NULL, 10);
    if (!id)
        fail_with_code(error, ERROR_IO, "sbatch printed '%s' instead of a job ID", output);
    return id;
}

static bool is_shard_done(const JobContext *job, int number)
{
    g_autofree char *marker = g_strdup_printf("%d.done", number);
    return has_work_file(job, marker);
}

/* Appends them in the syntax of --array, such as "1-3,7-7", and returns their count. */
static int list_unfinished_shards(const JobContext *job, GString *list)
{
    int count = 0;
    for (int number = 1; number <= job->submission->shard_count; number++) {
        if (is_shard_done(job, number))
            continue;
        int first = number;
        while (number < job->submission->shard_count && !is_shard_done(job, number + 1))
            number++;
        g_string_append_printf(list, "%s%d-%d", list->len ? "," : "", first, number);
        count += number - first + 1;
    }
    return count;
}

static int64_t submit_array(const JobContext *job, const char *shard_list, GError **error)
{
    g_autoptr(GString) script = build_task_script(job);
    g_autofree char *log_option = format_log_option(job, "%a");
    const char *job_options[] = {"--array", shard_list, log_option, NULL};
    return submit_script(job, "task.sh", script, job_options, error);
}

/* `array_id` is 0 if all shards have finished. */
static int64_t submit_merge(const JobContext *job, int64_t array_id, GError **error)
{
    g_autoptr(GString) script = build_merge_script(job);
    g_autofree char *log_option = format_log_option(job, "merge");
    g_autofree char *dependency =
        array_id ? g_strdup_printf("--dependency=afterok:%ld", array_id) : NULL;
    const char *job_options[] = {log_option, "--kill-on-invalid-dep=yes", dependency, NULL};
    return submit_script(job, "merge.sh", script, job_options, error);
}

static bool prepare_submission(JobContext *job, GError **error)
{
    const char *sbatch_options = job->submission->sbatch_options;
    g_autoptr(GError) cause = NULL;
    if (sbatch_options && !g_shell_parse_argv(sbatch_options, NULL, &job->sbatch_argv, &cause))
        return fail_usage(error, "--sbatch: %s", cause->message);
    if (!check_not_queued(job, error) || !check_array_size(job, error) ||
        !file_make_directory(job->work_directory, error))
        return false;
    return snapshot_study(job, error);
}

json_t *slurm_submit(const SlurmSubmission *submission, GError **error)
{
    g_auto(JobContext) job = job_context_create(submission);
    if (!prepare_submission(&job, error))
        return NULL;
    g_autoptr(GString) shard_list = g_string_new(NULL);
    int task_count = list_unfinished_shards(&job, shard_list);
    int64_t array_id = task_count ? submit_array(&job, shard_list->str, error) : 0;
    if (task_count && !array_id)
        return NULL;
    int64_t merge_id = submit_merge(&job, array_id, error);
    if (!merge_id)
        return NULL;
    log_info(
        "Queued %d of %d shard%s, and the merge as job %ld. 'squeue --name %s' lists them, and "
        "their logs are written to %s.\nIf one fails or is killed, repeat the command to resume.",
        task_count, submission->shard_count, plural_suffix(submission->shard_count), merge_id,
        job.job_name, job.work_directory);
    g_autofree char *log_directory = g_utf8_make_valid(job.work_directory, -1);
    return json_pack("{ss si so sI ss}", "name", job.job_name, "tasks", task_count, "array_job",
                     array_id ? json_integer(array_id) : json_null(), "merge_job",
                     (json_int_t)merge_id, "logs", log_directory);
}
