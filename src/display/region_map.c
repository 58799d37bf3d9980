/* A few shapes get their exact bounds, united where they overlap. A crowded scene gets the tiles
 * that it touches. A sparse dot field gets a square for each dot. */
#include "display/region_map.h"

#include <math.h>
#include <string.h>

enum { TILE_PX = 16, MAX_DOT_SQUARES = 8192 };

typedef struct {
    PixelRect *rects;
    int count;
} RectArray;

struct RegionMap {
    PixelRect view;
    int column_count, row_count;
    bool *is_covered; /* [row_count][column_count] */
    int *open_gaps;   /* [column_count]: the index of the last gap that began in each */
    RectArray regions, bounds, gaps;
    RectArray field_bounds; /* of the sparse dot fields */
};

RegionMap *region_map_new(int width_px, int height_px)
{
    RegionMap *self = g_new0(RegionMap, 1);
    self->view = (PixelRect){.right = width_px, .bottom = height_px};
    self->column_count = (width_px + TILE_PX - 1) / TILE_PX;
    self->row_count = (height_px + TILE_PX - 1) / TILE_PX;
    int tile_count = self->column_count * self->row_count;
    int max_shape_count = 2 * SCENE_MAX_UNCROWDED_SHAPES; /* in both eyes */
    self->is_covered = g_new(bool, tile_count);
    self->open_gaps = g_new0(int, self->column_count);
    self->regions.rects = g_new(PixelRect, tile_count + max_shape_count + MAX_DOT_SQUARES);
    self->bounds.rects = g_new(PixelRect, tile_count + max_shape_count);
    self->field_bounds.rects = g_new(PixelRect, max_shape_count);
    self->gaps.rects = g_new(PixelRect, tile_count);
    return self;
}

void region_map_free(RegionMap *map)
{
    if (!map)
        return;
    g_free(map->gaps.rects);
    g_free(map->field_bounds.rects);
    g_free(map->bounds.rects);
    g_free(map->regions.rects);
    g_free(map->open_gaps);
    g_free(map->is_covered);
    g_free(map);
}

static void append_visible_part(const RegionMap *self, RectArray *array, PixelRect rect)
{
    if (pixel_rect_overlaps(rect, self->view))
        array->rects[array->count++] = pixel_rect_intersect(rect, self->view);
}

static PixelRect get_tile_pixels(const RegionMap *self, int column, int row, int width, int height)
{
    return pixel_rect_intersect(self->view, (PixelRect){.left = column * TILE_PX,
                                                        .top = row * TILE_PX,
                                                        .right = (column + width) * TILE_PX,
                                                        .bottom = (row + height) * TILE_PX});
}

static bool is_tile_covered(const RegionMap *self, int column, int row)
{
    return column < self->column_count && row < self->row_count &&
           self->is_covered[row * self->column_count + column];
}

static void cover_tiles(RegionMap *self, PixelRect tiles)
{
    for (ptrdiff_t row = tiles.top; row < tiles.bottom; row++)
        for (int column = tiles.left; column < tiles.right; column++)
            self->is_covered[row * self->column_count + column] = true;
}

static void cover_touched_tiles(RegionMap *self, PixelRect pixels)
{
    cover_tiles(self, (PixelRect){.left = pixels.left / TILE_PX,
                                  .top = pixels.top / TILE_PX,
                                  .right = (pixels.right + TILE_PX - 1) / TILE_PX,
                                  .bottom = (pixels.bottom + TILE_PX - 1) / TILE_PX});
}

static void cover_enclosed_tiles(RegionMap *self, PixelRect pixels)
{
    bool reaches_right = pixels.right == self->view.right;
    bool reaches_bottom = pixels.bottom == self->view.bottom;
    cover_tiles(self,
                (PixelRect){.left = (pixels.left + TILE_PX - 1) / TILE_PX,
                            .top = (pixels.top + TILE_PX - 1) / TILE_PX,
                            .right = reaches_right ? self->column_count : pixels.right / TILE_PX,
                            .bottom = reaches_bottom ? self->row_count : pixels.bottom / TILE_PX});
}

/* Extends the gap above `run` if it has the same columns, and otherwise appends `run`. */
static void add_gap(RegionMap *self, PixelRect run)
{
    int *index = &self->open_gaps[run.left / TILE_PX];
    PixelRect *above = &self->gaps.rects[*index];
    if (*index < self->gaps.count && above->left == run.left && above->right == run.right &&
        above->bottom == run.top) {
        above->bottom = run.bottom;
        return;
    }
    *index = self->gaps.count;
    self->gaps.rects[self->gaps.count++] = run;
}

static void list_gaps(RegionMap *self)
{
    for (int row = 0; row < self->row_count; row++) {
        for (int first = 0, end = 0; first < self->column_count; first = ++end) {
            while (end < self->column_count && !is_tile_covered(self, end, row))
                end++;
            if (end > first)
                add_gap(self, get_tile_pixels(self, first, row, end - first, 1));
        }
    }
}

/* As squares of 2 x 2 tiles or of one, because RectBatch draws small squares fastest. */
static void list_covered_block(RegionMap *self, int column, int row)
{
    RectArray *bounds = &self->bounds;
    int first = bounds->count;
    for (int i = 0; i < 4; i++)
        if (is_tile_covered(self, column + i % 2, row + i / 2))
            bounds->rects[bounds->count++] =
                get_tile_pixels(self, column + i % 2, row + i / 2, 1, 1);
    if (bounds->count == first + 4) {
        bounds->rects[first] = get_tile_pixels(self, column, row, 2, 2);
        bounds->count = first + 1;
    }
}

static PixelRect expand_rect(PixelRect rect, int margin)
{
    return (PixelRect){.left = rect.left - margin,
                       .top = rect.top - margin,
                       .right = rect.right + margin,
                       .bottom = rect.bottom + margin};
}

/* A renderer shades whole blocks of 4 x 4 pixels, and takes about as long again over each square.
 */
static bool is_sparse_field(const Shape *shape)
{
    float shaded_px = fmaxf(shape->dot.width, shape->dot.height) + 4;
    return shape->kind == SHAPE_DOTS && shape->blend != BLEND_REPLACE &&
           2 * (float)shape->point_count * shaded_px * shaded_px <
               shape->box.width * shape->box.height;
}

static void add_dot_squares(RegionMap *self, const Scene *scene, const Shape *shape, Eye eye)
{
    Rect box = shape_get_eye_box(shape, eye);
    Matrix2 rotation = shape_get_rotation(shape, scene->pixel_aspect_ratio);
    float diameter = fmaxf(shape->dot.width, shape->dot.height);
    int side = (int)ceilf(diameter) + 1;
    Vector2 origin = {.x = box.x + (box.width - diameter) / 2,
                      .y = box.y + (box.height - diameter) / 2};
    for (int i = 0; i < shape->point_count; i++) {
        Vector2 point = scene->points[shape->first_point + i];
        int left = (int)floorf(origin.x + rotation.xx * point.x + rotation.xy * point.y);
        int top = (int)floorf(origin.y + rotation.yx * point.x + rotation.yy * point.y);
        append_visible_part(
            self, &self->regions,
            (PixelRect){.left = left, .top = top, .right = left + side, .bottom = top + side});
    }
}

static void add_shape(RegionMap *self, const Scene *scene, const Shape *shape, Eye eye)
{
    /* A rotated pixel reaches a little further than an upright one. */
    PixelRect bounds = expand_rect(scene_get_shape_bounds(scene, shape, eye), shape->rotation != 0);
    if (!shape_is_composited(shape, eye) || !pixel_rect_overlaps(bounds, self->view))
        return;
    bounds = pixel_rect_intersect(bounds, self->view);
    if (scene_is_crowded(scene)) {
        cover_touched_tiles(self, bounds);
    } else if (is_sparse_field(shape) &&
               self->regions.count + shape->point_count <= MAX_DOT_SQUARES) {
        add_dot_squares(self, scene, shape, eye);
        /* A square may be a pixel larger than its dot needs. */
        append_visible_part(self, &self->field_bounds, expand_rect(bounds, 2));
    } else {
        self->bounds.count = pixel_rect_add_region(self->bounds.rects, self->bounds.count, bounds);
    }
}

static void append_rects(RectArray *array, const RectArray *source)
{
    memcpy(array->rects + array->count, source->rects, (size_t)source->count * sizeof(PixelRect));
    array->count += source->count;
}

static RectList get_list(RectArray array)
{
    return (RectList){.rects = array.rects, .count = array.count};
}

ViewPartition region_map_partition_view(RegionMap *map, const Scene *scene, const Eye *eyes,
                                        int eye_count)
{
    memset(map->is_covered, false, (size_t)map->column_count * (size_t)map->row_count);
    map->regions.count = map->bounds.count = map->field_bounds.count = map->gaps.count = 0;
    for (int i = 0; i < eye_count * scene->count; i++)
        add_shape(map, scene, &scene->shapes[i / eye_count], eyes[i % eye_count]);
    for (int i = 0; i < map->bounds.count; i++)
        cover_enclosed_tiles(map, map->bounds.rects[i]);
    for (int row = 0; row < map->row_count && scene_is_crowded(scene); row += 2)
        for (int column = 0; column < map->column_count; column += 2)
            list_covered_block(map, column, row);
    list_gaps(map);
    append_rects(&map->regions, &map->bounds);
    append_rects(&map->bounds, &map->field_bounds);
    return (ViewPartition){.regions = get_list(map->regions),
                           .bounds = get_list(map->bounds),
                           .gaps = get_list(map->gaps)};
}
