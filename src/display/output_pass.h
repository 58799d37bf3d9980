/* From linear light to the framebuffer's codes: stereo composition, crosstalk correction,
 * calibration, dithering and encoding. */
#pragma once

#include "color/display_profile.h"
#include "display/compositor.h"
#include "display/view_layout.h"

typedef struct OutputPass OutputPass;

/* Draws into the framebuffer that is bound now. Starts with the profile of an uncalibrated display.
 */
OutputPass *output_pass_new(const FramebufferConfig *config, GError **error);
void output_pass_free(OutputPass *pass);

/* Without stereo, only VIEW_LEFT is used. */
void output_pass_set_profile(OutputPass *pass, int view, const DisplayProfile *profile);

/* Draws one view: the background, the frame's regions and the scene's SHAPE_DRIVE shapes. */
void output_pass_draw_view(OutputPass *pass, int view, const Scene *scene,
                           const LinearFrame *frame);

/* After a view: sets pixels of the framebuffer to a gray drive level from 0 to 1, encoded. */
void output_pass_fill_drive(OutputPass *pass, PixelRect rect, float drive);

/* After a view: sets the top left pixel to 24 bits as they are, with the lowest in red. */
void output_pass_write_pixel_code(OutputPass *pass, uint32_t code);
