#include "protocol/element_geometry.h"

#include "base/clock.h"
#include "protocol/quantize.h"

#include <math.h>

/* At four SDs a Gabor has 0.03% of its contrast left, so its box shows no edge. */
static constexpr double GABOR_BOX_SIGMAS = 8;
static constexpr double APERTURE_BOX_SIGMAS = 6;
static constexpr double DEFAULT_OUTLINE_PX = 2;
static constexpr double MIN_SIZE_PX = 1e-4;

Offset offset_rotate(Offset offset, double radians, double pixel_aspect_ratio)
{
    if (radians == 0)
        return offset;
    double cosine = cos(radians);
    double sine = sin(radians);
    return (Offset){.x = offset.x * cosine + offset.y * sine / pixel_aspect_ratio,
                    .y = offset.y * cosine - offset.x * sine * pixel_aspect_ratio};
}

static Offset rotate_by(const Element *self, Offset offset, Parameter angle)
{
    return offset_rotate(offset, element_get_angle(self, angle), self->context->pixel_aspect_ratio);
}

/* Rounded if the element is placed on whole pixels. */
static double measure_length(const Element *self, Parameter parameter, Measure measure,
                             double min_px)
{
    double length = element_measure(self, parameter, measure, 1);
    /* Formats 1 and 2 rounded only the sum of the offsets, as place_box does. */
    if (!self->is_on_whole_pixels || self->context->is_format_2)
        return length;
    return quantized_value_round(&(QuantizedValue){.measure = measure, .min_shown = min_px},
                                 length);
}

static Offset measure_offset(const Element *self, Parameter x)
{
    return (Offset){.x = measure_length(self, x, MEASURE_OFFSET_X_PX, -INFINITY),
                    .y = measure_length(self, x + 1, MEASURE_OFFSET_Y_PX, -INFINITY)};
}

static void move_box(Box *box, Offset offset)
{
    box->center_x += offset.x;
    box->center_y -= offset.y;
}

static Offset measure_layout(const Element *self)
{
    Measure measure_x = self->is_layout_a_radius ? MEASURE_OFFSET_X_PX : MEASURE_WIDTH_PX;
    Measure measure_y = self->is_layout_a_radius ? MEASURE_OFFSET_Y_PX : MEASURE_HEIGHT_PX;
    Offset offset = {.x = self->layout.x * element_measure(self, PARAMETER_LAYOUT_X, measure_x, 1),
                     .y = self->layout.y * element_measure(self, PARAMETER_LAYOUT_Y, measure_y, 1)};
    return rotate_by(self, offset, PARAMETER_LAYOUT_ROTATION);
}

static void find_center(Element *self)
{
    const DisplayGeometry *geometry = &self->context->display->geometry;
    Box *box = &self->box;
    *box = (Box){.center_x = geometry->width_px / 2.0, .center_y = geometry->height_px / 2.0};
    /* A pixel corner, also on a screen of odd size, so that even sizes have sharp edges. */
    if (!self->context->is_format_2)
        *box = (Box){.center_x = ceil(box->center_x), .center_y = ceil(box->center_y)};
    move_box(box, measure_offset(self, PARAMETER_X));
    move_box(box, measure_offset(self, PARAMETER_SHIFT_X));
    if (self->item->array)
        move_box(box, measure_layout(self));
    /* The dots of one item rotate together, about its position. */
    if (self->item->kind == ITEM_DOTS)
        move_box(box, rotate_by(self, measure_offset(self, PARAMETER_DOT_X), PARAMETER_ROTATION));
}

/* `aspect_ratio` is the default height over the width. */
static void measure_size(Element *self, double aspect_ratio)
{
    self->box.width = measure_length(self, PARAMETER_WIDTH, MEASURE_WIDTH_PX, 1);
    self->box.height =
        element_has_value(self, PARAMETER_HEIGHT)
            ? measure_length(self, PARAMETER_HEIGHT, MEASURE_HEIGHT_PX, 1)
            : element_measure(self, PARAMETER_WIDTH, MEASURE_HEIGHT_PX, aspect_ratio);
}

static Rect place_box(const Element *self, Box box)
{
    if (!self->is_on_whole_pixels)
        return (Rect){.x = (float)(box.center_x - box.width / 2),
                      .y = (float)(box.center_y - box.height / 2),
                      .width = (float)box.width,
                      .height = (float)box.height};
    double width = fmax(round(box.width), 1);
    double height = fmax(round(box.height), 1);
    return (Rect){.x = (float)floor(box.center_x - width / 2 + 0.5),
                  .y = (float)floor(box.center_y - height / 2 + 0.5),
                  .width = (float)width,
                  .height = (float)height};
}

static void lay_out_dot(Element *self)
{
    measure_size(self, 1);
    double outline_px = measure_length(self, PARAMETER_OUTLINE, MEASURE_WIDTH_PX, 0);
    if (self->is_on_whole_pixels)
        outline_px = round(outline_px);
    self->box.width += 2 * outline_px;
    self->box.height += 2 * outline_px;
    self->shape.outline_px = (float)outline_px;
}

static Offset get_vertex(const Element *self, int index)
{
    return measure_offset(self, parameter_get_vertex(index));
}

/* The box is symmetric about the item's position, which is the center of rotation. */
static void lay_out_vertices(Element *self)
{
    Box *box = &self->box;
    box->width = box->height = MIN_SIZE_PX;
    for (int i = 0; i < self->shape.point_count; i++) {
        Offset vertex = get_vertex(self, i);
        box->width = fmax(box->width, 2 * fabs(vertex.x));
        box->height = fmax(box->height, 2 * fabs(vertex.y));
    }
    for (int i = 0; i < self->shape.point_count; i++) {
        Offset vertex = get_vertex(self, i);
        self->points[i] =
            (Vector2){.x = (float)(vertex.x / box->width), .y = (float)(-vertex.y / box->height)};
    }
}

static void lay_out_segment(Element *self)
{
    Offset start = get_vertex(self, 0);
    Offset end = get_vertex(self, 1);
    Offset middle = {.x = (start.x + end.x) / 2, .y = (start.y + end.y) / 2};
    move_box(&self->box, rotate_by(self, middle, PARAMETER_ROTATION));
    double right = end.x - start.x;
    double down = (start.y - end.y) / self->context->pixel_aspect_ratio;
    self->box.width = fmax(hypot(right, down), MIN_SIZE_PX);
    self->shape.rotation += (float)atan2(down, right);
}

static void lay_out_figure(Element *self)
{
    const ShapeSettings *settings = &self->item->shape;
    Shape *shape = &self->shape;
    Box *box = &self->box;
    measure_size(self, self->figure == FIGURE_ARROW ? 0.5 : 1);
    double line_width_px = measure_length(self, PARAMETER_LINE_WIDTH, MEASURE_HEIGHT_PX, 1);
    if (self->figure == FIGURE_LINE && !element_has_value(self, PARAMETER_HEIGHT))
        box->height = line_width_px;
    if (settings->vertex_count > 0 && self->figure == FIGURE_POLYGON)
        lay_out_vertices(self);
    else if (settings->vertex_count > 0)
        lay_out_segment(self);
    shape->stroke_px = (float)line_width_px;
    if (self->figure == FIGURE_ARROW) {
        if (!settings->line_width.source.location)
            shape->stroke_px = (float)(box->height / 3);
        shape->head_px =
            (float)(element_has_value(self, PARAMETER_HEAD_LENGTH)
                        ? element_measure(self, PARAMETER_HEAD_LENGTH, MEASURE_WIDTH_PX, 1)
                        : fmin(box->height, box->width / 2));
    }
    shape->outline_px = (float)(shape->is_hollow && !self->item->outline.source.location
                                    ? DEFAULT_OUTLINE_PX
                                    : measure_length(self, PARAMETER_OUTLINE, MEASURE_WIDTH_PX, 0));
}

static double measure_wavelength(const Element *self, Measure measure)
{
    if (element_has_value(self, PARAMETER_WAVELENGTH))
        return element_measure(self, PARAMETER_WAVELENGTH, measure, 1);
    if (!element_has_value(self, PARAMETER_FREQUENCY))
        return INFINITY;
    Quantity wavelength = {.amount = 1 / self->values[PARAMETER_FREQUENCY].amount,
                           .length_unit = LENGTH_DEGREES};
    return quantity_measure(wavelength, measure, self->context->display);
}

double element_get_min_wavelength(const Element *element)
{
    return fmin(measure_wavelength(element, MEASURE_WIDTH_PX),
                measure_wavelength(element, MEASURE_HEIGHT_PX));
}

static void lay_out_carrier(Element *self)
{
    ShapePattern *pattern = &self->shape.pattern;
    double wavelength_x = measure_wavelength(self, MEASURE_WIDTH_PX);
    double wavelength_y = measure_wavelength(self, MEASURE_HEIGHT_PX);
    double angle = element_get_angle(self, PARAMETER_ORIENTATION);
    if (pattern->carrier >= CARRIER_RADIAL) {
        pattern->wave_x = (float)(2 * M_PI / wavelength_x);
        pattern->wave_y = (float)(2 * M_PI / wavelength_y);
        pattern->angular_cycles = (float)self->values[PARAMETER_ANGULAR_CYCLES].amount;
        return;
    }
    double cosine = cos(angle);
    double sine = sin(angle);
    pattern->wave_x = (float)(2 * M_PI * cosine / wavelength_x);
    pattern->wave_y = (float)(2 * M_PI * -sine / wavelength_y);
    if (pattern->carrier == CARRIER_CHECKERBOARD) {
        pattern->cross_wave_x = (float)(2 * M_PI * sine / wavelength_x);
        pattern->cross_wave_y = (float)(2 * M_PI * cosine / wavelength_y);
    }
}

static void lay_out_pattern(Element *self)
{
    ShapePattern *pattern = &self->shape.pattern;
    if (self->item->pattern.has_gabor)
        lay_out_carrier(self);
    if (element_has_value(self, PARAMETER_SIGMA)) {
        pattern->inverse_sigma_x =
            (float)(1 / element_measure(self, PARAMETER_SIGMA, MEASURE_WIDTH_PX, 1));
        pattern->inverse_sigma_y =
            (float)(1 / element_measure(self, PARAMETER_SIGMA, MEASURE_HEIGHT_PX, 1));
        self->box.width =
            element_measure(self, PARAMETER_SIGMA, MEASURE_WIDTH_PX, GABOR_BOX_SIGMAS);
        self->box.height =
            element_measure(self, PARAMETER_SIGMA, MEASURE_HEIGHT_PX, GABOR_BOX_SIGMAS);
    }
    if (self->item->pattern.has_noise)
        pattern->grain_px = (int)CLAMP(
            floor(element_measure(self, PARAMETER_GRAIN, MEASURE_WIDTH_PX, 1) + 0.5), 1, 1e6);
    if (self->item->width.source.location)
        measure_size(self, 1);
}

static void lay_out_image(Element *self)
{
    self->box.width = self->image_width;
    self->box.height = self->image_height;
    if (self->item->width.source.location)
        measure_size(self, (double)self->image_height / self->image_width);
}

static void lay_out_text(Element *self)
{
    /* Formats 1 and 2 drew text as an image. */
    if (self->shape.kind == SHAPE_IMAGE) {
        self->box.width = self->image_width;
        self->box.height = self->image_height;
        return;
    }
    self->box.height = measure_length(self, PARAMETER_WIDTH, MEASURE_HEIGHT_PX, 1);
    self->box.width = self->is_on_whole_pixels
                          ? self->box.height
                          : element_measure(self, PARAMETER_WIDTH, MEASURE_WIDTH_PX, 1);
}

static void lay_out_dot_field(Element *self)
{
    DotStyle *dot = &self->shape.dot;
    dot->width = (float)element_measure(self, PARAMETER_DOT_SIZE, MEASURE_WIDTH_PX, 1);
    dot->height = (float)element_measure(self, PARAMETER_DOT_SIZE, MEASURE_HEIGHT_PX, 1);
    measure_size(self, 1);
}

DotFieldParameters element_get_dot_parameters(const Element *element)
{
    double period_s = ns_to_ms(element->context->display->geometry.period_ns) / 1e3;
    double center_px = element_measure(element, PARAMETER_CENTER_SIZE, MEASURE_WIDTH_PX, 1);
    return (DotFieldParameters){
        .coherence = element->values[PARAMETER_COHERENCE].amount,
        .direction_deg = element->values[PARAMETER_DIRECTION].amount,
        .step_px = element_measure(element, PARAMETER_SPEED, MEASURE_WIDTH_PX, period_s),
        .radius_x_px = element->box.width / 2,
        .radius_y_px = element->box.height / 2,
        .center_fraction = fmin(center_px / element->box.width, 1),
        .center_disparity_px =
            element_measure(element, PARAMETER_CENTER_DISPARITY, MEASURE_WIDTH_PX, 1),
    };
}

static void select_texture(Element *self)
{
    const TextureLevel *level = self->levels;
    while (level < self->levels + self->level_count - 1 &&
           (level->max_width_px < self->box.width || level->max_height_px < self->box.height))
        level++;
    self->shape.slot = level->slot;
    if (self->shape.kind != SHAPE_TEXT)
        return;
    Box scaled = self->box;
    scaled.width *= level->columns / level->max_width_px;
    scaled.height *= level->rows / level->max_height_px;
    self->shape.box = place_box(self, scaled);
}

static void lay_out_aperture(Element *self)
{
    Aperture *aperture = &self->shape.aperture;
    bool is_gaussian = aperture->kind == APERTURE_GAUSSIAN;
    double width = self->shape.box.width;
    double height = self->shape.box.height;
    double fraction = is_gaussian ? 1 / APERTURE_BOX_SIGMAS : 0.5;
    if (element_has_value(self, PARAMETER_APERTURE_SIZE)) {
        width = element_measure(self, PARAMETER_APERTURE_SIZE, MEASURE_WIDTH_PX, 1);
        height = element_measure(self, PARAMETER_APERTURE_SIZE, MEASURE_HEIGHT_PX, 1);
        fraction = is_gaussian ? 1 : 0.5;
    }
    aperture->radius_x = (float)(width * fraction);
    aperture->radius_y = (float)(height * fraction);
    aperture->ramp_fraction = (float)self->values[PARAMETER_APERTURE_RAMP].amount;
}

void element_update_geometry(Element *element)
{
    Shape *shape = &element->shape;
    find_center(element);
    shape->rotation = (float)element_get_angle(element, PARAMETER_ROTATION);
    shape->disparity_px = (float)element_measure(element, PARAMETER_DISPARITY, MEASURE_WIDTH_PX, 1);
    switch (element->item->kind) {
    case ITEM_DOTS:
        lay_out_dot(element);
        break;
    case ITEM_SHAPE:
        lay_out_figure(element);
        break;
    case ITEM_PATTERN:
        lay_out_pattern(element);
        break;
    case ITEM_TEXT:
        lay_out_text(element);
        break;
    case ITEM_DOT_FIELD:
        lay_out_dot_field(element);
        break;
    default:
        lay_out_image(element);
    }
    Box box = element->box;
    box.width += shape->dot.width;
    box.height += shape->dot.height;
    shape->box = place_box(element, box);
    if (element->level_count > 0)
        select_texture(element);
    if (shape->aperture.kind != APERTURE_NONE)
        lay_out_aperture(element);
}

/* `offsets` are right and down from (center_x, center_y), before the rotation. */
static Rect bound_points(const Element *self, Box box, const Vector2 *offsets, int count)
{
    double angle = self->item->kind == ITEM_TEXT ? element_get_angle(self, PARAMETER_ROTATION)
                                                 : self->shape.rotation;
    Offset min = {.x = INFINITY, .y = INFINITY};
    Offset max = {.x = -INFINITY, .y = -INFINITY};
    for (int i = 0; i < count; i++) {
        Offset point =
            offset_rotate((Offset){.x = offsets[i].x * box.width, .y = -offsets[i].y * box.height},
                          angle, self->context->pixel_aspect_ratio);
        min = (Offset){.x = fmin(min.x, point.x), .y = fmin(min.y, point.y)};
        max = (Offset){.x = fmax(max.x, point.x), .y = fmax(max.y, point.y)};
    }
    return (Rect){.x = (float)(box.center_x + min.x),
                  .y = (float)(box.center_y - max.y),
                  .width = (float)(max.x - min.x),
                  .height = (float)(max.y - min.y)};
}

static Rect bound_extents(const Element *self, Box box, TextExtents extents)
{
    float left = (float)extents.left;
    float right = (float)extents.right;
    const Vector2 corners[] = {{.x = left, .y = (float)extents.top},
                               {.x = right, .y = (float)extents.top},
                               {.x = left, .y = (float)extents.bottom},
                               {.x = right, .y = (float)extents.bottom}};
    return bound_points(self, box, corners, G_N_ELEMENTS(corners));
}

Rect element_scale_extents(const Element *element, TextExtents extents, double margin_px)
{
    const Box *em = &element->box;
    extents = (TextExtents){.left = extents.left - margin_px / em->width,
                            .top = extents.top - margin_px / em->height,
                            .right = extents.right + margin_px / em->width,
                            .bottom = extents.bottom + margin_px / em->height};
    return bound_extents(element, *em, extents);
}

static bool is_round(const Shape *shape)
{
    const Aperture *aperture = &shape->aperture;
    bool has_edge = aperture->kind == APERTURE_CIRCLE || aperture->kind == APERTURE_COSINE;
    return shape->kind == SHAPE_ELLIPSE || shape->kind == SHAPE_DOTS ||
           (has_edge && 2 * aperture->radius_x <= shape->box.width &&
            2 * aperture->radius_y <= shape->box.height);
}

static Rect bound_shape(const Element *self)
{
    const Shape *shape = &self->shape;
    Rect rect = shape->box;
    Box box = {.center_x = rect.x + rect.width / 2.0,
               .center_y = rect.y + rect.height / 2.0,
               .width = rect.width,
               .height = rect.height};
    if (shape->kind == SHAPE_TEXT)
        return element_scale_extents(self, self->ink, 0);
    if (shape->kind == SHAPE_POLYGON)
        return bound_points(self, box, self->points, shape->point_count);
    if (shape->rotation == 0)
        return rect;
    if (!is_round(shape))
        return bound_extents(self, box,
                             (TextExtents){.left = -0.5, .top = -0.5, .right = 0.5, .bottom = 0.5});
    Matrix2 rotation = shape_get_rotation(shape, self->context->pixel_aspect_ratio);
    float width = hypotf(rotation.xx * rect.width, rotation.xy * rect.height);
    float height = hypotf(rotation.yx * rect.width, rotation.yy * rect.height);
    return (Rect){.x = (float)box.center_x - width / 2,
                  .y = (float)box.center_y - height / 2,
                  .width = width,
                  .height = height};
}

Rect element_get_extent(const Element *element)
{
    const Shape *shape = &element->shape;
    Rect extent = bound_shape(element);
    if (shape->eye != EYE_BOTH) {
        extent.x += shape_get_eye_box(shape, shape->eye).x - shape->box.x;
        return extent;
    }
    extent.x -= fabsf(shape->disparity_px) / 2;
    extent.width += fabsf(shape->disparity_px);
    return extent;
}
