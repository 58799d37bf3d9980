#include "observer/ensemble.h"

#include "base/random_streams.h"
#include "observer/model_training.h"

/* Each member omits its own part of the samples, on which SGD stops early. */
static constexpr double OMITTED_FRACTION = 0.125;

/* Less than that of `model fit`: the mean of the members smooths out a noisy stop. */
enum { PATIENCE = 4 };

static Model *fit_member(const FitInputs *inputs, SampleSpan all, const FitResult *stored,
                         int member, uint64_t seed)
{
    /* Rotated, so that the omitted part comes last. */
    int start = samples_find_split(all, (double)member / ENSEMBLE_SIZE);
    g_autofree TrainingSample *rotated = g_new(TrainingSample, (size_t)all.count);
    for (int i = 0; i < all.count; i++)
        rotated[i] = all.data[(start + i) % all.count];
    SampleSpan samples = {.data = rotated, .count = all.count};
    int training_count = samples_find_split(samples, 1 - OMITTED_FRACTION);
    if (stored->method == FIT_METHOD_LBFGS)
        samples.count = training_count;

    uint64_t member_seed = random_derive_seed(seed, STREAM_ENSEMBLE_MEMBER, (uint64_t)member);
    TrainingOptions options = {
        .method = stored->method,
        .sgd = {.learning_rate = (float)stored->learning_rate,
                .cnn = cnn_training_fill_defaults(stored->cnn),
                .max_epochs = stored->epoch_count,
                .patience = PATIENCE,
                .seed = member_seed},
        .initial_seed = member_seed,
        .penalty = stored->penalty,
    };
    FitResult unused = {};
    return model_train(&unused, inputs, samples, training_count, &options);
}

bool ensemble_fit(Ensemble *ensemble, const FitDataset *dataset, const FitResult *stored,
                  const PretrainedNetwork *network, size_t buffer_bytes, uint64_t seed,
                  GError **error)
{
    g_autoptr(FitInputs) inputs =
        fit_inputs_new(stored->kind, &stored->task, network, dataset->images, buffer_bytes);
    g_auto(Ensemble) trained = {};
#pragma omp parallel for schedule(dynamic)
    for (int member = 0; member < ENSEMBLE_SIZE; member++)
        trained.members[member] = fit_member(inputs, dataset->all, stored, member, seed);
    for (int member = 0; member < ENSEMBLE_SIZE; member++) {
        if (!trained.members[member])
            return fail(error,
                        "a new fit of %s diverged; run 'tachisto model fit' with a lower --rate",
                        model_kind_get_name(stored->kind));
        ensemble->members[member] = fit_inputs_restore_model(inputs, trained.members[member]);
    }
    return true;
}

void ensemble_clear(Ensemble *ensemble)
{
    for (int member = 0; member < ENSEMBLE_SIZE; member++)
        g_clear_pointer(&ensemble->members[member], model_free);
}
