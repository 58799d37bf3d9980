/* Reads the rig file's settings for gaze, markers and the scanner. Errors go to the document. */
#pragma once

#include "devices/gaze/config.h"
#include "devices/marker_sender.h"
#include "devices/scanner.h"
#include "formats/config.h"

/* Each takes the file's root. */
GazeConfig gaze_settings_parse(ConfigNode root);
MarkerConfig marker_settings_parse(ConfigNode root);
ScannerConfig scanner_settings_parse(ConfigNode root);

/* A serial port's `baud`. */
int serial_settings_parse_baud(ConfigNode mapping);
