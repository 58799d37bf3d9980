/* Fits a log-Gabor to a patch's amplitude spectrum, and scores a Gabor there for comparison. */
#pragma once

#include "ica/gabor.h"
#include "ica/patch_spectrum.h"

/* amplitude exp(-ln²(f/frequency)/(2 ln² ratio)) exp(-(angle - theta)²/(2 sigma_theta²)) */
typedef struct {
    double amplitude, frequency, ratio, theta, sigma_theta;
} LogGabor;

typedef struct {
    LogGabor log_gabor;
    double log_gabor_r2, gabor_r2; /* 1 - the residuals' sum of squares over the spectrum's */
} SpectrumFit;

/* What depends only on the patches' size. Threads may share it. */
typedef struct LogGaborPlan LogGaborPlan;

LogGaborPlan *log_gabor_plan_new(int size);
void log_gabor_plan_free(LogGaborPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LogGaborPlan, log_gabor_plan_free)

/* The patch's largest magnitude must be 1. */
SpectrumFit log_gabor_fit_spectrum(const float *patch, const Gabor *gabor,
                                   const LogGaborPlan *plan);
