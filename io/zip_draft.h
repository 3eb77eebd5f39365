/* A new zip archive that goes straight into a draft. */
#ifndef IO_ZIP_DRAFT_H
#define IO_ZIP_DRAFT_H

#include <stdio.h>
#include <zip.h>

typedef struct polyad_zip_draft {
    const char *path;
    FILE *file; /* only while the archive is being closed */
    zip_error_t error;
    char buffer[1 << 18];
} polyad_zip_draft;

/* `draft` has its path and is otherwise zeroed, and must outlast the archive. On failure it has the error. */
zip_t *polyad_zip_draft_open(polyad_zip_draft *draft);

#endif
