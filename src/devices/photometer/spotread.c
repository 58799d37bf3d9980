/* ArgyllCMS's spotread, for USB colorimeters. It runs on a pseudo-terminal, so that it flushes each
 * line, and so that unread output can be discarded before each key. The prompts are those of Argyll
 * 2.3 and 3.2. */
#include "devices/photometer/driver.h"

#include "base/log.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

enum { MAX_PROMPT_COUNT = 8, PROMPT_TIMEOUT_S = 60 };

/* The prompt at which spotread waits. At CALIBRATION_DUE, the user has not been told yet. */
enum { STARTING, AT_MENU, AT_READ_RETRY, CALIBRATION_DUE, AT_CALIBRATION };

typedef enum {
    PROMPT_MENU,
    PROMPT_READ_RETRY,
    PROMPT_CALIBRATE,
    PROMPT_CALIBRATE_OR_SKIP,
    PROMPT_FATAL_ERROR,
    PROMPT_COUNT,
} Prompt;

/* Each runs to the end of its prompt: a remainder would be taken for the next prompt. A failed
 * calibration's "Hit any key to retry, or Esc or Q to abort:" is PROMPT_CALIBRATE. */
static const char *const PROMPT_ENDINGS[PROMPT_COUNT + 1] = {
    [PROMPT_MENU] = "any other key to take a reading:",
    [PROMPT_READ_RETRY] = "any other key to retry:",
    [PROMPT_CALIBRATE] = "Esc or Q to abort:",
    [PROMPT_CALIBRATE_OR_SKIP] = "Esc or Q to abort, or S to skip:",
    [PROMPT_FATAL_ERROR] = "Got fatal error",
};

/* Returns the non-blocking master of a raw pseudo-terminal, or -1. */
static int open_pseudo_terminal(int *slave_fd, GError **error)
{
    int master_fd = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    char slave_path[64];
    *slave_fd = -1;
    if (master_fd >= 0 && unlockpt(master_fd) == 0 &&
        ptsname_r(master_fd, slave_path, sizeof slave_path) == 0)
        *slave_fd = open(slave_path, O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (*slave_fd < 0) {
        fail_errno(error, "cannot open a pseudo-terminal for spotread");
        if (master_fd >= 0)
            close(master_fd);
        return -1;
    }
    struct termios settings = {};
    tcgetattr(*slave_fd, &settings);
    cfmakeraw(&settings);
    tcsetattr(*slave_fd, TCSANOW, &settings);
    return master_fd;
}

/* Runs in the child. spotread ignores the end of its input, so if Tachisto dies, only the hangup of
 * a controlling terminal ends it. */
static void acquire_controlling_terminal(void *)
{
    setsid();
    ioctl(STDIN_FILENO, TIOCSCTTY, 0);
}

static bool start_process(Photometer *photometer, const char *arguments, GError **error)
{
    g_autofree char *command_line = g_strconcat("spotread -e ", arguments, NULL);
    g_auto(GStrv) argv = NULL;
    if (!g_shell_parse_argv(command_line, NULL, &argv, error))
        return false;
    int slave_fd = -1;
    int master_fd = open_pseudo_terminal(&slave_fd, error);
    if (master_fd < 0)
        return false;
    /* Otherwise it flushes its input after printing a prompt, and may lose the answer. */
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "ARGYLL_NOT_INTERACTIVE", "1", true);
    bool is_started = g_spawn_async_with_fds(NULL, argv, environment,
                                             G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                             acquire_controlling_terminal, NULL, &photometer->child,
                                             slave_fd, slave_fd, slave_fd, error);
    close(slave_fd);
    if (!is_started) {
        close(master_fd);
        g_prefix_error(error, "cannot start spotread (from the package argyll): ");
        return false;
    }
    photometer->fd = master_fd;
    return true;
}

/* What `output` does not have is NAN. */
static Vector3 parse_result(const char *output)
{
    Vector3 xyz = {{NAN, NAN, NAN}};
    const char *full_result = strstr(output, "Result is XYZ:");
    const char *result = full_result ? full_result : strstr(output, "Result is Y:");
    if (!result)
        return xyz;
    const char *start = strchr(result, ':') + 1;
    for (int axis = full_result ? 0 : 1; axis < (full_result ? 3 : 2); axis++) {
        char *end = NULL;
        double value = g_ascii_strtod(start, &end);
        xyz.v[axis] = end > start ? value : NAN;
        start = end;
    }
    return xyz;
}

static bool fail_exited(Photometer *photometer, int prompt, GError **error)
{
    if (prompt == SERIAL_TIMED_OUT)
        return driver_fail(error, "no reply for %d s", PROMPT_TIMEOUT_S);
    /* The cause follows the announcement of a fatal error, or precedes a page of usage. */
    if (prompt == PROMPT_FATAL_ERROR)
        driver_read_until(photometer, (const char *const[]){"\n", NULL}, 1);
    const char *output = photometer->reply->str;
    const char *diagnostic = strstr(output, "Diagnostic:");
    g_autofree char *cause =
        diagnostic ? g_strndup(diagnostic, strcspn(diagnostic, "\n")) : g_strdup(output);
    return driver_fail(error, "it exited: %.300s", g_strstrip(cause));
}

static bool request_calibration(Photometer *photometer, Measurement *measurement)
{
    photometer->state = AT_CALIBRATION;
    log_info("%s", photometer->reply->str);
    return driver_request_action(measurement, "The instrument must calibrate itself. Cap it, or "
                                              "turn its dial to the calibration position.");
}

static bool measure_light(Photometer *photometer, Measurement *measurement, GError **error)
{
    static const int states[PROMPT_COUNT] = {
        [PROMPT_MENU] = AT_MENU,
        [PROMPT_READ_RETRY] = AT_READ_RETRY,
        [PROMPT_CALIBRATE] = CALIBRATION_DUE,
        [PROMPT_CALIBRATE_OR_SKIP] = CALIBRATION_DUE,
    };
    for (int i = 0; i < MAX_PROMPT_COUNT; i++) {
        int previous_state = photometer->state;
        if (previous_state == CALIBRATION_DUE)
            return request_calibration(photometer, measurement);
        /* The key and its newline must arrive together. */
        if (previous_state != STARTING && !driver_send(photometer, " \n", error))
            return false;
        int prompt = driver_read_until(photometer, PROMPT_ENDINGS, PROMPT_TIMEOUT_S);
        if (prompt < 0 || prompt == PROMPT_FATAL_ERROR)
            return fail_exited(photometer, prompt, error);
        photometer->state = states[prompt];
        const char *output = photometer->reply->str;
        /* Only a result that this key triggered is of the present patch. */
        if (previous_state == AT_MENU && strstr(output, "Result is"))
            return driver_set_xyz(photometer, parse_result(output), measurement, error);
        bool has_calibrated = previous_state == AT_CALIBRATION && states[prompt] != CALIBRATION_DUE;
        if (has_calibrated || strstr(output, "wrong position"))
            return driver_request_action(measurement,
                                         "Set the instrument to measure, and put it on the patch.");
    }
    return driver_fail(error, "repeated readings failed; check the instrument's cable");
}

/* Quitting takes two keys. */
static void stop_process(Photometer *photometer)
{
    static const char *const confirmation[] = {"any other key to retry:", NULL};
    for (int i = 0; i < 2; i++)
        if (!driver_send(photometer, "q\n", NULL) ||
            driver_read_until(photometer, confirmation, 2) < 0)
            break;
    kill(photometer->child, SIGKILL);
    waitpid(photometer->child, NULL, 0);
}

const Driver SPOTREAD_DRIVER = {
    .models = "spotread",
    .name = "spotread",
    .connect = start_process,
    .measures_color = true,
    .measure = measure_light,
    .disconnect = stop_process,
};
