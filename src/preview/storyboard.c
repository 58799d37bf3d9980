#include "preview/storyboard.h"

#include "base/clock.h"
#include "preview/captions.h"
#include "preview/frame_capture.h"
#include "preview/phase_sample.h"
#include "rig/message_screen.h"
#include "session/page_screen.h"
#include "trial/phase_scene.h"

#include <math.h>

enum { MAX_PANEL_COUNT = 600, PAGE_MARGIN_PX = 48 };

/* Fractions of a changing phase. They are uneven, so that periodic stimuli show different frames.
 */
static const double ANIMATED_PANEL_TIMES[] = {0.23, 0.5, 0.71};

typedef struct {
    const Preview *preview;
    const StoryboardOptions *options;
    FrameCapture *capture;
    StoryboardLayout *layout;
    GHashTable *drawn_pages; /* by the location of each list's first page */
    int panel_count;
} Storyboard;

/* A display on which an observer presses Space once for each frame, which becomes a panel. */
typedef struct {
    DisplayDevice device;
    Storyboard *storyboard;
    const char *title;
    int page_number;
} PageRecorder;

static void load_page_image(DisplayDevice *device, int slot, const Image *image)
{
    DisplayDevice *display =
        frame_capture_get_display(((PageRecorder *)device)->storyboard->capture);
    display->load_image(display, slot, image);
}

/* Text is cropped above and below too, since it is often one line. */
static PixelRect find_page_crop(const Scene *scene, const DisplayGeometry *view)
{
    PixelRect bounds = bounds_add_scene((PixelRect){}, scene);
    PixelRect crop = bounds_to_crop(bounds, view);
    if (scene->count == 1 && scene->shapes[0].slot == SCREEN_TEXT_SLOT) {
        crop.top = MAX(bounds.top - PAGE_MARGIN_PX, 0);
        crop.bottom = MIN(bounds.bottom + PAGE_MARGIN_PX, view->height_px);
    }
    return crop;
}

static void present_page(DisplayDevice *device, const Scene *scene, Flip *)
{
    PageRecorder *self = (PageRecorder *)device;
    const Storyboard *storyboard = self->storyboard;
    /* The footer, which is the last shape, is the same on every page. */
    Scene content = *scene;
    content.count--;
    PixelRect crop = find_page_crop(&content, &storyboard->preview->display.geometry);
    g_autofree char *caption = g_strdup_printf("page %d", ++self->page_number);
    int max_width_px =
        storyboard->options->max_panel_width_px * 2 / preview_count_views(storyboard->preview);
    storyboard_layout_add_panel(
        storyboard->layout, frame_capture_draw(storyboard->capture, &content, crop, max_width_px),
        self->title, caption);
}

static bool press_space(DisplayDevice *, InputEvent *event)
{
    *event = (InputEvent){.kind = INPUT_PRESS, .key = KEY_SPACE};
    return true;
}

static bool needs_pages(const Storyboard *self, PageList pages)
{
    return pages.count > 0 && !self->options->is_brief &&
           !g_hash_table_contains(self->drawn_pages, pages.pages->location);
}

static bool add_pages(Storyboard *self, const ExampleTrial *trial, PageList pages,
                      const char *title, GError **error)
{
    if (!needs_pages(self, pages))
        return true;
    g_hash_table_add(self->drawn_pages, (char *)pages.pages->location);
    PageRecorder recorder = {.device = {.info = frame_capture_get_display(self->capture)->info,
                                        .load_image = load_page_image,
                                        .present = present_page,
                                        .next_input = press_space},
                             .storyboard = self,
                             .title = title};
    PageScreenConfig config = {.loader = trial->loader,
                               .display = &recorder.device,
                               .background = trial_loader_get_resting_background(trial->loader)};
    bool is_quitting = false;
    return page_screen_show(&config, pages, &is_quitting, error);
}

static void add_phase(Storyboard *self, const PreviewSession *session, const ExampleTrial *example,
                      const Trial *trial, int phase_index)
{
    const TrialSpec *spec = trial_get_record(trial)->spec;
    const Phase *phase = trial_spec_get_phase(spec, phase_index);
    if (phase_is_skipped(phase))
        return;
    int frame_count = phase_count_sampled_frames(phase, spec->period_ns);
    bool is_feedback = phase_index >= spec->phase_count;
    bool changes =
        !is_feedback && phase_is_animated(phase) && (phase->animation || !phase->alternates_eyes);
    int panel_count = changes ? MIN(frame_count, (int)G_N_ELEMENTS(ANIMATED_PANEL_TIMES)) : 1;
    g_autofree char *caption = caption_describe_phase(example, phase_index);
    g_auto(Scene) scene = {};
    for (int i = 0; i < panel_count; i++, self->panel_count++) {
        int frame_index = changes ? MAX(i, (int)(ANIMATED_PANEL_TIMES[i] * frame_count)) : 0;
        g_autofree char *title = changes ? g_strdup_printf("%s, at %.0f ms", phase->name,
                                                           ns_to_ms(frame_index * spec->period_ns))
                                         : g_strdup(phase->name);
        phase_sample_scene(&scene, trial, phase, frame_index);
        PixelRect crop = is_feedback ? bounds_to_crop(bounds_add_scene((PixelRect){}, &scene),
                                                      &self->preview->display.geometry)
                                     : session->crop;
        cairo_surface_t *surface =
            frame_capture_draw(self->capture, &scene, crop, self->options->max_panel_width_px);
        storyboard_layout_add_panel(self->layout, surface, title, i == 0 ? caption : "");
    }
}

static void add_feedback(Storyboard *self, const PreviewSession *session,
                         const ExampleTrial *example, const Trial *trial)
{
    bool has_row = false;
    for (int outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
        if (!self->preview->protocol->feedback[outcome].location)
            continue;
        if (!has_row)
            storyboard_layout_add_row(self->layout, "", "feedback");
        has_row = true;
        add_phase(self, session, example, trial, example->resolver->spec.phase_count + outcome);
    }
}

/* With the width that its frames show. */
static char *format_heading(const Preview *preview, const PreviewSession *session)
{
    g_autofree char *name = caption_describe_session(session);
    const DisplayGeometry *view = &preview->display.geometry;
    int width_px = session->crop.right - session->crop.left;
    if (view->width_mm <= 0 || view->distance_mm <= 0)
        return g_strdup_printf("%s (central %d px)", name, width_px);
    double half_width_mm = width_px * view->width_mm / view->width_px / 2;
    return g_strdup_printf("%s (central %.1f°)", name,
                           2 * atan(half_width_mm / view->distance_mm) * 180 / G_PI);
}

static bool add_instructions(Storyboard *self, const PreviewSession *session, GError **error)
{
    const SessionSpec *spec = &session->spec;
    if (!needs_pages(self, spec->instructions) &&
        !needs_pages(self, spec->order.block_instructions))
        return true;
    ExampleTrial example;
    storyboard_layout_add_row(self->layout, "", "");
    return example_source_resolve(session->examples, 0, RESOLVE_UNCHECKED, &example, error) &&
           add_pages(self, &example, spec->instructions, "instructions", error) &&
           add_pages(self, &example, spec->order.block_instructions, "block_instructions", error);
}

static bool add_session(Storyboard *self, const PreviewSession *session, bool has_feedback,
                        GError **error)
{
    if (!add_instructions(self, session, error))
        return false;
    g_autofree char *heading = format_heading(self->preview, session);
    g_autoptr(Trial) trial = trial_new();
    ExampleTrial example = {};
    int trial_count = example_source_count_trials(session->examples);
    for (int index = 0; index < trial_count; index++) {
        if (self->panel_count > MAX_PANEL_COUNT)
            return fail_with_code(error, ERROR_LIMIT,
                                  "the storyboard would have more than %d frames; reduce --trials, "
                                  "or pass --session",
                                  MAX_PANEL_COUNT);
        if (!preview_load_trial(session, index, frame_capture_get_display(self->capture), &example,
                                error))
            return false;
        g_autofree char *fields = caption_describe_fields(&example);
        storyboard_layout_add_row(self->layout, index == 0 ? heading : "", fields);
        trial_start(trial, &example.resolver->spec);
        for (int i = 0; i < example.resolver->spec.phase_count; i++)
            add_phase(self, session, &example, trial, i);
        if (has_feedback && index == trial_count - 1)
            add_feedback(self, session, &example, trial);
    }
    return true;
}

GArray *storyboard_write(const Preview *preview, const StoryboardOptions *options, const char *path,
                         GError **error)
{
    g_autoptr(FrameCapture) capture = frame_capture_new(preview, error);
    if (!capture)
        return NULL;
    const DisplayGeometry *view = &preview->display.geometry;
    g_autofree char *subtitle = g_strdup_printf(
        "%d × %d px at %.4g Hz%s", view->width_px, view->height_px, 1e9 / (double)view->period_ns,
        preview_count_views(preview) > 1 ? " for each eye; the left eye's view is on the left"
                                         : "");
    g_autoptr(StoryboardLayout) layout = storyboard_layout_new(
        options->is_brief ? "" : preview->protocol->name, options->is_brief ? "" : subtitle);
    g_autoptr(GHashTable) drawn_pages = g_hash_table_new(g_str_hash, g_str_equal);
    Storyboard self = {.preview = preview,
                       .options = options,
                       .capture = capture,
                       .layout = layout,
                       .drawn_pages = drawn_pages};
    for (unsigned i = 0; i < preview->sessions->len; i++) {
        bool has_feedback = !options->is_brief && i == preview->sessions->len - 1;
        if (!add_session(&self, preview->sessions->pdata[i], has_feedback, error))
            return NULL;
    }
    return storyboard_layout_write(layout, path, error);
}
