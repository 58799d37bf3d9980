#include "session/simulated_input.h"

#include "base/clock.h"
#include "display/virtual_display.h"
#include "trial/hit_test.h"

#include <linux/input-event-codes.h>
#include <math.h>

enum {
    /* Dominance durations follow a gamma distribution of this shape, as in binocular rivalry. */
    DOMINANCE_SHAPE = 4,
    MAX_KEY_PRESSES = 2000,
    HIT_GRID_SIZE = 15,
    RADIUS_COUNT = 256,
};

static int64_t get_answer_time(const SimulatedInput *self)
{
    return self->starts_ns + (int64_t)(self->decision.rt_ms * NS_PER_MS);
}

static void push_event(DisplayDevice *display, InputEvent event)
{
    event.source = SOURCE_VIRTUAL;
    virtual_display_push_input(display, &event);
}

/* A press and its release. */
static void push_tap(DisplayDevice *display, InputEvent event)
{
    event.kind = INPUT_PRESS;
    push_event(display, event);
    event.kind = INPUT_RELEASE;
    event.character = 0;
    push_event(display, event);
}

static void push_hold(DisplayDevice *display, int key, int64_t start_ns, int64_t end_ns)
{
    push_event(display, (InputEvent){.kind = INPUT_PRESS, .key = key, .time_ns = start_ns});
    push_event(display, (InputEvent){.kind = INPUT_RELEASE, .key = key, .time_ns = end_ns});
}

/* The time of one of `count` keystrokes, of which the last is the answer. They take the second half
 * of the response time. */
static int64_t get_keystroke_time(const SimulatedInput *self, int64_t index, int64_t count)
{
    int64_t answer_ns = get_answer_time(self);
    return answer_ns - (answer_ns - self->starts_ns) / 2 * (count - 1 - index) / count;
}

static int64_t draw_dominance(SimulatedInput *self, int state)
{
    double sum = 0;
    for (int i = 0; i < DOMINANCE_SHAPE; i++)
        sum -= log1p(-random_uniform(&self->random));
    return 1 + (int64_t)(sum / DOMINANCE_SHAPE * self->dominance_ms[state] * NS_PER_MS);
}

static void hold_keys(SimulatedInput *self, DisplayDevice *display)
{
    const ResponseSpec *spec = self->spec;
    int state_count = MAX(spec->choice_count, 2);
    int state = self->decision.choice;
    int64_t time_ns = get_answer_time(self);
    for (int i = 0; i < MAX_KEY_PRESSES && time_ns < self->closes_ns; i++) {
        int64_t end_ns = time_ns + draw_dominance(self, state);
        end_ns = MIN(end_ns, self->closes_ns);
        if (state < spec->choice_count)
            push_hold(display, spec->choices[state].key, time_ns, end_ns);
        if (self->is_single_hold || spec->target.kind != TARGET_ABSENT)
            return;
        time_ns = end_ns;
        state =
            (state + 1 + (int)random_below(&self->random, (size_t)state_count - 1)) % state_count;
    }
}

/* The observer holds every key from the start of the window, and lets go of the chosen one first.
 */
static void release_key(const SimulatedInput *self, DisplayDevice *display)
{
    const ResponseSpec *spec = self->spec;
    int first = MAX(self->decision.choice, 0);
    int64_t end_ns = self->decision.is_given ? get_answer_time(self) : self->closes_ns;
    for (int i = 0; i < spec->choice_count; i++)
        push_hold(display, spec->choices[(first + i) % spec->choice_count].key, self->opens_ns,
                  end_ns);
}

static void type_text(const SimulatedInput *self, DisplayDevice *display)
{
    int64_t length = g_utf8_strlen(self->text, -1);
    const char *cursor = self->text;
    for (int64_t i = 0; i < length; i++, cursor = g_utf8_next_char(cursor)) {
        int key = key_parse_name(*cursor == ' ' ? "space" : (char[]){*cursor, '\0'});
        push_tap(display, (InputEvent){.key = key < 0 ? KEY_UNKNOWN : key,
                                       .character = g_utf8_get_char(cursor),
                                       .time_ns = get_keystroke_time(self, i, length + 1)});
    }
    push_tap(display, (InputEvent){.key = KEY_ENTER, .time_ns = get_answer_time(self)});
}

/* From the start to the decided value, as a fraction of the scale; the short way round a circle. */
static double get_adjustment(const SimulatedInput *self)
{
    const ResponseScale *scale = &self->spec->scale;
    double change =
        scale_get_position(scale, self->decision.value) - scale_get_position(scale, scale->start);
    return scale->is_circular ? remainder(change, 1) : change;
}

static void step_with_keys(const SimulatedInput *self, DisplayDevice *display)
{
    const ResponseScale *scale = &self->spec->scale;
    int64_t steps = llround(get_adjustment(self) / scale_get_step_fraction(scale));
    int64_t count = MIN(llabs(steps), MAX_KEY_PRESSES);
    for (int64_t i = 0; i < count; i++)
        push_tap(display, (InputEvent){.key = steps > 0 ? scale->increase_key : scale->decrease_key,
                                       .time_ns = get_keystroke_time(self, i, count + 1)});
    push_tap(display, (InputEvent){.key = scale->confirm_key ? scale->confirm_key : KEY_ENTER,
                                   .time_ns = get_answer_time(self)});
}

void simulated_input_begin(SimulatedInput *input, DisplayDevice *display)
{
    const ResponseSpec *spec = input->spec;
    if (spec->type == RESPONSE_RELEASE) {
        release_key(input, display);
        return;
    }
    if (!input->decision.is_given)
        return;
    if (spec->type == RESPONSE_KEY)
        push_tap(display, (InputEvent){.key = spec->choices[input->decision.choice].key,
                                       .time_ns = get_answer_time(input)});
    else if (spec->type == RESPONSE_HOLD)
        hold_keys(input, display);
    else if (spec->type == RESPONSE_TEXT)
        type_text(input, display);
    else if (response_has_scale(spec) && !spec->scale.uses_mouse)
        step_with_keys(input, display);
    else
        input->is_pointing = true;
}

static bool is_choice_item(int item, const void *context)
{
    const ResponseSpec *spec = context;
    for (int i = 0; i < spec->choice_count; i++)
        if (spec->choices[i].item == item)
            return true;
    return false;
}

static SceneHit find_hit(const SimulatedInput *self, const Scene *scene, Vector2 point)
{
    return scene_find_hit(scene, self->trial->view_width / 2 + point.x,
                          self->trial->view_height / 2 - point.y, is_choice_item, self->spec);
}

/* The center, unless the shape is hollow or covered there. */
static Vector2 find_point_on_shape(const SimulatedInput *self, const Scene *scene,
                                   const Shape *shape)
{
    Rect box = shape->box;
    Vector2 center = {.x = box.x + box.width / 2 - self->trial->view_width / 2,
                      .y = self->trial->view_height / 2 - box.y - box.height / 2};
    int cell_count = HIT_GRID_SIZE * HIT_GRID_SIZE;
    for (int i = 0; i < cell_count; i++) {
        int cell = (i + cell_count / 2) % cell_count;
        int column = cell % HIT_GRID_SIZE - HIT_GRID_SIZE / 2;
        int row = cell / HIT_GRID_SIZE - HIT_GRID_SIZE / 2;
        Vector2 point = {.x = center.x + box.width * (float)column / HIT_GRID_SIZE,
                         .y = center.y + box.height * (float)row / HIT_GRID_SIZE};
        SceneHit hit = find_hit(self, scene, point);
        if (hit.item == shape->item && hit.index == shape->array_index)
            return point;
    }
    return center;
}

static bool is_decided_shape(const SimulatedInput *self, const Shape *shape)
{
    const ResponseSpec *spec = self->spec;
    if (spec->measure != CLICK_INDEX)
        return shape->item == spec->choices[self->decision.choice].item;
    bool is_target =
        spec->target.kind == TARGET_NUMBER && shape->array_index == spec->target.number;
    return is_choice_item(shape->item, spec) && is_target != self->decision.is_wrong;
}

static Vector2 locate_element(const SimulatedInput *self, const Scene *scene)
{
    /* The same draws on each frame, so that the pointer keeps to one element. */
    Random random = self->random;
    const Shape *chosen = NULL;
    size_t count = 0;
    for (const Shape *shape = scene->shapes; shape < scene->shapes + scene->count; shape++)
        if (is_decided_shape(self, shape) && random_below(&random, ++count) == 0)
            chosen = shape;
    return chosen ? find_point_on_shape(self, scene, chosen) : (Vector2){};
}

/* On the item that takes the click, if there is one. */
static Vector2 locate_angle(const SimulatedInput *self, const Scene *scene)
{
    const ResponseSpec *spec = self->spec;
    double radians = self->decision.value * G_PI / 180;
    Vector2 point = {};
    for (int i = RADIUS_COUNT; i > 0; i--) {
        double radius = self->trial->view_height / 2.0 * i / (RADIUS_COUNT + 1.0);
        point = (Vector2){.x = spec->center_x + (float)(radius * cos(radians)),
                          .y = spec->center_y + (float)(radius * sin(radians))};
        if (spec->choice_count ? find_hit(self, scene, point).item >= 0 : i <= RADIUS_COUNT / 2)
            break;
    }
    return point;
}

static Vector2 locate_answer(const SimulatedInput *self, const Scene *scene)
{
    const ResponseSpec *spec = self->spec;
    const ResponseScale *scale = &spec->scale;
    if (spec->type == RESPONSE_ADJUST)
        return (Vector2){.x = (float)get_adjustment(self) * scale->length_px};
    if (spec->type == RESPONSE_SLIDER) {
        float offset = (float)scale_get_position(scale, self->decision.value) - 0.5F;
        return (Vector2){.x = spec->center_x + offset * scale->length_px, .y = spec->center_y};
    }
    if (spec->target.kind == TARGET_POSITION)
        return (Vector2){.x = self->decision.x, .y = self->decision.y};
    if (spec->measure == CLICK_ANGLE)
        return locate_angle(self, scene);
    return spec->choice_count ? locate_element(self, scene) : (Vector2){};
}

void simulated_input_point(SimulatedInput *input, DisplayDevice *display, const Scene *scene,
                           int64_t time_ns)
{
    /* The click must arrive while the window's last frame is still the current one. */
    int64_t click_ns = MIN(get_answer_time(input), input->closes_ns - input->trial->period_ns);
    click_ns = MAX(click_ns, input->opens_ns);
    int64_t start_ns = (input->starts_ns + click_ns) / 2;
    if (!input->is_pointing || time_ns < MIN(start_ns + 1, click_ns))
        return;
    Vector2 point = locate_answer(input, scene);
    InputEvent event = {
        .kind = INPUT_MOVE, .x = point.x, .y = point.y, .time_ns = MIN(time_ns, click_ns)};
    input->is_pointing = time_ns < click_ns;
    if (input->is_pointing) {
        float fraction = (float)(time_ns - start_ns) / (float)(click_ns - start_ns);
        event.x *= fraction;
        event.y *= fraction;
    }
    if (input->spec->type == RESPONSE_GAZE) {
        event.kind = INPUT_GAZE;
        if (!input->is_pointing)
            push_event(display, event);
        return;
    }
    push_event(display, event);
    if (input->is_pointing)
        return;
    event.key = BTN_LEFT;
    push_tap(display, event);
    push_event(display, (InputEvent){.kind = INPUT_MOVE, .time_ns = click_ns});
}
