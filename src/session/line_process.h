/* A child process that answers each line on its standard input with one on its standard output. It
 * has normal priority, shares our standard error, and does not outlive us. */
#pragma once

#include "base/error.h"

typedef struct LineProcess LineProcess;

/* argv[0] is looked up in `directory`, where the process runs, and then in PATH. */
LineProcess *line_process_start(const char *const *argv, const char *directory, GError **error);

/* Closes its input, waits up to `timeout_ms` for it to exit, and then kills its process group. */
void line_process_stop(LineProcess *process, int timeout_ms);

/* Queues a line, which line_process_poll writes. Fails if the process has written unasked. */
bool line_process_send(LineProcess *process, const char *line, GError **error);

/* Waits up to `timeout_ms`. Sets *line to a new string if the answer is complete; blank lines are
 * skipped. Fails if the process has exited, or the line is over 1 MiB long. */
bool line_process_poll(LineProcess *process, int timeout_ms, char **line, GError **error);
