#include "scene/rect.h"

#include <glib.h>
#include <math.h>

Rect rect_from_pixels(int x, int y, int width, int height)
{
    return (Rect){.x = (float)x, .y = (float)y, .width = (float)width, .height = (float)height};
}

PixelRect rect_get_pixels(Rect rect)
{
    return (PixelRect){.left = (int)floorf(rect.x),
                       .top = (int)floorf(rect.y),
                       .right = (int)ceilf(rect.x + rect.width),
                       .bottom = (int)ceilf(rect.y + rect.height)};
}

bool pixel_rect_overlaps(PixelRect first, PixelRect second)
{
    return first.left < second.right && second.left < first.right && first.top < second.bottom &&
           second.top < first.bottom;
}

PixelRect pixel_rect_unite(PixelRect first, PixelRect second)
{
    return (PixelRect){.left = MIN(first.left, second.left),
                       .top = MIN(first.top, second.top),
                       .right = MAX(first.right, second.right),
                       .bottom = MAX(first.bottom, second.bottom)};
}

PixelRect pixel_rect_intersect(PixelRect first, PixelRect second)
{
    return (PixelRect){.left = MAX(first.left, second.left),
                       .top = MAX(first.top, second.top),
                       .right = MIN(first.right, second.right),
                       .bottom = MIN(first.bottom, second.bottom)};
}

int pixel_rect_add_region(PixelRect *regions, int count, PixelRect rect)
{
    for (int i = 0; i < count;) {
        if (pixel_rect_overlaps(rect, regions[i])) {
            rect = pixel_rect_unite(rect, regions[i]);
            regions[i] = regions[--count];
            i = 0;
        } else {
            i++;
        }
    }
    regions[count] = rect;
    return count + 1;
}
