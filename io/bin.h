/* The layouts that share the ending .bin and have no mark of their own. The file's length tells them apart. */
#ifndef IO_BIN_H
#define IO_BIN_H

#include "io/packed.h"

typedef struct polyad_bin_layout {
    const polyad_format *format;
    const char *writer; /* for messages, which here give only the cause */
    /* Succeeds only if the image has this layout's length, which it sets if the header is sound. */
    polyad_status (*measure)(const polyad_read_request *request, const polyad_image *image, polyad_packing *packing);
    /* It may take the image's mapping. */
    polyad_status (*unpack)(const polyad_read_request *request, polyad_image *image, const polyad_packing *packing,
                            polyad_tensor_file *file);
} polyad_bin_layout;

extern const polyad_bin_layout polyad_blco_layout, polyad_planc_layout, polyad_splatt_layout;

/* Whether the file with the sizes is beside this one. */
bool polyad_planc_has_info(const char *path);

/* Reads the layout that the options name, or else the only one that fits. */
polyad_status polyad_bin_read(const polyad_read_request *request, polyad_tensor_file *file);

#endif
