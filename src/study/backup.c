#include "study/backup.h"

#include "base/file.h"

#define RIG_FILE "rig.yaml"

static bool copy_database(Study *study, const char *directory, GError **error)
{
    g_autofree char *path = g_build_filename(directory, STUDY_FILE, NULL);
    g_autofree char *partial_path = g_strconcat(path, ".partial", NULL);
    g_autofree char *log_path = g_strconcat(path, "-wal", NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(log_path, G_FILE_TEST_EXISTS))
        return fail_with_code(
            error, ERROR_EXISTS,
            "%s already contains a study; give a new directory, such as one named by the date",
            directory);
    if (!file_make_directory(directory, error) || !study_copy(study, partial_path, error))
        return false;
    return file_commit(partial_path, path, error);
}

static bool copy_rig_file(Study *study, const char *directory, GError **error)
{
    g_autofree char *source = g_build_filename(study_get_directory(study), RIG_FILE, NULL);
    g_autofree char *destination = g_build_filename(directory, RIG_FILE, NULL);
    if (!g_file_test(source, G_FILE_TEST_EXISTS) || g_file_test(destination, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(GBytes) contents = file_read(source, MEBIBYTE, error);
    return contents && file_write_bytes(destination, contents, error);
}

StudyVerification *study_backup(Study *study, const char *directory, GError **error)
{
    if (!copy_database(study, directory, error) || !copy_rig_file(study, directory, error))
        return NULL;
    g_autoptr(Study) copy = study_open(directory, STUDY_READ, error);
    return copy ? study_verify(copy, &(VerifyOptions){.integrity_only = true}, error) : NULL;
}
