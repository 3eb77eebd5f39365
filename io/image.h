/* All of an input as a plain, mapped file, for formats that are not read from start to end. */
#ifndef IO_IMAGE_H
#define IO_IMAGE_H

#include "io/input.h"

typedef struct polyad_image {
    int descriptor;
    char path[PATH_MAX]; /* opens the same file, for libraries that take no descriptor */
    bool is_temporary;
    const unsigned char *bytes;
    int64_t count;
    bool is_cut; /* the stream goes on */
} polyad_image;

/* A pipe or a gzip stream is copied into memory. Nothing may have been dropped yet. Close it even if this fails. */
polyad_status polyad_image_open(polyad_input *input, polyad_image *image);

/* The same, but a stream is copied only until it has passed this length. */
polyad_status polyad_image_open_up_to(polyad_input *input, double most_bytes, polyad_image *image);

/* The same, but the copy is a temporary file with a name of its own, as HDF5 needs. */
polyad_status polyad_image_open_named(polyad_input *input, polyad_image *image);

void polyad_image_close(polyad_image *image);

#endif
