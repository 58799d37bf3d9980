#include "store/fits.h"

#include "base/clock.h"
#include "config.h"
#include "store/names.h"
#include "store/query.h"
#include "store/withdrawals.h"

static const char LATEST_FITS_SQL[] = {
#embed "latest-fits.sql" suffix(, 0)
};

char *weights_add(Study *study, GBytes *tensors)
{
    char *hash = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, tensors);
    query_run(study, "INSERT OR IGNORE INTO weights VALUES (?, ?)",
              WITH(TEXT(hash), BLOB(tensors)));
    return hash;
}

GBytes *weights_load(Study *study, const char *hash)
{
    g_autoptr(Rows) rows =
        query(study, "SELECT tensors FROM weights WHERE hash = ?", WITH(TEXT(hash)));
    if (!query_next(study, rows))
        return NULL;
    const void *bytes = sqlite3_column_blob(rows, 0);
    return g_bytes_new(bytes, (size_t)sqlite3_column_bytes(rows, 0));
}

int64_t fits_add_data(Study *study, const FitData *data)
{
    bool of_set = g_str_equal(data->kind, "truth");
    if (!of_set)
        withdrawals_refuse_code(study, data->subject);
    const char *subject =
        names_resolve(study, of_set ? NAME_OF_SET : NAME_OF_OBSERVER, data->subject);
    g_autofree char *trials = json_serialize(data->trials);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, trials, -1);
    int64_t id =
        query_integer(study, "SELECT id FROM fit_data WHERE subject = ? AND kind = ? AND hash = ?",
                      WITH(TEXT(subject), TEXT(data->kind), TEXT(hash)));
    if (id)
        return id;
    id = query_run(study, "INSERT INTO fit_data (subject, kind, source, hash) VALUES (?, ?, ?, ?)",
                   WITH(TEXT(subject), TEXT(data->kind), TEXT(data->source), TEXT(hash)));
    query_run(study,
              "INSERT INTO fit_trials SELECT ?, key + 1, json_extract(value, '$[0]'),"
              " json_extract(value, '$[1]'), json_extract(value, '$[2]'),"
              " json_extract(value, '$[3]'), json_extract(value, '$[4]'),"
              " json_extract(value, '$[5]') FROM json_each(?)",
              WITH(INTEGER(id), TEXT(trials)));
    return id;
}

void fits_add(Study *study, int64_t data, const char *model, const json_t *result, GBytes *tensors)
{
    g_autofree char *hash = weights_add(study, tensors);
    g_autofree char *date = clock_format_current_date();
    g_autofree char *text = json_serialize(result);
    query_run(study,
              "INSERT INTO fits (data_id, model, date, version, result, weights, sequence) "
              "VALUES (?, ?, ?, ?, ?, ?, ?)",
              WITH(INTEGER(data), TEXT(model), TEXT(date), TEXT(TACHISTO_VERSION), TEXT(text),
                   TEXT(hash), INTEGER(query_next_sequence(study, "fits"))));
}

StoredFits *fits_load_latest(Study *study, const char *observer)
{
    g_autoptr(Rows) row =
        query(study, LATEST_FITS_SQL, WITH(TEXT(names_resolve(study, NAME_OF_OBSERVER, observer))));
    if (!query_next(study, row))
        return NULL;
    StoredFits fits = {.kind = query_copy_text(row, 0),
                       .source = query_copy_text(row, 1),
                       .trial_count = sqlite3_column_int(row, 2),
                       .majority_test_count = sqlite3_column_int(row, 3),
                       .results = query_parse_json(row, 4),
                       .data_id = sqlite3_column_int64(row, 5),
                       .protocol = query_copy_text(row, 6)};
    return g_memdup2(&fits, sizeof fits);
}

void stored_fits_free(StoredFits *fits)
{
    if (!fits)
        return;
    g_free(fits->kind);
    g_free(fits->source);
    g_free(fits->protocol);
    json_decref(fits->results);
    g_free(fits);
}

void fits_scan_trials(Study *study, int64_t data_id,
                      void (*visit)(void *context, const StoredFitTrial *trial), void *context)
{
    g_autoptr(Rows) rows = query(study,
                                 "SELECT protocol, session, trial, stimulus, response FROM "
                                 "fit_trials WHERE data_id = ? ORDER BY position",
                                 WITH(INTEGER(data_id)));
    while (query_next(study, rows))
        visit(context, &(StoredFitTrial){.protocol = query_text(rows, 0),
                                         .session = sqlite3_column_int(rows, 1),
                                         .trial = sqlite3_column_int(rows, 2),
                                         .stimulus = query_text(rows, 3),
                                         .response = query_text(rows, 4)});
}

GPtrArray *fits_list_observers(Study *study, const char *kind)
{
    return query_texts(study, "SELECT DISTINCT subject FROM fit_data WHERE kind = ? ORDER BY 1",
                       WITH(TEXT(kind)));
}
