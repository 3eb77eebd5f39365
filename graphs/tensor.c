#include "graphs/tensor.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

void polyad_tensor_init(polyad_tensor *tensor)
{
    *tensor = (polyad_tensor){.index_type = POLYAD_I64, .value_type = POLYAD_F64};
}

static polyad_status check_order(int order)
{
    if (order < 2 || order > POLYAD_MAX_ORDER)
        return polyad_fail(POLYAD_ERROR_INPUT, "the order is %d, but must be 2 to %d", order, POLYAD_MAX_ORDER);
    return POLYAD_OK;
}

polyad_status polyad_check_shape(int order, const int64_t *shape)
{
    POLYAD_TRY(check_order(order));
    for (int mode = 0; mode < order; mode++)
        if (shape[mode] < 1 || shape[mode] > POLYAD_MAX_MODE_SIZE)
            return polyad_fail(POLYAD_ERROR_INPUT, "mode %d has size %" PRId64 ", but must have 1 to %d", mode + 1,
                               shape[mode], POLYAD_MAX_MODE_SIZE);
    return POLYAD_OK;
}

polyad_status polyad_check_coordinates(const polyad_tensor *tensor)
{
    POLYAD_TRY(check_order(tensor->order));
    if (tensor->entries < 0 || tensor->entries > POLYAD_MAX_ENTRIES)
        return polyad_fail(POLYAD_ERROR_INPUT, "the tensor has %" PRId64 " entries, but may have 0 to 2^40",
                           tensor->entries);
    if (tensor->index_type != POLYAD_I32 && tensor->index_type != POLYAD_I64)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "indices must be i32 or i64, not %s",
                           polyad_type_name(tensor->index_type));
    if (tensor->index_base != 0 && tensor->index_base != 1)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the index base must be 0 or 1, not %d", tensor->index_base);
    for (int mode = 0; mode < tensor->order; mode++)
        if (tensor->entries && !tensor->indices[mode])
            return polyad_fail(POLYAD_ERROR_ARGUMENT, "the indices of mode %d are NULL", mode + 1);
    return POLYAD_OK;
}

polyad_status polyad_check_tensor(const polyad_tensor *tensor)
{
    POLYAD_TRY(polyad_check_shape(tensor->order, tensor->shape));
    if ((unsigned)tensor->storage > POLYAD_DENSE_FORTRAN)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the tensor's storage is unknown");
    double cells = cell_count(tensor);
    if (!is_dense(tensor))
        POLYAD_TRY(polyad_check_coordinates(tensor));
    else if (cells > (double)POLYAD_MAX_ENTRIES)
        return polyad_fail(POLYAD_ERROR_INPUT, "the dense tensor has %g values, but may have 2^40", cells);
    bool needs_values = is_dense(tensor) ? !tensor->block : tensor->entries > 0;
    if ((tensor->value_type != POLYAD_F32 && tensor->value_type != POLYAD_F64) || (needs_values && !tensor->values))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the tensor's values must be an array of f32 or f64");
    return POLYAD_OK;
}

int64_t polyad_cells_of(const polyad_tensor *tensor, uint32_t modes)
{
    int64_t cells = 1;
    for (int mode = 0; mode < tensor->order; mode++)
        cells *= modes >> mode & 1 ? tensor->shape[mode] : 1;
    return cells;
}

polyad_status polyad_refuse_value(int64_t entry, double value)
{
    return polyad_fail(POLYAD_ERROR_INPUT, "entry %" PRId64 " has the value %g, which is not a finite number", entry,
                       value);
}

polyad_status polyad_refuse_index(const polyad_tensor *tensor, int mode, int64_t entry, int64_t size)
{
    int base = tensor->index_base;
    return polyad_fail(
        POLYAD_ERROR_INPUT, "entry %" PRId64 " has the index %" PRId64 " in mode %d, which runs from %d to %" PRId64,
        entry + base, (int64_t)(tensor_index(tensor, mode, entry) + (uint64_t)base), mode + 1, base, size - 1 + base);
}

double polyad_scale_for(double magnitude)
{
    int exponent = 0;
    frexp(magnitude, &exponent);
    return ldexp(1, (int)fmin(fmax(-exponent, DBL_MIN_EXP), DBL_MAX_EXP - 1));
}
