#include "report/naturalness.h"

#include "image/image.h"
#include "store/naturalness.h"
#include "synthesis/naturalness/naturalness_result.h"

/* Below either of these, the classifier is too weak for its errors to be evidence. */
enum { MIN_TRAINING_PATCHES = 2500 };
static constexpr double MIN_ACCURACY = 0.3;

/* `examples` holds [example][class][16][16] levels. */
static void add_example_patches(HtmlDocument *document, const char *set_name, GBytes *examples)
{
    size_t byte_count = 0;
    const uint8_t *levels = g_bytes_get_data(examples, &byte_count);
    int example_count = (int)(byte_count / PATCH_AREA / PATCH_CLASS_COUNT);
    const char *class_names[PATCH_CLASS_COUNT];
    for (int label = 0; label < PATCH_CLASS_COUNT; label++)
        class_names[label] = patch_class_get_name(label);
    g_autoptr(ImageGrid) grid = image_grid_new(&(ImageGridLayout){
        .columns = example_count,
        .rows = PATCH_CLASS_COUNT,
        .width = PATCH_SIZE,
        .height = PATCH_SIZE,
        .cell_width_pt = 44,
        .limit = 1,
        .row_labels = class_names,
    });
    for (int i = 0; i < example_count * PATCH_CLASS_COUNT; i++) {
        float contrasts[PATCH_AREA];
        levels_to_contrasts(contrasts, levels + (ptrdiff_t)i * PATCH_AREA, PATCH_AREA);
        int cell = i % PATCH_CLASS_COUNT * example_count + i / PATCH_CLASS_COUNT;
        image_grid_set_cell(grid, cell, contrasts);
    }
    g_autofree char *name = g_strconcat("patches-", set_name, NULL);
    html_add_image_grid(document, grid, name,
                        "The first test patches. In each column, the controls were synthesised "
                        "from the image that the natural patch comes from.");
}

static void add_training_summary(HtmlDocument *document, const NaturalnessResult *result)
{
    html_add_text(
        document, HTML_PARAGRAPH,
        "It was trained with %s on %d patches, and its best epoch was %d of %d. Its accuracy on "
        "%d test patches is %.1f%%; chance is 20%%. The RMS error of the textures' "
        "statistics is %.3f, and that of the spectra's amplitudes %.1f%%.",
        result->is_plain ? "plain SGD" : "Adam", result->training_patch_count, result->best_epoch,
        result->epoch_count, result->test.patch_count, 100 * result->test.accuracy,
        result->texture_error, 100 * result->spectrum_error);
    if (result->training_patch_count < MIN_TRAINING_PATCHES || result->test.accuracy < MIN_ACCURACY)
        html_add_text(document, HTML_ALERT,
                      "This classifier is undertrained, so its errors are no evidence that the set "
                      "is natural.");
}

static void add_confusion_matrix(const Report *report, const ClassifierScores *scores)
{
    html_add_header_row(report->document,
                        "Actual class, classified as|natural|gan|embedded|texture|spectrum");
    int class_size = scores->patch_count / PATCH_CLASS_COUNT;
    for (int actual = 0; actual < PATCH_CLASS_COUNT; actual++) {
        html_add_row(report->document);
        html_add_cell(report->document, HTML_HEADER_CELL, "%s", patch_class_get_name(actual));
        for (int predicted = 0; predicted < PATCH_CLASS_COUNT; predicted++) {
            int count = (int)lround(class_size * scores->confusion[actual][predicted]);
            report_add_proportion_cell(report,
                                       (Proportion){.successes = count, .count = class_size});
        }
    }
}

void report_add_naturalness(const Report *report, const GArray *tests)
{
    for (unsigned i = 0; i < tests->len; i++) {
        const StoredNaturalness *test = &g_array_index(tests, StoredNaturalness, i);
        NaturalnessResult result = naturalness_result_from_json(test->result);
        html_add_text(report->document, HTML_HEADING, "Naturalness of “%s”", result.set_name);
        html_add_text(report->document, HTML_PARAGRAPH,
                      "On %.10s a classifier was trained to separate five classes of 16 × 16 px "
                      "patches. The class “embedded” is this set, sampled on the side opposite the "
                      "target. If the natural images are JPEG files, compression artefacts may "
                      "identify them.",
                      test->date);
        add_training_summary(report->document, &result);
        add_confusion_matrix(report, &result.test);
        add_example_patches(report->document, result.set_name, test->examples);
    }
}
