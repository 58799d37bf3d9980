/* What an observer model takes and predicts: the size of its images, and its responses. */
#pragma once

#include "base/json.h"
#include "nn/planes.h"
#include "observer/dimensions.h"
#include "session/stimulus_view.h"

/* A plain value, which may be copied. */
typedef struct {
    PlaneSize image_size; /* an input is [height][width] contrasts from -1 to 1 */
    int scale_count;      /* of the filter bank */
    int response_count;
    /* In the order of the logits, then NULL. They are static or interned. */
    const char *response_names[MODEL_MAX_RESPONSES + 1];
    StimulusView view; /* in which trials are replayed; all zeros if their stored images are used */
} ObserverTask;

/* That of Fruend (2020), and of every weight file that states no other. */
extern const ObserverTask DEFAULT_TASK;

/* Whether the images and the responses are those of DEFAULT_TASK, whatever the scale count. */
bool observer_task_has_default_data(const ObserverTask *task);
bool observer_task_is_default(const ObserverTask *task);

static inline bool observer_task_is_replayed(const ObserverTask *task)
{
    return task->view.panel_count > 0;
}

static inline int observer_task_count_pixels(const ObserverTask *task)
{
    return plane_size_get_area(task->image_size);
}

/* The task must have fewer than MODEL_MAX_RESPONSES. */
void observer_task_add_response(ObserverTask *task, const char *name);

/* A new string: the NFC form, and an integer without the ".0" that pandas appends. */
char *response_name_normalize(const char *name);

/* Whether they are equal after that, in any letter case. */
bool response_name_matches(const char *first, const char *second);

/* The index of the response whose name matches, or -1. `name` may be NULL. */
int observer_task_find_response(const ObserverTask *task, const char *name);

/* The names, separated by commas, for messages. The caller frees the result. */
char *observer_task_format_responses(const ObserverTask *task);

/* Such as "2 panels of 300 x 200 screen pixels, reduced 2 times". The caller frees it. */
char *observer_task_describe_view(const ObserverTask *task);

/* As weight files, stored results and --json have it. */
json_t *observer_task_to_json(const ObserverTask *task);

/* False unless `object` has that form, within the limits of observer/dimensions.h. */
bool observer_task_from_json(ObserverTask *task, const json_t *object);
