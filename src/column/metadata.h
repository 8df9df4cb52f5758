/* Arrow's custom metadata, of a schema or a file. */
#ifndef TOTUM_COLUMN_METADATA_H
#define TOTUM_COLUMN_METADATA_H

#include "base/common.h"

typedef struct Pair {
    Text key;
    Text value;
} Pair;

typedef struct Metadata {
    const Pair *pairs;
    size_t count;
} Metadata;

#endif
