/* Takes readings with a driver and no window. Usage: read_photometer MODEL PORT COUNT [color]
 * Prints a line for each: the luminance or XYZ and LMS, "dark", or "ask: REQUEST". */
#include "devices/photometer/photometer.h"

#include "base/log.h"

#include <signal.h>
#include <stdio.h>

static void print_message(LogLevel level, const char *message, void *)
{
    fprintf(stderr, "%s%s\n", level == LOG_LEVEL_WARNING ? "warning: " : "", message);
}

int main(int argc, char **argv)
{
    log_set_handler(print_message, NULL);
    signal(SIGPIPE, SIG_IGN);
    g_autoptr(GError) error = NULL;
    g_autoptr(Photometer) meter = argc >= 4 ? photometer_open(argv[1], argv[2], &error) : NULL;
    Measurement measurement;
    for (gint64 left = meter ? g_ascii_strtoll(argv[3], NULL, 10) : 0;
         left > 0 && photometer_measure(meter, 85, argc > 4, &measurement, &error);) {
        if (measurement.outcome == MEASURE_NEEDS_USER) {
            printf("ask: %s\n", measurement.request);
            continue;
        }
        const double *xyz = measurement.light.xyz.v;
        const double *lms = measurement.light.lms.v;
        if (measurement.outcome != MEASURED)
            puts("dark");
        else if (argc > 4)
            printf("%g %g %g %g %g %g\n", xyz[0], xyz[1], xyz[2], lms[0], lms[1], lms[2]);
        else
            printf("%.4f\n", xyz[1]);
        left--;
    }
    if (error)
        log_info("%s", error->message);
    return error || !meter;
}
