#include "store/schema.h"

#include "store/query.h"
#include "store/trial_columns.h"

static const char FORMAT_1_SQL[] = {
#embed "format-1.sql" suffix(, 0)
};
static const char FORMAT_2_SQL[] = {
#embed "format-2.sql" suffix(, 0)
};
static const char FORMAT_3_SQL[] = {
#embed "format-3.sql" suffix(, 0)
};
static const char FORMAT_4_SQL[] = {
#embed "format-4.sql" suffix(, 0)
};
static const char VIEWS_SQL[] = {
#embed "views.sql" suffix(, 0)
};

void schema_migrate(Study *study)
{
    static const char *const migrations[STUDY_FORMAT] = {FORMAT_1_SQL, FORMAT_2_SQL, FORMAT_3_SQL,
                                                         FORMAT_4_SQL};
    int64_t format = query_integer(study, "PRAGMA user_version", NULL);
    /* Another process may have upgraded it since the caller looked. */
    if (format >= STUDY_FORMAT)
        return;
    /* Users' own views stay. */
    query_drop_objects(study, "main",
                       "type = 'view' AND (name GLOB 'part_*' OR name GLOB '*_log')");
    for (int64_t step = MAX(format, 0); step < STUDY_FORMAT; step++)
        query_script(study, migrations[step]);
    query_script(study, VIEWS_SQL);
    g_autofree char *trial_log_sql = trial_columns_build_view_sql();
    query_script(study, trial_log_sql);
    g_autofree char *header_sql =
        g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                        SCHEMA_APPLICATION_ID, STUDY_FORMAT);
    query_script(study, header_sql);
}
