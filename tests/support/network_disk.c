/* Reports every file system as NFS. */
#include <dlfcn.h>
#include <linux/magic.h>
#include <sys/statfs.h>

/* With 64-bit file offsets, the header renames this to statfs64, as it does the program's call. */
int statfs(const char *path, struct statfs *disk)
{
    typeof(statfs) *real_statfs = dlsym(RTLD_NEXT, "statfs64");
    int status = real_statfs(path, disk);
    disk->f_type = NFS_SUPER_MAGIC;
    return status;
}
