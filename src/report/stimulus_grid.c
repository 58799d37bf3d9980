#include "report/stimulus_grid.h"

#include "store/stimuli.h"

static Image *load_image(const Report *report, const TrialRow *trial)
{
    return trial->stimulus ? stimuli_load_image(report->study, trial->stimulus, NULL) : NULL;
}

ImageGrid *stimulus_grid_new(const Report *report, ImageGridLayout *layout, const TrialRow *trial)
{
    g_autoptr(Image) image = load_image(report, trial);
    if (!image)
        return NULL;
    layout->width = image->width;
    layout->height = image->height;
    layout->colormap = COLORMAP_GRAY;
    layout->limit = 1;
    return image_grid_new(layout);
}

void stimulus_grid_set_cell(const Report *report, ImageGrid *grid, const ImageGridLayout *layout,
                            int cell, const TrialRow *trial)
{
    g_autoptr(Image) image = load_image(report, trial);
    if (!image || image->width != layout->width || image->height != layout->height ||
        image->channel_count != 1)
        return;
    g_autofree float *contrasts = g_new(float, image_count_pixels(image));
    image_to_contrasts(contrasts, image);
    image_grid_set_cell(grid, cell, contrasts);
}
