#include "io/npy.h"

#include <endian.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MAGIC_BYTES = 6,
    VERSION_BYTES = 2,
    MAX_DICTIONARY_BYTES = 10000, /* NumPy's own limit */
    HEADER_ALIGNMENT = 64,
    BLOCK_BYTES = 1 << 14
};

typedef enum accepted {
    ONLY_REAL,
    COMPLEX,
    STRINGS /* and complex numbers */
} accepted;

static const char magic[] = POLYAD_NPY_MAGIC;

static polyad_status bad_header(const char *key)
{
    return polyad_fail(POLYAD_ERROR_INPUT, "its .npy header has no valid '%s'", key);
}

/* The text of the value for `key` in a Python dictionary, or an empty string. */
static const char *find_value(const char *dictionary, const char *key)
{
    const char *found = strstr(dictionary, key);
    found = found ? strchr(found, ':') : NULL;
    return found ? found + 1 + strspn(found + 1, " ") : "";
}

/* `name` is such as "|S12", or "<U12" for four bytes a character. */
static polyad_status parse_string_type(const char *name, polyad_npy_array *array)
{
    long width = strtol(name + 2, NULL, 10);
    if (width < 1 || width > POLYAD_MAX_LINE_BYTES)
        return bad_header("descr");
    array->big_endian = name[0] == '>';
    array->kind = name[1];
    array->element_bytes = (int)(name[1] == 'U' ? 4 * width : width);
    return POLYAD_OK;
}

static polyad_status parse_type(const char *text, accepted also, polyad_npy_array *array)
{
    static const char real_types[] = " f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 b1 ";
    if (*text == '[')
        return polyad_fail(POLYAD_ERROR_INPUT, "it holds records, expected real numbers");
    char name[16], word[8];
    if (sscanf(text, "%*1['\"]%15[]A-Za-z0-9<>|=[]", name) != 1)
        return bad_header("descr");
    if (also == STRINGS && (name[1] == 'S' || name[1] == 'U'))
        return parse_string_type(name, array);
    array->is_complex = also != ONLY_REAL && (strcmp(name + 1, "c8") == 0 || strcmp(name + 1, "c16") == 0);
    if (array->is_complex)
        memcpy(name + 1, name[2] == '8' ? "f4" : "f8", sizeof "f4");
    snprintf(word, sizeof word, " %.4s ", name + 1);
    if (!strchr("<>|=", name[0]) || strlen(name) != 3 || !strstr(real_types, word))
        return polyad_fail(POLYAD_ERROR_INPUT, "it has dtype %s%s, expected real numbers of up to 8 bytes", name,
                           name[1] == 'O' ? " (Python objects)" : "");
    array->big_endian = name[0] == '>' || (name[0] != '<' && BYTE_ORDER == BIG_ENDIAN);
    array->kind = name[1];
    array->element_bytes = name[2] - '0';
    return POLYAD_OK;
}

static polyad_status parse_shape(const char *text, polyad_npy_array *array)
{
    if (*text++ != '(')
        return bad_header("shape");
    array->elements = array->is_complex ? 2 : 1;
    /* Python 2 ended long integers with L. */
    for (char *end; *(text += strspn(text, " ,L")) != ')'; text = end) {
        int64_t size = strtoll(text, &end, 10);
        if (end == text || size < 0 || __builtin_mul_overflow(array->elements, size, &array->elements))
            return bad_header("shape");
        if (array->dimensions == POLYAD_MAX_ORDER)
            return polyad_fail(POLYAD_ERROR_INPUT, "it has more than %d dimensions", POLYAD_MAX_ORDER);
        array->shape[array->dimensions++] = size;
    }
    return POLYAD_OK;
}

static polyad_status parse_dictionary(const char *dictionary, accepted also, polyad_npy_array *array)
{
    POLYAD_TRY(parse_type(find_value(dictionary, "descr"), also, array));
    const char *order = find_value(dictionary, "fortran_order");
    array->fortran_order = strncmp(order, "True", strlen("True")) == 0;
    if (!array->fortran_order && strncmp(order, "False", strlen("False")) != 0)
        return bad_header("fortran_order");
    return parse_shape(find_value(dictionary, "shape"), array);
}

static polyad_status read_header(const polyad_npy_source *source, accepted also, polyad_npy_array *array)
{
    *array = (polyad_npy_array){0};
    unsigned char start[MAGIC_BYTES + VERSION_BYTES], length_field[4];
    POLYAD_TRY(source->read(source->stream, start, sizeof start));
    int version = start[MAGIC_BYTES];
    if (memcmp(start, magic, MAGIC_BYTES) != 0 || version < 1 || version > 3)
        return polyad_fail(POLYAD_ERROR_INPUT, "it is not a .npy array of version 1 to 3");
    int length_bytes = version == 1 ? 2 : 4;
    POLYAD_TRY(source->read(source->stream, length_field, length_bytes));
    int64_t length = (int64_t)polyad_npy_load_bits(length_field, length_bytes, false);
    if (length > MAX_DICTIONARY_BYTES)
        return polyad_fail(POLYAD_ERROR_INPUT, "its .npy header has %" PRId64 " bytes, but the limit is %d", length,
                           MAX_DICTIONARY_BYTES);
    char dictionary[MAX_DICTIONARY_BYTES + 1];
    POLYAD_TRY(source->read(source->stream, dictionary, length));
    dictionary[length] = '\0';
    POLYAD_TRY(parse_dictionary(dictionary, also, array));

    int64_t present = source->bytes - (int64_t)sizeof start - length_bytes - length, declared;
    if (__builtin_mul_overflow(array->elements, array->element_bytes, &declared))
        return bad_header("shape");
    return !source->bytes || declared == present ? POLYAD_OK : polyad_npy_wrong_length(array, present);
}

polyad_status polyad_npy_wrong_length(const polyad_npy_array *array, int64_t bytes)
{
    return polyad_fail(POLYAD_ERROR_INPUT, "it declares %" PRId64 " elements of %d bytes, but holds %" PRId64 " bytes",
                       array->elements, array->element_bytes, bytes);
}

polyad_status polyad_npy_read_header(const polyad_npy_source *source, polyad_npy_array *array)
{
    return read_header(source, ONLY_REAL, array);
}

polyad_status polyad_npy_read_complex_header(const polyad_npy_source *source, polyad_npy_array *array)
{
    return read_header(source, COMPLEX, array);
}

polyad_status polyad_npy_read_string_header(const polyad_npy_source *source, polyad_npy_array *array)
{
    return read_header(source, STRINGS, array);
}

static double from_half(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 0x1f), fraction = (int)(bits & 0x3ff);
    double size = exponent ? ldexp(0x400 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 0x1f)
        size = fraction ? NAN : INFINITY;
    return bits & 0x8000 ? -size : size;
}

static inline double load_element(const polyad_npy_array *array, int width, const unsigned char *bytes)
{
    union {
        uint64_t bits;
        double real;
    } wide = {polyad_npy_load_bits(bytes, width, array->big_endian)};
    union {
        uint32_t bits;
        float real;
    } narrow = {(uint32_t)wide.bits};
    uint64_t sign = UINT64_C(1) << (8 * width - 1);
    switch (array->kind) {
    case 'f':
        if (width == 2)
            return from_half(wide.bits);
        return width == 4 ? narrow.real : wide.real;
    case 'i':
        return (double)(int64_t)((wide.bits ^ sign) - sign);
    case 'b':
        return wide.bits != 0;
    default:
        return (double)wide.bits;
    }
}

static inline void store_element(polyad_type type, void *elements, int64_t place, double value)
{
    if (type == POLYAD_F32)
        ((float *)elements)[place] = (float)value;
    else
        ((double *)elements)[place] = value;
}

__attribute__((always_inline)) static inline void convert(const polyad_npy_array *array, int width,
                                                          const unsigned char *bytes, int64_t count, polyad_type type,
                                                          void *elements)
{
    for (int64_t i = 0; i < count; i++)
        store_element(type, elements, i, load_element(array, width, bytes + i * width));
}

/* With a constant width, an element takes one load. */
void polyad_npy_convert(const polyad_npy_array *array, const void *bytes, int64_t count, polyad_type type,
                        void *elements)
{
    if (array->element_bytes == 1)
        convert(array, 1, bytes, count, type, elements);
    else if (array->element_bytes == 2)
        convert(array, 2, bytes, count, type, elements);
    else if (array->element_bytes == 4)
        convert(array, 4, bytes, count, type, elements);
    else
        convert(array, 8, bytes, count, type, elements);
}

/* Where the element that the file has at `position` belongs in C order. */
static int64_t c_position(const polyad_npy_array *array, int64_t position)
{
    if (!array->fortran_order)
        return position;
    int64_t place = 0;
    for (int d = 0; d < array->dimensions; d++) {
        place = place * array->shape[d] + position % array->shape[d];
        position /= array->shape[d];
    }
    return place;
}

polyad_status polyad_npy_read_elements(const polyad_npy_source *source, const polyad_npy_array *array, polyad_type type,
                                       void *elements)
{
    double values[BLOCK_BYTES / sizeof(double)];
    unsigned char block[BLOCK_BYTES];
    for (int64_t done = 0, count; done < array->elements; done += count) {
        count = MIN(array->elements - done, BLOCK_BYTES / (int64_t)sizeof(double));
        POLYAD_TRY(source->read(source->stream, block, count * array->element_bytes));
        polyad_npy_convert(array, block, count, POLYAD_F64, values);
        for (int64_t i = 0; i < count; i++) {
            int64_t place = c_position(array, done + i);
            if (!isfinite(values[i]))
                return polyad_fail(POLYAD_ERROR_INPUT, "element %" PRId64 " is %s, expected a finite number", place + 1,
                                   isnan(values[i]) ? "NaN" : "infinite");
            store_element(type, elements, place, values[i]);
        }
    }
    return POLYAD_OK;
}

size_t polyad_npy_format_header(polyad_type type, int dimensions, const int64_t *shape,
                                char header[POLYAD_NPY_HEADER_BYTES])
{
    return polyad_npy_format_header_of(type == POLYAD_F64 || type == POLYAD_F32 ? 'f' : 'i', polyad_type_size(type),
                                       dimensions, shape, header);
}

size_t polyad_npy_format_header_of(char kind, size_t element_bytes, int dimensions, const int64_t *shape,
                                   char header[POLYAD_NPY_HEADER_BYTES])
{
    polyad_npy_array array = {.kind = kind, .element_bytes = (int)element_bytes, .dimensions = dimensions};
    for (int d = 0; d < dimensions; d++)
        array.shape[d] = shape[d];
    return polyad_npy_format_header_for(&array, header);
}

size_t polyad_npy_format_header_for(const polyad_npy_array *array, char header[POLYAD_NPY_HEADER_BYTES])
{
    const size_t start = MAGIC_BYTES + VERSION_BYTES + 2, room = POLYAD_NPY_HEADER_BYTES;
    size_t length = start;
    length += (size_t)snprintf(header + length, room - length, "{'descr': '%c%c%d', 'fortran_order': %s, 'shape': (",
                               BYTE_ORDER == BIG_ENDIAN ? '>' : '<', array->kind, array->element_bytes,
                               array->fortran_order ? "True" : "False");
    for (int d = 0; d < array->dimensions; d++)
        length += (size_t)snprintf(header + length, room - length, "%" PRId64 ",", array->shape[d]);
    length += (size_t)snprintf(header + length, room - length, ")}");

    size_t total = roundup(length + 1, HEADER_ALIGNMENT);
    memset(header + length, ' ', total - length);
    header[total - 1] = '\n';
    const unsigned char version_and_length[] = {1, 0, (unsigned char)(total - start),
                                                (unsigned char)((total - start) >> 8)};
    memcpy(mempcpy(header, magic, MAGIC_BYTES), version_and_length, sizeof version_and_length);
    return total;
}
