#include "store/stimuli.h"

#include "store/names.h"
#include "store/query.h"

#include <string.h>

int64_t stimuli_find_set(Study *study, const char *name)
{
    static const char sql[] = "SELECT id FROM stimulus_sets WHERE name = ?";
    int64_t set = query_integer(study, sql, WITH(TEXT(name)));
    if (set)
        return set;
    return query_integer(study, sql, WITH(TEXT(names_resolve(study, NAME_OF_SET, name))));
}

int64_t stimuli_require_set(Study *study, const char *name, GError **error)
{
    if (!study_lock_set(study, name, false, error))
        return 0;
    int64_t set = stimuli_find_set(study, name);
    if (!study_check_error(study, error) || set)
        return set;
    const char *command = "import DIR";
    if (g_str_has_prefix(name, "optimized-"))
        command = "optimize --observer ID";
    else if (g_str_has_prefix(name, "controversial-"))
        command = "optimize --observer ID --controversial";
    return fail_with_code(
        error, ERROR_NOT_FOUND,
        "the study in '%s' has no stimulus set '%s'; add it with 'tachisto stimuli %s --name %s'",
        study->directory, name, command, name);
}

int64_t stimuli_require_images(Study *study, const char *name, GError **error)
{
    int64_t set = stimuli_require_set(study, name, error);
    if (query_integer(study, "SELECT 1 FROM stimuli WHERE set_id = ? AND image_id IS NULL",
                      WITH(INTEGER(set))))
        return fail(error, "'%s' is a set of conditions, which have no images", name);
    return set;
}

static void append_missing(json_t *names, const json_t *more)
{
    for (size_t i = 0; i < json_array_size(more); i++) {
        bool known = false;
        for (size_t j = 0; j < json_array_size(names) && !known; j++)
            known = json_equal(json_array_get(names, j), json_array_get(more, i));
        if (!known)
            json_array_append(names, json_array_get(more, i));
    }
}

/* The union of the JSON arrays that the query selects. */
static json_t *query_columns(Study *study, const char *sql, const Value *values)
{
    json_t *names = json_array();
    g_autoptr(Rows) rows = query(study, sql, values);
    while (query_next(study, rows)) {
        g_autoptr(json_t) columns = query_parse_json(rows, 0);
        append_missing(names, columns);
    }
    return names;
}

json_t *stimuli_list_columns(Study *study, int64_t set)
{
    return query_columns(study, "SELECT columns FROM stimulus_sets WHERE ? IN (id, 0) ORDER BY id",
                         WITH(INTEGER(set)));
}

json_t *stimuli_list_protocol_columns(Study *study, const char *protocol)
{
    return query_columns(study,
                         "SELECT columns FROM stimulus_sets WHERE id IN (SELECT set_id "
                         "FROM sessions AS s CROSS JOIN slots ON session_id = s.id "
                         "CROSS JOIN stimuli AS m ON m.id = stimulus_id "
                         "WHERE is_same_name(protocol, ?)) ORDER BY id",
                         WITH(TEXT(protocol)));
}

int64_t stimuli_extend_set(Study *study, const char *name, const json_t *columns)
{
    int64_t set = stimuli_find_set(study, name);
    if (!set) {
        query_run(study, "INSERT OR IGNORE INTO stimulus_sets (name, columns) VALUES (?, '[]')",
                  WITH(TEXT(names_resolve(study, NAME_OF_SET, name))));
        set = stimuli_find_set(study, name);
    }
    g_autoptr(json_t) all = stimuli_list_columns(study, set);
    append_missing(all, columns);
    g_autofree char *text = json_serialize(all);
    query_run(study, "UPDATE stimulus_sets SET columns = ? WHERE id = ?",
              WITH(TEXT(text), INTEGER(set)));
    return set;
}

static int64_t add_image(Study *study, const Image *image)
{
    g_autoptr(GBytes) pgm = image_to_netpbm(image);
    char hash[IMAGE_HASH_SIZE];
    image_hash_netpbm(g_bytes_get_data(pgm, NULL), g_bytes_get_size(pgm), hash);
    int64_t id = query_integer(study, "SELECT id FROM images WHERE hash = ?", WITH(TEXT(hash)));
    if (!id)
        return query_run(study, "INSERT INTO images (hash, pgm) VALUES (?, ?)",
                         WITH(TEXT(hash), BLOB(pgm)));
    /* Importing an image again repairs a copy that the disk has damaged. */
    query_run(study, "UPDATE images SET pgm = ?2 WHERE id = ?1 AND pgm != ?2",
              WITH(INTEGER(id), BLOB(pgm)));
    return id;
}

StimulusAddResult stimuli_add(Study *study, int64_t set, const Stimulus *stimulus)
{
    int64_t image = stimulus->image ? add_image(study, stimulus->image) : 0;
    g_autofree char *fields = json_dumps(stimulus->fields, JSON_COMPACT | JSON_SORT_KEYS);
    int64_t result = query_integer(study,
                                   "SELECT iif(target IS ?4 AND json_remove(fields, '$.target') = "
                                   "json_remove(?5, '$.target'), ?6, ?7) FROM stimuli "
                                   "WHERE set_id = ?1 AND image_id = ?2 AND nfc(file) = nfc(?3)",
                                   WITH(INTEGER(set), INTEGER(image), TEXT(stimulus->file),
                                        TEXT(stimulus->target), TEXT(fields),
                                        INTEGER(STIMULUS_PRESENT), INTEGER(STIMULUS_CONFLICT)));
    if (result == STIMULUS_ADDED)
        query_run(study,
                  "INSERT INTO stimuli (set_id, image_id, file, target, fields, conversion) "
                  "VALUES (?, ?, ?, ?, ?, ?)",
                  WITH(INTEGER(set), INTEGER_IF(image, image), TEXT(stimulus->file),
                       TEXT(stimulus->target), TEXT(fields), TEXT(stimulus->conversion)));
    return (StimulusAddResult)result;
}

bool stimuli_remove_set(Study *study, int64_t set, GError **error)
{
    g_autoptr(json_t) stored_name = query_json(
        study, "SELECT json_quote(name) FROM stimulus_sets WHERE id = ?", WITH(INTEGER(set)));
    if (!stored_name)
        return study_check_error(study, error);
    const char *name = json_string_value(stored_name);
    if (!study_lock_set(study, name, true, error))
        return false;
    /* One query finds any reference. SQLite's own check would scan the trials for each row. */
    query_script(study, "PRAGMA foreign_keys = OFF");
    study_begin(study);
    if (query_integer(study,
                      "SELECT 1 FROM stimuli WHERE set_id = ? AND id IN (SELECT stimulus_id FROM "
                      "slots UNION SELECT stimulus_id FROM trial_images)",
                      WITH(INTEGER(set))))
        query_fail(study, ERROR_CONFLICT,
                   "the set '%s' has been used in a session, so it is part of the data", name);
    query_run(study, "DELETE FROM stimuli WHERE set_id = ?", WITH(INTEGER(set)));
    query_run(study, "DELETE FROM stimulus_sets WHERE id = ?", WITH(INTEGER(set)));
    query_run(study, "DELETE FROM images WHERE id NOT IN (SELECT ifnull(image_id, 0) FROM stimuli)",
              NULL);
    bool committed = study_commit(study, error);
    query_script(study, "PRAGMA foreign_keys = ON");
    return committed;
}

static GArray *count_targets(Study *study, int64_t set)
{
    GArray *counts = g_array_new(false, false, sizeof(TargetCount));
    g_autoptr(Rows) rows = query(study,
                                 "SELECT target, count(*) FROM stimuli WHERE set_id = ? "
                                 "AND target IS NOT NULL GROUP BY target ORDER BY target",
                                 WITH(INTEGER(set)));
    while (query_next(study, rows)) {
        TargetCount count = {.target = g_intern_string(query_text(rows, 0)),
                             .count = sqlite3_column_int64(rows, 1)};
        g_array_append_val(counts, count);
    }
    return counts;
}

static void clear_summary(void *data)
{
    SetSummary *summary = data;
    g_free(summary->name);
    g_array_unref(summary->targets);
    json_decref(summary->columns);
}

GArray *stimuli_list_sets(Study *study)
{
    GArray *sets = g_array_new(false, false, sizeof(SetSummary));
    g_array_set_clear_func(sets, clear_summary);
    g_autoptr(Rows) rows =
        query(study,
              "SELECT name, (SELECT count(*) FROM stimuli WHERE set_id = s.id), "
              "(SELECT count(DISTINCT image_id) FROM stimuli WHERE set_id = s.id), id, columns "
              "FROM stimulus_sets AS s ORDER BY name",
              NULL);
    while (query_next(study, rows)) {
        SetSummary summary = {.name = query_copy_text(rows, 0),
                              .stimulus_count = sqlite3_column_int64(rows, 1),
                              .distinct_image_count = sqlite3_column_int64(rows, 2),
                              .targets = count_targets(study, sqlite3_column_int64(rows, 3)),
                              .columns = query_parse_json(rows, 4)};
        g_array_append_val(sets, summary);
    }
    return sets;
}

void stimuli_scan(Study *study, int64_t set, const char *const *fields, StimulusVisitor visit,
                  void *context)
{
    unsigned count = g_strv_length((char **)fields);
    /* With the target alone, the index answers the query and no row is read. */
    bool target_only = count == 0 || (count == 1 && strcmp(fields[0], "target") == 0);
    bool needs_file = g_strv_contains(fields, "file") || g_strv_contains(fields, "folder");
    g_autofree char *sql = g_strdup_printf("SELECT id, image_id, target, %s FROM stimuli "
                                           "WHERE set_id = ? ORDER BY target, image_id, id",
                                           target_only ? "NULL, NULL" : "fields, file");
    g_autoptr(Rows) rows = query(study, sql, WITH(INTEGER(set)));
    g_autofree const char **values = g_new0(const char *, count + 1);
    while (query_next(study, rows)) {
        const char *target = query_text(rows, 2);
        g_autoptr(json_t) row = target_only ? NULL : query_parse_json(rows, 3);
        if (row && needs_file) {
            g_autofree char *path = g_path_get_dirname(query_text(rows, 4));
            g_autofree char *directory = g_path_get_basename(path);
            json_object_update_missing_new(
                row, json_pack("{ss ss}", "file", query_text(rows, 4), "folder", directory));
        }
        for (unsigned i = 0; i < count; i++) {
            bool is_target = target_only || strcmp(fields[i], "target") == 0;
            values[i] = is_target ? target : json_string_value(json_object_get(row, fields[i]));
            if (!values[i])
                values[i] = "";
        }
        if (!visit(context, sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 1), target,
                   values))
            return;
    }
}

GArray *stimuli_list_ids(Study *study, int64_t set)
{
    return query_integers(study, "SELECT id FROM stimuli WHERE set_id = ? ORDER BY id",
                          WITH(INTEGER(set)));
}

int64_t stimuli_count(Study *study, int64_t set, int64_t limit)
{
    return query_integer(study,
                         "SELECT count(*) FROM (SELECT 1 FROM stimuli WHERE set_id = ? LIMIT ?)",
                         WITH(INTEGER(set), INTEGER(limit)));
}

GHashTable *stimuli_list_files(Study *study, int64_t set)
{
    GHashTable *files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(Rows) rows =
        query(study, "SELECT file FROM stimuli WHERE set_id = ?", WITH(INTEGER(set)));
    while (query_next(study, rows))
        g_hash_table_add(files, g_strdup(query_text(rows, 0)));
    return files;
}

json_t *stimuli_get_fields(Study *study, int64_t set, const char *file)
{
    return query_json(study,
                      "SELECT fields FROM stimuli WHERE set_id = ? AND file = coalesce(?, file)",
                      WITH(INTEGER(set), TEXT(file)));
}

/* From the columns of a hash and its PGM; NULL if they disagree. */
static Image *decode_checked_image(Rows *rows, int column)
{
    const void *pgm = sqlite3_column_blob(rows, column + 1);
    size_t size = (size_t)sqlite3_column_bytes(rows, column + 1);
    char hash[IMAGE_HASH_SIZE];
    image_hash_netpbm(pgm, size, hash);
    return g_strcmp0(hash, query_text(rows, column)) == 0 ? image_from_netpbm(pgm, size) : NULL;
}

Image *stimuli_load_image(Study *study, const char *hash, GError **error)
{
    g_autoptr(Rows) rows =
        query(study, "SELECT hash, pgm FROM images WHERE hash = ?", WITH(TEXT(hash)));
    bool found = query_next(study, rows);
    Image *image = found ? decode_checked_image(rows, 0) : NULL;
    if (study_check_error(study, error) && !image)
        fail_with_code(error, found ? ERROR_CORRUPT : ERROR_NOT_FOUND,
                       "%s: the image %.12s… is %s; import its set%s", study->path, hash,
                       found ? "damaged" : "not in the study",
                       found ? " again" : ", or give --images DIR");
    return image;
}

Stimulus *stimuli_load(Study *study, int64_t stimulus, GError **error)
{
    g_autoptr(Rows) rows =
        query(study,
              "SELECT file, target, fields, conversion, hash, pgm, s.name, image_id "
              "FROM stimuli AS m LEFT JOIN images AS i ON i.id = m.image_id "
              "JOIN stimulus_sets AS s ON s.id = m.set_id WHERE m.id = ?",
              WITH(INTEGER(stimulus)));
    if (!query_next(study, rows)) {
        if (study_check_error(study, error))
            fail_with_code(error, ERROR_CORRUPT, "%s: the image of stimulus %ld is missing",
                           study->path, stimulus);
        return NULL;
    }
    Image *image = decode_checked_image(rows, 4);
    if (!image && sqlite3_column_int64(rows, 7)) {
        fail_with_code(error, ERROR_CORRUPT,
                       "%s: the pixels of '%s' in the set '%s' are damaged; import the set again",
                       study->path, query_text(rows, 0), query_text(rows, 6));
        return NULL;
    }
    Stimulus *loaded = g_new(Stimulus, 1);
    *loaded = (Stimulus){.file = query_copy_text(rows, 0),
                         .target = query_copy_text(rows, 1),
                         .fields = query_parse_json(rows, 2),
                         .conversion = query_copy_text(rows, 3),
                         .image = image};
    return loaded;
}

void stimulus_free(Stimulus *stimulus)
{
    if (!stimulus)
        return;
    g_free((char *)stimulus->file);
    g_free((char *)stimulus->target);
    json_decref(stimulus->fields);
    g_free((char *)stimulus->conversion);
    g_free(stimulus->image);
    g_free(stimulus);
}
