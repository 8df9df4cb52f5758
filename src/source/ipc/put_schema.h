/* Schemas and custom metadata in their stored form. */
#ifndef TOTUM_SOURCE_IPC_PUT_SCHEMA_H
#define TOTUM_SOURCE_IPC_PUT_SCHEMA_H

#include "base/flatbuffer_put.h"
#include "column/type.h"
#include "source/ipc/format.h"

void ipc_put_schema(FlatLink link, const Schema *schema, Metadata metadata);
void ipc_put_metadata(FlatLink link, Metadata metadata);

#endif
