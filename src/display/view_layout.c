#include "display/view_layout.h"

ViewLayout view_layout_create_full(const FramebufferConfig *config)
{
    PixelRect screen = {.right = config->width_px, .bottom = config->height_px};
    return (ViewLayout){
        .area = screen, .box = screen, .row_parity = -1, .has_gun = {true, true, true}};
}

/* `position` is 0 for the left or upper half, the even rows and the first of the anaglyph's colors.
 */
static void assign_pixels(ViewLayout *layout, const OutputFormat *format, int position)
{
    PixelRect *area = &layout->area;
    if (format->stereo == STEREO_SIDE_BY_SIDE)
        *(position == 0 ? &area->right : &area->left) = area->right / 2;
    if (format->stereo == STEREO_TOP_BOTTOM)
        *(position == 0 ? &area->bottom : &area->top) = area->bottom / 2;
    if (format->stereo == STEREO_ROWS)
        layout->row_parity = position;
    /* A gun of neither eye goes to the first color, whose gain of 0 turns it off. */
    for (int gun = 0; gun < 3 && format->stereo == STEREO_ANAGLYPH; gun++)
        layout->has_gun[gun] = (format->views[1].anaglyph_gains[gun] > 0) == (position == 1);
}

ViewLayout view_layout_create(const FramebufferConfig *config, int view)
{
    const OutputFormat *format = &config->format;
    const ViewSettings *settings = &format->views[view];
    ViewLayout layout = view_layout_create_full(config);
    assign_pixels(&layout, format, view ^ format->swaps_eyes);
    ViewSize size = output_format_get_view_size(format, config->width_px, config->height_px);
    PixelRect area = layout.area;
    int left = (area.left + area.right - size.width_px) / 2 + settings->offset_x_px;
    int top = (area.top + area.bottom - size.height_px) / 2 - settings->offset_y_px;
    layout.box = (PixelRect){
        .left = left, .top = top, .right = left + size.width_px, .bottom = top + size.height_px};
    layout.is_mirrored = settings->is_mirrored;
    return layout;
}

PixelRect view_layout_map_rect(const ViewLayout *layout, PixelRect rect)
{
    PixelRect box = layout->box;
    PixelRect mapped = {.left = layout->is_mirrored ? box.right - rect.right : box.left + rect.left,
                        .top = box.top + rect.top,
                        .right =
                            layout->is_mirrored ? box.right - rect.left : box.left + rect.right,
                        .bottom = box.top + rect.bottom};
    return pixel_rect_intersect(mapped, box);
}
