#include "rig/peripheral_settings.h"

#include "base/clock.h"
#include "rig/rig_schema.h"

#include <linux/input-event-codes.h>
#include <math.h>

enum { MAX_CHANNEL_INDEX = 1023 };

typedef struct {
    double min_ms, max_ms, default_ms;
} TimeRange;

static int64_t parse_time_ns(ConfigNode mapping, const char *key, TimeRange range)
{
    ConfigNode setting = config_get_member(mapping, key);
    Duration time = config_get_duration(setting, (Duration){.amount = range.default_ms});
    if (!time.in_frames && time.amount >= range.min_ms && time.amount <= range.max_ms)
        return llround(time.amount * NS_PER_MS);
    config_reject(setting, "expected a %s of %g to %g ms", key, range.min_ms, range.max_ms);
    return 0;
}

int serial_settings_parse_baud(ConfigNode mapping)
{
    return config_get_integer(config_get_member(mapping, "baud"), 1, 4000000, 115200);
}

static int parse_channel(ConfigNode list, int position, int default_index)
{
    return config_get_integer(config_get_item(list, position), 0, MAX_CHANNEL_INDEX, default_index);
}

static int parse_eye_channel(ConfigNode channels, const char *key, int eye, int eye_count)
{
    ConfigNode list = config_get_member(channels, key);
    if (list.node && config_count_items(list) != eye_count)
        config_reject(list, "expected as many channels for %s as for x, which has %d", key,
                      eye_count);
    return parse_channel(list, eye, GAZE_NO_CHANNEL);
}

static void parse_channels(GazeConfig *config, ConfigNode channels)
{
    if (!config_is_mapping(channels)) {
        int count = config_count_items(channels);
        if (channels.node && count != 2 && count != 3)
            config_reject(channels, "expected channels [x, y] or [x, y, pupil], as indices from 0");
        config->eye_count = 1;
        config->eyes[0] = (EyeChannels){.x = parse_channel(channels, 0, 0),
                                        .y = parse_channel(channels, 1, 1),
                                        .pupil = parse_channel(channels, 2, GAZE_NO_CHANNEL),
                                        .confidence = GAZE_NO_CHANNEL};
        return;
    }
    config_check_settings(channels, &GAZE_CHANNELS_SCHEMA, NULL);
    int count = config_count_limited(config_require_member(channels, "x"), GAZE_MAX_EYES, "eyes");
    if (count == 0 || !config_require_member(channels, "y").node)
        config_reject(channels, "expected a channel for x and for y");
    config->eye_count = count;
    for (int i = 0; i < count; i++)
        config->eyes[i] =
            (EyeChannels){.x = parse_eye_channel(channels, "x", i, count),
                          .y = parse_eye_channel(channels, "y", i, count),
                          .pupil = parse_eye_channel(channels, "pupil", i, count),
                          .confidence = parse_eye_channel(channels, "confidence", i, count)};
}

static void parse_calibration(GazeConfig *config, ConfigNode settings)
{
    static const int point_counts[] = {9, 5, 13};
    ConfigNode mode = config_get_member(settings, "calibration");
    config->calibration = (GazeCalibrationMode)config_get_choice(mode, GAZE_CALIBRATION_NAMES);
    config->coordinates = (GazeCoordinates)config_get_choice(
        config_get_member(settings, "coordinates"), GAZE_COORDINATE_NAMES);
    if (config->source == GAZE_SOURCE_MOUSE) {
        config->coordinates = GAZE_CENTERED;
        if (!mode.node)
            config->calibration = GAZE_CALIBRATION_NONE;
    }
    config->point_count = point_counts[config_get_choice(config_get_member(settings, "points"),
                                                         GAZE_POINT_COUNT_NAMES)];
    config->point_duration_ns = parse_time_ns(
        settings, "point_duration", (TimeRange){.min_ms = 100, .max_ms = 1e4, .default_ms = 1500});
    ConfigNode max_error = config_get_member(settings, "max_error");
    Length angle = config_get_length(max_error, (Length){.amount = 1, .unit = LENGTH_DEGREES});
    if (angle.unit != LENGTH_DEGREES || angle.amount <= 0)
        config_reject(max_error, "expected a max_error above 0 deg");
    config->max_error_deg = angle.amount;
}

GazeConfig gaze_settings_parse(ConfigNode root)
{
    ConfigNode settings = config_get_member(root, "gaze");
    if (!settings.node)
        return (GazeConfig){};
    ConfigNode stream = settings;
    if (config_is_mapping(settings)) {
        config_check_settings(settings, &GAZE_SCHEMA, NULL);
        stream = config_get_member(settings, "stream");
    } else {
        settings.node = NULL;
    }
    GazeConfig config = {
        .source = GAZE_SOURCE_LSL,
        .stream = config_get_text(stream, NULL),
        .host = config_get_text(config_get_member(settings, "host"), NULL),
        .recorded_eye =
            GAZE_EYE_NAMES[config_get_choice(config_get_member(settings, "eye"), GAZE_EYE_NAMES)],
        .uses_arrival_times =
            config_get_choice(config_get_member(settings, "timestamps"), GAZE_TIMESTAMP_NAMES),
        .timeout_ns = parse_time_ns(settings, "timeout",
                                    (TimeRange){.min_ms = 100, .max_ms = 5000, .default_ms = 500}),
    };
    if (config.stream && g_ascii_strcasecmp(config.stream, "mouse") == 0)
        config.source = GAZE_SOURCE_MOUSE;
    parse_channels(&config, config_get_member(settings, "channels"));
    parse_calibration(&config, settings);
    return config;
}

MarkerConfig marker_settings_parse(ConfigNode root)
{
    ConfigNode trigger = config_get_member(root, "trigger");
    config_check_settings(trigger, &TRIGGER_SCHEMA, NULL);
    return (MarkerConfig){
        .outlet_name = config_get_text(config_get_member(root, "markers"), NULL),
        .port = config_get_text(config_get_member(trigger, "port"), NULL),
        .baud = serial_settings_parse_baud(trigger),
        .pulse_width_ns = parse_time_ns(root, "pulse_width",
                                        (TimeRange){.min_ms = 0.1, .max_ms = 100, .default_ms = 5}),
    };
}

ScannerConfig scanner_settings_parse(ConfigNode root)
{
    ConfigNode settings = config_get_member(root, "scanner");
    config_check_settings(settings, &SCANNER_SCHEMA, NULL);
    ConfigNode key = config_get_member(settings, "key");
    const char *key_name = config_get_text(key, NULL);
    ScannerConfig config = {
        .key = key_name ? key_parse_name(key_name) : 0,
        .port = config_get_text(config_get_member(settings, "port"), NULL),
        .baud = serial_settings_parse_baud(settings),
        .byte = config_get_integer(config_get_member(settings, "byte"), 0, UINT8_MAX, -1),
    };
    if (config.key < 0 || config.key == KEY_ESC || config.key == KEY_SPACE)
        config_reject(key, "'%s' is not a key that can be the scanner's pulse", key_name);
    if (settings.node && !key_name == !config.port)
        config_reject(settings, "expected either a key or a port for the scanner");
    return config;
}
