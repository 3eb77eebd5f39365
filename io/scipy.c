/* The archives of scipy.sparse.save_npz. */
#include "io/arrays.h"
#include "io/npz_format.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum {
    KIND_LETTERS = 3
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
static polyad_status expand_coo(const members *m, polyad_tensor_file *file)
{
    const polyad_tensor *tensor = &file->tensor;
    int64_t entries = polyad_array_count(&m->data);
    bool separate = m->second.bytes;
    POLYAD_TRY(check_count(&m->first, separate ? entries : tensor->order * entries));
    POLYAD_TRY(separate ? check_count(&m->second, entries) : POLYAD_OK);
    polyad_entry_arrays arrays;
    POLYAD_TRY(polyad_make_entries(file, entries, polyad_array_parts(&m->data), &arrays));
    for (int64_t e = 0; e < entries; e++) {
        for (int n = 0; n < tensor->order; n++)
            POLYAD_TRY(polyad_store_index(tensor, &arrays, n, e,
                                          separate ? polyad_array_integer(n ? &m->second : &m->first, e)
                                                   : polyad_array_integer(&m->first, n * entries + e)));
        polyad_array_get(&m->data, e, arrays.values + e * polyad_array_parts(&m->data));
    }
    return POLYAD_OK;
}

static polyad_status expand_csr(const members *m, polyad_tensor_file *file)
{
    return polyad_compressed_to_entries(&(polyad_compressed){&m->first, &m->second, &m->data, 0, {1, 1}}, file);
}

static polyad_status expand_csc(const members *m, polyad_tensor_file *file)
{
    return polyad_compressed_to_entries(&(polyad_compressed){&m->first, &m->second, &m->data, 1, {1, 1}}, file);
}

static polyad_status expand_bsr(const members *m, polyad_tensor_file *file)
{
    const polyad_npy_array *data = &m->data.type;
    polyad_compressed matrix = {&m->first, &m->second, &m->data, 0, {data->shape[1], data->shape[2]}};
    for (int n = 0; n < 2; n++)
        if (data->dimensions != 3 || matrix.block[n] < 1 || file->tensor.shape[n] % matrix.block[n])
            return polyad_fail(POLYAD_ERROR_INPUT, "its data is %s, expected blocks that tile the matrix",
                               polyad_format_shape(data->dimensions, data->shape).text);
    return polyad_compressed_to_entries(&matrix, file);
}

/* Counts the entries, and stores them if there are arrays. As in SciPy, a zero on a diagonal is only padding. */
static int64_t visit_diagonals(const members *m, const polyad_tensor *tensor, const polyad_entry_arrays *arrays)
{
    int64_t length = m->data.type.shape[1], entries = 0;
    int parts = polyad_array_parts(&m->data);
    for (int64_t d = 0; d < m->data.type.shape[0]; d++) {
        int64_t offset = polyad_array_integer(&m->first, d);
        for (int64_t column = MAX(offset, 0); column < MIN(MIN(length, tensor->shape[1]), tensor->shape[0] + offset);
             column++) {
            double value[2] = {0};
            polyad_array_get(&m->data, d * length + column, value);
            if (value[0] == 0 && value[1] == 0)
                continue;
            if (arrays) {
                arrays->indices[0][entries] = (int32_t)(column - offset) + tensor->index_base;
                arrays->indices[1][entries] = (int32_t)column + tensor->index_base;
                memcpy(arrays->values + entries * parts, value, (size_t)parts * sizeof *value);
            }
            entries++;
        }
    }
    return entries;
}

static polyad_status expand_dia(const members *m, polyad_tensor_file *file)
{
    if (m->data.type.dimensions != 2)
        return polyad_fail(POLYAD_ERROR_INPUT, "its data is not a matrix with a row for each diagonal");
    POLYAD_TRY(check_count(&m->first, m->data.type.shape[0]));
    polyad_entry_arrays arrays;
    POLYAD_TRY(
        polyad_make_entries(file, visit_diagonals(m, &file->tensor, NULL), polyad_array_parts(&m->data), &arrays));
    visit_diagonals(m, &file->tensor, &arrays);
    return POLYAD_OK;
}

typedef struct sparse_kind {
    const char *name, *first, *second;
    polyad_status (*expand)(const members *m, polyad_tensor_file *file);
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

static polyad_status read_integers(const polyad_npz *archive, const char *name, polyad_array *array)
{
    POLYAD_TRY(polyad_npz_read_raw(archive, name, &array->type, &array->bytes));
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
    POLYAD_TRY(polyad_accept_values(request, &m->data));
    POLYAD_TRY(kind->expand(m, file));
    polyad_npy_note_rounding(&m->data.type, file);
    return polyad_check_entry_values(request, &file->tensor, 0);
}

static polyad_status read_members(const polyad_read_request *request, const polyad_npz *archive, members *m,
                                  polyad_tensor_file *file)
{
    POLYAD_TRY(polyad_npz_read_raw(archive, "format", &m->format.type, &m->format.bytes));
    const sparse_kind *kind = find_kind(archive, &m->format);
    if (!kind)
        return polyad_input_fail(request->input, "its array format is not csr, csc, bsr, coo or dia");
    POLYAD_TRY(read_integers(archive, "shape", &m->shape));
    POLYAD_TRY(polyad_npz_read_raw(archive, "data", &m->data.type, &m->data.bytes));
    POLYAD_TRY(read_integers(archive, kind->first, &m->first));
    POLYAD_TRY(kind->second ? read_integers(archive, kind->second, &m->second) : POLYAD_OK);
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
    void *const blocks[] = {m.format.bytes, m.shape.bytes, m.data.bytes, m.first.bytes, m.second.bytes};
    for (size_t i = 0; i < sizeof blocks / sizeof(void *); i++)
        polyad_free(blocks[i]);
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
