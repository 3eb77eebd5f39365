/* Checking and reading the caller's tensors, whatever their types. */
#ifndef GRAPHS_TENSOR_H
#define GRAPHS_TENSOR_H

#include <polyad/tensor.h>

#include <float.h>
#include <math.h>

static inline bool is_dense(const polyad_tensor *tensor)
{
    return tensor->storage == POLYAD_DENSE_C || tensor->storage == POLYAD_DENSE_FORTRAN;
}

static inline bool has_block(const polyad_tensor *tensor)
{
    return is_dense(tensor) && tensor->block;
}

/* The mode at a place in memory order, from the slowest. */
static inline int mode_at(const polyad_tensor *tensor, int place)
{
    return tensor->storage == POLYAD_DENSE_C ? place : tensor->order - 1 - place;
}

static inline bool is_allowed_value(const polyad_tensor *tensor, double value)
{
    return isfinite(value) || (isnan(value) && tensor->storage != POLYAD_SPARSE);
}

/* A hash of a number. */
static inline uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ bits >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return bits ^ bits >> 29;
}

static inline double epsilon_of(polyad_type type)
{
    return type == POLYAD_F32 ? FLT_EPSILON : DBL_EPSILON;
}

/* A tensor's cells, also where the shape has not been checked. */
static inline double cell_count(const polyad_tensor *tensor)
{
    double cells = 1;
    for (int mode = 0; mode < tensor->order; mode++)
        cells *= (double)tensor->shape[mode];
    return cells;
}

/* The product of the sizes of some modes. */
int64_t polyad_cells_of(const polyad_tensor *tensor, uint32_t modes);

/* Checks an order and a shape against the limits. */
polyad_status polyad_check_shape(int order, const int64_t *shape);

/* Checks the description of the index arrays, not their content. */
polyad_status polyad_check_coordinates(const polyad_tensor *tensor);

/* Checks all of a tensor's description. */
polyad_status polyad_check_tensor(const polyad_tensor *tensor);

/* Fails, naming an entry whose value is not allowed. */
polyad_status polyad_refuse_value(int64_t entry, double value);

/* Fails, naming an entry whose index is outside a mode of this size. */
polyad_status polyad_refuse_index(const polyad_tensor *tensor, int mode, int64_t entry, int64_t size);

/* From 0. A negative index gives a huge one, so that one comparison checks both ends. */
static inline uint64_t tensor_index(const polyad_tensor *tensor, int mode, int64_t entry)
{
    const void *indices = tensor->indices[mode];
    int64_t index =
        tensor->index_type == POLYAD_I32 ? ((const int32_t *)indices)[entry] : ((const int64_t *)indices)[entry];
    return (uint64_t)index - (uint64_t)tensor->index_base;
}

static inline double real_at(const void *array, polyad_type type, int64_t index)
{
    return type == POLYAD_F32 ? ((const float *)array)[index] : ((const double *)array)[index];
}

static inline void set_real(void *array, polyad_type type, int64_t index, double value)
{
    if (type == POLYAD_F32)
        ((float *)array)[index] = (float)value;
    else
        ((double *)array)[index] = value;
}

/* The solver sees values times a power of two that brings the largest near one, so that squares stay in range. */
struct value_reading {
    double scale;
    polyad_type type; /* that they are rounded to */
};

static inline double tensor_value(const polyad_tensor *tensor, struct value_reading reading, int64_t entry)
{
    double value = real_at(tensor->values, tensor->value_type, entry) * reading.scale;
    return reading.type == POLYAD_F32 ? (float)value : value;
}

/* The power of two that brings a magnitude near one, as far as a double can hold it. */
double polyad_scale_for(double magnitude);

#endif
