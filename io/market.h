/* The entries that a Matrix Market file implies without listing them. */
#ifndef IO_MARKET_H
#define IO_MARKET_H

#include "io/input.h"

typedef enum polyad_symmetry {
    POLYAD_GENERAL,
    POLYAD_SYMMETRIC,
    POLYAD_SKEW_SYMMETRIC,
    POLYAD_HERMITIAN
} polyad_symmetry;

typedef struct polyad_market_kind {
    polyad_symmetry symmetry;
    int parts; /* of each value: two if it is complex */
} polyad_market_kind;

/*
 * Gives a pattern its ones, and adds the mirror images after the entries that were read. `lines` has the line of each
 * entry, unless the matrix is general.
 */
polyad_status polyad_market_expand_entries(const polyad_input *input, polyad_market_kind kind, const int64_t *lines,
                                           polyad_tensor_file *file);

/* Where the next value of a lower triangle belongs, which is listed by columns. */
typedef struct polyad_triangle {
    polyad_market_kind kind;
    int64_t size, row, column;
} polyad_triangle;

polyad_triangle polyad_triangle_begin(polyad_market_kind kind, int64_t size);

/* Of the next `count` values and their images, stores those that lie in a block of the square matrix. */
void polyad_triangle_place(polyad_triangle *at, const double *listed, int64_t count, const polyad_block *block,
                           double *values);

/* Replaces the columns of a lower triangle with the whole square matrix. */
polyad_status polyad_market_expand_triangle(const polyad_input *input, polyad_market_kind kind,
                                            polyad_tensor_file *file);

#endif
