#include "scene/dot_field.h"

#include "base/random.h"

#include <math.h>
#include <string.h>

const char *const DOT_ALGORITHM_NAMES[] = {
    [DOTS_WHITE_NOISE] = "white-noise",           [DOTS_MOVSHON_NEWSOME] = "movshon-newsome",
    [DOTS_LIMITED_LIFETIME] = "limited-lifetime", [DOTS_BROWNIAN] = "brownian",
    [DOTS_RANDOM_DIRECTION] = "random-direction", NULL};

enum { MAX_SET_COUNT = 3, DIRECTION_COUNT = 1024 };

/* Positions are in the unit disc, with y down. Interleaved sets take turns, one to an update. */
typedef struct {
    Vector2 *positions;
    int *ages; /* in refreshes */
} DotSet;

struct DotField {
    DotFieldConfig config;
    int set_count;
    int64_t update; /* the last one applied, or -1 */
    DotSet sets[MAX_SET_COUNT];
    int *order;                      /* a random permutation of the dots */
    int noise_starts[MAX_SET_COUNT]; /* DOTS_LIMITED_LIFETIME: the next noise dot in `order` */
    Vector2 *directions;             /* DOTS_RANDOM_DIRECTION: each dot's own, as a unit vector */
    Vector2 unit_vectors[DIRECTION_COUNT]; /* evenly spaced; noise dots move along them */

    /* Scratch, each with space for every dot. */
    int *indices;
    Vector2 *samples;
};

/* SplitMix64 (Steele et al. 2014), from a counter that Philox gives each update. Philox itself, for
 * every dot, would take most of a frame's time. */
static uint64_t draw_bits(uint64_t *counter)
{
    uint64_t bits = *counter += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

static int draw_below(uint64_t *counter, int bound)
{
    return (int)((draw_bits(counter) >> 32) * (uint64_t)bound >> 32);
}

static float compute_squared_length(Vector2 point)
{
    return point.x * point.x + point.y * point.y;
}

/* By rejection, which is faster than a sine and a square root. */
static void sample_disc(Vector2 *samples, int count, uint64_t *counter)
{
    for (int i = 0; i < count;) {
        uint64_t bits = draw_bits(counter);
        samples[i] = (Vector2){.x = (float)(int32_t)bits * 0x1p-31F,
                               .y = (float)(int32_t)(bits >> 32) * 0x1p-31F};
        i += compute_squared_length(samples[i]) < 1;
    }
}

static Vector2 compute_unit_vector(double direction_deg)
{
    double angle = direction_deg * M_PI / 180;
    return (Vector2){.x = (float)cos(angle), .y = (float)-sin(angle)};
}

static Vector2 draw_direction(const DotField *self, uint64_t *counter)
{
    return self->unit_vectors[draw_bits(counter) % DIRECTION_COUNT];
}

/* Brings a point back into a disc, modulo its chord along the unit vector `direction`. That maps
 * each chord onto itself, so the density stays uniform. */
static Vector2 wrap_along_chord(Vector2 point, Vector2 direction, float radius)
{
    float along = point.x * direction.x + point.y * direction.y;
    float across = CLAMP(point.y * direction.x - point.x * direction.y, -radius, radius);
    float chord = 2 * sqrtf(radius * radius - across * across);
    along = chord > 0 ? along - chord * floorf(along / chord + 0.5F) : 0;
    return (Vector2){.x = along * direction.x - across * direction.y,
                     .y = along * direction.y + across * direction.x};
}

static inline void move_dot(Vector2 *position, Vector2 direction, float step)
{
    Vector2 moved = {.x = position->x + step * direction.x, .y = position->y + step * direction.y};
    *position = compute_squared_length(moved) <= 1 ? moved : wrap_along_chord(moved, direction, 1);
}

static void replot_dots(DotField *self, DotSet *set, const int *indices, int count,
                        uint64_t *counter)
{
    sample_disc(self->samples, count, counter);
    for (int i = 0; i < count; i++)
        set->positions[indices[i]] = self->samples[i];
}

/* The next three write the signal dots to the front of self->indices, and the noise dots after
 * them. The first two avoid branches, which would be mispredicted for half of the dots. */

static int partition_by_probability(DotField *self, double probability, uint64_t *counter)
{
    uint64_t threshold = (uint64_t)llround(probability * 0x1p32);
    int count = self->config.count;
    int signal_count = 0;
    for (int dot = 0; dot < count; dot++) {
        self->indices[signal_count] = dot;
        self->indices[count - 1 - (dot - signal_count)] = dot;
        signal_count += draw_bits(counter) >> 32 < threshold;
    }
    return signal_count;
}

/* Selection sampling: every subset of that size is equally likely. */
static void partition_by_count(DotField *self, int signal_count, uint64_t *counter)
{
    int count = self->config.count;
    int selected_count = 0;
    for (int dot = 0; dot < count; dot++) {
        self->indices[selected_count] = dot;
        self->indices[count - 1 - (dot - selected_count)] = dot;
        selected_count += draw_below(counter, count - dot) < signal_count - selected_count;
    }
}

static void partition_in_order(DotField *self, int first_signal)
{
    int tail_count = self->config.count - first_signal;
    memcpy(self->indices, self->order + first_signal, (size_t)tail_count * sizeof(int));
    memcpy(self->indices + tail_count, self->order, (size_t)first_signal * sizeof(int));
}

/* Returns the number of signal dots. */
static int partition_dots(DotField *self, int set_index, double coherence, uint64_t *counter)
{
    int count = self->config.count;
    int signal_count = (int)lround(coherence * count);
    int *noise_start = &self->noise_starts[set_index];
    switch (self->config.algorithm) {
    case DOTS_BROWNIAN:
        partition_by_count(self, signal_count, counter);
        return signal_count;
    case DOTS_LIMITED_LIFETIME:
        /* The noise is a window that moves round `order`, so it takes the oldest signal dots. */
        *noise_start = (*noise_start + count - signal_count) % count;
        partition_in_order(self, *noise_start);
        return signal_count;
    case DOTS_RANDOM_DIRECTION:
        partition_in_order(self, 0);
        return signal_count;
    default:
        return partition_by_probability(self, coherence, counter);
    }
}

static void update_noise_dots(DotField *self, DotSet *set, int signal_count, float step,
                              uint64_t *counter)
{
    const int *indices = self->indices + signal_count;
    int count = self->config.count - signal_count;
    if (self->config.algorithm == DOTS_BROWNIAN) {
        for (int i = 0; i < count; i++)
            move_dot(&set->positions[indices[i]], draw_direction(self, counter), step);
    } else if (self->config.algorithm == DOTS_RANDOM_DIRECTION) {
        for (int i = 0; i < count; i++)
            move_dot(&set->positions[indices[i]], self->directions[indices[i]], step);
    } else {
        replot_dots(self, set, indices, count, counter);
    }
}

static void redraw_directions(DotField *self, const int *indices, int count, uint64_t *counter)
{
    if (self->config.algorithm != DOTS_RANDOM_DIRECTION)
        return;
    for (int i = 0; i < count; i++)
        self->directions[indices[i]] = draw_direction(self, counter);
}

static void replot_expired_dots(DotField *self, DotSet *set, int elapsed_frames, uint64_t *counter)
{
    int lifetime = MAX(self->config.lifetime_frames, elapsed_frames);
    int expired_count = 0;
    int count = self->config.count;
    int *ages = set->ages;
    int *indices = self->indices;
    for (int dot = 0; dot < count; dot++) {
        int age = ages[dot] + elapsed_frames;
        int has_expired = age >= lifetime;
        ages[dot] = age - has_expired * lifetime;
        indices[expired_count] = dot;
        expired_count += has_expired;
    }
    replot_dots(self, set, self->indices, expired_count, counter);
    redraw_directions(self, self->indices, expired_count, counter);
}

static void shuffle_order(DotField *self, uint64_t *counter)
{
    for (int dot = 0; dot < self->config.count; dot++) {
        int other = draw_below(counter, dot + 1);
        self->order[dot] = self->order[other];
        self->order[other] = dot;
    }
}

static void initialize_set(DotField *self, int set_index, uint64_t *counter)
{
    DotSet *set = &self->sets[set_index];
    int count = self->config.count;
    sample_disc(set->positions, count, counter);
    for (int dot = 0; dot < count && self->config.lifetime_frames; dot++)
        set->ages[dot] = draw_below(counter, self->config.lifetime_frames);
    self->noise_starts[set_index] = 0;
    if (set_index == 0) {
        shuffle_order(self, counter);
        redraw_directions(self, self->order, count, counter);
    }
}

static int get_frames_per_update(const DotField *self)
{
    return self->config.holds_pairs ? 2 : 1;
}

static void apply_next_update(DotField *self, const DotFieldParameters *parameters)
{
    self->update++;
    Random random = {.key = self->config.seed, .index = (uint64_t)self->update};
    uint64_t counter = random_bits(&random);
    int set_index = (int)(self->update % self->set_count);
    if (self->update < self->set_count) {
        initialize_set(self, set_index, &counter);
        return;
    }
    DotSet *set = &self->sets[set_index];
    int elapsed_frames = self->set_count * get_frames_per_update(self);
    float step = (float)(elapsed_frames * parameters->step_px / parameters->radius_x_px);
    Vector2 direction =
        compute_unit_vector(parameters->direction_deg + (parameters->coherence < 0 ? 180 : 0));
    int signal_count =
        partition_dots(self, set_index, fmin(fabs(parameters->coherence), 1), &counter);
    for (int i = 0; i < signal_count; i++)
        move_dot(&set->positions[self->indices[i]], direction, step);
    update_noise_dots(self, set, signal_count, step, &counter);
    if (self->config.lifetime_frames)
        replot_expired_dots(self, set, elapsed_frames, &counter);
}

/* `shift_px` moves the inner disc's dots to the right. */
static void add_shape(const DotField *self, const DotFieldParameters *parameters, double shift_px,
                      Shape shape, Scene *scene)
{
    const Vector2 *positions = self->sets[self->update % self->set_count].positions;
    int count = self->config.count;
    Vector2 *points = scene_add_points(scene, &shape, count);
    scene_add_shape(scene, shape);
    Vector2 radii = {.x = (float)parameters->radius_x_px, .y = (float)parameters->radius_y_px};
#pragma omp simd
    for (int dot = 0; dot < count; dot++) {
        points[dot].x = positions[dot].x * radii.x;
        points[dot].y = positions[dot].y * radii.y;
    }
    if (shift_px == 0)
        return;
    float inner_radius = (float)fmin(parameters->center_fraction, 1);
    float shift = (float)(shift_px / parameters->radius_x_px);
    for (int dot = 0; dot < count; dot++) {
        Vector2 point = positions[dot];
        if (compute_squared_length(point) < inner_radius * inner_radius) {
            point.x += shift;
            points[dot].x = radii.x * wrap_along_chord(point, (Vector2){.x = 1}, inner_radius).x;
        }
    }
}

void dot_field_add_shapes(DotField *field, const DotFieldParameters *parameters, int64_t frame,
                          Shape shape, Scene *scene)
{
    int64_t update = frame / get_frames_per_update(field);
    if (update < field->update)
        field->update = -1;
    while (field->update < update)
        apply_next_update(field, parameters);
    if (parameters->center_fraction == 0) {
        add_shape(field, parameters, 0, shape, scene);
        return;
    }
    for (Eye eye = EYE_LEFT; eye <= EYE_RIGHT; eye++) {
        Shape copy = shape;
        copy.eye = eye;
        double shift_px = parameters->center_disparity_px / (eye == EYE_LEFT ? 2 : -2);
        if (shape_is_visible_to(&shape, eye))
            add_shape(field, parameters, shift_px, copy, scene);
    }
}

static int count_sets(DotAlgorithm algorithm)
{
    bool is_interleaved = algorithm == DOTS_MOVSHON_NEWSOME || algorithm == DOTS_LIMITED_LIFETIME;
    return is_interleaved ? MAX_SET_COUNT : 1;
}

bool dot_field_is_static(const DotFieldConfig *config, const DotFieldParameters *parameters)
{
    bool replots_noise = config->algorithm == DOTS_WHITE_NOISE && fabs(parameters->coherence) < 1;
    return parameters->step_px == 0 && !config->lifetime_frames && !replots_noise &&
           count_sets(config->algorithm) == 1;
}

DotField *dot_field_new(const DotFieldConfig *config)
{
    size_t count = (size_t)config->count;
    DotField *self = g_new(DotField, 1);
    *self = (DotField){.config = *config,
                       .set_count = count_sets(config->algorithm),
                       .update = -1,
                       .order = g_new0(int, count),
                       .directions = g_new0(Vector2, count),
                       .indices = g_new0(int, count),
                       .samples = g_new0(Vector2, count)};
    for (int i = 0; i < DIRECTION_COUNT; i++)
        self->unit_vectors[i] = compute_unit_vector(360.0 * i / DIRECTION_COUNT);
    for (int i = 0; i < self->set_count; i++)
        self->sets[i] = (DotSet){.positions = g_new0(Vector2, count), .ages = g_new0(int, count)};
    return self;
}

void dot_field_free(DotField *field)
{
    if (!field)
        return;
    for (int i = 0; i < field->set_count; i++) {
        g_free(field->sets[i].positions);
        g_free(field->sets[i].ages);
    }
    g_free(field->samples);
    g_free(field->indices);
    g_free(field->directions);
    g_free(field->order);
    g_free(field);
}
