#include "devices/photometer/driver.h"

#include "base/clock.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

enum { MAX_REPLY_LENGTH = 65536, MAX_EMPTY_LINE_COUNT = 8 };

void driver_sleep_ms(int milliseconds)
{
    clock_sleep_until(clock_now_ns() + milliseconds * NS_PER_MS);
}

bool driver_send(Photometer *photometer, const char *command, GError **error)
{
    serial_discard_input(photometer->fd);
    return serial_write(photometer->fd, command, strlen(command), clock_now_ns() + 2 * NS_PER_S) ||
           driver_fail(error, "writing a command timed out or failed; check the cable");
}

int driver_read_until(Photometer *photometer, const char *const *terminators, int timeout_s)
{
    int64_t deadline_ns = clock_now_ns() + timeout_s * NS_PER_S;
    g_string_truncate(photometer->reply, 0);
    while (photometer->reply->len < MAX_REPLY_LENGTH) {
        int byte = serial_read_byte(photometer->fd, deadline_ns);
        if (byte < 0)
            return byte;
        /* Some USB adapters pass on the parity bit. */
        if (byte & 0x7F)
            g_string_append_c(photometer->reply, (char)(byte & 0x7F));
        for (int i = 0; terminators[i]; i++)
            if (g_str_has_suffix(photometer->reply->str, terminators[i]))
                return i;
    }
    return SERIAL_TIMED_OUT;
}

const char *driver_read_line(Photometer *photometer, int timeout_s)
{
    for (int i = 0; i < MAX_EMPTY_LINE_COUNT; i++) {
        if (driver_read_until(photometer, (const char *const[]){"\n", NULL}, timeout_s) < 0)
            return NULL;
        /* The ColorCAL's prompt precedes its next line. */
        char *line = g_strchomp(photometer->reply->str + strspn(photometer->reply->str, "\r> "));
        if (*line)
            return line;
    }
    return NULL;
}

double driver_parse_field(const char *reply, int index)
{
    g_auto(GStrv) fields = g_strsplit(reply, ",", -1);
    double value = 0;
    bool found =
        index < (int)g_strv_length(fields) && text_parse_number(g_strstrip(fields[index]), &value);
    return found ? value : NAN;
}

bool driver_fail_reply(Photometer *photometer, GError **error)
{
    g_autofree char *escaped = g_strescape(g_strstrip(photometer->reply->str), NULL);
    return driver_fail(
        error, "unexpected reply \"%.80s\"; check that --photometer names this model", escaped);
}

bool driver_set_result(Photometer *photometer, double cd_m2, Measurement *measurement,
                       GError **error)
{
    *measurement = (Measurement){.outcome = MEASURED, .light = light_from_luminance(cd_m2)};
    return isfinite(cd_m2) || driver_fail_reply(photometer, error);
}

bool driver_set_xyz(Photometer *photometer, Vector3 xyz, Measurement *measurement, GError **error)
{
    if (!photometer->is_color_requested)
        return driver_set_result(photometer, xyz.v[1], measurement, error);
    *measurement = (Measurement){.outcome = MEASURED, .light = light_from_xyz(xyz)};
    return light_has_chromaticity(measurement->light) || driver_fail_reply(photometer, error);
}

bool driver_read_spectrum(Photometer *photometer, int count, Measurement *measurement,
                          GError **error)
{
    Spectrum *spectrum = g_array_set_size(photometer->spectrum, 0);
    for (int i = 0; i < count; i++) {
        const char *line = driver_read_line(photometer, 5);
        if (!line)
            return driver_fail(error, "the spectrum ended after %d of %d lines", i, count);
        SpectrumSample sample = {.nm = driver_parse_field(line, 0),
                                 .radiance = driver_parse_field(line, 1)};
        if (isnan(sample.nm) || isnan(sample.radiance))
            return driver_fail_reply(photometer, error);
        g_array_append_val(spectrum, sample);
    }
    if (!spectrum_is_complete(spectrum))
        return driver_fail(error, "the spectrum's wavelengths are out of order or incomplete");
    /* The luminance is in a known unit, whether the values are per nanometer or per step. */
    measurement->light =
        light_scale_to_luminance(spectrum_integrate(spectrum), light_get_cd_m2(measurement->light));
    measurement->spectrum = spectrum;
    return true;
}

bool driver_request_action(Measurement *measurement, const char *request)
{
    *measurement = (Measurement){
        .outcome = MEASURE_NEEDS_USER, .light = light_from_luminance(NAN), .request = request};
    return true;
}

bool driver_fail_status(const StatusCode *table, int code, GError **error)
{
    while (table->description && table->code != code)
        table++;
    return driver_fail(error, "error %d: %s", code,
                       table->description ? table->description : "see its manual");
}
