#include "observer/fit_dataset.h"

#include "base/log.h"
#include "base/plural.h"
#include "observer/fit_result.h"
#include "observer/response_tally.h"
#include "store/fits.h"
#include "store/names.h"
#include "store/stimuli.h"
#include "store/withdrawals.h"

static constexpr double TRAINING_END = 0.8;
static constexpr double VALIDATION_END = 0.9;

/* That many equally frequent images suffice for a split by image. */
enum { MIN_DISTINCT_IMAGES = FIT_MIN_TRIALS / 4 };

const char *fit_data_kind_get_name(FitDataKind kind)
{
    static const char *const NAMES[] = {
        [FIT_DATA_REAL] = "real", [FIT_DATA_SIMULATED] = "simulated", [FIT_DATA_TRUTH] = "truth"};
    return NAMES[kind];
}

static void fit_trial_clear(void *trial)
{
    g_free(((FitTrial *)trial)->protocol);
}

/* `image_hash` may be NULL. */
static void add_trial(FitDataset *dataset, FitTrial trial, const char *image_hash)
{
    g_autofree char *lower_case = g_ascii_strdown(image_hash ? image_hash : "", -1);
    g_strlcpy(trial.image_hash, lower_case, sizeof trial.image_hash);
    trial.source_index = (int)dataset->trials->len;
    g_array_append_val(dataset->trials, trial);
}

static TrialTable *load_trial_table(Study *study, const TrialCriteria *criteria, GError **error)
{
    static const char *const REQUIRED_COLUMNS[] = {"observer", "stimulus", "response", NULL};
    if (criteria->log_path)
        return trial_table_read_file(criteria->log_path, REQUIRED_COLUMNS, error);
    TrialFilter filter = {.observer = criteria->observer, .all = true};
    return trial_table_load_study(study, &filter, error);
}

static bool add_responses(FitDataset *dataset, Study *study, const FitSource *source,
                          GError **error)
{
    const TrialCriteria *criteria = &source->criteria;
    if (criteria->observer && !withdrawals_check_code(study, criteria->observer, error))
        return false;
    g_autoptr(TrialTable) table = load_trial_table(study, criteria, error);
    if (!table)
        return false;
    g_autoptr(TrialList) rows = trial_list_from_table(table);
    g_autoptr(TrialSelection) selection = trial_selection_new(rows, criteria, error);
    if (!selection)
        return false;
    if (!criteria->observer && selection->observer &&
        !withdrawals_check_code(study, selection->observer, error))
        return false;
    trial_selection_log_omissions(selection);

    dataset->subject = g_strdup(selection->observer);
    dataset->task = selection->task;
    for (unsigned i = 0; i < selection->trials->len; i++) {
        const TrialRow *row = trial_list_get(selection->trials, i);
        if (row->simulated)
            dataset->kind = FIT_DATA_SIMULATED;
        FitTrial trial = {
            .response = observer_task_find_response(&dataset->task, row->response),
            .protocol = g_strdup(row->protocol),
            .session = row->session,
            .trial = row->trial,
            .line = row->line,
        };
        add_trial(dataset, trial, row->stimulus);
    }
    return true;
}

/* Whether the target is among `responses`, or there are none. */
static bool is_listed_target(const char *target, const char *const *responses)
{
    if (!target)
        return false;
    for (const char *const *name = responses; name && *name; name++)
        if (name_matches(*name, target))
            return true;
    return !responses || !*responses;
}

/* Adds a trial for each stimulus that has a listed target, and returns a new array of those. */
static GPtrArray *add_stimuli(FitDataset *dataset, Study *study, int64_t set,
                              const char *const *responses, GError **error)
{
    g_autoptr(GPtrArray) targets = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) ids = stimuli_list_ids(study, set);
    g_autofree char *first_omitted_file = NULL;
    int omitted_count = 0;
    for (unsigned i = 0; i < ids->len && dataset->trials->len <= FIT_MAX_TRIALS; i++) {
        g_autoptr(Stimulus) stimulus = stimuli_load(study, g_array_index(ids, int64_t, i), error);
        if (!stimulus || !fit_images_check_size(stimulus->image, error))
            return NULL;
        if (is_listed_target(stimulus->target, responses)) {
            char hash[IMAGE_HASH_SIZE];
            image_compute_hash(stimulus->image, hash);
            add_trial(dataset, (FitTrial){}, hash);
            g_ptr_array_add(targets, g_strdup(stimulus->target));
        } else if (omitted_count++ == 0) {
            first_omitted_file = g_strdup(stimulus->file);
        }
    }
    if (omitted_count)
        log_warning("omitted %d %s without a target, or with one that is not in --responses; the "
                    "first is %s",
                    omitted_count, plural_select(omitted_count, "stimulus", "stimuli"),
                    first_omitted_file);
    return g_steal_pointer(&targets);
}

static bool add_targets(FitDataset *dataset, Study *study, const FitSource *source, GError **error)
{
    dataset->subject = g_strdup(source->set_name);
    dataset->kind = FIT_DATA_TRUTH;
    int64_t set = stimuli_require_images(study, source->set_name, error);
    g_autoptr(GPtrArray) targets =
        set ? add_stimuli(dataset, study, set, source->criteria.responses, error) : NULL;
    if (!targets)
        return false;
    g_autoptr(ResponseTally) tally = response_tally_new();
    for (unsigned i = 0; i < targets->len; i++)
        response_tally_add(tally, targets->pdata[i], NULL);
    if (response_tally_count_given(tally) > MODEL_MAX_RESPONSES)
        return fail_with_code(error, ERROR_LIMIT,
                              "the set '%s' has %d different targets, and the limit is %d; choose "
                              "some with --responses",
                              source->set_name, response_tally_count_given(tally),
                              MODEL_MAX_RESPONSES);
    response_tally_set_responses(tally, &dataset->task);
    for (unsigned i = 0; i < targets->len; i++)
        fit_trials_get(dataset->trials, i)->response =
            observer_task_find_response(&dataset->task, targets->pdata[i]);
    return true;
}

static bool check_trial_count(const FitDataset *dataset, GError **error)
{
    unsigned count = dataset->trials->len;
    if (count > FIT_MAX_TRIALS)
        return fail_with_code(error, ERROR_LIMIT, "too many trials to fit: the limit is %d",
                              FIT_MAX_TRIALS);
    if (count < FIT_MIN_TRIALS)
        return fail(error,
                    "too few trials to fit: %u, and the minimum is %d. A trial counts if it is "
                    "valid, has a response, and is neither practice nor excluded",
                    count, FIT_MIN_TRIALS);
    if (dataset->task.response_count < 2)
        return fail(error, "all %u trials have the response '%s', and a fit needs at least two",
                    count, dataset->task.response_names[0]);
    return true;
}

static int compare_trials(const void *first, const void *second)
{
    const FitTrial *a = first, *b = second;
    if (a->sort_key != b->sort_key)
        return a->sort_key < b->sort_key ? -1 : 1;
    return fit_trial_compare_origins(a, b);
}

/* Gives each trial of an image its own sort key, if that image is too frequent to be in one part.
 * The trials are sorted by image. Returns how many it changed. */
static unsigned separate_frequent_images(GArray *trials, uint64_t seed)
{
    unsigned separated_count = 0;
    for (unsigned start = 0, end = 0; start < trials->len; start = end) {
        const char *hash = fit_trials_get(trials, start)->image_hash;
        while (end < trials->len && g_str_equal(fit_trials_get(trials, end)->image_hash, hash))
            end++;
        if ((end - start) * MIN_DISTINCT_IMAGES <= trials->len)
            continue;
        for (unsigned i = start; i < end; i++)
            fit_trials_get(trials, i)->sort_key = random_derive_seed(seed, hash, i - start);
        separated_count += end - start;
    }
    return separated_count;
}

static void shuffle_trials(FitDataset *dataset, uint64_t seed)
{
    GArray *trials = dataset->trials;
    for (unsigned i = 0; i < trials->len; i++) {
        FitTrial *trial = fit_trials_get(trials, i);
        trial->sort_key = random_derive_seed(seed, trial->image_hash, 0);
    }
    g_array_sort(trials, compare_trials);
    unsigned separated_count =
        observer_task_has_default_data(&dataset->task) ? 0 : separate_frequent_images(trials, seed);
    if (separated_count == 0)
        return;
    g_array_sort(trials, compare_trials);
    log_info(
        "%u trials show an image that is in over %d%% of all trials. Those are split by trial, "
        "so the test part has images that the fit has seen.",
        separated_count, 100 / MIN_DISTINCT_IMAGES);
}

/* Splits the trials in their order, and moves their images from `images` to the dataset. */
static void split_trials(FitDataset *dataset, GHashTable *images)
{
    int count = (int)dataset->trials->len;
    TrainingSample *samples = g_new0(TrainingSample, (size_t)count);
    g_autoptr(GHashTable) image_indices = g_hash_table_new(g_str_hash, g_str_equal);
    dataset->images.data = g_new0(Image *, g_hash_table_size(images));
    for (int i = 0; i < count; i++) {
        FitTrial *trial = fit_trials_get(dataset->trials, (unsigned)i);
        g_autofree void *key = NULL;
        void *image = NULL;
        if (g_hash_table_steal_extended(images, trial->image_hash, &key, &image)) {
            g_hash_table_insert(image_indices, trial->image_hash,
                                GINT_TO_POINTER(dataset->images.count));
            dataset->images.data[dataset->images.count++] = image;
        }
        int index = GPOINTER_TO_INT(g_hash_table_lookup(image_indices, trial->image_hash));
        samples[i] = (TrainingSample){.image_index = index, .response = trial->response};
    }
    dataset->all = (SampleSpan){.data = samples, .count = count};
    int training_end = samples_find_split(dataset->all, TRAINING_END);
    int validation_end = samples_find_split(dataset->all, VALIDATION_END);
    dataset->training = samples_slice(dataset->all, 0, training_end);
    dataset->validation = samples_slice(dataset->all, training_end, validation_end);
    dataset->test = samples_slice(dataset->all, validation_end, count);
}

static bool check_split(const FitDataset *dataset, GError **error)
{
    int min_count = observer_task_has_default_data(&dataset->task) ? MIN_DISTINCT_IMAGES : 2;
    if (dataset->images.count < min_count || !dataset->validation.count || !dataset->test.count)
        return fail(error,
                    "too few distinct images to split the trials by image: %d. A fit needs at "
                    "least %d, shown about equally often",
                    dataset->images.count, min_count);
    return true;
}

/* The shipped analyses of DEFAULT_TASK need all of its responses. */
static bool check_all_responses_occur(const FitDataset *dataset, GError **error)
{
    const ObserverTask *task = &dataset->task;
    bool occurs[MODEL_MAX_RESPONSES] = {};
    for (int i = 0; i < dataset->training.count; i++)
        occurs[dataset->training.data[i].response] = true;
    for (int response = 0; response < task->response_count; response++) {
        if (occurs[response])
            continue;
        if (observer_task_has_default_data(task))
            return fail(error,
                        "the response '%s' was never given in the %d training trials, and the "
                        "models need all %d responses. Check its key",
                        task->response_names[response], dataset->training.count,
                        task->response_count);
        log_warning("the response '%s' was never given in the %d training trials",
                    task->response_names[response], dataset->training.count);
    }
    return true;
}

static FitDataset *create_dataset(const char *source_name)
{
    FitDataset *dataset = g_new0(FitDataset, 1);
    dataset->source_name = g_utf8_make_valid(source_name, -1);
    dataset->trials = g_array_new(false, false, sizeof(FitTrial));
    g_array_set_clear_func(dataset->trials, fit_trial_clear);
    return dataset;
}

FitDataset *fit_dataset_load(Study *study, const FitSource *source, GError **error)
{
    const char *log_path = source->criteria.log_path;
    g_autofree char *source_name = g_path_get_basename(log_path ? log_path : "study");
    g_autoptr(FitDataset) dataset = create_dataset(source_name);
    bool ok = source->set_name ? add_targets(dataset, study, source, error)
                               : add_responses(dataset, study, source, error);
    if (!ok || !check_trial_count(dataset, error))
        return NULL;
    FitImageSource image_source = {
        .study = study,
        .observer = dataset->subject,
        .pixels = source->set_name ? FIT_PIXELS_STORED : source->criteria.pixels,
        .image_directory = source->image_directory,
        .log_path = log_path,
        .scale_count = source->scale_count,
        .models = &source->models,
    };
    g_autoptr(GHashTable) images =
        fit_images_load(&dataset->task, dataset->trials, &image_source, error);
    if (!images)
        return NULL;
    shuffle_trials(dataset, source->seed);
    split_trials(dataset, images);
    if (!check_split(dataset, error) || !check_all_responses_occur(dataset, error))
        return NULL;
    return g_steal_pointer(&dataset);
}

static void add_stored_trial(void *context, const StoredFitTrial *stored)
{
    FitDataset *dataset = context;
    FitTrial trial = {.response = observer_task_find_response(&dataset->task, stored->response),
                      .protocol = g_strdup(stored->protocol),
                      .session = stored->session,
                      .trial = stored->trial};
    if (trial.response >= 0)
        add_trial(dataset, trial, stored->stimulus);
    else
        fit_trial_clear(&trial);
}

FitDataset *fit_dataset_load_stored(Study *study, const char *observer, const char *image_directory,
                                    const ModelKindSet *models, GError **error)
{
    g_autoptr(ObserverFits) fits = observer_fits_load(study, observer);
    if (!fits) {
        if (study_check_error(study, error))
            fail_with_code(error, ERROR_NOT_FOUND,
                           "observer '%s' has no fit; run 'tachisto model fit' first", observer);
        return NULL;
    }
    g_autoptr(FitDataset) dataset = create_dataset(fits->source);
    dataset->subject = g_strdup(observer);
    bool is_simulated = g_str_equal(fits->kind, fit_data_kind_get_name(FIT_DATA_SIMULATED));
    dataset->kind = is_simulated ? FIT_DATA_SIMULATED : FIT_DATA_REAL;
    dataset->task = fits->task;
    for (ModelKind kind = 0; kind < MODEL_KIND_COUNT; kind++)
        if (models->contains[kind] && fits->results[kind])
            dataset->task = fits->results[kind]->task;
    fits_scan_trials(study, fits->data_id, add_stored_trial, dataset);
    if (!study_check_error(study, error) || !check_trial_count(dataset, error))
        return NULL;
    FitImageSource image_source = {.study = study,
                                   .observer = observer,
                                   .pixels = FIT_PIXELS_STORED,
                                   .image_directory = image_directory,
                                   .scale_count = dataset->task.scale_count,
                                   .models = models};
    g_autoptr(GHashTable) images =
        fit_images_load(&dataset->task, dataset->trials, &image_source, error);
    if (!images)
        return NULL;
    split_trials(dataset, images);
    return g_steal_pointer(&dataset);
}

static const char *get_part_name(const FitDataset *dataset, int sample)
{
    if (sample < dataset->training.count)
        return "training";
    return sample < dataset->all.count - dataset->test.count ? "validation" : "test";
}

/* Numbers are texts, because the serialized rows are hashed to identify the data. */
static json_t *format_number(int number)
{
    return number ? json_sprintf("%d", number) : json_null();
}

int64_t fit_dataset_store(Study *study, const FitDataset *dataset)
{
    g_autoptr(json_t) rows = json_array();
    for (int i = 0; i < dataset->all.count; i++) {
        const FitTrial *trial = fit_trials_get(dataset->trials, (unsigned)i);
        json_array_append_new(rows, json_pack("[s? o o s s s]", trial->protocol,
                                              format_number(trial->session),
                                              format_number(trial->trial), trial->image_hash,
                                              dataset->task.response_names[trial->response],
                                              get_part_name(dataset, i)));
    }
    FitData data = {
        .subject = dataset->subject,
        .kind = fit_data_kind_get_name(dataset->kind),
        .source = dataset->source_name,
        .trials = rows,
    };
    return fits_add_data(study, &data);
}

void fit_dataset_free(FitDataset *dataset)
{
    if (!dataset)
        return;
    g_free(dataset->subject);
    g_free(dataset->source_name);
    for (int i = 0; i < dataset->images.count; i++)
        g_free(dataset->images.data[i]);
    g_free(dataset->images.data);
    g_free((TrainingSample *)dataset->all.data);
    g_array_unref(dataset->trials);
    g_free(dataset);
}
