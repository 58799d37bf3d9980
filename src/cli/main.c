/* The entry point of both executables. OpenBLAS starts threads when it is loaded, and the process
 * that drives the display must not have them. So `tachisto` links only the commands that a rig
 * needs, and executes `tachisto-offline` for everything else, including the list of commands. */
#include "base/file.h"
#include "base/log.h"
#include "base/suggestion.h"
#include "cli/commands/commands.h"
#include "cli/console.h"
#include "cli/submit.h"
#include "config.h"

#include <errno.h>
#include <locale.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_USAGE = 2 };

static const Command *const RUNNER_TABLES[] = {
    EDITING_COMMANDS,
    SESSION_COMMANDS,
    DISPLAYS_COMMANDS,
    CHECK_COMMANDS,
    CALIBRATE_COMMANDS,
    STIMULI_COMMANDS,
    NULL,
};

static bool print_json(const json_t *value)
{
    if (json_dumpf(value, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(12)) != 0)
        return false;
    return puts("") >= 0 && fflush(stdout) == 0;
}

/* Returns the exit status. */
static int report_failure(const Command *command, const GError *error, bool as_json)
{
    ErrorCode code = error_get_code(error);
    const char *message = error ? error->message : "cannot encode the summary as JSON";
    log_error("tachisto: %s", message);
    if (as_json) {
        g_autofree char *valid_message = g_utf8_make_valid(message, -1);
        g_autoptr(json_t) failure = json_pack("{s{ssss}}", "error", "code",
                                              error_code_get_name(code), "message", valid_message);
        print_json(failure);
    }
    if (code != ERROR_USAGE)
        return EXIT_FAILURE;
    log_info("See 'tachisto %s --help'.", command->name);
    return EXIT_USAGE;
}

static int count_name_words(const Command *command)
{
    return strchr(command->name, ' ') ? 2 : 1;
}

/* Returns the exit status. */
static int run_command(const Command *command, int argc, char **argv)
{
    /* Known beforehand, because a usage error stops the parser before it reaches --json. */
    bool has_json_option = g_strv_contains((const char *const *)argv, "--json");
    int word_count = count_name_words(command);
    Invocation invocation;
    g_autoptr(GError) error = NULL;
    if (!command_parse(command, argc - word_count, argv + word_count, &invocation, &error))
        return report_failure(command, error, has_json_option);
    if (invocation.thread_count > 0)
        omp_set_num_threads(invocation.thread_count);

    g_autoptr(json_t) summary = invocation.slurm_shard_count > 0
                                    ? submit_command(command, &invocation, &error)
                                    : command->run(&invocation, &error);
    console_end_status_line();
    if (!summary)
        return report_failure(command, error, invocation.json);
    if (invocation.json)
        print_json(summary);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        log_error("tachisto: cannot write to standard output");
        return EXIT_FAILURE;
    }
    return json_is_false(json_object_get(summary, "passed")) ? EXIT_FAILURE : EXIT_SUCCESS;
}

static const Command *find_command(const Command *const *tables, int argc, char **argv)
{
    if (argc < 2)
        return NULL;
    g_autofree char *two_words = g_strjoin(" ", argv[1], argv[2], NULL);
    for (const Command *const *table = tables; *table; table++) {
        for (const Command *command = *table; command->name; command++) {
            int word_count = count_name_words(command);
            if (argc > word_count &&
                strcmp(command->name, word_count == 1 ? argv[1] : two_words) == 0)
                return command;
        }
    }
    return NULL;
}

/* Replaces this process with the other executable. Returns only on failure. */
static int execute_program(const char *name, char **argv)
{
    g_autofree char *path = file_get_executable_path(name);
    execv(path, argv);
    log_error("tachisto: cannot execute %s: %s", path, g_strerror(errno));
    return EXIT_FAILURE;
}

#ifdef TACHISTO_OFFLINE

static const Command *const OFFLINE_TABLES[] = {
    SYNTHESIS_COMMANDS, MODEL_COMMANDS,  SIMULATE_COMMANDS, PROTOCOL_COMMANDS, STUDY_COMMANDS,
    EXPORT_COMMANDS,    REPORT_COMMANDS, GAN_COMMANDS,      ICA_COMMANDS,      NULL,
};

static void append_command_list(GString *list, const Command *const *tables, const char *prefix)
{
    for (const Command *const *table = tables; *table; table++) {
        for (const Command *command = *table; command->name; command++) {
            g_autofree char *usage = g_strjoin(" ", command->name, command->arguments, NULL);
            if (g_str_has_prefix(command->name, prefix))
                g_string_append_printf(list, "  %-33s %s\n", usage, command->summary);
        }
    }
}

/* A line for each command whose name starts with `prefix`. The caller frees it. */
static char *format_command_list(const char *prefix)
{
    GString *list = g_string_new(NULL);
    append_command_list(list, RUNNER_TABLES, prefix);
    append_command_list(list, OFFLINE_TABLES, prefix);
    return g_string_free(list, false);
}

static void add_command_names(GStrvBuilder *names, const Command *const *tables, bool has_two_words)
{
    for (const Command *const *table = tables; *table; table++) {
        for (const Command *command = *table; command->name; command++) {
            g_autofree char *first_word = g_strndup(command->name, strcspn(command->name, " "));
            if (!has_two_words || count_name_words(command) == 2)
                g_strv_builder_add(names, has_two_words ? command->name : first_word);
        }
    }
}

/* As suggestion_format: for the first two arguments, or else for the first. */
static const char *suggest_command(int argc, char **argv)
{
    const char *suggestion = "";
    for (int word_count = MIN(argc - 1, 2); word_count > 0 && !*suggestion; word_count--) {
        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
        add_command_names(builder, RUNNER_TABLES, word_count == 2);
        add_command_names(builder, OFFLINE_TABLES, word_count == 2);
        g_auto(GStrv) names = g_strv_builder_end(builder);
        g_autofree char *typed = g_strjoin(" ", argv[1], word_count == 2 ? argv[2] : NULL, NULL);
        if (!g_strv_contains((const char *const *)names, typed))
            suggestion = suggestion_format(typed, (const char *const *)names);
    }
    return suggestion;
}

/* Lists the commands of the group that argv names, such as "stimuli", or else all commands. Returns
 * the exit status. */
static int print_usage(int argc, char **argv)
{
    g_autofree char *group = g_strconcat(argc > 1 ? argv[1] : "", " ", NULL);
    g_autofree char *group_list = format_command_list(group);
    bool is_group = *group_list != '\0';
    const char *prefix = is_group ? group : "";
    int word_index = is_group ? 2 : 1;
    const char *word = word_index < argc ? argv[word_index] : "";
    bool is_help = g_strv_contains((const char *const[]){"help", "--help", "-h", NULL}, word);
    if (*word && !is_help) {
        const char *suggestion = suggest_command(argc, argv);
        log_error("tachisto: unknown command '%s%s'%s", prefix, word, suggestion);
        if (*suggestion)
            return EXIT_USAGE;
    }

    g_autofree char *list = format_command_list(prefix);
    fprintf(is_help ? stdout : stderr,
            "Usage: tachisto COMMAND [OPTION...]\n\n%s\n"
            "'tachisto COMMAND --help' lists a command's options.\n",
            list);
    return is_help ? EXIT_SUCCESS : EXIT_USAGE;
}

static int dispatch_command(int argc, char **argv)
{
    if (find_command(RUNNER_TABLES, argc, argv))
        return execute_program("tachisto", argv);
    const Command *command = find_command(OFFLINE_TABLES, argc, argv);
    return command ? run_command(command, argc, argv) : print_usage(argc, argv);
}

#else

static int dispatch_command(int argc, char **argv)
{
    const Command *command = find_command(RUNNER_TABLES, argc, argv);
    if (command)
        return run_command(command, argc, argv);
    g_setenv("OPENBLAS_NUM_THREADS", "1", true);
    /* An idle OpenMP thread soon yields its core, which another process may need. */
    g_setenv("GOMP_SPINCOUNT", "3000", false);
    return execute_program("tachisto-offline", argv);
}

#endif

int main(int argc, char **argv)
{
    /* Text is UTF-8 throughout, and numbers keep their decimal point. */
    setlocale(LC_CTYPE, "C.UTF-8");
    /* A closed pipe or a file over its size limit is then an ordinary write error. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    console_install_log_handler();
    if (argc > 1 && strcmp(argv[1], "--version") == 0)
        return puts("tachisto " TACHISTO_VERSION) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
    return dispatch_command(argc, argv);
}
