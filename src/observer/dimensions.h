/* The limits that all observer models share. docs/limits.md states them. */
#pragma once

enum {
    MODEL_MAX_IMAGE_AREA = 512 * 512,
    MODEL_MAX_RESPONSES = 64,
    MODEL_MAX_SCALES = 8,
    /* A map of energies or of CNN channels is halved until it has at most this many pixels. */
    MODEL_MAX_POOLED_AREA = 32 * 32,
};
