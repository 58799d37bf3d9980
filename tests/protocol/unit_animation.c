/* What a resolved phase shows on each refresh, and what it needs from the frame loop. */
#include "protocol/protocol.h"
#include "protocol/resolver.h"
#include "trial/hit_test.h"
#include "trial/phase_scene.h"

#include <math.h>
#include <string.h>

/* For each thread, because Pango loads fonts on one of its own. */
static thread_local int64_t allocation_count;

/* The sanitizers have their own allocator. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
/* NOLINTBEGIN(bugprone-reserved-identifier) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *pointer, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

void *malloc(size_t size)
{
    allocation_count++;
    return __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    allocation_count++;
    return __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    allocation_count++;
    return __libc_realloc(ptr, size);
}
#endif

typedef struct {
    Protocol *protocol;
    DisplayModel display;
    Resolver *resolver;
    const Phase *phase;
    Scene scene;
} Fixture;

static void fixture_free(Fixture *fixture)
{
    scene_clear(&fixture->scene);
    resolver_free(fixture->resolver);
    protocol_free(fixture->protocol);
    g_free(fixture);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fixture, fixture_free)

/* The item is shown for a second at 100 Hz, on 1000 x 800 px. A `value` is from 1 to 9. */
static Fixture *resolve_item(const char *item)
{
    g_autofree char *text = g_strdup_printf(
        "name: p\ndither: true\nitems: {thing: %s}\nsessions: [{name: main, trials: 1}]\ntrials:\n "
        " plain:\n"
        "    - {name: wait, duration: 1 frame}\n"
        "    - {name: test, duration: 1 s, show: [thing]%s}",
        item, strstr(item, "value") ? ", response: {type: adjust, range: [1, 9]}" : "");
    g_autoptr(GError) error = NULL;
    Fixture *fixture = g_new0(Fixture, 1);
    fixture->protocol = protocol_parse("p.yaml", text, &error);
    g_assert_no_error(error);
    fixture->display.geometry =
        (DisplayGeometry){.width_px = 1000, .height_px = 800, .period_ns = 10000000};
    fixture->display.bits = 8;
    display_profile_init_gray(&fixture->display.profile, NULL);
    fixture->resolver = resolver_new(&(ResolverConfig){.protocol = fixture->protocol,
                                                       .kind = fixture->protocol->trial_kinds,
                                                       .display = &fixture->display});
    resolver_resolve(fixture->resolver, 1, RESOLVE_CHECKED, &error);
    g_assert_no_error(error);
    fixture->phase = &fixture->resolver->spec.phases[1];
    const Scene *first = &fixture->phase->scene;
    scene_reserve(&fixture->scene, first->capacity, first->point_capacity);
    return fixture;
}

static bool build_scene(Fixture *fixture, int frame_index, FrameInputs inputs)
{
    return phase_build_scene(&fixture->scene, fixture->phase, 1,
                             (FrameTime){.frame_index = frame_index}, &inputs);
}

typedef struct {
    const char *item;
    bool is_animated;
    unsigned input_mask;
} Case;

static const Case CASES[] = {
    {.item = "{shape: circle, array: {count: 5, layout: random}}"},
    {.item = "{dot_field: {count: 50}, size: 200 px}"},
    {.item = "{dot_field: {count: 50, speed: 100 px/s, direction: '${90 * t}'}, size: 200 px}",
     .is_animated = true},
    {.item = "{gabor: {contrast: 0.2, wavelength: 8 px, sigma: 4 px, phase: '${90 * t + index}'},"
             " array: {count: 200, layout: grid}}",
     .is_animated = true},
    {.item = "{sequence: {texts: A B, duration: 3 frames, loop: true}, color: {hue: $frame}}",
     .is_animated = true},
    {.item = "{text: A, size: '${10 + 50 * t} px', rotation: $frame}", .is_animated = true},
    {.item = "{shape: polygon, vertices: [[0, 0], [9 px, 0], [$mouse_x px, $mouse_y px]]}",
     .input_mask = FRAME_INPUT_MOUSE},
    {.item = "{shape: cross, at: [$gaze_x px, 0]}",
     .is_animated = true,
     .input_mask = FRAME_INPUT_GAZE},
    {.item = "{shape: arrow, size: '${10 * value} px'}", .input_mask = FRAME_INPUT_VALUE},
};

static void test_a_phase_declares_its_needs_and_does_not_allocate(void)
{
    for (const Case *test = CASES; test < CASES + G_N_ELEMENTS(CASES); test++) {
        g_autoptr(Fixture) fixture = resolve_item(test->item);
        g_assert_cmpint(phase_is_animated(fixture->phase), ==, test->is_animated);
        g_assert_cmpuint(fixture->phase->input_mask, ==, test->input_mask);
        int64_t count_before = allocation_count;
        bool is_exact = true;
        for (int frame = 0; frame < 100; frame++)
            is_exact &= build_scene(fixture, frame, (FrameInputs){.mouse_y = frame, .value = 5});
        g_assert_cmpint(allocation_count, ==, count_before);
        g_assert_true(is_exact);
    }
}

static void test_an_input_beyond_the_range_is_clamped_and_reported(void)
{
    g_autoptr(Fixture) fixture = resolve_item(
        "{shape: circle, at: [$mouse_x px, $mouse_y px], luminance: '${0.5 + gaze_x / 1000}'}");
    g_assert_true(
        build_scene(fixture, 0, (FrameInputs){.mouse_x = 30, .mouse_y = 20, .gaze_x = 250}));
    const Shape *shape = fixture->scene.shapes;
    g_assert_cmpfloat(shape->box.x, ==, 500 + 30 - 12);
    g_assert_cmpfloat(shape->box.y, ==, 400 - 20 - 12);
    g_assert_cmpfloat(shape->color.g, ==, 0.75);
    int64_t count_before = allocation_count;
    bool is_exact = build_scene(fixture, 0, (FrameInputs){.gaze_x = 700});
    g_assert_cmpint(allocation_count, ==, count_before);
    g_assert_false(is_exact);
    g_assert_cmpfloat(shape->color.g, ==, 1);
}

static void test_a_scene_does_not_depend_on_later_fields(void)
{
    g_autoptr(Fixture) fixture = resolve_item(
        "{shape: circle, luminance: '${index * t * pi / 10}', array: {count: 3, layout: ring}}");
    field_set_number(field_table_intern(fixture->protocol->compiler.fields, "pi"), 0);
    build_scene(fixture, 90, (FrameInputs){});
    build_scene(fixture, 50, (FrameInputs){});
    g_assert_cmpfloat_with_epsilon(fixture->scene.shapes[2].color.r, M_PI / 10, 1e-6);
}

static int find_hit_index(const Fixture *fixture, double right, double up)
{
    SceneHit hit = scene_find_hit(&fixture->scene, 500 + right, 400 - up, NULL, NULL);
    return hit.item < 0 ? -1 : hit.index;
}

static void test_hits_follow_rotation_and_opacity(void)
{
    g_autoptr(Fixture) fixture =
        resolve_item("{shape: circle, size: [100 px, 20 px], rotation: '${90 * t}',"
                     " opacity: '${index != 2}', array: {count: 4, layout: ring, radius: 200 px}}");
    build_scene(fixture, 50, (FrameInputs){});
    g_assert_cmpint(find_hit_index(fixture, 30, 200 - 30), ==, 1);
    g_assert_cmpint(find_hit_index(fixture, 30, 200 + 30), ==, -1);
    g_assert_cmpint(find_hit_index(fixture, -200, 0), ==, -1);
    g_assert_cmpint(find_hit_index(fixture, 0, -200), ==, 3);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/a_phase_declares_its_needs_and_does_not_allocate",
                    test_a_phase_declares_its_needs_and_does_not_allocate);
    g_test_add_func("/an_input_beyond_the_range_is_clamped_and_reported",
                    test_an_input_beyond_the_range_is_clamped_and_reported);
    g_test_add_func("/a_scene_does_not_depend_on_later_fields",
                    test_a_scene_does_not_depend_on_later_fields);
    g_test_add_func("/hits_follow_rotation_and_opacity", test_hits_follow_rotation_and_opacity);
    return g_test_run();
}
