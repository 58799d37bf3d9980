/* Points and rectangles, in pixels. */
#pragma once

typedef struct {
    float x, y;
} Vector2;

/* Framebuffer pixels from the top left. Edges may lie within a pixel, which is then covered in
 * proportion to its area. */
typedef struct {
    float x, y, width, height;
} Rect;

/* Whole pixels: columns left to right - 1, rows top to bottom - 1. */
typedef struct {
    int left, top, right, bottom;
} PixelRect;

Rect rect_from_pixels(int x, int y, int width, int height);

/* The pixels that the rectangle touches. */
PixelRect rect_get_pixels(Rect rect);

bool pixel_rect_overlaps(PixelRect first, PixelRect second);
PixelRect pixel_rect_unite(PixelRect first, PixelRect second);
PixelRect pixel_rect_intersect(PixelRect first, PixelRect second);

/* Adds `rect` to the `count` disjoint rectangles of `regions`, uniting it with any that it
 * overlaps. Returns their new count. */
int pixel_rect_add_region(PixelRect *regions, int count, PixelRect rect);
