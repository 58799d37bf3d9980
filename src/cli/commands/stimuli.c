/* The commands that import, inspect and export stimulus sets. */
#include "store/stimuli.h"
#include "base/log.h"
#include "base/plural.h"
#include "cli/commands/commands.h"
#include "stimuli/contact_sheet.h"
#include "stimuli/export.h"
#include "stimuli/import.h"
#include "stimuli/luminance_levels.h"

#include <stdio.h>
#include <string.h>

static struct {
    const char *set_name, *encoding, *output_path;
    int bit_depth;
    bool as_gray, as_grey, append, force;
} options;

static const Option IMPORT_OPTIONS[] = {
    {"name", "SET", "Name of the stimulus set", .label = &options.set_name, .required = true},
    {"encoding", "linear|srgb",
     "Transfer function of the pixel values; required for JPEG or colour files without a profile",
     .text = &options.encoding, .choices = "linear srgb"},
    {"gray", NULL, "Convert colour to its luminance", .flag = &options.as_gray},
    {"grey", NULL, "The same as --gray", .flag = &options.as_grey},
    {"append", NULL, "Add the images to an existing set", .flag = &options.append},
    {},
};

static const char *select_stimulus_noun(int count)
{
    return plural_select(count, "stimulus", "stimuli");
}

static json_t *summarize_import(const Manifest *manifest, const ImportResult *result)
{
    log_info("Added %d %s to '%s'.", result->added_count, select_stimulus_noun(result->added_count),
             options.set_name);
    if (result->present_count > 0)
        log_info("It already had %d.", result->present_count);
    if (result->color_count > 0)
        log_info("%d %s colour or transparency; --gray imports their luminance instead.",
                 result->color_count, plural_select(result->color_count, "has", "have"));
    if (result->clipped_count > 0)
        log_warning("%d %s colours outside the gamut of sRGB, which are clipped",
                    result->clipped_count,
                    plural_select(result->clipped_count, "image has", "images have"));
    int targetless_count = 0;
    for (unsigned i = 0; i < manifest->entries->len; i++)
        targetless_count += !g_array_index(manifest->entries, ManifestEntry, i).target;
    if (targetless_count > 0)
        log_info("%d %s no target, which is normal for masks.", targetless_count,
                 plural_select(targetless_count, "has", "have"));

    json_t *unlisted_files = json_array();
    for (unsigned i = 0; i < manifest->unlisted_files->len; i++)
        json_array_append_new(unlisted_files, json_string(manifest->unlisted_files->pdata[i]));
    return json_pack("{ss si si si si si so}", "set", options.set_name, "added",
                     result->added_count, "present", result->present_count, "color",
                     result->color_count, "clipped", result->clipped_count, "unlisted",
                     (int)manifest->unlisted_files->len, "unlisted_files", unlisted_files);
}

static json_t *run_import(const Invocation *invocation, GError **error)
{
    ImportOptions import = {.set = options.set_name,
                            .as_gray = options.as_gray || options.as_grey,
                            .append = options.append};
    if (options.encoding)
        import.encoding = strcmp(options.encoding, "linear") == 0 ? ENCODING_LINEAR : ENCODING_SRGB;
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_WRITE, error);
    if (!study)
        return NULL;
    g_autoptr(Manifest) manifest = manifest_scan_directory(invocation->arguments[0], error);
    ImportResult result;
    if (!manifest || !stimuli_import(study, manifest, &import, &result, error))
        return NULL;
    return summarize_import(manifest, &result);
}

static void print_set(const SetSummary *set)
{
    printf("%-20s %9ld %9ld ", set->name, set->stimulus_count, set->distinct_image_count);
    for (unsigned i = 0; i < set->targets->len; i++) {
        const TargetCount *count = &g_array_index(set->targets, TargetCount, i);
        printf("%s%s %ld", i ? ", " : " ", count->target, count->count);
    }
    puts(set->targets->len > 0 ? "" : " none");
}

static json_t *summarize_set(const SetSummary *set)
{
    json_t *targets = json_object();
    for (unsigned i = 0; i < set->targets->len; i++) {
        const TargetCount *count = &g_array_index(set->targets, TargetCount, i);
        json_object_set_new(targets, count->target, json_integer(count->count));
    }
    return json_pack("{ss sI sI so sO?}", "name", set->name, "count",
                     (json_int_t)set->stimulus_count, "distinct_images",
                     (json_int_t)set->distinct_image_count, "targets", targets, "columns",
                     set->columns);
}

static json_t *run_list(const Invocation *invocation, GError **error)
{
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_READ, error);
    if (!study)
        return NULL;
    g_autoptr(GArray) sets = stimuli_list_sets(study);
    if (!study_check_error(study, error))
        return NULL;
    if (!invocation->json)
        printf("%-20s %9s %9s  %s\n", "set", "stimuli", "distinct", "targets");
    json_t *summaries = json_array();
    for (unsigned i = 0; i < sets->len; i++) {
        const SetSummary *set = &g_array_index(sets, SetSummary, i);
        if (!invocation->json)
            print_set(set);
        json_array_append_new(summaries, summarize_set(set));
    }
    return json_pack("{so}", "sets", summaries);
}

static const Option SHEET_OPTIONS[] = {
    {"out", "FILE", "Output PNG file", .text = &options.output_path, .required = true},
    {"force", NULL, "Overwrite an existing output file", .flag = &options.force},
    {},
};

static json_t *run_sheet(const Invocation *invocation, GError **error)
{
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_READ, error);
    if (!study)
        return NULL;
    const char *set_name = invocation->arguments[0];
    int count = 0;
    if (!stimuli_write_contact_sheet(study, set_name, options.output_path, options.force, &count,
                                     error))
        return NULL;
    log_info("Wrote %d %s of '%s' to %s.", count, select_stimulus_noun(count), set_name,
             options.output_path);
    return json_pack("{ss si}", "set", set_name, "shown", count);
}

static const Option EXPORT_OPTIONS[] = {
    {"out", "DIR", "Output directory", .text = &options.output_path, .required = true},
    {"force", NULL, "Overwrite existing output files", .flag = &options.force},
    {},
};

static json_t *run_export(const Invocation *invocation, GError **error)
{
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_READ, error);
    if (!study)
        return NULL;
    const char *set_name = invocation->arguments[0];
    int count = 0;
    if (!stimuli_export(study, set_name, options.output_path, options.force, &count, error))
        return NULL;
    log_info("Wrote %d %s to %s.", count, select_stimulus_noun(count), options.output_path);
    return json_pack("{ss si}", "set", set_name, "count", count);
}

static const Option LEVELS_OPTIONS[] = {
    {"bits", "N", "Bit depth of the framebuffer", .integer = &options.bit_depth, .min = 1,
     .max = 16, .default_value = "8"},
    {},
};

static json_t *count_range_to_json(CountRange range)
{
    return json_pack("{so so so}", "least", json_real_or_null(range.min), "median",
                     json_real_or_null(range.median), "most", json_real_or_null(range.max));
}

static json_t *run_levels(const Invocation *invocation, GError **error)
{
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_READ, error);
    if (!study)
        return NULL;
    const char *set_name = invocation->arguments[0];
    LuminanceLevels levels;
    if (!stimuli_count_levels(study, set_name, options.bit_depth, &levels, error))
        return NULL;
    log_info("Distinct values per stimulus in '%s': median %.0f.", set_name, levels.values.median);
    log_info("Distinct luminances at %d bits, with %s and no dithering: median %.0f, range %.0f to "
             "%.0f.",
             options.bit_depth,
             levels.calibration_id ? "the newest calibration" : "an assumed gamma of 2.2",
             levels.luminances.median, levels.luminances.min, levels.luminances.max);
    return json_pack("{ss si so so so}", "set", set_name, "bits", options.bit_depth, "calibration",
                     levels.calibration_id ? json_integer(levels.calibration_id) : json_null(),
                     "values", count_range_to_json(levels.values), "luminances",
                     count_range_to_json(levels.luminances));
}

static json_t *run_remove(const Invocation *invocation, GError **error)
{
    const char *set_name = invocation->arguments[0];
    g_autoptr(Study) study = study_open(invocation->study_directory, STUDY_WRITE, error);
    if (!study)
        return NULL;
    int64_t set_id = stimuli_require_set(study, set_name, error);
    if (!set_id || !stimuli_remove_set(study, set_id, error))
        return NULL;
    log_info("Removed the set '%s'.", set_name);
    return json_pack("{ss}", "removed", set_name);
}

const Command STIMULI_COMMANDS[] = {
    {
        .name = "stimuli import",
        .arguments = "DIR",
        .summary = "Import a directory of PNG, JPEG, TIFF, BMP or WebP images",
        .options = IMPORT_OPTIONS,
        .run = run_import,
    },
    {
        .name = "stimuli list",
        .summary = "List the study's stimulus sets",
        .run = run_list,
    },
    {
        .name = "stimuli sheet",
        .arguments = "SET",
        .summary = "Write a contact sheet of a set",
        .options = SHEET_OPTIONS,
        .run = run_sheet,
    },
    {
        .name = "stimuli export",
        .arguments = "SET",
        .summary = "Write a set as PNG files with a manifest",
        .options = EXPORT_OPTIONS,
        .run = run_export,
    },
    {
        .name = "stimuli levels",
        .arguments = "SET",
        .summary = "Count the distinct luminances of a set after calibration",
        .options = LEVELS_OPTIONS,
        .run = run_levels,
    },
    {
        .name = "stimuli remove",
        .arguments = "SET",
        .summary = "Remove a set that no session has used",
        .run = run_remove,
    },
    {},
};
