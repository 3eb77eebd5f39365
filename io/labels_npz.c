/* Labels as the arrays of a .npz archive. */
#include "io/labels.h"

#include <iconv.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum {
    CODE_POINT_BYTES = 4
};

polyad_status polyad_labels_npz_item(const polyad_labels *labels, const char *name, polyad_npz_item *item,
                                     void **memory)
{
    int64_t count = polyad_labels_count(labels);
    size_t width = 1;
    for (int64_t row = 0; row < count; row++)
        width = MAX(width, strlen(polyad_labels_text(labels, row)));
    POLYAD_TRY(polyad_allocate(memory, MAX(count, 1), width, name));
    for (int64_t row = 0; row < count; row++)
        strncpy((char *)*memory + (size_t)row * width, polyad_labels_text(labels, row), width);
    *item = (polyad_npz_item){"", POLYAD_BYTE, 2, {count, (int64_t)width}, *memory};
    snprintf(item->name, sizeof item->name, "%s", name);
    return POLYAD_OK;
}

static size_t spell_integer(const polyad_npy_array *array, const unsigned char *element, char *text)
{
    uint64_t bits = polyad_npy_load_bits(element, array->element_bytes, array->big_endian);
    uint64_t sign = UINT64_C(1) << (8 * array->element_bytes - 1);
    if (array->kind == 'u')
        return (size_t)sprintf(text, "%" PRIu64, bits);
    return (size_t)sprintf(text, "%" PRId64, (int64_t)((bits ^ sign) - sign));
}

/* NumPy pads a string with zeros. What is beyond the longest label's characters is not needed to refuse it. */
static polyad_status add_unicode(const polyad_npy_array *array, iconv_t to_utf8, const char *element,
                                 polyad_labels *labels, int32_t *row)
{
    char text[(POLYAD_MAX_LABEL_BYTES + 1) * CODE_POINT_BYTES], *end = text;
    size_t left = MIN((size_t)array->element_bytes, sizeof text), room = sizeof text;
    if (iconv(to_utf8, &(char *){(char *)element}, &left, &end, &room) == (size_t)-1)
        return polyad_fail(POLYAD_ERROR_INPUT, "a string is not valid Unicode");
    return polyad_labels_add(labels, text, strnlen(text, (size_t)(end - text)), row);
}

static polyad_status add_element(const polyad_npy_array *array, iconv_t to_utf8, const char *element,
                                 polyad_labels *labels, int32_t *row)
{
    if (array->kind == 'S')
        return polyad_labels_add(labels, element, strnlen(element, (size_t)array->element_bytes), row);
    if (array->kind == 'U')
        return add_unicode(array, to_utf8, element, labels, row);
    char text[sizeof "-9223372036854775808"];
    return polyad_labels_add(labels, text, spell_integer(array, (const unsigned char *)element, text), row);
}

static polyad_status add_each(const polyad_npy_array *array, iconv_t to_utf8, const char *elements,
                              polyad_labels *labels)
{
    for (int64_t i = 0; i < array->elements; i++) {
        int32_t row = -1;
        POLYAD_TRY(add_element(array, to_utf8, elements + i * array->element_bytes, labels, &row));
        if (row != i)
            return polyad_fail(POLYAD_ERROR_INPUT, "elements %d and %" PRId64 " are the same label", row + 1, i + 1);
    }
    return POLYAD_OK;
}

static polyad_status add_elements(const polyad_npy_array *array, const char *elements, int64_t count,
                                  polyad_labels *labels)
{
    if (array->dimensions != 1 || array->elements != count || !strchr("SUiu", array->kind))
        return polyad_fail(POLYAD_ERROR_INPUT, "expected a vector of %" PRId64 " strings or integers", count);
    iconv_t to_utf8 = iconv_open("UTF-8", array->big_endian ? "UCS-4BE" : "UCS-4LE");
    if ((intptr_t)to_utf8 == -1)
        return polyad_fail(POLYAD_ERROR_MEMORY, "not enough memory to convert text");
    polyad_status status = add_each(array, to_utf8, elements, labels);
    iconv_close(to_utf8);
    return status;
}

polyad_status polyad_labels_npz_read(const polyad_npz *archive, const char *name, int64_t count, polyad_labels **labels)
{
    POLYAD_TRY(polyad_labels_create(labels));
    polyad_npy_array array;
    void *elements;
    POLYAD_TRY(polyad_npz_read_raw(archive, name, &array, &elements));
    polyad_status status = add_elements(&array, elements, count, *labels);
    polyad_free(elements);
    if (status != POLYAD_OK)
        return polyad_fail(status, "%s, array %s: %s", archive->path, name, polyad_error_message());
    return POLYAD_OK;
}
