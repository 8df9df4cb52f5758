/* How much memory the system lets this process use. */
#ifndef TOTUM_BASE_ALLOWANCE_H
#define TOTUM_BASE_ALLOWANCE_H

#include "base/common.h"

/* The least of physical memory, the limits of its cgroups, RLIMIT_AS and RLIMIT_DATA. */
size_t usable_memory(void);

#endif
