/* What is known of a display once it is open. */
#pragma once

#include "base/json.h"
#include "display/display_mode.h"
#include "display/output_properties.h"
#include "display/timing/vsync.h"
#include "input/key_set.h"
#include "scene/output_format.h"

/* The display owns everything that this points to. */
typedef struct {
    const char *backend;   /* "x11", "wayland", "kms" or "virtual" */
    const char *output;    /* the connector, such as "DP-1" */
    const char *monitor;   /* a calibration belongs to this and to the mode */
    const char *mode_name; /* display_mode_format() of `mode` */
    const char *renderer;  /* GL_RENDERER */
    DisplayMode mode;
    int width_px, height_px;    /* of the framebuffer */
    int bits;                   /* of each channel of the framebuffer */
    double width_mm, height_mm; /* as the monitor reports them; 0 if it does not */
    int64_t scan_ns;            /* from the first line to the last; 0 if all appear at once */
    bool scan_is_assumed;       /* the mode's timings could not be read */
    OutputFormat output_format;
    VsyncCalibration vsync;
    OutputProperties properties;

    /* X11 only. */
    bool composited; /* a compositing manager is running */
    bool is_xwayland;
    bool transformed;               /* the output scales or rotates the framebuffer */
    int other_output_count;         /* other active outputs of the X screen */
    const char *overlapping_output; /* one of those that shows part of the window, or NULL */

    bool was_asleep;        /* the monitor had no signal until the display was opened */
    int gamma_entries;      /* of the hardware table; 0 if there is none, -1 if it cannot be read */
    bool gamma_is_linear;   /* it reads back as the identity */
    bool gamma_replaced;    /* it was not the identity, and will be restored */
    int kernel_key_devices; /* keyboards and button boxes with kernel timestamps */
    const KeySet *supported_keys; /* NULL for all */
    bool real_time, memory_locked;
} DisplayInfo;

/* The size in which scenes are laid out: that of one eye's view. */
ViewSize display_get_view_size(const DisplayInfo *info);

/* Fails unless `key`, a Linux input code, can be delivered as a response. */
bool display_check_key(const DisplayInfo *info, int key, GError **error);

/* A new object with the keys that are stored for each run. */
json_t *display_info_to_json(const DisplayInfo *info);
