/* Labels as the arrays of a .npz archive. */
#include "io/labels.h"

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

static uint64_t load_unsigned(const unsigned char *bytes, int count, bool big_endian)
{
    uint64_t value = 0;
    for (int i = 0; i < count; i++)
        value = value << 8 | bytes[big_endian ? i : count - 1 - i];
    return value;
}

static size_t spell_integer(const polyad_npy_array *array, const unsigned char *element, char *text)
{
    uint64_t bits = load_unsigned(element, array->element_bytes, array->big_endian);
    uint64_t sign = UINT64_C(1) << (8 * array->element_bytes - 1);
    if (array->kind == 'u')
        return (size_t)sprintf(text, "%" PRIu64, bits);
    return (size_t)sprintf(text, "%" PRId64, (int64_t)((bits ^ sign) - sign));
}

/* As UTF-8. It stops once the label is too long. */
static size_t spell_unicode(const polyad_npy_array *array, const unsigned char *element, char *text)
{
    size_t length = 0;
    for (int done = 0; done < array->element_bytes && length <= POLYAD_MAX_LABEL_BYTES; done += CODE_POINT_BYTES) {
        uint64_t point = load_unsigned(element + done, CODE_POINT_BYTES, array->big_endian);
        if (!point)
            break;
        int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
        text[length++] = (char)(more ? 0xff80U >> more | point >> 6 * more : point);
        while (more--)
            text[length++] = (char)(0x80 | (point >> 6 * more & 0x3f));
    }
    return length;
}

static polyad_status add_element(const polyad_npy_array *array, const unsigned char *element, polyad_labels *labels,
                                 int32_t *row)
{
    const char *bytes = (const char *)element;
    if (array->kind == 'S')
        return polyad_labels_add(labels, bytes, strnlen(bytes, (size_t)array->element_bytes), row);
    char text[POLYAD_MAX_LABEL_BYTES + CODE_POINT_BYTES];
    size_t length = array->kind == 'U' ? spell_unicode(array, element, text) : spell_integer(array, element, text);
    return polyad_labels_add(labels, text, length, row);
}

static polyad_status add_elements(const polyad_npy_array *array, const unsigned char *elements, int64_t count,
                                  polyad_labels *labels)
{
    if (array->dimensions != 1 || array->elements != count || !strchr("SUiu", array->kind))
        return polyad_fail(POLYAD_ERROR_INPUT, "expected a vector of %" PRId64 " strings or integers", count);
    for (int64_t i = 0; i < count; i++) {
        int32_t row;
        POLYAD_TRY(add_element(array, elements + i * array->element_bytes, labels, &row));
        if (row != i)
            return polyad_fail(POLYAD_ERROR_INPUT, "elements %d and %" PRId64 " are the same label", row + 1, i + 1);
    }
    return POLYAD_OK;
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
