/* Threads for one parallel step. They are started on demand, so a small job starts none. */
#ifndef TOTUM_BASE_CREW_H
#define TOTUM_BASE_CREW_H

#include "base/run.h"

typedef struct Crew Crew;

/* Claims work until none is left or the crew has failed. `worker` is below `run->threads`. */
typedef Status (*CrewJob)(Crew *crew, size_t worker, void *context, Error *error);

/* Runs `job` as worker 0 on this thread, and waits for the workers that it recruited. Of several
 * failures, the one with the lowest position is returned. With none, a cancelled run still fails.
 */
Status crew_run(Run *run, CrewJob job, void *context, Error *error);

/* Starts one more worker, if the run allows it and the system can. */
void crew_recruit(Crew *crew);

/* Says how many bytes one worker holds for reading. The crew keeps to as many workers as the
 * readers' share of memory can feed at the highest figure so far, and at least one. */
void crew_weigh(Crew *crew, ptrdiff_t bytes);

/* Whether a worker is beyond that number, and so should claim no more. */
bool crew_is_surplus(const Crew *crew, size_t worker);

/* Says which morsel a worker is at, so that the same input always gives the same error. */
void crew_position(Crew *crew, size_t worker, uint64_t position);

/* Whether some worker has failed: the others finish their morsel and claim no more. */
bool crew_failed(const Crew *crew);

/* Runs `task` for each index below `count`, on all the run's threads. */
typedef Status (*CrewTask)(void *context, size_t worker, size_t index, Error *error);
Status crew_for_each(Run *run, size_t count, CrewTask task, void *context, Error *error);

#endif
