#include "display/dot_batch.h"

void dot_batch_init(DotBatch *batch)
{
    glGenVertexArrays(1, &batch->vertex_array);
    glBindVertexArray(batch->vertex_array);
    glGenBuffers(1, &batch->position_buffer);
    glBindBuffer(GL_ARRAY_BUFFER, batch->position_buffer);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, NULL);
    glEnableVertexAttribArray(0);
    glEnable(GL_PROGRAM_POINT_SIZE);
}

void dot_batch_clear(DotBatch *batch)
{
    glDeleteBuffers(1, &batch->position_buffer);
    glDeleteVertexArrays(1, &batch->vertex_array);
}

static Rgb scale_contrast(Rgb color, Rgb background, float contrast)
{
    return (Rgb){.r = color.r + (contrast - 1) * (color.r - background.r),
                 .g = color.g + (contrast - 1) * (color.g - background.g),
                 .b = color.b + (contrast - 1) * (color.b - background.b)};
}

static void set_uniforms(const ShapeProgram *program, const SceneView *view, const Shape *shape)
{
    Rgb background = view->background;
    float contrast = 1 - shape->attenuation;
    const Rgb inks[] = {
        scale_contrast(shape->color, background, contrast),
        scale_contrast(shape->color, background, shape->dot.is_bipolar ? -contrast : contrast)};
    Rect box = shape_get_eye_box(shape, view->eye);
    Matrix2 rotation = shape_get_rotation(shape, view->scene->pixel_aspect_ratio);
    PackedAperture aperture = aperture_pack(shape->aperture);
    glUniform3fv(program->inks, G_N_ELEMENTS(inks), (const GLfloat *)inks);
    glUniform2f(program->field_center, box.x + box.width / 2, box.y + box.height / 2);
    glUniform4f(program->rotation, rotation.xx, rotation.xy, rotation.yx, rotation.yy);
    glUniform4f(program->aperture, aperture.radius_x, aperture.radius_y, aperture.ramp_fraction,
                aperture.kind);
    glUniform2f(program->dot_radii, shape->dot.width / 2, shape->dot.height / 2);
    glUniform1i(program->is_square, shape->dot.is_square);
    glUniform1f(program->opacity, 1 - shape->transparency);
    glUniform1i(program->blend, (GLint)shape->blend);
}

void dot_batch_draw(const DotBatch *batch, const SceneView *view, const Shape *shape,
                    const ShapeProgram *program)
{
    if (shape->point_count == 0)
        return;
    shape_program_use(program, view);
    set_uniforms(program, view, shape);
    glBindVertexArray(batch->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, batch->position_buffer);
    glBufferData(GL_ARRAY_BUFFER, shape->point_count * (GLsizeiptr)sizeof(Vector2),
                 view->scene->points + shape->first_point, GL_STREAM_DRAW);
    bool as_quads = program->kind == PROGRAM_LARGE_DOTS;
    glVertexAttribDivisor(0, as_quads);
    if (as_quads)
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, shape->point_count);
    else
        glDrawArrays(GL_POINTS, 0, shape->point_count);
}
