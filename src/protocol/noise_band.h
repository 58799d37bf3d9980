/* The settings that filter a pattern's noise: `band`, `octaves` and `exponent`. */
#pragma once

#include "protocol/filtered_noise.h"
#include "protocol/geometry.h"
#include "protocol/item_spec.h"

/* `noise` is the mapping that holds them. */
NoiseBandSettings noise_band_compile(SettingCompiler *compiler, ConfigNode noise);

/* For cells of `grain_px`. Sets all of *spectrum but its seed. */
bool noise_band_evaluate(const NoiseBandSettings *settings, const DisplayGeometry *geometry,
                         int grain_px, NoiseSpectrum *spectrum, GError **error);
