#include "session/line_process.h"

#include "base/clock.h"
#include "base/file.h"

#include <errno.h>
#include <glib-unix.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* From the end of its output until its exit status is known. */
enum { EXIT_TIMEOUT_MS = 200 };

struct LineProcess {
    GPid pid;
    int input_fd, output_fd;
    GString *unsent, *received;
};

/* Runs between fork and exec. Ctrl-C is for the parent, which then stops the child's group. */
static void configure_child([[maybe_unused]] void *context)
{
    sched_setscheduler(0, SCHED_OTHER, &(struct sched_param){});
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGPIPE, SIG_DFL);
}

LineProcess *line_process_start(const char *const *argv, const char *directory, GError **error)
{
    g_auto(GStrv) arguments = g_strdupv((char **)argv);
    g_autofree char *local_path = g_canonicalize_filename(argv[0], directory);
    if (g_file_test(local_path, G_FILE_TEST_IS_REGULAR)) {
        g_free(arguments[0]);
        arguments[0] = g_steal_pointer(&local_path);
    }
    /* Python would otherwise keep an answer in its buffer. */
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "PYTHONUNBUFFERED", "1", true);
    LineProcess process = {};
    g_autoptr(GError) cause = NULL;
    if (!g_spawn_async_with_pipes(directory, arguments, environment,
                                  G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                                      G_SPAWN_CLOEXEC_PIPES,
                                  configure_child, NULL, &process.pid, &process.input_fd,
                                  &process.output_fd, NULL, &cause)) {
        fail_with_code(error, ERROR_IO, "cannot be started: %s", cause->message);
        return NULL;
    }
    g_unix_set_fd_nonblocking(process.input_fd, true, NULL);
    g_unix_set_fd_nonblocking(process.output_fd, true, NULL);
    process.unsent = g_string_new(NULL);
    process.received = g_string_new(NULL);
    return g_memdup2(&process, sizeof process);
}

/* Leaves the process unreaped, so that its id stays reserved. si_pid is 0 after a timeout. */
static siginfo_t wait_for_exit(const LineProcess *self, int timeout_ms)
{
    int64_t deadline_ns = clock_now_ns() + timeout_ms * NS_PER_MS;
    siginfo_t status = {};
    while (waitid(P_PID, (id_t)self->pid, &status, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           status.si_pid == 0 && clock_now_ns() < deadline_ns)
        g_usleep(1000);
    return status;
}

void line_process_stop(LineProcess *process, int timeout_ms)
{
    if (!process)
        return;
    close(process->input_fd);
    wait_for_exit(process, timeout_ms);
    kill(-process->pid, SIGKILL);
    waitpid(process->pid, NULL, 0);
    close(process->output_fd);
    g_string_free(process->unsent, true);
    g_string_free(process->received, true);
    g_free(process);
}

/* Returns false at the end of the output. */
static bool read_available(LineProcess *self)
{
    char buffer[4096];
    ssize_t count = 0;
    do {
        count = read(self->output_fd, buffer, sizeof buffer);
        if (count > 0)
            g_string_append_len(self->received, buffer, count);
        g_string_erase(self->received, 0, (gssize)strspn(self->received->str, " \t\r\n"));
    } while (count > 0 && self->received->len > 0 && self->received->len <= MEBIBYTE);
    return count != 0;
}

bool line_process_send(LineProcess *process, const char *line, GError **error)
{
    read_available(process);
    if (process->received->len > 0) {
        g_autofree char *text =
            g_utf8_make_valid(process->received->str, (gssize)MIN(process->received->len, 200));
        return fail(error,
                    "wrote more than one line for a trial: '%s'. Other output belongs on "
                    "standard error",
                    g_strchomp(text));
    }
    g_string_append_printf(process->unsent, "%s\n", line);
    return true;
}

static bool report_exit(const LineProcess *self, GError **error)
{
    siginfo_t status = wait_for_exit(self, EXIT_TIMEOUT_MS);
    if (status.si_pid == 0)
        return fail_with_code(error, ERROR_IO, "closed its standard output");
    if (status.si_code == CLD_EXITED)
        return fail_with_code(error, ERROR_IO, "exited with status %d", status.si_status);
    return fail_with_code(error, ERROR_IO, "was ended by a signal (%s)",
                          g_strsignal(status.si_status));
}

static void write_pending(LineProcess *self)
{
    ssize_t count =
        self->unsent->len ? write(self->input_fd, self->unsent->str, self->unsent->len) : 0;
    /* After EPIPE, the end of the output or the timeout reports the failure. */
    if (count >= 0 || errno == EPIPE)
        g_string_erase(self->unsent, 0, count);
}

bool line_process_poll(LineProcess *process, int timeout_ms, char **line, GError **error)
{
    write_pending(process);
    struct pollfd descriptors[] = {
        {.fd = process->output_fd, .events = POLLIN},
        {.fd = process->unsent->len ? process->input_fd : -1, .events = POLLOUT}};
    poll(descriptors, G_N_ELEMENTS(descriptors), timeout_ms);
    bool is_open = read_available(process);
    GString *received = process->received;
    const char *end = memchr(received->str, '\n', received->len);
    if (end) {
        *line = g_strndup(received->str, (size_t)(end - received->str));
        g_string_erase(received, 0, end + 1 - received->str);
        return true;
    }
    if (received->len > MEBIBYTE)
        return fail_with_code(error, ERROR_LIMIT, "wrote a line of more than 1 MiB");
    return is_open || report_exit(process, error);
}
