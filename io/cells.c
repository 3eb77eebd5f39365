#include "io/cells.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

int64_t polyad_cell_count(const polyad_tensor *tensor)
{
    int64_t cells = 1;
    for (int n = 0; n < tensor->order; n++)
        if (__builtin_mul_overflow(cells, tensor->shape[n], &cells))
            return INT64_MAX;
    return cells;
}

bool polyad_ends_with_entry(const polyad_tensor *sparse, int mode)
{
    for (int64_t e = sparse->entries - 1; e >= 0; e--)
        if (polyad_index_at(sparse, mode, e) == sparse->shape[mode] - 1)
            return true;
    return false;
}

polyad_shape_text polyad_format_shape(int order, const int64_t *shape)
{
    polyad_shape_text result = {""};
    for (int n = 0, length = 0; n < order; n++)
        length +=
            snprintf(result.text + length, sizeof result.text - (size_t)length, "%s%" PRId64, n ? " x " : "", shape[n]);
    return result;
}

polyad_status polyad_check_order(int64_t order)
{
    if (order < 2 || order > POLYAD_MAX_ORDER)
        return polyad_fail(POLYAD_ERROR_INPUT, "it is %" PRId64 "-dimensional, expected 2 to the limit of %d modes",
                           order, POLYAD_MAX_ORDER);
    return POLYAD_OK;
}

polyad_status polyad_set_shape(polyad_tensor *tensor, int order, const int64_t *shape)
{
    POLYAD_TRY(polyad_check_order(order));
    tensor->order = order;
    for (int n = 0; n < order; n++) {
        if (shape[n] < 1 || shape[n] > POLYAD_MAX_MODE_SIZE)
            return polyad_fail(POLYAD_ERROR_INPUT, "mode %d has size %" PRId64 ", expected 1 to the limit of %d", n + 1,
                               shape[n], POLYAD_MAX_MODE_SIZE);
        tensor->shape[n] = shape[n];
    }
    return POLYAD_OK;
}

/* The mode at a place in an order, from the fastest. */
static int mode_in(polyad_storage order, int modes, int place)
{
    return order == POLYAD_DENSE_FORTRAN ? place : modes - 1 - place;
}

polyad_walk polyad_walk_begin(const polyad_tensor *dense, polyad_storage order)
{
    polyad_walk walk = {.tensor = dense, .order = order};
    int64_t stride = 1;
    for (int place = 0; place < dense->order; place++) {
        int n = mode_in(dense->storage, dense->order, place);
        walk.strides[n] = stride;
        stride *= dense->shape[n];
    }
    return walk;
}

void polyad_walk_on(polyad_walk *walk)
{
    for (int place = 0; place < walk->tensor->order; place++) {
        int n = mode_in(walk->order, walk->tensor->order, place);
        walk->position += walk->strides[n];
        if (++walk->index[n] < walk->tensor->shape[n])
            return;
        walk->position -= walk->index[n] * walk->strides[n];
        walk->index[n] = 0;
    }
    walk->ended = true;
}

/* In runs along the fastest mode. */
void polyad_gather_cells(const polyad_tensor *dense, polyad_storage order, int64_t first, int64_t count, double *values)
{
    polyad_walk walk = polyad_walk_begin(dense, order);
    for (int place = 0; place < dense->order; place++) {
        int n = mode_in(order, dense->order, place);
        walk.index[n] = first % dense->shape[n];
        walk.position += walk.index[n] * walk.strides[n];
        first /= dense->shape[n];
    }
    int fastest = mode_in(order, dense->order, 0);
    for (int64_t done = 0, run, stride = walk.strides[fastest]; done < count; done += run) {
        run = MIN(count - done, dense->shape[fastest] - walk.index[fastest]);
        for (int64_t i = 0; i < run; i++)
            values[done + i] = polyad_value_at(dense, walk.position + i * stride);
        walk.index[fastest] += run - 1;
        walk.position += (run - 1) * stride;
        polyad_walk_on(&walk);
    }
}

polyad_status polyad_copy_cells(const polyad_tensor *dense, polyad_storage order, double **values)
{
    POLYAD_TRY(polyad_allocate(values, polyad_cell_count(dense), sizeof(double), "a copy of the tensor"));
    /* The same run of each slice in turn, since in the other order those share their cache lines. */
    int64_t slices = dense->shape[mode_in(order, dense->order, dense->order - 1)];
    int64_t slice = polyad_cell_count(dense) / slices;
    const int64_t run = 256;
    for (int64_t begin = 0; begin < slice; begin += run)
        for (int64_t first = begin; first < slices * slice; first += slice)
            polyad_gather_cells(dense, order, first, MIN(run, slice - begin), *values + first);
    return POLYAD_OK;
}

polyad_status polyad_make_entries(polyad_tensor_file *file, int64_t entries, int parts, polyad_entry_arrays *arrays)
{
    polyad_tensor *tensor = &file->tensor;
    polyad_free(file->memory);
    POLYAD_TRY(polyad_allocate(&file->memory, entries,
                               (size_t)parts * sizeof(double) + (size_t)tensor->order * sizeof(int32_t),
                               "its entries"));
    tensor->storage = POLYAD_SPARSE;
    tensor->entries = entries;
    tensor->index_type = POLYAD_I32;
    tensor->value_type = POLYAD_F64;
    tensor->values = arrays->values = file->memory;
    for (int n = 0; n < tensor->order; n++)
        tensor->indices[n] = arrays->indices[n] = (int32_t *)(arrays->values + entries * parts) + n * entries;
    return POLYAD_OK;
}

/* The line numbers take the room of a second part. */
polyad_status polyad_make_numbered_entries(polyad_tensor_file *file, int64_t entries, polyad_entry_arrays *arrays)
{
    POLYAD_TRY(polyad_make_entries(file, entries, 2, arrays));
    file->line_numbers = arrays->lines = (int64_t *)(arrays->values + entries);
    return POLYAD_OK;
}

static polyad_status allocate_cells(polyad_tensor_file *file, int64_t count, size_t size)
{
    polyad_tensor *tensor = &file->tensor;
    char what[sizeof(polyad_shape_text) + 32];
    snprintf(what, sizeof what, "a dense %s array", polyad_format_shape(tensor->order, tensor->shape).text);
    tensor->entries = polyad_cell_count(tensor);
    polyad_free(file->memory);
    POLYAD_TRY(polyad_allocate(&file->memory, count, size, what));
    tensor->values = file->memory;
    return POLYAD_OK;
}

polyad_status polyad_make_cells(polyad_tensor_file *file, polyad_storage storage, int parts, double **values)
{
    file->tensor.storage = storage;
    file->tensor.value_type = POLYAD_F64;
    POLYAD_TRY(allocate_cells(file, polyad_cell_count(&file->tensor), (size_t)parts * sizeof(double)));
    *values = file->memory;
    return POLYAD_OK;
}

polyad_status polyad_fill_cells(const polyad_cell_sink *sink, int64_t total, polyad_cell_maker *make, void *argument,
                                polyad_tensor_file *file)
{
    size_t size = polyad_type_size(file->tensor.value_type);
    POLYAD_TRY(allocate_cells(file, sink ? MIN(total, POLYAD_PIECE_CELLS) : total, size));
    for (int64_t first = 0, count; first < total; first += count) {
        count = MIN(total - first, POLYAD_PIECE_CELLS);
        POLYAD_TRY(make(argument, first, count, (char *)file->memory + (sink ? 0 : (size_t)first * size)));
        POLYAD_TRY(sink ? sink->take(sink->owner, &file->tensor, first, count) : POLYAD_OK);
    }
    return POLYAD_OK;
}

static bool is_listed(double value, bool keeps_zeros)
{
    return !isnan(value) && (keeps_zeros || value != 0);
}

polyad_status polyad_cells_to_entries(const polyad_tensor *dense, bool keeps_zeros, polyad_tensor_file *file)
{
    int64_t entries = 0;
    for (int64_t cell = 0, cells = polyad_cell_count(dense); cell < cells; cell++)
        entries += is_listed(polyad_value_at(dense, cell), keeps_zeros);
    polyad_entry_arrays arrays;
    POLYAD_TRY(polyad_set_shape(&file->tensor, dense->order, dense->shape));
    POLYAD_TRY(polyad_make_entries(file, entries, 1, &arrays));
    int64_t entry = 0;
    for (polyad_walk walk = polyad_walk_begin(dense, POLYAD_DENSE_C); entry < entries; polyad_walk_on(&walk)) {
        double value = polyad_value_at(dense, walk.position);
        if (!is_listed(value, keeps_zeros))
            continue;
        for (int n = 0; n < file->tensor.order; n++)
            arrays.indices[n][entry] = (int32_t)walk.index[n];
        arrays.values[entry++] = value;
    }
    return POLYAD_OK;
}

polyad_status polyad_entries_to_cells(const polyad_tensor *sparse, int parts, polyad_tensor_file *file)
{
    double *values;
    POLYAD_TRY(polyad_set_shape(&file->tensor, sparse->order, sparse->shape));
    POLYAD_TRY(polyad_make_cells(file, POLYAD_DENSE_C, parts, &values));
    bool observed = sparse->storage == POLYAD_OBSERVED;
    for (int64_t i = 0; observed && i < file->tensor.entries * parts; i++)
        values[i] = NAN;
    for (int64_t e = 0; e < sparse->entries; e++) {
        int64_t cell = 0;
        for (int n = 0; n < sparse->order; n++)
            cell = cell * sparse->shape[n] + polyad_index_at(sparse, n, e);
        for (int part = 0; part < parts; part++) {
            double *value = &values[cell * parts + part];
            *value = (observed ? 0 : *value) + polyad_value_at(sparse, e * parts + part);
        }
    }
    return POLYAD_OK;
}

static double model_at(const polyad_cp_model *model, const int64_t *index)
{
    double sum = 0;
    for (int64_t r = 0; r < model->rank; r++) {
        double product = model->weights[r];
        for (int n = 0; n < model->order; n++)
            product *= polyad_real_at(model->factors[n], model->type, index[n] * model->rank + r);
        sum += product;
    }
    return sum;
}

typedef struct evaluation {
    const polyad_cp_model *model;
    polyad_walk walk;
} evaluation;

static polyad_status evaluate_cells(void *argument, int64_t first, int64_t count, void *values)
{
    (void)first;
    evaluation *at = argument;
    for (double *value = values; value < (double *)values + count; value++, polyad_walk_on(&at->walk))
        if (!isfinite(*value = model_at(at->model, at->walk.index)))
            return polyad_fail(POLYAD_ERROR_INPUT, "the model's values are too large for a double");
    return POLYAD_OK;
}

polyad_status polyad_model_to_cells(const polyad_cell_sink *sink, const polyad_cp_model *model,
                                    polyad_tensor_file *file)
{
    polyad_tensor *tensor = &file->tensor;
    POLYAD_TRY(polyad_set_shape(tensor, model->order, model->shape));
    tensor->storage = POLYAD_DENSE_C;
    tensor->value_type = POLYAD_F64;
    int64_t cells = polyad_cell_count(tensor);
    if (cells == INT64_MAX)
        return polyad_fail(POLYAD_ERROR_MEMORY, "not enough memory for a dense %s array",
                           polyad_format_shape(tensor->order, tensor->shape).text);
    evaluation at = {model, polyad_walk_begin(tensor, POLYAD_DENSE_C)};
    return polyad_fill_cells(sink, cells, evaluate_cells, &at, file);
}
