#include "cli/commands/gan_output.h"

#include <stdio.h>

/* 8-bit codes in one unit of the range from -1 to 1. */
static constexpr double CODES_PER_UNIT = 127.5;

json_t *gan_train_result_to_json(const GanTrainResult *result)
{
    const GanSettings *settings = &result->settings;
    json_t *json = json_object();
    json_object_set_new(json, "cycles", json_integer(result->cycle_count));
    json_object_set_new(json, "method", json_string(gan_method_get_info(settings->method)->name));
    json_object_set_new(json, "width", json_integer(settings->shape.width));
    json_object_set_new(json, "channels", json_integer(settings->shape.channels));
    json_object_set_new(json, "precision", json_string(precision_get_name(settings->precision)));
    json_object_set_new(json, "wasserstein", json_real_or_null(result->wasserstein_distance));
    json_object_set_new(json, "seconds_per_cycle", json_real_or_null(result->seconds_per_cycle));
    json_object_set_new(json, "history", gan_history_to_json(result->history));
    return json;
}

static json_t *path_to_json(const char *path)
{
    g_autofree char *valid_path = g_utf8_make_valid(path, -1);
    return json_string(valid_path);
}

static json_t *border_values_to_json(const double values[BORDER_KIND_COUNT], double scale)
{
    static const char *const border_keys[BORDER_KIND_COUNT] = {
        [BORDER_8_PX] = "8", [BORDER_4_PX] = "4", [BORDER_2_PX] = "2", [BORDER_NONE] = "within"};
    json_t *json = json_object();
    for (int kind = 0; kind < BORDER_KIND_COUNT; kind++)
        json_object_set_new(json, border_keys[kind], json_real_or_null(scale * values[kind]));
    return json;
}

static json_t *statistics_to_json(const char *name, const ImageStatistics *statistics)
{
    json_t *json = json_object();
    json_object_set_new(json, "name", path_to_json(name));
    json_object_set_new(json, "rms_contrast", json_real_or_null(statistics->rms_contrast));
    json_object_set_new(json, "spectral_slope", json_real_or_null(statistics->spectral_slope));
    json_object_set_new(json, "steps", border_values_to_json(statistics->neighbor_differences, 1));
    json_object_set_new(json, "third_differences",
                        border_values_to_json(statistics->third_differences, CODES_PER_UNIT));
    json_object_set_new(json, "smooth_fraction", json_real_or_null(statistics->smooth_fraction));
    return json;
}

static json_t *score_to_json(const GeneratorScore *score)
{
    json_t *json = statistics_to_json(score->path, &score->statistics);
    json_object_set_new(json, "width", json_integer(score->width));
    json_object_set_new(json, "sha256", json_string(score->hash));
    json_object_set_new(json, "wasserstein", json_real_or_null(score->wasserstein.distance));
    json_object_set_new(json, "wasserstein_se",
                        json_real_or_null(score->wasserstein.standard_error));
    return json;
}

json_t *gan_evaluation_to_json(const GanEvaluation *evaluation)
{
    json_t *generators = json_array();
    for (int i = 0; i < evaluation->generator_count; i++)
        json_array_append_new(generators, score_to_json(&evaluation->generators[i]));
    json_t *json = json_object();
    json_object_set_new(json, "training", statistics_to_json("training", &evaluation->training));
    json_object_set_new(json, "held_out", statistics_to_json("held-out", &evaluation->held_out));
    json_object_set_new(json, "generators", generators);
    json_object_set_new(json, "best",
                        path_to_json(evaluation->generators[evaluation->best_index].path));
    return json;
}

static void print_statistics(const ImageStatistics *statistics)
{
    printf("%8.3f %8.2f %6.1f%% ", statistics->rms_contrast, statistics->spectral_slope,
           100 * statistics->smooth_fraction);
    for (int kind = 0; kind < BORDER_KIND_COUNT; kind++)
        printf(" %7.4f", statistics->neighbor_differences[kind]);
    putchar(' ');
    for (int kind = 0; kind < BORDER_KIND_COUNT; kind++)
        printf(" %6.1f", CODES_PER_UNIT * statistics->third_differences[kind]);
}

void print_gan_evaluation(const GanEvaluation *evaluation)
{
    puts("     RMS Spectral  Smooth   Pixel step across cell borders"
         "      Third difference, codes      Wasserstein\n"
         "contrast    slope windows     8 px    4 px    2 px  within"
         "    8 px   4 px   2 px within         estimate");
    print_statistics(&evaluation->training);
    printf("%17s  training images\n", "");
    print_statistics(&evaluation->held_out);
    printf("%17s  held-out images\n", "");
    for (int i = 0; i < evaluation->generator_count; i++) {
        const GeneratorScore *score = &evaluation->generators[i];
        print_statistics(&score->statistics);
        printf("%9.3f ± %.3f  %s (width %d)\n", score->wasserstein.distance,
               score->wasserstein.standard_error, score->path, score->width);
    }
    if (evaluation->generator_count > 1)
        printf("%s is closest to the held-out images.\n",
               evaluation->generators[evaluation->best_index].path);
}
