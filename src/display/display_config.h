/* What display_open() is asked for. Text is NULL where the default applies. */
#pragma once

#include "display/display_mode.h"
#include "scene/output_format.h"

typedef enum { BACKEND_AUTO, BACKEND_X11, BACKEND_WAYLAND, BACKEND_KMS } BackendId;

/* A square for a photodiode: white during the stimulus and black otherwise. */
typedef struct {
    bool is_enabled;
    int left_px, top_px, size_px;
} PhotodiodePatch;

typedef struct {
    BackendId backend;
    const char *output;
    const char *monitor; /* replaces the name in the EDID */
    ModeRequest mode;    /* set under KMS; elsewhere the desktop's mode must match */
    int bits;            /* 8 or 10; 0 for the desktop's depth, or 8 without a desktop */
    bool instant_scan;   /* the whole picture appears at once */
    OutputFormat output_format;
    PhotodiodePatch patch;
    const char *trigger_port;
    int trigger_baud;
    const char *const *button_box_paths; /* evdev nodes; NULL-terminated, and never NULL */
} DisplayConfig;
