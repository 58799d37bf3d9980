/* The rows that a session's trials come from: its conditions, or the stimuli of its set. Needs no
 * display. */
#pragma once

#include "protocol/structure.h"
#include "store/stimuli.h"

typedef struct {
    Study *study; /* may be NULL */
    const Protocol *protocol;
    const SessionSpec *spec;
    char *set_name;
    int64_t set;    /* 0 if the study lacks it */
    char **columns; /* besides the target; ended by NULL */
    TrialStructure structure;

    /* The session has a procedure, but no setting uses the level. The procedure must then choose
     * among the rows, by their column `level`. */
    bool selects_by_level;

    /* Private. */
    GArray *ids;
    json_t *default_fields; /* of session/design_fields.h, for a session's first trial */
} StimulusSource;

/* The study and the protocol must outlive it. `observer` may be NULL. */
StimulusSource *stimulus_source_new(Study *study, const Protocol *protocol, const SessionSpec *spec,
                                    const char *observer);
void stimulus_source_free(StimulusSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StimulusSource, stimulus_source_free)

/* Whether the rows have the columns that the session's settings need, and none with the name of a
 * variable. */
bool stimulus_source_check_columns(const StimulusSource *source, GError **error);

int stimulus_source_count_rows(StimulusSource *source);

/* A new array of int: the indices of up to `max_count` evenly spaced rows. `with_distinct` adds a
 * row of a set for each combination of the target and the columns that the protocol uses. */
GArray *stimulus_source_sample_rows(StimulusSource *source, int max_count, bool with_distinct);

/* As stimuli_scan. Conditions that the study lacks are visited too, with their row numbers as ids.
 */
void stimulus_source_scan(const StimulusSource *source, const char *const *columns,
                          StimulusVisitor visit, void *context);

/* A new stimulus. Sets *id, to 0 for a condition. */
Stimulus *stimulus_source_load_row(StimulusSource *source, int index, int64_t *id, GError **error);

/* As typed; "" for an empty cell; NULL if there is no such column. */
const char *stimulus_source_get_value(const StimulusSource *source, const Stimulus *stimulus,
                                      const char *column);

/* Sets the protocol's fields to the row's values, and its target to the row's right answer.
 * `overrides` is an object of texts that take their place, or NULL. It borrows both. */
void stimulus_source_bind(const StimulusSource *source, const Stimulus *stimulus,
                          const json_t *overrides);

/* A new object for `overrides`, from the variables that a trial was logged with. */
json_t *stimulus_source_restore_fields(const StimulusSource *source, const json_t *logged);

/* The stimulus's row among the session's conditions, or -1. */
int stimulus_source_find_condition(const StimulusSource *source, const Stimulus *stimulus);

/* Adds the row's file and line, or its file name, to the error. Returns false. */
bool stimulus_source_locate_error(const StimulusSource *source, const Stimulus *stimulus,
                                  GError **error);
