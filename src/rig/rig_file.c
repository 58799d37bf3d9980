#include "rig/rig_file.h"

#include "base/clock.h"
#include "base/file.h"
#include "rig/output_settings.h"
#include "rig/peripheral_settings.h"
#include "rig/rig_schema.h"

#include <math.h>

static double parse_length_mm(ConfigNode setting)
{
    Length length = config_get_length(setting, (Length){.amount = 0, .unit = LENGTH_MILLIMETERS});
    if (setting.node && (length.unit != LENGTH_MILLIMETERS || length.amount <= 0))
        config_reject(setting, "expected a length in mm or cm");
    return length.amount;
}

static int parse_length_px(ConfigNode setting, int fallback)
{
    Length length = config_get_length(setting, (Length){.amount = fallback, .unit = LENGTH_PIXELS});
    if (length.unit != LENGTH_PIXELS || length.amount < 0 || length.amount > 16384)
        config_reject(setting, "expected 0 to 16384 px");
    return (int)lround(length.amount);
}

static double parse_duration_min(ConfigNode setting, double fallback)
{
    Duration duration = config_get_duration(setting, (Duration){.amount = fallback * 60000});
    if (duration.in_frames)
        config_reject(setting, "expected a time in s, min or days");
    return duration.amount / 60000;
}

/* Negative where a driver overstates its delay. */
static int64_t parse_lag_ns(ConfigNode setting)
{
    const char *text = config_get_text(setting, "0 ms");
    bool is_negative = *text == '-';
    Duration lag = {};
    if (!duration_parse(text + is_negative, &lag) || lag.in_frames || lag.amount > 1000) {
        config_reject(setting, "expected a lag of up to 1 s, such as 1.5 ms, not '%s'", text);
        return 0;
    }
    return llround((is_negative ? -lag.amount : lag.amount) * NS_PER_MS);
}

static void parse_audio(Rig *rig, ConfigNode audio)
{
    rig->has_audio = audio.node != NULL;
    if (!config_is_mapping(audio)) {
        rig->audio.device = config_get_text(audio, "default");
        return;
    }
    config_check_settings(audio, &AUDIO_SCHEMA, NULL);
    ConfigNode lag = config_get_member(audio, "lag");
    rig->audio =
        (AudioConfig){.device = config_get_text(config_get_member(audio, "device"), "default"),
                      .capture = config_get_text(config_get_member(audio, "capture"), NULL),
                      .lag_ns = parse_lag_ns(lag),
                      .has_lag = lag.node != NULL};
}

static void parse_devices(Rig *rig, ConfigNode root)
{
    ConfigNode photodiode = config_get_member(root, "photodiode");
    config_check_settings(photodiode, &PHOTODIODE_SCHEMA, NULL);
    rig->patch = photodiode.node != NULL;
    rig->patch_x = parse_length_px(config_get_member(photodiode, "left"), 0);
    rig->patch_y = parse_length_px(config_get_member(photodiode, "top"), 0);
    rig->patch_size = parse_length_px(config_get_member(photodiode, "size"), 64);
    rig->photodiode =
        (SerialSettings){.port = config_get_text(config_get_member(photodiode, "port"), NULL),
                         .baud = serial_settings_parse_baud(photodiode)};

    rig->markers = marker_settings_parse(root);
    rig->gaze = gaze_settings_parse(root);
    rig->scanner = scanner_settings_parse(root);
    parse_audio(rig, config_get_member(root, "audio"));

    ConfigNode boxes = config_get_member(root, "button_boxes");
    if (config_count_items(boxes) > RIG_MAX_BUTTON_BOXES)
        config_reject(boxes, "button_boxes can list at most %d devices", RIG_MAX_BUTTON_BOXES);
    for (int i = 0; i < RIG_MAX_BUTTON_BOXES; i++)
        rig->button_boxes[i] = config_get_text(config_get_item(boxes, i), NULL);

    ConfigNode photometer = config_get_member(root, "photometer");
    config_check_settings(photometer, &PHOTOMETER_SCHEMA, NULL);
    rig->photometer = config_get_text(config_get_member(photometer, "model"), NULL);
    rig->photometer_port = config_get_text(config_get_member(photometer, "port"), NULL);
}

static void parse_mode(Rig *rig, ConfigNode setting)
{
    const char *text = config_get_text(setting, NULL);
    g_autoptr(GError) error = NULL;
    if (text && !mode_request_parse(text, &rig->mode, &error))
        config_reject(setting, "%s", error->message);
    if (text && rig->mode.mode.refresh_hz == 0)
        rig->mode.mode.refresh_hz = rig->refresh_hz;
}

static void parse_settings(Rig *rig, ConfigNode root)
{
    config_check_settings(root, &RIG_SCHEMA, NULL);
    rig->backend = (BackendId)config_get_choice(config_get_member(root, "backend"), BACKEND_NAMES);
    rig->output = config_get_text(config_get_member(root, "output"), NULL);
    rig->monitor = config_get_text(config_get_member(root, "monitor"), NULL);
    rig->width_mm = parse_length_mm(config_get_member(root, "width"));
    rig->height_mm = parse_length_mm(config_get_member(root, "height"));
    if ((rig->width_mm > 0) != (rig->height_mm > 0))
        config_reject(root, "width and height must be given together");
    rig->distance_mm = parse_length_mm(config_get_member(root, "distance"));
    rig->refresh_hz = config_get_number(config_get_member(root, "refresh_hz"), 20, 600, 0);
    parse_mode(rig, config_get_member(root, "mode"));
    static const int depths[] = {0, 8, 10};
    rig->bits = depths[config_get_choice(config_get_member(root, "bits"), BIT_DEPTH_NAMES)];
    rig->output_format = output_settings_parse(root, rig->bits);
    rig->instant_scan = config_get_choice(config_get_member(root, "scan"), SCAN_NAMES);
    rig->warm_up_min = parse_duration_min(config_get_member(root, "warm_up"), 30);
    rig->calibration_life_days =
        parse_duration_min(config_get_member(root, "calibration_life"), 30 * 1440) / 1440;
    parse_devices(rig, root);
}

char *rig_find_file(const char *study_directory)
{
    g_autofree char *study_path = g_build_filename(study_directory, "rig.yaml", NULL);
    if (g_file_test(study_path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&study_path);
    g_autofree char *user_path =
        g_build_filename(g_get_user_config_dir(), "tachisto", "rig.yaml", NULL);
    return g_file_test(user_path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&user_path) : NULL;
}

Rig *rig_load(const char *path, const char *study_directory, GError **error)
{
    g_autofree char *resolved_path = path ? g_strdup(path) : rig_find_file(study_directory);
    g_autoptr(Rig) rig = g_new0(Rig, 1);
    if (resolved_path && !(rig->text = file_read_text(resolved_path, MEBIBYTE, error)))
        return NULL;
    rig->settings = config_parse(resolved_path, resolved_path ? rig->text : "", error);
    if (!rig->settings)
        return NULL;
    parse_settings(rig, config_get_root(rig->settings));
    return config_take_error(rig->settings, error) ? g_steal_pointer(&rig) : NULL;
}

void rig_free(Rig *rig)
{
    if (!rig)
        return;
    config_free(rig->settings);
    g_free(rig->text);
    g_free(rig);
}

DisplayDevice *rig_open_display(const Rig *rig, GError **error)
{
    const DisplayConfig config = {
        .backend = rig->backend,
        .output = rig->output,
        .monitor = rig->monitor,
        .mode = rig->mode,
        .bits = rig->bits,
        .instant_scan = rig->instant_scan,
        .output_format = rig->output_format,
        .patch = {.is_enabled = rig->patch,
                  .left_px = rig->patch_x,
                  .top_px = rig->patch_y,
                  .size_px = rig->patch_size},
        .trigger_port = rig->markers.port,
        .trigger_baud = rig->markers.baud,
        .button_box_paths = rig->button_boxes,
    };
    return display_open(&config, error);
}
