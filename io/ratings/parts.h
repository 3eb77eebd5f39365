/* A file of ratings on several ranks. */
#ifndef IO_RATINGS_PARTS_H
#define IO_RATINGS_PARTS_H

#include "io/dealer.h"
#include "io/ratings/rows.h"

/* Collectively reads a text of this layout, or with NULL finishes a matrix, so that each rank has a range of users. */
polyad_status polyad_ratings_take_part(polyad_dealer *dealer, const polyad_ratings_layout *layout,
                                       polyad_ratings_file *file);

static inline polyad_status polyad_ratings_refuse_empty(const polyad_input *input)
{
    return polyad_fail(POLYAD_ERROR_INPUT, "%s has no ratings", input->name);
}

#endif
