/* Photo Research PR-650. */
#include "devices/photometer/driver.h"

#include "base/log.h"

#include <math.h>

enum { UNINITIALIZED, ASKED_TO_SWITCH_ON, READY };
enum { WAVELENGTH_COUNT = 101 };
enum { GOOD = 0, CANNOT_SYNC = 7, SYNC_LOST = 8, TOO_DARK = 10, LOW_LIGHT = 18, NO_SYNC = 20 };

static const StatusCode QUALITIES[] = {
    {CANNOT_SYNC, "cannot synchronize to the flicker"},
    {SYNC_LOST, "synchronization was lost"},
    {16, "the automatic exposure did not settle"},
    {17, "the battery is low"},
    {19, "too much light"},
    {30, "the signal is noisy"},
    {0, NULL},
};

static const char *run_command(Photometer *photometer, const char *text, int timeout_s,
                               GError **error)
{
    if (!driver_send(photometer, text, error))
        return NULL;
    const char *reply = driver_read_line(photometer, timeout_s);
    if (!reply)
        driver_fail(error,
                    "no reply. Check that the cable's switch is at CTRL; the photometer must be "
                    "switched on while Tachisto is polling it");
    return reply;
}

static bool poll_for_reply(Photometer *photometer, int attempt_count)
{
    while (attempt_count-- > 0)
        if (run_command(photometer, "B0\n", 1, NULL))
            return true;
    return false;
}

/* Automatic exposure, one reading, cd/m². */
static bool configure(Photometer *photometer, bool synchronized, GError **error)
{
    const char *reply =
        run_command(photometer, synchronized ? "S01,,,,1,0,01,1\n" : "S01,,,,,0,01,1\n", 2, error);
    return reply && (driver_parse_field(reply, 0) == 0 || driver_fail_reply(photometer, error));
}

static bool initialize(Photometer *photometer, GError **error)
{
    const char *flicker = run_command(photometer, "B0\n", 1, error)
                              ? run_command(photometer, "F\n", 30, error)
                              : NULL;
    photometer->state = READY;
    return flicker && configure(photometer, driver_parse_field(flicker, 0) == GOOD, error);
}

/* "QQ,U,X,Y,Z" */
static const char *take_reading(Photometer *photometer, GError **error)
{
    return run_command(photometer, "M0\n", 30, error) ? run_command(photometer, "D2\n", 2, error)
                                                      : NULL;
}

/* Two header lines, with the quality and the integrated radiance, precede it. */
static bool read_spectrum(Photometer *photometer, Measurement *measurement, GError **error)
{
    if (!run_command(photometer, "D5\n", 5, error))
        return false;
    if (!driver_read_line(photometer, 5))
        return driver_fail(error, "the spectrum ended after its first line");
    return driver_read_spectrum(photometer, WAVELENGTH_COUNT, measurement, error);
}

static bool measure_light(Photometer *photometer, Measurement *measurement, GError **error)
{
    /* It takes remote control only from a command in its first seconds. */
    if (photometer->state == UNINITIALIZED && !poll_for_reply(photometer, 2)) {
        photometer->state = ASKED_TO_SWITCH_ON;
        return driver_request_action(measurement,
                                     "Switch the PR-650 off. After continuing from here, switch it "
                                     "on within 15 seconds.");
    }
    if (photometer->state == ASKED_TO_SWITCH_ON)
        poll_for_reply(photometer, 15);
    if (photometer->state != READY && !initialize(photometer, error))
        return false;

    const char *reply = take_reading(photometer, error);
    double quality = reply ? driver_parse_field(reply, 0) : NAN;
    if (quality == CANNOT_SYNC || quality == SYNC_LOST || quality == NO_SYNC) {
        reply = configure(photometer, false, error) ? take_reading(photometer, error) : NULL;
        quality = reply ? driver_parse_field(reply, 0) : NAN;
    }
    if (!reply || quality == TOO_DARK)
        return reply != NULL;
    if (!(fabs(quality) < 100))
        return driver_fail_reply(photometer, error);
    if (quality != GOOD && quality != LOW_LIGHT)
        return driver_fail_status(QUALITIES, (int)quality, error);
    if (quality == LOW_LIGHT)
        log_warning("the PR-650 reports low light, so this reading is less accurate");
    bool is_luminance = driver_parse_field(reply, 1) == 0;
    double cd_m2 = is_luminance ? driver_parse_field(reply, 3) : NAN;
    return driver_set_result(photometer, cd_m2, measurement, error) &&
           (!photometer->is_color_requested || read_spectrum(photometer, measurement, error));
}

const Driver PR650_DRIVER = {
    .models = "pr650",
    .name = "Photo Research PR-650",
    .baud = 9600,
    .framing = SERIAL_8N1,
    .measures_color = true,
    .measure = measure_light,
};
