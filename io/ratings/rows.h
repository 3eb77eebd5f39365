/* The rows of a text file of ratings, parsed in parallel. */
#ifndef IO_RATINGS_ROWS_H
#define IO_RATINGS_ROWS_H

#include "io/ratings/layout.h"

/* Adds to a file that has its ids and no entries, in whatever order the ids are met. Free it even if this fails. */
polyad_status polyad_ratings_read_rows(polyad_context *context, polyad_input *input,
                                       const polyad_ratings_layout *layout, bool keeps_lines,
                                       polyad_ratings_file *file);

#endif
