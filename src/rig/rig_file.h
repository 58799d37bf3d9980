/* The rig file: the settings of a lab's hardware. docs/rig.md describes it. Text is NULL
 * where the file has no value, and belongs to the Rig. */
#pragma once

#include "devices/audio/player.h"
#include "devices/gaze/config.h"
#include "devices/marker_sender.h"
#include "devices/scanner.h"
#include "display/physical_display.h"
#include "formats/config.h"

enum { RIG_MAX_BUTTON_BOXES = 8 };

typedef struct {
    const char *port;
    int baud;
} SerialSettings;

typedef struct {
    char *text; /* the whole file */
    BackendId backend;
    const char *output, *monitor;
    ModeRequest mode;
    double width_mm, height_mm, distance_mm; /* 0 if unstated */
    double refresh_hz;                       /* the required rate; 0 if unstated */
    int bits;                                /* 0 for the desktop's depth */
    bool instant_scan;                       /* the whole picture appears at once */
    OutputFormat output_format;
    double warm_up_min;
    double calibration_life_days;
    bool patch; /* for a photodiode: white during the stimulus, black otherwise */
    int patch_x, patch_y, patch_size; /* pixels, from the top left */
    SerialSettings photodiode;
    MarkerConfig markers;
    GazeConfig gaze;
    ScannerConfig scanner;
    const char *button_boxes[RIG_MAX_BUTTON_BOXES + 1]; /* evdev paths, NULL-terminated */
    AudioConfig audio;
    bool has_audio; /* otherwise `audio` is ALSA's default device */
    const char *photometer, *photometer_port;
    ConfigDocument *settings;
} Rig;

/* The path of rig.yaml in the study's directory or else in the user's ~/.config/tachisto; NULL if
 * neither exists. The caller frees it. */
char *rig_find_file(const char *study_directory);

/* Reads `path` or, if that is NULL, that file. Without one the result holds the defaults. */
Rig *rig_load(const char *path, const char *study_directory, GError **error);
void rig_free(Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

/* display_open() with the rig's settings. `rig` must outlive the display. */
DisplayDevice *rig_open_display(const Rig *rig, GError **error);
