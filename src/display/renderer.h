/* Draws scenes with the current OpenGL 3.3 context: composites their shapes in a float buffer of
 * linear light for each eye, and then passes those through the output pass. */
#pragma once

#include "color/display_profile.h"
#include "display/view_layout.h"
#include "image/image.h"
#include "scene/scene.h"

typedef struct Renderer Renderer;

/* Draws into the framebuffer that is bound now. Starts with the profile of an uncalibrated display.
 */
Renderer *renderer_new(const FramebufferConfig *config, GError **error);
void renderer_free(Renderer *renderer);

/* Makes the driver finish compiling every shader, now and at each later renderer_load_image, so
 * that no frame has to. */
void renderer_warm_up(Renderer *renderer);

/* Without stereo, `right` is ignored. */
void renderer_set_profiles(Renderer *renderer, const DisplayProfile *left,
                           const DisplayProfile *right);

/* Copies the image, and waits until the driver has it. */
void renderer_load_image(Renderer *renderer, int slot, const Image *image);

/* Does not allocate. `refresh` is the count of the refresh that the frame is for, which chooses the
 * eye in frame-sequential stereo. `patch` is the photodiode's, in the framebuffer, and may be
 * empty. */
void renderer_draw(Renderer *renderer, const Scene *scene, int64_t refresh, PixelRect patch);

/* Whether an upload or a drawing has failed since this was last asked. */
bool renderer_take_error(void);
