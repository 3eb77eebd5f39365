/* NumPy's .npz archives of named arrays. */
#ifndef IO_NPZ_H
#define IO_NPZ_H

#include "io/npy.h"

#include <stdio.h>
#include <zip.h>

/* An array to write, in C order. One of POLYAD_BYTE holds strings, and its last dimension is their width. */
typedef struct polyad_npz_item {
    char name[32];
    polyad_type type;
    int dimensions;
    int64_t shape[POLYAD_MAX_ORDER];
    const void *elements;
} polyad_npz_item;

/* Replaces `path` with an archive of the items up to the first without a name. They are not copied or compressed. */
polyad_status polyad_npz_write(const char *path, const polyad_npz_item *items);

/* The same, but where files[i] is not NULL, it is flushed and holds item i as a .npy, and the item only names it. */
polyad_status polyad_npz_write_from(const char *path, const polyad_npz_item *items, FILE *const *files);

typedef struct polyad_npz {
    const char *path;
    zip_t *zip;
    int64_t file_bytes;
} polyad_npz;

polyad_status polyad_npz_open(polyad_npz *archive, const char *path);
/* The same, but messages call it `name`. */
polyad_status polyad_npz_open_as(polyad_npz *archive, const char *path, const char *name);
void polyad_npz_close(polyad_npz *archive);

bool polyad_npz_has(const polyad_npz *archive, const char *name);

/* Reads only an array's header. */
polyad_status polyad_npz_describe(const polyad_npz *archive, const char *name, polyad_npy_array *array);

/* The same for any array that polyad_npz_read_raw takes. */
polyad_status polyad_npz_describe_any(const polyad_npz *archive, const char *name, polyad_npy_array *array);

/* Reads an array that must have `count` elements, as polyad_npy_read_elements does. */
polyad_status polyad_npz_read(const polyad_npz *archive, const char *name, int64_t count, polyad_type type,
                              void *elements);

/* Fails if the archive has an array format_version that is not this. */
polyad_status polyad_npz_check_version(const polyad_npz *archive, int64_t version);

/* Takes all the elements from the source. A message gives only the cause. */
typedef polyad_status polyad_npz_reader(void *argument, const polyad_npy_array *array, const polyad_npy_source *source);

/* Opens an array of any shape, also complex or of kind S or U, and has it read. */
polyad_status polyad_npz_read_by(const polyad_npz *archive, const char *name, polyad_npz_reader *read, void *argument);

/* Reads such an array as the file has it. Free it with polyad_free. */
polyad_status polyad_npz_read_raw(const polyad_npz *archive, const char *name, polyad_npy_array *array,
                                  void **elements);

#endif
