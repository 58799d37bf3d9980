/* Takes one trial of a session from its stimulus to what the display will show:
 *
 *     trial_loader_begin, or trial_loader_restore
 *     trial_loader_list_levels and protocol_set_level, if a procedure sets the level
 *     trial_loader_resolve
 *     trial_loader_describe and trial_loader_upload, if it is to be shown
 */
#pragma once

#include "display/display.h"
#include "protocol/resolver.h"
#include "session/pool_cache.h"
#include "store/run_log.h"

typedef struct {
    StimulusSource *source;
    PoolCache *pools;
    const DisplayModel *display;
    bool is_format_2;         /* see ResolverConfig */
    bool allows_missing_sets; /* a blank image stands for those of a set that the study lacks */
    const Image *placeholder; /* in place of that blank image; may be NULL */
} TrialLoaderConfig;

typedef struct TrialLoader TrialLoader;

/* What the configuration points to must outlive the loader. */
TrialLoader *trial_loader_new(const TrialLoaderConfig *config);
void trial_loader_free(TrialLoader *loader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrialLoader, trial_loader_free)

StimulusSource *trial_loader_get_source(const TrialLoader *loader);
const Resolver *trial_loader_get_resolver(const TrialLoader *loader);

/* What a trial starts from. All is borrowed until the next trial begins. */
typedef struct {
    const Stimulus *stimulus;
    int64_t stimulus_id;
    VariableDraw draw; /* its seed is that of the random images too */
    /* An object of texts, or NULL. They override columns and variables, and are logged. */
    const json_t *fields;
    int observer_number; /* for the keys */

    /* For trial_loader_restore: what was drawn before. */
    const json_t *variables;
    const TrialImage *images;
    int image_count;
} TrialInputs;

/* Sets the protocol's fields, and draws the variables. */
bool trial_loader_begin(TrialLoader *loader, const TrialInputs *inputs, GError **error);

/* The same, but with the variables and the random images of an earlier trial. */
bool trial_loader_restore(TrialLoader *loader, const TrialInputs *inputs, GError **error);

/* As showable_list_levels, but also where a random image must have the level in one of its columns.
 */
bool trial_loader_list_levels(TrialLoader *loader, const Procedure *procedure, GArray **levels,
                              GError **error);

/* `seed` is that of jitter, jiggle, noise and dither. The result is valid until the next call. */
const Resolver *trial_loader_resolve(TrialLoader *loader, uint64_t seed, ResolveMode mode,
                                     GError **error);

/* Sets the random images, jittered durations and any computed level in `metadata`. Returns a new
 * object for its variables, or NULL: the protocol's, and the values shown for settings that were
 * rounded. */
json_t *trial_loader_describe(const TrialLoader *loader, TrialMetadata *metadata);

/* Puts the resolved trial's textures on the display, always the same one. The next trial gets other
 * slots, so that this one's last frame can stay up while that is loaded. */
void trial_loader_upload(TrialLoader *loader, DisplayDevice *display);

/* Gives up the TRIAL_MAX_TEXTURES slots of the trial that was uploaded last, and returns the first.
 */
int trial_loader_release_idle_slots(TrialLoader *loader);

/* The background of screens between trials. */
Rgb trial_loader_get_resting_background(const TrialLoader *loader);
