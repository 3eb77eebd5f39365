/* All of an input as a plain, mapped file, for formats that are not read from start to end. */
#ifndef IO_IMAGE_H
#define IO_IMAGE_H

#include "io/input.h"

typedef struct polyad_image {
    const char *name; /* for messages */
    int descriptor;
    char path[PATH_MAX]; /* opens the same file, for libraries that take no descriptor */
    const char *folder;  /* of a temporary file; or NULL */
    bool has_own_name;   /* there */
    const unsigned char *bytes;
    int64_t count;
    bool is_cut; /* the stream goes on */
} polyad_image;

/*
 * A pipe or a gzip stream is copied into memory, or if the input has a sink, into a temporary file. Nothing may have
 * been dropped yet. Close it even if this fails.
 */
polyad_status polyad_image_open(polyad_input *input, polyad_image *image);

/* The same, but a stream is copied only until it has passed this length. */
polyad_status polyad_image_open_up_to(polyad_input *input, double most_bytes, polyad_image *image);

/* The same, but the copy is a temporary file with a name of its own, as HDF5 needs. */
polyad_status polyad_image_open_named(polyad_input *input, polyad_image *image);

/* Makes an empty temporary file in TMPDIR, to be appended to and then mapped. Close it even if this fails. */
polyad_status polyad_image_create(const char *name, polyad_image *image);
polyad_status polyad_image_append(polyad_image *image, const void *bytes, int64_t count);
polyad_status polyad_image_map(polyad_image *image);

/* Gives back the memory of the pages that have been touched. They can still be read. */
void polyad_image_release(const polyad_image *image);

void polyad_image_close(polyad_image *image);

/* Turns a stream, of which nothing has been dropped, into a plain temporary file with the same window. */
polyad_status polyad_input_make_plain(polyad_input *input);

#endif
