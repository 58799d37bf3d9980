#include "display/compositor.h"

#include "display/dot_batch.h"
#include "display/rect_batch.h"
#include "display/shape_batch.h"

typedef struct {
    GLuint framebuffer, texture;
} LinearBuffer;

struct Compositor {
    int width_px, height_px, eye_count;
    ShapeProgram programs[SHAPE_PROGRAM_COUNT];
    ShapeBatch *shapes;
    DotBatch dots;
    LinearBuffer gray_buffers[2], color_buffers[2]; /* for each eye */
    GLuint images[SCENE_IMAGE_SLOTS];
    bool is_color_image[SCENE_IMAGE_SLOTS];
    RegionMap *region_map;
    RectBatch rects;
    bool is_warm;
};

static bool has_texture(const Shape *shape)
{
    return shape->kind == SHAPE_IMAGE || shape->kind == SHAPE_TEXT ||
           shape->pattern.has_noise_texture;
}

static bool is_gray_scene(const Compositor *self, const Scene *scene)
{
    for (const Shape *shape = scene->shapes; shape < scene->shapes + scene->count; shape++) {
        if (shape->kind == SHAPE_DRIVE)
            continue;
        if (!rgb_is_gray(shape->color) || !rgb_is_gray(shape->outline_color) ||
            (shape->kind == SHAPE_IMAGE && self->is_color_image[shape->slot]))
            return false;
    }
    return rgb_is_gray(scene->background);
}

static bool differs_between_eyes(const Scene *scene)
{
    for (int i = 0; i < scene->count; i++)
        if (scene->shapes[i].eye != EYE_BOTH || scene->shapes[i].disparity_px != 0)
            return true;
    return false;
}

static void clear_rects(Compositor *self, const SceneView *view, RectList list)
{
    shape_program_use(&self->programs[PROGRAM_CLEAR], view);
    for (int i = 0; i < list.count; i++)
        rect_batch_add(&self->rects, list.rects[i]);
    rect_batch_flush(&self->rects);
}

static void draw_dots(const Compositor *self, const SceneView *view, const Shape *shape)
{
    if (shape->blend == BLEND_REPLACE) {
        Shape backdrop = *shape;
        backdrop.kind = SHAPE_BOX;
        backdrop.color = view->background;
        shape_batch_add(self->shapes, view, &backdrop, &self->programs[PROGRAM_FIGURE], 0);
    }
    shape_batch_flush(self->shapes, view);
    dot_batch_draw(&self->dots, view, shape, &self->programs[shape_choose_program(shape, view)]);
}

static void draw_shapes(const Compositor *self, const SceneView *view)
{
    const Scene *scene = view->scene;
    glEnable(GL_BLEND);
    for (const Shape *shape = scene->shapes; shape < scene->shapes + scene->count; shape++) {
        if (!shape_is_composited(shape, view->eye))
            continue;
        if (shape->kind == SHAPE_DOTS)
            draw_dots(self, view, shape);
        else
            shape_batch_add(self->shapes, view, shape,
                            &self->programs[shape_choose_program(shape, view)],
                            has_texture(shape) ? self->images[shape->slot] : 0);
    }
    shape_batch_flush(self->shapes, view);
    glDisable(GL_BLEND);
}

/* Returns the texture that holds the view. */
static GLuint draw_view(Compositor *self, const SceneView *view, RectList bounds)
{
    const LinearBuffer *buffer =
        &(view->is_gray ? self->gray_buffers : self->color_buffers)[view->eye == EYE_RIGHT];
    if (bounds.count == 0)
        return buffer->texture;
    glBindFramebuffer(GL_FRAMEBUFFER, buffer->framebuffer);
    glViewport(0, 0, self->width_px, self->height_px);
    clear_rects(self, view, bounds);
    draw_shapes(self, view);
    return buffer->texture;
}

LinearFrame compositor_draw(Compositor *compositor, const Scene *scene, Eye eye)
{
    Eye eyes[2] = {eye, eye};
    if (compositor->eye_count == 1 || !differs_between_eyes(scene)) {
        eyes[0] = eyes[1] = EYE_BOTH;
    } else if (eye == EYE_BOTH) {
        eyes[0] = EYE_LEFT;
        eyes[1] = EYE_RIGHT;
    }
    int view_count = eyes[0] == eyes[1] ? 1 : 2;
    ViewPartition partition =
        region_map_partition_view(compositor->region_map, scene, eyes, view_count);
    LinearFrame frame = {.is_gray = is_gray_scene(compositor, scene),
                         .regions = partition.regions,
                         .gaps = partition.gaps};
    for (int i = 0; i < view_count; i++) {
        SceneView view = {.scene = scene,
                          .eye = eyes[i],
                          .is_gray = frame.is_gray,
                          .background = scene_get_rounded_background(scene)};
        frame.textures[i] = draw_view(compositor, &view, partition.bounds);
    }
    frame.textures[1] = frame.textures[view_count - 1];
    return frame;
}

/* Drivers finish compiling a program when it first draws into a format of buffer, or reads a format
 * of texture. Draws each shape in its plain and its general form, into gray and into color. */
static void warm_up_shapes(Compositor *self, const Shape *shapes, size_t count)
{
    g_auto(Scene) scene = {};
    for (size_t i = 0; i < 2 * count; i++) {
        Shape shape = shapes[i / 2];
        shape.box = (Rect){.width = 1, .height = 1};
        shape.color = rgb_from_gray(1);
        shape.aperture.kind = i % 2 ? APERTURE_CIRCLE : APERTURE_NONE;
        *scene_add_points(&scene, &shape, 1) = (Vector2){};
        scene_add_shape(&scene, shape);
    }
    compositor_draw(self, &scene, EYE_BOTH);
    scene.background.r = 1;
    compositor_draw(self, &scene, EYE_BOTH);
    glFinish();
}

/* So that every channel of the bound one-channel texture reads as its red. */
static void set_swizzle(bool is_gray)
{
    static const GLint gray[] = {GL_RED, GL_RED, GL_RED, GL_ONE};
    static const GLint color[] = {GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA};
    glTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_RGBA, is_gray ? gray : color);
}

void compositor_load_image(Compositor *compositor, int slot, const Image *image)
{
    static const struct {
        GLint storage;
        GLenum layout;
    } formats[] = {[1] = {.storage = GL_R16, .layout = GL_RED},
                   [3] = {.storage = GL_RGB16, .layout = GL_RGB},
                   [4] = {.storage = GL_RGBA16, .layout = GL_RGBA}};
    bool is_gray = image->channel_count == 1;
    compositor->is_color_image[slot] = !is_gray;
    texture_bind_for_upload(TEXTURE_UNIT_IMAGE, compositor->images[slot]);
    set_swizzle(is_gray);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 2);
    glTexImage2D(GL_TEXTURE_2D, 0, formats[image->channel_count].storage, image->width,
                 image->height, 0, formats[image->channel_count].layout, GL_UNSIGNED_SHORT,
                 image->pixels);
    /* Drivers may also defer the copy until the texture's first use. */
    const Shape uses[] = {
        {.kind = SHAPE_IMAGE, .slot = slot},
        {.kind = SHAPE_TEXT, .slot = slot},
        {.kind = SHAPE_PATTERN, .slot = slot, .pattern = {.has_noise_texture = true}},
    };
    if (compositor->is_warm)
        warm_up_shapes(compositor, uses, is_gray ? G_N_ELEMENTS(uses) : 1);
}

void compositor_warm_up(Compositor *compositor)
{
    compositor->is_warm = true;
    static const Shape shapes[] = {
        {.kind = SHAPE_BOX},
        {.kind = SHAPE_POLYGON},
        {.kind = SHAPE_PATTERN, .pattern = {.contrast = 1}},
        {.kind = SHAPE_PATTERN, .pattern = {.noise_contrast = 1}},
        {.kind = SHAPE_PATTERN, .pattern = {.contrast = 1, .noise_contrast = 1}},
        {.kind = SHAPE_DOTS, .dot = {.width = 1, .height = 1}},
        {.kind = SHAPE_DOTS, .dot = {.width = 1000, .height = 1}},
    };
    warm_up_shapes(compositor, shapes, G_N_ELEMENTS(shapes));
    Shape crowd[SCENE_MAX_UNCROWDED_SHAPES];
    for (size_t i = 0; i < G_N_ELEMENTS(crowd); i++)
        crowd[i] = (Shape){.kind = SHAPE_PATTERN, .blend = BLEND_ADD};
    warm_up_shapes(compositor, crowd, G_N_ELEMENTS(crowd));
}

static bool create_buffer(const Compositor *self, LinearBuffer *buffer, bool is_gray,
                          GError **error)
{
    glGenTextures(1, &buffer->texture);
    texture_bind_for_upload(TEXTURE_UNIT_IMAGE, buffer->texture);
    set_swizzle(is_gray);
    glTexImage2D(GL_TEXTURE_2D, 0, is_gray ? GL_R32F : GL_RGBA32F, self->width_px, self->height_px,
                 0, GL_RED, GL_FLOAT, NULL);
    glGenFramebuffers(1, &buffer->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, buffer->framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, buffer->texture, 0);
    return glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE ||
           fail(error, "the graphics driver cannot draw into a float buffer of %d x %d pixels",
                self->width_px, self->height_px);
}

Compositor *compositor_new(int width_px, int height_px, int eye_count, GError **error)
{
    Compositor *self = g_new0(Compositor, 1);
    self->width_px = width_px;
    self->height_px = height_px;
    self->eye_count = eye_count;
    self->shapes = shape_batch_new();
    self->region_map = region_map_new(width_px, height_px);
    dot_batch_init(&self->dots);
    rect_batch_init(&self->rects);
    glGenTextures(SCENE_IMAGE_SLOTS, self->images);
    bool ok = shape_programs_build(self->programs, width_px, height_px, error);
    for (int i = 0; ok && i < eye_count; i++)
        ok = create_buffer(self, &self->gray_buffers[i], true, error) &&
             create_buffer(self, &self->color_buffers[i], false, error);
    if (!ok) {
        compositor_free(self);
        return NULL;
    }
    return self;
}

static void delete_buffer(const LinearBuffer *buffer)
{
    glDeleteFramebuffers(1, &buffer->framebuffer);
    glDeleteTextures(1, &buffer->texture);
}

void compositor_free(Compositor *compositor)
{
    if (!compositor)
        return;
    glDeleteTextures(SCENE_IMAGE_SLOTS, compositor->images);
    for (int i = 0; i < compositor->eye_count; i++) {
        delete_buffer(&compositor->gray_buffers[i]);
        delete_buffer(&compositor->color_buffers[i]);
    }
    for (int i = 0; i < SHAPE_PROGRAM_COUNT; i++)
        glDeleteProgram(compositor->programs[i].id);
    rect_batch_clear(&compositor->rects);
    dot_batch_clear(&compositor->dots);
    region_map_free(compositor->region_map);
    shape_batch_free(compositor->shapes);
    g_free(compositor);
}
