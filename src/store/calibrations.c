#include "store/calibrations.h"

#include "base/clock.h"
#include "calibration/calibration_json.h"
#include "calibration/fit.h"
#include "store/query.h"

#include <inttypes.h>

bool calibrations_add(Study *study, Calibration *calibration, const char *readings_text,
                      GError **error)
{
    g_autoptr(json_t) fit = calibration_to_json(calibration);
    g_autofree char *fit_text = json_serialize(fit);
    const Provenance *provenance = &calibration->provenance;
    calibration->id =
        query_run(study,
                  "INSERT INTO calibrations (monitor, mode, date, synthetic, readings, fit) "
                  "VALUES (?, ?, ?, ?, ?, ?)",
                  WITH(TEXT(provenance->monitor), TEXT(provenance->mode), TEXT(provenance->date),
                       INTEGER(provenance->synthetic), TEXT(readings_text), TEXT(fit_text)));
    return study_check_error(study, error);
}

static void load_verifications(Study *study, Calibration *calibration)
{
    g_autoptr(Rows) rows =
        query(study,
              "SELECT result, date, merged FROM verifications WHERE calibration_id = ? ORDER BY id",
              WITH(INTEGER(calibration->id)));
    while (query_next(study, rows)) {
        g_autoptr(json_t) result = json_loads(query_text(rows, 0), 0, NULL);
        Verification *verification = verification_from_json(result);
        verification->calibration_id = calibration->id;
        verification->date = g_strdup(query_text(rows, 1));
        verification->merged = sqlite3_column_int(rows, 2) != 0;
        g_ptr_array_add(calibration->verifications, verification);
    }
}

static GPtrArray *load_id_range(Study *study, int64_t first_id, int64_t last_id, GError **error)
{
    g_autoptr(GPtrArray) calibrations =
        g_ptr_array_new_with_free_func((GDestroyNotify)calibration_free);
    g_autoptr(Rows) rows =
        query(study,
              "SELECT id, merged, json_set(fit, '$.monitor', monitor, '$.mode', mode, '$.date', "
              "date) FROM calibrations WHERE id BETWEEN ? AND ? ORDER BY id",
              WITH(INTEGER(first_id), INTEGER(last_id)));
    while (query_next(study, rows)) {
        int64_t id = sqlite3_column_int64(rows, 0);
        g_autoptr(json_t) fit = json_loads(query_text(rows, 2), 0, NULL);
        Calibration *calibration = calibration_from_json(fit);
        if (!calibration) {
            fail_with_code(error, ERROR_CORRUPT,
                           "calibration %" PRId64 " has no gamma table; restore the study from a "
                           "backup",
                           id);
            return NULL;
        }
        calibration->id = id;
        calibration->merged = sqlite3_column_int(rows, 1) != 0;
        load_verifications(study, calibration);
        g_ptr_array_add(calibrations, calibration);
    }
    return study_check_error(study, error) ? g_steal_pointer(&calibrations) : NULL;
}

GPtrArray *calibrations_load_all(Study *study, GError **error)
{
    return load_id_range(study, 0, INT64_MAX, error);
}

int64_t calibrations_get_newest_id(Study *study)
{
    return query_integer(study, "SELECT max(id) FROM calibrations", NULL);
}

char *calibrations_load_readings(Study *study, int64_t id)
{
    g_autoptr(Rows) rows =
        query(study, "SELECT readings FROM calibrations WHERE id = ?", WITH(INTEGER(id)));
    return query_next(study, rows) ? g_strdup(query_text(rows, 0)) : NULL;
}

static void complete_drift_bound(Study *study, Calibration *calibration)
{
    if (!isnan(calibration->drift_bound))
        return;
    g_autofree char *readings_text = calibrations_load_readings(study, calibration->id);
    if (readings_text)
        calibration_recover_bound(calibration, readings_text);
}

Calibration *calibrations_load(Study *study, int64_t id, GError **error)
{
    int64_t resolved_id = id ? id : calibrations_get_newest_id(study);
    g_autoptr(GPtrArray) found = load_id_range(study, resolved_id, resolved_id, error);
    if (!found)
        return NULL;
    if (found->len > 0) {
        complete_drift_bound(study, found->pdata[0]);
        return g_ptr_array_steal_index(found, 0);
    }
    if (id)
        fail_with_code(error, ERROR_NOT_FOUND, "the study has no calibration %" PRId64, id);
    else
        fail_with_code(error, ERROR_NOT_FOUND, "the study has no calibration yet");
    return NULL;
}

bool calibrations_load_table(Study *study, int64_t id, GammaTable *table, GError **error)
{
    if (id == 0) {
        gamma_table_init_default(table);
        return true;
    }
    g_autoptr(Calibration) calibration = calibrations_load(study, id, error);
    if (calibration)
        calibration_get_table(calibration, table);
    return calibration != NULL;
}

bool calibrations_load_pair(Study *study, int64_t first_id, int64_t right_id, CalibrationPair *pair,
                            GError **error)
{
    if (first_id && !(pair->first = calibrations_load(study, first_id, error)))
        return false;
    return !right_id || (pair->right = calibrations_load(study, right_id, error));
}

void calibrations_bind(Study *study, int64_t id, const char *monitor, const char *mode)
{
    query_run(study,
              "UPDATE calibrations SET monitor = ifnull(monitor, ?), mode = ifnull(mode, ?) "
              "WHERE id = ?",
              WITH(TEXT(monitor), TEXT(mode), INTEGER(id)));
}

void calibrations_add_verification(Study *study, const Verification *verification)
{
    g_autofree char *date = clock_format_current_date();
    g_autoptr(json_t) result = verification_to_json(verification);
    g_autofree char *result_text = json_serialize(result);
    query_run(
        study,
        "INSERT INTO verifications (calibration_id, date, passed, result) VALUES (?, ?, ?, ?)",
        WITH(INTEGER(verification->calibration_id), TEXT(date), INTEGER(verification->passed),
             TEXT(result_text)));
}
