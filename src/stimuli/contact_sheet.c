#include "stimuli/contact_sheet.h"

#include "base/file.h"
#include "base/text.h"
#include "image/plane.h"
#include "plot/image_grid.h"
#include "store/stimuli.h"

#include <math.h>
#include <string.h>

enum {
    MAX_COLUMNS = 12,
    PREFERRED_ROW_COUNT = 12,
    MAX_ROWS = 40,
    CELL_SIZE_PX = 96,
    MAX_LABEL_LENGTH = 14, /* characters that fit above a cell */
};

static constexpr float MONITOR_GAMMA = 2.2F;

typedef struct {
    GPtrArray *targets; /* distinct; at most MAX_ROWS */
    GPtrArray *values;  /* distinct, of the first column; at most MAX_COLUMNS + 1 */
    bool has_value_columns;
    int rows_per_target, row_count, column_count;
    int64_t cells[MAX_ROWS * MAX_COLUMNS]; /* stimulus ids by row; 0 for an empty cell */
    const char *row_labels[MAX_ROWS];
} SheetLayout;

/* Returns the index of `text`, or max_count if it is absent and the array is full. */
static int find_or_append(GPtrArray *texts, const char *text, unsigned max_count)
{
    text = text ? text : "";
    unsigned index = texts->len;
    if (!g_ptr_array_find_with_equal_func(texts, text, g_str_equal, &index) && index < max_count)
        g_ptr_array_add(texts, g_strdup(text));
    return (int)index;
}

static bool collect_labels(void *context, [[maybe_unused]] int64_t stimulus,
                           [[maybe_unused]] int64_t image, const char *target,
                           const char *const *values)
{
    SheetLayout *layout = context;
    find_or_append(layout->values, values[0], MAX_COLUMNS + 1);
    return find_or_append(layout->targets, target, MAX_ROWS) < MAX_ROWS;
}

/* Puts a stimulus in the first free cell of its target's rows and its value's column. */
static bool assign_cell(void *context, int64_t stimulus, [[maybe_unused]] int64_t image,
                        const char *target, const char *const *values)
{
    SheetLayout *layout = context;
    int target_index = find_or_append(layout->targets, target, MAX_ROWS);
    if (target_index >= MAX_ROWS)
        return false;
    int cell_count = layout->rows_per_target * layout->column_count;
    int64_t *cells = layout->cells + (ptrdiff_t)target_index * cell_count;
    int index = 0;
    int step = 1;
    if (layout->has_value_columns) {
        index = find_or_append(layout->values, values[0], MAX_COLUMNS + 1);
        step = layout->column_count;
    }
    while (index < cell_count && cells[index])
        index += step;
    if (index < cell_count)
        cells[index] = stimulus;
    return true;
}

/* Also labels the first row of each target. */
static void remove_empty_rows(SheetLayout *layout)
{
    size_t column_count = (size_t)layout->column_count;
    for (int row = 0; row < (int)layout->targets->len * layout->rows_per_target; row++) {
        const int64_t *cells = layout->cells + (size_t)row * column_count;
        bool is_empty = true;
        for (size_t i = 0; i < column_count; i++)
            is_empty &= cells[i] == 0;
        if (is_empty)
            continue;
        if (row % layout->rows_per_target == 0)
            layout->row_labels[layout->row_count] =
                layout->targets->pdata[row / layout->rows_per_target];
        memmove(layout->cells + (size_t)layout->row_count * column_count, cells,
                column_count * sizeof *cells);
        layout->row_count++;
    }
}

static void compute_layout(SheetLayout *layout, Study *study, int64_t set_id)
{
    g_autoptr(json_t) columns = stimuli_list_columns(study, set_id);
    const char *fields[] = {json_string_value(json_array_get(columns, 0)), NULL};
    stimuli_scan(study, set_id, fields, collect_labels, layout);
    layout->has_value_columns = layout->values->len > 1 && layout->values->len <= MAX_COLUMNS;
    for (unsigned i = 0; i < layout->values->len; i++)
        if (g_utf8_strlen(layout->values->pdata[i], -1) > MAX_LABEL_LENGTH)
            layout->has_value_columns = false;
    g_ptr_array_sort(layout->values, text_compare_numeric);
    layout->column_count = layout->has_value_columns ? (int)layout->values->len : MAX_COLUMNS;
    layout->rows_per_target = MAX(1, PREFERRED_ROW_COUNT / MAX(1, (int)layout->targets->len));
    stimuli_scan(study, set_id, fields, assign_cell, layout);
    remove_empty_rows(layout);
}

/* From -1 to 1. Color is encoded for a monitor, and laid over the sheet's gray. */
static Plane *extract_channel(const Image *image, int channel)
{
    Plane *plane = plane_new(image->width, image->height);
    if (image->channel_count == 1) {
        image_to_contrasts(plane->values, image);
        return plane;
    }
    const uint16_t *pixel = image->pixels;
    for (size_t i = 0; i < image_count_pixels(image); i++, pixel += image->channel_count) {
        float encoded = powf((float)pixel[channel] / IMAGE_WHITE, 1 / MONITOR_GAMMA);
        float alpha = image->channel_count == 4 ? (float)pixel[3] / IMAGE_WHITE : 1;
        plane->values[i] = alpha * (2 * encoded - 1);
    }
    return plane;
}

/* Into one channel of [CELL_SIZE_PX][CELL_SIZE_PX][3]. Keeps the aspect ratio. A small image is
 * enlarged without interpolation. */
static void draw_thumbnail(float *thumbnail, const Image *image, int channel)
{
    g_autoptr(Plane) plane = extract_channel(image, channel);
    int size = MAX(image->width, image->height);
    if (size > CELL_SIZE_PX) {
        Box box = {.width = image->width, .height = image->height};
        Plane *reduced = plane_resize(plane, box, MAX(1, image->width * CELL_SIZE_PX / size),
                                      MAX(1, image->height * CELL_SIZE_PX / size));
        g_free(plane);
        plane = reduced;
    }
    int zoom = MAX(1, CELL_SIZE_PX / size);
    for (int y = 0; y < plane->height * zoom; y++)
        for (int x = 0; x < plane->width * zoom; x++)
            thumbnail[(y * CELL_SIZE_PX + x) * 3 + channel] =
                plane->values[y / zoom * plane->width + x / zoom];
}

static ImageGrid *create_grid(const SheetLayout *layout)
{
    bool has_targets = layout->row_labels[0] && *layout->row_labels[0];
    return image_grid_new(&(ImageGridLayout){
        .columns = layout->column_count,
        .rows = layout->row_count,
        .width = CELL_SIZE_PX,
        .height = CELL_SIZE_PX,
        .channels = 3,
        .cell_width_pt = CELL_SIZE_PX,
        .colormap = COLORMAP_GRAY,
        .limit = 1,
        .column_labels =
            layout->has_value_columns ? (const char *const *)layout->values->pdata : NULL,
        .row_labels = has_targets ? layout->row_labels : NULL,
    });
}

bool stimuli_write_contact_sheet(Study *study, const char *set, const char *path, bool force,
                                 int *shown_count, GError **error)
{
    int64_t set_id = stimuli_require_images(study, set, error);
    if (!set_id || !file_check_output_path(path, force, error))
        return false;
    g_autoptr(GPtrArray) targets = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    SheetLayout layout = {.targets = targets, .values = values};
    compute_layout(&layout, study, set_id);

    g_autoptr(ImageGrid) grid = create_grid(&layout);
    *shown_count = 0;
    for (int i = 0; i < layout.row_count * layout.column_count; i++) {
        if (!layout.cells[i])
            continue;
        g_autoptr(Stimulus) stimulus = stimuli_load(study, layout.cells[i], error);
        if (!stimulus)
            return false;
        g_autofree float *thumbnail = g_new0(float, (size_t)3 * CELL_SIZE_PX * CELL_SIZE_PX);
        for (int channel = 0; channel < 3; channel++)
            draw_thumbnail(thumbnail, stimulus->image, channel);
        image_grid_set_cell(grid, i, thumbnail);
        ++*shown_count;
    }
    g_autoptr(GBytes) png = image_grid_render(grid, FIGURE_PNG);
    return study_check_error(study, error) && file_write_bytes(path, png, error);
}
