/* Fits a readout by L2-regularized multinomial logistic regression, with L-BFGS. */
#pragma once

#include "observer/samples.h"

typedef struct {
    double penalty;
    int evaluation_count; /* of the objective */
} LbfgsResult;

/* Minimizes the mean loss plus penalty / 2 times the sum of the squared weights, on the calling
 * thread. If `penalty` is NAN, five-fold cross-validation chooses it. */
LbfgsResult lbfgs_fit(Model *model, SampleInputs inputs, SampleSpan samples, double penalty);
