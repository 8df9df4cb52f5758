#include "source/sidecar/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/temp.h"
#include "source/input.h"

static char *name_beside(const char *path, const char *name, Arena *arena) {
    const char *slash = strrchr(path, '/');
    return arena_printf(arena, "%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, name);
}

Status replace_check(const char *path, Arena *arena, Error *error) {
    const char *folder = name_beside(path, ".", arena);
    if (!folder) return TOTUM_MEMORY;
    if (access(folder, W_OK | X_OK) == 0) return TOTUM_OK;
    return input_fail("write", path, errno, error);
}

/* These give an errno, or 0. */

static int fill(int descriptor, Text bytes, const struct stat *like) {
    if (!temp_write(descriptor, 0, bytes.bytes, bytes.length)) return errno;
    bool same_group = fchown(descriptor, like->st_uid, like->st_gid) == 0 ||
                      fchown(descriptor, (uid_t)-1, like->st_gid) == 0;
    /* Some file systems have no permissions to set. */
    (void)fchmod(descriptor, like->st_mode & (same_group ? 0666 : 0606));
    return fsync(descriptor) == 0 ? 0 : errno;
}

static int write_and_rename(char *unfinished, const char *path, Text bytes,
                            const struct stat *like) {
    int descriptor = mkostemp(unfinished, O_CLOEXEC);
    if (descriptor < 0) return errno;
    int failure = fill(descriptor, bytes, like);
    close(descriptor);
    if (!failure && rename(unfinished, path) != 0) failure = errno;
    if (failure) unlink(unfinished);
    return failure;
}

Status replace_file(const char *path, Text bytes, const struct stat *like, Arena *arena,
                    Error *error) {
    char *unfinished = name_beside(path, ".totum-XXXXXX", arena);
    if (!unfinished) return TOTUM_MEMORY;
    /* A signal that ends the process waits for the moment that the unfinished file exists. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int failure = write_and_rename(unfinished, path, bytes, like);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure ? input_fail("write", path, failure, error) : TOTUM_OK;
}
