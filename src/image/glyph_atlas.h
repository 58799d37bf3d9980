/* Separate glyphs in one image, from which text that changes during a trial is drawn without
 * rendering or uploading anything. There is no kerning, and no joining of letters. */
#pragma once

#include "image/font.h"
#include "image/image.h"

/* In pixels. */
typedef struct {
    gunichar character;
    int atlas_x, atlas_y, width, height; /* of its ink in the image; 0 wide for a space */
    int left, top; /* of that, from the pen, which runs along the middle of the line */
    float advance;
} Glyph;

typedef struct {
    Image *image;   /* of coverage */
    GArray *glyphs; /* Glyph, in the order of their characters */
    float line_height;
} GlyphAtlas;

typedef struct {
    const Font *font; /* NULL for the default */
    double em_width_px, em_height_px;
    const char *characters;    /* UTF-8; it has these, and those of ASCII */
    bool has_keyboard_scripts; /* and the alphabets that keyboards type without an input method */
} GlyphAtlasConfig;

/* Characters that no font has are left out. Fails if the image would be too large. */
GlyphAtlas *glyph_atlas_new(const GlyphAtlasConfig *config, GError **error);
void glyph_atlas_free(GlyphAtlas *atlas);

/* That of '?' for a character that it lacks; NULL if it lacks that too. */
const Glyph *glyph_atlas_find(const GlyphAtlas *atlas, gunichar character);
