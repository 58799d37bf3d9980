#include "observer/trial_selection.h"

#include "base/log.h"
#include "base/plural.h"
#include "formats/cell.h"
#include "observer/optimized_stimuli.h"
#include "observer/response_tally.h"
#include "store/names.h"

#include <string.h>

static constexpr char DEFAULT_TASK_KEY[] = "default"; /* other keys end in a digit or a newline */

typedef struct {
    const TrialCriteria *criteria;
    TrialSelection *selection;
    GHashTable *folded_names; /* a cache, by the address of a cell's text */
} Selector;

/* Sets `error` to the trial's source location and the message. Returns false. */
G_GNUC_PRINTF(4, 5)
static bool reject_trial(const Selector *selector, const TrialRow *trial, GError **error,
                         const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (selector->criteria->log_path)
        return fail(error, "%s:%d: %s", selector->criteria->log_path, trial->line, message);
    return fail(error, "protocol '%s', session %d, trial %d: %s", trial->protocol, trial->session,
                trial->trial, message);
}

/* `name` must outlive the selector. Gives "" for NULL. */
static const char *get_folded_name(const Selector *selector, const char *name)
{
    if (!name)
        return "";
    char *folded = g_hash_table_lookup(selector->folded_names, name);
    if (!folded) {
        folded = name_fold(name);
        g_hash_table_insert(selector->folded_names, (char *)name, folded);
    }
    return folded;
}

static bool is_same_name(const Selector *selector, const char *first, const char *second)
{
    return g_str_equal(get_folded_name(selector, first), get_folded_name(selector, second));
}

/* Keeps the trials of the requested observer and protocol. */
static TrialList *apply_filters(const Selector *selector, const TrialList *trials, GError **error)
{
    const TrialCriteria *criteria = selector->criteria;
    int *omitted_counts = selector->selection->omitted_counts;
    g_autoptr(TrialList) matching = g_ptr_array_new();
    for (unsigned i = 0; i < trials->len; i++) {
        const TrialRow *trial = trial_list_get(trials, i);
        if (!trial->observer) {
            reject_trial(selector, trial, error, "the column 'observer' is empty; fill it in");
            return NULL;
        }
        if (criteria->observer && !is_same_name(selector, trial->observer, criteria->observer)) {
            omitted_counts[OMITTED_OTHER_OBSERVER]++;
        } else if (criteria->protocol && !trial->protocol) {
            reject_trial(selector, trial, error,
                         "has no value in a column 'protocol'; add one, or omit --protocol");
            return NULL;
        } else if (criteria->protocol &&
                   !is_same_name(selector, trial->protocol, criteria->protocol)) {
            omitted_counts[OMITTED_OTHER_PROTOCOL]++;
        } else {
            g_ptr_array_add(matching, (TrialRow *)trial);
        }
    }
    if (matching->len > 0 || trials->len == 0)
        return g_steal_pointer(&matching);
    const char *source = criteria->log_path ? criteria->log_path : "the study";
    if (omitted_counts[OMITTED_OTHER_PROTOCOL])
        fail_with_code(error, ERROR_NOT_FOUND, "%s has no trials of --protocol '%s'", source,
                       criteria->protocol);
    else
        fail_with_code(error, ERROR_NOT_FOUND,
                       "%s has no trials of --observer '%s'; its first is of '%s'", source,
                       criteria->observer, trial_list_get(trials, 0)->observer);
    return NULL;
}

static bool has_trial_number(const TrialRow *trial)
{
    return trial_row_get_text(trial, "session") && trial_row_get_text(trial, "trial");
}

/* A key that is equal for two rows of one trial. Without numbers, it is the whole row. */
static char *build_trial_key(const Selector *selector, const TrialRow *trial)
{
    if (has_trial_number(trial))
        return g_strdup_printf("%s\n%s\n%d\n%d", get_folded_name(selector, trial->observer),
                               get_folded_name(selector, trial->protocol), trial->session,
                               trial->trial);
    GString *key = g_string_new(NULL);
    for (const char *const *column = trial_table_get_columns(trial->table); *column; column++) {
        const char *text = trial_row_get_text(trial, *column);
        g_string_append_printf(key, "\n%s", text ? text : "");
    }
    return g_string_free(key, false);
}

static bool check_no_duplicates(const Selector *selector, const TrialList *trials, GError **error)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int repeat_count = 0, first_repeat_line = 0;
    for (unsigned i = 0; i < trials->len; i++) {
        const TrialRow *trial = trial_list_get(trials, i);
        g_autofree char *key = build_trial_key(selector, trial);
        const TrialRow *earlier = g_hash_table_lookup(by_key, key);
        if (!earlier)
            g_hash_table_insert(by_key, g_steal_pointer(&key), (TrialRow *)trial);
        else if (has_trial_number(trial))
            return reject_trial(selector, trial, error,
                                "session %d, trial %d is also on line %d. Delete one of the rows "
                                "or, if they are different trials, renumber one",
                                trial->session, trial->trial, earlier->line);
        else if (repeat_count++ == 0)
            first_repeat_line = trial->line;
    }
    if (repeat_count)
        log_warning("%s:%d: repeats an earlier row (%d such row%s in all). Each is taken as a "
                    "trial of its own; the columns 'session' and 'trial' would tell them apart",
                    selector->criteria->log_path, first_repeat_line, repeat_count,
                    plural_suffix(repeat_count));
    return true;
}

/* Where only the void trials are marked, an empty cell means valid. Where valid ones are marked
 * too, it could mean either. */
static bool check_validity_is_stated(const Selector *selector, const TrialList *trials,
                                     GError **error)
{
    const TrialRow *unstated = NULL;
    bool marks_valid_trials = false;
    for (unsigned i = 0; i < trials->len; i++) {
        const TrialRow *trial = trial_list_get(trials, i);
        if (trial_row_get_text(trial, "valid"))
            marks_valid_trials |= trial->valid;
        else if (!unstated && trial->valid && trial->response)
            unstated = trial;
    }
    if (unstated && marks_valid_trials)
        return reject_trial(selector, unstated, error,
                            "the column 'valid' has no value, unlike other rows; write 1 or 0");
    return true;
}

static bool is_optimized(const TrialRow *trial)
{
    /* R writes NA throughout a column that was empty. */
    const char *model = trial_row_get_text(trial, OPTIMIZED_FOR_FIELD);
    return model && !cell_is_missing(model);
}

/* OMISSION_REASON_COUNT if the trial's own columns give no reason. */
static OmissionReason find_omission_reason(const TrialRow *trial, const TrialCriteria *criteria)
{
    if (!trial->valid)
        return OMITTED_VOID;
    if (trial->excluded)
        return OMITTED_EXCLUDED;
    if (trial->practice && !criteria->include_practice)
        return OMITTED_PRACTICE;
    if (!trial->response)
        return OMITTED_NO_RESPONSE;
    return is_optimized(trial) ? OMITTED_OPTIMIZED : OMISSION_REASON_COUNT;
}

static TrialList *keep_usable(const Selector *selector, const TrialList *trials, GError **error)
{
    TrialSelection *selection = selector->selection;
    g_autoptr(TrialList) usable = g_ptr_array_new();
    for (unsigned i = 0; i < trials->len; i++) {
        const TrialRow *trial = trial_list_get(trials, i);
        OmissionReason reason = find_omission_reason(trial, selector->criteria);
        if (reason != OMISSION_REASON_COUNT) {
            selection->omitted_counts[reason]++;
            continue;
        }
        if (!selection->observer)
            selection->observer = trial->observer;
        if (!is_same_name(selector, trial->observer, selection->observer)) {
            fail_usage(error,
                       "%s:%d: the log has several observers, '%s' and '%s' among them; choose one "
                       "with --observer",
                       selector->criteria->log_path, trial->line, selection->observer,
                       trial->observer);
            return NULL;
        }
        g_ptr_array_add(usable, (TrialRow *)trial);
    }
    return g_steal_pointer(&usable);
}

/* A protocol's usable trials. */
typedef struct {
    const char *name; /* NULL for rows of a log that name none */
    int trial_count;
    ResponseTally *image_responses; /* of its trials that have an image */
    char *task_key;                 /* equal for protocols that may be pooled */
} ProtocolSummary;

static void protocol_summary_free(void *data)
{
    ProtocolSummary *protocol = data;
    response_tally_free(protocol->image_responses);
    g_free(protocol->task_key);
    g_free(protocol);
}

static char *build_task_key(const ProtocolSummary *protocol, unsigned index)
{
    /* That admits a protocol with one misspelled response, but no left-or-right task. */
    if (response_tally_count_default(protocol->image_responses) > DEFAULT_TASK.response_count / 2)
        return g_strdup(DEFAULT_TASK_KEY);
    if (response_tally_count_given(protocol->image_responses) > 0)
        return response_tally_build_key(protocol->image_responses);
    return g_strdup_printf("drawn %u", index);
}

/* A new array of ProtocolSummary, which it also adds to `by_name` under their folded names. */
static GPtrArray *summarize_protocols(const Selector *selector, const TrialList *trials,
                                      GHashTable *by_name)
{
    GPtrArray *protocols = g_ptr_array_new_with_free_func(protocol_summary_free);
    for (unsigned i = 0; i < trials->len; i++) {
        const TrialRow *trial = trial_list_get(trials, i);
        char *name = (char *)get_folded_name(selector, trial->protocol);
        ProtocolSummary *protocol = g_hash_table_lookup(by_name, name);
        if (!protocol) {
            protocol = g_new(ProtocolSummary, 1);
            *protocol =
                (ProtocolSummary){.name = trial->protocol, .image_responses = response_tally_new()};
            g_hash_table_insert(by_name, name, protocol);
            g_ptr_array_add(protocols, protocol);
        }
        protocol->trial_count++;
        if (trial->stimulus)
            response_tally_add(protocol->image_responses, trial->response, trial->target);
    }
    for (unsigned i = 0; i < protocols->len; i++)
        ((ProtocolSummary *)protocols->pdata[i])->task_key = build_task_key(protocols->pdata[i], i);
    return protocols;
}

/* The key of DEFAULT_TASK if a protocol has it, or else that of the task with the most trials. */
static const char *choose_task_key(const GPtrArray *protocols)
{
    g_autoptr(GHashTable) trial_counts = g_hash_table_new(g_str_hash, g_str_equal);
    const char *best_key = NULL;
    int best_count = 0;
    for (unsigned i = 0; i < protocols->len; i++) {
        const ProtocolSummary *protocol = protocols->pdata[i];
        if (!protocol->name)
            continue;
        int count = protocol->trial_count +
                    GPOINTER_TO_INT(g_hash_table_lookup(trial_counts, protocol->task_key));
        g_hash_table_insert(trial_counts, protocol->task_key, GINT_TO_POINTER(count));
        if (count > best_count) {
            best_key = protocol->task_key;
            best_count = count;
        }
    }
    return g_hash_table_contains(trial_counts, DEFAULT_TASK_KEY) ? DEFAULT_TASK_KEY : best_key;
}

/* Rows that name no protocol are kept. */
static TrialList *keep_one_task(const Selector *selector, const TrialList *trials)
{
    TrialSelection *selection = selector->selection;
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) protocols = summarize_protocols(selector, trials, by_name);
    const char *task_key = choose_task_key(protocols);
    for (unsigned i = 0; i < protocols->len; i++) {
        const ProtocolSummary *protocol = protocols->pdata[i];
        if (!protocol->name || g_str_equal(protocol->task_key, task_key))
            continue;
        selection->omitted_counts[OMITTED_OTHER_TASK] += protocol->trial_count;
        g_ptr_array_add(selection->other_task_protocols, (char *)protocol->name);
        g_hash_table_remove(by_name, get_folded_name(selector, protocol->name));
    }
    TrialList *kept = g_ptr_array_new();
    for (unsigned i = 0; i < trials->len; i++) {
        const TrialRow *trial = trial_list_get(trials, i);
        if (g_hash_table_contains(by_name, get_folded_name(selector, trial->protocol)))
            g_ptr_array_add(kept, (TrialRow *)trial);
    }
    return kept;
}

static bool is_image_hash(const char *text)
{
    size_t length = IMAGE_HASH_SIZE - 1;
    return strspn(text, "0123456789abcdefABCDEF") == length && text[length] == '\0';
}

static bool check_stimulus(const Selector *selector, const TrialRow *trial, bool is_replayed,
                           GError **error)
{
    if (is_replayed && (!trial->protocol || !has_trial_number(trial)))
        return reject_trial(selector, trial, error,
                            "a trial is replayed from the study if the column 'stimulus' has no "
                            "value, and that needs values in 'protocol', 'session' and 'trial'");
    if (is_replayed)
        return true;
    if (!trial->stimulus)
        return reject_trial(selector, trial, error,
                            "the column 'stimulus' has no value; fill it in, or delete the row");
    if (!is_image_hash(trial->stimulus))
        return reject_trial(selector, trial, error,
                            "the stimulus '%s' is not an image's hash; expected the 64 hexadecimal "
                            "digits that 'tachisto export' writes",
                            trial->stimulus);
    return true;
}

static bool has_image(const TrialRow *trial)
{
    return trial->stimulus != NULL;
}

static bool select_trials(const Selector *selector, const TrialList *trials, GError **error)
{
    const TrialCriteria *criteria = selector->criteria;
    TrialSelection *selection = selector->selection;
    bool is_replayed =
        criteria->pixels == FIT_PIXELS_REPLAYED ||
        (criteria->pixels == FIT_PIXELS_AUTO && !trial_list_contains(trials, has_image));
    for (unsigned i = 0; i < trials->len; i++) {
        const TrialRow *trial = trial_list_get(trials, i);
        if (!is_replayed && !trial->stimulus && !criteria->log_path)
            selection->omitted_counts[OMITTED_NO_IMAGE]++;
        else if (check_stimulus(selector, trial, is_replayed, error))
            g_ptr_array_add(selection->trials, (TrialRow *)trial);
        else
            return false;
    }
    return true;
}

static bool check_response(const Selector *selector, const TrialRow *trial,
                           const ResponseTally *tally, GError **error)
{
    const TrialCriteria *criteria = selector->criteria;
    if (!criteria->responses || !*criteria->responses) {
        /* A study's responses come from its keys, but a log may have been edited. */
        if (!criteria->log_path || !response_tally_is_rare(tally, trial->response))
            return true;
        return reject_trial(
            selector, trial, error,
            "the response '%s' is so rare that it may be misspelled. Correct it, or "
            "empty it if there was no response; or list all of the task's responses "
            "with --responses",
            trial->response);
    }
    for (const char *const *name = criteria->responses; *name; name++)
        if (response_name_matches(*name, trial->response))
            return true;
    const char *remedy = criteria->log_path ? "Correct it, or empty it if there was no response"
                                            : "Exclude such trials with 'tachisto exclude'";
    return reject_trial(selector, trial, error, "the response '%s' is not in --responses. %s",
                        trial->response, remedy);
}

static bool find_responses(const Selector *selector, GError **error)
{
    TrialSelection *selection = selector->selection;
    const TrialList *trials = selection->trials;
    g_autoptr(ResponseTally) tally = response_tally_new();
    for (unsigned i = 0; i < trials->len; i++)
        response_tally_add(tally, trial_list_get(trials, i)->response,
                           trial_list_get(trials, i)->target);
    if (response_tally_count_given(tally) > MODEL_MAX_RESPONSES)
        return fail_with_code(error, ERROR_LIMIT,
                              "the trials have %d different responses, and the limit is %d. The "
                              "models predict choices, not settings or free text",
                              response_tally_count_given(tally), MODEL_MAX_RESPONSES);
    for (unsigned i = 0; i < trials->len; i++)
        if (!check_response(selector, trial_list_get(trials, i), tally, error))
            return false;
    response_tally_set_responses(tally, &selection->task);
    selection->unanswered_target = g_strdup(response_tally_find_unanswered_target(tally));
    return true;
}

TrialSelection *trial_selection_new(const TrialList *trials, const TrialCriteria *criteria,
                                    GError **error)
{
    g_autoptr(TrialSelection) selection = g_new0(TrialSelection, 1);
    selection->trials = g_ptr_array_new();
    selection->other_task_protocols = g_ptr_array_new();
    g_autoptr(GHashTable) folded_names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Selector selector = {
        .criteria = criteria, .selection = selection, .folded_names = folded_names};

    g_autoptr(TrialList) matching = apply_filters(&selector, trials, error);
    if (!matching)
        return NULL;
    if (criteria->log_path && (!check_no_duplicates(&selector, matching, error) ||
                               !check_validity_is_stated(&selector, matching, error)))
        return NULL;
    g_autoptr(TrialList) usable = keep_usable(&selector, matching, error);
    if (!usable)
        return NULL;
    g_autoptr(TrialList) of_task = keep_one_task(&selector, usable);
    if (!select_trials(&selector, of_task, error) || !find_responses(&selector, error))
        return NULL;
    return g_steal_pointer(&selection);
}

void trial_selection_log_omissions(const TrialSelection *selection)
{
    static const char *const DESCRIPTIONS[OMISSION_REASON_COUNT] = {
        [OMITTED_OTHER_OBSERVER] = "of other observers",
        [OMITTED_OTHER_PROTOCOL] = "of other protocols",
        [OMITTED_VOID] = "void",
        [OMITTED_EXCLUDED] = "excluded",
        [OMITTED_PRACTICE] = "practice",
        [OMITTED_NO_RESPONSE] = "without a response",
        [OMITTED_OPTIMIZED] = "with optimised stimuli",
        [OMITTED_OTHER_TASK] = "of other tasks",
        [OMITTED_NO_IMAGE] = "without an image",
    };
    g_autoptr(GString) text = g_string_new(NULL);
    for (OmissionReason reason = 0; reason < OMISSION_REASON_COUNT; reason++)
        if (selection->omitted_counts[reason])
            g_string_append_printf(text, "%s%d %s", text->len ? ", " : "",
                                   selection->omitted_counts[reason], DESCRIPTIONS[reason]);
    if (text->len)
        log_info("Trials omitted: %s.", text->str);
    for (unsigned i = 0; i < selection->other_task_protocols->len; i++)
        log_info("The protocol '%s' is omitted as another task; --protocol selects it.",
                 (char *)selection->other_task_protocols->pdata[i]);
    if (selection->unanswered_target &&
        observer_task_find_response(&selection->task, selection->unanswered_target) < 0)
        log_warning("the target '%s' was never given as a response, so no model can predict it",
                    selection->unanswered_target);
}

void trial_selection_free(TrialSelection *selection)
{
    if (!selection)
        return;
    g_ptr_array_unref(selection->trials);
    g_ptr_array_unref(selection->other_task_protocols);
    g_free(selection->unanswered_target);
    g_free(selection);
}
