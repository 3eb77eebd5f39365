/* NumPy's .npy layout: its header, its real types and its element orders. Messages give only the cause. */
#ifndef IO_NPY_H
#define IO_NPY_H

#include <endian.h>
#include <polyad/io.h>
#include <string.h>

/* Room for any header that polyad writes. */
#define POLYAD_NPY_HEADER_BYTES 512

typedef struct polyad_npy_array {
    char kind; /* 'f', 'i', 'u' or 'b' */
    int element_bytes;
    bool is_complex; /* then the rest is of its parts, but for the shape */
    bool big_endian;
    bool fortran_order;
    int dimensions;
    int64_t shape[POLYAD_MAX_ORDER];
    int64_t elements;
} polyad_npy_array;

/* Where an array's bytes come from. `read` gets exactly the next `count` of them, or fails. */
typedef struct polyad_npy_source {
    polyad_status (*read)(void *stream, void *bytes, int64_t count);
    void *stream;
    int64_t bytes; /* in all, with the header; 0 if that is not known */
} polyad_npy_source;

#define POLYAD_NPY_MAGIC "\x93NUMPY"

/* Reads the header, and checks that the source holds what it declares. */
polyad_status polyad_npy_read_header(const polyad_npy_source *source, polyad_npy_array *array);

/* The same, but the array may be complex. */
polyad_status polyad_npy_read_complex_header(const polyad_npy_source *source, polyad_npy_array *array);

/* The same, but it may also hold strings. */
polyad_status polyad_npy_read_string_header(const polyad_npy_source *source, polyad_npy_array *array);

/* Then reads the elements in C order, as POLYAD_F64 or POLYAD_F32. One that is not finite is an error. */
polyad_status polyad_npy_read_elements(const polyad_npy_source *source, const polyad_npy_array *array, polyad_type type,
                                       void *elements);

/* Converts `count` elements, as the file has them in `bytes`, to POLYAD_F64 or POLYAD_F32. */
void polyad_npy_convert(const polyad_npy_array *array, const void *bytes, int64_t count, polyad_type type,
                        void *elements);

/* Fails, saying that the array's elements come to this many bytes instead of what it declares. */
polyad_status polyad_npy_wrong_length(const polyad_npy_array *array, int64_t bytes);

/* Writes the header for an array in C order, and returns its length. */
size_t polyad_npy_format_header(polyad_type type, int dimensions, const int64_t *shape,
                                char header[POLYAD_NPY_HEADER_BYTES]);

/* The same for any of NumPy's kinds of element. */
size_t polyad_npy_format_header_of(char kind, size_t element_bytes, int dimensions, const int64_t *shape,
                                   char header[POLYAD_NPY_HEADER_BYTES]);

/* The same in either order. The elements are in the machine's byte order, and not complex. */
size_t polyad_npy_format_header_for(const polyad_npy_array *array, char header[POLYAD_NPY_HEADER_BYTES]);

/* An element of up to eight bytes, as an unsigned number. */
static inline uint64_t polyad_npy_load_bits(const unsigned char *bytes, int count, bool big_endian)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, (size_t)count);
    return big_endian ? be64toh(bits) >> (64 - 8 * count) : le64toh(bits);
}

#endif
