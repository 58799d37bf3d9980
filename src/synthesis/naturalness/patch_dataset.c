#include "synthesis/naturalness/patch_dataset.h"

#include "base/log.h"
#include "base/plural.h"
#include "base/random_streams.h"
#include "store/stimuli.h"
#include "synthesis/gan/sampler.h"
#include "synthesis/image_loader.h"
#include "synthesis/source_images.h"

#include <string.h>

enum { PATCHES_PER_IMAGE = 2, SIDE_COUNT = 4, UNKNOWN_SIDE = -1, MIN_IMAGES_PER_CLASS = 20 };

/* Quadrants are numbered in row-major order. */
static const struct {
    const char *name;
    int opposite_quadrants[PATCHES_PER_IMAGE];
} SIDES[SIDE_COUNT] = {
    {.name = "left", .opposite_quadrants = {1, 3}},
    {.name = "right", .opposite_quadrants = {0, 2}},
    {.name = "top", .opposite_quadrants = {2, 3}},
    {.name = "bottom", .opposite_quadrants = {0, 1}},
};

/* One image of each class. */
typedef struct {
    uint8_t images[PATCH_CLASS_COUNT][GAN_IMAGE_AREA];
    int target_side; /* an index into SIDES, or UNKNOWN_SIDE */
} ImageGroup;

/* `target` may be NULL. */
static int find_side(const char *target)
{
    for (int side = 0; target && side < SIDE_COUNT; side++)
        if (g_ascii_strcasecmp(target, SIDES[side].name) == 0)
            return side;
    return UNKNOWN_SIDE;
}

static void quantize_to_8_bits(uint8_t *out, const uint16_t *in)
{
    for (int i = 0; i < GAN_IMAGE_AREA; i++)
        out[i] = (uint8_t)((in[i] + 128) / 257);
}

static bool init_group(ImageGroup *group, const Stimulus *stimulus, GError **error)
{
    const Image *image = stimulus->image;
    if (!image_require_gray(image, stimulus->file, error))
        return false;
    g_autoptr(Plane) plane = plane_new(image->width, image->height);
    for (size_t i = 0; i < image_count_pixels(image); i++)
        plane->values[i] = (float)image->pixels[i] / IMAGE_WHITE;
    uint16_t resized[GAN_IMAGE_AREA];
    if (!image_loader_crop_and_resize(resized, 1, GAN_IMAGE_SIZE, plane, stimulus->file, error))
        return false;
    *group = (ImageGroup){.target_side = find_side(stimulus->target)};
    quantize_to_8_bits(group->images[PATCH_CLASS_EMBEDDED], resized);
    return true;
}

static bool check_generator(const Stimulus *stimulus, const Sampler *sampler,
                            const PatchDatasetOptions *options, GError **error)
{
    const char *hash = json_get_string(stimulus->fields, "generator");
    if (!hash || options->generator_path || strcmp(hash, sampler->hash) == 0)
        return true;
    return fail_with_code(error, ERROR_CONFLICT,
                          "the set '%s' was not made by the shipped generator; give the weights of "
                          "its generator with --generator",
                          options->set_name);
}

/* Appends a group for each of up to `max_count` distinct images of the set, in random order. */
static bool select_stimuli(GArray *groups, Study *study, int64_t set, const Sampler *sampler,
                           int max_count, const PatchDatasetOptions *options, GError **error)
{
    g_autoptr(GArray) ids = stimuli_list_ids(study, set);
    g_autofree int *order =
        random_permutation(random_stream(options->seed, STREAM_STIMULUS_ORDER, 0), (int)ids->len);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < ids->len && (int)groups->len < max_count; i++) {
        g_autoptr(Stimulus) stimulus =
            stimuli_load(study, g_array_index(ids, int64_t, order[i]), error);
        if (!stimulus || !check_generator(stimulus, sampler, options, error))
            return false;
        ImageGroup group;
        if (!init_group(&group, stimulus, error))
            return false;
        char hash[IMAGE_HASH_SIZE];
        image_compute_hash(stimulus->image, hash);
        if (g_hash_table_add(seen, g_strdup(hash)))
            g_array_append_val(groups, group);
    }
    return true;
}

/* Pointers to up to `max_count` distinct images, in random order. A duplicate could leak from the
 * training split into the test split. */
static GPtrArray *select_natural_images(ImageBatch images, int max_count, uint64_t seed)
{
    g_autofree int *order =
        random_permutation(random_stream(seed, STREAM_ORIGINAL_ORDER, 0), images.count);
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    GPtrArray *selected = g_ptr_array_new();
    for (int i = 0; i < images.count && (int)selected->len < max_count; i++) {
        uint16_t *pixels = image_batch_get_image(images, order[i]);
        if (g_hash_table_add(seen, g_bytes_new_static(pixels, GAN_IMAGE_AREA * sizeof *pixels)))
            g_ptr_array_add(selected, pixels);
    }
    return selected;
}

static void add_generator_samples(ImageGroup *groups, int count, const Sampler *sampler,
                                  uint64_t seed)
{
    g_auto(ScratchBuffer) buffer = {};
    Tensor samples = tensor_reserve_unpadded(&buffer, count, GAN_IMAGE_SIZE, 1);
    sampler_generate_random(samples, seed, STREAM_NATURALNESS_LATENTS, sampler);
    for (int i = 0; i < count; i++)
        levels_from_contrasts(groups[i].images[PATCH_CLASS_GAN], tensor_get_pixel(samples, i, 0, 0),
                              GAN_IMAGE_AREA);
}

/* Returns their mean error. */
static double add_controls(ImageGroup *groups, int count, const GPtrArray *natural_images,
                           ControlKind kind, uint64_t seed)
{
    PatchClass label = kind == CONTROL_TEXTURE ? PATCH_CLASS_TEXTURE : PATCH_CLASS_SPECTRUM;
    g_autofree ControlImage *controls = g_new(ControlImage, (size_t)count);
    for (int i = 0; i < count; i++)
        controls[i] = (ControlImage){.source = natural_images->pdata[i],
                                     .index = (uint64_t)i,
                                     .pixels = groups[i].images[label]};
    ControlSettings settings = {
        .kind = kind, .size = GAN_IMAGE_SIZE, .step_count = CONTROL_DEFAULT_STEPS, .seed = seed};
    controls_synthesize(controls, count, settings);
    double mean_error = 0;
    for (int i = 0; i < count; i++)
        mean_error += controls[i].error / (double)count;
    return mean_error;
}

/* Groups without a target side take the four sides in turn. */
static void assign_unknown_sides(ImageGroup *groups, int count)
{
    int unknown_count = 0;
    for (int i = 0; i < count; i++)
        if (groups[i].target_side == UNKNOWN_SIDE)
            groups[i].target_side = unknown_count++ % SIDE_COUNT;
    if (unknown_count > 0)
        log_info(
            "%d %s no target of left, right, top or bottom, so patches are taken from any half.",
            unknown_count, plural_select(unknown_count, "stimulus has", "stimuli have"));
}

static void extract_quadrant(Patch *patch, const ImageGroup *group, int label, int quadrant)
{
    ptrdiff_t top = (ptrdiff_t)(quadrant / 2) * PATCH_SIZE;
    ptrdiff_t left = (ptrdiff_t)(quadrant % 2) * PATCH_SIZE;
    patch->label = label;
    for (ptrdiff_t y = 0; y < PATCH_SIZE; y++)
        memcpy(patch->pixels + y * PATCH_SIZE,
               group->images[label] + (top + y) * GAN_IMAGE_SIZE + left, PATCH_SIZE);
}

static void extract_and_split(PatchDataset *dataset, const ImageGroup *groups, int count)
{
    enum { PATCHES_PER_GROUP = PATCHES_PER_IMAGE * PATCH_CLASS_COUNT };
    dataset->storage = g_new(Patch, (size_t)count * PATCHES_PER_GROUP);
    Patch *patch = dataset->storage;
    for (int i = 0; i < count; i++) {
        const int *quadrants = SIDES[groups[i].target_side].opposite_quadrants;
        for (int j = 0; j < PATCHES_PER_IMAGE; j++)
            for (int label = 0; label < PATCH_CLASS_COUNT; label++)
                extract_quadrant(patch++, &groups[i], label, quadrants[j]);
    }
    int validation_count = count / 10 * PATCHES_PER_GROUP;
    int test_count = count / 5 * PATCHES_PER_GROUP;
    int training_count = count * PATCHES_PER_GROUP - validation_count - test_count;
    dataset->training = (PatchArray){.data = dataset->storage, .count = training_count};
    dataset->validation =
        (PatchArray){.data = dataset->training.data + training_count, .count = validation_count};
    dataset->test =
        (PatchArray){.data = dataset->validation.data + validation_count, .count = test_count};
}

/* `count` images are available from the smaller of the two sources, `limiting_source`. */
static bool check_image_count(int count, int max_count, const char *limiting_source, GError **error)
{
    if (max_count < MIN_IMAGES_PER_CLASS)
        return fail(error, "--patches is too small: the test needs at least %d patches per class",
                    PATCHES_PER_IMAGE * MIN_IMAGES_PER_CLASS);
    if (count < MIN_IMAGES_PER_CLASS)
        return fail(error, "%s has %d distinct image%s; the test needs at least %d",
                    limiting_source, count, plural_suffix(count), MIN_IMAGES_PER_CLASS);
    if (count < max_count)
        log_info("%s has %d distinct images, so each class has %d patches instead of %d.",
                 limiting_source, count, PATCHES_PER_IMAGE * count, PATCHES_PER_IMAGE * max_count);
    return true;
}

PatchDataset *patch_dataset_new(Study *study, const PatchDatasetOptions *options, GError **error)
{
    int64_t set = stimuli_require_images(study, options->set_name, error);
    if (!set)
        return NULL;
    g_autoptr(Sampler) sampler = sampler_read(options->generator_path, error);
    if (!sampler)
        return NULL;
    int max_count = (options->max_patches_per_class + 1) / PATCHES_PER_IMAGE;
    g_autoptr(GArray) group_array = g_array_new(false, false, sizeof(ImageGroup));
    if (!select_stimuli(group_array, study, set, sampler, max_count, options, error))
        return NULL;
    g_autoptr(SourceImages) sources =
        source_images_read(options->images_path, GAN_IMAGE_SIZE, error);
    if (!sources)
        return NULL;
    g_autoptr(GPtrArray) natural_images =
        select_natural_images(sources->images, max_count, options->seed);
    int count = (int)MIN(group_array->len, natural_images->len);
    const char *limiting_source =
        group_array->len < natural_images->len ? options->set_name : options->images_path;
    if (!check_image_count(count, max_count, limiting_source, error))
        return NULL;

    ImageGroup *groups = (ImageGroup *)group_array->data;
    for (int i = 0; i < count; i++)
        quantize_to_8_bits(groups[i].images[PATCH_CLASS_NATURAL], natural_images->pdata[i]);
    add_generator_samples(groups, count, sampler, options->seed);
    log_info("Synthesising the controls of %d images.", count);
    PatchDataset *dataset = g_new0(PatchDataset, 1);
    for (ControlKind kind = 0; kind < CONTROL_KIND_COUNT; kind++)
        dataset->mean_control_errors[kind] =
            add_controls(groups, count, natural_images, kind, options->seed);
    assign_unknown_sides(groups, count);
    extract_and_split(dataset, groups, count);
    return dataset;
}

void patch_dataset_free(PatchDataset *dataset)
{
    g_free(dataset->storage);
    g_free(dataset);
}
