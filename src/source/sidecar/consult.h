/* Asking a judge about the zones of a sidecar. */
#ifndef TOTUM_SOURCE_SIDECAR_CONSULT_H
#define TOTUM_SOURCE_SIDECAR_CONSULT_H

#include "source/sidecar/file.h"
#include "source/source.h"

typedef struct Consultation {
    SidecarFile *file;
    const Field *fields;        /* of the file, as it was indexed */
    const ScanRequest *request; /* has a judge, and one range or none */
    const uint8_t *wants;       /* for each of its columns: those of the judge's that still hold */
    Run *run;

    /* The results. After a fault, zones from `judged` on are all pending. */
    size_t judged;
    RowRange *ranges;
    size_t range_count;
    bool has_fault;
    Error fault;
} Consultation;

/* The results live in `arena`. What is wrong with the sidecar is a fault, and no failure. */
Status sidecar_consult(Consultation *consultation, Arena *arena, Error *error);

#endif
