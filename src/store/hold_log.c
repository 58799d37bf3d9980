#include "store/hold_log.h"

#include "store/query.h"

GArray *hold_log_load(Study *study, const char *observer, const char *protocol,
                      const char *response)
{
    GArray *holds = g_array_new(false, false, sizeof(StoredHold));
    g_autoptr(Rows) rows =
        query(study,
              "SELECT session, trial, value, duration_ms, truncated FROM hold_log "
              "WHERE observer = ? AND protocol = ? AND name = ? "
              "ORDER BY session, trial, position",
              WITH(TEXT(observer), TEXT(protocol), TEXT(response)));
    while (query_next(study, rows)) {
        StoredHold hold = {.session = sqlite3_column_int(rows, 0),
                           .trial = sqlite3_column_int(rows, 1),
                           .choice = g_intern_string(query_text(rows, 2)),
                           .duration_ms = query_real(rows, 3),
                           .is_truncated = sqlite3_column_int(rows, 4)};
        g_array_append_val(holds, hold);
    }
    return holds;
}
