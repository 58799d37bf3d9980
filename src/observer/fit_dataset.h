/* The data that models are fitted to: responses to images, split 80 : 10 : 10 by image. An image
 * that is shown in over 2% of the trials, such as a blank, is in every part. */
#pragma once

#include "observer/samples.h"
#include "observer/trial_selection.h"
#include "store/study.h"

enum { FIT_MIN_TRIALS = 200, FIT_MAX_TRIALS = 200000 };

typedef struct {
    TrialCriteria criteria;      /* the trials come from its log, or else from the study */
    const char *image_directory; /* to search instead of the study's images; or NULL */
    const char *set_name;        /* a stimulus set whose targets replace the responses; or NULL */
    int scale_count;             /* of the filter bank; 0 for the default */
    ModelKindSet models;         /* that will be fitted */
    uint64_t seed;               /* of the split */
} FitSource;

typedef enum { FIT_DATA_REAL, FIT_DATA_SIMULATED, FIT_DATA_TRUTH } FitDataKind;

/* As it is stored. */
const char *fit_data_kind_get_name(FitDataKind kind);

typedef struct {
    ObserverTask task;
    char *subject; /* an observer's code, or a set's name */
    FitDataKind kind;
    char *source_name;                     /* "study", or the log's file name */
    ImageList images;                      /* each distinct one */
    SampleSpan all;                        /* in random order of images */
    SampleSpan training, validation, test; /* consecutive parts of `all` */

    /* Private. */
    GArray *trials; /* the origin of each sample */
} FitDataset;

/* Fails if the observer has withdrawn, if there are too few trials, images or responses, or past a
 * limit. */
FitDataset *fit_dataset_load(Study *study, const FitSource *source, GError **error);

/* The data of the observer's latest fits, with their split, and with the task of the last of
 * `models` that has a fit. `image_directory` is as in FitSource. */
FitDataset *fit_dataset_load_stored(Study *study, const char *observer, const char *image_directory,
                                    const ModelKindSet *models, GError **error);

/* Records the trials and their split, and returns the id for fits_add. */
int64_t fit_dataset_store(Study *study, const FitDataset *dataset);

void fit_dataset_free(FitDataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FitDataset, fit_dataset_free)
