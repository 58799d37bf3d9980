#include "trial/response_collector.h"

#include "base/clock.h"
#include "trial/hit_test.h"

#include <math.h>
#include <string.h>

/* A held key of a scale repeats after the delay, and spans the whole range in REPEAT_SPAN_NS, but
 * no slower than a step in MAX_REPEAT_INTERVAL_NS. */
static constexpr int64_t REPEAT_DELAY_NS = 400 * NS_PER_MS;
static constexpr int64_t REPEAT_SPAN_NS = 4 * NS_PER_S;
static constexpr int64_t MAX_REPEAT_INTERVAL_NS = 150 * NS_PER_MS;

/* A click further from a slider's track than this fraction of the view's height is ignored. */
static constexpr float SLIDER_REACH = 0.1F;

const char *key_role_get_name(KeyRole role)
{
    static const char *const names[] = {
        [KEY_ROLE_ANSWER] = "answer",   [KEY_ROLE_EARLY] = "early",     [KEY_ROLE_LATE] = "late",
        [KEY_ROLE_UNBOUND] = "unbound", [KEY_ROLE_RELEASE] = "release", [KEY_ROLE_ENTRY] = "entry",
    };
    return names[role];
}

void collector_init(ResponseCollector *collector, const CollectorConfig *config)
{
    *collector =
        (ResponseCollector){.config = *config, .opens_ns = INT64_MAX, .closes_ns = INT64_MAX};
    *config->response = (Response){.choice = RESPONSE_NO_CHOICE, .value = NAN, .x = NAN, .y = NAN};
    if (response_has_scale(config->spec))
        collector->position = scale_get_position(&config->spec->scale, config->spec->scale.start);
}

void collector_set_input_state(ResponseCollector *collector, const InputState *state)
{
    const ResponseSpec *spec = collector->config.spec;
    for (int i = 0; i < spec->choice_count; i++) {
        collector->pressed_ns[i] = state->pressed_ns[spec->choices[i].key];
        collector->sources[i] = SOURCE_DEADLINE;
    }
    collector->pointer_x = state->pointer_x;
    collector->pointer_y = state->pointer_y;
}

void collector_open(ResponseCollector *collector, int64_t onset_ns)
{
    collector->opens_ns = onset_ns;
    collector->config.response->onset_ns = onset_ns;
}

static bool is_open_at(const ResponseCollector *self, int64_t time_ns)
{
    return time_ns >= self->opens_ns && time_ns < self->closes_ns && !self->is_complete;
}

/* The role of an event that the response takes, but not at that time. */
static KeyRole classify_untimely(const ResponseCollector *self, int64_t time_ns)
{
    return time_ns < self->opens_ns ? KEY_ROLE_EARLY : KEY_ROLE_LATE;
}

static KeyRole accept_answer(ResponseCollector *self, const InputEvent *input)
{
    Response *response = self->config.response;
    response->is_answered = true;
    response->is_expired = false;
    response->time_ns = input->time_ns;
    response->source = input->source;
    self->is_complete = true;
    return KEY_ROLE_ANSWER;
}

static int find_key(const ResponseSpec *spec, int key)
{
    for (int i = 0; i < spec->choice_count; i++)
        if (spec->choices[i].key == key)
            return i;
    return RESPONSE_NO_CHOICE;
}

static bool is_confirm_key(const ResponseScale *scale, int key)
{
    return scale->confirm_key ? key == scale->confirm_key : key_is_enter(key) || key == KEY_SPACE;
}

static bool uses_key(const ResponseSpec *spec, int key)
{
    if (spec->type == RESPONSE_TEXT)
        return key <= KEY_SPACE; /* the main block of the keyboard */
    if (response_has_scale(spec))
        return key == spec->scale.decrease_key || key == spec->scale.increase_key ||
               is_confirm_key(&spec->scale, key);
    return find_key(spec, key) != RESPONSE_NO_CHOICE;
}

bool collector_depends_on_press(const ResponseCollector *collector, int key, int64_t time_ns)
{
    const CollectorConfig *config = &collector->config;
    bool follows_answer = config->spec->type != RESPONSE_HOLD && config->response->is_answered &&
                          time_ns >= config->response->time_ns;
    return time_ns >= collector->opens_ns && time_ns < collector->closes_ns && !follows_answer &&
           uses_key(config->spec, key);
}

bool collector_precedes_answer(const ResponseCollector *collector, const InputEvent *input)
{
    const CollectorConfig *config = &collector->config;
    InputKind kind = config->spec->type == RESPONSE_RELEASE ? INPUT_RELEASE : INPUT_PRESS;
    return (config->spec->type == RESPONSE_KEY || config->spec->type == RESPONSE_RELEASE) &&
           config->response->is_answered && input->kind == kind &&
           input->time_ns >= collector->opens_ns && input->time_ns < config->response->time_ns &&
           find_key(config->spec, input->key) != RESPONSE_NO_CHOICE;
}

void collector_retract_answer(ResponseCollector *collector)
{
    collector->is_complete = false;
    collector->config.response->is_answered = false;
    collector->config.response->duration_ns = 0;
}

/* Logs the part of an interval that lies in the window, if any does. */
static void add_hold(ResponseCollector *self, int choice, int64_t pressed_ns, int64_t released_ns,
                     TimeSource source)
{
    HoldLog *log = self->config.hold_log;
    ResponseHold hold = {.response = self->config.index,
                         .choice = choice,
                         .start_ns = MAX(pressed_ns, self->opens_ns),
                         .end_ns = MIN(released_ns, self->closes_ns),
                         .source = source,
                         .is_truncated =
                             pressed_ns < self->opens_ns || released_ns >= self->closes_ns};
    if (hold.end_ns <= hold.start_ns || log->count == HOLD_LOG_CAPACITY)
        return;
    log->holds[log->count++] = hold;
    self->held_ns[choice] += hold.end_ns - hold.start_ns;
    Response *response = self->config.response;
    if (!response->is_answered || hold.start_ns < response->time_ns) {
        response->time_ns = hold.start_ns;
        response->source = self->sources[choice];
    }
    if (!response->is_answered || self->held_ns[choice] > self->held_ns[response->choice])
        response->choice = choice;
    response->duration_ns = self->held_ns[response->choice];
    response->is_answered = true;
    response->is_expired = false;
}

static void end_open_holds(ResponseCollector *self)
{
    for (int i = 0; i < self->config.spec->choice_count; i++) {
        if (self->pressed_ns[i])
            add_hold(self, i, self->pressed_ns[i], INT64_MAX, self->sources[i]);
        self->pressed_ns[i] = 0;
    }
}

static KeyRole handle_choice_press(ResponseCollector *self, const InputEvent *press, int choice)
{
    self->pressed_ns[choice] = press->time_ns;
    self->sources[choice] = press->source;
    ResponseType type = self->config.spec->type;
    if (type == RESPONSE_RELEASE || (type == RESPONSE_HOLD && press->time_ns < self->closes_ns))
        return KEY_ROLE_ENTRY;
    if (!is_open_at(self, press->time_ns))
        return classify_untimely(self, press->time_ns);
    self->config.response->choice = choice;
    return accept_answer(self, press);
}

static KeyRole handle_choice_release(ResponseCollector *self, const InputEvent *release, int choice)
{
    Response *response = self->config.response;
    ResponseType type = self->config.spec->type;
    int64_t pressed_ns = self->pressed_ns[choice];
    self->pressed_ns[choice] = 0;
    if (type == RESPONSE_RELEASE) {
        if (!is_open_at(self, release->time_ns))
            return classify_untimely(self, release->time_ns);
        response->choice = choice;
        response->duration_ns = pressed_ns ? release->time_ns - pressed_ns : 0;
        return accept_answer(self, release);
    }
    if (type == RESPONSE_KEY && response->is_answered && pressed_ns == response->time_ns)
        response->duration_ns = release->time_ns - pressed_ns;
    if (type != RESPONSE_HOLD || !pressed_ns)
        return KEY_ROLE_RELEASE;
    add_hold(self, choice, pressed_ns, release->time_ns, release->source);
    if (self->config.spec->ends_phase && is_open_at(self, release->time_ns)) {
        self->closes_ns = release->time_ns;
        self->is_complete = true;
        end_open_holds(self);
    }
    return KEY_ROLE_RELEASE;
}

static KeyRole handle_choice_key(ResponseCollector *self, const InputEvent *input)
{
    int choice = find_key(self->config.spec, input->key);
    if (choice == RESPONSE_NO_CHOICE)
        return KEY_ROLE_UNBOUND;
    return input->kind == INPUT_PRESS ? handle_choice_press(self, input, choice)
                                      : handle_choice_release(self, input, choice);
}

static double get_angle(const ResponseSpec *spec, float x, float y)
{
    double degrees = atan2((double)y - spec->center_y, (double)x - spec->center_x) * 180 / G_PI;
    return fmod(degrees + 360, 360);
}

static int find_item(const ResponseSpec *spec, int item)
{
    for (int i = 0; i < spec->choice_count; i++)
        if (spec->choices[i].item == item)
            return i;
    return RESPONSE_NO_CHOICE;
}

static bool is_choice_item(int item, const void *spec)
{
    return find_item(spec, item) != RESPONSE_NO_CHOICE;
}

int collector_find_hit(const ResponseCollector *collector, const Scene *scene, float x, float y)
{
    const CollectorConfig *config = &collector->config;
    const ResponseSpec *spec = config->spec;
    if (spec->choice_count == 0)
        return 0;
    SceneHit hit = scene_find_hit(scene, config->view_width / 2 + x, config->view_height / 2 - y,
                                  is_choice_item, spec);
    if (hit.item < 0)
        return -1;
    return spec->measure == CLICK_INDEX ? hit.index : find_item(spec, hit.item);
}

static KeyRole handle_pointing(ResponseCollector *self, const InputEvent *input, const Scene *scene)
{
    const ResponseSpec *spec = self->config.spec;
    bool is_click = input->kind == INPUT_PRESS && key_is_mouse_button(input->key);
    if (spec->type == RESPONSE_GAZE ? input->kind != INPUT_GAZE : !is_click)
        return KEY_ROLE_UNBOUND;
    if (!is_open_at(self, input->time_ns))
        return classify_untimely(self, input->time_ns);
    int hit = collector_find_hit(self, scene, input->x, input->y);
    if (hit < 0)
        return KEY_ROLE_UNBOUND;
    Response *response = self->config.response;
    response->x = input->x;
    response->y = input->y;
    if (spec->measure == CLICK_ITEM)
        response->choice = hit;
    else
        response->value = spec->measure == CLICK_INDEX ? hit : get_angle(spec, input->x, input->y);
    return accept_answer(self, input);
}

double collector_get_value(const ResponseCollector *collector)
{
    const ResponseSpec *spec = collector->config.spec;
    if (response_has_scale(spec))
        return scale_get_value(&spec->scale, collector->position);
    if (!response_is_angle(spec))
        return NAN;
    return collector->is_complete ? collector->config.response->value
                                  : get_angle(spec, collector->pointer_x, collector->pointer_y);
}

static bool is_near_track(const ResponseCollector *self, const InputEvent *input)
{
    const ResponseSpec *spec = self->config.spec;
    float reach_px = SLIDER_REACH * self->config.view_height;
    return fabsf(input->y - spec->center_y) <= reach_px &&
           fabsf(input->x - spec->center_x) <= spec->scale.length_px / 2 + reach_px;
}

static void follow_pointer(ResponseCollector *self, const InputEvent *input)
{
    const ResponseSpec *spec = self->config.spec;
    const ResponseScale *scale = &spec->scale;
    if (!scale->uses_mouse || !is_open_at(self, input->time_ns))
        return;
    if (spec->type == RESPONSE_ADJUST)
        self->position += (input->x - self->pointer_x) / scale->length_px;
    else if (is_near_track(self, input))
        self->position = 0.5 + (input->x - spec->center_x) / scale->length_px;
    self->position = scale_limit_position(scale, self->position);
}

static void take_steps(ResponseCollector *self, int key, int64_t step_count)
{
    const ResponseScale *scale = &self->config.spec->scale;
    double change = (double)step_count * scale_get_step_fraction(scale);
    double position = scale_get_position(scale, collector_get_value(self));
    self->position =
        scale_limit_position(scale, position + (key == scale->increase_key ? change : -change));
}

static KeyRole handle_scale_key(ResponseCollector *self, const InputEvent *input)
{
    const ResponseSpec *spec = self->config.spec;
    const ResponseScale *scale = &spec->scale;
    bool is_step = input->key == scale->decrease_key || input->key == scale->increase_key;
    bool is_click = !is_step && scale->uses_mouse && key_is_mouse_button(input->key) &&
                    (spec->type == RESPONSE_ADJUST || is_near_track(self, input));
    bool is_confirmation = is_confirm_key(scale, input->key);
    if (input->kind == INPUT_RELEASE && input->key == self->repeat_key)
        self->repeat_key = 0;
    if (input->kind != INPUT_PRESS || !(is_step || is_click || is_confirmation))
        return KEY_ROLE_UNBOUND;
    if (!is_open_at(self, input->time_ns))
        return classify_untimely(self, input->time_ns);
    if (is_step) {
        take_steps(self, input->key, 1);
        self->repeat_key = input->key;
        self->next_repeat_ns = input->time_ns + REPEAT_DELAY_NS;
        return KEY_ROLE_ENTRY;
    }
    if (is_click && spec->type == RESPONSE_SLIDER)
        follow_pointer(self, input);
    self->config.response->value = collector_get_value(self);
    return accept_answer(self, input);
}

void collector_advance(ResponseCollector *collector, int64_t now_ns)
{
    if (!collector->repeat_key || now_ns < collector->next_repeat_ns ||
        !is_open_at(collector, now_ns))
        return;
    double step_fraction = scale_get_step_fraction(&collector->config.spec->scale);
    int64_t interval_ns = llround(step_fraction * (double)REPEAT_SPAN_NS);
    interval_ns = CLAMP(interval_ns, 1, MAX_REPEAT_INTERVAL_NS);
    int64_t step_count = 1 + (now_ns - collector->next_repeat_ns) / interval_ns;
    collector->next_repeat_ns += step_count * interval_ns;
    take_steps(collector, collector->repeat_key, step_count);
}

static KeyRole handle_typing(ResponseCollector *self, const InputEvent *input)
{
    if (input->kind != INPUT_PRESS || !is_open_at(self, input->time_ns))
        return KEY_ROLE_UNBOUND;
    char *text = self->config.response->text;
    char *end = text + strlen(text);
    if (key_is_enter(input->key))
        return end == text ? KEY_ROLE_ENTRY : accept_answer(self, input);
    if (input->key == KEY_BACKSPACE || input->character == '\b') {
        if (end > text)
            *g_utf8_find_prev_char(text, end) = '\0';
    } else if (input->character && g_unichar_isprint(input->character) &&
               g_utf8_strlen(text, -1) < self->config.spec->max_length) {
        end[g_unichar_to_utf8(input->character, end)] = '\0';
    }
    return KEY_ROLE_ENTRY;
}

KeyRole collector_handle_input(ResponseCollector *collector, const InputEvent *input,
                               const Scene *scene)
{
    const ResponseSpec *spec = collector->config.spec;
    if (input->kind == INPUT_MOVE) {
        follow_pointer(collector, input);
        collector->pointer_x = input->x;
        collector->pointer_y = input->y;
        return KEY_ROLE_UNBOUND;
    }
    if (response_is_pointed(spec))
        return handle_pointing(collector, input, scene);
    if (input->kind == INPUT_GAZE)
        return KEY_ROLE_UNBOUND;
    if (response_has_scale(spec))
        return handle_scale_key(collector, input);
    return spec->type == RESPONSE_TEXT ? handle_typing(collector, input)
                                       : handle_choice_key(collector, input);
}

void collector_close(ResponseCollector *collector)
{
    const ResponseSpec *spec = collector->config.spec;
    Response *response = collector->config.response;
    if (collector->is_complete || collector->closes_ns == INT64_MAX)
        return;
    if (spec->type == RESPONSE_HOLD)
        end_open_holds(collector);
    /* A phase of fixed length asks for no confirmation. */
    bool has_value = spec->type == RESPONSE_ADJUST || response->text[0];
    if (has_value && !spec->ends_phase) {
        response->value = collector_get_value(collector);
        accept_answer(collector,
                      &(InputEvent){.time_ns = collector->closes_ns, .source = SOURCE_DEADLINE});
    }
    response->is_expired = !response->is_answered;
}
