/* Chooses the model behind a simulated observer. Its responses are drawn from the model's softmax.
 * An observer must behave the same in every session, so the study stores its weights. */
#pragma once

#include "observer/built_in_task.h"
#include "observer/fitted_model.h"
#include "protocol/protocol.h"
#include "session/stimulus_canvas.h"

typedef struct {
    const BuiltInTask *built_in;
    const char *observer;
    const char *model;     /* a name, a file or "blind"; NULL for the stored or the default one */
    const char *fitted_to; /* the observer whose fit of `model` is used; NULL for the shipped one */
    double accuracy;       /* NAN if not given */
    NetworkOptions networks;
} ModelObserverConfig;

typedef struct {
    const Protocol *protocol;
    FittedModel *fitted;     /* NULL for a blind observer, who ignores the pixels */
    double temperature;      /* of the softmax */
    json_t *stored_settings; /* for observers_add */
    StimulusCanvas canvas;   /* private */
} ModelObserver;

/* A new observer defaults to the task's shipped model, at the temperature that gives 75% correct on
 * the protocol's stimuli. It is blind if only an accuracy is given, or if that model cannot do the
 * protocol. The result borrows `protocol`. */
ModelObserver *model_observer_open(Study *study, const Protocol *protocol,
                                   const ModelObserverConfig *config, GError **error);

void model_observer_free(ModelObserver *observer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ModelObserver, model_observer_free)

/* The screen of the trials that its model was fitted to, if those were replayed; otherwise NULL.
 * Only on that screen does a stimulus have the same pixels. */
const DisplayGeometry *model_observer_get_screen(const ModelObserver *observer);

/* A ResponseModelFunc, whose context is a ModelObserver. */
bool model_observer_predict(void *context, const ResolvedTrial *trial, double *probabilities,
                            GError **error);
