/* The rig file's `stereo`, `encoding` and `pixel_mode`. docs/stereo.md describes them. */
#pragma once

#include "formats/config.h"
#include "scene/output_format.h"

/* `root` is the whole file, and `bits` its depth, or 0. Errors go to the document. */
OutputFormat output_settings_parse(ConfigNode root, int bits);
