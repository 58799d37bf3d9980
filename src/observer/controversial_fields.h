/* How a stimulus of `stimuli optimize --controversial` is marked, and what it records. */
#pragma once

/* The value of OPTIMIZED_FOR_FIELD. */
static constexpr char CONTROVERSIAL_MARKER[] = "controversial";

/* The two models that it was optimized to separate, as in "energy / cnn". */
static constexpr char MODEL_PAIR_FIELD[] = "model_pair";

/* JSON text, {"model": {"response": probability, ...}, ...}, for every model of the set. */
static constexpr char PREDICTIONS_FIELD[] = "predictions";
