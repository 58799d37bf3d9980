#include "export/image_stacks.h"

#include "base/file.h"
#include "store/stimuli.h"

static constexpr size_t MAX_STACK_BYTES = 2000 * MEBIBYTE;

static void clear_stack(void *data)
{
    ImageStack *stack = data;
    g_free(stack->name);
    g_free(stack->values);
}

static size_t count_pixels(const ImageStack *stack, int trial_count)
{
    return (size_t)trial_count * (size_t)stack->width * (size_t)stack->height;
}

static bool check_stack_size(const ImageStack *stack, int trial_count, GError **error)
{
    if (count_pixels(stack, trial_count) * (size_t)stack->channel_count * sizeof(float) <=
        MAX_STACK_BYTES)
        return true;
    return fail_with_code(error, ERROR_LIMIT,
                          "%d images of %d x %d pixels would take over 2 GB; export one --observer "
                          "or --session at a time",
                          trial_count, stack->width, stack->height);
}

/* Gray fills red, green and blue, and a missing alpha is opaque. */
static void copy_pixel(float *output, int output_count, const float *input, int input_count)
{
    for (int c = 0; c < output_count; c++)
        output[c] = input[c < input_count ? c : 0];
    if (output_count == 4 && input_count < 4 && !isnan(*input))
        output[3] = 1;
}

/* Allocates the values, or gives them more channels. */
static bool reserve_channels(ImageStack *stack, int trial_count, int channel_count, GError **error)
{
    int old_count = stack->channel_count;
    if (stack->values && channel_count <= old_count)
        return true;
    stack->channel_count = channel_count;
    if (!check_stack_size(stack, trial_count, error))
        return false;
    g_autofree float *old_values = stack->values;
    size_t pixel_count = count_pixels(stack, trial_count);
    stack->values = g_new(float, pixel_count *(size_t)channel_count);
    for (size_t i = 0; i < pixel_count; i++)
        copy_pixel(stack->values + i * (size_t)channel_count, channel_count,
                   old_values ? old_values + i * (size_t)old_count : &(float){NAN}, old_count);
    return true;
}

static void copy_centered(ImageStack *stack, int row, const Image *image)
{
    size_t left = (size_t)(stack->width - image->width) / 2;
    size_t top = (size_t)(stack->height - image->height) / 2;
    const uint16_t *sample = image->pixels;
    for (size_t y = 0; y < (size_t)image->height; y++) {
        size_t line = (size_t)row * (size_t)stack->height + top + y;
        float *output =
            stack->values + (line * (size_t)stack->width + left) * (size_t)stack->channel_count;
        for (int x = 0; x < image->width; x++, output += stack->channel_count) {
            float pixel[4] = {};
            for (int c = 0; c < image->channel_count; c++)
                pixel[c] = (float)*sample++ / IMAGE_WHITE;
            copy_pixel(output, stack->channel_count, pixel, image->channel_count);
        }
    }
}

static bool add_stored_image(ImageStack *stack, Study *study, const char *hash, int row,
                             int trial_count, GError **error)
{
    g_autoptr(Image) image = stimuli_load_image(study, hash, error);
    if (!image)
        return false;
    if (!stack->values) {
        stack->width = image->width;
        stack->height = image->height;
    }
    if (image->width != stack->width || image->height != stack->height)
        return fail(error,
                    "images of %d x %d and of %d x %d pixels cannot share the array '%s'; select "
                    "trials with --protocol or --session",
                    stack->width, stack->height, image->width, image->height, stack->name);
    if (!reserve_channels(stack, trial_count, image->channel_count, error))
        return false;
    copy_centered(stack, row, image);
    return true;
}

/* Into stacks[0]. */
static bool add_stimuli(GArray *stacks, Study *study, const ColumnTable *table, GError **error)
{
    const char *cursor = column_table_get_texts(table, "stimulus");
    for (int row = 0; row < table->row_count; row++) {
        const char *hash = column_next_text(&cursor);
        ImageStack *stack = &g_array_index(stacks, ImageStack, 0);
        if (*hash && !add_stored_image(stack, study, hash, row, table->row_count, error))
            return false;
    }
    return true;
}

/* Into stacks[1] and the following, which it appends. */
static bool add_random_images(GArray *stacks, Study *study, const ColumnTable *table,
                              GError **error)
{
    const char *cursor = column_table_get_texts(table, "random_images");
    for (int row = 0; row < table->row_count; row++) {
        g_auto(GStrv) hashes = g_strsplit(column_next_text(&cursor), " ", -1);
        for (unsigned number = 1; hashes[number - 1]; number++) {
            if (number == stacks->len) {
                ImageStack added = {.name = g_strdup_printf("random_images_%u", number)};
                g_array_append_val(stacks, added);
            }
            ImageStack *stack = &g_array_index(stacks, ImageStack, number);
            if (!add_stored_image(stack, study, hashes[number - 1], row, table->row_count, error))
                return false;
        }
    }
    return true;
}

/* Appends a new image or NULL for each row, and sets the stack's size to the largest. */
static bool draw_stimuli(GPtrArray *images, ImageStack *stack, const ExportOptions *options,
                         const ColumnTable *table, GError **error)
{
    const char *hashes = column_table_get_texts(table, "stimulus");
    const char *observers = column_table_get_texts(table, "observer");
    const char *protocols = column_table_get_texts(table, "protocol");
    const char *sessions = column_table_get_texts(table, "session");
    const char *trials = column_table_get_texts(table, "trial");
    for (int row = 0; row < table->row_count; row++) {
        const char *observer = column_next_text(&observers);
        const char *protocol = column_next_text(&protocols);
        int session = (int)g_ascii_strtoll(column_next_text(&sessions), NULL, 10);
        int trial = (int)g_ascii_strtoll(column_next_text(&trials), NULL, 10);
        if (*column_next_text(&hashes)) {
            g_ptr_array_add(images, NULL);
            continue;
        }
        Image *image = options->draw_stimulus(options->draw_context, observer, protocol, session,
                                              trial, error);
        if (!image) {
            g_prefix_error(error, "--with-images: %s, %s, session %d, trial %d: ", observer,
                           protocol, session, trial);
            return false;
        }
        g_ptr_array_add(images, image);
        stack->width = MAX(stack->width, image->width);
        stack->height = MAX(stack->height, image->height);
        stack->channel_count = MAX(stack->channel_count, image->channel_count);
        if (!check_stack_size(stack, table->row_count, error))
            return false;
    }
    return true;
}

/* Into stacks[0] if no trial has a stored image, and otherwise into a stack of their own. */
static bool add_drawn_stimuli(GArray *stacks, const ExportOptions *options,
                              const ColumnTable *table, GError **error)
{
    g_autoptr(GPtrArray) images = g_ptr_array_new_with_free_func(g_free);
    ImageStack bounds = {};
    if (!draw_stimuli(images, &bounds, options, table, error))
        return false;
    if (bounds.width == 0)
        return true;
    ImageStack *stack = &g_array_index(stacks, ImageStack, 0);
    if (stack->values) {
        g_array_append_vals(stacks, &(ImageStack){.name = g_strdup("drawn_images")}, 1);
        stack = &g_array_index(stacks, ImageStack, stacks->len - 1);
    }
    stack->width = bounds.width;
    stack->height = bounds.height;
    if (!reserve_channels(stack, table->row_count, bounds.channel_count, error))
        return false;
    for (int row = 0; row < table->row_count; row++)
        if (images->pdata[row])
            copy_centered(stack, row, images->pdata[row]);
    return true;
}

GArray *image_stacks_load(const ExportJob *job, const ColumnTable *table, GError **error)
{
    g_autoptr(GArray) stacks = g_array_new(false, false, sizeof(ImageStack));
    g_array_set_clear_func(stacks, clear_stack);
    if (!job->options->with_images)
        return g_steal_pointer(&stacks);
    ImageStack stimuli = {.name = g_strdup("images")};
    g_array_append_val(stacks, stimuli);
    if (!add_stimuli(stacks, job->study, table, error) ||
        !add_random_images(stacks, job->study, table, error))
        return NULL;
    if (!add_drawn_stimuli(stacks, job->options, table, error))
        return NULL;
    if (!g_array_index(stacks, ImageStack, 0).values)
        g_array_remove_index(stacks, 0);
    return g_steal_pointer(&stacks);
}
