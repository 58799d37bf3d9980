#include "store/response_log.h"

#include "base/clock.h"
#include "store/query.h"
#include "store/trial_columns.h"

#include <math.h>

#define TRIAL_KEY(metadata) INTEGER((metadata)->session), INTEGER((metadata)->number)

/* The export's columns for one trial's responses. */
typedef struct {
    Study *study;
    int64_t session;
    json_t *cells; /* texts, by their columns' names */
    const ResponseSpec *spec;
    const Response *response;
} CellWriter;

/* Declares the column whose name is the response's and then column.name, even if `text` is NULL. */
static void add_cell(const CellWriter *self, LogColumn column, const char *text)
{
    g_autofree char *name = g_strconcat(self->spec->name, column.name, NULL);
    g_autofree char *meaning =
        g_strdup_printf("The response '%s': %s", self->spec->name, column.meaning);
    query_run(self->study,
              "INSERT OR IGNORE INTO response_columns VALUES (?1, ?2, "
              "(SELECT count(*) FROM response_columns WHERE session_id = ?1), ?3, ?4, ?5)",
              WITH(INTEGER(self->session), TEXT(name), TEXT(log_column_type_get_name(column.type)),
                   TEXT(column.unit), TEXT(meaning)));
    if (text)
        json_object_set_new(self->cells, name, json_string(text));
}

/* NAN is an empty cell. */
static void add_number(const CellWriter *self, LogColumn column, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    add_cell(self, column,
             isnan(number) ? NULL : g_ascii_formatd(text, sizeof text, "%.9g", number + 0.0));
}

static void add_real(const CellWriter *self, const char *suffix, const char *unit,
                     const char *meaning, double number)
{
    add_number(
        self,
        (LogColumn){.name = suffix, .type = LOG_COLUMN_REAL, .unit = unit, .meaning = meaning},
        number);
}

/* To the microsecond, as rt_ms is. */
static double round_to_ms(double duration_ns)
{
    return floor(duration_ns / (double)NS_PER_US + 0.5) / 1e3;
}

/* 1, 0, or NAN if it is not judged. */
static double get_correctness(Outcome outcome)
{
    if (outcome != OUTCOME_CORRECT && outcome != OUTCOME_WRONG)
        return NAN;
    return outcome == OUTCOME_CORRECT;
}

static const char *describe_value(const ResponseSpec *spec)
{
    if (response_has_scale(spec))
        return "the setting";
    if (spec->type == RESPONSE_TEXT)
        return "the text typed";
    if (spec->type == RESPONSE_HOLD)
        return "the choice held longest in total";
    if (!response_is_numeric(spec))
        return "the choice";
    return spec->measure == CLICK_INDEX ? "the index of the array's element, from 0"
                                        : "the direction, anticlockwise from rightward";
}

/* The unnamed response has these in the columns response, rt_ms, target and correct. */
static void add_basic_cells(const CellWriter *self)
{
    const ResponseSpec *spec = self->spec;
    const Response *response = self->response;
    LogColumnType type = spec->type == RESPONSE_TEXT ? LOG_COLUMN_TEXT : LOG_COLUMN_AS_GIVEN;
    char buffer[RESPONSE_NUMBER_SIZE];
    add_cell(self,
             (LogColumn){.name = "",
                         .type = type,
                         .unit = response_is_angle(spec) ? "deg" : NULL,
                         .meaning = describe_value(spec)},
             response_format_value(spec, response, buffer));
    add_real(self, "_rt_ms", "ms", "the time from the start of its window to the response",
             response->is_answered ? round_to_ms((double)(response->time_ns - response->onset_ns))
                                   : NAN);
    if (spec->target.kind == TARGET_ABSENT)
        return;
    add_cell(self, (LogColumn){.name = "_target", .type = type, .meaning = "the correct value"},
             spec->target.text);
    add_number(self,
               (LogColumn){.name = "_correct",
                           .type = LOG_COLUMN_FLAG,
                           .meaning = "whether it was correct; empty if it was not judged"},
               get_correctness(response_get_outcome(spec, response)));
}

static void add_hold_cells(const CellWriter *self, const HoldLog *log, int index)
{
    double totals_ns[RESPONSE_MAX_CHOICES] = {};
    int count = 0;
    for (const ResponseHold *hold = log->holds; hold < log->holds + log->count; hold++) {
        if (hold->response != index)
            continue;
        totals_ns[hold->choice] += (double)(hold->end_ns - hold->start_ns);
        count++;
    }
    add_number(
        self,
        (LogColumn){.name = "_count", .type = LOG_COLUMN_INTEGER, .meaning = "the number of holds"},
        count);
    for (int i = 0; i < self->spec->choice_count; i++) {
        const char *choice = self->spec->choices[i].name;
        g_autofree char *suffix = g_strdup_printf("_%s_total_ms", choice);
        g_autofree char *meaning =
            g_strdup_printf("the total time for which '%s' was held", choice);
        add_real(self, suffix, "ms", meaning, round_to_ms(totals_ns[i]));
    }
}

static void add_cells(const CellWriter *self, const TrialRecord *record, int index)
{
    const ResponseSpec *spec = self->spec;
    const Response *response = self->response;
    if (!g_str_equal(spec->name, RESPONSE_DEFAULT_NAME))
        add_basic_cells(self);
    else if (response_is_numeric(spec))
        add_real(self, "_value", NULL, describe_value(spec), response->value);
    if (spec->target.kind == TARGET_POSITION)
        add_real(self, "_error_px", "px", "the distance from its target",
                 response_get_error(spec, response));
    if (spec->target.kind == TARGET_NUMBER)
        add_real(self, "_error", NULL, "its value minus its target, wrapped if it is circular",
                 response_get_error(spec, response));
    if (response_is_pointed(spec)) {
        add_real(self, "_x_px", "px", "its position, right of the centre", response->x);
        add_real(self, "_y_px", "px", "its position, above the centre", response->y);
    }
    if (response_has_scale(spec))
        add_real(self, "_start", NULL, "the initial setting", spec->scale.start);
    if (spec->type == RESPONSE_RELEASE)
        add_real(self, "_duration_ms", "ms", "how long the key had been down",
                 response->duration_ns ? round_to_ms((double)response->duration_ns) : NAN);
    if (spec->type == RESPONSE_HOLD)
        add_hold_cells(self, &record->hold_log, index);
}

/* Rows are replaced, because a commit that reported failure may have reached the disk. */
static void add_response(Study *study, const TrialMetadata *metadata, const TrialRecord *record,
                         int index)
{
    const ResponseSpec *spec = &record->spec->responses[index];
    const Response *response = &record->responses[index];
    bool is_answered = response->is_answered;
    char buffer[RESPONSE_NUMBER_SIZE];
    query_run(study,
              "REPLACE INTO responses VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
              WITH(TRIAL_KEY(metadata), INTEGER(index), TEXT(spec->name),
                   TEXT(response_type_get_name(spec->type)),
                   INTEGER(index == record->spec->main_response),
                   TEXT(response_format_value(spec, response, buffer)), TEXT(spec->target.text),
                   REAL(get_correctness(response_get_outcome(spec, response))),
                   REAL(response_get_error(spec, response)),
                   INTEGER_IF(response->onset_ns, response->onset_ns),
                   INTEGER_IF(is_answered, response->time_ns),
                   TEXT(is_answered ? time_source_get_name(response->source) : NULL),
                   INTEGER_IF(response->duration_ns, response->duration_ns), REAL(response->x),
                   REAL(response->y)));
}

static void add_holds(Study *study, const TrialMetadata *metadata, const TrialRecord *record)
{
    for (int i = 0; i < record->hold_log.count; i++) {
        const ResponseHold *hold = &record->hold_log.holds[i];
        const ResponseSpec *spec = &record->spec->responses[hold->response];
        query_run(study, "REPLACE INTO holds VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                  WITH(TRIAL_KEY(metadata), INTEGER(i), TEXT(spec->name),
                       TEXT(spec->choices[hold->choice].name), INTEGER(hold->start_ns),
                       INTEGER(hold->end_ns), INTEGER(hold->is_truncated)));
    }
}

static void add_frames(Study *study, const TrialMetadata *metadata, const TrialRecord *record)
{
    const char *text = "";
    for (int i = 0; i < record->flip_count; i++) {
        const LoggedFrame *frame = &record->frames[i];
        bool is_new_text = !g_str_equal(frame->text, text);
        text = frame->text;
        if (!frame->input_mask && !is_new_text && !frame->pixel_code)
            continue;
        const FrameInputs *inputs = &frame->inputs;
        bool has_mouse = frame->input_mask & FRAME_INPUT_MOUSE;
        bool has_gaze = frame->input_mask & FRAME_INPUT_GAZE;
        query_run(
            study, "REPLACE INTO frame_inputs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            WITH(TRIAL_KEY(metadata), INTEGER(i), REAL(has_mouse ? inputs->mouse_x : NAN),
                 REAL(has_mouse ? inputs->mouse_y : NAN), REAL(has_gaze ? inputs->gaze_x : NAN),
                 REAL(has_gaze ? inputs->gaze_y : NAN),
                 INTEGER_IF(has_gaze && frame->gaze_ns, record->flips[i].time_ns - frame->gaze_ns),
                 REAL(frame->input_mask & FRAME_INPUT_VALUE ? inputs->value : NAN),
                 TEXT(is_new_text ? text : NULL),
                 INTEGER_IF(frame->pixel_code, frame->pixel_code)));
    }
}

/* Unless the stimulus's target, compared with the response, says the same. */
static void set_trial_target(Study *study, const TrialMetadata *metadata, const TrialRecord *record)
{
    const ResponseSpec *spec = trial_spec_get_main_response(record->spec);
    if (!spec)
        return;
    bool is_compared = !response_is_numeric(spec) && spec->type != RESPONSE_TEXT;
    query_run(study,
              "UPDATE trials SET (trial_target, is_correct) = (ifnull(?3, ''), ?4) "
              "WHERE session_id = ?1 AND trial = ?2 "
              "AND NOT (?5 AND ?3 IS (SELECT target FROM stimuli WHERE id = stimulus_id))",
              WITH(TRIAL_KEY(metadata), TEXT(spec->target.text),
                   REAL(get_correctness(record->outcome)), INTEGER(is_compared)));
}

void response_log_add(Study *study, const TrialMetadata *metadata, const TrialRecord *record)
{
    g_autoptr(json_t) cells = json_object();
    for (int i = 0; i < record->spec->response_count; i++) {
        add_response(study, metadata, record, i);
        CellWriter writer = {.study = study,
                             .session = metadata->session,
                             .cells = cells,
                             .spec = &record->spec->responses[i],
                             .response = &record->responses[i]};
        add_cells(&writer, record, i);
    }
    if (json_object_size(cells)) {
        g_autofree char *text = json_serialize(cells);
        query_run(study,
                  "UPDATE trials SET response_cells = ?3 WHERE session_id = ?1 AND trial = ?2",
                  WITH(TRIAL_KEY(metadata), TEXT(text)));
    }
    set_trial_target(study, metadata, record);
    add_holds(study, metadata, record);
    add_frames(study, metadata, record);
}

void response_log_read_frames(Study *study, StoredTrial *trial)
{
    g_autoptr(Rows) rows =
        query(study,
              "SELECT flip, mouse_x, mouse_y, gaze_x, gaze_y, value, text, pixel_code "
              "FROM frame_inputs WHERE session_id = ? AND trial = ? "
              "AND flip BETWEEN 0 AND ? - 1",
              WITH(TRIAL_KEY(&trial->metadata), INTEGER(trial->flip_count)));
    while (query_next(study, rows)) {
        StoredFlip *flip = &trial->flips[sqlite3_column_int(rows, 0)];
        flip->inputs = (FrameInputs){.mouse_x = sqlite3_column_double(rows, 1),
                                     .mouse_y = sqlite3_column_double(rows, 2),
                                     .gaze_x = sqlite3_column_double(rows, 3),
                                     .gaze_y = sqlite3_column_double(rows, 4),
                                     .value = sqlite3_column_double(rows, 5)};
        flip->text = g_intern_string(query_text(rows, 6));
        flip->pixel_code = (uint32_t)sqlite3_column_int(rows, 7);
    }
    const char *text = "";
    for (StoredFlip *flip = trial->flips; flip < trial->flips + trial->flip_count; flip++) {
        text = flip->text ? flip->text : text;
        flip->text = text;
    }
}
