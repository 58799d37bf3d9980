#include "rig/color_report.h"

#include "color/color_space.h"
#include "color/observer_tables.h"

enum { LOCUS_ROW_COUNT = 65 }; /* to 700 nm */

static const struct {
    const char *label;
    PlotColor color;
    SeriesStyle marker;
} GUN_STYLES[GUN_COUNT] = {
    {.label = "Red", .color = PLOT_VERMILION, .marker = SERIES_CIRCLES},
    {.label = "Green", .color = PLOT_GREEN, .marker = SERIES_OPEN_SQUARES},
    {.label = "Blue", .color = PLOT_BLUE, .marker = SERIES_TRIANGLES},
};

static void add_numbers(HtmlDocument *document, Vector3 numbers, int digit_count)
{
    for (int i = 0; i < 3; i++)
        html_add_cell(document, HTML_DATA_CELL, "%.*g", digit_count, numbers.v[i]);
}

static void add_light_row(HtmlDocument *document, const char *name, Vector3 xyz, Vector3 lms)
{
    html_add_row(document);
    html_add_cell(document, HTML_HEADER_CELL, "%s", name);
    add_numbers(document, xyy_from_xyz(xyz), 4);
    add_numbers(document, lms, 4);
}

static void add_primaries_table(HtmlDocument *document, const ColorCalibration *color)
{
    const Colorimetry *colorimetry = &color->colorimetry;
    html_add_header_row(document, "|x|y|Y (cd/m²)|L|M|S");
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        g_autofree char *name = g_strconcat(GUN_STYLES[gun].label, ", less black", NULL);
        add_light_row(document, name, colorimetry->xyz.guns.columns[gun],
                      colorimetry->lms.guns.columns[gun]);
    }
    Vector3 white = {{1, 1, 1}};
    add_light_row(document, "White", light_model_predict(&colorimetry->xyz, white),
                  light_model_predict(&colorimetry->lms, white));
    if (colorimetry->xyz.black.v[1] > 0)
        add_light_row(document, "Black", colorimetry->xyz.black, colorimetry->lms.black);
}

static void add_contrast_limits(HtmlDocument *document, const Colorimetry *colorimetry)
{
    static const ColorValue directions[] = {
        {COLOR_DKL, {{0, 1, 0}}},
        {COLOR_CONE_CONTRAST, {{1, 0, 0}}},
        {COLOR_CONE_CONTRAST, {{0, 1, 0}}},
        {COLOR_CONE_CONTRAST, {{0, 0, 1}}},
    };
    ColorContext context = {.colorimetry = colorimetry, .background = rgb_from_gray(0.5)};
    html_add_text(document, HTML_PARAGRAPH, "The largest cone contrasts about mean grey:");
    html_add_header_row(document, "L−M (DKL)|L alone|M alone|S alone");
    html_add_row(document);
    for (size_t i = 0; i < G_N_ELEMENTS(directions); i++) {
        Rgb direction;
        color_resolve_direction(&directions[i], &context, &direction, NULL);
        html_add_cell(document, HTML_DATA_CELL, "%.4f",
                      color_compute_max_contrast(direction, context.background));
    }
}

static void add_curves_figure(HtmlDocument *document, const ColorCalibration *color)
{
    g_autoptr(Figure) figure = figure_new("Drive level", "Luminance (cd/m²)");
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        const Calibration *curve = color->guns[gun];
        double fitted_cd_m2[GAMMA_TABLE_SIZE];
        for (int i = 0; i < GAMMA_TABLE_SIZE; i++)
            fitted_cd_m2[i] = calibration_predict_cd_m2(curve, i / (GAMMA_TABLE_SIZE - 1.0));
        figure_add_series(figure, &(Series){.style = SERIES_LINE,
                                            .color = GUN_STYLES[gun].color,
                                            .count = GAMMA_TABLE_SIZE,
                                            .x = curve->drive,
                                            .y = fitted_cd_m2});
        g_autofree double *levels = g_new(double, curve->level_count);
        g_autofree double *cd_m2 = g_new(double, curve->level_count);
        for (int i = 0; i < curve->level_count; i++) {
            levels[i] = curve->levels[i].level;
            cd_m2[i] = curve->levels[i].cd_m2;
        }
        figure_add_series(figure, &(Series){.label = GUN_STYLES[gun].label,
                                            .style = GUN_STYLES[gun].marker,
                                            .color = GUN_STYLES[gun].color,
                                            .count = curve->level_count,
                                            .x = levels,
                                            .y = cd_m2});
    }
    html_add_figure(document, figure, "guns",
                    "Each gun's mean readings, and the curve that its table inverts.");
}

static void add_spectra_figure(HtmlDocument *document, const ColorCalibration *color)
{
    g_autoptr(Figure) figure = figure_new("Wavelength (nm)", "Radiance (mW/(sr m² nm))");
    for (int gun = 0; gun < GUN_COUNT; gun++) {
        const Spectrum *spectrum = color->spectra[gun];
        g_autofree double *nm = g_new(double, spectrum->len);
        g_autofree double *radiances = g_new(double, spectrum->len);
        for (unsigned i = 0; i < spectrum->len; i++) {
            nm[i] = spectrum_get(spectrum, i)->nm;
            radiances[i] = 1000 * spectrum_get(spectrum, i)->radiance;
        }
        figure_add_series(figure, &(Series){.label = GUN_STYLES[gun].label,
                                            .style = SERIES_LINE,
                                            .color = GUN_STYLES[gun].color,
                                            .count = (int)spectrum->len,
                                            .x = nm,
                                            .y = radiances});
    }
    html_add_figure(document, figure, "spectra", "Each gun at its highest level.");
}

/* Of the chromaticities of xyz[count], as a closed line. */
static void add_outline(Figure *figure, const Vector3 *xyz, int count, Series series)
{
    g_autofree double *x = g_new(double, count + 1);
    g_autofree double *y = g_new(double, count + 1);
    for (int i = 0; i <= count; i++) {
        Vector3 xyy = xyy_from_xyz(xyz[i % count]);
        x[i] = xyy.v[0];
        y[i] = xyy.v[1];
    }
    series.count = count + 1;
    series.x = x;
    series.y = y;
    figure_add_series(figure, &series);
}

static void add_gamut_figure(HtmlDocument *document, const Colorimetry *colorimetry)
{
    g_autoptr(Figure) figure = figure_new("CIE 1931 x", "CIE 1931 y");
    Vector3 locus[LOCUS_ROW_COUNT];
    for (int i = 0; i < LOCUS_ROW_COUNT; i++)
        locus[i] =
            (Vector3){{CIE_1931_OBSERVER[i][0], CIE_1931_OBSERVER[i][1], CIE_1931_OBSERVER[i][2]}};
    Colorimetry srgb = colorimetry_create_assumed();
    add_outline(figure, locus, LOCUS_ROW_COUNT, (Series){.style = SERIES_LINE});
    add_outline(figure, srgb.xyz.guns.columns, GUN_COUNT,
                (Series){.label = "sRGB", .style = SERIES_DASHED_LINE, .color = PLOT_VERMILION});
    add_outline(figure, colorimetry->xyz.guns.columns, GUN_COUNT,
                (Series){.label = "This display", .style = SERIES_LINE, .color = PLOT_BLUE});
    html_add_figure(document, figure, "gamut", "The gamut, within the spectrum locus.");
}

void color_report_add_guns(HtmlDocument *document, const ColorCalibration *color)
{
    bool is_spectral = color->colorimetry.source == COLORIMETRY_SPECTRAL;
    html_add_text(document, HTML_HEADING, "Guns");
    html_add_text(document, HTML_PARAGRAPH,
                  "L, M and S are for the 2° cone fundamentals of Stockman and Sharpe (2000), %s.",
                  is_spectral ? "from spectra" : "estimated from XYZ");
    add_primaries_table(document, color);
    add_contrast_limits(document, &color->colorimetry);
    if (isnan(color->additivity_error))
        html_add_text(document, HTML_ALERT, "The readings have no mixture to test additivity.");
    else
        html_add_text(document, HTML_PARAGRAPH,
                      "Additivity: mixtures differ from the sum of their guns by at most %.2f%% of "
                      "white.",
                      100 * fabs(color->additivity_error));
    add_curves_figure(document, color);
    if (is_spectral)
        add_spectra_figure(document, color);
    add_gamut_figure(document, &color->colorimetry);
}

static void add_value_cell(HtmlDocument *document, double value, int decimal_count)
{
    if (isnan(value))
        html_add_cell(document, HTML_DATA_CELL, "–");
    else
        html_add_cell(document, HTML_DATA_CELL, "%.*f", decimal_count, value);
}

void color_report_add_verification(HtmlDocument *document, const Verification *verification)
{
    html_add_text(document, HTML_PARAGRAPH,
                  "Colours through the guns' tables, with dithering. The tolerance of the distance "
                  "in xy is %g.",
                  CHROMATICITY_TOLERANCE_RATIO * verification->tolerance);
    html_add_header_row(document, "Colour|x|y|Y (cd/m²)|Distance in xy|Error of Y (% of range)|"
                                  "Error of cone contrast (%)");
    for (int i = 0; i < verification->color.count; i++) {
        const VerificationColor *color = &verification->color.colors[i];
        html_add_row(document);
        html_add_cell(document, HTML_HEADER_CELL, "%s", color->name);
        add_value_cell(document, color->xyy.v[0], 4);
        add_value_cell(document, color->xyy.v[1], 4);
        add_value_cell(document, color->xyy.v[2], 2);
        add_value_cell(document, color->chromaticity_error, 4);
        add_value_cell(document, 100 * color->luminance_error, 2);
        add_value_cell(document, 100 * color->cone_contrast_error, 2);
    }
}
