#include "analysis/default_analyses.h"

#include "analysis/factors.h"
#include "analysis/measures/dprime.h"
#include "analysis/selection.h"

enum {
    MAX_DESIGN_FIELDS = 3,
    MAX_CROSSED_CONDITIONS = 24,
    MIN_TRIALS_PER_VALUE = 4, /* for each observer, on average */
    MIN_CLASSIFICATION_TRIALS = 200,
};

typedef struct {
    const char *name;
    unsigned value_count;
    bool is_numeric;
} DesignField;

typedef struct {
    const AnalysisInput *input;
    AnalysisList *list;
    TrialList *trials; /* the valid ones */
    unsigned observer_count;
    bool separates_sessions;
    DesignField fields[MAX_DESIGN_FIELDS];
    int field_count;
} Chooser;

static void append_columns_key(GString *key, const TrialRow *trial, const void *columns)
{
    for (const char *const *column = columns; *column; column++) {
        const char *text = trial_row_get_text(trial, *column);
        g_string_append_printf(key, "%s\n", text ? text : "");
    }
}

/* `second` may be NULL. */
static unsigned count_combinations(const TrialList *trials, const char *first, const char *second)
{
    const char *const columns[] = {first, second, NULL};
    g_autoptr(GPtrArray) groups =
        trial_list_group(trials, append_columns_key, (const void *)columns);
    return groups->len;
}

/* Whether each of the two columns follows from the other, as a side and its position do. */
static bool are_equivalent(const TrialList *trials, const char *first, const char *second)
{
    unsigned count = count_combinations(trials, first, second);
    return count == count_combinations(trials, first, NULL) &&
           count == count_combinations(trials, second, NULL);
}

static bool is_redundant(const Chooser *self, const char *field)
{
    static const char *const bookkeeping[] = {
        "block", "first_trial", "trial_number", "observer_number", "target_text", "weight", NULL};
    if (g_strv_contains(bookkeeping, field) || g_str_has_prefix(field, "key_") ||
        strstr(field, "_shown_"))
        return true;
    for (int i = 0; i < self->field_count; i++)
        if (are_equivalent(self->trials, field, self->fields[i].name))
            return true;
    return are_equivalent(self->trials, field, "target") ||
           (self->separates_sessions && are_equivalent(self->trials, field, "session_name"));
}

static void find_design_fields(Chooser *self)
{
    const char *const *fields = trial_table_get_fields(trial_list_get(self->trials, 0)->table);
    for (; *fields && self->field_count < MAX_DESIGN_FIELDS; fields++) {
        g_autoptr(GPtrArray) groups = trial_list_group_by_column(self->trials, *fields);
        if (groups->len < 2 || groups->len > FACTOR_MAX_NUMERIC_VALUES ||
            self->trials->len < MIN_TRIALS_PER_VALUE * groups->len * self->observer_count ||
            is_redundant(self, *fields))
            continue;
        /* Words sort after numbers. */
        const char *last =
            trial_row_get_text(trial_list_get(groups->pdata[groups->len - 1], 0), *fields);
        self->fields[self->field_count++] =
            (DesignField){.name = *fields,
                          .value_count = groups->len,
                          .is_numeric = !isnan(selection_parse_number(last))};
    }
}

/* `fields` end with NULL. */
static void add_analysis(const Chooser *self, AnalysisSpec spec, const char *const *fields)
{
    int count = (int)g_strv_length((char **)spec.by);
    for (; *fields && count < ANALYSIS_MAX_FIELDS - 1; fields++)
        spec.by[count++] = *fields;
    spec.by[count] = self->separates_sessions ? SESSIONS_FIELD : NULL;
    spec.has_by = true;
    g_array_append_val(self->list->specs, spec);
}

/* By all the design's fields at once or, if that would be too fine, by each. */
static void add_by_design(const Chooser *self, AnalysisSpec spec)
{
    const char *names[MAX_DESIGN_FIELDS + 1] = {};
    unsigned count = 0, condition_count = 1;
    for (const DesignField *field = self->fields; field < self->fields + self->field_count; field++)
        if (g_strcmp0(field->name, spec.level) != 0) {
            names[count++] = field->name;
            condition_count *= field->value_count;
        }
    bool is_crossed =
        count < 2 || (count == 2 && condition_count <= MAX_CROSSED_CONDITIONS &&
                      condition_count == count_combinations(self->trials, names[0], names[1]));
    for (unsigned i = 0; i < count && !is_crossed; i++)
        add_analysis(self, spec, (const char *const[]){names[i], NULL});
    if (is_crossed)
        add_analysis(self, spec, names);
}

static bool has_track(const TrialRow *trial)
{
    return trial->track != NULL;
}

static void add_psychometric(const Chooser *self, AnalysisMeasure measure)
{
    if (trial_list_contains(self->trials, has_track))
        add_analysis(self, (AnalysisSpec){.measure = measure},
                     trial_list_get(self->trials, self->trials->len - 1)->design->tracks_by);
    else
        add_by_design(self, (AnalysisSpec){.measure = measure, .level = "level"});
}

/* The numeric field with the most values, if those are enough for a function; or NULL. */
static const char *find_level_field(const Chooser *self)
{
    DesignField best = {.value_count = 3};
    for (int i = 0; i < self->field_count; i++)
        if (self->fields[i].is_numeric && self->fields[i].value_count > best.value_count)
            best = self->fields[i];
    return best.name;
}

static bool seeks_pse(const TrialRow *trial)
{
    return trial_row_get_procedure(trial).pse_response != NULL;
}

/* Whether the field runs through 0 and decides the target, as a tilt to either side does. Accuracy
 * then has no threshold, but the choice has a PSE. */
static bool is_signed_cue(const Chooser *self, const char *field)
{
    double min = NAN, max = NAN;
    for (unsigned i = 0; field && i < self->trials->len; i++) {
        double value =
            selection_parse_number(trial_row_get_text(trial_list_get(self->trials, i), field));
        min = fmin(min, value);
        max = fmax(max, value);
    }
    /* At 0 either target may stand. */
    return min < 0 && max > 0 &&
           count_combinations(self->trials, field, "target") <=
               count_combinations(self->trials, field, NULL) + 1;
}

static void add_scored_choice(const Chooser *self)
{
    if (trial_list_contains(self->trials, trial_row_has_level)) {
        add_psychometric(self, ANALYSIS_THRESHOLD);
        return;
    }
    add_by_design(self, (AnalysisSpec){.measure = ANALYSIS_ACCURACY});
    add_by_design(self, (AnalysisSpec){.measure = ANALYSIS_RT});
    if (dprime_find_signal(self->trials))
        add_by_design(self, (AnalysisSpec){.measure = ANALYSIS_DPRIME});
}

static void add_main_choice(const Chooser *self)
{
    g_autoptr(GPtrArray) by_response = trial_list_group_by_response(self->trials);
    bool is_binary = by_response->len == 2,
         is_scored = trial_list_contains(self->trials, trial_row_is_scored);
    bool has_level = trial_list_contains(self->trials, trial_row_has_level);
    const char *level = has_level ? "level" : find_level_field(self);
    bool has_pse = is_binary && level && (!is_scored || is_signed_cue(self, level));
    if (trial_list_contains(self->trials, seeks_pse) || (has_pse && has_level))
        add_psychometric(self, ANALYSIS_PSE);
    else if (has_pse)
        add_by_design(self, (AnalysisSpec){.measure = ANALYSIS_PSE, .level = level});
    else if (is_scored)
        add_scored_choice(self);
    else
        add_by_design(self,
                      (AnalysisSpec){.measure = is_binary ? ANALYSIS_PROPORTION : ANALYSIS_RT});
    if (is_binary && self->input->outline->has_noise &&
        self->trials->len >= MIN_CLASSIFICATION_TRIALS * self->observer_count)
        add_analysis(self, (AnalysisSpec){.measure = ANALYSIS_CLASSIFICATION_IMAGE},
                     (const char *const[]){NULL});
}

static void add_response(const Chooser *self, const ResponseOutline *response)
{
    const ProtocolOutline *outline = self->input->outline;
    AnalysisSpec spec = {.response = response->name};
    if (response->kind == GIVES_NUMBER) {
        spec.measure = ANALYSIS_SETTING;
    } else if (response->kind == GIVES_HOLDS) {
        spec.measure = ANALYSIS_DURATION;
        spec.by[0] = response->choices->len > 1 ? response->name : NULL;
    } else if (response == protocol_outline_get_main_response(outline)) {
        add_main_choice(self);
        return;
    } else {
        spec.measure = ANALYSIS_ACCURACY;
    }
    add_by_design(self, spec);
}

AnalysisList *default_analyses_choose(const AnalysisInput *input, Pooling pooling)
{
    g_autoptr(TrialList) valid = trial_list_filter(input->trials, trial_row_is_valid);
    g_autoptr(GPtrArray) by_observer = trial_list_group_by_column(valid, "observer");
    Chooser chooser = {.input = input,
                       .list = analysis_list_new(),
                       .trials = valid,
                       .observer_count = by_observer->len,
                       .separates_sessions =
                           !pooling.sessions && pooling_has_several_entries(valid)};
    if (valid->len == 0)
        return chooser.list;
    find_design_fields(&chooser);
    const GArray *responses = input->outline->responses;
    for (unsigned i = 0; i < responses->len; i++)
        add_response(&chooser, &g_array_index(responses, ResponseOutline, i));
    if (!trial_list_contains(valid, trial_row_has_usable_answer))
        add_by_design(&chooser, (AnalysisSpec){.measure = ANALYSIS_TIMING});
    return chooser.list;
}
