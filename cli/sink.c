#include "sink.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "progress.h"

/* Static, for the handlers of signals. */
static char unfinished[PATH_MAX];
static volatile sig_atomic_t has_unfinished;

/* The functions that return an int give an errno, or 0. */

/* `name` in the folder of `path`. `out` may be `path`. */
static int name_beside(const char *path, const char *name, char out[PATH_MAX]) {
    const char *slash = strrchr(path, '/');
    size_t folder = slash && name[0] != '/' ? (size_t)(slash + 1 - path) : 0;
    if (folder + strlen(name) >= PATH_MAX) return ENAMETOOLONG;
    memmove(out, path, folder);
    memcpy(out + folder, name, strlen(name) + 1);
    return 0;
}

/* One link at a time, since the last may name a file that is yet to be made. */
static int find_target(Sink *sink) {
    int failure = name_beside("", sink->path, sink->target);
    while (!failure) {
        char folder[PATH_MAX], link[PATH_MAX];
        struct statfs system;
        if ((failure = name_beside(sink->target, ".", folder))) break;
        if (statfs(folder, &system) != 0) return errno;
        /* Such as /dev/fd/3: whoever opened that file means to go on using it. */
        if (system.f_type == PROC_SUPER_MAGIC) return 0;
        ssize_t length = readlink(sink->target, link, sizeof link - 1);
        if (length < 0) {
            sink->replaces = true;
            return access(folder, W_OK | X_OK) == 0 ? 0 : errno;
        }
        link[length] = '\0';
        failure = name_beside(sink->target, link, sink->target);
    }
    return failure;
}

static int examine(Sink *sink) {
    sink->exists = stat(sink->path, &sink->old) == 0;
    if (!sink->exists) return errno == ENOENT && *sink->path ? find_target(sink) : errno;
    if (S_ISDIR(sink->old.st_mode)) return EISDIR;
    if (access(sink->path, W_OK) != 0) return errno;
    return S_ISREG(sink->old.st_mode) ? find_target(sink) : 0;
}

static totum_status report(const Sink *sink, totum_error *error) {
    if (sink->failure == ENOMEM) return OUT_OF_MEMORY(error);
    const char *reason = strerror(sink->failure);
    if (sink->path) return FAULT(error, TOTUM_IO, "", "cannot write '%s': %s", sink->path, reason);
    return FAULT(error, TOTUM_IO, "", "cannot write to standard output: %s", reason);
}

totum_status sink_aim(Sink *sink, const char *path, totum_error *error) {
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) return TOTUM_OK;
    *sink = (Sink){.path = path};
    sink->failure = examine(sink);
    return sink->failure ? report(sink, error) : TOTUM_OK;
}

bool sink_is_terminal(const Sink *sink) {
    if (!sink->path) return isatty(fileno(sink->file));
    if (!sink->exists || !S_ISCHR(sink->old.st_mode)) return false;
    int descriptor = open(sink->path, O_WRONLY | O_NOCTTY | O_NONBLOCK);
    if (descriptor < 0) return false;
    bool is_terminal = isatty(descriptor);
    close(descriptor);
    return is_terminal;
}

/* No signal may come between making the file and noting it. */
static int create_unfinished(void) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int descriptor = mkstemp(unfinished);
    has_unfinished = descriptor >= 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return descriptor;
}

static int open_path(Sink *sink) {
    if (sink->replaces && name_beside(sink->target, ".totum-XXXXXX", unfinished))
        return ENAMETOOLONG;
    int descriptor =
        sink->replaces ? create_unfinished() : open(sink->path, O_WRONLY | O_APPEND | O_NOCTTY);
    if (descriptor < 0) return errno;
    sink->file = fdopen(descriptor, "w");
    if (sink->file) return 0;
    int failure = errno;
    close(descriptor);
    return failure;
}

int sink_write(void *context, const char *bytes, size_t length) {
    Sink *sink = context;
    if (!sink->file && !sink->failure) sink->failure = open_path(sink);
    /* The output may reach the bar's terminal, also through a pipe. */
    if (!sink->replaces) progress_stop();
    if (!sink->failure &&
        (fwrite(bytes, 1, length, sink->file) < length || fflush(sink->file) != 0))
        sink->failure = errno;
    return sink->failure;
}

static mode_t inherit_access(const Sink *sink, int descriptor) {
    const struct stat *old = &sink->old;
    if (!sink->exists) {
        mode_t mask = umask(0);
        umask(mask);
        return 0666 & ~mask;
    }
    bool same_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
                      fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    return old->st_mode & (same_group ? 0777 : 0707);
}

static int replace_target(const Sink *sink) {
    int descriptor = fileno(sink->file);
    /* Some file systems have no permissions to set. */
    (void)fchmod(descriptor, inherit_access(sink, descriptor));
    if (fsync(descriptor) != 0 || rename(unfinished, sink->target) != 0) return errno;
    has_unfinished = false;
    return 0;
}

totum_status sink_end(Sink *sink, totum_status status, totum_error *error) {
    /* Also an empty result makes a file. */
    if (status == TOTUM_OK && sink_write(sink, "", 0) == 0 && sink->replaces)
        sink->failure = replace_target(sink);
    if (sink->path && sink->file) fclose(sink->file);
    sink_abandon();
    if (!sink->failure) return status;
    /* A reader that closes the pipe has had all that it wants, which is no failure. */
    return sink->failure == EPIPE ? TOTUM_OK : report(sink, error);
}

void sink_abandon(void) {
    if (has_unfinished) unlink(unfinished);
    has_unfinished = false;
}
