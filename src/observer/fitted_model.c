#include "observer/fitted_model.h"

#include "observer/fit_result.h"
#include "store/fits.h"

static bool attach_network(FittedModel *fitted, const char *expected_hash, NetworkOptions networks,
                           GradientMode gradient_mode, GError **error)
{
    ModelKind kind = fitted->model->kind;
    fitted->network =
        network_files_load(networks, kind, fitted->model->task.image_size, gradient_mode, error);
    if (!fitted->network)
        return false;
    if (g_strcmp0(pretrained_get_hash(fitted->network), expected_hash) != 0)
        return fail_with_code(error, ERROR_CONFLICT,
                              "the %s in --networks %s has other weights than the one that this "
                              "model was fitted on; supply that network, or fit again",
                              model_kind_get_name(kind), networks.directory);
    fitted->model->network = fitted->network;
    return true;
}

FittedModel *fitted_model_parse(GBytes *weights, const char *origin, NetworkOptions networks,
                                GradientMode gradient_mode, GError **error)
{
    g_autoptr(Safetensors) tensors = safetensors_parse(weights, origin, error);
    if (!tensors)
        return NULL;
    g_autoptr(FittedModel) fitted = g_new0(FittedModel, 1);
    fitted->model = model_load(tensors, error);
    if (!fitted->model)
        return NULL;
    fitted->hash = safetensors_compute_hash(tensors);
    const char *network_hash = safetensors_get_metadata(tensors, "network");
    if (model_kind_is_pretrained(fitted->model->kind) &&
        !attach_network(fitted, network_hash, networks, gradient_mode, error))
        return NULL;
    return g_steal_pointer(&fitted);
}

GBytes *fitted_model_load_weights(Study *study, const char *observer, ModelKind kind,
                                  GError **error)
{
    g_autoptr(ObserverFits) fits = observer_fits_load(study, observer);
    const FitResult *result = fits ? fits->results[kind] : NULL;
    g_autoptr(GBytes) weights = result ? weights_load(study, result->weights_hash) : NULL;
    if (!study_check_error(study, error))
        return NULL;
    if (!weights)
        fail_with_code(error, ERROR_NOT_FOUND,
                       "observer '%s' has no fit of %s to their latest data; run 'tachisto model "
                       "fit' first",
                       observer, model_kind_get_name(kind));
    return g_steal_pointer(&weights);
}

FittedModel *fitted_model_load(Study *study, const char *observer, ModelKind kind,
                               NetworkOptions networks, GradientMode gradient_mode, GError **error)
{
    g_autoptr(GBytes) weights = fitted_model_load_weights(study, observer, kind, error);
    if (!weights)
        return NULL;
    return fitted_model_parse(weights, model_kind_get_name(kind), networks, gradient_mode, error);
}

void fitted_model_free(FittedModel *fitted)
{
    if (!fitted)
        return;
    model_free(fitted->model);
    pretrained_free(fitted->network);
    g_free(fitted->hash);
    g_free(fitted);
}
