/* The sizes of a model's components, and the angles between components. */
#ifndef GRAPHS_CP_COSINES_H
#define GRAPHS_CP_COSINES_H

#include <polyad/cp.h>

/* out[r * rank + s] becomes the dot product of column r of a's factor with column s of b's. */
polyad_status polyad_factor_products(polyad_context *context, const polyad_cp_model *a, const polyad_cp_model *b,
                                     int mode, double *out);

double polyad_column_length(const polyad_cp_model *model, int mode, int64_t column);

/* The norm of a component, with the sign of its weight. Fails unless it is finite. */
polyad_status polyad_component_size(const polyad_cp_model *model, int64_t component, double *size);

/* Between the components of two models of one shape and rank, as whole tensors. A zero one has the cosine 0. */
struct cosines {
    double *between;  /* a's component r and b's component s at [r * rank + s] */
    double *sizes[2]; /* the norms of a's and of b's */
};

/* Free `between` with polyad_free, also after a failure. */
polyad_status polyad_find_cosines(polyad_context *context, const polyad_cp_model *a, const polyad_cp_model *b,
                                  struct cosines *cosines);

/* A model's norm, from the cosines of its components with each other. */
double polyad_norm_from_cosines(const struct cosines *cosines, int64_t rank);

#endif
