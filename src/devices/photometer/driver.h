/* What the photometer drivers share. Private to this directory. */
#pragma once

#include "devices/photometer/measurement.h"
#include "devices/serial.h"

typedef struct Photometer Photometer;

typedef struct {
    const char *models; /* as --photometer takes them, separated by spaces */
    const char *name;
    int baud;
    SerialFraming framing;
    bool measures_color;
    /* Sets `fd`. Optional: by default, `port` is opened as a serial port. */
    bool (*connect)(Photometer *photometer, const char *port, GError **error);
    /* *measurement is MEASURED_TOO_DARK on entry. */
    bool (*measure)(Photometer *photometer, Measurement *measurement, GError **error);
    void (*disconnect)(Photometer *photometer); /* before `fd` is closed; optional */
} Driver;

extern const Driver MINOLTA_DRIVER, PR650_DRIVER, PR655_DRIVER, COLORCAL_DRIVER, SPOTREAD_DRIVER;

struct Photometer {
    const Driver *driver;
    int fd;
    GPid child; /* spotread's process */
    double refresh_hz;
    bool is_color_requested; /* of the present reading */
    int state;               /* the driver's own; initially 0 */
    Vector3 matrix_rows[3];  /* the ColorCAL's, from raw values to XYZ; zero until they are read */
    int wavelength_count;    /* the PR-655/670's; 0 until it is read */
    Spectrum *spectrum;
    GString *reply;
};

#define driver_fail(error, ...) fail_with_code(error, ERROR_DEVICE, __VA_ARGS__)

void driver_sleep_ms(int milliseconds);

/* Discards unread input, then writes. */
bool driver_send(Photometer *photometer, const char *command, GError **error);

/* Reads into `reply` until it ends with one of the NULL-terminated `terminators`, and returns that
 * one's index; otherwise SERIAL_TIMED_OUT or SERIAL_CLOSED. */
int driver_read_until(Photometer *photometer, const char *const *terminators, int timeout_s);

/* Reads the next line that is not empty, and returns it trimmed; NULL on timeout. */
const char *driver_read_line(Photometer *photometer, int timeout_s);

/* The number in a comma-separated field, counted from 0; NAN if there is none. */
double driver_parse_field(const char *reply, int index);

/* Sets the outcome to MEASURED if `cd_m2` is finite; otherwise fails, quoting the reply. */
bool driver_set_result(Photometer *photometer, double cd_m2, Measurement *measurement,
                       GError **error);

/* Likewise, with X and Z if color is requested. */
bool driver_set_xyz(Photometer *photometer, Vector3 xyz, Measurement *measurement, GError **error);

/* Reads `count` lines of "nm,value", and gives the measured luminance their color. */
bool driver_read_spectrum(Photometer *photometer, int count, Measurement *measurement,
                          GError **error);

bool driver_fail_reply(Photometer *photometer, GError **error);

/* Sets the outcome to MEASURE_NEEDS_USER, and returns true. */
bool driver_request_action(Measurement *measurement, const char *request);

typedef struct {
    int code;
    const char *description;
} StatusCode;

/* Fails with the code's description, from a table that ends with a NULL description. */
bool driver_fail_status(const StatusCode *table, int code, GError **error);
