#include "calibration/calibration_json.h"

#include "calibration/vector_json.h"

static const char *const LEVEL_ERROR_KEYS[CURVE_MODEL_COUNT] = {
    [CURVE_POWER] = "power_error",
    [CURVE_MONOTONE] = "monotone_error",
    [CURVE_POLYNOMIAL] = "polynomial_error",
};

static json_t *models_to_json(const Calibration *calibration)
{
    json_t *models = json_object();
    for (CurveModel model = 0; model < CURVE_MODEL_COUNT; model++) {
        const CrossValidationError *error = &calibration->errors[model];
        if (model == CURVE_POLYNOMIAL && isnan(error->rms))
            continue;
        json_t *object = json_ensure_object(models, curve_model_get_name(model));
        json_object_set_new(object, "rms_error", json_real_or_null(error->rms));
        json_object_set_new(object, "worst_error", json_real_or_null(error->max));
    }
    json_t *power = json_object_get(models, curve_model_get_name(CURVE_POWER));
    json_object_set_new(power, "gamma", json_real(calibration->power_law.gamma));
    json_object_set_new(power, "offset_cd_m2", json_real(calibration->power_law.offset_cd_m2));
    json_object_set_new(power, "gain_cd_m2", json_real(calibration->power_law.gain_cd_m2));
    return models;
}

static json_t *level_to_json(const CalibrationLevel *level)
{
    json_t *row = json_pack("{sf sf so si}", "level", level->level, "cd_m2", level->cd_m2, "sd",
                            json_real_or_null(level->sd), "count", level->reading_count);
    for (CurveModel model = 0; model < CURVE_MODEL_COUNT; model++)
        if (isfinite(level->errors[model]))
            json_object_set_new(row, LEVEL_ERROR_KEYS[model], json_real(level->errors[model]));
    return row;
}

static json_t *curve_to_json(const Calibration *calibration)
{
    json_t *empty_lines = json_array();
    for (unsigned i = 0; i < calibration->empty_lines->len; i++)
        json_array_append_new(empty_lines,
                              json_integer(g_array_index(calibration->empty_lines, int, i)));
    json_t *levels = json_array();
    for (int i = 0; i < calibration->level_count; i++)
        json_array_append_new(levels, level_to_json(&calibration->levels[i]));
    json_t *table = json_array();
    for (int i = 0; i < GAMMA_TABLE_SIZE; i++)
        json_array_append_new(table, json_real(calibration->drive[i]));

    json_t *object = json_object();
    json_object_set_new(object, "model", json_string(curve_model_get_name(calibration->model)));
    json_object_set_new(object, "gamma", json_real(calibration->power_law.gamma));
    json_object_set_new(object, "min_cd_m2", json_real(calibration->min_cd_m2));
    json_object_set_new(object, "max_cd_m2", json_real(calibration->max_cd_m2));
    json_object_set_new(object, "usable_levels",
                        json_pack("[ff]", calibration->min_level, calibration->max_level));
    json_object_set_new(object, "models", models_to_json(calibration));
    json_object_set_new(object, "empty_lines", empty_lines);
    json_object_set_new(object, "levels", levels);
    json_object_set_new(object, "table", table);
    json_object_set_new(object, "drift_bound", json_real_or_null(calibration->drift_bound));
    return object;
}

static json_t *spectrum_to_json(const Spectrum *spectrum)
{
    json_t *samples = json_array();
    for (unsigned i = 0; i < spectrum->len; i++)
        json_array_append_new(samples, json_pack("[ff]", spectrum_get(spectrum, i)->nm,
                                                 spectrum_get(spectrum, i)->radiance));
    return samples;
}

static json_t *color_to_json(const ColorCalibration *color)
{
    const Colorimetry *colorimetry = &color->colorimetry;
    json_t *object = json_pack("{ss so s{so so}}", "source",
                               colorimetry->source == COLORIMETRY_SPECTRAL ? "spectra" : "xyz",
                               "additivity_error", json_real_or_null(color->additivity_error),
                               "black", "xyz", vector3_to_json(colorimetry->xyz.black), "lms",
                               vector3_to_json(colorimetry->lms.black));
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        Vector3 xyz = colorimetry->xyz.guns.columns[gun];
        json_t *fit = curve_to_json(color->guns[gun]);
        json_object_set_new(fit, "xyz", vector3_to_json(xyz));
        json_object_set_new(fit, "xyY", vector3_to_json(xyy_from_xyz(xyz)));
        json_object_set_new(fit, "lms", vector3_to_json(colorimetry->lms.guns.columns[gun]));
        if (color->spectra[gun])
            json_object_set_new(fit, "spectrum", spectrum_to_json(color->spectra[gun]));
        json_object_set_new(object, gun_get_name(gun), fit);
    }
    return object;
}

json_t *calibration_to_json(const Calibration *calibration)
{
    const Provenance *provenance = &calibration->provenance;
    json_t *object = json_pack("{ss? ss? ss? ss? sb}", "monitor", provenance->monitor, "mode",
                               provenance->mode, "instrument", provenance->instrument, "date",
                               provenance->date, "synthetic", provenance->synthetic);
    if (provenance->eye)
        json_object_set_new(object, "eye", json_string(provenance->eye));
    json_object_update_new(object, curve_to_json(calibration));
    if (calibration->color)
        json_object_set_new(object, "color", color_to_json(calibration->color));
    if (calibration->id)
        json_object_set_new(object, "id", json_integer(calibration->id));
    return object;
}

static void parse_models(Calibration *calibration, const json_t *object)
{
    const json_t *models = json_object_get(object, "models");
    for (CurveModel model = 0; model < CURVE_MODEL_COUNT; model++) {
        const char *name = curve_model_get_name(model);
        calibration->errors[model] = (CrossValidationError){
            .rms = json_get_number(json_object_get(models, name), "rms_error"),
            .max = json_get_number(json_object_get(models, name), "worst_error"),
        };
        if (g_strcmp0(json_get_string(object, "model"), name) == 0)
            calibration->model = model;
    }
    const json_t *power = json_object_get(models, curve_model_get_name(CURVE_POWER));
    calibration->power_law = (PowerLaw){
        .offset_cd_m2 = json_get_number(power, "offset_cd_m2"),
        .gain_cd_m2 = json_get_number(power, "gain_cd_m2"),
        .gamma = json_get_number(power, "gamma"),
    };
}

static CalibrationLevel parse_level(const json_t *row)
{
    CalibrationLevel level = {
        .level = json_get_number(row, "level"),
        .cd_m2 = json_get_number(row, "cd_m2"),
        .sd = json_get_number(row, "sd"),
        .reading_count = (int)json_integer_value(json_object_get(row, "count")),
    };
    for (CurveModel model = 0; model < CURVE_MODEL_COUNT; model++)
        level.errors[model] = json_get_number(row, LEVEL_ERROR_KEYS[model]);
    return level;
}

static Calibration *parse_curve(const json_t *object)
{
    const json_t *table = json_object_get(object, "table");
    if (json_array_size(table) != GAMMA_TABLE_SIZE)
        return NULL;
    const json_t *levels = json_object_get(object, "levels");
    Calibration *calibration = calibration_new((int)json_array_size(levels));
    parse_models(calibration, object);
    for (size_t i = 0; i < GAMMA_TABLE_SIZE; i++)
        calibration->drive[i] = json_number_value(json_array_get(table, i));
    calibration->min_level = calibration->drive[0];
    calibration->max_level = calibration->drive[GAMMA_TABLE_SIZE - 1];
    calibration->min_cd_m2 = json_get_number(object, "min_cd_m2");
    calibration->max_cd_m2 = json_get_number(object, "max_cd_m2");
    bool is_unbounded = json_is_null(json_object_get(object, "drift_bound"));
    calibration->drift_bound = is_unbounded ? INFINITY : json_get_number(object, "drift_bound");
    for (int i = 0; i < calibration->level_count; i++)
        calibration->levels[i] = parse_level(json_array_get(levels, (size_t)i));
    const json_t *empty_lines = json_object_get(object, "empty_lines");
    for (size_t i = 0; i < json_array_size(empty_lines); i++) {
        int line = (int)json_integer_value(json_array_get(empty_lines, i));
        g_array_append_val(calibration->empty_lines, line);
    }
    return calibration;
}

static Spectrum *parse_spectrum(const json_t *samples)
{
    Spectrum *spectrum = samples ? spectrum_new() : NULL;
    for (size_t i = 0; i < json_array_size(samples); i++) {
        Vector3 pair = vector3_from_json(json_array_get(samples, i));
        g_array_append_vals(spectrum, &(SpectrumSample){.nm = pair.v[0], .radiance = pair.v[1]}, 1);
    }
    return spectrum;
}

static ColorCalibration *parse_color(const json_t *object)
{
    g_autoptr(ColorCalibration) color = g_new0(ColorCalibration, 1);
    Colorimetry *colorimetry = &color->colorimetry;
    bool is_spectral = g_strcmp0(json_get_string(object, "source"), "spectra") == 0;
    colorimetry->source = is_spectral ? COLORIMETRY_SPECTRAL : COLORIMETRY_XYZ;
    const json_t *black = json_object_get(object, "black");
    colorimetry->xyz.black = vector3_from_json(json_object_get(black, "xyz"));
    colorimetry->lms.black = vector3_from_json(json_object_get(black, "lms"));
    color->additivity_error = json_get_number(object, "additivity_error");
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        const json_t *fit = json_object_get(object, gun_get_name(gun));
        color->guns[gun] = parse_curve(fit);
        if (!color->guns[gun])
            return NULL;
        colorimetry->xyz.guns.columns[gun] = vector3_from_json(json_object_get(fit, "xyz"));
        colorimetry->lms.guns.columns[gun] = vector3_from_json(json_object_get(fit, "lms"));
        color->spectra[gun] = parse_spectrum(json_object_get(fit, "spectrum"));
    }
    return g_steal_pointer(&color);
}

Calibration *calibration_from_json(const json_t *object)
{
    g_autoptr(Calibration) calibration = parse_curve(object);
    if (!calibration)
        return NULL;
    calibration->provenance = (Provenance){
        .monitor = g_strdup(json_get_string(object, "monitor")),
        .mode = g_strdup(json_get_string(object, "mode")),
        .instrument = g_strdup(json_get_string(object, "instrument")),
        .date = g_strdup(json_get_string(object, "date")),
        .eye = g_strdup(json_get_string(object, "eye")),
        .synthetic = json_get_boolean(object, "synthetic"),
    };
    const json_t *color = json_object_get(object, "color");
    calibration->color = color ? parse_color(color) : NULL;
    return calibration->color || !color ? g_steal_pointer(&calibration) : NULL;
}
