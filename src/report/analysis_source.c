#include "report/analysis_source.h"

#include "base/file.h"
#include "protocol/parse_analyses.h"
#include "store/names.h"
#include "store/protocol_files.h"

typedef struct {
    char *protocol;     /* or NULL */
    AnalysisList *list; /* or NULL */
} AnalysisFile;

static void clear_file(AnalysisFile *file)
{
    g_clear_pointer(&file->protocol, g_free);
    g_clear_pointer(&file->list, analysis_list_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(AnalysisFile, clear_file)

static bool parse_text(AnalysisFile *file, const char *name, const char *text, GError **error)
{
    g_autoptr(ConfigDocument) document = config_parse(name, text, error);
    if (!document)
        return false;
    ConfigNode root = config_get_root(document);
    config_check_mapping(root);
    file->protocol = g_strdup(config_get_text(config_get_member(root, "name"), NULL));
    file->list = parse_analyses(root);
    return config_take_error(document, error);
}

static bool read_file(AnalysisFile *file, const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, MEBIBYTE, error);
    return text && parse_text(file, path, text, error);
}

AnalysisList *analysis_source_read_file(const char *path, char **protocol, GError **error)
{
    g_auto(AnalysisFile) file = {};
    if (!read_file(&file, path, error))
        return NULL;
    if (!file.list)
        fail(error, "%s: 'analyses' is missing", path);
    *protocol = g_steal_pointer(&file.protocol);
    return g_steal_pointer(&file.list);
}

/* False if the file is gone, is now another protocol, or has an error, which is reported. */
static bool read_current_file(AnalysisFile *file, const Report *report, const char *path,
                              const char *protocol)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    g_autoptr(GError) error = NULL;
    if (read_file(file, path, &error))
        return file->protocol && name_matches(file->protocol, protocol);
    report_add_warning(report, "%s. The analyses are those of the last session instead.",
                       error->message);
    return false;
}

AnalysisList *analysis_source_load(const Report *report, const TrialRow *trial)
{
    ObserverKind kind = trial->simulated ? OBSERVER_SIMULATED : OBSERVER_REAL;
    g_auto(ProtocolFile) stored = protocol_files_load_latest(report->study, trial->protocol,
                                                             trial->demo ? OBSERVER_DEMO : kind);
    g_auto(AnalysisFile) file = {};
    if (stored.text && !read_current_file(&file, report, stored.path, trial->protocol)) {
        clear_file(&file);
        g_autoptr(GError) error = NULL;
        if (!parse_text(&file, "(stored protocol)", stored.text, &error)) {
            report_add_warning(report, "%s", error->message);
            return NULL;
        }
    }
    return g_steal_pointer(&file.list);
}
