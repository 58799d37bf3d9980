#include "calibration/verification.h"

void verification_free(Verification *verification)
{
    if (!verification)
        return;
    g_free(verification->instrument);
    g_free(verification->date);
    g_free(verification);
}

static json_t *levels_to_json(const Verification *verification)
{
    json_t *rows = json_array();
    for (int i = 0; i < verification->level_count; i++) {
        const VerificationLevel *level = &verification->levels[i];
        json_t *row = json_object();
        json_object_set_new(row, "level", json_real(level->level));
        json_object_set_new(row, "wanted_cd_m2", json_real(level->expected_cd_m2));
        json_object_set_new(row, "cd_m2", json_real_or_null(level->cd_m2));
        json_object_set_new(row, "error", json_real_or_null(level->error));
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *verification_to_json(const Verification *verification)
{
    json_t *object = json_object();
    json_object_set_new(object, "calibration", json_integer(verification->calibration_id));
    json_object_set_new(object, "instrument", json_string(verification->instrument));
    json_object_set_new(object, "quick", json_boolean(verification->quick));
    json_object_set_new(object, "dither", json_boolean(verification->dither));
    json_object_set_new(object, "bits", json_integer(verification->bits));
    json_object_set_new(object, "passed", json_boolean(verification->passed));
    json_object_set_new(object, "worst_error", json_real(verification->max_error));
    json_object_set_new(object, "tolerance", json_real(verification->tolerance));
    json_object_set_new(object, "levels", levels_to_json(verification));
    if (!verification->quick) {
        json_t *gratings = json_ensure_object(object, "gratings");
        json_object_set_new(gratings, "horizontal",
                            json_real_or_null(verification->horizontal_grating_error));
        json_object_set_new(gratings, "vertical",
                            json_real_or_null(verification->vertical_grating_error));
    }
    if (verification->has_uniformity) {
        json_t *ratios = json_array();
        for (int i = 0; i < UNIFORMITY_POSITION_COUNT; i++)
            json_array_append_new(ratios, json_real_or_null(verification->uniformity[i]));
        json_object_set_new(object, "uniformity", ratios);
    }
    color_verification_to_json(&verification->color, object);
    return object;
}

Verification *verification_from_json(const json_t *object)
{
    const json_t *rows = json_object_get(object, "levels");
    const json_t *gratings = json_object_get(object, "gratings");
    const json_t *ratios = json_object_get(object, "uniformity");
    Verification *verification = g_new(Verification, 1);
    *verification = (Verification){
        .calibration_id = json_integer_value(json_object_get(object, "calibration")),
        .instrument = g_strdup(json_get_string(object, "instrument")),
        .quick = json_get_boolean(object, "quick"),
        .dither = json_get_boolean(object, "dither"),
        .bits = (int)json_integer_value(json_object_get(object, "bits")),
        .passed = json_get_boolean(object, "passed"),
        .max_error = json_get_number(object, "worst_error"),
        .tolerance = json_get_number(object, "tolerance"),
        .level_count = (int)MIN(json_array_size(rows), VERIFICATION_MAX_LEVELS),
        .horizontal_grating_error = json_get_number(gratings, "horizontal"),
        .vertical_grating_error = json_get_number(gratings, "vertical"),
        .has_uniformity = ratios != NULL,
    };
    for (int i = 0; i < verification->level_count; i++) {
        const json_t *row = json_array_get(rows, (size_t)i);
        verification->levels[i] = (VerificationLevel){
            .level = json_get_number(row, "level"),
            .expected_cd_m2 = json_get_number(row, "wanted_cd_m2"),
            .cd_m2 = json_get_number(row, "cd_m2"),
            .error = json_get_number(row, "error"),
        };
    }
    for (size_t i = 0; i < UNIFORMITY_POSITION_COUNT; i++) {
        const json_t *ratio = json_array_get(ratios, i);
        verification->uniformity[i] = json_is_number(ratio) ? json_number_value(ratio) : NAN;
    }
    color_verification_from_json(&verification->color, object);
    return verification;
}
