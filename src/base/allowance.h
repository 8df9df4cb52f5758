/* How much memory, and how many cores, the system lets this process use. */
#ifndef TOTUM_BASE_ALLOWANCE_H
#define TOTUM_BASE_ALLOWANCE_H

#include "base/common.h"

/* The least of physical memory, the limits of its cgroups, RLIMIT_AS and RLIMIT_DATA. */
size_t usable_memory(void);

/* The least of the cores of its affinity and the quotas of its cgroups. */
size_t usable_cores(void);

/* The least number in the files called `name` from `group` up to `root`, or SIZE_MAX. `group` is
 * overwritten. */
size_t cgroup_least(const char *root, char *group, const char *name);

#endif
