#include "base/allowance.h"

#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* The file holds a number or "max". A quota has its period after it, and gives whole cores. */
static size_t limit_in(const char *root, const char *group, const char *name) {
    char text[PATH_MAX];
    if (snprintf(text, sizeof text, "%s%s/%s", root, group, name) >= PATH_MAX) return SIZE_MAX;
    FILE *file = fopen(text, "re");
    if (!file) return SIZE_MAX;
    char *rest = fgets(text, sizeof text, file);
    fclose(file);
    size_t limit = rest ? strtoul(text, &rest, 10) : 0;
    if (!limit) return SIZE_MAX;
    size_t period = strtoul(rest, NULL, 10);
    return period ? (limit + period - 1) / period : limit;
}

/* Every group above binds too. In a container, the root is the container's own. */
size_t cgroup_least(const char *root, char *group, const char *name) {
    size_t least = SIZE_MAX;
    if (strcmp(group, "/") != 0) least = limit_in(root, group, name);
    for (char *slash; (slash = strrchr(group, '/'));) {
        *slash = '\0';
        least = size_min(least, limit_in(root, group, name));
    }
    return least;
}

/* Each line is "NUMBER:CONTROLLERS:GROUP". Version 2 names no controllers. Of version 1, only a
 * limit on memory is read. */
static size_t cgroup_limit(bool of_memory) {
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file) return SIZE_MAX;
    size_t least = SIZE_MAX;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        char *old = strstr(line, ":memory:");
        if (old && of_memory)
            least = size_min(least, cgroup_least("/sys/fs/cgroup/memory", strrchr(old, ':') + 1,
                                                 "memory.limit_in_bytes"));
        else if (strncmp(line, "0::", 3) == 0)
            least = size_min(least, cgroup_least("/sys/fs/cgroup", line + 3,
                                                 of_memory ? "memory.max" : "cpu.max"));
    }
    fclose(file);
    return least;
}

static size_t resource_limit(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : SIZE_MAX;
}

size_t usable_memory(void) {
    /* Found once, since reading the files takes as long as a small query. */
    static atomic_size_t installed;
    if (!installed)
        installed = size_min((size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE),
                             cgroup_limit(true));
    return size_min(installed, size_min(resource_limit(RLIMIT_AS), resource_limit(RLIMIT_DATA)));
}

size_t usable_cores(void) {
    static atomic_size_t quota;
    if (!quota) quota = cgroup_limit(false);
    cpu_set_t set;
    size_t cores = sched_getaffinity(0, sizeof set, &set) == 0 ? (size_t)CPU_COUNT(&set) : 1;
    return size_min(size_min(cores, quota), LIMIT_THREADS);
}
