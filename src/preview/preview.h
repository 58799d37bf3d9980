/* A protocol with example trials of each of its distinct sessions, resolved for the rig's virtual
 * display. It reads image sets from the study if there is one, and writes nothing. */
#pragma once

#include "display/view_layout.h"
#include "preview/example_trial.h"
#include "rig/rig_file.h"

enum { PREVIEW_MAX_TRIALS = 100 };

typedef struct {
    const char *protocol_path, *study_directory;
    const char *rig_path;           /* NULL for the default */
    const char *session;            /* NULL for all */
    const char *const *assignments; /* "field=value"; NULL-terminated */
    int trial_count;                /* of each session; 0 for the default */
    double refresh_hz;              /* NAN for the rig's */
    uint64_t seed;
} PreviewOptions;

typedef struct {
    SessionSpec spec;
    bool is_used; /* false for a kind of trial that no session of the protocol has */
    ExampleSource *examples;
    PixelRect crop; /* centered in the view, and contains all that the examples show */
} PreviewSession;

typedef struct {
    Protocol *protocol;
    Rig *rig;
    DisplayModel display;
    GPtrArray *sessions; /* PreviewSession; at least one */

    /* Private. */
    Study *study, *memory_study;
    json_t *assignments;
} Preview;

/* Fails if any example cannot be shown. */
Preview *preview_open(const PreviewOptions *options, GError **error);
void preview_free(Preview *preview);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Preview, preview_free)

/* Resolves an example, and uploads its textures. */
bool preview_load_trial(const PreviewSession *session, int index, DisplayDevice *display,
                        ExampleTrial *trial, GError **error);

/* 2 on a stereo rig, and otherwise 1. */
int preview_count_views(const Preview *preview);

/* A framebuffer with those views side by side, whatever the rig's stereo mode and encoding. */
FramebufferConfig preview_get_framebuffer(const Preview *preview, int bits);
