/* Takes readings of test patches, from a photometer or as the user types them. The patch
 * is redrawn on every refresh meanwhile, by the same path as a trial. */
#pragma once

#include "devices/photometer/photometer.h"
#include "display/display.h"
#include "rig/rig_file.h"

typedef struct {
    const char *model; /* one of PHOTOMETER_MODELS, or "typed" */
    const char *port;
    bool foot_lamberts; /* the unit of typed readings */
    double settle_s;    /* from a patch's onset to its reading */
    bool skip_intro;    /* the photometer is already aimed */
} LuminanceSamplerConfig;

typedef struct {
    DisplayDevice *display;
    Photometer *photometer; /* NULL for typed readings */
    LuminanceSamplerConfig config;
    bool stdin_closed;
} LuminanceSampler;

typedef enum {
    PATCH_DRIVE_LEVEL,        /* uniform; bypasses the gamma table and dithering */
    PATCH_LUMINANCE,          /* uniform, through the gamma table */
    PATCH_HORIZONTAL_GRATING, /* one-pixel black and white stripes */
    PATCH_VERTICAL_GRATING,
} PatchKind;

/* A square of a third of the screen's height, on mean gray. */
typedef struct {
    PatchKind kind;
    Vector3 levels;  /* of a uniform patch: each gun's, from 0 to 1 */
    int column, row; /* from -1 to 1 in a 3x3 grid; 0 is the center */
    Eye eye;         /* of PATCH_LUMINANCE; the other eye's square is black */
    bool dither;
    bool with_color; /* also reads XYZ or the spectrum, if the instrument can */
} TestPatch;

typedef enum { SAMPLE_FAILED, SAMPLE_TAKEN, SAMPLE_UNDO } SampleStatus;

/* Opens the photometer and the display, has the user aim, and discards a first reading of white,
 * which some photometers need. */
LuminanceSampler *luminance_sampler_open(const LuminanceSamplerConfig *config, const Rig *rig,
                                         GError **error);
void luminance_sampler_close(LuminanceSampler *sampler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LuminanceSampler, luminance_sampler_close)

const char *luminance_sampler_get_instrument(const LuminanceSampler *sampler);

bool luminance_sampler_measures_color(const LuminanceSampler *sampler);

/* Shows the patch and an instruction until Space. Fails with ERROR_CANCELED on Escape. */
bool luminance_sampler_prompt(LuminanceSampler *sampler, const TestPatch *patch,
                              const char *instruction, GError **error);

/* Sets *measurement, whose light is NAN if the patch is below the photometer's range. `label` is
 * shown for typed readings. Fails if the user cancels, or if the display's state changed meanwhile.
 */
SampleStatus luminance_sampler_read(LuminanceSampler *sampler, const TestPatch *patch,
                                    const char *label, Measurement *measurement, GError **error);
