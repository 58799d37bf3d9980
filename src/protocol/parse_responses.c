#include "protocol/parse_responses.h"

#include "base/suggestion.h"
#include "protocol/parse_common.h"
#include "protocol/parse_peripherals.h"
#include "protocol/schema/trials.h"
#include "protocol/structure.h"

#include <linux/input-event-codes.h>
#include <math.h>
#include <string.h>

enum { MAX_LABELS = 101, DEFAULT_MAX_TEXT_LENGTH = 200 };

static const QuantityRule SCALE_VALUE = {.name = "a value of the scale", .min = -1e12, .max = 1e12};
static const QuantityRule STEP = {.name = "step", .max = 1e12, .excludes_min = true};
static const QuantityRule TOLERANCE = {.name = "tolerance", .max = 1e12};
static const QuantityRule DISTANCE_TOLERANCE = {
    .name = "tolerance", .kind = QUANTITY_LENGTH, .max = MAX_LENGTH};
static const QuantityRule LENGTH = {
    .name = "length", .kind = QUANTITY_LENGTH, .max = MAX_LENGTH, .excludes_min = true};
static const QuantityRule TEXT_SIZE = {
    .name = "size", .kind = QUANTITY_LENGTH, .max = MAX_LENGTH, .excludes_min = true};
static const QuantityRule LUMINANCE = {.name = "luminance", .max = 1};

static int parse_key(ConfigNode node, int default_key)
{
    const char *name = config_get_text(node, NULL);
    if (!name)
        return default_key;
    int key = key_parse_name(name);
    if (key < 0)
        config_reject(
            node, "unknown key '%s'%s; names are like left, up, f, 1, kp4, space and btn_0", name,
            suggestion_format_words(name, "left right up down space enter tab backspace leftshift "
                                          "rightshift leftctrl rightctrl comma dot slash"));
    if (key == KEY_ESC)
        config_reject(node, "Escape pauses the run, so it cannot be a response");
    return MAX(key, 0);
}

/* `response: key` entries, or a list of keys that are their own names. Returns their count. */
static int parse_key_choices(Protocol *protocol, ResponseChoice *choices, ConfigNode keys)
{
    bool is_mapping = config_is_mapping(keys);
    int count = is_mapping ? config_check_mapping(keys) : config_count_items(keys);
    if (count < 1 || count > RESPONSE_MAX_CHOICES) {
        config_reject(keys, "expected 1 to %d entries of the form 'response: key'",
                      RESPONSE_MAX_CHOICES);
        return 0;
    }
    for (int i = 0; i < count; i++) {
        ConfigNode key = is_mapping ? config_get_value_at(keys, i) : config_get_item(keys, i);
        ConfigNode name = is_mapping ? config_get_key_at(keys, i) : key;
        choices[i] =
            (ResponseChoice){.name = parse_folded_text(protocol, name), .key = parse_key(key, 0)};
        for (int earlier = 0; earlier < i; earlier++)
            if (choices[earlier].key == choices[i].key)
                config_reject(key, "the key '%s' already means '%s'", config_get_text(key, ""),
                              choices[earlier].name);
    }
    return count;
}

void parse_top_level_keys(Protocol *protocol, ConfigNode keys)
{
    ResponseChoice choices[RESPONSE_MAX_CHOICES];
    protocol->response_count = keys.node ? parse_key_choices(protocol, choices, keys) : 0;
    for (int i = 0; i < protocol->response_count; i++) {
        protocol->responses[i] = choices[i].name;
        protocol->response_keys[i] = choices[i].key;
    }
}

static void use_top_level_keys(const Protocol *protocol, ResponseSpec *spec)
{
    spec->uses_top_level_keys = true;
    spec->choice_count = protocol->response_count;
    for (int i = 0; i < protocol->response_count; i++)
        spec->choices[i] =
            (ResponseChoice){.name = protocol->responses[i], .key = protocol->response_keys[i]};
}

static void parse_key_response(Protocol *protocol, ResponseSpec *spec, ConfigNode settings)
{
    ConfigNode event = config_get_member(settings, "event");
    if (event.node)
        spec->type = (ResponseType)config_get_choice(event, KEY_EVENT_NAMES);
    if (config_get_member(settings, "keys").node || protocol->response_count == 0)
        spec->choice_count =
            parse_key_choices(protocol, spec->choices, config_require_member(settings, "keys"));
    else
        use_top_level_keys(protocol, spec);
}

static void parse_click_response(Protocol *protocol, ResponseSettings *self, ConfigNode settings)
{
    ResponseSpec *spec = &self->spec;
    ConfigNode items = config_get_member(settings, "items");
    spec->choice_count = config_count_limited(items, RESPONSE_MAX_CHOICES, "items");
    for (int i = 0; i < spec->choice_count; i++) {
        ConfigNode name = config_get_item(items, i);
        int item = protocol_find_item(protocol, config_get_text(name, ""));
        if (item < 0)
            config_reject(name, "no item is called '%s'%s", config_get_text(name, ""),
                          protocol_suggest_item(protocol, config_get_text(name, "")));
        spec->choices[i] =
            (ResponseChoice){.name = parse_folded_text(protocol, name), .item = MAX(item, 0)};
    }
    ConfigNode measure = config_get_member(settings, "measure");
    spec->measure = (ClickMeasure)config_get_choice(measure, CLICK_MEASURE_NAMES);
    if (measure.node && spec->measure != CLICK_ANGLE && spec->choice_count == 0)
        config_reject(measure, "this measure needs 'items', the items that may be clicked");
    if (!measure.node && spec->choice_count == 0)
        spec->measure = CLICK_ANGLE;
    if (!measure.node && spec->choice_count == 1 && !config_has_error(protocol->document) &&
        protocol->items[spec->choices[0].item].array)
        spec->measure = CLICK_INDEX;
    self->shows_pointer =
        config_get_boolean(config_get_member(settings, "pointer"), spec->type == RESPONSE_CLICK);
    spec->recenters_pointer = config_get_boolean(config_get_member(settings, "recenter"), false);
}

static void parse_scale_keys(ResponseScale *scale, ConfigNode settings)
{
    ConfigNode keys = config_get_member(settings, "keys");
    ConfigNode decrease = {};
    ConfigNode increase = {};
    if (config_is_mapping(keys)) {
        config_check_settings(keys, &SCALE_KEYS_SCHEMA, NULL);
        decrease = config_get_member(keys, "decrease");
        increase = config_get_member(keys, "increase");
    } else {
        if (keys.node && config_count_items(keys) != 2)
            config_reject(keys, "expected the keys that decrease and increase, as in [down, up]");
        decrease = config_get_item(keys, 0);
        increase = config_get_item(keys, 1);
    }
    scale->decrease_key = parse_key(decrease, KEY_LEFT);
    scale->increase_key = parse_key(increase, KEY_RIGHT);
    scale->confirm_key = parse_key(config_get_member(settings, "confirm"), 0);
    if (scale->decrease_key == scale->increase_key || scale->confirm_key == scale->decrease_key ||
        scale->confirm_key == scale->increase_key)
        config_reject(settings, "the keys that decrease, increase and confirm must differ");
    /* With keys of its own, a setting must not move when the mouse is knocked. */
    scale->uses_mouse = config_get_boolean(config_get_member(settings, "mouse"), !keys.node);
}

static void parse_labels(Protocol *protocol, ScaleSettings *scale, ConfigNode labels)
{
    scale->label_count = config_count_limited(labels, MAX_LABELS, "labels");
    if (scale->label_count == 1)
        config_reject(labels, "expected at least two labels, for the ends of the scale");
    scale->labels = parse_allocate(protocol, scale->label_count, sizeof *scale->labels);
    for (int i = 0; i < scale->label_count; i++)
        scale->labels[i] = text_setting_compile(&protocol->compiler, config_get_item(labels, i));
}

static void parse_scale_response(Protocol *protocol, ResponseSettings *self, ConfigNode settings)
{
    SettingCompiler *compiler = &protocol->compiler;
    ScaleSettings *scale = &self->scale;
    bool is_slider = self->spec.type == RESPONSE_SLIDER;
    parse_labels(protocol, scale, config_get_member(settings, "labels"));
    ConfigNode range = config_get_member(settings, "range");
    if (range.node && config_count_items(range) != 2)
        config_reject(range, "expected the lowest and the highest value, as in [0, 100]");
    /* Labels alone make a rating scale, with a point for each. */
    bool is_rating = !range.node && scale->label_count > 2;
    scale->min =
        number_setting_compile(compiler, config_get_item(range, 0), &SCALE_VALUE, is_rating);
    scale->max = number_setting_compile(compiler, config_get_item(range, 1), &SCALE_VALUE,
                                        is_rating ? scale->label_count : 100);
    scale->step =
        number_setting_compile(compiler, config_get_member(settings, "step"), &STEP, is_rating);
    ConfigNode start = config_get_member(settings, "start");
    scale->is_start_random =
        g_ascii_strcasecmp(config_get_text(start, is_slider ? "" : "random"), "random") == 0;
    if (!scale->is_start_random)
        scale->start = number_setting_compile(compiler, start, &SCALE_VALUE, 0);
    scale->length =
        number_setting_compile(compiler, config_get_member(settings, "length"), &LENGTH, 0);

    ResponseScale *constants = &self->spec.scale;
    constants->is_logarithmic =
        config_get_choice(config_get_member(settings, "scale"), SCALE_NAMES);
    constants->is_circular = config_get_boolean(config_get_member(settings, "circular"), false);
    if (constants->is_circular && constants->is_logarithmic)
        config_reject(settings, "a scale cannot be both circular and logarithmic");
    parse_scale_keys(constants, settings);
    self->shows_pointer = is_slider && constants->uses_mouse;
    self->spec.recenters_pointer = !is_slider && constants->uses_mouse;
}

static void parse_target(Protocol *protocol, ResponseSettings *self, ConfigNode settings)
{
    ConfigNode target = config_get_member(settings, "target");
    bool is_position = response_is_pointed(&self->spec) && config_count_items(target) == 2;
    if (is_position) {
        PositionSetting position = parse_position(protocol, target);
        self->target_x = position.x;
        self->target_y = position.y;
    } else {
        self->target = text_setting_compile(&protocol->compiler, target);
    }
    self->tolerance =
        number_setting_compile(&protocol->compiler, config_get_member(settings, "tolerance"),
                               is_position ? &DISTANCE_TOLERANCE : &TOLERANCE, NAN);
}

/* It names columns and fields. */
static const char *parse_name(Protocol *protocol, ConfigNode node)
{
    if (!node.node)
        return RESPONSE_DEFAULT_NAME;
    const char *name = parse_folded_text(protocol, node);
    bool is_identifier = g_unichar_isalpha(g_utf8_get_char(name));
    for (const char *next = name; *next; next = g_utf8_next_char(next))
        is_identifier &= *next == '_' || g_unichar_isalnum(g_utf8_get_char(next));
    if (!is_identifier)
        config_reject(node, "a response's name must be a letter, then letters, digits and '_'");
    return name;
}

static void parse_response(Protocol *protocol, ResponseSettings *self, ConfigNode settings)
{
    SettingCompiler *compiler = &protocol->compiler;
    ResponseSpec *spec = &self->spec;
    spec->type =
        (ResponseType)config_get_choice(config_get_member(settings, "type"), RESPONSE_TYPE_NAMES);
    config_check_settings(settings, &RESPONSE_SCHEMA, RESPONSE_TYPE_NAMES[spec->type]);
    self->location = config_get_location(settings);
    spec->name = parse_name(protocol, config_get_member(settings, "name"));
    if (response_is_pointed(spec))
        parse_click_response(protocol, self, settings);
    else if (response_has_scale(spec))
        parse_scale_response(protocol, self, settings);
    else if (spec->type != RESPONSE_TEXT)
        parse_key_response(protocol, spec, settings);
    spec->max_length = config_get_integer(config_get_member(settings, "max_length"), 1,
                                          RESPONSE_MAX_TEXT_LENGTH, DEFAULT_MAX_TEXT_LENGTH);
    parse_target(protocol, self, settings);
    parse_response_peripherals(protocol, self, settings);
    PositionSetting at = parse_position(protocol, config_get_member(settings, "at"));
    self->x = at.x;
    self->y = at.y;
    self->text_size =
        number_setting_compile(compiler, config_get_member(settings, "size"), &TEXT_SIZE, 0);
    self->luminance =
        number_setting_compile(compiler, config_get_member(settings, "luminance"), &LUMINANCE, NAN);
}

/* What is known of a kind's responses while its phases are read in order. */
typedef struct {
    Protocol *protocol;
    TrialKind *kind;
    ResponseSettings *last;       /* the latest response, or NULL */
    ResponseSettings *short_form; /* or NULL */
    ConfigNode last_settings;     /* of the latest that a phase states */
    bool last_waits;              /* a phase of the latest has `until: response` */
} WindowBuilder;

static ResponseSettings *add_response(WindowBuilder *self, ConfigNode phase)
{
    TrialKind *kind = self->kind;
    if (kind->response_count == TRIAL_MAX_RESPONSES) {
        config_reject(phase, "a trial has at most %d responses", TRIAL_MAX_RESPONSES);
        kind->response_count--;
    }
    self->last = &kind->responses[kind->response_count++];
    self->last_waits = false;
    return self->last;
}

static void init_short_form(const Protocol *protocol, ResponseSettings *self, const TrialKind *kind)
{
    *self = (ResponseSettings){.location = kind->location,
                               .spec = {.name = RESPONSE_DEFAULT_NAME, .type = RESPONSE_KEY},
                               .starts_at_stimulus = true};
    use_top_level_keys(protocol, &self->spec);
}

/* By its name alone, or by an alias of its settings. */
static bool continues_last(const WindowBuilder *self, ConfigNode settings)
{
    if (!self->last)
        return false;
    if (config_is_mapping(settings))
        return settings.node == self->last_settings.node;
    return g_str_equal(parse_folded_text(self->protocol, settings), self->last->spec.name);
}

/* A phase with `until: response` and no `response` waits for the top-level keys, unless it is the
 * first to wait for an earlier phase's response that has those keys. */
static void add_waiting_phase(WindowBuilder *self, int index, ConfigNode phase)
{
    const ResponseSettings *last = self->last;
    bool has_top_level_keys = self->protocol->response_count > 0;
    bool is_continuation = last && (last == self->short_form || !has_top_level_keys ||
                                    (last->spec.uses_top_level_keys && !self->last_waits));
    if (!is_continuation && (!has_top_level_keys || self->short_form)) {
        config_reject(phase,
                      "the phase has 'until: response', so it needs a 'response' of its own%s",
                      has_top_level_keys ? "" : ", or the protocol needs 'keys'");
        return;
    }
    if (!is_continuation) {
        int first_phase = last ? last->spec.last_phase + 1 : 0;
        self->short_form = add_response(self, phase);
        init_short_form(self->protocol, self->short_form, self->kind);
        self->short_form->spec.first_phase = first_phase;
    }
    self->last->spec.last_phase = index;
}

/* Top-level keys that no phase waits for, or names, count until the next response or the trial's
 * end. The resolver finds which gap between the other responses has the stimulus. */
static void add_implicit_short_form(WindowBuilder *self, ConfigNode phases)
{
    TrialKind *kind = self->kind;
    bool is_needed = self->protocol->response_count > 0;
    for (int i = 0; i < kind->response_count; i++) {
        const ResponseSpec *spec = &kind->responses[i].spec;
        is_needed &= !spec->uses_top_level_keys && !g_str_equal(spec->name, RESPONSE_DEFAULT_NAME);
    }
    if (!is_needed)
        return;
    ResponseSettings *short_form = add_response(self, phases);
    init_short_form(self->protocol, short_form, kind);
    short_form->is_implicit = true;
    short_form->spec.last_phase = kind->phase_count - 1;
}

static void check_names(const TrialKind *kind, ConfigNode phases)
{
    for (const ResponseSettings *self = kind->responses;
         self < kind->responses + kind->response_count; self++)
        for (const ResponseSettings *earlier = kind->responses; earlier < self; earlier++)
            if (g_str_equal(earlier->spec.name, self->spec.name))
                config_reject(config_get_item(phases, self->spec.last_phase),
                              "the trial has two responses called '%s'; give each its own 'name'",
                              self->spec.name);
}

void parse_responses(Protocol *protocol, TrialKind *kind, ConfigNode phases)
{
    kind->responses = parse_allocate(protocol, MIN(kind->phase_count + 1, TRIAL_MAX_RESPONSES),
                                     sizeof *kind->responses);
    WindowBuilder builder = {.protocol = protocol, .kind = kind};
    for (int i = 0; i < kind->phase_count; i++) {
        ConfigNode phase = config_get_item(phases, i);
        ConfigNode settings = config_get_member(phase, "response");
        if (settings.node && continues_last(&builder, settings)) {
            builder.last->spec.last_phase = i;
        } else if (settings.node) {
            builder.last_settings = settings;
            ResponseSettings *response = add_response(&builder, phase);
            parse_response(protocol, response, settings);
            response->spec.first_phase = i;
            response->spec.last_phase = i;
        } else if (kind->phases[i].until_response) {
            add_waiting_phase(&builder, i, phase);
        }
        builder.last_waits |= kind->phases[i].until_response;
    }
    add_implicit_short_form(&builder, phases);
    check_names(kind, phases);
}

static void add_key(GArray *keys, int key)
{
    for (unsigned i = 0; i < keys->len; i++)
        if (g_array_index(keys, int, i) == key)
            return;
    if (key)
        g_array_append_val(keys, key);
}

GArray *protocol_list_keys(const Protocol *protocol)
{
    GArray *keys = g_array_new(false, false, sizeof(int));
    for (const TrialKind *kind = protocol->trial_kinds;
         kind < protocol->trial_kinds + protocol->trial_kind_count; kind++) {
        for (int i = 0; i < kind->response_count; i++) {
            const ResponseSpec *spec = &kind->responses[i].spec;
            for (int choice = 0; choice < spec->choice_count; choice++)
                add_key(keys, spec->choices[choice].key);
            add_key(keys, spec->scale.decrease_key);
            add_key(keys, spec->scale.increase_key);
            add_key(keys, spec->scale.confirm_key);
        }
    }
    return keys;
}
