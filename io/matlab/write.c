/* A tensor as the variable X of a MATLAB file of version 5, which every MATLAB, Octave and SciPy reads. */
#include "io/cells.h"
#include "io/matlab/loader.h"
#include "io/matlab/matlab.h"
#include "io/replace.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>

/* The variable, ready for matio. */
typedef struct content {
    const polyad_tensor *tensor;
    enum matio_classes kind;
    void *data;
    int64_t value_bytes; /* what its arrays take in the file */
} content;

typedef struct entry {
    mat_uint32_t column, row;
    double value;
} entry;

static int64_t element_bytes(int64_t count, size_t size)
{
    return POLYAD_MATLAB_TAG_BYTES + roundup(count * (int64_t)size, POLYAD_MATLAB_TAG_BYTES);
}

/* The header; and the variable's tag, flags, sizes, short name and values. */
static int64_t file_bytes(const content *x)
{
    return POLYAD_MATLAB_HEADER_BYTES + POLYAD_MATLAB_TAG_BYTES + element_bytes(2, sizeof(uint32_t)) +
           element_bytes(x->tensor->order, sizeof(int32_t)) + POLYAD_MATLAB_TAG_BYTES + x->value_bytes;
}

static bool write_variable(const polyad_matio *matio, const char *draft, const content *x)
{
    size_t sizes[POLYAD_MAX_ORDER];
    for (int n = 0; n < x->tensor->order; n++)
        sizes[n] = (size_t)x->tensor->shape[n];
    mat_t *mat = matio->Mat_CreateVer(draft, "MATLAB 5.0 MAT-file, written by polyad", MAT_FT_MAT5);
    matvar_t *variable =
        matio->Mat_VarCreate("X", x->kind, MAT_T_DOUBLE, x->tensor->order, sizes, x->data, MAT_F_DONT_COPY_DATA);
    bool written = mat && variable && matio->Mat_VarWrite(mat, variable, MAT_COMPRESSION_NONE) == 0;
    matio->Mat_VarFree(variable);
    return mat && matio->Mat_Close(mat) == 0 && written;
}

static polyad_status check_size(double bytes)
{
    return bytes > INT32_MAX ? polyad_fail(POLYAD_ERROR_INPUT, "a MATLAB file of version 5 holds at most 2 GiB")
                             : POLYAD_OK;
}

static polyad_status write_draft(const char *draft, const void *argument)
{
    const content *x = argument;
    POLYAD_TRY(check_size((double)file_bytes(x)));
    polyad_matio matio;
    POLYAD_TRY(polyad_matio_enter(&matio));
    bool written = write_variable(&matio, draft, x);
    polyad_matio_leave(&matio);
    /* matio does not report a write that falls short. */
    struct stat status;
    if (!written || stat(draft, &status) != 0 || status.st_size != file_bytes(x))
        return polyad_fail(POLYAD_ERROR_FILE, "not all of it could be written: is the disk full?");
    return POLYAD_OK;
}

static polyad_status write_dense(const char *path, const polyad_tensor *dense)
{
    double *values;
    int64_t count = polyad_cell_count(dense);
    POLYAD_TRY(polyad_copy_cells(dense, POLYAD_DENSE_FORTRAN, &values));
    polyad_status status = polyad_replace_file(
        path, write_draft, &(content){dense, MAT_C_DOUBLE, values, element_bytes(count, sizeof *values)});
    polyad_free(values);
    return status;
}

static int compare_places(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    if (a->column != b->column)
        return a->column < b->column ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

/* MATLAB wants the entries by columns and rows, and each place once. The arrays start zeroed. */
static void compress_columns(const polyad_tensor *matrix, entry *entries, mat_sparse_t *sparse)
{
    for (int64_t e = 0; e < matrix->entries; e++)
        entries[e] = (entry){(mat_uint32_t)polyad_index_at(matrix, 1, e), (mat_uint32_t)polyad_index_at(matrix, 0, e),
                             polyad_value_at(matrix, e)};
    qsort(entries, (size_t)matrix->entries, sizeof *entries, compare_places);
    for (int64_t e = 0; e < matrix->entries; e++) {
        if (e == 0 || compare_places(&entries[e - 1], &entries[e]) != 0) {
            sparse->ir[sparse->nir++] = entries[e].row;
            sparse->jc[entries[e].column + 1]++;
        }
        ((double *)sparse->data)[sparse->nir - 1] += entries[e].value;
    }
    for (mat_uint32_t column = 1; column < sparse->njc; column++)
        sparse->jc[column] += sparse->jc[column - 1];
    /* MATLAB keeps room for one entry even in an empty matrix. */
    sparse->nzmax = sparse->ndata = sparse->nir = MAX(sparse->nir, 1);
}

static polyad_status write_sparse(const char *path, const polyad_tensor *matrix)
{
    int64_t room = matrix->entries + 1, starts = matrix->shape[1] + 1;
    entry *entries;
    POLYAD_TRY(polyad_allocate(&entries,
                               room * (int64_t)(sizeof(entry) + sizeof(double) + sizeof(mat_uint32_t)) +
                                   starts * (int64_t)sizeof(mat_uint32_t),
                               1, path));
    mat_sparse_t sparse = {.data = entries + room, .njc = (mat_uint32_t)starts};
    sparse.ir = (mat_uint32_t *)((double *)sparse.data + room);
    sparse.jc = sparse.ir + room;
    compress_columns(matrix, entries, &sparse);
    int64_t bytes = element_bytes(sparse.nir, sizeof *sparse.ir) + element_bytes(starts, sizeof *sparse.jc) +
                    element_bytes(sparse.ndata, sizeof(double));
    polyad_status status = polyad_replace_file(path, write_draft, &(content){matrix, MAT_C_SPARSE, &sparse, bytes});
    polyad_free(entries);
    return status;
}

/* MATLAB's sparse arrays are matrices, and have no missing values; so other tensors are made dense. */
polyad_status polyad_matlab_write(const polyad_write_request *request)
{
    const polyad_tensor *tensor = request->tensor;
    if (tensor->order == 2 && tensor->storage == POLYAD_SPARSE)
        return write_sparse(request->path, tensor);
    POLYAD_TRY(check_size((double)polyad_cell_count(tensor) * sizeof(double)));
    if (polyad_is_dense(tensor))
        return write_dense(request->path, tensor);
    polyad_tensor_file copy = {0};
    polyad_status status = polyad_entries_to_cells(tensor, 1, &copy);
    if (status == POLYAD_OK)
        status = write_dense(request->path, &copy.tensor);
    polyad_tensor_file_free(&copy);
    return status;
}
