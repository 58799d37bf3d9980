#include "display/shape_batch.h"

#include <string.h>

enum { MAX_INSTANCES = 1024, MAX_VERTICES = 32 * SHAPE_MAX_VERTICES };

/* The attributes of shaders/composite.vert, four fields to each. */
typedef struct {
    Rect box;
    Matrix2 rotation;
    Rgb color;
    float interior_opacity;
    Rgb outline_color;
    float outline_px;
    PackedAperture aperture;
    float pattern_contrast, wave_x, wave_y, phase;
    float angular_cycles, cross_wave_x, cross_wave_y, cross_phase;
    float inverse_sigma_x, inverse_sigma_y, noise_contrast, grain_px;
    float opacity, contrast, stroke_px, eye_shift_px;
    uint32_t blend, kind, carrier, has_noise_texture;
    uint32_t first_vertex, vertex_count, noise_seed, is_dynamic;
} ShapeInstance;

struct ShapeBatch {
    GLuint vertex_array, instance_buffer, vertex_buffer, vertex_texture;

    /* Of the pending shapes. */
    const ShapeProgram *program;
    GLuint texture;
    int instance_count, vertex_count;
    ShapeInstance instances[MAX_INSTANCES];
    Vector2 vertices[MAX_VERTICES];
};

static void declare_attributes(void)
{
    enum { ATTRIBUTE_SIZE = 4 * sizeof(float) };
    for (GLuint i = 0; i < sizeof(ShapeInstance) / ATTRIBUTE_SIZE; i++) {
        size_t offset = (size_t)i * ATTRIBUTE_SIZE;
        const void *pointer = GSIZE_TO_POINTER(offset);
        if (offset < offsetof(ShapeInstance, blend))
            glVertexAttribPointer(i, 4, GL_FLOAT, GL_FALSE, sizeof(ShapeInstance), pointer);
        else
            glVertexAttribIPointer(i, 4, GL_INT, sizeof(ShapeInstance), pointer);
        glVertexAttribDivisor(i, 1);
        glEnableVertexAttribArray(i);
    }
}

ShapeBatch *shape_batch_new(void)
{
    ShapeBatch *self = g_new0(ShapeBatch, 1);
    glGenVertexArrays(1, &self->vertex_array);
    glBindVertexArray(self->vertex_array);
    glGenBuffers(1, &self->instance_buffer);
    glBindBuffer(GL_ARRAY_BUFFER, self->instance_buffer);
    declare_attributes();
    glGenBuffers(1, &self->vertex_buffer);
    glBindBuffer(GL_TEXTURE_BUFFER, self->vertex_buffer);
    glGenTextures(1, &self->vertex_texture);
    return self;
}

void shape_batch_free(ShapeBatch *batch)
{
    if (!batch)
        return;
    glDeleteTextures(1, &batch->vertex_texture);
    glDeleteBuffers(1, &batch->vertex_buffer);
    glDeleteBuffers(1, &batch->instance_buffer);
    glDeleteVertexArrays(1, &batch->vertex_array);
    g_free(batch);
}

static void upload_vertices(const ShapeBatch *self)
{
    glBindBuffer(GL_TEXTURE_BUFFER, self->vertex_buffer);
    glBufferData(GL_TEXTURE_BUFFER, self->vertex_count * (GLsizeiptr)sizeof(Vector2),
                 self->vertices, GL_STREAM_DRAW);
    glActiveTexture(GL_TEXTURE0 + TEXTURE_UNIT_VERTICES);
    glBindTexture(GL_TEXTURE_BUFFER, self->vertex_texture);
    glTexBuffer(GL_TEXTURE_BUFFER, GL_RG32F, self->vertex_buffer);
}

void shape_batch_flush(ShapeBatch *batch, const SceneView *view)
{
    if (batch->instance_count == 0)
        return;
    shape_program_use(batch->program, view);
    texture_bind(TEXTURE_UNIT_IMAGE, batch->texture);
    if (batch->vertex_count > 0)
        upload_vertices(batch);
    glBindVertexArray(batch->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, batch->instance_buffer);
    glBufferData(GL_ARRAY_BUFFER, batch->instance_count * (GLsizeiptr)sizeof(ShapeInstance),
                 batch->instances, GL_STREAM_DRAW);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, batch->instance_count);
    batch->instance_count = 0;
    batch->vertex_count = 0;
}

static void add_vertices(ShapeBatch *self, ShapeInstance *instance, const Scene *scene,
                         const Shape *shape)
{
    Vector2 *vertices = self->vertices + self->vertex_count;
    int count = ARROW_VERTEX_COUNT;
    if (shape->kind == SHAPE_ARROW) {
        shape_get_arrow_vertices(shape, vertices);
    } else {
        count = shape->point_count;
        g_assert(count > 0 && count <= SHAPE_MAX_VERTICES);
        memcpy(vertices, scene->points + shape->first_point, (size_t)count * sizeof(Vector2));
    }
    instance->first_vertex = (uint32_t)self->vertex_count;
    instance->vertex_count = (uint32_t)count;
    self->vertex_count += count;
}

static ShapeInstance pack_shape(const SceneView *view, const Shape *shape)
{
    const ShapePattern *pattern = &shape->pattern;
    Rect box = shape_get_eye_box(shape, view->eye);
    return (ShapeInstance){
        .box = box,
        .rotation = shape_get_rotation(shape, view->scene->pixel_aspect_ratio),
        .color = shape->is_hollow ? (Rgb){} : shape->color,
        .interior_opacity = shape->is_hollow ? 0 : 1,
        .outline_color = shape->outline_color,
        .outline_px = shape->outline_px,
        .aperture = aperture_pack(shape->aperture),
        .pattern_contrast = pattern->contrast,
        .wave_x = pattern->wave_x,
        .wave_y = pattern->wave_y,
        .phase = pattern->phase,
        .angular_cycles = pattern->angular_cycles,
        .cross_wave_x = pattern->cross_wave_x,
        .cross_wave_y = pattern->cross_wave_y,
        .cross_phase = pattern->cross_phase,
        .inverse_sigma_x = pattern->inverse_sigma_x,
        .inverse_sigma_y = pattern->inverse_sigma_y,
        .noise_contrast = pattern->noise_contrast,
        .grain_px = (float)MAX(pattern->grain_px, 1),
        .opacity = 1 - shape->transparency,
        .contrast = 1 - shape->attenuation,
        .stroke_px = shape->stroke_px,
        .eye_shift_px = shape_get_eye_shift(shape, view->eye),
        .blend = shape->blend,
        .kind = shape->kind,
        .carrier = pattern->carrier,
        .has_noise_texture = pattern->has_noise_texture,
        .noise_seed = pattern->seed + (pattern->is_dynamic ? view->scene->noise_seed : 0),
        .is_dynamic = pattern->is_dynamic,
    };
}

void shape_batch_add(ShapeBatch *batch, const SceneView *view, const Shape *shape,
                     const ShapeProgram *program, GLuint texture)
{
    if (program != batch->program || texture != batch->texture ||
        batch->instance_count == MAX_INSTANCES ||
        batch->vertex_count + SHAPE_MAX_VERTICES > MAX_VERTICES)
        shape_batch_flush(batch, view);
    batch->program = program;
    batch->texture = texture;
    ShapeInstance *instance = &batch->instances[batch->instance_count++];
    *instance = pack_shape(view, shape);
    /* Text has no use for a pattern's attributes. */
    if (shape->is_atlas_region) {
        instance->wave_x = shape->atlas_origin.x;
        instance->wave_y = shape->atlas_origin.y;
        instance->has_noise_texture = true;
    }
    if (shape->kind == SHAPE_ARROW || shape->kind == SHAPE_POLYGON)
        add_vertices(batch, instance, view->scene, shape);
}
