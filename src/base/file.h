/* Whole-file reads, durable writes, and the paths of installed files. Returned strings belong to
 * the caller. */
#pragma once

#include "base/error.h"

#include <stdint.h>

static constexpr int64_t MEBIBYTE = INT64_C(1) << 20;

/* Refuses anything over `limit_bytes` before reading it. */
GBytes *file_read(const char *path, int64_t limit_bytes, GError **error);

/* UTF-8 text without its byte-order mark, every line ending in "\n". */
char *file_read_text(const char *path, int64_t limit_bytes, GError **error);

/* After a crash or power cut the file holds either all the old bytes or all the new. */
bool file_write_durably(const char *path, const void *bytes, size_t size, GError **error);

static inline bool file_write_bytes(const char *path, GBytes *bytes, GError **error)
{
    return file_write_durably(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

/* Makes a file or a directory tree, and its name, survive a power cut. */
bool file_sync(const char *path, GError **error);

/* Renames a finished file or directory tree to `path`. Its content is durable before the rename,
 * and the new name on return. */
bool file_commit(const char *partial_path, const char *path, GError **error);

/* The files in a directory at any depth, except hidden ones: paths relative to it, in byte order.
 */
GPtrArray *file_list_recursive(const char *directory, GError **error);

/* The same, and appends to `hidden_entries` the new relative path of each hidden file or directory
 * that it skips. */
GPtrArray *file_list_recursive_full(const char *directory, GPtrArray *hidden_entries,
                                    GError **error);

/* Creates the directory and its parents durably. An existing directory is not an error. */
bool file_make_directory(const char *path, GError **error);

/* For outputs: fails if something is at `path`, unless it is a plain file and `force` is set. */
bool file_check_output_path(const char *path, bool force, GError **error);

/* Bytes that this user can still write beside `path`, or -1 if unknown. */
int64_t file_get_free_bytes(const char *path);

/* Whether `path` is on a file system that other computers may have mounted too, such as NFS. */
bool file_is_on_network(const char *path);

/* The path of `name` in the directory of the running executable. */
char *file_get_executable_path(const char *name);

/* The path of a shipped file or directory, such as "protocols/arcs.yaml". */
char *file_get_data_path(const char *name);
