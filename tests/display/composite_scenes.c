/* Usage: composite_scenes SCENES.json OUTPUT.npy
 *
 * Composites scenes whose keys are the fields of Scene and Shape, and writes their linear light as
 * [scene][eye][row][column][gun]. */
#include "display/compositor.h"
#include "display/offscreen.h"
#include "formats/npy.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

typedef enum { FIELD_FLOATS, FIELD_INTEGER, FIELD_BOOLEAN } FieldType;

#define FIELD(type, name) {#name, type, offsetof(Shape, name)}
static const struct {
    const char *name;
    FieldType type;
    size_t offset;
} SHAPE_FIELDS[] = {
    FIELD(FIELD_INTEGER, kind),
    FIELD(FIELD_INTEGER, blend),
    FIELD(FIELD_FLOATS, box),
    FIELD(FIELD_FLOATS, rotation),
    FIELD(FIELD_INTEGER, eye),
    FIELD(FIELD_FLOATS, disparity_px),
    FIELD(FIELD_FLOATS, color),
    FIELD(FIELD_FLOATS, transparency),
    FIELD(FIELD_FLOATS, attenuation),
    FIELD(FIELD_INTEGER, aperture.kind),
    FIELD(FIELD_FLOATS, aperture.radius_x),
    FIELD(FIELD_FLOATS, aperture.radius_y),
    FIELD(FIELD_FLOATS, aperture.ramp_fraction),
    FIELD(FIELD_FLOATS, outline_px),
    FIELD(FIELD_FLOATS, outline_color),
    FIELD(FIELD_BOOLEAN, is_hollow),
    FIELD(FIELD_FLOATS, stroke_px),
    FIELD(FIELD_FLOATS, head_px),
    FIELD(FIELD_FLOATS, dot.width),
    FIELD(FIELD_FLOATS, dot.height),
    FIELD(FIELD_BOOLEAN, dot.is_square),
    FIELD(FIELD_BOOLEAN, dot.is_bipolar),
    FIELD(FIELD_INTEGER, slot),
    FIELD(FIELD_FLOATS, pattern.contrast),
    FIELD(FIELD_INTEGER, pattern.carrier),
    FIELD(FIELD_FLOATS, pattern.wave_x),
    FIELD(FIELD_FLOATS, pattern.wave_y),
    FIELD(FIELD_FLOATS, pattern.phase),
    FIELD(FIELD_FLOATS, pattern.cross_wave_x),
    FIELD(FIELD_FLOATS, pattern.cross_wave_y),
    FIELD(FIELD_FLOATS, pattern.cross_phase),
    FIELD(FIELD_FLOATS, pattern.angular_cycles),
    FIELD(FIELD_FLOATS, pattern.inverse_sigma_x),
    FIELD(FIELD_FLOATS, pattern.inverse_sigma_y),
    FIELD(FIELD_FLOATS, pattern.noise_contrast),
    FIELD(FIELD_INTEGER, pattern.grain_px),
    FIELD(FIELD_INTEGER, pattern.seed),
    FIELD(FIELD_BOOLEAN, pattern.is_dynamic),
    FIELD(FIELD_BOOLEAN, pattern.has_noise_texture),
};

static int get_integer(const json_t *object, const char *key)
{
    return (int)json_integer_value(json_object_get(object, key));
}

/* `value` is a number or an array of numbers. */
static void read_floats(void *destination, const json_t *value)
{
    size_t count = json_is_array(value) ? json_array_size(value) : 1;
    for (size_t i = 0; i < count; i++) {
        float number =
            (float)json_number_value(json_is_array(value) ? json_array_get(value, i) : value);
        memcpy((char *)destination + i * sizeof number, &number, sizeof number);
    }
}

static void add_shape(Scene *scene, const json_t *object)
{
    Shape shape = {};
    for (size_t i = 0; i < G_N_ELEMENTS(SHAPE_FIELDS); i++) {
        const json_t *value = json_object_get(object, SHAPE_FIELDS[i].name);
        void *field = (char *)&shape + SHAPE_FIELDS[i].offset;
        if (SHAPE_FIELDS[i].type == FIELD_FLOATS)
            read_floats(field, value);
        else if (SHAPE_FIELDS[i].type == FIELD_INTEGER)
            *(int *)field = (int)json_integer_value(value);
        else
            *(bool *)field = json_is_true(value);
    }
    const json_t *points = json_object_get(object, "points");
    if (json_array_size(points) > 0)
        read_floats(scene_add_points(scene, &shape, (int)json_array_size(points) / 2), points);
    scene_add_shape(scene, shape);
}

static void load_images(Compositor *compositor, const json_t *images)
{
    for (size_t slot = 0; slot < json_array_size(images); slot++) {
        const json_t *object = json_array_get(images, slot);
        g_autoptr(Image) image =
            image_new_with_channels(get_integer(object, "width"), get_integer(object, "height"),
                                    get_integer(object, "channel_count"));
        const json_t *samples = json_object_get(object, "samples");
        for (size_t i = 0; i < image_count_samples(image); i++)
            image->pixels[i] = (uint16_t)json_integer_value(json_array_get(samples, i));
        compositor_load_image(compositor, (int)slot, image);
    }
}

/* As the output pass reads it: the background in the gaps, and then the regions. */
static void read_view(Rgb *view, int width, int height, const Scene *scene,
                      const LinearFrame *frame, GLuint texture)
{
    Rgb background = scene_get_rounded_background(scene);
    g_autofree Rgb *texels = g_new(Rgb, (size_t)width * (size_t)height);
    glBindTexture(GL_TEXTURE_2D, texture);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGB, GL_FLOAT, texels);
    for (int i = 0; i < width * height; i++)
        view[i] = rgb_from_gray(NAN);
    for (int i = 0; i < frame->gaps.count + frame->regions.count; i++) {
        bool is_gap = i < frame->gaps.count;
        PixelRect rect =
            is_gap ? frame->gaps.rects[i] : frame->regions.rects[i - frame->gaps.count];
        for (int y = rect.top; y < rect.bottom; y++)
            for (int x = rect.left; x < rect.right; x++) {
                Rgb texel = texels[(height - 1 - y) * width + x];
                Rgb light = frame->is_gray ? rgb_from_gray(texel.r) : texel;
                view[y * width + x] = is_gap ? background : light;
            }
    }
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 3);
    json_auto_t *input = json_load_file(argv[1], 0, NULL);
    int width = get_integer(input, "width");
    int height = get_integer(input, "height");
    g_autoptr(GError) error = NULL;
    g_autoptr(DisplayDevice) display = offscreen_open(
        &(FramebufferConfig){.width_px = width, .height_px = height, .bits = 8}, &error);
    g_assert_no_error(error);
    Compositor *compositor = compositor_new(width, height, 2, &error);
    g_assert_no_error(error);
    load_images(compositor, json_object_get(input, "images"));

    const json_t *scenes = json_object_get(input, "scenes");
    size_t view_size = (size_t)width * (size_t)height;
    size_t scene_count = json_array_size(scenes);
    g_autofree Rgb *views = g_new(Rgb, 2 * scene_count * view_size);
    for (size_t i = 0; i < scene_count; i++) {
        const json_t *object = json_array_get(scenes, i);
        g_auto(Scene) scene = {.noise_seed = (uint32_t)get_integer(object, "noise_seed")};
        read_floats(&scene.background, json_object_get(object, "background"));
        read_floats(&scene.pixel_aspect_ratio, json_object_get(object, "pixel_aspect_ratio"));
        const json_t *shapes = json_object_get(object, "shapes");
        for (size_t j = 0; j < json_array_size(shapes); j++)
            add_shape(&scene, json_array_get(shapes, j));
        LinearFrame frame = compositor_draw(compositor, &scene, EYE_BOTH);
        for (size_t eye = 0; eye < 2; eye++)
            read_view(views + (2 * i + eye) * view_size, width, height, &scene, &frame,
                      frame.textures[eye]);
    }
    g_assert_cmpuint(glGetError(), ==, GL_NO_ERROR);
    compositor_free(compositor);
    NpyArray array = {.rank = 5,
                      .shape = {(int64_t)scene_count, 2, height, width, 3},
                      .count = 2 * scene_count * view_size * 3,
                      .values = (float *)views};
    npy_write(&array, argv[2], &error);
    g_assert_no_error(error);
}
