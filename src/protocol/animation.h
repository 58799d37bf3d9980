/* The elements of a phase that change from one refresh to the next; private to this directory. */
#pragma once

#include "protocol/background.h"
#include "protocol/element.h"
#include "trial/phase_scene.h"

typedef struct PhaseAnimation {
    Animation interface; /* first, so that the two addresses are equal */
    ElementContext context;
    Background background;
    GPtrArray *elements;    /* Element; owned */
    unsigned variable_mask; /* the frame variables on which they depend */
    bool changes_in_time;   /* has `t`, `frame`, a sequence or moving dots */
} PhaseAnimation;

/* It starts without elements. Takes the pixels' shape from `scene`. */
PhaseAnimation *animation_new(const ResolverConfig *config, const Scene *scene);
void animation_free(PhaseAnimation *animation);

/* Call it before any element is added. If *error is already set, it is kept. */
void animation_load_background(PhaseAnimation *animation, const ColorSetting *setting,
                               GError **error);

/* Sets the background of the scene, and of the elements' context. As background_resolve. */
bool animation_update_background(PhaseAnimation *animation, const FrameVariables *variables,
                                 Scene *scene, GError **error);

/* Takes over the element. */
void animation_add_element(PhaseAnimation *animation, Element *element);

/* Sets the phase's `animation` and `input_mask`, if anything in it changes. */
void animation_attach(PhaseAnimation *animation, Phase *phase);

FrameVariables animation_get_variables(const PhaseAnimation *animation, int frame_index,
                                       const FrameInputs *inputs);

typedef enum { STEP_INACTIVE, STEP_VISIBLE, STEP_BLANK } StepState;

StepState element_get_step_state(const Element *element, int frame_index);

/* Writes the element's shape, and a polygon's points, where they are in the scene. */
void element_write_shape(const Element *element, StepState state, Scene *scene);
