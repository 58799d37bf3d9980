/* Pages of instructions: text, a picture and items. Their `fields` are an object of texts, or NULL
 * for those of the trial that the loader has begun, which stays as it is. */
#pragma once

#include "protocol/pages.h"
#include "session/trial_loader.h"

/* Fails if one of the pages cannot be shown. */
bool page_screen_check(const TrialLoader *loader, PageList pages, const json_t *fields,
                       GError **error);

typedef struct {
    TrialLoader *loader;
    DisplayDevice *display;
    Rgb background;
    const json_t *fields;
    Score score;
} PageScreenConfig;

/* Shows the pages until Space on the last. Sets *is_quitting if the user chose to quit instead.
 * Replaces the textures of the trial that was shown last. */
bool page_screen_show(const PageScreenConfig *config, PageList pages, bool *is_quitting,
                      GError **error);
