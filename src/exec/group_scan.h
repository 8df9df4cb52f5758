/* The result of a grouping, as a scan. */
#ifndef TOTUM_EXEC_GROUP_SCAN_H
#define TOTUM_EXEC_GROUP_SCAN_H

#include "exec/group_worker.h"

/* With 0 `partitions` there is one worker, whose table is the result. Else the workers have one
 * layout and are partitioned, and a morsel is a partition, which its reader merges. With `forms` it
 * gives partials. */
Status group_scan_open(GroupWorker *const *workers, size_t count, size_t partitions,
                       const GroupForms *forms, Scan **out);

#endif
