#include "trial/phase_scene.h"

#include "base/random.h"

bool phase_is_animated(const Phase *phase)
{
    bool is_animated = phase->alternates_eyes ||
                       (phase->animation && phase->animation->needs_every_refresh) ||
                       (phase->jiggle_px > 0 && phase->scene.count > 0);
    for (int i = 0; i < phase->scene.count; i++)
        is_animated |= phase->scene.shapes[i].pattern.is_dynamic;
    return is_animated;
}

static void apply_jiggle(Scene *scene, int jiggle_px, Random *random)
{
    size_t offset_count = 2 * (size_t)jiggle_px + 1;
    int right = (int)random_below(random, offset_count) - jiggle_px;
    int down = (int)random_below(random, offset_count) - jiggle_px;
    for (int i = 0; i < scene->count; i++) {
        scene->shapes[i].box.x += (float)right;
        scene->shapes[i].box.y += (float)down;
    }
}

bool phase_build_scene(Scene *scene, const Phase *phase, uint64_t seed, FrameTime time,
                       const FrameInputs *inputs)
{
    scene_copy(scene, &phase->scene);
    const Animation *animation = phase->animation;
    bool is_exact =
        !animation || animation->update_scene(animation, scene, time.frame_index, inputs);
    /* Both eyes must see each sample of noise and jiggle. */
    int held_count = phase->alternates_eyes ? time.frame_index % 2 : 0;
    Random random = {.key = seed, .index = (uint64_t)(time.refresh_index - held_count)};
    scene->noise_seed = (uint32_t)random_bits(&random);
    if (phase->jiggle_px)
        apply_jiggle(scene, phase->jiggle_px, &random);
    return is_exact;
}
