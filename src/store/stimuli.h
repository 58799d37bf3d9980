/* The stimulus cache. An image is stored once, under the hash of its pixels, and never changed.
 * A stimulus is an image's entry in a named set, with its manifest row. */
#pragma once

#include "base/json.h"
#include "image/image.h"
#include "store/study.h"

typedef struct {
    const char *file;
    const char *target; /* NULL for a mask */
    json_t *fields;     /* further columns: an object of texts */
    const char *conversion;
    Image *image; /* NULL for a condition */
} Stimulus;

/* The set's id, or 0. */
int64_t stimuli_find_set(Study *study, const char *name);

/* Fails with ERROR_NOT_FOUND if there is none. Until the study is closed, no other process can
 * remove the set. */
int64_t stimuli_require_set(Study *study, const char *name, GError **error);

/* The same, and fails for a set of conditions. */
int64_t stimuli_require_images(Study *study, const char *name, GError **error);

/* Makes the set if need be, and adds those `columns` (a JSON array) that it lacks. */
int64_t stimuli_extend_set(Study *study, const char *name, const json_t *columns);

/* The set's further columns, or those of all sets if `set` is 0: a new JSON array. */
json_t *stimuli_list_columns(Study *study, int64_t set);

/* The same for the sets that sessions of the protocol have planned. */
json_t *stimuli_list_protocol_columns(Study *study, const char *protocol);

typedef enum {
    STIMULUS_ADDED,
    STIMULUS_PRESENT,  /* the set has these pixels under this file name, with the same row */
    STIMULUS_CONFLICT, /* with a different row */
} StimulusAddResult;

StimulusAddResult stimuli_add(Study *study, int64_t set, const Stimulus *stimulus);

/* Removes a set, and the images that no other set has. Fails with ERROR_CONFLICT if a session
 * has used it, and with ERROR_BUSY if another process has required it. */
bool stimuli_remove_set(Study *study, int64_t set, GError **error);

typedef struct {
    const char *target; /* interned */
    int64_t count;
} TargetCount;

typedef struct {
    char *name;
    int64_t stimulus_count, distinct_image_count;
    GArray *targets; /* TargetCount, in order of target */
    json_t *columns; /* as stimuli_list_columns gives them */
} SetSummary;

/* In order of name: a new array of SetSummary. */
GArray *stimuli_list_sets(Study *study);

/* `values` are those of the fields asked for ("" if empty), then NULL. False stops the scan. */
typedef bool (*StimulusVisitor)(void *context, int64_t stimulus, int64_t image, const char *target,
                                const char *const *values);

/* Visits a set in order of target, without reading pixels. `fields` is NULL-ended; "file" and
 * "folder", the last part of the file's path before its name, are always known. `image` is 0 for a
 * condition. */
void stimuli_scan(Study *study, int64_t set, const char *const *fields, StimulusVisitor visit,
                  void *context);

/* The set's stimuli in the order of import: a new array of int64_t. */
GArray *stimuli_list_ids(Study *study, int64_t set);

/* Counts no further than `limit`, unless that is negative. */
int64_t stimuli_count(Study *study, int64_t set, int64_t limit);

/* The file names in a set, as the keys of a new table. */
GHashTable *stimuli_list_files(Study *study, int64_t set);

/* The further columns of the set's stimulus of that file name, or of any for NULL: a new object, or
 * NULL if there is none. */
json_t *stimuli_get_fields(Study *study, int64_t set, const char *file);

/* Reads one stimulus, and checks its pixels against their hash. */
Stimulus *stimuli_load(Study *study, int64_t stimulus, GError **error);

/* The image of that hash, checked likewise. */
Image *stimuli_load_image(Study *study, const char *hash, GError **error);

/* For those from stimuli_load only. */
void stimulus_free(Stimulus *stimulus);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stimulus, stimulus_free)
