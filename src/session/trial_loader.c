#include "session/trial_loader.h"

#include "base/random_streams.h"
#include "base/text.h"
#include "protocol/background.h"
#include "protocol/quantize.h"
#include "protocol/showable.h"
#include "rig/message_screen.h"
#include "session/design_fields.h"
#include "session/image_cache.h"

#include <math.h>

static_assert(2 * TRIAL_MAX_TEXTURES <= SCREEN_IMAGE_SLOT, "two trials' textures need slots");

/* Its values have 47 bits, so that a spreadsheet holds them unchanged. */
static constexpr char ELEMENT_SEED_COLUMN[] = "element_seed";

struct TrialLoader {
    TrialLoaderConfig config;
    Resolver *resolver;
    TrialInputs inputs;
    json_t *restored_fields;
    ImageCache *cache;
    GArray *images; /* TrialImage: those of the resolved trial that come from sets */
    Image *placeholder;
    Texture uploaded[2 * TRIAL_MAX_TEXTURES]; /* by slot */
};

/* The index among the item's `where` of the column that must equal a procedure's level, or -1. */
static int find_level_column(const StimulusSource *source, const Item *item)
{
    for (int i = 0; item->where_columns[i] && source->spec->procedure_count; i++) {
        const Template *template = item->where_values[i].source.template;
        if (template && template_get_sole_field(template) == source->protocol->level)
            return i;
    }
    return -1;
}

static bool lacks_set(const TrialLoader *self, const char *name)
{
    Study *study = self->config.source->study;
    return self->config.allows_missing_sets && !(study && stimuli_find_set(study, name));
}

/* 0 if there is none of that name. */
static int64_t find_image(const TrialImage *images, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (g_str_equal(images[i].item, name))
            return images[i].stimulus;
    return 0;
}

static int64_t draw_random_image(const TrialLoader *self, const ImageQuery *query, GError **error)
{
    const Item *item = query->item;
    const Pool *pool = pool_cache_get(self->config.pools, query->set, item->where_columns, error);
    if (!pool)
        return 0;
    const char *values[PROTOCOL_MAX_LISTED_FIELDS + 1] = {};
    for (int i = 0; query->where_values[i]; i++)
        values[i] = query->where_values[i];
    /* The level is a number, which the column may spell in another way. */
    int level_column = find_level_column(self->config.source, item);
    if (level_column >= 0) {
        double level = self->config.source->protocol->level->number;
        g_auto(PoolLevels) levels = pool_list_levels(pool, values, level_column, NULL);
        for (unsigned i = 0; i < levels.numbers->len; i++)
            if (fabs(g_array_index(levels.numbers, double, i) - level) <= 1e-5 * fabs(level))
                values[level_column] = levels.texts->pdata[i];
    }
    Random random = random_stream(self->inputs.draw.seed, query->name, 0);
    int64_t id = pool_sample_matching(pool, values, &random);
    if (!id) {
        g_autofree char *listed = g_strjoinv("', '", (char **)values);
        fail(error, "no image of the set '%s' matches '%s'", query->set, listed);
    }
    return id;
}

static const GArray *list_frames(const TrialLoader *self, const ImageQuery *query, GError **error)
{
    return image_cache_list_frames(self->cache, query->set, query->item->where_columns,
                                   query->where_values, error);
}

static bool count_images(void *context, const ImageQuery *query, int *count, GError **error)
{
    const TrialLoader *self = context;
    /* The set may have grown since a stored trial was shown. */
    g_autofree char *prefix = g_strconcat(query->name, "[", NULL);
    *count = 0;
    for (int i = 0; i < self->inputs.image_count; i++)
        *count += g_str_has_prefix(self->inputs.images[i].item, prefix);
    if (*count > 0)
        return true;
    *count = -1;
    if (lacks_set(self, query->set))
        return true;
    const GArray *frames = list_frames(self, query, error);
    if (frames)
        *count = (int)frames->len;
    return frames != NULL;
}

static int64_t choose_image(const TrialLoader *self, const ImageQuery *query, GError **error)
{
    int64_t stored = find_image(self->inputs.images, self->inputs.image_count, query->name);
    if (stored)
        return stored;
    if (query->item->kind != ITEM_MOVIE)
        return draw_random_image(self, query, error);
    const GArray *frames = list_frames(self, query, error);
    return frames ? g_array_index(frames, int64_t, query->step_index) : 0;
}

static bool load_set_image(TrialLoader *self, const ImageQuery *query, Texture *texture,
                           GError **error)
{
    int64_t id =
        find_image((const TrialImage *)self->images->data, (int)self->images->len, query->name);
    if (!id && self->images->len == TRIAL_MAX_IMAGES)
        return fail_with_code(error, ERROR_LIMIT, "a trial can take at most %d images from sets",
                              TRIAL_MAX_IMAGES);
    if (!id) {
        id = choose_image(self, query, error);
        if (!id)
            return false;
        GStringChunk *strings = self->config.source->protocol->compiler.strings;
        TrialImage image = {.item = g_string_chunk_insert_const(strings, query->name),
                            .stimulus = id};
        g_array_append_val(self->images, image);
    }
    *texture = (Texture){.source_id = id, .image = image_cache_get(self->cache, id, error)};
    return texture->image != NULL;
}

static bool load_image(void *context, const ImageQuery *query, Texture *texture, GError **error)
{
    TrialLoader *self = context;
    const StimulusSource *source = self->config.source;
    if (!query->set && source->spec->conditions)
        return fail(error, "'image: stimulus' needs an image, but conditions have none; use "
                           "'random_image'");
    if (lacks_set(self, query->set ? query->set : source->set_name)) {
        const Image *placeholder = self->config.placeholder;
        *texture = (Texture){.image = placeholder ? placeholder : self->placeholder};
        return true;
    }
    if (query->set)
        return load_set_image(self, query, texture, error);
    *texture =
        (Texture){.source_id = self->inputs.stimulus_id, .image = self->inputs.stimulus->image};
    return texture->image || fail(error, "the set '%s' has no images", source->set_name);
}

Rgb trial_loader_get_resting_background(const TrialLoader *loader)
{
    return background_get_resting(&loader->config.source->protocol->background,
                                  &loader->config.display->profile.colorimetry);
}

TrialLoader *trial_loader_new(const TrialLoaderConfig *config)
{
    const StimulusSource *source = config->source;
    TrialLoader *self = g_new0(TrialLoader, 1);
    self->config = *config;
    self->resolver = resolver_new(&(ResolverConfig){.protocol = source->protocol,
                                                    .kind = source->spec->trial,
                                                    .structure = source->structure,
                                                    .display = config->display,
                                                    .is_format_2 = config->is_format_2,
                                                    .load_image = load_image,
                                                    .count_images = count_images,
                                                    .context = self});
    self->cache = image_cache_new(source->study);
    self->images = g_array_new(false, false, sizeof(TrialImage));
    self->placeholder = image_new(1, 1);
    self->placeholder->pixels[0] =
        (uint16_t)lrintf(trial_loader_get_resting_background(self).g * IMAGE_WHITE);
    return self;
}

void trial_loader_free(TrialLoader *loader)
{
    if (!loader)
        return;
    image_cache_free(loader->cache);
    g_array_unref(loader->images);
    resolver_free(loader->resolver);
    g_free(loader->placeholder);
    json_decref(loader->restored_fields);
    g_free(loader);
}

StimulusSource *trial_loader_get_source(const TrialLoader *loader)
{
    return loader->config.source;
}

const Resolver *trial_loader_get_resolver(const TrialLoader *loader)
{
    return loader->resolver;
}

static bool draw_variables(TrialLoader *self, const TrialInputs *inputs, const json_t *overrides,
                           GError **error)
{
    self->inputs = *inputs;
    /* Like the variables, it is the slot's, so that the layout of each planned trial is checked. */
    const char *stored_seed = json_get_string(inputs->variables, ELEMENT_SEED_COLUMN);
    self->resolver->element_seed =
        stored_seed ? g_ascii_strtoull(stored_seed, NULL, 10)
                    : random_derive_seed(inputs->draw.seed, STREAM_ELEMENTS, 0) >> 16;
    self->resolver->draw_mode = inputs->draw.mode;
    stimulus_source_bind(self->config.source, inputs->stimulus, overrides);
    self->inputs.draw.pinned = overrides;
    return variables_draw(&self->config.source->protocol->variables, self->inputs.draw, error);
}

static bool snap_column_level(const TrialLoader *self, GError **error)
{
    return self->config.source->spec->procedure_count > 0 || self->config.is_format_2 ||
           showable_snap_level(self->resolver, error);
}

bool trial_loader_begin(TrialLoader *loader, const TrialInputs *inputs, GError **error)
{
    const StimulusSource *source = loader->config.source;
    const Protocol *protocol = source->protocol;
    if (!draw_variables(loader, inputs, inputs->fields, error))
        return false;
    /* Until the procedure has chosen, any level will do to find what is quantized. */
    if (source->spec->procedure_count && !source->selects_by_level)
        field_set_number(protocol->level, source->spec->procedures[0].max_level);
    return variables_update(&protocol->variables, protocol->level->text != NULL, error) &&
           showable_snap_variables(loader->resolver, error) && snap_column_level(loader, error);
}

bool trial_loader_restore(TrialLoader *loader, const TrialInputs *inputs, GError **error)
{
    const Protocol *protocol = loader->config.source->protocol;
    json_t *fields = stimulus_source_restore_fields(loader->config.source, inputs->variables);
    json_object_update(fields, (json_t *)inputs->fields);
    json_decref(loader->restored_fields);
    loader->restored_fields = fields;
    /* Only variables that the earlier trial's protocol did not have are drawn. */
    draw_variables(loader, inputs, fields, NULL);
    return variables_update(&protocol->variables, protocol->level->text != NULL, error) &&
           snap_column_level(loader, error);
}

/* Keeps those of *levels, or of all levels if it is NULL, that are also in `others`. */
static void intersect_levels(GArray **levels, const GArray *others, const Procedure *procedure)
{
    g_autoptr(GArray) previous = *levels;
    g_autoptr(GArray) candidates = procedure_filter_levels(procedure, others);
    *levels = g_array_new(false, false, sizeof(double));
    for (unsigned i = 0; i < candidates->len && (!previous || previous->len); i++) {
        double level = g_array_index(candidates, double, i);
        if (fabs(procedure_round_level(procedure, previous, level) - level) <= 1e-3 * fabs(level))
            g_array_append_val(*levels, level);
    }
}

static bool restrict_to_images(TrialLoader *self, const Item *item, const Procedure *procedure,
                               GArray **levels, GError **error)
{
    int level_column = find_level_column(self->config.source, item);
    if (level_column < 0)
        return true;
    GError *failure = NULL;
    g_autoptr(GString) buffer = g_string_new(NULL);
    g_auto(GStrv) values = item_evaluate_where(item, &failure);
    const char *set = text_setting_evaluate(&item->set, false, buffer, &failure);
    if (failure || lacks_set(self, set))
        return error_propagate(error, failure);
    const Pool *pool = pool_cache_get(self->config.pools, set, item->where_columns, error);
    if (!pool)
        return false;
    g_auto(PoolLevels) present =
        pool_list_levels(pool, (const char *const *)values, level_column, NULL);
    intersect_levels(levels, present.numbers, procedure);
    return true;
}

bool trial_loader_list_levels(TrialLoader *loader, const Procedure *procedure, GArray **levels,
                              GError **error)
{
    const Protocol *protocol = loader->config.source->protocol;
    if (!showable_list_levels(loader->resolver, procedure, levels, error))
        return false;
    const TrialKind *kind = loader->config.source->spec->trial;
    TrialStructure structure = {};
    trial_structure_add(&structure, protocol, kind);
    for (int i = 0; i < protocol->item_count; i++)
        if (structure.items >> i & 1 &&
            !restrict_to_images(loader, &protocol->items[i], procedure, levels, error))
            return false;
    return true;
}

const Resolver *trial_loader_resolve(TrialLoader *loader, uint64_t seed, ResolveMode mode,
                                     GError **error)
{
    const Protocol *protocol = loader->config.source->protocol;
    g_array_set_size(loader->images, 0);
    image_cache_trim(loader->cache);
    if (!resolver_resolve(loader->resolver, seed, mode, error))
        return NULL;
    loader->resolver->spec.level = protocol->level->number;
    design_fields_assign_keys(protocol, loader->inputs.observer_number, &loader->resolver->spec);
    return loader->resolver;
}

/* A phase's constant duration is in the sitting's schedule, and an exact constant in the protocol.
 */
static bool needs_shown_column(const QuantizedValue *value)
{
    if (!value->label)
        return false;
    return value->setting->source.template ||
           (!value->is_in_schedule && !quantized_value_is_exact(value, value->requested));
}

static void add_shown_values(const TrialLoader *self, json_t *variables)
{
    const GArray *quantized = self->resolver->quantized;
    for (unsigned i = 0; i < quantized->len; i++) {
        const QuantizedValue *value = &g_array_index(quantized, QuantizedValue, i);
        if (!needs_shown_column(value))
            continue;
        g_autofree char *owner = text_fold(value->owner);
        g_autofree char *column = g_strconcat(owner, "_shown_", value->label, NULL);
        Field shown = {};
        field_set_number(&shown, quantized_value_get_shown(value, self->config.display));
        json_object_set_new(variables, column, json_string(shown.text));
    }
}

static void add_element_columns(const TrialLoader *self, json_t *variables)
{
    const char *column = NULL;
    json_t *values = NULL;
    json_object_foreach (self->resolver->element_columns, column, values) {
        g_autofree char *text = json_dumps(values, JSON_REAL_PRECISION(6));
        json_object_set_new(variables, column, json_string(text));
    }
}

json_t *trial_loader_describe(const TrialLoader *loader, TrialMetadata *metadata)
{
    const Protocol *protocol = loader->config.source->protocol;
    const TrialKind *kind = loader->config.source->spec->trial;
    if (protocol->level->text == protocol->level->number_text)
        g_strlcpy(metadata->level, protocol->level->text, sizeof metadata->level);
    metadata->image_count = (int)loader->images->len;
    for (int i = 0; i < metadata->image_count; i++)
        metadata->images[i] = g_array_index(loader->images, TrialImage, i);
    g_autoptr(GString) jittered = g_string_new(NULL);
    for (int i = 0; i < kind->phase_count; i++)
        if (kind->phases[i].is_jittered)
            g_string_append_printf(jittered, "%s%d", jittered->len ? " " : "",
                                   loader->resolver->spec.phases[i].frames);
    g_strlcpy(metadata->jittered_frames, jittered->str, sizeof metadata->jittered_frames);

    g_autoptr(json_t) variables = json_object();
    json_object_update(variables, (json_t *)loader->inputs.fields);
    for (int i = 0; i < protocol->variables.count; i++) {
        const Field *field = protocol->variables.variables[i].field;
        if (field->text)
            json_object_set_new(variables, field->name, json_string(field->text));
    }
    /* The column `target` is in lower case, like the responses. */
    const Field *target = field_table_find(protocol->compiler.fields, "target");
    json_t *drawn_target = json_object_get(variables, "target");
    if (drawn_target)
        json_object_set(variables, "target_text", drawn_target);
    else if (target && json_get_string(loader->inputs.stimulus->fields, "target"))
        json_object_set_new(variables, "target_text", json_string(target->text));
    json_object_del(variables, "target");
    add_shown_values(loader, variables);
    add_element_columns(loader, variables);
    if (protocol_has_random_elements(protocol))
        json_object_set_new(variables, ELEMENT_SEED_COLUMN,
                            json_sprintf("%lu", loader->resolver->element_seed));
    return json_object_size(variables) ? g_steal_pointer(&variables) : NULL;
}

void trial_loader_upload(TrialLoader *loader, DisplayDevice *display)
{
    Resolver *resolver = loader->resolver;
    for (unsigned i = 0; i < resolver->textures->len; i++) {
        const Texture *texture = &g_array_index(resolver->textures, Texture, i);
        int slot = resolver->first_slot + (int)i;
        if (texture_equals(texture, &loader->uploaded[slot]))
            continue;
        const Image *source = texture->image;
        bool is_reduced = !source || texture->placement.width < source->width ||
                          texture->placement.height < source->height;
        g_autoptr(Image) rendered = is_reduced ? texture_render(texture) : NULL;
        display->load_image(display, slot, is_reduced ? rendered : source);
        loader->uploaded[slot] = *texture;
    }
    resolver->first_slot = TRIAL_MAX_TEXTURES - resolver->first_slot;
}

int trial_loader_release_idle_slots(TrialLoader *loader)
{
    int first_slot = TRIAL_MAX_TEXTURES - loader->resolver->first_slot;
    for (int i = 0; i < TRIAL_MAX_TEXTURES; i++)
        loader->uploaded[first_slot + i] = (Texture){};
    return first_slot;
}
