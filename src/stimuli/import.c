#include "stimuli/import.h"

#include "base/plural.h"
#include "base/progress.h"
#include "store/stimuli.h"

/* Images are decoded in batches, which shrink after a large image to bound the memory. */
enum { BATCH_SIZE = 64, LARGE_IMAGE_BATCH_SIZE = 4, LARGE_IMAGE_SAMPLE_COUNT = 1 << 20 };

typedef struct {
    Image *image;
    const char *conversion;
    GError *error; /* set if `image` is NULL */
} DecodedImage;

typedef struct {
    Study *study;
    const ImportOptions *options;
    int64_t set_id;
    bool set_existed;
    ImportResult result;
} Importer;

static bool store_entry(Importer *importer, const ManifestEntry *entry, DecodedImage *decoded,
                        GError **error)
{
    if (!decoded->image) {
        g_propagate_error(error, g_steal_pointer(&decoded->error));
        return false;
    }
    const ImportOptions *options = importer->options;
    Stimulus stimulus = {
        .file = entry->file,
        .target = entry->target,
        .fields = entry->fields,
        .conversion = options->conversion ? options->conversion : decoded->conversion,
        .image = decoded->image,
    };
    StimulusAddResult added = stimuli_add(importer->study, importer->set_id, &stimulus);
    if (!study_check_error(importer->study, error))
        return false;
    /* Files outside the directory are stored under their base names, which may coincide. */
    if (added != STIMULUS_ADDED && !importer->set_existed)
        return fail(error, "%s has the same name and pixels as an earlier file; rename one",
                    entry->path);
    if (added == STIMULUS_CONFLICT)
        return fail_with_code(error, ERROR_CONFLICT,
                              "the set '%s' already has '%s', with another target or other "
                              "columns; import under another --name",
                              options->set, entry->file);
    importer->result.added_count += added == STIMULUS_ADDED;
    importer->result.present_count += added == STIMULUS_PRESENT;
    importer->result.color_count += decoded->image->channel_count > 1;
    importer->result.clipped_count += g_str_equal(decoded->conversion, IMAGE_CONVERSION_CLIPPED);
    return true;
}

static bool import_batch(Importer *importer, const ManifestEntry *entries, int count,
                         bool *has_large_image, GError **error)
{
    DecodedImage decoded[BATCH_SIZE] = {};
    auto read_image = importer->options->as_gray ? image_read : image_read_color;
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < count; i++)
        decoded[i].image = read_image(entries[i].path, importer->options->encoding,
                                      &decoded[i].conversion, &decoded[i].error);
    bool ok = true;
    *has_large_image = false;
    for (int i = 0; i < count; i++) {
        if (ok) {
            ok = store_entry(importer, &entries[i], &decoded[i], error);
            if (!ok && entries[i].manifest)
                g_prefix_error(error, "%s:%d: ", entries[i].manifest, entries[i].line);
        }
        if (decoded[i].image && image_count_samples(decoded[i].image) > LARGE_IMAGE_SAMPLE_COUNT)
            *has_large_image = true;
        g_free(decoded[i].image);
        g_clear_error(&decoded[i].error);
    }
    return ok;
}

static bool import_entries(Importer *importer, const GArray *entries, GError **error)
{
    int total_count = (int)entries->len;
    Progress progress = progress_start("images read", 0, total_count);
    bool has_large_image = true;
    for (int first = 0; first < total_count;) {
        int count = MIN(has_large_image ? LARGE_IMAGE_BATCH_SIZE : BATCH_SIZE, total_count - first);
        if (!import_batch(importer, &g_array_index(entries, ManifestEntry, first), count,
                          &has_large_image, error))
            return false;
        first += count;
        progress_report(&progress, first);
    }
    int added_count = importer->result.added_count;
    if (importer->set_existed && added_count > 0 && !importer->options->append)
        return fail_with_code(
            error, ERROR_EXISTS,
            "the set '%s' exists, and %d of these stimuli %s not in it. Pass "
            "--append, or another --name%s",
            importer->options->set, added_count, plural_select(added_count, "is", "are"),
            importer->result.color_count ? "; or --gray, if the set was imported as grey" : "");
    return true;
}

bool stimuli_import(Study *study, const Manifest *manifest, const ImportOptions *options,
                    ImportResult *result, GError **error)
{
    study_begin(study);
    Importer importer = {
        .study = study,
        .options = options,
        .set_existed = stimuli_find_set(study, options->set) != 0,
    };
    importer.set_id = stimuli_extend_set(study, options->set, manifest->columns);
    if (!import_entries(&importer, manifest->entries, error)) {
        study_rollback(study);
        return false;
    }
    *result = importer.result;
    return study_commit(study, error);
}
