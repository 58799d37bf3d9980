#include "display/display_info.h"

ViewSize display_get_view_size(const DisplayInfo *info)
{
    return output_format_get_view_size(&info->output_format, info->width_px, info->height_px);
}

bool display_check_key(const DisplayInfo *info, int key, GError **error)
{
    if (!info->supported_keys || key_set_contains(info->supported_keys, key))
        return true;
    char name[KEY_NAME_SIZE];
    key_format_name(key, name);
    return fail_with_code(error, ERROR_UNSUPPORTED,
                          "keys: no input device can deliver '%s' under %s; choose another key, "
                          "or connect the device and list it under button_boxes in the rig file",
                          name, info->backend);
}

json_t *display_info_to_json(const DisplayInfo *info)
{
    json_t *properties = json_object();
    for (int i = 0; i < info->properties.count; i++) {
        const OutputProperty *property = &info->properties.items[i];
        json_object_set_new(properties, property->name, json_string(property->value));
    }
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"system", json_string(info->backend)},
        {"output", json_string(info->output)},
        {"monitor", json_string(info->monitor)},
        {"mode", json_string(info->mode_name)},
        {"renderer", info->renderer ? json_string(info->renderer) : json_null()},
        {"width_px", json_integer(info->width_px)},
        {"height_px", json_integer(info->height_px)},
        {"bits", json_integer(info->bits)},
        {"output_format", output_format_to_json(&info->output_format)},
        {"period_ns", json_integer(info->vsync.period_ns)},
        {"scan_ns", json_integer(info->scan_ns)},
        {"flip_clock", json_string(time_source_get_name(info->vsync.source))},
        {"present_mode", json_string(present_mode_get_name(info->vsync.present_mode))},
        {"output_properties", properties},
        {"kernel_key_devices", json_integer(info->kernel_key_devices)},
        {"real_time", json_boolean(info->real_time)},
        {"memory_locked", json_boolean(info->memory_locked)},
    };
    json_t *object = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        json_object_set_new(object, members[i].key, members[i].value);
    return object;
}
