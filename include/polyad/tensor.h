/* A tensor in the caller's arrays. */
#ifndef POLYAD_TENSOR_H
#define POLYAD_TENSOR_H

#include <polyad/context.h>
#include <polyad/memory.h>

#define POLYAD_MAX_ORDER 16
#define POLYAD_MAX_MODE_SIZE INT32_MAX
#define POLYAD_MAX_ENTRIES (INT64_C(1) << 40)

/* How a tensor's arrays hold its values. */
typedef enum polyad_storage {
    /*
     * Entry e has the value values[e] at (indices[0][e], ..., indices[order - 1][e]). Entries may come in any order,
     * those at one place are summed, and places without one are zero.
     */
    POLYAD_SPARSE,
    /* The same, but places without an entry are missing, as are entries that are NaN; duplicates are an error. */
    POLYAD_OBSERVED,
    /* `values` has every place, with NaN for a missing one; `entries` and the indices are ignored. */
    POLYAD_DENSE_C,      /* the last index runs fastest */
    POLYAD_DENSE_FORTRAN /* the first does */
} polyad_storage;

/* Consecutive indices of each mode, counted from 0. */
typedef struct polyad_block {
    int64_t first[POLYAD_MAX_ORDER], shape[POLYAD_MAX_ORDER];
} polyad_block;

/*
 * The library never changes the arrays. On several ranks, each describes the whole tensor but has only its part: any of
 * the entries, or a block of a dense one.
 */
typedef struct polyad_tensor {
    int order; /* 2 to POLYAD_MAX_ORDER */
    int64_t shape[POLYAD_MAX_ORDER];
    int64_t entries;
    const void *indices[POLYAD_MAX_ORDER];
    polyad_type index_type; /* POLYAD_I64 (the default) or POLYAD_I32 */
    int index_base;         /* 0 (the default) or 1 */
    const void *values;
    polyad_type value_type;    /* POLYAD_F64 (the default) or POLYAD_F32 */
    polyad_storage storage;    /* POLYAD_SPARSE by default */
    const polyad_block *block; /* that a dense tensor's `values` has, laid out like the whole; NULL: it has the whole */
    int64_t reserved[23];
} polyad_tensor;

/* Fills in the defaults. The caller then gives the order, the shape and the arrays. */
POLYAD_API void polyad_tensor_init(polyad_tensor *tensor);

/*
 * The block of a dense tensor that this rank would work on; it may be empty. `grid` is NULL or as in polyad_cp_options.
 * Only the tensor's order, shape and storage are read.
 */
POLYAD_API polyad_status polyad_tensor_block(const polyad_context *context, const polyad_tensor *tensor,
                                             const int *grid, polyad_block *block);

/* What a pass over all the entries finds. */
typedef struct polyad_tensor_summary {
    int64_t entries;                        /* distinct places with a value */
    int64_t duplicates;                     /* entries that were added to an earlier one */
    int64_t missing;                        /* entries that are NaN */
    int64_t negatives;                      /* entries below zero */
    int64_t empty_slices[POLYAD_MAX_ORDER]; /* without any entry */
    double norm;                            /* Frobenius, after summing duplicates */
    int64_t reserved[8];
} polyad_tensor_summary;

/* Checks every entry and describes the tensor. An index out of range or an infinite value is an error. */
POLYAD_API polyad_status polyad_tensor_summarize(polyad_context *context, const polyad_tensor *tensor,
                                                 polyad_tensor_summary *summary);

#endif
