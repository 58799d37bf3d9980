#include "cli/run_context.h"

#include "base/file.h"
#include "cli/missing_stimuli.h"
#include "cli/prompt.h"
#include "session/display_model.h"
#include "session/observer_code.h"

static bool open_inputs(RunContext *context, const Invocation *invocation,
                        const RunOptions *options, ObserverKind kind, GError **error)
{
    g_autofree char *path = kind == OBSERVER_DEMO ? file_get_data_path("protocols/demo.yaml")
                                                  : g_strdup(invocation->arguments[0]);
    context->protocol = protocol_load(path, error);
    if (!context->protocol)
        return false;
    context->rig = rig_load(options->rig_path, invocation->study_directory, error);
    if (!context->rig)
        return false;
    if (kind == OBSERVER_SIMULATED)
        display_assume_example_rig(context->rig, context->protocol);
    StudyAccess access = kind == OBSERVER_SIMULATED ? STUDY_SIMULATE : STUDY_WRITE;
    context->study = study_open(invocation->study_directory, access, error);
    return context->study != NULL;
}

static bool confirm_at_terminal(const char *question)
{
    return prompt_confirm(question, false);
}

bool run_context_open(RunContext *context, const Invocation *invocation, const RunOptions *options,
                      ObserverKind kind, GError **error)
{
    static const char *const NO_OVERRIDES[] = {NULL};
    if (!open_inputs(context, invocation, options, kind, error))
        return false;
    context->rig->patch |= options->photodiode;
    context->request = (SessionRequest){
        .study = context->study,
        .protocol = context->protocol,
        .rig = context->rig,
        .observer = kind == OBSERVER_DEMO ? DEMO_OBSERVER : options->observer,
        .kind = kind,
        .seed = invocation->seed,
        .overrides = options->overrides ? options->overrides : NO_OVERRIDES,
        .skip_intro = options->skip_intro,
    };
    if (!session_check_observer(&context->request, error))
        return false;
    if (kind == OBSERVER_REAL &&
        !observer_code_confirm(context->study, options->observer, options->is_new_observer,
                               prompt_is_available() ? confirm_at_terminal : NULL, error))
        return false;
    return session_provide_stimuli(context->study, context->protocol, error) &&
           generate_missing_stimuli(context->study, context->protocol, options->assume_yes, error);
}

void run_context_clear(RunContext *context)
{
    study_close(context->study);
    rig_free(context->rig);
    protocol_free(context->protocol);
}
