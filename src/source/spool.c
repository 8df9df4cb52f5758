#include "source/spool.h"

#include "base/temp.h"

Status spool_open(const Run *run, const char *path, Input *spool, Error *error) {
    *spool = (Input){.path = path, .descriptor = temp_open(run)};
    return spool->descriptor < 0 ? temp_fail(run, path, error) : TOTUM_OK;
}

Status spool_append(Run *run, Input *spool, const void *bytes, size_t length, Error *error) {
    if (!temp_write(spool->descriptor, spool->size, bytes, length))
        return temp_fail(run, spool->path, error);
    spool->size += length;
    return run_poll(run, -1, error);
}
