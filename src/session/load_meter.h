/* Finds the heaviest frames of resolved trials, and times them on a display without showing them.
 */
#pragma once

#include "session/trial_loader.h"

typedef struct {
    int64_t duration_ns; /* to build and draw it; 0 if no frame has been timed */
    const char *phase;   /* the protocol's string */
} HeaviestFrame;

typedef struct LoadMeter LoadMeter;

/* For the trials of one loader. Overwrites the display's textures. */
LoadMeter *load_meter_new(TrialLoader *loader, DisplayDevice *display);
void load_meter_free(LoadMeter *meter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LoadMeter, load_meter_free)

/* Call it at most once for each trial that the loader resolves. */
void load_meter_add_trial(LoadMeter *meter);

HeaviestFrame load_meter_get_heaviest(const LoadMeter *meter);
