#include "store/run_display.h"

#include "base/json.h"

static const char *get_interned(const json_t *object, const char *key)
{
    return g_intern_string(json_get_string(object, key));
}

static int64_t get_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static double get_length(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

RunDisplay run_display_parse(const char *json)
{
    g_autoptr(json_t) object = json_loads(json, 0, NULL);
    RunDisplay display = {
        .system = get_interned(object, "system"),
        .output = get_interned(object, "output"),
        .monitor = get_interned(object, "monitor"),
        .mode = get_interned(object, "mode"),
        .renderer = get_interned(object, "renderer"),
        .flip_clock = get_interned(object, "flip_clock"),
        .width_px = (int)get_integer(object, "width_px"),
        .height_px = (int)get_integer(object, "height_px"),
        .bits = (int)get_integer(object, "bits"),
        .output_format = output_format_from_json(json_object_get(object, "output_format")),
        .period_ns = get_integer(object, "period_ns"),
        .scan_ns = get_integer(object, "scan_ns"),
        .width_mm = get_length(object, "width_mm"),
        .height_mm = get_length(object, "height_mm"),
        .distance_mm = get_length(object, "distance_mm"),
    };
    json_unpack(json_object_get(object, "patch"), "[iii]", &display.patch.x, &display.patch.y,
                &display.patch.size);
    return display;
}
