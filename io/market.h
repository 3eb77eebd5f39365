/* The entries that a Matrix Market file implies without listing them. */
#ifndef IO_MARKET_H
#define IO_MARKET_H

#include "io/input.h"

/* What the value at (i, j) is multiplied by to give that at (j, i). */
typedef enum polyad_symmetry {
    POLYAD_SKEW_SYMMETRIC = -1,
    POLYAD_GENERAL = 0,
    POLYAD_SYMMETRIC = 1
} polyad_symmetry;

/*
 * Gives a pattern its ones, and adds the mirror images after the entries that were read. `lines` has the line of each
 * entry, unless the matrix is general.
 */
polyad_status polyad_market_expand_entries(const polyad_input *input, polyad_symmetry symmetry, const int64_t *lines,
                                           polyad_tensor_file *file);

/* Replaces the columns of a lower triangle with the whole square matrix. */
polyad_status polyad_market_expand_triangle(const polyad_input *input, polyad_symmetry symmetry,
                                            polyad_tensor_file *file);

#endif
