/* Fonts for stimuli: an installed family, or the contents of a font file. Each is loaded once, and
 * lives until the process ends. Not thread-safe. */
#pragma once

#include "base/error.h"

typedef struct _PangoLayout PangoLayout; /* NOLINT(bugprone-reserved-identifier) */

typedef struct Font Font;

/* Whether `name` has the extension of a font file. */
bool font_is_file_name(const char *name);

/* `name` is a family, and then any styles: "DejaVu Serif Bold". Fails unless it is installed. */
const Font *font_find_family(const char *name, GError **error);

/* TrueType or OpenType. No other font stands in for characters that it lacks. `name` is for
 * messages. */
const Font *font_load_bytes(const char *name, GBytes *bytes, GError **error);

/* A new, unhinted layout. A NULL font is the system's sans-serif. `em_size` is in Pango's units. */
PangoLayout *font_create_layout(const Font *font, double em_size);

/* NULL for the default font, in which other fonts stand in for missing characters. */
const char *font_get_name(const Font *font);
