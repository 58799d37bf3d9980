#include "export/log_tables.h"

#include "export/row_writer.h"

bool export_csv(ExportJob *job, GError **error)
{
    trial_log_scan(job->study, &job->options->filter, row_writer_add, job->rows);
    return study_check_error(job->study, error);
}

bool export_events(ExportJob *job, GError **error)
{
    trial_log_scan_events(job->study, &job->options->filter, job->event_kind, row_writer_add,
                          job->rows);
    return study_check_error(job->study, error);
}

bool export_dictionary(ExportJob *job, GError **error)
{
    static const char *const header[] = {"column", "type", "unit", "meaning"};
    static const char *const type_names[] = {[LOG_COLUMN_TEXT] = "text",
                                             [LOG_COLUMN_INTEGER] = "integer",
                                             [LOG_COLUMN_REAL] = "real",
                                             [LOG_COLUMN_FLAG] = "1 or 0",
                                             [LOG_COLUMN_AS_GIVEN] = "as given"};
    g_autoptr(GArray) columns = trial_log_list_columns(job->study, &job->options->filter);
    if (!study_check_error(job->study, error))
        return false;
    row_writer_add(job->rows, header, G_N_ELEMENTS(header));
    for (unsigned i = 0; i < columns->len; i++) {
        const LogColumn *column = &g_array_index(columns, LogColumn, i);
        const char *cells[] = {column->name, type_names[column->type], column->unit,
                               column->meaning};
        row_writer_add(job->rows, cells, G_N_ELEMENTS(cells));
    }
    return true;
}
