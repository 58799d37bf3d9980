#include "observer/task.h"

#include "base/plural.h"
#include "image/image.h"
#include "store/names.h"

#include <string.h>

const ObserverTask DEFAULT_TASK = {
    .image_size = {.width = 32, .height = 32},
    .scale_count = 1,
    .response_count = 4,
    .response_names = {"left", "right", "top", "bottom"},
};

bool observer_task_has_default_data(const ObserverTask *task)
{
    return plane_size_equal(task->image_size, DEFAULT_TASK.image_size) &&
           g_strv_equal(task->response_names, DEFAULT_TASK.response_names) &&
           !observer_task_is_replayed(task);
}

bool observer_task_is_default(const ObserverTask *task)
{
    return observer_task_has_default_data(task) && task->scale_count == DEFAULT_TASK.scale_count;
}

void observer_task_add_response(ObserverTask *task, const char *name)
{
    task->response_names[task->response_count++] = g_intern_string(name);
}

char *response_name_normalize(const char *name)
{
    size_t sign_length = *name == '-';
    size_t length = sign_length + strspn(name + sign_length, "0123456789");
    bool has_zero_fraction = length > sign_length && g_str_equal(name + length, ".0");
    return has_zero_fraction ? g_strndup(name, length) : name_normalize(name);
}

bool response_name_matches(const char *first, const char *second)
{
    g_autofree char *first_normalized = response_name_normalize(first);
    g_autofree char *second_normalized = response_name_normalize(second);
    return name_matches(first_normalized, second_normalized);
}

int observer_task_find_response(const ObserverTask *task, const char *name)
{
    /* The first loop finds nearly all names, without the cost of Unicode case folding. */
    for (int response = 0; name && response < task->response_count; response++)
        if (g_ascii_strcasecmp(name, task->response_names[response]) == 0)
            return response;
    for (int response = 0; name && response < task->response_count; response++)
        if (response_name_matches(name, task->response_names[response]))
            return response;
    return -1;
}

char *observer_task_format_responses(const ObserverTask *task)
{
    return g_strjoinv(", ", (char **)task->response_names);
}

char *observer_task_describe_view(const ObserverTask *task)
{
    const StimulusView *view = &task->view;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%d panel%s of %d x %d screen pixels", view->panel_count,
                    plural_suffix(view->panel_count), view->crop.right - view->crop.left,
                    view->crop.bottom - view->crop.top);
    if (view->reduction > 1)
        g_string_append_printf(text, ", reduced %d times", view->reduction);
    return g_string_free(text, false);
}

json_t *observer_task_to_json(const ObserverTask *task)
{
    json_t *responses = json_array();
    for (int response = 0; response < task->response_count; response++)
        json_array_append_new(responses, json_string(task->response_names[response]));
    json_t *view = observer_task_is_replayed(task) ? stimulus_view_to_json(&task->view) : NULL;
    return json_pack("{si si si so so*}", "width", task->image_size.width, "height",
                     task->image_size.height, "scales", task->scale_count, "responses", responses,
                     "replay", view);
}

/* False unless the member is an integer from 1 to `max`. */
static bool parse_count(int *count, const json_t *object, const char *key, int max)
{
    int64_t value = json_get_integer(object, key);
    *count = (int)CLAMP(value, 1, max);
    return *count == value;
}

static bool parse_view(ObserverTask *task, const json_t *object)
{
    return !object || (stimulus_view_from_json(&task->view, object) &&
                       stimulus_view_get_width(&task->view) == task->image_size.width &&
                       stimulus_view_get_height(&task->view) == task->image_size.height);
}

bool observer_task_from_json(ObserverTask *task, const json_t *object)
{
    *task = (ObserverTask){};
    const json_t *responses = json_object_get(object, "responses");
    for (size_t i = 0; i < json_array_size(responses); i++) {
        const char *name = json_string_value(json_array_get(responses, i));
        if (!name || i == MODEL_MAX_RESPONSES)
            return false;
        observer_task_add_response(task, name);
    }
    return task->response_count >= 2 &&
           parse_count(&task->image_size.width, object, "width", IMAGE_MAX_SIZE) &&
           parse_count(&task->image_size.height, object, "height", IMAGE_MAX_SIZE) &&
           parse_count(&task->scale_count, object, "scales", MODEL_MAX_SCALES) &&
           observer_task_count_pixels(task) <= MODEL_MAX_IMAGE_AREA &&
           parse_view(task, json_object_get(object, "replay"));
}
