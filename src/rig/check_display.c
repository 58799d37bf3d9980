#include "rig/check_display.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/plural.h"
#include "base/realtime.h"
#include "rig/display_identity.h"

#include <string.h>

#define DEDICATED_OUTPUT_REMEDY                                                                    \
    "turn the other monitors off, give this one an X screen of its own, or lease it with "         \
    "'backend: kms'"

static constexpr int64_t MIN_FREE_BYTES = 50 * MEBIBYTE;

static void check_refresh(CheckResults *results, const VsyncCalibration *vsync)
{
    static const struct {
        const char *summary, *remedy;
    } states[] = {
        [VSYNC_LOCKED] = {.summary = "locked to a fixed refresh"},
        [VSYNC_BAD_TIMESTAMPS] = {.summary = "the display reports no flip times from its hardware",
                                  .remedy =
                                      "use 'backend: kms' from a text console, an X11 session, or "
                                      "a compositor with wp_presentation on a real graphics card"},
        [VSYNC_UNSTABLE] = {.summary = "flip times have no constant period",
                            .remedy = "close other programs, turn the compositor off, and turn "
                                      "'sync to vblank' on in the graphics driver"},
        [VSYNC_UNTHROTTLED] = {.summary = "swaps do not wait for a refresh",
                               .remedy =
                                   "turn 'sync to vblank' on in the graphics driver; remote "
                                   "desktops and virtual machines have no refresh to wait for"},
        [VSYNC_VARIABLE] = {.summary = "the refresh is variable: it follows late frames",
                            .remedy = "turn G-Sync, FreeSync or adaptive sync off"},
    };
    if (vsync->state != VSYNC_REDUCED_RATE) {
        check_results_add(results, "refresh",
                          check_pass_or(CHECK_FAIL, vsync->state == VSYNC_LOCKED),
                          states[vsync->state].remedy, "%s", states[vsync->state].summary);
        return;
    }
    CheckResult *result =
        check_results_add(results, "refresh", CHECK_FAIL,
                          "the compositor or the graphics card cannot keep up; use 'backend: kms' "
                          "from a text console, or a smaller mode",
                          "frames are shown at %.1f Hz, on one in %d of the display's refreshes",
                          vsync->frame_rate_hz, vsync->refreshes_per_frame);
    check_result_add_figure(result, "frame_rate_hz", vsync->frame_rate_hz);
}

static void check_flip_clock(CheckResults *results, const VsyncCalibration *vsync)
{
    g_autoptr(GString) summary = g_string_new(time_source_get_name(vsync->source));
    bool is_estimate = vsync->source == SOURCE_SWAP_ESTIMATE;
    if (is_estimate)
        g_string_append(summary, ": flip times are estimates");
    for (unsigned source = 0; vsync->rejected_sources >> source; source++)
        if (vsync->rejected_sources >> source & 1)
            g_string_append_printf(summary, "; %s failed its self-check",
                                   time_source_get_name(source));
    check_results_add(results, "flip-clock", check_pass_or(CHECK_WARN, !is_estimate),
                      "turn triple buffering off, and confirm the timing once with a photodiode",
                      "%s", summary->str);
}

static bool matches_rate(double measured_hz, double expected_hz)
{
    return fabs(measured_hz - expected_hz) <= MAX_REFRESH_RATE_ERROR * measured_hz;
}

static void check_rate(CheckResults *results, const DisplayInfo *info, const Rig *rig)
{
    double measured_hz = 1e9 / (double)info->vsync.period_ns;
    double mode_hz = info->mode.refresh_hz;
    bool matches_mode = matches_rate(measured_hz, mode_hz);
    CheckResult *result = NULL;
    if (rig->refresh_hz > 0 && matches_mode)
        result = check_results_add(
            results, "rate", check_pass_or(CHECK_FAIL, matches_rate(measured_hz, rig->refresh_hz)),
            "set the mode (with xrandr, or under KMS with the rig file's mode), or correct "
            "refresh_hz in the rig file",
            "%.3f Hz measured; the rig file says %.3f Hz", measured_hz, rig->refresh_hz);
    else if (info->mode.rate_is_measured)
        result = check_results_add(results, "rate", CHECK_WARN, "put refresh_hz in the rig file",
                                   "%.3f Hz, but the mode states no rate to compare", measured_hz);
    else
        result = check_results_add(results, "rate", check_pass_or(CHECK_FAIL, matches_mode),
                                   "the swaps follow another monitor, or the computer cannot keep "
                                   "up; turn other monitors off, or use 'backend: kms'",
                                   "%.3f Hz measured; the mode says %.3f Hz", measured_hz, mode_hz);
    check_result_add_figure(result, "measured_hz", measured_hz);
}

static void check_compositor(CheckResults *results, const DisplayInfo *info)
{
    const char *name = "compositor";
    PresentMode present_mode = info->vsync.present_mode;
    /* Xwayland reports every frame as a flip, with the time at which it heard of it. */
    if (info->is_xwayland)
        check_results_add(results, name, CHECK_FAIL,
                          "use the Wayland back end (set WAYLAND_DISPLAY, and leave backend at "
                          "auto), or 'backend: kms' from a text console",
                          "the X server is Xwayland, whose flip times are not the hardware's");
    else if (present_mode == PRESENT_MODE_FLIP)
        check_results_add(results, name, CHECK_PASS, NULL, "frames are page-flipped");
    else if (info->composited)
        check_results_add(results, name, CHECK_FAIL,
                          "turn the compositor off, or use a desktop without one, such as Openbox",
                          "a compositor is running, and may delay frames undetected");
    else if (strcmp(info->backend, "wayland") == 0)
        check_results_add(results, name, CHECK_WARN,
                          "set the desktop's scale to 100%, and turn its color management off",
                          "the compositor redraws each frame, and might change its pixels");
    else if (present_mode == PRESENT_MODE_COPY)
        check_results_add(results, name, CHECK_WARN, DEDICATED_OUTPUT_REMEDY,
                          "no compositor is running, but frames are copied and may tear");
    else
        check_results_add(results, name, CHECK_PASS, NULL, "none is running");
}

/* Two monitors near the same rate pass every timing test, whichever of them the swaps follow. */
static void check_other_outputs(CheckResults *results, const DisplayInfo *info)
{
    const char *name = "mirroring";
    int count = info->other_output_count;
    if (info->overlapping_output)
        check_results_add(results, name, CHECK_FAIL, DEDICATED_OUTPUT_REMEDY,
                          "%s mirrors part of %s, so flips may be timed by its refresh",
                          info->overlapping_output, info->output);
    else if (count > 0 && info->vsync.source == SOURCE_SWAP_ESTIMATE)
        check_results_add(results, name, CHECK_FAIL, DEDICATED_OUTPUT_REMEDY,
                          "the X screen has %d other active output%s, and estimated flip times do "
                          "not show which one the swaps follow",
                          count, plural_suffix(count));
    else
        check_results_add(results, name, CHECK_PASS, NULL,
                          "no other output can affect the flip times of %s", info->output);
}

static void check_output_properties(CheckResults *results, const DisplayInfo *info)
{
    g_autoptr(GString) summary = g_string_new(NULL);
    g_autoptr(GString) changes = g_string_new(NULL);
    for (int i = 0; i < info->properties.count; i++) {
        const OutputProperty *property = &info->properties.items[i];
        g_string_append_printf(summary, "%s%s: %s", i > 0 ? ", " : "", property->name,
                               property->value);
        if (!output_property_is_neutral(property, &info->mode, info->bits))
            g_string_append_printf(changes, "%s'%s' to %s", changes->len > 0 ? " and " : "",
                                   property->name,
                                   output_property_get_neutral_value(property->name, info->bits));
    }
    g_autofree char *remedy =
        g_strdup_printf("set %s, with 'xrandr --output %s --set NAME VALUE' or in the desktop's "
                        "display and color settings; 'backend: kms' sets them itself",
                        changes->str, info->output);
    check_results_add(results, "properties", check_pass_or(CHECK_FAIL, changes->len == 0), remedy,
                      "%s", summary->len > 0 ? summary->str : "none can be read");
}

static void check_framebuffer(CheckResults *results, const DisplayInfo *info, const Rig *rig)
{
    check_results_add(results, "scaling", check_pass_or(CHECK_FAIL, !info->transformed),
                      "run 'xrandr --output OUTPUT --transform none --rotate normal'", "%s",
                      info->transformed ? "the output scales or rotates the picture"
                                        : "none is reported");
    bool has_bits = rig->bits ? info->bits == rig->bits : info->bits >= 8;
    check_results_add(results, "bits", check_pass_or(CHECK_FAIL, has_bits),
                      "run the X server at depth 24, or at 30 for 10 bits", "%d in each channel",
                      info->bits);
    if (info->scan_is_assumed && !rig->instant_scan)
        check_results_add(
            results, "scan", CHECK_WARN,
            "make this the only output in its mode and /dev/dri readable, or use 'backend: kms'",
            "the mode's timings cannot be read, so onsets assume that the raster takes 95%% of a "
            "refresh");
}

static void check_gamma(CheckResults *results, const DisplayInfo *info)
{
    if (info->gamma_entries <= 0) {
        check_results_add(results, "gamma", CHECK_WARN,
                          "turn night light and color profiles off, and run 'tachisto calibrate "
                          "verify --quick' daily",
                          "the hardware table cannot be read here");
        return;
    }
    const char *state = "cannot be made linear";
    if (info->gamma_is_linear)
        state =
            info->gamma_replaced ? "is now linear; the desktop's will be restored" : "is linear";
    check_results_add(results, "gamma", check_pass_or(CHECK_FAIL, info->gamma_is_linear),
                      "turn night light and color profiles off",
                      "the hardware table (%d entries) %s", info->gamma_entries, state);
}

static void check_computer(CheckResults *results, const DisplayInfo *info, const Rig *rig,
                           Study *study, bool require_warm_up)
{
    /* A monitor's power switch cannot be read, but the uptime bounds how long it has had a signal.
     */
    double awake_min = info->was_asleep ? 0 : (double)clock_now_ns() / NS_PER_S / 60;
    check_results_add(
        results, "warm-up",
        check_pass_or(require_warm_up ? CHECK_FAIL : CHECK_WARN, awake_min >= rig->warm_up_min),
        "leave the monitor on for the rig file's warm_up time, with power saving off",
        "the monitor has had a signal for at most %.0f min, of %.0f needed", awake_min,
        rig->warm_up_min);
    check_results_add(
        results, "priority", check_pass_or(CHECK_WARN, info->real_time && info->memory_locked),
        "run this, then log in again: " REALTIME_LIMITS_COMMAND,
        "real-time priority is %s, and memory is %s", info->real_time ? "on" : "not allowed",
        info->memory_locked ? "locked" : "not locked");
    check_results_add(
        results, "key-clock", check_pass_or(CHECK_WARN, info->kernel_key_devices > 0),
        "for the kernel's times, run 'sudo usermod -aG input $USER' and log in again", "%s",
        info->kernel_key_devices ? "keys have the kernel's times"
                                 : "keys are timed as they come from the display server");
    int64_t free_bytes = file_get_free_bytes(study_get_directory(study));
    check_results_add(results, "disk",
                      check_pass_or(CHECK_FAIL, free_bytes < 0 || free_bytes >= MIN_FREE_BYTES),
                      "free at least 50 MiB", "%ld MiB free for the study", free_bytes / MEBIBYTE);
    if (file_is_on_network(study_get_directory(study)))
        check_results_add(results, "network", CHECK_WARN,
                          "keep the study on a local disk, and copy it with 'tachisto backup'",
                          "the study is on a network file system, where an outage or another "
                          "program that reads it pauses the run");
}

void check_display(CheckResults *results, const DisplayInfo *info, const Rig *rig, Study *study,
                   bool require_warm_up)
{
    check_results_add(results, "output", CHECK_PASS, NULL, "%s (%s), %s, %s; drawn by %s",
                      info->output, info->backend, info->monitor, info->mode_name, info->renderer);
    check_refresh(results, &info->vsync);
    if (info->vsync.state == VSYNC_LOCKED) {
        check_flip_clock(results, &info->vsync);
        check_rate(results, info, rig);
    }
    check_compositor(results, info);
    check_other_outputs(results, info);
    check_output_properties(results, info);
    check_framebuffer(results, info, rig);
    check_gamma(results, info);
    check_computer(results, info, rig, study, require_warm_up);
}
