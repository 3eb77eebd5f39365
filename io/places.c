#include "io/places.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static polyad_status check_shape(const char *name, const polyad_tensor *tensor, const polyad_cp_model *model)
{
    if (tensor->order != model->order)
        return polyad_fail(POLYAD_ERROR_INPUT, "%s has %d modes, but the model has %d", name, tensor->order,
                           model->order);
    for (int n = 0; n < tensor->order; n++)
        if (tensor->shape[n] != model->shape[n])
            return polyad_fail(POLYAD_ERROR_INPUT, "%s: mode %d has size %" PRId64 ", but the model's has %" PRId64,
                               name, n + 1, tensor->shape[n], model->shape[n]);
    return POLYAD_OK;
}

static bool is_missing(const polyad_tensor *dense, int64_t cell)
{
    if (dense->value_type == POLYAD_F32)
        return isnan(((const float *)dense->values)[cell]);
    return isnan(((const double *)dense->values)[cell]);
}

static polyad_status keep_holes(const char *name, polyad_tensor_file *file)
{
    const polyad_tensor dense = file->tensor;
    int64_t holes = 0;
    for (int64_t cell = 0; cell < dense.entries; cell++)
        holes += is_missing(&dense, cell);
    int32_t *indices;
    POLYAD_TRY(polyad_allocate(&indices, holes, (size_t)dense.order * sizeof *indices, name));
    for (int64_t cell = 0, hole = 0; hole < holes; cell++) {
        if (!is_missing(&dense, cell))
            continue;
        int64_t rest = cell;
        for (int step = 0; step < dense.order; step++) {
            int n = dense.storage == POLYAD_DENSE_FORTRAN ? step : dense.order - 1 - step;
            indices[n * holes + hole] = (int32_t)(rest % dense.shape[n] + dense.index_base);
            rest /= dense.shape[n];
        }
        hole++;
    }
    polyad_tensor_file_free(file);
    file->memory = indices;
    file->tensor.storage = POLYAD_SPARSE;
    file->tensor.index_type = POLYAD_I32;
    file->tensor.entries = holes;
    for (int n = 0; n < dense.order; n++)
        file->tensor.indices[n] = indices + n * holes;
    return POLYAD_OK;
}

static polyad_status write_lines(const char *name, polyad_tensor_file *file)
{
    const polyad_tensor *places = &file->tensor;
    const size_t room = sizeof " 2147483647";
    POLYAD_TRY(polyad_allocate(&file->lines, places->entries, (size_t)places->order * room, name));
    char *next = file->lines;
    for (int64_t e = 0; e < places->entries; e++, next++)
        for (int n = 0; n < places->order; n++)
            next += snprintf(next, room, "%s%" PRId32, n ? " " : "", ((const int32_t *)places->indices[n])[e]);
    return POLYAD_OK;
}

polyad_status polyad_turn_into_places(const polyad_read_request *request, polyad_tensor_file *file)
{
    const char *name = request->input->name;
    POLYAD_TRY(check_shape(name, &file->tensor, request->model));
    if (file->tensor.storage == POLYAD_DENSE_C || file->tensor.storage == POLYAD_DENSE_FORTRAN)
        POLYAD_TRY(keep_holes(name, file));
    return write_lines(name, file);
}
