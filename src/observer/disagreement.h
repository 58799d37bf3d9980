/* Finds images on which two models disagree, by gradient ascent on the mutual information between
 * the model and its response: the entropy of their mean prediction, less their mean entropy. */
#pragma once

#include "observer/ensemble.h"

enum { DISAGREEMENT_MAX_BATCH_SIZE = 8 };

/* The probability of each response. */
typedef float Prediction[MODEL_MAX_RESPONSES];

typedef struct {
    const Ensemble *ensembles[2];

    /* Half of each ensemble is used, from this member on, cyclically. */
    int first_member;
    float learning_rate; /* of Adam, in units of contrast */
} DisagreementOptions;

/* Each row of `images` is an image's contrasts, which stay from -1 to 1. Both take up to
 * DISAGREEMENT_MAX_BATCH_SIZE rows, and run on the calling thread. */
void disagreement_maximize(Matrix images, const DisagreementOptions *options);

/* The mean prediction of the members that the images were not optimized for. An image exploits the
 * estimation error of the others, whose predictions are therefore confident and often wrong. */
void disagreement_predict(Prediction *predictions, Matrix images, const Ensemble *ensemble,
                          const DisagreementOptions *options);

/* In bits, from 0 to 1. */
double disagreement_compute_information(const Prediction first, const Prediction second,
                                        int response_count);
