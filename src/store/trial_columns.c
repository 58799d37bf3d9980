#include "store/trial_columns.h"

#include <glib.h>

/* A resumed simulation continues on the same clock. */
#define SITTING_NUMBER_SQL                                                                         \
    "iif(o.kind = 'simulated', 1, (SELECT count(*) FROM runs WHERE session_id = s.id AND id <= "   \
    "r.id))"

/* The latest exclusion or inclusion that covers the trial holds. */
#define EXCLUSION_REASON_SQL                                                                       \
    "(SELECT iif(n.kind = 'exclude', n.text, NULL) FROM notes AS n "                               \
    "WHERE n.observer_id = s.observer_id AND n.kind != 'note' AND ifnull(n.session_id, s.id) = "   \
    "s.id "                                                                                        \
    "AND t.trial BETWEEN n.first_trial AND n.last_trial ORDER BY n.sequence DESC, n.id DESC)"

const LogColumn TRIAL_COLUMNS[] = {
    {.name = "observer",
     .type = LOG_COLUMN_TEXT,
     .meaning = "The observer's code",
     .scope = LOG_SCOPE_SITTING,
     .sql = "o.code"},
    {.name = "session",
     .type = LOG_COLUMN_INTEGER,
     .meaning = "The session's number, from 1 for each observer and protocol",
     .scope = LOG_SCOPE_SITTING,
     .sql = "s.number"},
    {.name = "trial",
     .type = LOG_COLUMN_INTEGER,
     .meaning = "The trial's number within the session, from 1, counting void trials",
     .scope = LOG_SCOPE_TRIAL,
     .sql = "t.trial"},
    {.name = "stimulus",
     .type = LOG_COLUMN_TEXT,
     .meaning = "SHA-256 of the stimulus's pixels; empty for a condition",
     .scope = LOG_SCOPE_STIMULUS,
     .sql = "i.hash"},
    {.name = "target",
     .type = LOG_COLUMN_TEXT,
     .meaning = "The correct response: 'none' if withholding is correct, empty if there is no "
                "correct response",
     .scope = LOG_SCOPE_STIMULUS,
     .sql = "m.target",
     .view_sql = "nullif(ifnull(t.trial_target, m.target), '')"},
    {.name = "response",
     .type = LOG_COLUMN_TEXT,
     .meaning = "The main response: 'none' if it was correctly withheld, empty if there was none",
     .scope = LOG_SCOPE_TRIAL,
     .sql = "t.response"},
    {.name = "correct",
     .type = LOG_COLUMN_FLAG,
     .meaning = "Whether the response matches the target; empty if either is missing",
     .scope = LOG_SCOPE_DERIVED,
     .sql = TRIAL_CORRECT_SQL},
    {.name = "rt_ms",
     .type = LOG_COLUMN_REAL,
     .unit = "ms",
     .meaning = "The time from the stimulus onset to the main response",
     .scope = LOG_SCOPE_TRIAL,
     .sql = "((t.response_ns - t.onset_ns + 500) / 1000) / 1e3"},
    {.name = "onset_ns",
     .type = LOG_COLUMN_INTEGER,
     .unit = "ns",
     .meaning =
         "The stimulus onset, when the scan reached its centre, on the sitting's monotonic clock",
     .scope = LOG_SCOPE_TRIAL,
     .sql = "t.onset_ns"},
    {.name = "stimulus_frames",
     .type = LOG_COLUMN_INTEGER,
     .meaning = "Refreshes for which the stimulus was shown, as measured",
     .scope = LOG_SCOPE_TRIAL,
     .sql = "t.stimulus_frames"},
    {.name = "valid",
     .type = LOG_COLUMN_FLAG,
     .meaning = "Whether the trial was shown as specified",
     .scope = LOG_SCOPE_TRIAL,
     .sql = "t.void_reason IS NULL"},
    {.name = "timed_out",
     .type = LOG_COLUMN_FLAG,
     .meaning = "Whether no response came in time; leave these trials out of accuracies",
     .scope = LOG_SCOPE_TRIAL,
     .sql = "t.timed_out"},
    {.name = "practice",
     .type = LOG_COLUMN_FLAG,
     .meaning = "Whether the session is a practice session",
     .scope = LOG_SCOPE_SITTING,
     .sql = "s.practice"},
    {.name = "simulated",
     .type = LOG_COLUMN_FLAG,
     .meaning = "Whether the observer is simulated",
     .scope = LOG_SCOPE_SITTING,
     .sql = "o.kind = 'simulated'"},
    {.name = "demo",
     .type = LOG_COLUMN_FLAG,
     .meaning = "Whether the trial is from the demo",
     .scope = LOG_SCOPE_SITTING,
     .sql = "o.kind = 'demo'"},
    {.name = "void_reason",
     .type = LOG_COLUMN_TEXT,
     .meaning = "Why the trial is not valid",
     .scope = LOG_SCOPE_TRIAL,
     .sql = "t.void_reason"},
    {.name = "protocol",
     .type = LOG_COLUMN_TEXT,
     .meaning = "The protocol's name",
     .scope = LOG_SCOPE_SITTING,
     .sql = "s.protocol"},
    {.name = "session_name",
     .type = LOG_COLUMN_TEXT,
     .meaning = "The session's name in the protocol",
     .scope = LOG_SCOPE_SITTING,
     .sql = "s.name"},
    {.name = "slot",
     .type = LOG_COLUMN_INTEGER,
     .meaning = "The trial's index in the plan; a void trial and its repeat have the same slot",
     .scope = LOG_SCOPE_TRIAL,
     .sql = "t.slot"},
    {.name = "stimulus_ms",
     .type = LOG_COLUMN_REAL,
     .unit = "ms",
     .meaning = "How long the stimulus was shown, as measured",
     .scope = LOG_SCOPE_TRIAL,
     .sql = "((t.stimulus_ns + 500) / 1000) / 1e3"},
    {.name = "overrun_frames",
     .type = LOG_COLUMN_INTEGER,
     .meaning = "Refreshes by which the first phase was longer than planned",
     .scope = LOG_SCOPE_TRIAL,
     .sql = "t.overrun_frames"},
    {.name = "stimulus_set",
     .type = LOG_COLUMN_TEXT,
     .meaning = "The set of the stimulus or condition",
     .scope = LOG_SCOPE_STIMULUS,
     .sql = "g.name"},
    {.name = "stimulus_file",
     .type = LOG_COLUMN_TEXT,
     .meaning = "The name of the stimulus or condition in its set",
     .scope = LOG_SCOPE_STIMULUS,
     .sql = "m.file"},
    {.name = "random_images",
     .type = LOG_COLUMN_TEXT,
     .meaning = "SHA-256 of each image drawn at random, in the order of the items' names",
     .scope = LOG_SCOPE_TRIAL,
     .sql = "t.random_images"},
    {.name = "flip_clock",
     .type = LOG_COLUMN_TEXT,
     .meaning = "The source of the flips' times",
     .scope = LOG_SCOPE_SITTING,
     .sql = "json_extract(r.display, '$.flip_clock')"},
    {.name = "key_clock",
     .type = LOG_COLUMN_TEXT,
     .meaning = "The source of the response's time",
     .scope = LOG_SCOPE_TRIAL,
     .sql = "t.key_clock"},
    {.name = "calibration",
     .type = LOG_COLUMN_INTEGER,
     .meaning = "The calibration's number; empty if a gamma of 2.2 was assumed",
     .scope = LOG_SCOPE_SITTING,
     .sql = "r.calibration_id"},
    {.name = "overrides",
     .type = LOG_COLUMN_TEXT,
     .meaning = "Checks that were overridden in that sitting",
     .scope = LOG_SCOPE_SITTING,
     .sql = "r.overrides"},
    {.name = "protocol_version",
     .type = LOG_COLUMN_INTEGER,
     .meaning = "The version of the protocol's text, from 1",
     .scope = LOG_SCOPE_SITTING,
     .sql = "v.version"},
    {.name = "sitting",
     .type = LOG_COLUMN_INTEGER,
     .meaning = "The sitting's number within the session, from 1; each resume starts a new one",
     .scope = LOG_SCOPE_SITTING,
     .sql = SITTING_NUMBER_SQL},
    {.name = "level",
     .type = LOG_COLUMN_AS_GIVEN,
     .meaning = "The level that the procedure set, or else the field 'level'",
     .scope = LOG_SCOPE_DERIVED,
     .sql = "coalesce(t.level, json_extract(t.variables, '$.level'), json_extract(m.fields, "
            "'$.level'))"},
    {.name = "level_track",
     .type = LOG_COLUMN_TEXT,
     .meaning = "The track of the procedure that set the level",
     .scope = LOG_SCOPE_TRIAL,
     .sql = "t.track"},
    {.name = "jittered_frames",
     .type = LOG_COLUMN_TEXT,
     .meaning = "Refreshes planned for each jittered phase, separated by spaces",
     .scope = LOG_SCOPE_TRIAL,
     .sql = "t.jittered_frames"},
    {.name = "excluded",
     .type = LOG_COLUMN_FLAG,
     .meaning = "Whether the experimenter has excluded the trial",
     .scope = LOG_SCOPE_DERIVED,
     .sql = EXCLUSION_REASON_SQL " IS NOT NULL"},
    {.name = "exclusion_reason",
     .type = LOG_COLUMN_TEXT,
     .meaning = "The reason given for the exclusion",
     .scope = LOG_SCOPE_TRIAL,
     .sql = EXCLUSION_REASON_SQL},
    {.name = "date",
     .type = LOG_COLUMN_TEXT,
     .meaning = "The day on which the sitting began, in UTC, as YYYY-MM-DD",
     .scope = LOG_SCOPE_SITTING,
     .sql = "substr(r.started, 1, 10)",
     .yields_name = true},
    {.name = "stimulus_seed",
     .type = LOG_COLUMN_TEXT,
     .meaning = "The seed of everything random in the stimulus; a double pass reuses it. "
                "Read it as text: a double cannot hold it",
     .scope = LOG_SCOPE_TRIAL,
     .sql = "CAST(ifnull(t.stimulus_seed, t.seed) AS TEXT)",
     .yields_name = true},
};

const size_t TRIAL_COLUMN_COUNT = G_N_ELEMENTS(TRIAL_COLUMNS);

static const char *const TYPE_NAMES[] = {[LOG_COLUMN_TEXT] = "text",
                                         [LOG_COLUMN_INTEGER] = "integer",
                                         [LOG_COLUMN_REAL] = "real",
                                         [LOG_COLUMN_FLAG] = "flag",
                                         [LOG_COLUMN_AS_GIVEN] = "as-given"};

const char *log_column_type_get_name(LogColumnType type)
{
    return TYPE_NAMES[type];
}

LogColumnType log_column_type_parse(const char *name)
{
    LogColumnType type = 0;
    while (type < LOG_COLUMN_AS_GIVEN && g_strcmp0(TYPE_NAMES[type], name) != 0)
        type++;
    return type;
}

const char *trial_columns_describe_variable(const char *name)
{
    static const struct {
        const char *pattern, *meaning;
    } columns[] = {
        {"block", "The block's position in the session, from 1"},
        {"first_trial", "Whether no trial was valid since the sitting, block or last break began"},
        {"trial_number", "The number of valid trials before this one, plus 1"},
        {"observer_number", "The observer's number, which selects the counterbalanced orders"},
        {"target_text", "The target as it was typed"},
        {"element_seed", "The seed of the random arrays and sequences"},
        {"*_shown_ms", "The duration of that phase in ms, after rounding to whole refreshes"},
        {"*_shown_*", "That setting of the item or phase, after rounding"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        if (g_pattern_match_simple(columns[i].pattern, name))
            return columns[i].meaning;
    return "A variable of the protocol or of an array, an array's positions, or a response's key, "
           "as used in this trial";
}

int trial_columns_find(const char *name)
{
    size_t index = 0;
    while (index < TRIAL_COLUMN_COUNT && !g_str_equal(TRIAL_COLUMNS[index].name, name))
        index++;
    g_assert(index < TRIAL_COLUMN_COUNT);
    return (int)index;
}

char *trial_columns_build_view_sql(void)
{
    GString *sql = g_string_new("CREATE VIEW trial_log AS SELECT\n");
    for (size_t i = 0; i < TRIAL_COLUMN_COUNT; i++) {
        const LogColumn *column = &TRIAL_COLUMNS[i];
        g_string_append_printf(sql, "    %s AS %s,\n",
                               column->view_sql ? column->view_sql : column->sql, column->name);
    }
    g_string_append(
        sql, "    iif(t.variables IS NULL, m.fields, json_patch(m.fields, t.variables)) AS fields\n"
             "FROM " TRIAL_COLUMNS_SITTING_TABLES
             "CROSS JOIN trials AS t ON t.session_id = s.id AND t.run_id = r.id "
             "JOIN stimuli AS m ON m.id = t.stimulus_id " TRIAL_COLUMNS_STIMULUS_JOINS);
    return g_string_free(sql, false);
}
