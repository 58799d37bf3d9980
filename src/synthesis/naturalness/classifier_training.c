#include "synthesis/naturalness/classifier_training.h"

#include "base/progress.h"
#include "base/random_streams.h"

#include <math.h>
#include <string.h>

enum { BATCH_SIZE = 128 };

typedef struct {
    double initial_rate;
    double total_steps;
    int64_t step_count;
} CosineSchedule;

/* Data augmentation: mirrors each patch horizontally with a probability of 1/2. */
static void mirror_randomly(PatchArray patches, Random *random)
{
    for (Patch *patch = patches.data; patch < patches.data + patches.count; patch++) {
        if (random_below(random, 2) == 0)
            continue;
        Patch original = *patch;
        for (int i = 0; i < PATCH_AREA; i++)
            patch->pixels[i] = original.pixels[i ^ (PATCH_SIZE - 1)];
    }
}

static void train_plain_epoch(Classifier *classifier, PatchArray training, Random random)
{
    random_shuffle(&random, training.data, (size_t)training.count, sizeof(Patch));
    for (int first = 0; first < training.count; first += BATCH_SIZE) {
        classifier_compute_gradient(classifier, training.data + first,
                                    MIN(BATCH_SIZE, training.count - first));
        optimizer_step_sgd(&classifier->optimizer);
    }
}

static void train_adam_epoch(Classifier *classifier, PatchArray training, CosineSchedule *schedule,
                             Random random)
{
    random_shuffle(&random, training.data, (size_t)training.count, sizeof(Patch));
    mirror_randomly(training, &random);
    for (int first = 0; first < training.count; first += BATCH_SIZE) {
        classifier_compute_gradient(classifier, training.data + first,
                                    MIN(BATCH_SIZE, training.count - first));
        double phase = M_PI * (double)schedule->step_count / schedule->total_steps;
        classifier->optimizer.adam.settings.learning_rate =
            (float)(schedule->initial_rate * (1 + cos(phase)) / 2);
        schedule->step_count++;
        optimizer_step(&classifier->optimizer, schedule->step_count);
    }
}

bool classifier_train(ClassifierTrainResult *result, Classifier *classifier, PatchArray training,
                      PatchArray validation, ClassifierTrainOptions options, GError **error)
{
    if (!options.is_plain)
        classifier_init_highpass(classifier);
    float *parameters = classifier->optimizer.parameters;
    size_t parameter_bytes = classifier->layout.size * sizeof(float);
    g_autofree float *best_parameters = g_malloc0(parameter_bytes);
    CosineSchedule schedule = {
        .initial_rate = classifier->optimizer.adam.settings.learning_rate,
        .total_steps = ceil((double)training.count / BATCH_SIZE) * options.max_epochs,
    };
    Progress progress = progress_start("epochs", 0, options.max_epochs);
    *result = (ClassifierTrainResult){.validation_loss = INFINITY};
    while (result->epoch_count < options.max_epochs &&
           result->epoch_count - result->best_epoch < options.patience) {
        Random random =
            random_stream(options.seed, STREAM_EPOCH_ORDER, (uint64_t)result->epoch_count);
        if (options.is_plain)
            train_plain_epoch(classifier, training, random);
        else
            train_adam_epoch(classifier, training, &schedule, random);
        result->epoch_count++;
        double loss = classifier_predict(classifier, NULL, validation.data, validation.count);
        if (loss < result->validation_loss) {
            result->validation_loss = loss;
            result->best_epoch = result->epoch_count;
            memcpy(best_parameters, parameters, parameter_bytes);
        }
        g_autofree char *detail = g_strdup_printf("validation loss %.3f", loss);
        progress_report_now(&progress, result->epoch_count, detail);
    }
    if (result->best_epoch == 0)
        return fail(error, "the classifier's training diverged; use a --rate below %g",
                    schedule.initial_rate);
    result->elapsed_s = progress_get_elapsed_s(&progress);
    memcpy(parameters, best_parameters, parameter_bytes);
    return true;
}
