/* Photo Research PR-655 and PR-670. */
#include "devices/photometer/driver.h"

#include <math.h>

enum { UNINITIALIZED, READY, SYNCHRONIZATION_SUSPENDED };
enum { BYTE_GAP_MS = 50, TOO_DARK = -8, MAX_WAVELENGTH_COUNT = 1000 };

static const StatusCode STATUSES[] = {
    {-1, "the light is not steady"},
    {-2, "too much light"},
    {-3, "cannot synchronize to the flicker"},
    {-4, "the automatic exposure failed"},
    {-9, "cannot synchronize to the flicker"},
    {-10, "cannot synchronize to the flicker"},
    {-12, "the automatic exposure timed out"},
    {-1000, "unknown command"},
    {0, NULL},
};

/* The photometer loses bytes that arrive in a burst. */
static bool send_slowly(Photometer *photometer, const char *text, GError **error)
{
    for (const char *character = text; *character; character++) {
        if (character > text)
            driver_sleep_ms(BYTE_GAP_MS);
        if (!driver_send(photometer, (char[]){*character, '\0'}, error))
            return false;
    }
    return true;
}

/* The reply, whatever its status; NULL if there is none. */
static const char *exchange_line(Photometer *photometer, const char *command, int timeout_s,
                                 GError **error)
{
    driver_sleep_ms(BYTE_GAP_MS);
    if (!send_slowly(photometer, command, error))
        return NULL;
    const char *reply = driver_read_line(photometer, timeout_s);
    if (!reply)
        driver_fail(error, "no reply; check the cable and the battery");
    return reply;
}

static bool check_status(Photometer *photometer, const char *reply, GError **error)
{
    double status = driver_parse_field(reply, 0);
    if (status == 0)
        return true;
    if (fabs(status) < 1e5)
        return driver_fail_status(STATUSES, (int)status, error);
    return driver_fail_reply(photometer, error);
}

static bool apply_setting(Photometer *photometer, const char *command, GError **error)
{
    const char *reply = exchange_line(photometer, command, 5, error);
    return reply && check_status(photometer, reply, error);
}

static bool can_synchronize(const Photometer *photometer)
{
    return photometer->refresh_hz >= 20 && photometer->refresh_hz <= 400;
}

static bool set_synchronization(Photometer *photometer, bool is_on, GError **error)
{
    if (!is_on)
        return apply_setting(photometer, "SS0\r", error);
    g_autofree char *set_rate = g_strdup_printf("SK%03.0f\r", photometer->refresh_hz);
    return apply_setting(photometer, "SS3\r", error) && apply_setting(photometer, set_rate, error);
}

static void leave_remote_mode(Photometer *photometer)
{
    driver_sleep_ms(BYTE_GAP_MS);
    driver_send(photometer, "Q", NULL);
}

static bool initialize(Photometer *photometer, GError **error)
{
    /* A photometer that is still in remote mode does not answer PHOTO. */
    leave_remote_mode(photometer);
    driver_sleep_ms(500);
    if (!send_slowly(photometer, "PHOTO", error))
        return false;
    if (driver_read_until(photometer, (const char *const[]){"REMOTE MODE", NULL}, 10) < 0)
        return driver_fail(error, "no reply; check that it is on, and that --port names it");
    /* It may be set to foot-lamberts, and its replies would not say so. */
    return apply_setting(photometer, "SU1\r", error);
}

/* "status,unit,Y,x,y". The PR-670's longest exposure is 30 s, and a dark one follows it. */
static const char *take_reading(Photometer *photometer, GError **error)
{
    return exchange_line(photometer, "M1\r", 70, error);
}

static bool is_synchronization_failure(const char *reply)
{
    double status = driver_parse_field(reply, 0);
    return status == -1 || status == -3 || status == -9 || status == -10;
}

/* "status,count,bandwidth,first,last,step,..." */
static bool read_wavelength_count(Photometer *photometer, GError **error)
{
    const char *reply = exchange_line(photometer, "D120\r", 5, error);
    if (!reply || !check_status(photometer, reply, error))
        return false;
    double count = driver_parse_field(reply, 1);
    if (!(count >= 1 && count <= MAX_WAVELENGTH_COUNT))
        return driver_fail_reply(photometer, error);
    photometer->wavelength_count = (int)count;
    return true;
}

static bool read_spectrum(Photometer *photometer, Measurement *measurement, GError **error)
{
    if (photometer->wavelength_count == 0 && !read_wavelength_count(photometer, error))
        return false;
    const char *header = exchange_line(photometer, "D5\r", 5, error);
    return header && check_status(photometer, header, error) &&
           driver_read_spectrum(photometer, photometer->wavelength_count, measurement, error);
}

static bool measure_light(Photometer *photometer, Measurement *measurement, GError **error)
{
    if (photometer->state == UNINITIALIZED && !initialize(photometer, error))
        return false;
    if (photometer->state != READY &&
        !set_synchronization(photometer, can_synchronize(photometer), error))
        return false;
    photometer->state = READY;

    const char *reply = take_reading(photometer, error);
    /* A steady or dim patch may have no flicker to follow. The next one may have. */
    if (reply && can_synchronize(photometer) && is_synchronization_failure(reply)) {
        photometer->state = SYNCHRONIZATION_SUSPENDED;
        if (!set_synchronization(photometer, false, error))
            return false;
        reply = take_reading(photometer, error);
    }
    if (!reply)
        return false;
    if (driver_parse_field(reply, 0) == TOO_DARK)
        return true;
    if (!check_status(photometer, reply, error))
        return false;
    double unit = driver_parse_field(reply, 1);
    double cd_m2 = unit == 0 || unit == 111 ? driver_parse_field(reply, 2) : NAN;
    return driver_set_result(photometer, cd_m2, measurement, error) &&
           (!photometer->is_color_requested || read_spectrum(photometer, measurement, error));
}

const Driver PR655_DRIVER = {
    .models = "pr655 pr670",
    .name = "Photo Research PR-655/670",
    .baud = 9600,
    .framing = SERIAL_8N1,
    .measures_color = true,
    .measure = measure_light,
    .disconnect = leave_remote_mode,
};
