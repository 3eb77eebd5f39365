/* The archives of scipy.sparse.save_npz. */
#include "io/arrays.h"
#include "io/npz_format.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum {
    KIND_LETTERS = 3,
    BLOCK_BYTES = 1 << 16
};

/* The arrays of one archive. Which `first` and `second` are depends on its kind. */
typedef struct members {
    polyad_array format, shape, data, first, second;
} members;

static polyad_status check_count(const polyad_array *indices, int64_t expected)
{
    if (polyad_array_count(indices) != expected)
        return polyad_fail(POLYAD_ERROR_INPUT, "it has %" PRId64 " indices where its values need %" PRId64,
                           polyad_array_count(indices), expected);
    return POLYAD_OK;
}

/* The indices are `row` and `col`, or `coords` alone. */
static polyad_status expand_coo(const members *m, polyad_entry_writer *writer)
{
    int order = writer->file->tensor.order;
    int64_t entries = polyad_array_count(&m->data);
    bool separate = m->second.type.kind;
    POLYAD_TRY(check_count(&m->first, separate ? entries : order * entries));
    POLYAD_TRY(separate ? check_count(&m->second, entries) : POLYAD_OK);
    POLYAD_TRY(polyad_begin_entries(writer, entries));
    for (int64_t e = 0; e < entries; e++) {
        for (int n = 0; n < order; n++)
            POLYAD_TRY(polyad_store_index(writer, n,
                                          separate ? polyad_array_integer(n ? &m->second : &m->first, e)
                                                   : polyad_array_integer(&m->first, n * entries + e)));
        POLYAD_TRY(polyad_store_value(writer, e));
    }
    return POLYAD_OK;
}

static polyad_status expand_csr(const members *m, polyad_entry_writer *writer)
{
    return polyad_compressed_to_entries(&(polyad_compressed){&m->first, &m->second, 0, {1, 1}}, writer);
}

static polyad_status expand_csc(const members *m, polyad_entry_writer *writer)
{
    return polyad_compressed_to_entries(&(polyad_compressed){&m->first, &m->second, 1, {1, 1}}, writer);
}

static polyad_status expand_bsr(const members *m, polyad_entry_writer *writer)
{
    const polyad_npy_array *data = &m->data.type;
    polyad_compressed matrix = {&m->first, &m->second, 0, {data->shape[1], data->shape[2]}};
    for (int n = 0; n < 2; n++)
        if (data->dimensions != 3 || matrix.block[n] < 1 || writer->file->tensor.shape[n] % matrix.block[n])
            return polyad_fail(POLYAD_ERROR_INPUT, "its data is %s, expected blocks that tile the matrix",
                               polyad_format_shape(data->dimensions, data->shape).text);
    return polyad_compressed_to_entries(&matrix, writer);
}

/* Counts a diagonal's entries, and stores them once the writer has begun. As in SciPy, a zero is only padding. */
static polyad_status visit_diagonal(const members *m, int64_t diagonal, polyad_entry_writer *writer, int64_t *entries)
{
    const int64_t *shape = writer->file->tensor.shape;
    int64_t length = m->data.type.shape[1], offset = polyad_array_integer(&m->first, diagonal);
    for (int64_t column = MAX(offset, 0); column < MIN(MIN(length, shape[1]), shape[0] + offset); column++) {
        double value[2] = {0};
        polyad_array_get(&m->data, diagonal * length + column, value);
        if (value[0] == 0 && value[1] == 0)
            continue;
        ++*entries;
        if (!writer->total)
            continue;
        POLYAD_TRY(polyad_store_index(writer, 0, column - offset));
        POLYAD_TRY(polyad_store_index(writer, 1, column));
        POLYAD_TRY(polyad_store_value(writer, diagonal * length + column));
    }
    polyad_array_release(&m->data);
    return POLYAD_OK;
}

static polyad_status expand_dia(const members *m, polyad_entry_writer *writer)
{
    if (m->data.type.dimensions != 2)
        return polyad_fail(POLYAD_ERROR_INPUT, "its data is not a matrix with a row for each diagonal");
    int64_t diagonals = m->data.type.shape[0], entries = 0;
    POLYAD_TRY(check_count(&m->first, diagonals));
    for (int64_t d = 0; d < diagonals; d++)
        POLYAD_TRY(visit_diagonal(m, d, writer, &entries));
    POLYAD_TRY(polyad_begin_entries(writer, entries));
    for (int64_t d = 0; d < diagonals; d++)
        POLYAD_TRY(visit_diagonal(m, d, writer, &entries));
    return POLYAD_OK;
}

typedef struct sparse_kind {
    const char *name, *first, *second;
    polyad_status (*expand)(const members *m, polyad_entry_writer *writer);
    bool any_order;
} sparse_kind;

static const sparse_kind kinds[] = {
    {"csr", "indptr", "indices", expand_csr, false}, {"csc", "indptr", "indices", expand_csc, false},
    {"bsr", "indptr", "indices", expand_bsr, false}, {"dia", "offsets", NULL, expand_dia, false},
    {"coo", "coords", NULL, expand_coo, true},       {"coo", "row", "col", expand_coo, false},
};

/* The name is bytes, or four for each letter. */
static const sparse_kind *find_kind(const polyad_npz *archive, const polyad_array *format)
{
    char name[KIND_LETTERS + 2] = "";
    const char *bytes = format->bytes;
    size_t length = 0;
    for (int64_t i = 0; i < format->type.elements * format->type.element_bytes && length <= KIND_LETTERS; i++)
        if (bytes[i])
            name[length++] = bytes[i];
    const sparse_kind *found = NULL;
    for (const sparse_kind *kind = kinds; kind < kinds + sizeof kinds / sizeof *kinds; kind++)
        if (strcmp(name, kind->name) == 0 && (!found || polyad_npz_has(archive, kind->first)))
            found = kind;
    return found;
}

static polyad_status copy_to_image(void *argument, const polyad_npy_array *type, const polyad_npy_source *source)
{
    polyad_array *array = argument;
    array->type = *type;
    POLYAD_TRY(polyad_allocate(&array->image, 1, sizeof *array->image, "it"));
    POLYAD_TRY(polyad_image_create("it", array->image));
    char block[BLOCK_BYTES];
    for (int64_t left = type->elements * type->element_bytes; left > 0; left -= BLOCK_BYTES) {
        POLYAD_TRY(source->read(source->stream, block, MIN(left, BLOCK_BYTES)));
        POLYAD_TRY(polyad_image_append(array->image, block, MIN(left, BLOCK_BYTES)));
    }
    POLYAD_TRY(polyad_image_map(array->image));
    array->bytes = (void *)array->image->bytes;
    return POLYAD_OK;
}

/* The arrays are not read in their order, so those that are not to be held are unpacked into temporary files. */
static polyad_status read_member(const polyad_read_request *request, const polyad_npz *archive, const char *name,
                                 polyad_array *array)
{
    return request->input->dealer ? polyad_npz_read_by(archive, name, copy_to_image, array)
                                  : polyad_npz_read_raw(archive, name, &array->type, &array->bytes);
}

static void free_member(const polyad_array *array)
{
    if (array->image)
        polyad_image_close(array->image);
    polyad_free(array->image ? array->image : array->bytes);
}

static polyad_status read_integers(const polyad_read_request *request, const polyad_npz *archive, const char *name,
                                   polyad_array *array)
{
    POLYAD_TRY(read_member(request, archive, name, array));
    if (array->type.kind != 'i' && array->type.kind != 'u')
        return polyad_fail(POLYAD_ERROR_INPUT, "%s, array %s: it has dtype %c%d, expected integers", archive->path,
                           name, array->type.kind, array->type.element_bytes);
    return POLYAD_OK;
}

static polyad_status expand(const polyad_read_request *request, const sparse_kind *kind, const members *m,
                            polyad_tensor_file *file)
{
    int64_t shape[POLYAD_MAX_ORDER], order = polyad_array_count(&m->shape);
    POLYAD_TRY(polyad_check_order(order));
    if (order != 2 && !kind->any_order)
        return polyad_fail(POLYAD_ERROR_INPUT, "its shape has %" PRId64 " sizes, expected 2", order);
    for (int n = 0; n < order; n++)
        shape[n] = polyad_array_integer(&m->shape, n);
    POLYAD_TRY(polyad_set_shape(&file->tensor, (int)order, shape));
    POLYAD_TRY(polyad_accept_values(request, &m->data.type));
    polyad_entry_writer writer = {
        .request = request, .file = file, .values = &m->data, .indices = {&m->first, &m->second}};
    return kind->expand(m, &writer);
}

static polyad_status read_members(const polyad_read_request *request, const polyad_npz *archive, members *m,
                                  polyad_tensor_file *file)
{
    POLYAD_TRY(polyad_npz_read_raw(archive, "format", &m->format.type, &m->format.bytes));
    const sparse_kind *kind = find_kind(archive, &m->format);
    if (!kind)
        return polyad_input_fail(request->input, "its array format is not csr, csc, bsr, coo or dia");
    POLYAD_TRY(read_integers(request, archive, "shape", &m->shape));
    POLYAD_TRY(read_member(request, archive, "data", &m->data));
    POLYAD_TRY(read_integers(request, archive, kind->first, &m->first));
    POLYAD_TRY(kind->second ? read_integers(request, archive, kind->second, &m->second) : POLYAD_OK);
    return polyad_blame_input(request, expand(request, kind, m, file));
}

bool polyad_npz_is_sparse(const polyad_npz *archive)
{
    return polyad_npz_has(archive, "format") && polyad_npz_has(archive, "shape") && polyad_npz_has(archive, "data");
}

polyad_status polyad_npz_sparse_read(const polyad_read_request *request, const polyad_npz *archive,
                                     polyad_tensor_file *file)
{
    members m = {0};
    polyad_status status = read_members(request, archive, &m, file);
    const polyad_array *const arrays[] = {&m.format, &m.shape, &m.data, &m.first, &m.second, NULL};
    for (const polyad_array *const *array = arrays; *array; array++)
        free_member(*array);
    return status;
}

static polyad_npz_item vector_item(const char *name, polyad_type type, int64_t count, const void *elements)
{
    polyad_npz_item item = {.type = type, .dimensions = 1, .shape = {count}, .elements = elements};
    snprintf(item.name, sizeof item.name, "%s", name);
    return item;
}

polyad_status polyad_npz_sparse_write(const polyad_write_request *request)
{
    static const int64_t yes = 1;
    const polyad_tensor *tensor = request->tensor;
    int64_t entries = tensor->entries;
    int32_t *coords;
    POLYAD_TRY(polyad_allocate(&coords, entries, (size_t)tensor->order * sizeof *coords, "the indices"));
    for (int n = 0; n < tensor->order; n++)
        for (int64_t e = 0; e < entries; e++)
            coords[n * entries + e] = (int32_t)polyad_index_at(tensor, n, e);
    polyad_npz_item items[6] = {
        {.name = "format", .type = POLYAD_BYTE, .dimensions = 1, .shape = {KIND_LETTERS}, .elements = "coo"},
        vector_item("shape", POLYAD_I64, tensor->order, tensor->shape),
        vector_item("data", tensor->value_type, entries, entries ? tensor->values : coords),
        vector_item("row", POLYAD_I32, entries, coords),
        vector_item("col", POLYAD_I32, entries, coords + entries)};
    /* Only SciPy's arrays, not its matrices, have more than two modes. */
    if (tensor->order > 2) {
        items[3] = (polyad_npz_item){.name = "coords",
                                     .type = POLYAD_I32,
                                     .dimensions = 2,
                                     .shape = {tensor->order, entries},
                                     .elements = coords};
        items[4] = (polyad_npz_item){.name = "_is_array", .type = POLYAD_I64, .elements = &yes};
    }
    polyad_status status = polyad_npz_write(request->path, items);
    polyad_free(coords);
    return status;
}
