/* Trials in memory, from a study or from an exported log. The columns that analyses use are typed.
 * Every column, a manifest's too, is also there as text, as the export has it. */
#pragma once

#include "analysis/session_design.h"
#include "base/json.h"
#include "store/trial_log.h"

typedef struct TrialTable TrialTable;

/* docs/data.md defines the columns. An empty cell gives NULL, NAN, 0 or false. Texts belong to the
 * table, in which equal texts have equal addresses. */
typedef struct {
    const char *observer, *protocol, *session_name;
    int protocol_version, session, trial;
    const char *stimulus; /* the image's hash */
    const char *target, *response;
    const char *track; /* the column level_track */
    const char *void_reason;
    double level, rt_ms, stimulus_ms;
    bool valid;                /* true where a log does not say */
    bool has_numeric_response; /* a setting or an angle, so that neither chance nor agreement
                                  applies */
    bool is_scored;            /* `correct` is not empty */
    bool correct, timed_out, practice, simulated, demo, excluded;

    const SessionDesign *design; /* NULL in a log */
    int line;                    /* in a log, from 1; otherwise 0 */
    const TrialTable *table;
    int index;
} TrialRow;

/* Valid, answered and not excluded. */
static inline bool trial_row_has_usable_answer(const TrialRow *trial)
{
    return trial->valid && trial->response && !trial->excluded;
}

/* The target, and the response, of a trial without a press; unless a key has this name. */
#define WITHHELD_RESPONSE "none"

static inline bool trial_row_is_withheld(const TrialRow *trial)
{
    return g_strcmp0(trial->response, WITHHELD_RESPONSE) == 0 && isnan(trial->rt_ms);
}

/* Where withholding is right in some trials, it is an answer in all: a trial that has another
 * target and timed out becomes a withheld, wrong one. A study's table has this done already, for
 * each session's main response. */
void trial_rows_score_omissions(TrialRow *trials, int count);

/* Of a study's trial. */
static inline ProcedureDesign trial_row_get_procedure(const TrialRow *trial)
{
    return session_design_get_procedure(trial->design, trial->track);
}

static inline bool trial_row_is_valid(const TrialRow *trial)
{
    return trial->valid;
}

/* An answer was asked for, and none came. */
static inline bool trial_row_lacks_answer(const TrialRow *trial)
{
    return trial->timed_out && !trial->response;
}

static inline bool trial_row_is_scored(const TrialRow *trial)
{
    return trial->is_scored;
}

static inline bool trial_row_has_level(const TrialRow *trial)
{
    return !isnan(trial->level);
}

/* NULL for an empty cell, or a column that the table lacks. */
const char *trial_row_get_text(const TrialRow *trial, const char *column);

TrialTable *trial_table_load_study(Study *study, const TrialFilter *filter, GError **error);

/* Reads an export, which may have been through a spreadsheet, R or pandas. It needs the columns
 * `required`, which end with NULL. Fails, with the line, for a cell that is not of its column's
 * type. */
TrialTable *trial_table_read_file(const char *path, const char *const *required, GError **error);

void trial_table_free(TrialTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TrialTable, trial_table_free)

int trial_table_get_row_count(const TrialTable *table);
const TrialRow *trial_table_get_row(const TrialTable *table, int row);

/* NULL-terminated. */
const char *const *trial_table_get_columns(const TrialTable *table);

/* Those of a study's table that are fields or variables. */
const char *const *trial_table_get_fields(const TrialTable *table);

/* Any cell, by its column's name. NULL, NAN or false for one that is empty or not there. */
const char *trial_table_get_text(const TrialTable *table, int row, const char *column);
double trial_table_get_number(const TrialTable *table, int row, const char *column);
bool trial_table_get_flag(const TrialTable *table, int row, const char *column);
