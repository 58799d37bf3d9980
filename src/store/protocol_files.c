#include "store/protocol_files.h"

#include "store/query.h"

void protocol_file_clear(ProtocolFile *file)
{
    g_clear_pointer(&file->path, g_free);
    g_clear_pointer(&file->text, g_free);
}

void protocol_files_store(Study *study, int64_t session, const char *path, const char *text)
{
    query_run(study, "UPDATE sessions SET file_path = ?, file_text = ? WHERE id = ?",
              WITH(TEXT(path), TEXT(text), INTEGER(session)));
}

ProtocolFile protocol_files_load_latest(Study *study, const char *protocol, ObserverKind kind)
{
    g_autoptr(Rows) rows =
        query(study,
              "SELECT file_path, file_text FROM sessions AS s "
              "JOIN observers AS o ON o.id = observer_id JOIN runs AS r ON r.session_id = s.id "
              "WHERE protocol = ? AND kind = ? AND file_text IS NOT NULL "
              "ORDER BY r.sequence DESC, r.id DESC",
              WITH(TEXT(protocol), TEXT(observer_kind_get_name(kind))));
    if (!query_next(study, rows))
        return (ProtocolFile){};
    return (ProtocolFile){.path = query_copy_text(rows, 0), .text = query_copy_text(rows, 1)};
}

GPtrArray *protocol_files_list_paths(Study *study)
{
    return query_texts(study, "SELECT DISTINCT file_path FROM sessions WHERE file_path IS NOT NULL",
                       NULL);
}

GPtrArray *protocol_files_list_versions(Study *study, const char *protocol)
{
    return query_texts(study,
                       "SELECT protocol_text FROM sessions WHERE is_same_name(protocol, ?) GROUP "
                       "BY protocol_text ORDER BY max(id) DESC",
                       WITH(TEXT(protocol)));
}
