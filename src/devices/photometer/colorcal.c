/* Cambridge Research Systems ColorCAL MkII, on its USB serial port. */
#include "devices/photometer/driver.h"

#include <math.h>

enum { UNINITIALIZED, ASKED_TO_COVER, READY };
enum { FIRST_BUILD_ZEROED_AT_FACTORY = 877, NEGATIVE_OFFSET = 50000, MAX_ATTEMPT_COUNT = 3 };

static constexpr double MAX_COVERED_CD_M2 = 3;

/* "OK00" and exactly `value_count` numbers. */
static bool is_complete_reply(const char *reply, int value_count)
{
    int comma_count = 0;
    for (const char *character = reply; *character; character++)
        comma_count += *character == ',';
    for (int i = 1; i <= value_count; i++)
        if (isnan(driver_parse_field(reply, i)))
            return false;
    return g_str_has_prefix(reply, "OK00") && (value_count == 0 || comma_count == value_count);
}

/* The reply, with `value_count` numbers, or with any fields if that is 0. The ColorCAL occasionally
 * garbles a reply, so the command is resent. */
static const char *run_command(Photometer *photometer, const char *command, int value_count,
                               GError **error)
{
    for (int i = 0; i < MAX_ATTEMPT_COUNT; i++) {
        /* Let the rest of a garbled reply arrive, so that it is discarded. */
        if (i > 0)
            driver_sleep_ms(100);
        if (!driver_send(photometer, command, error))
            return NULL;
        const char *reply = driver_read_line(photometer, 5);
        if (!reply) {
            driver_fail(error, "no reply; check the cable, and that --port names it");
            return NULL;
        }
        if (g_str_has_prefix(reply, "ER11")) {
            driver_fail(error, "too much light for a zero calibration; cover the sensor fully");
            return NULL;
        }
        if (is_complete_reply(reply, value_count))
            return reply;
    }
    driver_fail_reply(photometer, error);
    return NULL;
}

/* Readings are raw. Each row of the photometer's own matrix converts them to X, Y or Z. */
static bool read_matrix_row(Photometer *photometer, int row, GError **error)
{
    if (!vector3_equals(photometer->matrix_rows[row], (Vector3){}))
        return true;
    g_autofree char *command = g_strdup_printf("r%02d\r\n", row + 1);
    const char *reply = run_command(photometer, command, 3, error);
    if (!reply)
        return false;
    for (int i = 0; i < 3; i++) {
        double code = driver_parse_field(reply, i + 1);
        photometer->matrix_rows[row].v[i] =
            (code < NEGATIVE_OFFSET ? code : NEGATIVE_OFFSET - code) / 10000;
    }
    return true;
}

static bool take_reading(Photometer *photometer, Measurement *measurement, GError **error)
{
    if (photometer->is_color_requested &&
        !(read_matrix_row(photometer, 0, error) && read_matrix_row(photometer, 2, error)))
        return false;
    const char *reply = run_command(photometer, "MES\r\n", 3, error);
    if (!reply)
        return false;
    Vector3 raw;
    for (int i = 0; i < 3; i++)
        raw.v[i] = driver_parse_field(reply, i + 1);
    Vector3 xyz;
    for (int i = 0; i < 3; i++)
        xyz.v[i] = vector3_dot(photometer->matrix_rows[i], raw);
    return driver_set_xyz(photometer, xyz, measurement, error);
}

static bool calibrate_zero(Photometer *photometer, Measurement *measurement, GError **error)
{
    if (!run_command(photometer, "UZC\r\n", 0, error) ||
        !take_reading(photometer, measurement, error))
        return false;
    double cd_m2 = light_get_cd_m2(measurement->light);
    if (cd_m2 > MAX_COVERED_CD_M2)
        return driver_fail(error, "it reads %.1f cd/m² while covered", cd_m2);
    return driver_request_action(measurement, "Uncover the ColorCAL, and aim it at the patch.");
}

static bool measure_light(Photometer *photometer, Measurement *measurement, GError **error)
{
    if (photometer->state == UNINITIALIZED) {
        const char *identity = run_command(photometer, "IDR\r\n", 0, error);
        if (!identity)
            return false;
        bool is_zeroed = driver_parse_field(identity, 5) >= FIRST_BUILD_ZEROED_AT_FACTORY;
        if (!read_matrix_row(photometer, 1, error))
            return false;
        photometer->state = is_zeroed ? READY : ASKED_TO_COVER;
        if (!is_zeroed)
            return driver_request_action(measurement,
                                         "This ColorCAL must be zeroed. Cover its sensor.");
    }
    if (photometer->state == ASKED_TO_COVER) {
        photometer->state = READY;
        return calibrate_zero(photometer, measurement, error);
    }
    return take_reading(photometer, measurement, error);
}

const Driver COLORCAL_DRIVER = {
    .models = "colorcal",
    .name = "ColorCAL MkII",
    .baud = 115200,
    .framing = SERIAL_8N1,
    .measures_color = true,
    .measure = measure_light,
};
