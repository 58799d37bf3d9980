#include "session/page_screen.h"

#include "image/codec.h"
#include "image/resample.h"
#include "protocol/assets.h"
#include "protocol/pages.h"
#include "rig/message_screen.h"
#include "trial/phase_scene.h"

#include <math.h>

/* Fractions of the view's height, on a page that has more than text. */
static constexpr double TEXT_TOP = 0.03;
static constexpr double TEXT_BOTTOM = 0.3;
static constexpr double FOOTER_TOP = 0.92;
static constexpr double MAX_PICTURE_WIDTH = 0.9; /* of the view's width */

typedef struct {
    GString *text;
    Image *picture;     /* or NULL */
    Resolver *resolver; /* its first phase has the page's items; or NULL */
} LoadedPage;

static void clear_page(LoadedPage *page)
{
    g_string_free(page->text, true);
    g_free(page->picture);
    resolver_free(page->resolver);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LoadedPage, clear_page)

static bool refuse_image(void *, const ImageQuery *, Texture *, GError **error)
{
    return fail(error, "a page cannot show a stimulus or an image of a set; give the page an "
                       "'image' file instead");
}

static bool load_picture(LoadedPage *loaded, const Protocol *protocol, const Page *page,
                         GError **error)
{
    GError *failure = NULL;
    g_autoptr(GString) buffer = g_string_new(NULL);
    const char *name = text_setting_evaluate(&page->image, true, buffer, &failure);
    if (!*name)
        return error_propagate(error, failure);
    GBytes *file = assets_get(protocol, name, error);
    loaded->picture = file ? image_decode_color(file, name, ENCODING_CONVENTIONAL, error) : NULL;
    if (!loaded->picture)
        g_prefix_error(error, "%s: ", page->location);
    return loaded->picture != NULL;
}

static bool load_page(LoadedPage *loaded, const TrialLoader *loader, const Page *page, Score score,
                      int first_slot, GError **error)
{
    ResolverConfig config = trial_loader_get_resolver(loader)->config;
    GError *failure = NULL;
    g_autoptr(GString) buffer = g_string_new(NULL);
    loaded->text = g_string_new(page_format_text(config.protocol, page, score, buffer, &failure));
    if (!failure && !text_check_glyphs(loaded->text->str, &failure))
        g_prefix_error(&failure, "%s: instructions: ", page->location);
    if (!error_propagate(error, failure) || !load_picture(loaded, config.protocol, page, error))
        return false;
    if (!page->items)
        return true;
    config.kind = page->items;
    config.load_image = refuse_image;
    loaded->resolver = resolver_new(&config);
    loaded->resolver->first_slot = first_slot;
    if (!resolver_resolve(loaded->resolver, 0, RESOLVE_ANY_ROUNDING, error))
        return false;
    return !loaded->resolver->spec.phases[0].overlay ||
           fail(error, "%s: a page cannot show a text item that changes; use the page's 'text'",
                page->location);
}

/* Unless `is_bound`, leaves every field undefined. Does nothing without `fields`. */
static void bind_fields(const TrialLoader *loader, const json_t *fields, bool is_bound)
{
    const FieldTable *table = trial_loader_get_source(loader)->protocol->compiler.fields;
    for (int i = 0; fields && i < field_table_count(table); i++) {
        Field *field = field_table_get(table, i);
        field_set_text(field, is_bound ? json_get_string(fields, field->name) : NULL);
    }
}

bool page_screen_check(const TrialLoader *loader, PageList pages, const json_t *fields,
                       GError **error)
{
    bind_fields(loader, fields, true);
    bool ok = true;
    for (int i = 0; ok && i < pages.count; i++) {
        g_auto(LoadedPage) loaded = {};
        ok = load_page(&loaded, loader, &pages.pages[i], (Score){}, 0, error);
    }
    bind_fields(loader, fields, false);
    return ok;
}

/* At its own size, or smaller if it would not fit between `top` and the footer. */
static void add_picture(DisplayDevice *display, Scene *scene, const Image *picture, double top)
{
    ViewSize view = display_get_view_size(&display->info);
    double scale = fmin(1, fmin(MAX_PICTURE_WIDTH * view.width_px / picture->width,
                                (FOOTER_TOP - top) * view.height_px / picture->height));
    int width = MAX((int)(scale * picture->width), 1);
    int height = MAX((int)(scale * picture->height), 1);
    g_autoptr(Image) reduced = image_downsample(picture, width, height);
    display->load_image(display, SCREEN_IMAGE_SLOT, reduced);
    Rect box =
        rect_from_pixels((view.width_px - width) / 2,
                         (int)((top + FOOTER_TOP) * view.height_px - height) / 2, width, height);
    scene_add_shape(scene, (Shape){.kind = SHAPE_IMAGE, .box = box, .slot = SCREEN_IMAGE_SLOT});
}

static void upload_items(DisplayDevice *display, const Resolver *resolver)
{
    for (unsigned i = 0; i < resolver->textures->len; i++) {
        g_autoptr(Image) image = texture_render(&g_array_index(resolver->textures, Texture, i));
        display->load_image(display, resolver->first_slot + (int)i, image);
    }
}

/* All but the items. */
static void lay_out_page(DisplayDevice *display, Scene *scene, const LoadedPage *page, int index,
                         int count)
{
    const char *text = g_strchomp(page->text->str);
    bool is_text_only = !page->picture && !page->resolver;
    if (*text)
        message_screen_add_text(display, scene, text, TEXT_TOP,
                                is_text_only ? FOOTER_TOP : TEXT_BOTTOM);
    if (page->picture)
        add_picture(display, scene, page->picture, *text ? TEXT_BOTTOM : TEXT_TOP);
    g_autoptr(GString) footer = g_string_new("Space: continue        ");
    g_string_append_printf(footer, "%sEscape: quit", index > 0 ? "Backspace: back        " : "");
    if (count > 1)
        g_string_append_printf(footer, "        %d/%d", index + 1, count);
    message_screen_add_footer(display, scene, footer->str, FOOTER_TOP);
}

/* Returns KEY_SPACE, KEY_BACKSPACE, KEY_ESC or SCREEN_STOPPED. */
static int wait_for_page_key(DisplayDevice *display, const Scene *layout, const Resolver *items)
{
    g_auto(Scene) scene = {};
    for (int frame = 0;; frame++) {
        scene_copy(&scene, layout);
        if (items) {
            const Phase *phase = &items->spec.phases[0];
            FrameTime time = {.refresh_index = frame, .frame_index = frame % phase->frames};
            FrameInputs inputs = {.mouse_x = display->input_state.pointer_x,
                                  .mouse_y = display->input_state.pointer_y};
            phase_build_scene(&scene, phase, 0, time, &inputs);
            for (int i = 0; i < layout->count; i++)
                scene_add_shape(&scene, layout->shapes[i]);
        }
        int key = message_screen_show_frame(display, &scene);
        if (message_screen_is_continue_key(key))
            return KEY_SPACE;
        if (key == KEY_BACKSPACE || key == KEY_ESC || key == SCREEN_STOPPED)
            return key;
    }
}

static bool show_pages(const PageScreenConfig *config, PageList pages, bool *is_quitting,
                       GError **error)
{
    DisplayDevice *display = config->display;
    int first_slot = trial_loader_release_idle_slots(config->loader);
    for (int index = 0; index < pages.count && !*is_quitting;) {
        g_auto(LoadedPage) page = {};
        if (!load_page(&page, config->loader, &pages.pages[index], config->score, first_slot,
                       error))
            return false;
        if (pages.count == 1 && !*page.text->str && !page.picture && !page.resolver)
            return true;
        g_auto(Scene) layout = {.background = config->background};
        lay_out_page(display, &layout, &page, index, pages.count);
        if (page.resolver)
            upload_items(display, page.resolver);
        int key = wait_for_page_key(display, &layout, page.resolver);
        index += (key == KEY_SPACE) - (key == KEY_BACKSPACE && index > 0);
        *is_quitting = key == SCREEN_STOPPED ||
                       (key == KEY_ESC && message_screen_confirm_quit(display, config->background));
    }
    return true;
}

bool page_screen_show(const PageScreenConfig *config, PageList pages, bool *is_quitting,
                      GError **error)
{
    bind_fields(config->loader, config->fields, true);
    bool ok = show_pages(config, pages, is_quitting, error);
    bind_fields(config->loader, config->fields, false);
    return ok;
}
