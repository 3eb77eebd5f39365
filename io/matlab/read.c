/* A numeric or sparse variable of a MATLAB file. Messages give only the cause until the end. */
#include "io/arrays.h"
#include "io/choice.h"
#include "io/image.h"
#include "io/matlab/loader.h"
#include "io/matlab/matlab.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum {
    MAX_DEFLATE_RATIO = 1032
};

static const struct {
    enum matio_types type;
    char kind;
    int bytes;
} element_types[] = {{MAT_T_DOUBLE, 'f', 8}, {MAT_T_SINGLE, 'f', 4}, {MAT_T_INT8, 'i', 1},  {MAT_T_INT16, 'i', 2},
                     {MAT_T_INT32, 'i', 4},  {MAT_T_INT64, 'i', 8},  {MAT_T_UINT8, 'u', 1}, {MAT_T_UINT16, 'u', 2},
                     {MAT_T_UINT32, 'u', 4}, {MAT_T_UINT64, 'u', 8}};

static const char *const class_names[] = {
    [MAT_C_SPARSE] = "sparse", [MAT_C_DOUBLE] = "double", [MAT_C_SINGLE] = "single", [MAT_C_INT8] = "int8",
    [MAT_C_UINT8] = "uint8",   [MAT_C_INT16] = "int16",   [MAT_C_UINT16] = "uint16", [MAT_C_INT32] = "int32",
    [MAT_C_UINT32] = "uint32", [MAT_C_INT64] = "int64",   [MAT_C_UINT64] = "uint64"};

static void copy_shape(const matvar_t *variable, int64_t *shape)
{
    for (int n = 0; n < MIN(variable->rank, POLYAD_MAX_ORDER); n++)
        shape[n] = (int64_t)MIN(variable->dims[n], INT64_MAX);
}

static bool is_numeric(const matvar_t *variable)
{
    return variable->name && *variable->name && variable->dims && variable->class_type >= MAT_C_SPARSE &&
           variable->class_type <= MAT_C_UINT64;
}

/* As a Tensor Toolbox object is. */
static bool may_hold_arrays(const matvar_t *variable)
{
    enum matio_classes kind = variable->class_type;
    return kind == MAT_C_CELL || kind == MAT_C_STRUCT || kind == MAT_C_OBJECT || kind == MAT_C_OPAQUE;
}

/* matio allocates what a variable declares, so that is checked first. */
static polyad_status check_outline(const matvar_t *variable, int64_t file_bytes)
{
    int64_t shape[POLYAD_MAX_ORDER];
    polyad_tensor outline;
    copy_shape(variable, shape);
    POLYAD_TRY(polyad_set_shape(&outline, variable->rank, shape));
    int64_t elements = variable->class_type == MAT_C_SPARSE ? shape[1] : polyad_cell_count(&outline);
    if (elements / MAX_DEFLATE_RATIO > file_bytes)
        return polyad_fail(POLYAD_ERROR_INPUT, "it declares %s, more than the file can hold",
                           polyad_format_shape(outline.order, shape).text);
    return polyad_require_memory(2.0 * (double)elements * sizeof(double), "its elements");
}

static polyad_status choose_variable(const polyad_matio *matio, mat_t *mat, int64_t file_bytes, polyad_choice *choice)
{
    static const char advice[] =
        "Objects, structs and cells are not read: save double(X), or write a Tensor Toolbox object with export_data";
    polyad_status status = POLYAD_OK;
    bool has_others = false;
    for (matvar_t *variable; (variable = matio->Mat_VarReadNextInfo(mat)); matio->Mat_VarFree(variable)) {
        has_others |= may_hold_arrays(variable);
        if (!is_numeric(variable))
            continue;
        int64_t shape[POLYAD_MAX_ORDER];
        copy_shape(variable, shape);
        polyad_choice_offer(choice, variable->name, MIN(variable->rank, POLYAD_MAX_ORDER), shape,
                            class_names[variable->class_type]);
        if (status == POLYAD_OK && strcmp(choice->chosen, variable->name) == 0)
            status = check_outline(variable, file_bytes);
    }
    if (!choice->count)
        return polyad_fail(POLYAD_ERROR_INPUT, "it has no numeric variable, or is damaged. %s", advice);
    POLYAD_TRY(polyad_choice_settle(choice));
    if (has_others && !choice->wanted)
        return polyad_fail(POLYAD_ERROR_INPUT,
                           "it is ambiguous: the tensor may be its numeric variable (--array %s), or in another. %s",
                           choice->chosen, advice);
    return status;
}

static polyad_status describe_elements(enum matio_types type, void *bytes, int64_t count, polyad_array *array)
{
    for (size_t i = 0; i < sizeof element_types / sizeof *element_types && (bytes || !count); i++)
        if (element_types[i].type == type) {
            *array = (polyad_array){{.kind = element_types[i].kind,
                                     .element_bytes = element_types[i].bytes,
                                     .big_endian = BYTE_ORDER == BIG_ENDIAN,
                                     .elements = count},
                                    bytes};
            return POLYAD_OK;
        }
    return polyad_fail(POLYAD_ERROR_INPUT, "its values are damaged");
}

/* matio keeps the real and imaginary parts apart. `*joined` gets them side by side, and must be freed. */
static polyad_status describe_values(const matvar_t *variable, void *data, int64_t count, polyad_array *values,
                                     double **joined)
{
    if (!variable->isComplex || !data)
        return describe_elements(variable->data_type, data, count, values);
    const mat_complex_split_t *split = data;
    polyad_array parts[2] = {0};
    POLYAD_TRY(describe_elements(variable->data_type, split->Re, count, &parts[0]));
    POLYAD_TRY(describe_elements(variable->data_type, split->Im, count, &parts[1]));
    POLYAD_TRY(polyad_allocate(joined, count, 2 * sizeof(double), "its elements"));
    for (int64_t i = 0; i < 2 * count; i++)
        polyad_array_get(&parts[i % 2], i / 2, *joined + i);
    POLYAD_TRY(describe_elements(MAT_T_DOUBLE, *joined, 2 * count, values));
    values->type.is_complex = true;
    return POLYAD_OK;
}

static polyad_status take_sparse(const polyad_read_request *request, const matvar_t *variable, double **joined,
                                 polyad_tensor_file *file)
{
    const mat_sparse_t *sparse = variable->data;
    if (variable->rank != 2 || !sparse || !sparse->jc || !sparse->njc ||
        sparse->jc[sparse->njc - 1] > MIN(sparse->nir, sparse->ndata))
        return polyad_fail(POLYAD_ERROR_INPUT, "its sparse matrix is damaged");
    int64_t entries = sparse->jc[sparse->njc - 1];
    polyad_array starts = {0}, rows = {0}, values = {0};
    POLYAD_TRY(describe_elements(MAT_T_UINT32, sparse->jc, sparse->njc, &starts));
    POLYAD_TRY(describe_elements(MAT_T_UINT32, sparse->ir, entries, &rows));
    POLYAD_TRY(describe_values(variable, sparse->data, entries, &values, joined));
    POLYAD_TRY(polyad_accept_values(request, &values));
    POLYAD_TRY(polyad_compressed_to_entries(&(polyad_compressed){&starts, &rows, &values, 1, {1, 1}}, file));
    return polyad_check_entry_values(request, &file->tensor, 0);
}

static polyad_status take_variable(const polyad_read_request *request, const matvar_t *variable, double **joined,
                                   polyad_tensor_file *file)
{
    if (!variable || !is_numeric(variable))
        return polyad_fail(POLYAD_ERROR_INPUT, "its variable is damaged");
    int64_t shape[POLYAD_MAX_ORDER];
    copy_shape(variable, shape);
    POLYAD_TRY(polyad_set_shape(&file->tensor, variable->rank, shape));
    if (variable->class_type == MAT_C_SPARSE)
        return take_sparse(request, variable, joined, file);
    polyad_array values = {0};
    POLYAD_TRY(describe_values(variable, variable->data, polyad_cell_count(&file->tensor), &values, joined));
    values.type.fortran_order = true;
    values.type.dimensions = variable->rank;
    memcpy(values.type.shape, file->tensor.shape, sizeof shape);
    return polyad_array_to_cells(request, &values, false, file);
}

static polyad_status read_variable(const polyad_read_request *request, const polyad_matio *matio, mat_t *mat,
                                   int64_t file_bytes, polyad_tensor_file *file)
{
    polyad_choice choice = {.wanted = request->options.array};
    POLYAD_TRY(choose_variable(matio, mat, file_bytes, &choice));
    matvar_t *variable = matio->Mat_VarRead(mat, choice.chosen);
    double *joined = NULL;
    polyad_status status = take_variable(request, variable, &joined, file);
    polyad_free(joined);
    matio->Mat_VarFree(variable);
    return status;
}

static polyad_status read_image(const polyad_read_request *request, const polyad_image *image, polyad_tensor_file *file)
{
    POLYAD_TRY(polyad_matlab_check(image->bytes, image->count));
    polyad_matio matio;
    POLYAD_TRY(polyad_matio_enter(&matio));
    mat_t *mat = matio.Mat_Open(image->path, MAT_ACC_RDONLY);
    polyad_status status = mat ? read_variable(request, &matio, mat, image->count, file)
                               : polyad_fail(POLYAD_ERROR_INPUT, "it is not a MATLAB file, or is damaged");
    if (mat)
        matio.Mat_Close(mat);
    polyad_matio_leave(&matio);
    return status;
}

polyad_status polyad_matlab_read(const polyad_read_request *request, polyad_tensor_file *file)
{
    polyad_image image;
    bool is_hdf5 = polyad_input_starts_with(request->input, POLYAD_MATLAB_HDF5_MAGIC);
    polyad_status status = (is_hdf5 ? polyad_image_open_named : polyad_image_open)(request->input, &image);
    if (status == POLYAD_OK)
        status = polyad_blame_input(request, read_image(request, &image, file));
    polyad_image_close(&image);
    return status;
}
