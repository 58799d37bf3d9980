#include "base/file.h"

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <unistd.h>

GBytes *file_read(const char *path, int64_t limit_bytes, GError **error)
{
    struct stat status;
    char *bytes = NULL;
    size_t size = 0;
    if (stat(path, &status) != 0)
        fail_errno(error, "%s", path);
    else if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode))
        fail(error, "%s: is not a file", path);
    else if (status.st_size > limit_bytes)
        fail_with_code(error, ERROR_LIMIT, "%s: is larger than the limit of %ld MiB", path,
                       limit_bytes / MEBIBYTE);
    else if (g_file_get_contents(path, &bytes, &size, error))
        return g_bytes_new_take(bytes, size);
    return NULL;
}

char *file_read_text(const char *path, int64_t limit_bytes, GError **error)
{
    g_autoptr(GBytes) bytes = file_read(path, limit_bytes, error);
    if (!bytes)
        return NULL;
    size_t size = 0;
    const char *cursor = g_bytes_get_data(bytes, &size);
    const char *valid_end = cursor;
    bool valid = g_utf8_validate_len(cursor, size, &valid_end);
    if (g_str_has_prefix(cursor, "\xEF\xBB\xBF"))
        cursor += 3;

    g_autoptr(GString) text = g_string_sized_new(size);
    size_t line = 1;
    for (; cursor < valid_end; cursor++) {
        if (cursor[0] == '\r' && cursor[1] == '\n')
            continue;
        bool ends_line = *cursor == '\r' || *cursor == '\n';
        g_string_append_c(text, ends_line ? '\n' : *cursor);
        line += ends_line;
    }
    if (!valid) {
        fail(error,
             "%s:%zu: is not UTF-8 text; save it with the encoding UTF-8 (in a spreadsheet, as "
             "\"CSV UTF-8\")",
             path, line);
        return NULL;
    }
    return g_string_free(g_steal_pointer(&text), false);
}

/* Returns 0, or -1 with errno set. */
static int sync_path(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -1;
    /* EINVAL: the file system, such as some network ones, cannot sync this kind of file. */
    int result = fsync(fd) == 0 || errno == EINVAL ? 0 : -1;
    int saved_errno = errno;
    close(fd);
    errno = saved_errno;
    return result;
}

static int sync_tree_entry(const char *path, const struct stat *status, int, struct FTW *)
{
    return S_ISREG(status->st_mode) || S_ISDIR(status->st_mode) ? sync_path(path) : 0;
}

static bool sync_tree(const char *path, GError **error)
{
    enum { MAX_OPEN_DIRECTORIES = 16 };
    return nftw(path, sync_tree_entry, MAX_OPEN_DIRECTORIES, FTW_PHYS | FTW_DEPTH) == 0 ||
           fail_errno(error, "%s", path);
}

/* A new name is durable only when the directory that holds it has been synced. */
static bool sync_parent(const char *path, GError **error)
{
    g_autofree char *trimmed = g_strdup(path);
    for (size_t length = strlen(trimmed); length > 1 && trimmed[length - 1] == '/'; length--)
        trimmed[length - 1] = '\0';
    g_autofree char *parent = g_path_get_dirname(trimmed);
    /* A write-only directory, such as a drop box, cannot be opened for syncing. */
    return sync_path(parent) == 0 || errno == EACCES || fail_errno(error, "%s", parent);
}

bool file_sync(const char *path, GError **error)
{
    /* The trailing "." follows a symbolic link to a directory, which FTW_PHYS would not. */
    bool is_directory = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *root = g_build_filename(path, is_directory ? "." : NULL, NULL);
    return sync_tree(root, error) && sync_parent(path, error);
}

bool file_commit(const char *partial_path, const char *path, GError **error)
{
    if (!sync_tree(partial_path, error))
        return false;
    if (rename(partial_path, path) != 0)
        return fail_errno(error, "%s", path);
    return sync_parent(path, error);
}

bool file_write_durably(const char *path, const void *bytes, size_t size, GError **error)
{
    /* Not g_file_set_contents_full, which skips the sync on Btrfs. */
    g_autofree char *partial_path = g_strconcat(path, ".XXXXXX", NULL);
    int fd = g_mkstemp_full(partial_path, O_WRONLY | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail_errno(error, "%s", path);
    FILE *stream = fdopen(fd, "w");
    if (!stream)
        g_error("fdopen: %s", g_strerror(errno));
    bool ok = size == 0 || fwrite(bytes, size, 1, stream) == 1;
    ok &= fclose(stream) == 0;
    ok = ok ? file_commit(partial_path, path, error) : fail_errno(error, "%s", path);
    if (!ok)
        unlink(partial_path);
    return ok;
}

static int compare_paths(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

GPtrArray *file_list_recursive(const char *directory, GError **error)
{
    g_autoptr(GPtrArray) hidden_entries = g_ptr_array_new_with_free_func(g_free);
    return file_list_recursive_full(directory, hidden_entries, error);
}

GPtrArray *file_list_recursive_full(const char *directory, GPtrArray *hidden_entries,
                                    GError **error)
{
    g_autoptr(GHashTable) visited = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) directories = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(directories, g_strdup(""));
    for (unsigned i = 0; i < directories->len; i++) {
        g_autofree char *path = g_build_filename(directory, directories->pdata[i], NULL);
        g_autoptr(GDir) entries = g_dir_open(path, 0, error);
        if (!entries)
            return NULL;
        /* Symbolic links may form a cycle. */
        char *real_path = realpath(path, NULL);
        if (real_path && !g_hash_table_add(visited, real_path))
            continue;
        for (const char *name = NULL; (name = g_dir_read_name(entries));) {
            g_autofree char *entry_path = g_build_filename(path, name, NULL);
            char *relative_path = g_build_filename(directories->pdata[i], name, NULL);
            if (name[0] == '.')
                g_ptr_array_add(hidden_entries, relative_path);
            else
                g_ptr_array_add(g_file_test(entry_path, G_FILE_TEST_IS_DIR) ? directories : files,
                                relative_path);
        }
    }
    g_ptr_array_sort(files, compare_paths);
    g_ptr_array_sort(hidden_entries, compare_paths);
    return g_steal_pointer(&files);
}

bool file_make_directory(const char *path, GError **error)
{
    /* Each directory that is about to be created is a new name in its parent. */
    g_autoptr(GPtrArray) missing = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *ancestor = g_canonicalize_filename(path, NULL);
    while (!g_file_test(ancestor, G_FILE_TEST_EXISTS)) {
        g_ptr_array_add(missing, ancestor);
        ancestor = g_path_get_dirname(ancestor);
    }
    if (g_mkdir_with_parents(path, 0777) != 0)
        return fail_errno(error, "%s: cannot create the directory", path);
    for (unsigned i = 0; i < missing->len; i++)
        if (!sync_parent(missing->pdata[i], error))
            return false;
    return true;
}

bool file_check_output_path(const char *path, bool force, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    /* Outputs are renamed into place, which would remove a device or a link to one. */
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return fail_with_code(error, ERROR_EXISTS, "%s is not a plain file; choose another name",
                              path);
    return force ||
           fail_with_code(error, ERROR_EXISTS,
                          "%s exists; choose another name, or add --force to replace it", path);
}

int64_t file_get_free_bytes(const char *path)
{
    struct statvfs disk;
    return statvfs(path, &disk) == 0 ? (int64_t)(disk.f_bavail * disk.f_frsize) : -1;
}

bool file_is_on_network(const char *path)
{
    enum : uint32_t {
        LUSTRE_MAGIC = 0x0BD00BD0,
        GPFS_MAGIC = 0x47504653,
        BEEGFS_MAGIC = 0x19830326,
        PANFS_MAGIC = 0xAAD7AAEA,
        GFS2_MAGIC = 0x01161970,
    };
    /* FUSE includes sshfs and GlusterFS. */
    static const uint32_t types[] = {
        NFS_SUPER_MAGIC, CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC,  CEPH_SUPER_MAGIC, AFS_SUPER_MAGIC,
        AFS_FS_MAGIC,    V9FS_MAGIC,       OCFS2_SUPER_MAGIC, FUSE_SUPER_MAGIC, LUSTRE_MAGIC,
        GPFS_MAGIC,      BEEGFS_MAGIC,     PANFS_MAGIC,       GFS2_MAGIC};
    struct statfs disk;
    if (statfs(path, &disk) != 0)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if ((uint32_t)disk.f_type == types[i])
            return true;
    return false;
}

char *file_get_executable_path(const char *name)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *bin_directory = g_path_get_dirname(program ? program : ".");
    return g_canonicalize_filename(name, bin_directory);
}

char *file_get_data_path(const char *name)
{
    /* Found from the executable, so that an installation can be moved. */
    g_autofree char *installed = file_get_executable_path(TACHISTO_DATA_FROM_BIN);
    bool is_installed = g_file_test(installed, G_FILE_TEST_IS_DIR);
    return g_build_filename(is_installed ? installed : TACHISTO_SOURCE_DIRECTORY, name, NULL);
}
