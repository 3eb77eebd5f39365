/* Random tensors of a known rank. Equal options give equal values, on any number of workers. */
#ifndef POLYAD_PLANTED_H
#define POLYAD_PLANTED_H

#include <polyad/cp.h>

/* A random model, and how far its tensor has been made. */
typedef struct polyad_planted polyad_planted;

/* What to plant. The order, the shape and the rank have no default. */
typedef struct polyad_planted_options {
    int order;
    int64_t shape[POLYAD_MAX_ORDER];
    int64_t rank;
    /*
     * POLYAD_DENSE_C, the default, gives every place, and POLYAD_OBSERVED a sample of `entries` of them. POLYAD_SPARSE
     * has sparse factors, and gives the places where the model is not zero, of which there are about `entries`.
     */
    polyad_storage storage;
    int64_t entries;
    double noise; /* 0: the deviation of normal noise on each entry; the model's entries have a mean square near 1 */
    bool nonnegative; /* false: the factors are normal; true: they are uniform, and entries lose their sign */
    uint64_t seed;    /* 1 */
    polyad_type type; /* of the factors and the values: POLYAD_F64 (the default) or POLYAD_F32 */
    /* Called before each piece with the share that is done. Return false to fail with POLYAD_CANCELLED. */
    bool (*progress)(void *user, double share);
    void *user;
    int64_t reserved[16];
} polyad_planted_options;

/* Fills in the defaults. */
POLYAD_API void polyad_planted_options_init(polyad_planted_options *options);

/* Draws the model. */
POLYAD_API polyad_status polyad_planted_create(polyad_context *context, const polyad_planted_options *options,
                                               polyad_planted **planted);

/* Frees the model and the last piece. */
POLYAD_API void polyad_planted_destroy(polyad_planted *planted);

/* The model that the tensor is made from. It lasts as long as `planted`. */
POLYAD_API const polyad_cp_model *polyad_planted_model(const polyad_planted *planted);

/*
 * Makes the next piece of the tensor, of up to `most` entries; one with none is the end. INT64_MAX gives the whole
 * tensor, ready for polyad_cp. The arrays last until the next call. Indices are POLYAD_I32 from 0, no place comes
 * twice, and the last index of each mode occurs.
 */
POLYAD_API polyad_status polyad_planted_next(polyad_planted *planted, int64_t most, polyad_tensor *piece);

#endif
