#include "session/status_line.h"

#include "base/log.h"

static void count_choice(TrialCounts *counts, const TrialRecord *record)
{
    const Response *response = trial_record_get_main_response(record);
    if (!response || !response->is_answered || response->choice == RESPONSE_NO_CHOICE)
        return;
    counts->choice_total++;
    if (++counts->choice_counts[response->choice] <= counts->commonest_count)
        return;
    counts->commonest_count++;
    counts->commonest_choice =
        trial_spec_get_main_response(record->spec)->choices[response->choice].name;
}

void trial_counts_add(TrialCounts *counts, const TrialRecord *record)
{
    counts->trial_count++;
    if (record->fault) {
        counts->void_counts[record->fault]++;
        return;
    }
    counts->timed_out_count += record->timed_out;
    if (record->outcome == OUTCOME_CORRECT || record->outcome == OUTCOME_WRONG) {
        bool is_correct = record->outcome == OUTCOME_CORRECT;
        counts->recent_answers[counts->judged_count++ % STATUS_RECENT_ANSWERS] = is_correct;
        counts->correct_count += is_correct;
    }
    count_choice(counts, record);
    counts->valid_count++;
}

void status_line_log(const TrialCounts *counts, int filled_slot_count, int slot_count)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%d/%d | %d void | %d timed out", filled_slot_count, slot_count,
                    counts->trial_count - counts->valid_count, counts->timed_out_count);
    int recent_count = MIN(counts->judged_count, STATUS_RECENT_ANSWERS);
    if (recent_count > 0) {
        int correct_count = 0;
        for (int i = 0; i < recent_count; i++)
            correct_count += counts->recent_answers[i];
        g_string_append_printf(line, " | %d of the last %d correct", correct_count, recent_count);
    }
    if (counts->commonest_choice)
        g_string_append_printf(line, " | %d%% '%.12s'",
                               100 * counts->commonest_count / counts->choice_total,
                               counts->commonest_choice);
    log_status("%s", line->str);
}
