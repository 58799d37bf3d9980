/* The `purpose` strings of base/random.h. They are hashed into seeds, so their values are part of
 * the stored format: changing one changes plans, resumed sessions, replays and generated pixels.
 * Names that come from data (observers, tracks, items, models, ICA run groups) are hashed too. */
#pragma once

/* Sessions and trials */
static constexpr char STREAM_SESSION_PLAN[] = "plan";
static constexpr char STREAM_SLOT[] = "slot";
static constexpr char STREAM_TRIAL[] = "trial";
static constexpr char STREAM_MAKEUP_TRIAL[] = "make-up";
static constexpr char STREAM_BLOCK_ORDER[] = "blocks";
static constexpr char STREAM_RUN_LIMITS[] = "runs";
static constexpr char STREAM_TRACK_INTERLEAVING[] = "interleaving";
static constexpr char STREAM_LEVEL_ORDER[] = "levels";
static constexpr char STREAM_SOUND[] = "sound";
static constexpr char STREAM_JITTER[] = "jitter";
static constexpr char STREAM_VARIABLES[] = "variables";
static constexpr char STREAM_ELEMENTS[] = "elements";
static constexpr char STREAM_ARRAY[] = "array";
static constexpr char STREAM_SEQUENCE[] = "sequence";
static constexpr char STREAM_PHASE[] = "phase";
static constexpr char STREAM_FEEDBACK[] = "feedback";
static constexpr char STREAM_RESPONSE_START[] = "response start";
static constexpr char STREAM_SIMULATED_OBSERVER[] = "stand-in";
static constexpr char STREAM_SIMULATED_GAZE[] = "simulated gaze";

/* Rig checks and calibration */
static constexpr char STREAM_TIMING_LOAD[] = "load";
static constexpr char STREAM_VERIFICATION_ORDER[] = "verify";

/* Analysis */
static constexpr char STREAM_BOOTSTRAP[] = "bootstrap";
static constexpr char STREAM_CURVATURE[] = "curvature";

/* Synthesis */
static constexpr char STREAM_GENERATOR_WEIGHTS[] = "generator";
static constexpr char STREAM_CRITIC_WEIGHTS[] = "critic";
static constexpr char STREAM_GAN_BATCH[] = "batch";
static constexpr char STREAM_TRAINING_LATENTS[] = "training";
static constexpr char STREAM_EVALUATION_LATENTS[] = "judged";
static constexpr char STREAM_STATISTICS_LATENTS[] = "statistics";
static constexpr char STREAM_CONTACT_SHEET_LATENTS[] = "sheet";
static constexpr char STREAM_CRITIC_STEP[] = "step";
static constexpr char STREAM_CRITIC_STEP_LATENTS[] = "fake";
static constexpr char STREAM_HELD_OUT_IMAGES[] = "held out";
static constexpr char STREAM_ORIGINAL_ORDER[] = "originals";
static constexpr char STREAM_STIMULUS_ORDER[] = "stimuli";
static constexpr char STREAM_TEXTURE[] = "texture";
static constexpr char STREAM_SPECTRUM[] = "spectrum";
static constexpr char STREAM_CLASSIFIER_WEIGHTS[] = "classifier";
static constexpr char STREAM_NATURALNESS_LATENTS[] = "naturalness";

/* Observer models */
static constexpr char STREAM_MODEL_WEIGHTS[] = "model";
static constexpr char STREAM_EPOCH_ORDER[] = "epoch";
static constexpr char STREAM_TEMPERATURE[] = "temperature";
static constexpr char STREAM_ENSEMBLE_MEMBER[] = "ensemble member";
static constexpr char STREAM_CONTROVERSIAL_STARTS[] = "controversial starts";

/* ICA */
static constexpr char STREAM_PATCH[] = "patch";
static constexpr char STREAM_ICA_BATCH_ORDER[] = "batches";
static constexpr char STREAM_UNMIXING_MATRIX[] = "unmixing";
static constexpr char STREAM_SYNTHETIC_GABOR[] = "gabor";
