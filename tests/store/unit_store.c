/* What the commands reach only through long jobs, or only in a race. */
#include "store/fits.h"
#include "store/naturalness.h"
#include "store/run_log.h"
#include "store/stimuli.h"
#include "store/withdrawals.h"

#include <glib/gstdio.h>
#include <sqlite3.h>

typedef struct {
    char *directory;
    Study *study;
} Fixture;

static void set_up(Fixture *fixture, [[maybe_unused]] const void *data)
{
    fixture->directory = g_dir_make_tmp("unit-store-XXXXXX", NULL);
    fixture->study = study_open(fixture->directory, STUDY_SIMULATE, NULL);
    g_assert_nonnull(fixture->study);
}

static void tear_down(Fixture *fixture, [[maybe_unused]] const void *data)
{
    g_assert_true(study_check_error(fixture->study, NULL));
    study_close(fixture->study);
    g_autoptr(GDir) directory = g_dir_open(fixture->directory, 0, NULL);
    for (const char *name = NULL; (name = g_dir_read_name(directory));) {
        g_autofree char *path = g_build_filename(fixture->directory, name, NULL);
        g_unlink(path);
    }
    g_rmdir(fixture->directory);
    g_free(fixture->directory);
}

/* As if the table's rows had been written while the clock was a year fast. */
static void postdate_rows(const Fixture *fixture, const char *table)
{
    g_autofree char *path = g_build_filename(fixture->directory, STUDY_FILE, NULL);
    g_autofree char *sql = g_strdup_printf(
        "UPDATE %s SET sequence = sequence + 365 * 86400 * 1000000, date = date('now', '+1 year')",
        table);
    sqlite3 *database = NULL;
    sqlite3_open(path, &database);
    g_assert_cmpint(sqlite3_exec(database, sql, NULL, NULL, NULL), ==, SQLITE_OK);
    sqlite3_close(database);
}

/* Fits with the same `source` are of the same data. */
static void add_fit(Study *study, const char *source, int number)
{
    g_autoptr(json_t) trials = json_pack("[[siisss]]", "p", 1, 1, source, "left", "test");
    g_autoptr(json_t) result = json_pack("{si}", "number", number);
    g_autoptr(GBytes) tensors = g_bytes_new("tensors", 7);
    FitData data = {.subject = "o1", .kind = "real", .source = source, .trials = trials};
    fits_add(study, fits_add_data(study, &data), "cnn", result, tensors);
}

static int get_latest_fit_number(Study *study)
{
    g_autoptr(StoredFits) latest = fits_load_latest(study, "O1");
    const json_t *result = json_object_get(latest->results, "cnn");
    return (int)json_get_number(result, "number");
}

static void test_latest_fit_ignores_calendar(Fixture *fixture, [[maybe_unused]] const void *data)
{
    add_fit(fixture->study, "first data", 1);
    postdate_rows(fixture, "fits");
    add_fit(fixture->study, "first data", 2);
    g_assert_cmpint(get_latest_fit_number(fixture->study), ==, 2);
    add_fit(fixture->study, "more data", 3);
    g_assert_cmpint(get_latest_fit_number(fixture->study), ==, 3);
}

static void test_latest_naturalness_ignores_calendar(Fixture *fixture,
                                                     [[maybe_unused]] const void *data)
{
    g_autoptr(GBytes) examples = g_bytes_new("pixels", 6);
    g_autoptr(json_t) first = json_pack("{si}", "number", 1);
    g_autoptr(json_t) second = json_pack("{si}", "number", 2);
    naturalness_add(fixture->study, "set", first, examples);
    postdate_rows(fixture, "naturalness");
    naturalness_add(fixture->study, "set", second, examples);
    g_autoptr(GArray) latest = naturalness_load_latest(fixture->study);
    g_assert_cmpuint(latest->len, ==, 1);
    g_assert_true(json_equal(g_array_index(latest, StoredNaturalness, 0).result, second));
}

/* A job that was under way during the withdrawal. */
static void test_fit_after_withdrawal_is_refused(Fixture *fixture,
                                                 [[maybe_unused]] const void *data)
{
    add_fit(fixture->study, "data", 1);
    WithdrawalCounts removed = {};
    g_assert_true(withdrawals_add(fixture->study, "o1", &removed, NULL));
    g_assert_cmpint(removed.fits, ==, 1);
    study_begin(fixture->study);
    add_fit(fixture->study, "data", 2);
    g_autoptr(GError) error = NULL;
    g_assert_false(study_commit(fixture->study, &error));
    g_assert_cmpint(error_get_code(error), ==, ERROR_CONFLICT);
    g_assert_null(fits_load_latest(fixture->study, "o1"));
}

/* Its stimuli have the ids 1 to 3. */
static int64_t add_set(Study *study, const char *name)
{
    g_autoptr(json_t) fields = json_object();
    int64_t set = stimuli_extend_set(study, name, NULL);
    for (const char *const *file = (const char *[]){"a", "b", "c", NULL}; *file; file++)
        stimuli_add(study, set, &(Stimulus){.file = *file, .fields = fields, .conversion = "none"});
    return set;
}

/* A session has read its masks' ids, and stored nothing yet. */
static void test_required_set_cannot_be_removed(Fixture *fixture, [[maybe_unused]] const void *data)
{
    int64_t masks = add_set(fixture->study, "masks");
    int64_t unrelated = add_set(fixture->study, "unrelated");
    Study *session = study_open(fixture->directory, STUDY_WRITE, NULL);
    g_assert_cmpint(stimuli_require_set(session, "MASKS", NULL), ==, masks);
    g_autoptr(GError) error = NULL;
    g_assert_false(stimuli_remove_set(fixture->study, masks, &error));
    g_assert_cmpint(error_get_code(error), ==, ERROR_BUSY);
    g_assert_true(stimuli_remove_set(fixture->study, unrelated, NULL));
    study_close(session);
    g_assert_true(stimuli_remove_set(fixture->study, masks, NULL));
}

static void test_slot_has_its_valid_trial(Fixture *fixture, [[maybe_unused]] const void *data)
{
    Study *study = fixture->study;
    add_set(study, "set");
    int64_t observer = observers_add(study, "o1", OBSERVER_REAL, NULL);
    Slot slots[] = {{.stimulus = 1}, {.stimulus = 1}};
    Session planned = {
        .number = 1, .name = "one", .protocol_text = "", .slots = slots, .slot_count = 2};
    sessions_add(study, observer, "p", &planned);
    g_autoptr(json_t) empty = json_object();
    RunMetadata run = {.session = planned.id, .overrides = "", .display = empty, .schedule = empty};
    g_autoptr(json_t) variables = json_pack("{ss}", "tilt", "-3.5");
    TrialMetadata trial = {.session = planned.id,
                           .run = run_log_add_run(study, &run),
                           .number = 1,
                           .slot = 2,
                           .stimulus = 1,
                           .seed = 10,
                           .image_count = 1,
                           .images = {{.item = "mask", .stimulus = 2}}};
    run_log_begin_trial(study, &trial);
    trial.number = 2;
    trial.stimulus_seed = 20;
    trial.variables = variables;
    trial.images[0].stimulus = 3;
    g_autofree TrialRecord *valid_record = g_new0(TrialRecord, 1);
    g_autofree TrialSpec *spec = g_new0(TrialSpec, 1);
    spec->main_response = -1;
    valid_record->spec = spec;
    run_log_end_trial(study, &trial, valid_record);

    g_autoptr(Session) session = sessions_load(study, observer, "p", NULL);
    const Slot *slot = &session->slots[1];
    g_assert_cmpint(session->slots[0].image_count, ==, 0);
    g_assert_cmpuint(slot->stimulus_seed, ==, 20);
    g_assert_true(json_equal(slot->variables, variables));
    g_assert_cmpint(slot->image_count, ==, 1);
    g_assert_cmpstr(slot->images[0].item, ==, "mask");
    g_assert_cmpint(slot->images[0].stimulus, ==, 3);
    g_autoptr(StoredTrial) interrupted = run_log_read_trial(study, planned.id, 1);
    g_assert_cmpuint(interrupted->metadata.stimulus_seed, ==, 10);
    g_assert_cmpint(interrupted->format, ==, STUDY_FORMAT);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    static const struct {
        const char *path;
        void (*run)(Fixture *fixture, const void *data);
    } tests[] = {
        {"/order/fits", test_latest_fit_ignores_calendar},
        {"/order/naturalness", test_latest_naturalness_ignores_calendar},
        {"/withdrawal/fit-is-refused", test_fit_after_withdrawal_is_refused},
        {"/stimuli/required-set-stays", test_required_set_cannot_be_removed},
        {"/sessions/slot-has-its-valid-trial", test_slot_has_its_valid_trial},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tests); i++)
        g_test_add(tests[i].path, Fixture, NULL, set_up, tests[i].run, tear_down);
    return g_test_run();
}
