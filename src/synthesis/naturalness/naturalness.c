#include "synthesis/naturalness/naturalness.h"

#include "store/naturalness.h"
#include "synthesis/naturalness/classifier_training.h"

enum { MAX_EXAMPLES_PER_CLASS = 12 };

static ClassifierScores score_classifier(Classifier *classifier, PatchArray patches)
{
    g_autofree int *predicted = g_new(int, (size_t)patches.count);
    classifier_predict(classifier, predicted, patches.data, patches.count);
    int counts[PATCH_CLASS_COUNT][PATCH_CLASS_COUNT] = {};
    int correct_count = 0;
    for (int i = 0; i < patches.count; i++) {
        counts[patches.data[i].label][predicted[i]]++;
        correct_count += predicted[i] == patches.data[i].label;
    }
    ClassifierScores scores = {.patch_count = patches.count,
                               .accuracy = (double)correct_count / patches.count};
    for (int actual = 0; actual < PATCH_CLASS_COUNT; actual++)
        for (int label = 0; label < PATCH_CLASS_COUNT; label++)
            scores.confusion[actual][label] =
                (double)counts[actual][label] * PATCH_CLASS_COUNT / patches.count;
    return scores;
}

/* [example][class][16][16]: the first quadrant of each of the first test images. */
static GBytes *select_examples(PatchArray test)
{
    enum { PATCHES_PER_GROUP = 2 * PATCH_CLASS_COUNT };
    GByteArray *pixels = g_byte_array_new();
    int example_count = MIN(test.count / PATCHES_PER_GROUP, MAX_EXAMPLES_PER_CLASS);
    for (int example = 0; example < example_count; example++)
        for (int label = 0; label < PATCH_CLASS_COUNT; label++)
            g_byte_array_append(pixels, test.data[example * PATCHES_PER_GROUP + label].pixels,
                                PATCH_AREA);
    return g_byte_array_free_to_bytes(pixels);
}

bool naturalness_run_test(NaturalnessResult *result, Study *study,
                          const NaturalnessOptions *options, GError **error)
{
    g_autoptr(PatchDataset) dataset = patch_dataset_new(study, &options->dataset, error);
    if (!dataset)
        return false;
    uint64_t seed = options->dataset.seed;
    g_autoptr(Classifier) classifier =
        classifier_new(options->precision, (float)options->learning_rate, seed);
    ClassifierTrainOptions train_options = {.max_epochs = options->max_epochs,
                                            .patience = options->patience,
                                            .is_plain = options->is_plain,
                                            .seed = seed};
    ClassifierTrainResult training;
    if (!classifier_train(&training, classifier, dataset->training, dataset->validation,
                          train_options, error))
        return false;
    *result = (NaturalnessResult){
        .set_name = options->dataset.set_name,
        .seed = seed,
        .is_plain = options->is_plain,
        .training_patch_count = dataset->training.count,
        .epoch_count = training.epoch_count,
        .best_epoch = training.best_epoch,
        .learning_rate = options->learning_rate,
        .validation_loss = training.validation_loss,
        .seconds_per_epoch = training.elapsed_s / training.epoch_count,
        .texture_error = dataset->mean_control_errors[CONTROL_TEXTURE],
        .spectrum_error = dataset->mean_control_errors[CONTROL_SPECTRUM],
        .test = score_classifier(classifier, dataset->test),
        .validation = score_classifier(classifier, dataset->validation),
    };
    g_autoptr(json_t) stored = naturalness_result_to_json(result);
    g_autoptr(GBytes) examples = select_examples(dataset->test);
    naturalness_add(study, result->set_name, stored, examples);
    return study_check_error(study, error);
}
