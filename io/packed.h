/* Sparse entries in a binary file: each mode's indices, from 0, and the values are a column of equal words. */
#ifndef IO_PACKED_H
#define IO_PACKED_H

#include "io/formats.h"
#include "io/image.h"

typedef struct polyad_packed_column {
    int64_t offset, stride;
    int bytes;
} polyad_packed_column;

/* What a header says of a file. Messages here give only the cause. */
typedef struct polyad_packing {
    polyad_tensor outline; /* its shape and entries */
    polyad_packed_column indices[POLYAD_MAX_ORDER], values;
    double length; /* of the whole file */
} polyad_packing;

/* Reads the words of a header one after another. */
typedef struct polyad_header_cursor {
    const unsigned char *bytes;
    int64_t offset, end;
} polyad_header_cursor;

/* An unsigned number of 2, 4 or 8 bytes in the machine's byte order, cut to INT64_MAX. */
polyad_status polyad_header_word(polyad_header_cursor *at, int bytes, int64_t *value);

/* The sizes of `order` modes. */
polyad_status polyad_header_shape(polyad_header_cursor *at, int bytes, int64_t order, polyad_tensor *outline);

/* The number of entries. */
polyad_status polyad_header_entries(polyad_header_cursor *at, int bytes, polyad_tensor *outline);

/* Fails unless the image has the length of the packing. */
polyad_status polyad_check_packed_length(const polyad_image *image, const polyad_packing *packing);

/* Reads the entries from `first` up to `end`. */
polyad_status polyad_unpack_range(const polyad_read_request *request, const polyad_image *image,
                                  const polyad_packing *packing, int64_t first, int64_t end, polyad_tensor_file *file);

/* Reads all of them, or has them dealt out. */
polyad_status polyad_unpack_entries(const polyad_read_request *request, const polyad_image *image,
                                    const polyad_packing *packing, polyad_tensor_file *file);

#endif
