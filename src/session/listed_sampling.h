/* The stimuli of a session that has `weights` or `order: sequential`. protocol/pool.h samples those
 * of any other. */
#pragma once

#include "protocol/pool.h"
#include "session/stimulus_source.h"

/* A new array of int64_t, in the order of the trials. Adds images to the sampler's exposures. */
GArray *listed_sampling_draw(const StimulusSource *source, Sampler *sampler, GError **error);
