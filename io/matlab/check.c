/*
 * matio reads a file of version 4 or 5 that is cut off or damaged without a word, and leaves values unset. So the frame
 * of each variable is checked first: its length, its checksum if it is compressed, and the count of its values.
 */
#include "io/matlab/matlab.h"

#include <byteswap.h>
#include <endian.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum {
    VERSION_5 = 0x0100,
    NATIVE_MARK = 'M' << 8 | 'I',
    TYPE_MATRIX = 14,
    TYPE_COMPRESSED = 15,
    FIRST_NUMERIC_CLASS = 6,
    LAST_NUMERIC_CLASS = 15,
    WORD_BYTES = 4,
    RELEASE_BYTES = 1 << 22,
    HEAD_BYTES = 1 << 14 /* far more than comes before a variable's values */
};

/* By the number of a type. */
static const int type_bytes[] = {0, 1, 1, 2, 2, 4, 4, 4, 0, 8, 0, 0, 8, 8};

/* The first bytes of something. Beyond them it reads as zeros. */
typedef struct head {
    const unsigned char *bytes;
    int64_t count;
    bool swapped;
} head;

typedef struct element {
    int64_t type, bytes;
    int64_t begin, next; /* the offsets of its data, and of the next element within a variable */
} element;

static int64_t word_at(head from, int64_t offset)
{
    uint32_t word = 0;
    if (offset + WORD_BYTES <= from.count)
        memcpy(&word, from.bytes + offset, sizeof word);
    return from.swapped ? bswap_32(word) : word;
}

/* A small element has its length in the upper half of its type, and its data in place of the length. */
static element element_at(head from, int64_t offset)
{
    int64_t type = word_at(from, offset), bytes = word_at(from, offset + WORD_BYTES),
            begin = offset + POLYAD_MATLAB_TAG_BYTES;
    if (type >> 16)
        return (element){type & 0xffff, type >> 16, offset + WORD_BYTES, begin};
    return (element){type, bytes, begin, begin + roundup(bytes, POLYAD_MATLAB_TAG_BYTES)};
}

/* `length` is that of the whole variable, with its tag. */
static bool is_sound(head variable, int64_t length)
{
    element whole = element_at(variable, 0), flags = element_at(variable, whole.begin);
    if (whole.begin + whole.bytes > length)
        return false;
    int64_t class = word_at(variable, flags.begin) & 0xff;
    if (whole.type != TYPE_MATRIX || class < FIRST_NUMERIC_CLASS || class > LAST_NUMERIC_CLASS)
        return true;
    element sizes = element_at(variable, flags.next), name = element_at(variable, sizes.next);
    element values = element_at(variable, name.next);
    double bytes = values.type < (int64_t)(sizeof type_bytes / sizeof *type_bytes) ? type_bytes[values.type] : 0;
    for (int64_t offset = sizes.begin; offset < MIN(sizes.begin + sizes.bytes, variable.count); offset += WORD_BYTES)
        bytes *= (double)word_at(variable, offset);
    return bytes == (double)values.bytes && (!values.bytes || values.begin + values.bytes <= length);
}

static polyad_status refuse_variable(int64_t offset)
{
    return polyad_fail(POLYAD_ERROR_INPUT,
                       "the variable at byte %" PRId64 " is damaged: its sizes or its checksum do not fit its data",
                       offset);
}

/* Checks the compressed variable at `offset`, and appends it to `plain` unless that is NULL. */
static polyad_status inflate_variable(const polyad_image *image, head file, int64_t offset, polyad_image *plain)
{
    unsigned char first[HEAD_BYTES], rest[HEAD_BYTES];
    element packed = element_at(file, offset);
    z_stream stream = {.next_in = (unsigned char *)file.bytes + packed.begin, .avail_in = (uInt)packed.bytes};
    polyad_status status = POLYAD_OK;
    int result = inflateInit(&stream);
    while (result == Z_OK && status == POLYAD_OK) {
        const unsigned char *block = stream.next_out = stream.total_out ? rest : first;
        stream.avail_out = HEAD_BYTES;
        result = inflate(&stream, Z_NO_FLUSH);
        status = plain ? polyad_image_append(plain, block, stream.next_out - block) : POLYAD_OK;
        if (stream.total_out % RELEASE_BYTES == 0)
            polyad_image_release(image);
    }
    int64_t length = (int64_t)stream.total_out;
    inflateEnd(&stream);
    POLYAD_TRY(status);
    bool sound = result == Z_STREAM_END && is_sound((head){first, MIN(length, HEAD_BYTES), file.swapped}, length);
    return sound ? POLYAD_OK : refuse_variable(offset);
}

/* A variable of version 4 has five words (a kind, rows, columns, whether it is complex, its name's length) first. */
static polyad_status check_version_4(const unsigned char *bytes, int64_t count)
{
    static const int precision_bytes[10] = {8, 4, 4, 2, 2, 1}; /* by the kind's tens */
    for (int64_t offset = 0; offset < count;) {
        head variable = {bytes + offset, count - offset, false};
        variable.swapped = word_at(variable, 0) > UINT16_MAX || (word_at(variable, 0) == 0 && BYTE_ORDER == BIG_ENDIAN);
        double words[5];
        for (int i = 0; i < 5; i++)
            words[i] = (double)word_at(variable, i * WORD_BYTES);
        int element_bytes = precision_bytes[word_at(variable, 0) / 10 % 10] * (words[3] ? 2 : 1);
        double length = 5 * WORD_BYTES + words[4] + words[1] * words[2] * element_bytes;
        if (length > (double)variable.count)
            return polyad_fail(POLYAD_ERROR_INPUT,
                               "it is cut off, or not a MATLAB file: a variable at byte %" PRId64
                               " would take %.0f bytes",
                               offset, length);
        offset += (int64_t)length;
    }
    return POLYAD_OK;
}

/* Returns whether the file is of version 5. */
static bool read_header(const polyad_image *image, head *file)
{
    uint16_t marks[2] = {0}; /* the version, and two letters that show the byte order */
    if (image->count >= POLYAD_MATLAB_HEADER_BYTES)
        memcpy(marks, image->bytes + POLYAD_MATLAB_HEADER_BYTES - sizeof marks, sizeof marks);
    *file = (head){image->bytes, image->count, marks[1] != NATIVE_MARK};
    return (file->swapped ? bswap_16(marks[0]) : marks[0]) == VERSION_5;
}

polyad_status polyad_matlab_check(const polyad_image *image)
{
    int64_t count = image->count;
    if (memchr(image->bytes, '\0', (size_t)MIN(count, WORD_BYTES)))
        return check_version_4(image->bytes, count);
    head file;
    if (!read_header(image, &file))
        return POLYAD_OK;
    for (int64_t offset = POLYAD_MATLAB_HEADER_BYTES, end; offset < count; offset = end) {
        element variable = element_at(file, offset);
        end = variable.begin + variable.bytes;
        if (end > count)
            return polyad_fail(POLYAD_ERROR_INPUT,
                               "it is cut off: a variable ends at byte %" PRId64 ", but it has %" PRId64, end, count);
        if (variable.type == TYPE_COMPRESSED)
            POLYAD_TRY(inflate_variable(image, file, offset, NULL));
        else if (!is_sound((head){file.bytes + offset, end - offset, file.swapped}, end - offset))
            return refuse_variable(offset);
    }
    return POLYAD_OK;
}

polyad_status polyad_matlab_inflate(const polyad_image *image, int64_t variable, polyad_image *plain)
{
    head file;
    read_header(image, &file);
    int64_t offset = POLYAD_MATLAB_HEADER_BYTES;
    for (; variable > 0; variable--) {
        element earlier = element_at(file, offset);
        offset = earlier.begin + earlier.bytes;
    }
    if (element_at(file, offset).type != TYPE_COMPRESSED)
        return refuse_variable(offset);
    POLYAD_TRY(polyad_image_append(plain, image->bytes, POLYAD_MATLAB_HEADER_BYTES));
    return inflate_variable(image, file, offset, plain);
}
