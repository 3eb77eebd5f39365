/* Ratings from a matrix in any format of tensors: users by items, with NaN or no entry where there is none. */
#ifndef IO_RATINGS_MATRIX_H
#define IO_RATINGS_MATRIX_H

#include "io/dealer.h"

#include <polyad/als_io.h>

/* Whether the options name such a format, or the first bytes show one. */
bool polyad_is_ratings_matrix(const polyad_read_request *request);

/*
 * Adds to a file that has its ids and no entries. Each row and column gets an id: its label, or else its index. With a
 * dealer it is collective: each rank gets some ratings, with all their repeats, and only rank 0 the ids.
 */
polyad_status polyad_ratings_read_matrix(const polyad_read_request *request, polyad_dealer *dealer,
                                         polyad_ratings_file *file);

#endif
