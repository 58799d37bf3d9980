/* The training loop of `gan train`, with checkpoints. */
#pragma once

#include "synthesis/gan/gan.h"
#include "synthesis/gan/history.h"

typedef struct {
    const char *images_path; /* as for image_dataset_read */
    const char *output_path;
    int total_cycles;        /* or -1 for the method's default */
    int checkpoint_interval; /* in cycles, or -1 likewise */
    bool force;              /* start again, and overwrite the output files */

    /* A resumed run keeps its own value of each of these that is unspecified. */
    bool has_method;
    GanMethod method;
    int width;            /* or -1 */
    bool color;           /* or false */
    int64_t seed;         /* or -1 */
    double learning_rate; /* or NAN */
    bool has_precision;
    Precision precision;
} GanTrainOptions;

typedef struct {
    GanSettings settings;
    int64_t cycle_count;         /* including those of earlier runs */
    double wasserstein_distance; /* at the last checkpoint */
    double seconds_per_cycle;    /* not finite if no cycle was left to run */
    GArray *history;
} GanTrainResult;

/* Writes the generator to `output_path`, and beside it NAME.png with samples and NAME.checkpoint.
 * If the checkpoint exists, training resumes from it. Fails with ERROR_CONFLICT if it belongs to
 * other settings or images, and with ERROR_CANCELED, after saving, on SIGINT or SIGTERM. */
bool gan_train(GanTrainResult *result, const GanTrainOptions *options, GError **error);

void gan_train_result_clear(GanTrainResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GanTrainResult, gan_train_result_clear)
