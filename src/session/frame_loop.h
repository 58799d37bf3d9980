/* Shows one trial. Nothing here allocates, decodes, uploads or touches a file. */
#pragma once

#include "display/display.h"
#include "session/peripherals.h"
#include "session/trial_writer.h"

/* Before a started trial's first frame: keeps `scene` up until the writer is done and the display's
 * flips can be trusted, so that the first phase lasts as planned; and then for the lead of its
 * sounds. Gives the trial any fault, which may end it. */
void frame_loop_wait_for_writer(DisplayDevice *display, Peripherals *peripherals, Trial *trial,
                                const TrialWriter *writer, Scene *scene);

/* Runs a started trial to its end, then asks the display whether anything changed meanwhile.
 * Returns the last scene, which belongs to the trial; NULL if it showed none. */
const Scene *frame_loop_run(DisplayDevice *display, Peripherals *peripherals, Trial *trial);
