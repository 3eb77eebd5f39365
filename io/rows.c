/* Reading a matrix some rows at a time. A .npy file is streamed, and one of another format is held whole. */
#include "io/rows.h"

#include "io/cells.h"
#include "io/formats.h"
#include "io/image.h"
#include "io/npy.h"
#include "io/shared_file.h"

#include <endian.h>
#include <inttypes.h>
#include <polyad/ranks.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

enum {
    PIECE_ELEMENTS = 1 << 10,
    LARGEST_ELEMENT_BYTES = 16
};

struct polyad_row_reader {
    polyad_input input;
    polyad_tensor_file held; /* dense; it has no values while a file is streamed */
    polyad_cell_sink sink;
    polyad_image spilled;
    polyad_npy_array array;
    int64_t offset; /* of the next byte, or in a plain file of the first element */
    int64_t next_row;
    bool by_columns;
    bool input_failed; /* and so its message names the file already */
    char path[];
};

/* Where the elements go. */
struct destination {
    polyad_type type;
    size_t element_bytes;
    char *first;
    int64_t step; /* in elements */
};

static polyad_status read_bytes(void *stream, void *bytes, int64_t count)
{
    struct polyad_row_reader *reader = stream;
    polyad_status status = polyad_input_extend(&reader->input, reader->offset + count);
    reader->input_failed = status != POLYAD_OK;
    POLYAD_TRY(status);
    if (reader->input.end < reader->offset + count)
        return polyad_fail(POLYAD_ERROR_INPUT, reader->input.end ? "it is cut off" : "it is empty");
    memcpy(bytes, polyad_input_at(&reader->input, reader->offset), (size_t)count);
    reader->offset += count;
    polyad_input_drop(&reader->input, reader->offset);
    return POLYAD_OK;
}

static polyad_status name_the_file(const struct polyad_row_reader *reader, polyad_status status)
{
    if (status == POLYAD_OK || reader->input_failed)
        return status;
    return polyad_fail(status, "%s: %s", reader->input.name, polyad_error_message());
}

static polyad_status read_shape(polyad_row_file *file)
{
    struct polyad_row_reader *reader = file->reader;
    const polyad_npy_array *array = &reader->array;
    polyad_npy_source source = {read_bytes, reader, reader->input.file_bytes};
    POLYAD_TRY(polyad_npy_read_complex_header(&source, &reader->array));
    if (array->dimensions != 1 && array->dimensions != 2)
        return polyad_fail(POLYAD_ERROR_INPUT, "it has %d dimensions, expected a matrix with a row for each sample",
                           array->dimensions);
    file->rows = array->shape[0];
    file->is_vector = array->dimensions == 1;
    file->columns = file->is_vector ? 1 : array->shape[1];
    file->is_complex = array->is_complex;
    if (!file->columns)
        return polyad_fail(POLYAD_ERROR_INPUT, "it has no columns");
    reader->by_columns = array->fortran_order && file->rows > 1 && file->columns > 1;
    if (reader->by_columns && !reader->input.file_bytes)
        return polyad_fail(POLYAD_ERROR_INPUT, "it is in Fortran order, which only a plain file can be read by rows "
                                               "in: save numpy.ascontiguousarray of it");
    return POLYAD_OK;
}

static polyad_status make_dense(const polyad_read_request *request, polyad_tensor_file *held)
{
    polyad_tensor_file sparse = *held;
    *held = (polyad_tensor_file){0};
    polyad_status status = polyad_entries_to_cells(&sparse.tensor, *request->is_complex ? 2 : 1, held);
    polyad_tensor_file_free(&sparse);
    return polyad_blame_input(request, status);
}

static polyad_status spill(void *owner, const polyad_tensor *dense, int64_t first, int64_t count)
{
    (void)first;
    return polyad_image_append(owner, dense->values, count * (int64_t)polyad_type_size(dense->value_type));
}

static polyad_status begin_spilling(struct polyad_row_reader *reader)
{
    reader->sink = (polyad_cell_sink){spill, &reader->spilled};
    reader->input.sink = &reader->sink;
    return polyad_image_create(reader->input.name, &reader->spilled);
}

static polyad_status map_spilled(struct polyad_row_reader *reader)
{
    POLYAD_TRY(polyad_image_map(&reader->spilled));
    polyad_tensor_file_free(&reader->held);
    reader->held.tensor.values = reader->held.mapping = (void *)reader->spilled.bytes;
    reader->held.mapped_bytes = reader->spilled.count;
    reader->spilled.bytes = NULL;
    return POLYAD_OK;
}

static polyad_status hold_matrix(const polyad_read_options *options, polyad_row_file *file)
{
    polyad_tensor_file *held = &file->reader->held;
    polyad_read_request request = {.input = &file->reader->input,
                                   .options = *options,
                                   .purpose = POLYAD_FOR_ROWS,
                                   .is_complex = &file->is_complex};
    POLYAD_TRY(polyad_read_input(&request, held));
    if (held->tensor.order != 2)
        return polyad_input_fail(request.input, "it has %d dimensions, expected a matrix with a row for each sample",
                                 held->tensor.order);
    file->rows = held->tensor.shape[0];
    file->columns = held->tensor.shape[1];
    file->is_vector = file->columns == 1;
    file->doubt = held->doubt;
    POLYAD_TRY(file->reader->spilled.count ? map_spilled(file->reader) : POLYAD_OK);
    return polyad_is_dense(&held->tensor) ? POLYAD_OK : make_dense(&request, held);
}

polyad_status polyad_row_file_begin(const char *path, const polyad_read_options *options, bool spills,
                                    polyad_row_file *file)
{
    *file = (polyad_row_file){0};
    if (!path)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the path is NULL");
    polyad_read_options defaults;
    polyad_read_options_init(&defaults);
    if (!options)
        options = &defaults;
    POLYAD_TRY(polyad_allocate(&file->reader, 1, sizeof *file->reader + strlen(path) + 1, path));
    memcpy(file->reader->path, path, strlen(path) + 1);
    file->reader->spilled.descriptor = -1;
    polyad_input *input = &file->reader->input;
    POLYAD_TRY(polyad_input_open(input, file->reader->path));
    bool is_npy = options->format ? strcmp(options->format, polyad_npy_format.name) == 0
                                  : !input->end || polyad_npy_format.recognises(input);
    if (is_npy)
        return name_the_file(file->reader, read_shape(file));
    POLYAD_TRY(spills ? begin_spilling(file->reader) : POLYAD_OK);
    return hold_matrix(options, file);
}

polyad_status polyad_row_file_open_as(const char *path, const polyad_read_options *options, polyad_row_file *file)
{
    return polyad_row_file_begin(path, options, false, file);
}

polyad_status polyad_row_file_open(const char *path, polyad_row_file *file)
{
    return polyad_row_file_open_as(path, NULL, file);
}

void polyad_row_file_close(polyad_row_file *file)
{
    if (file->reader) {
        polyad_input_close(&file->reader->input);
        polyad_tensor_file_free(&file->reader->held);
        polyad_image_close(&file->reader->spilled);
    }
    polyad_free(file->reader);
    file->reader = NULL;
}

static void store(const polyad_npy_array *array, const char *bytes, int64_t count, struct destination to)
{
    int parts = array->is_complex ? 2 : 1;
    if (to.step == 1 && to.element_bytes == (size_t)parts * polyad_type_size(to.type)) {
        polyad_npy_convert(array, bytes, count * parts, to.type, to.first);
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        char *element = to.first + (size_t)(i * to.step) * to.element_bytes;
        memset(element, 0, to.element_bytes);
        polyad_npy_convert(array, bytes + i * parts * array->element_bytes, parts, to.type, element);
    }
}

/* Elements that follow one another in the file: the next ones, or in a plain file those from `position` on. */
static polyad_status read_run(struct polyad_row_reader *reader, int64_t position, int64_t count, struct destination to)
{
    char bytes[PIECE_ELEMENTS * LARGEST_ELEMENT_BYTES + POLYAD_INPUT_PADDING];
    int64_t size = reader->array.element_bytes * (reader->array.is_complex ? 2 : 1);
    for (int64_t done = 0, piece = 0; done < count; done += piece) {
        piece = MIN(count - done, PIECE_ELEMENTS);
        if (reader->input.file_bytes)
            POLYAD_TRY(
                polyad_input_copy(&reader->input, reader->offset + (position + done) * size, piece * size, bytes));
        else
            POLYAD_TRY(name_the_file(reader, read_bytes(reader, bytes, piece * size)));
        store(&reader->array, bytes, piece, to);
        to.first += (size_t)(piece * to.step) * to.element_bytes;
    }
    return POLYAD_OK;
}

static void copy_held(const polyad_row_file *file, int64_t first_row, int64_t count, struct destination to)
{
    const polyad_tensor *matrix = &file->reader->held.tensor;
    polyad_npy_array array = {.kind = 'f',
                              .element_bytes = (int)polyad_type_size(matrix->value_type),
                              .is_complex = file->is_complex,
                              .big_endian = BYTE_ORDER == BIG_ENDIAN};
    int64_t size = array.element_bytes * (array.is_complex ? 2 : 1);
    if (matrix->storage == POLYAD_DENSE_C) {
        store(&array, (const char *)matrix->values + first_row * file->columns * size, count * file->columns, to);
        return;
    }
    to.step = file->columns;
    for (int64_t column = 0; column < file->columns; column++, to.first += to.element_bytes)
        store(&array, (const char *)matrix->values + (column * file->rows + first_row) * size, count, to);
}

/* A pipe's length is known only now, and so is whether gzip's checksum holds. */
static polyad_status expect_end(struct polyad_row_reader *reader)
{
    POLYAD_TRY(polyad_input_extend(&reader->input, reader->offset + 1));
    if (reader->input.end > reader->offset)
        return polyad_fail(POLYAD_ERROR_INPUT, "%s: it holds more than its header declares", reader->input.name);
    return POLYAD_OK;
}

polyad_status polyad_row_file_check_left(const polyad_row_file *file, int64_t count)
{
    if (!file->reader || count < 0 || count > file->rows - file->reader->next_row)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the file is closed, or has not %" PRId64 " rows left", count);
    return POLYAD_OK;
}

polyad_status polyad_row_file_read(polyad_row_file *file, int64_t count, polyad_type type, bool as_complex, void *rows)
{
    struct polyad_row_reader *reader = file->reader;
    POLYAD_TRY(polyad_row_file_check_left(file, count));
    if ((type != POLYAD_F64 && type != POLYAD_F32) || (file->is_complex && !as_complex))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "%s cannot be read as that type", reader->input.name);
    struct destination to = {type, polyad_type_size(type) * (as_complex ? 2 : 1), rows,
                             reader->by_columns ? file->columns : 1};
    int64_t first_row = reader->next_row;
    reader->next_row += count;
    if (reader->held.tensor.values) {
        copy_held(file, first_row, count, to);
        if (reader->input.sink && reader->held.mapping)
            madvise(reader->held.mapping, (size_t)reader->held.mapped_bytes, MADV_DONTNEED);
        return POLYAD_OK;
    }
    if (!reader->by_columns) {
        POLYAD_TRY(read_run(reader, first_row * file->columns, count * file->columns, to));
        return reader->next_row == file->rows && !reader->input.file_bytes ? expect_end(reader) : POLYAD_OK;
    }
    for (int64_t column = 0; column < file->columns; column++, to.first += to.element_bytes)
        POLYAD_TRY(read_run(reader, column * file->rows + first_row, count, to));
    return POLYAD_OK;
}

bool polyad_row_file_can_skip(const polyad_row_file *file)
{
    return file->reader->input.file_bytes && !file->reader->held.tensor.values;
}

polyad_status polyad_row_file_is_shared(polyad_context *context, const char *path, const polyad_row_file *file,
                                        bool *is_shared)
{
    polyad_input other = {0};
    bool offers = polyad_context_rank(context) == 0 && polyad_row_file_can_skip(file);
    polyad_status status = polyad_input_share(context, path, offers ? &file->reader->input : &other, is_shared);
    polyad_input_close(&other);
    return status;
}

void polyad_row_file_skip(polyad_row_file *file, int64_t count)
{
    file->reader->next_row += count;
}
