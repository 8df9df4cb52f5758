/* What a reader cannot help holding, for the error that names a memory limit that would do. */
#ifndef TOTUM_SOURCE_IPC_NEED_H
#define TOTUM_SOURCE_IPC_NEED_H

#include "source/ipc/file.h"
#include "source/source.h"

/* Reads the head of every batch, so it is only for a run that was refused. */
void ipc_note_need(const IpcFile *file, const ScanRequest *request, Run *run);

#endif
