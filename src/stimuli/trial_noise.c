#include "stimuli/trial_noise.h"

#include "trial/phase_scene.h"

typedef struct {
    int phase;
    Shape shape; /* on the phase's first refresh */
    int columns, rows;
} Panel;

typedef struct {
    const Resolver *resolver;
    uint64_t seed;
    const int64_t *first_refreshes;
    Scene scene;
    TrialNoise noise;
    int block_size; /* cells on the side of one value */
} NoiseBuilder;

static uint32_t mix_bits(uint32_t bits)
{
    bits = (bits ^ (bits >> 16)) * 0x85EBCA6BU;
    bits = (bits ^ (bits >> 13)) * 0xC2B2AE35U;
    return bits ^ (bits >> 16);
}

/* In standard deviations. `texture` is NULL for white noise. */
static double sample_cell(const ShapePattern *pattern, const Image *texture, uint32_t seed,
                          uint32_t column, uint32_t row)
{
    if (!texture) {
        uint32_t bits = mix_bits(mix_bits(row << 16 | column) ^ seed);
        return sqrt(-2 * log(((bits >> 16) + 0.5) / 65536)) *
               cos(2 * M_PI * ((bits & 0xFFFF) + 0.5) / 65536);
    }
    uint32_t shift = pattern->is_dynamic ? mix_bits(seed) : 0;
    uint32_t width = (uint32_t)texture->width, height = (uint32_t)texture->height;
    column = (column + ((shift & 0xFFFF) * width >> 16)) % width;
    row = (row + ((shift >> 16) * height >> 16)) % height;
    return (double)(texture->pixels[row * width + column] - NOISE_TEXEL_ZERO) / NOISE_TEXELS_PER_SD;
}

static void build_scene(NoiseBuilder *self, int phase, int frame)
{
    FrameTime time = {.refresh_index = self->first_refreshes[phase] + frame, .frame_index = frame};
    phase_build_scene(&self->scene, &self->resolver->spec.phases[phase], self->seed, time,
                      &(FrameInputs){});
}

static int compare_panels(const void *first, const void *second)
{
    const Panel *a = first, *b = second;
    Rect p = a->shape.box, q = b->shape.box;
    if (a->phase != b->phase)
        return a->phase - b->phase;
    return p.x != q.x ? (p.x > q.x) - (p.x < q.x) : (p.y > q.y) - (p.y < q.y);
}

static GArray *list_panels(NoiseBuilder *self)
{
    GArray *panels = g_array_new(false, false, sizeof(Panel));
    const TrialSpec *spec = &self->resolver->spec;
    for (int phase = 0; phase < spec->phase_count; phase++) {
        if (!spec->phases[phase].scene.has_stimulus)
            continue;
        build_scene(self, phase, 0);
        for (const Shape *shape = self->scene.shapes;
             shape < self->scene.shapes + self->scene.count; shape++) {
            if (shape->kind != SHAPE_PATTERN || shape->pattern.noise_contrast == 0)
                continue;
            float grain = (float)shape->pattern.grain_px;
            Panel panel = {.phase = phase,
                           .shape = *shape,
                           .columns = (int)ceilf(shape->box.width / grain),
                           .rows = (int)ceilf(shape->box.height / grain)};
            g_array_append_val(panels, panel);
        }
    }
    g_array_sort(panels, compare_panels);
    return panels;
}

static int count_blocks(const NoiseBuilder *self, int cell_count)
{
    return (cell_count + self->block_size - 1) / self->block_size;
}

static void allocate_noise(NoiseBuilder *self, const GArray *panels, int max_size)
{
    const Panel *first = (const Panel *)panels->data, *end = first + panels->len;
    for (const Panel *panel = first; panel < end; panel++)
        self->block_size =
            MAX(self->block_size, (MAX(panel->columns, panel->rows) + max_size - 1) / max_size);
    TrialNoise *noise = &self->noise;
    *noise = (TrialNoise){.width = -1,
                          .panel_count = (int)panels->len,
                          .cell_px = first->shape.pattern.grain_px * self->block_size};
    for (const Panel *panel = first; panel < end; panel++) {
        noise->width += count_blocks(self, panel->columns) + 1;
        noise->height = MAX(noise->height, count_blocks(self, panel->rows));
    }
    noise->values = g_new0(float, (size_t)noise->width *(size_t)noise->height);
}

/* Adds the current scene's sample of the panel, times `weight`, from the column `left` on. */
static void add_frame(NoiseBuilder *self, const Panel *panel, const Image *texture, int left,
                      double weight)
{
    const ShapePattern *pattern = &panel->shape.pattern;
    uint32_t seed = pattern->seed + (pattern->is_dynamic ? self->scene.noise_seed : 0);
    double max_contrast = 1 / fmax(self->scene.background.g, 1e-6) - 1;
    for (int row = 0; row < panel->rows; row++) {
        float *values =
            self->noise.values + (ptrdiff_t)(row / self->block_size) * self->noise.width + left;
        for (int column = 0; column < panel->columns; column++) {
            double contrast = pattern->noise_contrast *
                              sample_cell(pattern, texture, seed, (uint32_t)column, (uint32_t)row);
            values[column / self->block_size] +=
                (float)(weight * CLAMP(contrast, -1, max_contrast));
        }
    }
}

static void add_panel(NoiseBuilder *self, const Panel *panel, int left)
{
    const Resolver *resolver = self->resolver;
    const Shape *shape = &panel->shape;
    g_autoptr(Image) texture = NULL;
    if (shape->pattern.has_noise_texture)
        texture = texture_render(
            &g_array_index(resolver->textures, Texture, shape->slot - resolver->first_slot));
    int frame_count = shape->pattern.is_dynamic ? resolver->spec.phases[panel->phase].frames : 1;
    for (int frame = 0; frame < frame_count; frame++) {
        build_scene(self, panel->phase, frame);
        add_frame(self, panel, texture, left,
                  1.0 / frame_count / self->block_size / self->block_size);
    }
}

TrialNoise trial_noise_compute(const Resolver *resolver, uint64_t seed,
                               const int64_t *first_refreshes, int max_size)
{
    NoiseBuilder builder = {
        .resolver = resolver, .seed = seed, .first_refreshes = first_refreshes, .block_size = 1};
    g_autoptr(GArray) panels = list_panels(&builder);
    if (panels->len > 0)
        allocate_noise(&builder, panels, max_size);
    for (int i = 0, left = 0; i < (int)panels->len; i++) {
        const Panel *panel = &g_array_index(panels, Panel, i);
        add_panel(&builder, panel, left);
        left += count_blocks(&builder, panel->columns) + 1;
    }
    scene_clear(&builder.scene);
    return builder.noise;
}
