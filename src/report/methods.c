#include "report/methods.h"

#include "base/json.h"
#include "base/plural.h"
#include "protocol/schedule.h"
#include "report/stimulus_description.h"
#include "store/calibrations.h"
#include "study/stored_protocol.h"

/* Different texts, each with the names of whatever it describes, in the order of their first use.
 */
typedef struct {
    GPtrArray *texts;
    GPtrArray *subjects; /* of each text, a GPtrArray of borrowed names */
} Descriptions;

static Descriptions create_descriptions(void)
{
    return (Descriptions){
        .texts = g_ptr_array_new_with_free_func(g_free),
        .subjects = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
    };
}

static void clear_descriptions(Descriptions *descriptions)
{
    g_ptr_array_unref(descriptions->texts);
    g_ptr_array_unref(descriptions->subjects);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Descriptions, clear_descriptions)

static void add_description(Descriptions *descriptions, const char *text, const char *subject)
{
    unsigned index = descriptions->texts->len;
    if (!g_ptr_array_find_with_equal_func(descriptions->texts, text, g_str_equal, &index)) {
        g_ptr_array_add(descriptions->texts, g_strdup(text));
        g_ptr_array_add(descriptions->subjects, g_ptr_array_new());
    }
    GPtrArray *subjects = descriptions->subjects->pdata[index];
    if (!g_ptr_array_find_with_equal_func(subjects, subject, g_str_equal, NULL))
        g_ptr_array_add(subjects, (char *)subject);
}

/* A text that does not hold for all is introduced by the preposition and its names. */
static void append_descriptions(GString *paragraph, const Descriptions *descriptions,
                                const char *preposition)
{
    for (unsigned i = 0; i < descriptions->texts->len; i++) {
        const GPtrArray *subjects = descriptions->subjects->pdata[i];
        if (descriptions->texts->len > 1) {
            g_string_append_printf(paragraph, " %s", preposition);
            for (unsigned j = 0; j < subjects->len; j++)
                g_string_append_printf(paragraph, " %s%c", (const char *)subjects->pdata[j],
                                       j + 1 < subjects->len ? ',' : ':');
        }
        g_string_append(paragraph, descriptions->texts->pdata[i]);
    }
}

static void describe_calibration(GString *text, Study *study, int64_t id)
{
    if (id == 0) {
        g_string_append(text, " It was not calibrated; a gamma of 2.2 was assumed.");
        return;
    }
    g_autoptr(Calibration) calibration = calibrations_load(study, id, NULL);
    if (calibration && calibration->provenance.synthetic) {
        g_string_append(text, " Its calibration was synthetic; no monitor was measured.");
        return;
    }
    g_string_append(text, " Its luminance was linearised from photometer readings");
    if (calibration)
        g_string_append_printf(text, ", and ran from %.3g to %.3g cd/m²", calibration->min_cd_m2,
                               calibration->max_cd_m2);
    g_string_append_c(text, '.');
    if (calibration && calibration->color)
        g_string_append_printf(
            text,
            " Each gun was measured, and cone excitations were %s, for the 2° fundamentals of "
            "Stockman and Sharpe (2000); DKL units follow Brainard (1996).",
            calibration->color->colorimetry.source == COLORIMETRY_SPECTRAL
                ? "computed from its spectrum"
                : "estimated from XYZ");
}

/* At the center; NAN if the geometry is unknown. */
static double compute_degrees_per_px(const RunDisplay *display)
{
    double pixel_mm = display->width_mm / display->width_px;
    return display->distance_mm > 0 && pixel_mm > 0
               ? atan(pixel_mm / display->distance_mm) * 180 / M_PI
               : NAN;
}

static void describe_display(GString *text, Study *study, const SessionInfo *session)
{
    const RunDisplay *display = &session->display;
    g_string_append_printf(text, " The display (%s) had %d × %d pixels of %d bits at %.1f Hz",
                           display->monitor, display->width_px, display->height_px, display->bits,
                           1e9 / (double)display->period_ns);
    if (!isnan(compute_degrees_per_px(display)))
        g_string_append_printf(
            text, ", and was seen from %.0f cm, where a central pixel subtends %.2f arcmin",
            display->distance_mm / 10, 60 * compute_degrees_per_px(display));
    g_string_append_c(text, '.');
    describe_calibration(text, study, session->calibration);
}

/* The schedule has a row for each phase whose duration is the same for all conditions. */
static void describe_phases(GString *text, const TrialKind *trial, const json_t *schedule,
                            const TrialList *trials)
{
    g_string_append(text, " A trial had these phases:");
    size_t row = 0;
    for (int i = 0; i < trial->phase_count; i++) {
        const PhaseSpec *phase = &trial->phases[i];
        const json_t *timing =
            phase_has_constant_duration(phase) ? json_array_get(schedule, row++) : NULL;
        double duration_ms = json_get_number(timing, "ms");
        g_string_append_printf(text, "%s %s ", i ? "," : "", phase->name);
        g_string_append_c(text, '(');
        if (phase->until_response || phase->is_unlimited)
            g_string_append_printf(text, "until %s%s",
                                   phase->until_response ? "the answer" : "fixation",
                                   phase->is_unlimited ? "" : ", up to ");
        if (timing && phase->is_jittered)
            g_string_append_printf(text, "%.0f to %.0f ms", duration_ms,
                                   json_get_number(timing, "most_ms"));
        else if (timing)
            g_string_append_printf(text, "%.0f ms", duration_ms);
        else if (!phase->is_unlimited)
            stimulus_description_append_duration(text, trials, i);
        g_string_append_c(text, ')');
    }
    g_string_append_c(text, '.');
}

static void describe_procedures(GString *text, const SessionSpec *spec)
{
    for (int i = 0; i < spec->procedure_count; i++) {
        const Procedure *procedure = &spec->procedures[i];
        g_string_append(text, i == 0 ? " Levels were set by " : ", interleaved with ");
        if (procedure->method == METHOD_STAIRCASE)
            g_string_append_printf(text, "a %d-down, %d-up staircase (Levitt, 1971)",
                                   procedure->down, procedure->up);
        else if (procedure->method == METHOD_QUEST)
            g_string_append(text, "QUEST+ (Watson, 2017)");
        else
            g_string_append(text, "the method of constant stimuli");
        g_string_append_printf(text, " between %g and %g", procedure->min_level,
                               procedure->max_level);
    }
    if (spec->procedure_count > 0)
        g_string_append_c(text, '.');
    if (spec->external.argv)
        g_string_append(text, " An external program chose each trial.");
}

static void describe_task(GString *text, const Protocol *protocol, const ProtocolOutline *outline,
                          bool is_dithered)
{
    bool has_feedback = protocol->feedback[OUTCOME_CORRECT].item_count > 0 ||
                        protocol->feedback[OUTCOME_WRONG].item_count > 0;
    stimulus_description_append_responses(text, outline);
    if (outline->responses->len > 0)
        g_string_append_printf(text, " They got %sfeedback on their accuracy.",
                               has_feedback ? "" : "no ");
    if (is_dithered)
        g_string_append(text, " Noisy-bit dithering (Allard and Faubert, 2008) was used.");
}

static void describe_counts(GString *text, const TrialList *trials)
{
    int total = 0, void_count = 0, excluded_count = 0, timeout_count = 0;
    for (unsigned i = 0; i < trials->len; i++) {
        const TrialRow *trial = trial_list_get(trials, i);
        if (trial->practice)
            continue;
        total++;
        if (!trial->valid)
            void_count++;
        else if (trial->excluded)
            excluded_count++;
        else if (trial_row_lacks_answer(trial))
            timeout_count++;
    }
    g_string_append_printf(text,
                           " Every refresh was logged. Of %d trial%s outside practice, %d %s not "
                           "shown as specified, %d %s excluded by the experimenter, and %d had no "
                           "answer in time, which left %d.",
                           total, plural_suffix(total), void_count,
                           plural_select(void_count, "was", "were"), excluded_count,
                           plural_select(excluded_count, "was", "were"), timeout_count,
                           total - void_count - excluded_count - timeout_count);
}

static const SessionInfo *find_stored_session(const GPtrArray *sessions, const TrialRow *trial)
{
    for (unsigned i = 0; i < sessions->len; i++) {
        const SessionInfo *session = sessions->pdata[i];
        if (session->number == trial->session && g_str_equal(session->observer, trial->observer) &&
            g_str_equal(session->protocol, trial->protocol))
            return session;
    }
    return NULL;
}

static void append_session_key(GString *key, const TrialRow *trial,
                               [[maybe_unused]] const void *context)
{
    g_string_append_printf(key, "%s\n%d", trial->observer, trial->session);
}

static bool is_outside_practice(const TrialRow *trial)
{
    return !trial->practice;
}

/* The trials whose entry of `sessions` is that of `trial`. */
static TrialList *select_entry(const TrialList *trials, const TrialRow *trial)
{
    TrialList *selection = g_ptr_array_new();
    for (unsigned i = 0; i < trials->len; i++)
        if (trial_list_get(trials, i)->design == trial->design)
            g_ptr_array_add(selection, trials->pdata[i]);
    return selection;
}

/* Describes the displays and the trials of every session, each different one once. `protocol` is
 * NULL if the stored text is no longer valid. */
static void describe_sessions(GString *paragraph, const Report *report, const GPtrArray *sessions,
                              const TrialList *trials, const Protocol *protocol)
{
    g_auto(Descriptions) displays = create_descriptions();
    g_auto(Descriptions) designs = create_descriptions();
    g_autoptr(GPtrArray) by_session = trial_list_group(trials, append_session_key, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GHashTable) described = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool is_dithered = true;
    for (unsigned i = 0; i < by_session->len; i++) {
        const TrialRow *first = trial_list_get(by_session->pdata[i], 0);
        const SessionInfo *session = find_stored_session(sessions, first);
        if (!session || session->display.width_px == 0)
            continue;
        describe_display(g_string_truncate(text, 0), report->study, session);
        add_description(&displays, text->str, first->observer);
        if (!protocol)
            continue;
        /* Formats 1 and 2 dithered only on request. */
        is_dithered &= protocol->dither && (protocol->is_dither_explicit || session->format >= 3);
        /* Every demo is its protocol's one session. */
        const SessionSpec *spec = protocol_get_session(
            protocol, MIN(session->number, protocol->session_count), session->observer_number);
        /* Most sessions repeat another's design, and describing one reads all the trials. */
        g_autofree char *schedule = json_serialize(session->schedule);
        if (!g_hash_table_add(described,
                              g_strdup_printf("%p %p %s", (const void *)first->design,
                                              (const void *)spec, schedule ? schedule : "")))
            continue;
        g_autoptr(TrialList) entry_trials = select_entry(trials, first);
        describe_phases(g_string_truncate(text, 0), spec->trial, session->schedule, entry_trials);
        describe_procedures(text, spec);
        add_description(&designs, text->str, first->design->name);
    }
    append_descriptions(paragraph, &displays, "For");
    if (protocol)
        describe_task(paragraph, protocol, trial_list_get(trials, 0)->design->outline, is_dithered);
    append_descriptions(paragraph, &designs, "In");
}

/* NAN unless it is known, and the same in all the sessions. */
static double find_degrees_per_px(const GPtrArray *sessions, const TrialList *trials)
{
    g_autoptr(GPtrArray) by_session = trial_list_group(trials, append_session_key, NULL);
    double common = NAN;
    for (unsigned i = 0; i < by_session->len; i++) {
        const SessionInfo *session =
            find_stored_session(sessions, trial_list_get(by_session->pdata[i], 0));
        double degrees = session ? compute_degrees_per_px(&session->display) : NAN;
        if (i > 0 && degrees != common)
            return NAN;
        common = degrees;
    }
    return common;
}

static void add_paragraph(const Report *report, const GPtrArray *sessions, const TrialList *trials)
{
    const TrialRow *first = trial_list_get(trials, 0);
    const SessionInfo *session = find_stored_session(sessions, first);
    const SessionSpec *spec = NULL;
    g_autoptr(Protocol) protocol = session ? stored_protocol_parse(session, &spec, NULL) : NULL;
    g_autoptr(GPtrArray) observers = trial_list_group_by_column(trials, "observer");
    g_autofree char *name = report_format_protocol(report, first);

    g_autoptr(GString) paragraph = g_string_new(NULL);
    g_string_printf(paragraph, "%u %sobserver%s took part in %s, which was run with Tachisto.",
                    observers->len, first->simulated ? "simulated " : "",
                    plural_suffix(observers->len), name);
    if (protocol)
        g_string_append_printf(paragraph, " It has %d session%s.", protocol->session_count,
                               plural_suffix(protocol->session_count));
    g_autoptr(TrialList) main_trials = trial_list_filter(trials, is_outside_practice);
    describe_sessions(paragraph, report, sessions, main_trials->len ? main_trials : trials,
                      protocol);
    describe_counts(paragraph, trials);
    html_add_text(report->document, HTML_PARAGRAPH, "%s", paragraph->str);
    const TrialList *described = main_trials->len ? main_trials : trials;
    stimulus_description_append_items(g_string_truncate(paragraph, 0), described,
                                      find_degrees_per_px(sessions, described));
    html_add_text(report->document, HTML_PARAGRAPH, "%s", paragraph->str);
}

void report_add_methods(const Report *report)
{
    if (report->trials->len == 0)
        return;
    html_add_text(report->document, HTML_HEADING, "A draft of the methods");
    const char *only_code = report->observer_count == 1 ? report->observers[0].code : NULL;
    g_autoptr(GPtrArray) sessions = session_log_load(report->study, only_code);
    /* Each version has its own methods, even where their trials are pooled. */
    Report unpooled = *report;
    unpooled.pooling = (Pooling){};
    g_autoptr(GPtrArray) versions = report_group_by_version(&unpooled, report->trials);
    for (unsigned i = 0; i < versions->len; i++)
        add_paragraph(&unpooled, sessions, versions->pdata[i]);
}
