/* A numeric or sparse variable of a MATLAB file. Messages give only the cause until the end. */
#include "io/arrays.h"
#include "io/choice.h"
#include "io/dealer.h"
#include "io/image.h"
#include "io/matlab/loader.h"
#include "io/matlab/matlab.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum {
    MAX_DEFLATE_RATIO = 1032,
    FEWEST_BANDS = 4
};

static const struct element_type {
    enum matio_types type;
    enum matio_classes class;
    char kind;
    int bytes;
} element_types[] = {{MAT_T_DOUBLE, MAT_C_DOUBLE, 'f', 8}, {MAT_T_SINGLE, MAT_C_SINGLE, 'f', 4},
                     {MAT_T_INT8, MAT_C_INT8, 'i', 1},     {MAT_T_INT16, MAT_C_INT16, 'i', 2},
                     {MAT_T_INT32, MAT_C_INT32, 'i', 4},   {MAT_T_INT64, MAT_C_INT64, 'i', 8},
                     {MAT_T_UINT8, MAT_C_UINT8, 'u', 1},   {MAT_T_UINT16, MAT_C_UINT16, 'u', 2},
                     {MAT_T_UINT32, MAT_C_UINT32, 'u', 4}, {MAT_T_UINT64, MAT_C_UINT64, 'u', 8}};

/* An open file, and the variable that is read from it. */
typedef struct reader {
    const polyad_read_request *request;
    const polyad_image *image;
    polyad_matio matio;
    mat_t *mat;
    polyad_choice choice;
    int64_t number; /* of the chosen among all variables */
    bool in_pieces;
    matvar_t *variable;
    polyad_array values; /* all; or if they are read in pieces, a band of them */
    int64_t band_first, band_end, band_cells;
    int64_t next; /* element */
    double *joined;
    polyad_image inflated;
} reader;

static const char *const class_names[] = {
    [MAT_C_SPARSE] = "sparse", [MAT_C_DOUBLE] = "double", [MAT_C_SINGLE] = "single", [MAT_C_INT8] = "int8",
    [MAT_C_UINT8] = "uint8",   [MAT_C_INT16] = "int16",   [MAT_C_UINT16] = "uint16", [MAT_C_INT32] = "int32",
    [MAT_C_UINT32] = "uint32", [MAT_C_INT64] = "int64",   [MAT_C_UINT64] = "uint64"};

static bool is_hdf5(const reader *r)
{
    return r->matio.Mat_GetVersion(r->mat) == MAT_FT_MAT73;
}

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

/* matio allocates what a variable declares, so that is checked first. It cannot read a part of a sparse one. */
static polyad_status check_outline(reader *r, const matvar_t *variable)
{
    int64_t shape[POLYAD_MAX_ORDER];
    polyad_tensor outline;
    copy_shape(variable, shape);
    POLYAD_TRY(polyad_set_shape(&outline, variable->rank, shape));
    bool is_sparse = variable->class_type == MAT_C_SPARSE;
    int64_t elements = is_sparse ? shape[1] : polyad_cell_count(&outline);
    if (elements / MAX_DEFLATE_RATIO > r->image->count)
        return polyad_fail(POLYAD_ERROR_INPUT, "it declares %s, more than the file can hold",
                           polyad_format_shape(outline.order, shape).text);
    /* Read whole, a variable is held twice, and the usual plain one comes as quickly in pieces. */
    bool is_plain = r->matio.Mat_GetVersion(r->mat) == MAT_FT_MAT5 && !variable->compression;
    r->in_pieces = (r->request->input->sink || is_plain) && !is_sparse && !variable->isComplex &&
                   (elements <= INT_MAX || is_hdf5(r));
    return r->in_pieces ? POLYAD_OK : polyad_require_memory(2.0 * (double)elements * sizeof(double), "its elements");
}

static polyad_status choose_variable(reader *r)
{
    static const char advice[] =
        "Objects, structs and cells are not read: save double(X), or write a Tensor Toolbox object with export_data";
    polyad_status status = POLYAD_OK;
    polyad_choice *choice = &r->choice;
    bool has_others = false;
    int64_t number = 0;
    for (matvar_t *variable; (variable = r->matio.Mat_VarReadNextInfo(r->mat));
         r->matio.Mat_VarFree(variable), number++) {
        has_others |= may_hold_arrays(variable);
        if (!is_numeric(variable))
            continue;
        int64_t shape[POLYAD_MAX_ORDER];
        copy_shape(variable, shape);
        bool was_found = choice->found;
        polyad_choice_offer(choice, variable->name, MIN(variable->rank, POLYAD_MAX_ORDER), shape,
                            class_names[variable->class_type]);
        if (choice->found && !was_found) {
            r->number = number;
            status = check_outline(r, variable);
        }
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

static polyad_npy_array array_of(const struct element_type *type, int64_t count)
{
    return (polyad_npy_array){
        .kind = type->kind, .element_bytes = type->bytes, .big_endian = BYTE_ORDER == BIG_ENDIAN, .elements = count};
}

static polyad_status describe_elements(enum matio_types type, void *bytes, int64_t count, polyad_array *array)
{
    for (size_t i = 0; i < sizeof element_types / sizeof *element_types && (bytes || !count); i++)
        if (element_types[i].type == type) {
            *array = (polyad_array){.type = array_of(&element_types[i], count), .bytes = bytes};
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

static polyad_status take_sparse(reader *r, polyad_tensor_file *file)
{
    const mat_sparse_t *sparse = r->variable->data;
    if (r->variable->rank != 2 || !sparse || !sparse->jc || !sparse->njc ||
        sparse->jc[sparse->njc - 1] > MIN(sparse->nir, sparse->ndata))
        return polyad_fail(POLYAD_ERROR_INPUT, "its sparse matrix is damaged");
    int64_t entries = sparse->jc[sparse->njc - 1];
    polyad_array starts = {0}, rows = {0};
    POLYAD_TRY(describe_elements(MAT_T_UINT32, sparse->jc, sparse->njc, &starts));
    POLYAD_TRY(describe_elements(MAT_T_UINT32, sparse->ir, entries, &rows));
    POLYAD_TRY(describe_values(r->variable, sparse->data, entries, &r->values, &r->joined));
    POLYAD_TRY(polyad_accept_values(r->request, &r->values.type));
    return polyad_compressed_to_entries(
        &(polyad_compressed){&starts, &rows, 1, {1, 1}},
        &(polyad_entry_writer){.request = r->request, .file = file, .values = &r->values});
}

/*
 * Reads the largest box of up to `*count` elements after the band, and stores their number. Version 7.3 is slow to give
 * them in any other way.
 */
static int read_box(const reader *r, void *bytes, int64_t *count)
{
    const polyad_npy_array *array = &r->values.type;
    int start[POLYAD_MAX_ORDER], stride[POLYAD_MAX_ORDER], edge[POLYAD_MAX_ORDER];
    int64_t rest = r->band_end, cells = 1;
    bool is_whole = true; /* along all earlier modes */
    for (int n = 0; n < array->dimensions; rest /= array->shape[n++]) {
        start[n] = (int)(rest % array->shape[n]);
        stride[n] = 1;
        edge[n] = is_whole ? (int)MIN(array->shape[n] - start[n], *count / cells) : 1;
        is_whole &= edge[n] == array->shape[n];
        cells *= edge[n];
    }
    *count = cells;
    return r->matio.Mat_VarReadData(r->mat, r->variable, bytes, start, stride, edge);
}

static polyad_status read_band(reader *r)
{
    const polyad_npy_array *array = &r->values.type;
    r->band_first = r->band_end;
    for (int64_t end = MIN(r->band_first + r->band_cells, array->elements), count; r->band_end < end;
         r->band_end += count) {
        char *bytes = (char *)r->values.bytes + (r->band_end - r->band_first) * array->element_bytes;
        count = end - r->band_end;
        if (is_hdf5(r) ? read_box(r, bytes, &count)
                       : r->matio.Mat_VarReadDataLinear(r->mat, r->variable, bytes, (int)r->band_end, 1, (int)count))
            return polyad_fail(POLYAD_ERROR_INPUT, "its values are damaged");
    }
    return POLYAD_OK;
}

static polyad_status read_elements(void *stream, void *bytes, int64_t byte_count)
{
    reader *r = stream;
    int size = r->values.type.element_bytes;
    for (int64_t end = r->next + byte_count / size, count; r->next < end; r->next += count) {
        POLYAD_TRY(r->next == r->band_end ? read_band(r) : POLYAD_OK);
        count = MIN(end, r->band_end) - r->next;
        bytes = mempcpy(bytes, (char *)r->values.bytes + (r->next - r->band_first) * size, (size_t)(count * size));
    }
    return POLYAD_OK;
}

/* HDF5 inflates a chunk anew for each band that cuts it, so there the bands are as large as a rank's part. */
static polyad_status make_band(reader *r, int64_t cells)
{
    for (size_t i = 0; i < sizeof element_types / sizeof *element_types; i++)
        if (element_types[i].class == r->variable->class_type)
            r->values.type = array_of(&element_types[i], cells);
    const polyad_dealer *dealer = r->request->input->dealer;
    int ranks = dealer ? polyad_context_ranks(dealer->context) : 1;
    r->band_cells = MAX(POLYAD_PIECE_CELLS, is_hdf5(r) ? howmany(cells, MAX(ranks, FEWEST_BANDS)) : 0);
    return polyad_allocate(&r->values.bytes, r->band_cells, (size_t)r->values.type.element_bytes, "its elements");
}

static polyad_status take_dense(reader *r, polyad_tensor_file *file)
{
    polyad_npy_array *array = &r->values.type;
    int64_t cells = polyad_cell_count(&file->tensor);
    POLYAD_TRY(r->in_pieces ? make_band(r, cells)
                            : describe_values(r->variable, r->variable->data, cells, &r->values, &r->joined));
    r->band_end = r->in_pieces ? 0 : array->elements;
    array->fortran_order = true;
    array->dimensions = file->tensor.order;
    memcpy(array->shape, file->tensor.shape, sizeof array->shape);
    return polyad_source_to_cells(r->request, array, &(polyad_npy_source){.read = read_elements, .stream = r}, file);
}

static polyad_status open_file(reader *r, const char *path)
{
    r->mat = r->matio.Mat_Open(path, MAT_ACC_RDONLY);
    return r->mat ? POLYAD_OK : polyad_fail(POLYAD_ERROR_INPUT, "it is not a MATLAB file, or is damaged");
}

static void close_file(reader *r)
{
    r->matio.Mat_VarFree(r->variable);
    if (r->mat)
        r->matio.Mat_Close(r->mat);
    r->variable = NULL;
    r->mat = NULL;
}

/* For each piece of a compressed variable of version 5, matio would inflate all that comes before it. */
static polyad_status begin_pieces(reader *r)
{
    r->variable = r->matio.Mat_VarReadInfo(r->mat, r->choice.chosen);
    if (!r->variable || !r->variable->compression || is_hdf5(r))
        return POLYAD_OK;
    close_file(r);
    POLYAD_TRY(polyad_image_create("its variable", &r->inflated));
    POLYAD_TRY(polyad_matlab_inflate(r->image, r->number, &r->inflated));
    POLYAD_TRY(open_file(r, r->inflated.path));
    r->variable = r->matio.Mat_VarReadInfo(r->mat, r->choice.chosen);
    return POLYAD_OK;
}

static polyad_status read_variable(reader *r, polyad_tensor_file *file)
{
    POLYAD_TRY(open_file(r, r->image->path));
    POLYAD_TRY(choose_variable(r));
    if (r->in_pieces)
        POLYAD_TRY(begin_pieces(r));
    else
        r->variable = r->matio.Mat_VarRead(r->mat, r->choice.chosen);
    if (!r->variable || !is_numeric(r->variable))
        return polyad_fail(POLYAD_ERROR_INPUT, "its variable is damaged");
    int64_t shape[POLYAD_MAX_ORDER];
    copy_shape(r->variable, shape);
    POLYAD_TRY(polyad_set_shape(&file->tensor, r->variable->rank, shape));
    return r->variable->class_type == MAT_C_SPARSE ? take_sparse(r, file) : take_dense(r, file);
}

static polyad_status read_image(const polyad_read_request *request, const polyad_image *image, polyad_tensor_file *file)
{
    reader r = {.request = request, .image = image, .choice.wanted = request->options.array, .inflated.descriptor = -1};
    POLYAD_TRY(polyad_matlab_check(image));
    POLYAD_TRY(polyad_matio_enter(&r.matio));
    polyad_status status = read_variable(&r, file);
    close_file(&r);
    polyad_matio_leave(&r.matio);
    polyad_image_close(&r.inflated);
    polyad_free(r.joined);
    polyad_free(r.in_pieces ? r.values.bytes : NULL);
    return status;
}

polyad_status polyad_matlab_read(const polyad_read_request *request, polyad_tensor_file *file)
{
    polyad_image image;
    bool needs_name = polyad_input_starts_with(request->input, POLYAD_MATLAB_HDF5_MAGIC);
    polyad_status status = (needs_name ? polyad_image_open_named : polyad_image_open)(request->input, &image);
    if (status == POLYAD_OK)
        status = polyad_blame_input(request, read_image(request, &image, file));
    polyad_image_close(&image);
    return status;
}
