/* Photometers on a serial port, and Argyll's spotread. One thread at a time may use one. */
#pragma once

#include "base/error.h"
#include "devices/photometer/measurement.h"

#define PHOTOMETER_MODELS "ls100, ls110, pr650, pr655, pr670, colorcal, spotread"

typedef struct Photometer Photometer;

/* Opens the port or starts the program, and sends nothing to the photometer yet. For spotread,
 * `port` holds further arguments, or is NULL. */
Photometer *photometer_open(const char *model, const char *port, GError **error);
void photometer_close(Photometer *photometer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Photometer, photometer_close)

/* Blocks for a reading: 30 s or more in the dark, but never indefinitely. The first one also sets
 * the photometer up, for a display that flickers at `refresh_hz`, and must be of white.
 * `with_color` also reads XYZ or the spectrum, if the instrument measures color. */
bool photometer_measure(Photometer *photometer, double refresh_hz, bool with_color,
                        Measurement *measurement, GError **error);

const char *photometer_get_name(const Photometer *photometer);
bool photometer_measures_color(const Photometer *photometer);
