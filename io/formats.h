/* What a tensor format supplies. To add one, write its file, declare it here and list it in formats.c. */
#ifndef IO_FORMATS_H
#define IO_FORMATS_H

#include "io/input.h"

typedef struct polyad_read_request {
    polyad_context *context;
    polyad_input *input;
    polyad_read_options options;
    const polyad_cp_model *model; /* if not NULL, places in it are wanted: a format may read those, with their lines */
} polyad_read_request;

typedef struct polyad_format {
    const char *name;
    /* Judges by the first bytes, which are in the window. The table's last format needs none. */
    bool (*recognises)(const polyad_input *input);
    /* The caller frees the file if this fails. */
    polyad_status (*read)(const polyad_read_request *request, polyad_tensor_file *file);
} polyad_format;

extern const polyad_format polyad_foreign_format;
extern const polyad_format polyad_frostt_format;
extern const polyad_format polyad_market_format;
extern const polyad_format polyad_npy_format;

#endif
