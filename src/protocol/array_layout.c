#include "protocol/array_layout.h"

#include <math.h>

enum {
    MAX_CELLS_PER_SIDE = 256,
    MAX_REJECTION_COUNT = 2000, /* in a row, before the layout starts again */
    MAX_CANDIDATE_COUNT = 4000000,
};

/* Points by their cell in a grid, so that a candidate is compared only with its neighbors. */
typedef struct {
    const LayoutRequest *request;
    Offset *points;
    double cell_size;
    int column_count, row_count;
    int *cell_heads; /* the index of a point plus 1, or 0 */
    int *links;      /* by point, likewise: the next of its cell */
    int candidate_count;
} RandomLayout;

static int find_cell(const RandomLayout *self, Offset point)
{
    /* The outermost cells stay empty, so that every point's cell has eight neighbors. */
    int column = 1 + (int)((point.x + self->request->width / 2) / self->cell_size);
    int row = 1 + (int)((point.y + self->request->height / 2) / self->cell_size);
    return row * self->column_count + column;
}

static bool is_vacant(const RandomLayout *self, Offset point)
{
    const LayoutRequest *request = self->request;
    double radius = hypot(point.x, point.y);
    if (radius < request->inner_radius || (request->is_disc && radius > request->width / 2))
        return false;
    int center = find_cell(self, point);
    for (int i = 0; i < 9; i++) {
        int cell = center + (i / 3 - 1) * self->column_count + i % 3 - 1;
        for (int other = self->cell_heads[cell]; other; other = self->links[other - 1]) {
            double right = self->points[other - 1].x - point.x;
            double up = self->points[other - 1].y - point.y;
            if (right * right + up * up < request->min_distance * request->min_distance)
                return false;
        }
    }
    return true;
}

static bool add_random_point(RandomLayout *self, int index, Random *random)
{
    for (int i = 0; i < MAX_REJECTION_COUNT; i++) {
        Offset point = {.x = (random_uniform(random) - 0.5) * self->request->width};
        point.y = (random_uniform(random) - 0.5) * self->request->height;
        self->candidate_count++;
        if (!is_vacant(self, point))
            continue;
        int *head = &self->cell_heads[find_cell(self, point)];
        self->points[index] = point;
        self->links[index] = *head;
        *head = index + 1;
        return true;
    }
    return false;
}

/* Random sequential addition. */
static bool generate_random(Offset *points, const LayoutRequest *request, Random *random)
{
    double side = fmax(request->width, request->height);
    double cells_per_side = fmin(ceil(sqrt(request->count)), MAX_CELLS_PER_SIDE);
    double cell_size = fmax(fmax(request->min_distance, side / cells_per_side), 1);
    g_autofree int *links = g_new(int, request->count);
    RandomLayout layout = {.request = request,
                           .points = points,
                           .cell_size = cell_size,
                           .column_count = (int)(request->width / cell_size) + 3,
                           .row_count = (int)(request->height / cell_size) + 3,
                           .links = links};
    int count = 0;
    while (count < request->count && layout.candidate_count < MAX_CANDIDATE_COUNT) {
        layout.cell_heads = g_new0(int, (size_t)(layout.column_count * layout.row_count));
        count = 0;
        while (count < request->count && add_random_point(&layout, count, random))
            count++;
        g_free(layout.cell_heads);
    }
    /* Later points fill the gaps, which would tell an element's index. */
    random_shuffle(random, points, (size_t)count, sizeof *points);
    return count == request->count;
}

static Offset find_regular_point(const LayoutRequest *request, int index)
{
    if (request->layout == LAYOUT_RING) {
        double angle = 2 * M_PI * index / request->count;
        return (Offset){.x = cos(angle), .y = sin(angle)};
    }
    int last_row = (request->count - 1) / request->column_count;
    int row = index / request->column_count;
    return (Offset){.x = index % request->column_count -
                         (MIN(request->column_count, request->count) - 1) / 2.0,
                    .y = last_row / 2.0 - row};
}

Offset *array_layout_generate(const LayoutRequest *request, Random *random)
{
    g_autofree Offset *points = g_new0(Offset, MAX(request->count, 1));
    if (request->layout == LAYOUT_RANDOM)
        return generate_random(points, request, random) ? g_steal_pointer(&points) : NULL;
    for (int i = 0; i < request->count; i++)
        points[i] = find_regular_point(request, i);
    return g_steal_pointer(&points);
}
