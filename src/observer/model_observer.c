#include "observer/model_observer.h"

#include "base/file.h"
#include "base/log.h"
#include "base/random_streams.h"
#include "image/luminance.h"
#include "nn/softmax.h"
#include "observer/optimized_stimuli.h"
#include "store/fits.h"
#include "store/sessions.h"
#include "store/stimuli.h"

#include <string.h>

static constexpr char STORED_BLIND_MODEL_NAME[] = "stand-in";
static constexpr int64_t MAX_WEIGHT_FILE_BYTES = 512 * MEBIBYTE;
static constexpr double DEFAULT_ACCURACY = 0.75;
static constexpr double ACCURACY_TOLERANCE = 0.005;

enum { MAX_TUNING_STIMULI = 1000, BISECTION_STEPS = 30 };

/* The model's output on the stimuli that the temperature is tuned on. */
typedef struct {
    int count, response_count;
    Logits logits[MAX_TUNING_STIMULI];
    int targets[MAX_TUNING_STIMULI];
} TuningSet;

static const ObserverTask *get_task(const ModelObserver *observer)
{
    return &observer->fitted->model->task;
}

/* Whether each of the task's responses is among the `count` names, or is that of withholding. */
static bool offers_responses(const ObserverTask *task, const char *const *names, int count)
{
    bool is_offered[MODEL_MAX_RESPONSES] = {};
    for (int i = 0; i <= count; i++) {
        int response =
            observer_task_find_response(task, i < count ? names[i] : RESPONSE_WITHHELD_NAME);
        if (response >= 0)
            is_offered[response] = true;
    }
    return !memchr(is_offered, false, (size_t)task->response_count);
}

static bool has_default_responses(const Protocol *protocol)
{
    return protocol->response_count == DEFAULT_TASK.response_count &&
           offers_responses(&DEFAULT_TASK, (const char *const *)protocol->responses,
                            protocol->response_count);
}

/* False unless the image, which may be NULL, has the size of the model's input. */
static bool compute_logits(Logits *logits, const ModelObserver *observer, const Image *image)
{
    const Model *model = observer->fitted->model;
    g_autoptr(Image) luminance = image ? image_compute_luminance(image) : NULL;
    if (!luminance || !model_accepts_image(model, luminance))
        return false;
    Matrix contrasts = matrix_new(1, observer_task_count_pixels(&model->task));
    image_to_contrasts(contrasts.data, luminance);
    model_forward(logits, contrasts, model);
    g_aligned_free(contrasts.data);
    return true;
}

/* An optimized stimulus is already an image of the model's view. */
static bool compute_trial_logits(Logits *logits, ModelObserver *observer,
                                 const ResolvedTrial *trial, GError **error)
{
    const ObserverTask *task = get_task(observer);
    const Stimulus *stimulus = trial->stimulus;
    if (!observer_task_is_replayed(task) || json_object_get(stimulus->fields, OPTIMIZED_FOR_FIELD))
        return compute_logits(logits, observer, stimulus->image);
    g_autoptr(Image) image = stimulus_view_draw(&task->view, &observer->canvas, trial, error);
    return compute_logits(logits, observer, image);
}

static void compute_probabilities(Logits probabilities, const Logits logits, int response_count,
                                  double temperature)
{
    for (int i = 0; i < response_count; i++)
        probabilities[i] = (float)(logits[i] / temperature);
    softmax(probabilities, response_count, 0);
}

const DisplayGeometry *model_observer_get_screen(const ModelObserver *observer)
{
    bool is_replayed = observer->fitted && observer_task_is_replayed(get_task(observer));
    return is_replayed ? &get_task(observer)->view.screen : NULL;
}

bool model_observer_predict(void *context, const ResolvedTrial *trial, double *probabilities,
                            GError **error)
{
    ModelObserver *observer = context;
    const ObserverTask *task = get_task(observer);
    const ResponseSpec *spec = trial_spec_get_main_response(&trial->resolver->spec);
    const char *names[RESPONSE_MAX_CHOICES + 1];
    bool may_withhold = true; /* unless a choice has that name */
    for (int i = 0; i < spec->choice_count; i++) {
        names[i] = spec->choices[i].name;
        may_withhold &= g_ascii_strcasecmp(names[i], RESPONSE_WITHHELD_NAME) != 0;
    }
    names[spec->choice_count] = may_withhold ? RESPONSE_WITHHELD_NAME : NULL;
    Logits logits, in_task_order;
    if (!offers_responses(task, names, spec->choice_count) ||
        !compute_trial_logits(&logits, observer, trial, error))
        return false;
    compute_probabilities(in_task_order, logits, task->response_count, observer->temperature);
    for (int i = 0; i <= spec->choice_count; i++) {
        int response = observer_task_find_response(task, names[i]);
        probabilities[i] = response < 0 ? 0 : in_task_order[response];
    }
    return true;
}

/* Samples the stimulus set of the first session that is not practice. Returns false if the model
 * does not apply to one of the stimuli. */
static bool load_tuning_set(TuningSet *tuning, Study *study, const ModelObserver *observer,
                            const char *code)
{
    const Protocol *protocol = observer->protocol;
    int session = 0;
    while (protocol->sessions[session].practice && session + 1 < protocol->session_count)
        session++;
    g_autofree char *set_name = protocol_get_set_name(&protocol->sessions[session], code);
    g_autoptr(GArray) ids = stimuli_list_ids(study, stimuli_find_set(study, set_name));
    Random random = random_stream(0, STREAM_TEMPERATURE, 0);
    random_shuffle(&random, ids->data, ids->len, sizeof(int64_t));
    tuning->response_count = get_task(observer)->response_count;
    tuning->count = MIN((int)ids->len, MAX_TUNING_STIMULI);
    for (int i = 0; i < tuning->count; i++) {
        g_autoptr(Stimulus) stimulus = stimuli_load(study, g_array_index(ids, int64_t, i), NULL);
        if (!stimulus)
            return false;
        tuning->targets[i] = observer_task_find_response(get_task(observer), stimulus->target);
        if (tuning->targets[i] < 0 ||
            !compute_logits(&tuning->logits[i], observer, stimulus->image))
            return false;
    }
    return true;
}

static double compute_expected_accuracy(const TuningSet *tuning, double temperature)
{
    double accuracy = 0;
    for (int i = 0; i < tuning->count; i++) {
        Logits probabilities;
        compute_probabilities(probabilities, tuning->logits[i], tuning->response_count,
                              temperature);
        accuracy += (double)probabilities[tuning->targets[i]] / tuning->count;
    }
    return accuracy;
}

/* By bisection of its logarithm. NAN if no temperature gives that accuracy. */
static double find_temperature(Study *study, const ModelObserver *observer, const char *code,
                               double target_accuracy)
{
    g_autofree TuningSet *tuning = g_new(TuningSet, 1);
    if (!load_tuning_set(tuning, study, observer, code))
        return NAN;
    double low = 1e-3, high = 1e4, accuracy = NAN;
    for (int step = 0; step < BISECTION_STEPS; step++) {
        double middle = sqrt(low * high);
        accuracy = compute_expected_accuracy(tuning, middle);
        if (accuracy > target_accuracy)
            low = middle;
        else
            high = middle;
    }
    return fabs(accuracy - target_accuracy) < ACCURACY_TOLERANCE ? low : NAN;
}

static bool requests_model(const ModelObserverConfig *config)
{
    return config->model || config->fitted_to;
}

static bool requests_blind(const ModelObserverConfig *config)
{
    return config->model && g_ascii_strcasecmp(config->model, "blind") == 0;
}

static bool requests_file(const ModelObserverConfig *config)
{
    return config->model && g_file_test(config->model, G_FILE_TEST_IS_REGULAR);
}

static GBytes *load_requested_weights(Study *study, const ModelObserverConfig *config,
                                      GError **error)
{
    if (requests_file(config))
        return file_read(config->model, MAX_WEIGHT_FILE_BYTES, error);
    ModelKind kind = config->built_in->default_model_kind;
    if (config->model && !model_kind_parse(&kind, config->model, error))
        return NULL;
    if (config->fitted_to)
        return fitted_model_load_weights(study, config->fitted_to, kind, error);
    if (kind != config->built_in->default_model_kind) {
        fail_usage(error, "--model %s requires --fitted-to ID, the observer whose fit is used",
                   config->model);
        return NULL;
    }
    g_autofree char *path = file_get_data_path(config->built_in->default_model_path);
    return file_read(path, MAX_WEIGHT_FILE_BYTES, error);
}

/* `stored` is NULL for a blind observer. */
static bool check_same_model(Study *study, GBytes *stored, const ModelObserverConfig *config,
                             GError **error)
{
    bool is_same = stored == NULL;
    if (!requests_blind(config)) {
        g_autoptr(GBytes) requested = load_requested_weights(study, config, error);
        if (!requested)
            return false;
        is_same = stored && g_bytes_equal(requested, stored);
    }
    if (!is_same)
        return fail_with_code(error, ERROR_CONFLICT,
                              "observer '%s' was simulated with another model; omit --model and "
                              "--fitted-to, or choose another --observer",
                              config->observer);
    return true;
}

static bool restore_observer(ModelObserver *observer, Study *study,
                             const ModelObserverConfig *config, GError **error)
{
    const char *hash = json_get_string(observer->stored_settings, "weights");
    g_autoptr(GBytes) weights = hash ? weights_load(study, hash) : NULL;
    if (!study_check_error(study, error))
        return false;
    if (hash && !weights)
        return fail_with_code(error, ERROR_CORRUPT,
                              "the weights of observer '%s' are missing from the study",
                              config->observer);
    if (requests_model(config) && !check_same_model(study, weights, config, error))
        return false;
    if (!weights)
        return true;
    observer->temperature = json_get_number(observer->stored_settings, "temperature");
    observer->fitted =
        fitted_model_parse(weights, "the observer's model", config->networks, NO_GRAD, error);
    return observer->fitted != NULL;
}

/* A fit to an observer is as noisy as they are, but the shipped model was fitted to the true
 * targets. NAN stands for a temperature of 1. */
static double get_target_accuracy(const ModelObserverConfig *config)
{
    bool is_shipped = !config->fitted_to && !requests_file(config);
    return is_shipped && isnan(config->accuracy) ? DEFAULT_ACCURACY : config->accuracy;
}

static bool store_model(ModelObserver *observer, Study *study, GBytes *weights,
                        const char *fitted_to, GError **error)
{
    g_autofree char *hash = weights_add(study, weights);
    json_object_update_new(
        observer->stored_settings,
        json_pack("{ss ss sf ss*}", "model", model_kind_get_name(observer->fitted->model->kind),
                  "weights", hash, "temperature", observer->temperature, "fitted_to", fitted_to));
    return study_check_error(study, error);
}

static bool check_model_applies(const ModelObserver *observer, const ModelObserverConfig *config,
                                GError **error)
{
    const ObserverTask *task = get_task(observer);
    const Protocol *protocol = observer->protocol;
    /* Without top-level keys, the choices are known only in each trial. */
    if (protocol->response_count > 0 &&
        !offers_responses(task, (const char *const *)protocol->responses,
                          protocol->response_count)) {
        g_autofree char *responses = observer_task_format_responses(task);
        return fail(error,
                    "the model needs a protocol whose responses are %s; use a fit to this "
                    "protocol's trials, or --model blind",
                    responses);
    }
    if (observer_task_is_replayed(task) && !isnan(config->accuracy))
        return fail_usage(error, "--accuracy needs a model of stored images, but this one was "
                                 "fitted to replayed trials; omit --accuracy");
    return true;
}

/* Whether its `simulated_observer` says how the default response is chosen. */
static bool has_own_response_model(const Protocol *protocol)
{
    const SimulatedResponse *settings =
        simulation_settings_find(&protocol->simulation, RESPONSE_DEFAULT_NAME);
    for (SimulatedParameter parameter = 0; parameter < SIMULATED_MODEL_COUNT; parameter++)
        if (settings->parameters[parameter].location)
            return true;
    return false;
}

static bool create_observer(ModelObserver *observer, Study *study,
                            const ModelObserverConfig *config, GError **error)
{
    observer->stored_settings = json_pack("{ss}", "model", STORED_BLIND_MODEL_NAME);
    bool defaults_to_blind = !isnan(config->accuracy) ||
                             !has_default_responses(observer->protocol) ||
                             has_own_response_model(observer->protocol);
    if (requests_model(config) ? requests_blind(config) : defaults_to_blind)
        return true;
    g_autoptr(GBytes) weights = load_requested_weights(study, config, error);
    if (!weights)
        return false;
    const char *origin = config->model ? config->model : "the model";
    observer->fitted = fitted_model_parse(weights, origin, config->networks, NO_GRAD, error);
    if (!observer->fitted || !check_model_applies(observer, config, error))
        return false;

    double accuracy = get_target_accuracy(config);
    observer->temperature =
        isnan(accuracy) ? 1 : find_temperature(study, observer, config->observer, accuracy);
    if (!isnan(observer->temperature))
        return store_model(observer, study, weights, config->fitted_to, error);
    if (requests_model(config))
        return fail(error,
                    "the model cannot reach an accuracy of %g on this protocol's stimuli; choose "
                    "another --accuracy or --model",
                    accuracy);
    log_info("The shipped model cannot do this task, so the simulated observer is blind.");
    g_clear_pointer(&observer->fitted, fitted_model_free);
    return true;
}

ModelObserver *model_observer_open(Study *study, const Protocol *protocol,
                                   const ModelObserverConfig *config, GError **error)
{
    g_autoptr(ModelObserver) observer = g_new0(ModelObserver, 1);
    observer->protocol = protocol;
    observers_find(study, config->observer, NULL, &observer->stored_settings);
    bool ok = observer->stored_settings ? restore_observer(observer, study, config, error)
                                        : create_observer(observer, study, config, error);
    return ok ? g_steal_pointer(&observer) : NULL;
}

void model_observer_free(ModelObserver *observer)
{
    if (!observer)
        return;
    fitted_model_free(observer->fitted);
    stimulus_canvas_clear(&observer->canvas);
    json_decref(observer->stored_settings);
    g_free(observer);
}
