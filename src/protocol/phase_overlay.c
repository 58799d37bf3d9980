#include "protocol/phase_overlay.h"

#include "protocol/glyph_text.h"
#include "protocol/live_fields.h"
#include "protocol/quantize.h"
#include "protocol/resolve_responses.h"
#include "protocol/resolve_textures.h"
#include "protocol/slider_shapes.h"
#include "trial/overlay.h"

#include <math.h>
#include <string.h>

enum { MAX_CACHED_ATLASES = 16 };

/* Of the view's width and height. */
static constexpr float MAX_LINE_FRACTION = 0.9F;
static constexpr double LABEL_SIZE_FRACTION = 1.0 / 36;
static constexpr double TYPED_SIZE_FRACTION = 1.0 / 24;
static constexpr float POINTER_SIZE_FRACTION = 1.0F / 40;
static constexpr float MIN_POINTER_SIZE_PX = 18;

/* An arrow whose tip is at the top left of its box. */
static const Vector2 POINTER_VERTICES[] = {{.x = -0.5F, .y = -0.5F},
                                           {.x = 0.5F, .y = 0.2F},
                                           {.x = -0.1F, .y = 0.2F},
                                           {.x = -0.5F, .y = 0.5F}};

/* Between the texts of one frame. */
#define TEXT_SEPARATOR "\f"

/* A text item with live fields, or else a response as it is being typed. */
typedef struct {
    GlyphTextStyle style;
    const TextSetting *setting;
    GArray *fields;
    int item; /* its index among the protocol's, or -1 */
    int response;
} ChangingText;

typedef struct {
    Overlay interface; /* first, so that the two addresses are equal */
    OverlayStore *store;
    Phase *phase;
    unsigned input_mask;
    Vector2 center; /* of the view */
    GArray *texts;  /* ChangingText */
    Scene track;    /* of a slider; otherwise empty */
    SliderStyle slider_style;
    ResponseScale scale;
    float pointer_size_px; /* 0 without a pointer */
} PhaseOverlay;

typedef struct {
    GlyphAtlas *atlas;
    int64_t source_id;
} CachedAtlas;

struct OverlayStore {
    GPtrArray *overlays; /* PhaseOverlay */
    GHashTable *atlases; /* CachedAtlas, by a text of its configuration */
    int64_t atlas_count;
    GString *frame_text, *item_text;
};

static void clear_text(void *text)
{
    g_clear_pointer(&((ChangingText *)text)->fields, g_array_unref);
}

static void free_overlay(void *pointer)
{
    PhaseOverlay *overlay = pointer;
    overlay->phase->overlay = NULL;
    g_array_unref(overlay->texts);
    scene_clear(&overlay->track);
    g_free(overlay);
}

static void free_atlas(void *cached)
{
    glyph_atlas_free(((CachedAtlas *)cached)->atlas);
    g_free(cached);
}

OverlayStore *overlay_store_new(void)
{
    OverlayStore *store = g_new0(OverlayStore, 1);
    store->overlays = g_ptr_array_new_with_free_func(free_overlay);
    store->atlases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_atlas);
    store->frame_text = g_string_sized_new(OVERLAY_MAX_TEXT_SIZE);
    store->item_text = g_string_sized_new(OVERLAY_MAX_TEXT_SIZE);
    return store;
}

void overlay_store_free(OverlayStore *store)
{
    g_ptr_array_unref(store->overlays);
    g_hash_table_unref(store->atlases);
    g_string_free(store->frame_text, true);
    g_string_free(store->item_text, true);
    g_free(store);
}

void overlay_store_reset(OverlayStore *store)
{
    g_ptr_array_set_size(store->overlays, 0);
    if (g_hash_table_size(store->atlases) > MAX_CACHED_ATLASES)
        g_hash_table_remove_all(store->atlases);
}

static const char *format_text(const Overlay *overlay, const TrialRecord *record, FrameTime time,
                               const FrameInputs *inputs)
{
    const PhaseOverlay *self = (const PhaseOverlay *)overlay;
    GString *frame_text = g_string_truncate(self->store->frame_text, 0);
    GString *item_text = self->store->item_text;
    LiveState state = {.record = record, .time = time, .inputs = inputs};
    for (unsigned i = 0; i < self->texts->len; i++) {
        const ChangingText *text = &g_array_index(self->texts, ChangingText, i);
        if (text->fields)
            live_fields_format(text->fields, text->setting, &state, item_text);
        else
            g_string_assign(item_text, record->responses[text->response].text);
        g_string_append(frame_text, i > 0 ? TEXT_SEPARATOR : "");
        g_string_append(frame_text, g_strdelimit(item_text->str, TEXT_SEPARATOR, '\n'));
    }
    return frame_text->str;
}

/* White with a black rim, so that it shows on anything. */
static void draw_pointer(const PhaseOverlay *self, Scene *scene, const FrameInputs *inputs)
{
    Shape pointer = {.kind = SHAPE_POLYGON,
                     .box = {.x = self->center.x + (float)inputs->mouse_x,
                             .y = self->center.y - (float)inputs->mouse_y,
                             .width = 0.7F * self->pointer_size_px,
                             .height = self->pointer_size_px},
                     .color = rgb_from_gray(1),
                     .outline_px = self->pointer_size_px / 12,
                     .item = -1};
    memcpy(scene_add_points(scene, &pointer, G_N_ELEMENTS(POINTER_VERTICES)), POINTER_VERTICES,
           sizeof POINTER_VERTICES);
    scene_add_shape(scene, pointer);
}

static void draw_overlay(const Overlay *overlay, Scene *scene, const FrameInputs *inputs,
                         const char *text)
{
    const PhaseOverlay *self = (const PhaseOverlay *)overlay;
    for (unsigned i = 0; i < self->texts->len; i++) {
        size_t size = strcspn(text, TEXT_SEPARATOR);
        glyph_text_draw(scene, &g_array_index(self->texts, ChangingText, i).style, text, size);
        text += size + (text[size] != '\0');
    }
    for (int i = 0; i < self->track.count; i++)
        scene_add_shape(scene, self->track.shapes[i]);
    if (self->track.count > 0)
        scene_add_shape(scene, slider_get_marker(&self->scale, &self->slider_style, inputs->value));
    if (self->pointer_size_px > 0)
        draw_pointer(self, scene, inputs);
}

static PhaseOverlay *get_overlay(Resolver *resolver, Phase *phase)
{
    if (phase->overlay)
        return (PhaseOverlay *)phase->overlay;
    const DisplayGeometry *geometry = &resolver->config.display->geometry;
    PhaseOverlay *self = g_new(PhaseOverlay, 1);
    *self = (PhaseOverlay){.interface = {.format_text = format_text, .draw = draw_overlay},
                           .store = resolver->overlays,
                           .phase = phase,
                           .center = {.x = ceilf((float)geometry->width_px / 2),
                                      .y = ceilf((float)geometry->height_px / 2)},
                           .texts = g_array_new(false, false, sizeof(ChangingText))};
    g_array_set_clear_func(self->texts, clear_text);
    g_ptr_array_add(resolver->overlays->overlays, self);
    phase->overlay = &self->interface;
    return self;
}

static const CachedAtlas *find_atlas(OverlayStore *store, const GlyphAtlasConfig *config,
                                     GError **error)
{
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%p %a %a %d ", (const void *)config->font, config->em_width_px,
                    config->em_height_px, config->has_keyboard_scripts);
    for (const char *next = config->characters; *next; next++)
        if (!g_ascii_isprint(*next))
            g_string_append_c(key, *next);
    CachedAtlas *cached = g_hash_table_lookup(store->atlases, key->str);
    GlyphAtlas *atlas = cached ? NULL : glyph_atlas_new(config, error);
    if (!atlas)
        return cached;
    cached = g_new(CachedAtlas, 1);
    /* Far from the ids of images, which are positive, and of laid-out texts. */
    *cached = (CachedAtlas){.atlas = atlas, .source_id = INT64_MIN + store->atlas_count++};
    g_hash_table_insert(store->atlases, g_strdup(key->str), cached);
    return cached;
}

/* Takes over text.fields. */
static void append_text(PhaseOverlay *self, ChangingText text)
{
    g_array_append_val(self->texts, text);
    self->interface.max_shape_count += GLYPH_TEXT_MAX_LENGTH + 1;
}

/* Takes over text.fields. Completes its style, whose ink and center are set. */
static void add_text(Resolver *resolver, PhaseOverlay *self, ChangingText text,
                     const GlyphAtlasConfig *config, const char *location)
{
    const DisplayGeometry *geometry = &resolver->config.display->geometry;
    Vector2 center = text.style.center;
    float margin_px = fminf(center.x, (float)geometry->width_px - center.x);
    if (margin_px < config->em_width_px || center.y < config->em_height_px / 2 ||
        center.y + config->em_height_px / 2 > geometry->height_px || config->em_height_px < 1)
        resolver_reject(resolver, "%s: text of %.3g px does not fit there on the %d x %d screen",
                        location, config->em_height_px, geometry->width_px, geometry->height_px);
    g_autoptr(GError) cause = NULL;
    const CachedAtlas *cached =
        resolver->error ? NULL : find_atlas(resolver->overlays, config, &cause);
    if (!cached) {
        resolver_reject(resolver, "%s: %s", location, cause->message);
        clear_text(&text);
        return;
    }
    const Image *image = cached->atlas->image;
    Texture texture = {.source_id = cached->source_id,
                       .image = image,
                       .placement = {.width = image->width, .height = image->height}};
    text.style.atlas = cached->atlas;
    text.style.max_width_px = 2 * MAX_LINE_FRACTION * margin_px;
    text.style.ink.kind = SHAPE_TEXT;
    text.style.ink.item = -1;
    text.style.ink.slot = resolver_add_texture(resolver, &texture);
    append_text(self, text);
}

static Vector2 move_point(Resolver *resolver, Vector2 point, const PositionSetting *offset)
{
    point.x += (float)resolver_measure(resolver, &offset->x, MEASURE_OFFSET_X_PX, 1);
    point.y -= (float)resolver_measure(resolver, &offset->y, MEASURE_OFFSET_Y_PX, 1);
    return point;
}

/* Adds the characters of the responses' values to `characters`; true if any is typed. */
static bool list_response_characters(const TrialKind *kind, const GArray *fields,
                                     GString *characters)
{
    bool shows_value = false;
    for (unsigned i = 0; i < fields->len; i++)
        shows_value |= g_array_index(fields, LiveField, i).kind == LIVE_RESPONSE_VALUE;
    bool is_typed = false;
    for (int i = 0; i < kind->response_count && shows_value; i++) {
        const ResponseSpec *spec = &kind->responses[i].spec;
        is_typed |= spec->type == RESPONSE_TEXT;
        for (int choice = 0; choice < spec->choice_count; choice++)
            g_string_append(characters, spec->choices[choice].name);
    }
    return is_typed;
}

static Shape resolve_ink(const ItemScope *scope, GError **error)
{
    const Item *item = scope->item;
    GError **setting_error = &scope->resolver->error;
    Shape ink = {
        .eye = (Eye)choice_setting_evaluate(&item->eye, setting_error),
        .color = rgb_from_gray(number_setting_evaluate(&item->luminance, setting_error).amount)};
    ColorValue color = color_setting_evaluate(&item->color, setting_error);
    if (item->rotation.source.location || item->opacity.source.location ||
        item->contrast.source.location || item->aperture.kind.source.location ||
        item->disparity.source.location || item->blend.source.location)
        fail(error, "a text that changes during the trial takes only 'at', 'size', 'font', "
                    "'luminance', 'color' and 'eye'");
    else if (item->color.location)
        color_resolve_ink(&color, &scope->animation->context.color, &ink.color, error);
    return ink;
}

bool overlay_take_item(const ItemScope *scope)
{
    Resolver *resolver = scope->resolver;
    const Item *item = scope->item;
    const TrialKind *kind = resolver->config.kind;
    /* Their elements' variables are not yet bound, and may have the names of responses. */
    if (item->array || item->sequence)
        return false;
    g_autoptr(GArray) fields = live_fields_find(resolver->config.protocol, kind, &item->text);
    if (!fields || resolver->mode == RESOLVE_QUANTIZATION)
        return fields != NULL;
    g_autoptr(GString) characters = g_string_new(
        live_fields_format_sample(fields, &item->text, resolver->buffer, &resolver->error));
    g_autoptr(GError) cause = NULL;
    Shape ink = resolve_ink(scope, &cause);
    const Font *font = cause ? NULL : resolve_font(scope, &cause);
    if (!cause && resolver->mode >= RESOLVE_ANY_ROUNDING)
        text_cache_get_outline(resolver->texts, characters->str, font, INFINITY, &(Texture){},
                               &cause);
    if (cause)
        reject_item(scope, "%s", cause->message);
    GlyphAtlasConfig config = {
        .font = font,
        .em_width_px = resolver_measure(resolver, &item->width, MEASURE_WIDTH_PX, 1),
        .em_height_px = resolver_measure(resolver, &item->width, MEASURE_HEIGHT_PX, 1),
        .has_keyboard_scripts = list_response_characters(kind, fields, characters)};
    config.characters = characters->str;
    PhaseOverlay *self = get_overlay(resolver, scope->phase);
    self->input_mask |= live_fields_get_input_mask(fields);
    Vector2 center = move_point(resolver, self->center, &item->at);
    ChangingText text = {
        .style = {.ink = ink, .center = move_point(resolver, center, &scope->phase_spec->shift)},
        .item = (int)(item - resolver->config.protocol->items),
        .setting = &item->text,
        .fields = g_steal_pointer(&fields)};
    add_text(resolver, self, text, &config, item->location);
    return true;
}

static void add_response(Resolver *resolver, int index, Phase *phase)
{
    const ResponseSpec *response = &resolver->spec.responses[index];
    const ResponseSettings *settings = resolver_get_response_settings(resolver, index);
    PhaseOverlay *self = get_overlay(resolver, phase);
    double view_height = resolver->spec.view_height;
    double em_px = resolver_measure(resolver, &settings->text_size, MEASURE_HEIGHT_PX, 1);
    double luminance = number_setting_evaluate(&settings->luminance, &resolver->error).amount;
    Shape ink = {.color =
                     isnan(luminance) ? scene_choose_ink(&phase->scene) : rgb_from_gray(luminance),
                 .item = -1};
    Vector2 center = {.x = self->center.x + response->center_x,
                      .y = self->center.y - response->center_y};
    if (response->type == RESPONSE_TEXT) {
        em_px = em_px > 0 ? em_px : round(TYPED_SIZE_FRACTION * view_height);
        GlyphAtlasConfig config = {.em_width_px = em_px,
                                   .em_height_px = em_px,
                                   .characters = "",
                                   .has_keyboard_scripts = true};
        ChangingText text = {.style = {.ink = ink, .center = center, .has_cursor = true},
                             .item = -1,
                             .response = index};
        add_text(resolver, self, text, &config, settings->location);
    }
    if (response->type == RESPONSE_SLIDER) {
        em_px = em_px > 0 ? em_px : round(LABEL_SIZE_FRACTION * view_height);
        self->scale = response->scale;
        self->slider_style = (SliderStyle){.ink = ink, .center = center, .em_px = (float)em_px};
        slider_add_track(resolver, index, &self->slider_style, &self->track);
        self->interface.max_shape_count += self->track.count + 1;
    }
    if (settings->shows_pointer) {
        self->pointer_size_px =
            fmaxf(POINTER_SIZE_FRACTION * (float)view_height, MIN_POINTER_SIZE_PX);
        self->interface.max_shape_count++;
        self->interface.max_point_count += (int)G_N_ELEMENTS(POINTER_VERTICES);
    }
}

/* The mouse's path and the setting's course are data, even where nothing shows them. */
static unsigned get_logged_inputs(const ResponseSpec *response)
{
    bool uses_mouse = response->type == RESPONSE_CLICK ||
                      (response->type == RESPONSE_SLIDER && response->scale.uses_mouse);
    return (uses_mouse ? FRAME_INPUT_MOUSE : 0) |
           (response_has_scale(response) ? FRAME_INPUT_VALUE : 0);
}

static bool has_item(const PhaseOverlay *self, int item)
{
    for (unsigned i = 0; self && item >= 0 && i < self->texts->len; i++)
        if (g_array_index(self->texts, ChangingText, i).item == item)
            return true;
    return false;
}

/* Gives the phase the texts that the last phase shares with the first, as it has their other items.
 */
static void keep_shared_texts(Resolver *resolver, Phase *phase)
{
    const TrialSpec *spec = &resolver->spec;
    const PhaseOverlay *first = (const PhaseOverlay *)spec->phases[0].overlay;
    const PhaseOverlay *last = (const PhaseOverlay *)spec->phases[spec->phase_count - 1].overlay;
    for (unsigned i = 0; last && i < last->texts->len; i++) {
        ChangingText text = g_array_index(last->texts, ChangingText, i);
        if (!has_item(first, text.item))
            continue;
        g_array_ref(text.fields);
        append_text(get_overlay(resolver, phase), text);
    }
}

void overlay_add_responses(Resolver *resolver)
{
    TrialSpec *spec = &resolver->spec;
    for (int i = 0; i < spec->phase_count && resolver->mode != RESOLVE_QUANTIZATION; i++) {
        int index = trial_spec_find_response(spec, i);
        if (index < 0 || resolver->error)
            continue;
        const ResponseSpec *response = &spec->responses[index];
        spec->phases[i].input_mask |= get_logged_inputs(response);
        if (response->type == RESPONSE_TEXT || response->type == RESPONSE_SLIDER ||
            resolver_get_response_settings(resolver, index)->shows_pointer)
            add_response(resolver, index, &spec->phases[i]);
    }
    keep_shared_texts(resolver, &spec->end_phase);
    for (Outcome outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        if (!resolver->config.protocol->feedback[outcome].location)
            keep_shared_texts(resolver, &spec->feedback[outcome]);
    const GPtrArray *overlays = resolver->overlays->overlays;
    for (unsigned i = 0; i < overlays->len; i++) {
        const PhaseOverlay *overlay = overlays->pdata[i];
        overlay->phase->input_mask |= overlay->input_mask;
    }
}
