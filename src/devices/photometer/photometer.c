#include "devices/photometer/photometer.h"

#include "devices/photometer/driver.h"

#include <math.h>
#include <unistd.h>

static const Driver *find_driver(const char *model)
{
    const Driver *const drivers[] = {&MINOLTA_DRIVER, &PR650_DRIVER, &PR655_DRIVER,
                                     &COLORCAL_DRIVER, &SPOTREAD_DRIVER};
    g_autoptr(GString) normalized = g_string_ascii_down(g_string_new(model));
    g_string_replace(normalized, "-", "", 0);
    for (size_t i = 0; i < G_N_ELEMENTS(drivers); i++) {
        g_auto(GStrv) models = g_strsplit(drivers[i]->models, " ", -1);
        if (g_strv_contains((const char *const *)models, normalized->str))
            return drivers[i];
    }
    return NULL;
}

static bool open_serial_port(Photometer *photometer, const char *port, GError **error)
{
    const Driver *driver = photometer->driver;
    if (!port)
        return fail_usage(error,
                          "missing option: --port, the %s's serial port, such as /dev/ttyUSB0",
                          driver->name);
    photometer->fd = serial_open(port, driver->baud, driver->framing, error);
    return photometer->fd >= 0;
}

Photometer *photometer_open(const char *model, const char *port, GError **error)
{
    const Driver *driver = find_driver(model);
    if (!driver) {
        fail_usage(error,
                   "unknown photometer '%s'; the choices are " PHOTOMETER_MODELS " and typed",
                   model);
        return NULL;
    }
    g_autoptr(Photometer) photometer = g_new(Photometer, 1);
    *photometer = (Photometer){
        .driver = driver, .fd = -1, .spectrum = spectrum_new(), .reply = g_string_new(NULL)};
    bool is_connected = driver->connect ? driver->connect(photometer, port, error)
                                        : open_serial_port(photometer, port, error);
    return is_connected ? g_steal_pointer(&photometer) : NULL;
}

void photometer_close(Photometer *photometer)
{
    if (!photometer)
        return;
    if (photometer->fd >= 0) {
        if (photometer->driver->disconnect)
            photometer->driver->disconnect(photometer);
        close(photometer->fd);
    }
    g_string_free(photometer->reply, true);
    g_array_unref(photometer->spectrum);
    g_free(photometer);
}

bool photometer_measure(Photometer *photometer, double refresh_hz, bool with_color,
                        Measurement *measurement, GError **error)
{
    photometer->refresh_hz = refresh_hz;
    photometer->is_color_requested = with_color;
    *measurement = (Measurement){.outcome = MEASURED_TOO_DARK, .light = light_from_luminance(NAN)};
    if (photometer->driver->measure(photometer, measurement, error))
        return true;
    g_prefix_error(error, "%s: ", photometer->driver->name);
    return false;
}

const char *photometer_get_name(const Photometer *photometer)
{
    return photometer->driver->name;
}

bool photometer_measures_color(const Photometer *photometer)
{
    return photometer->driver->measures_color;
}
