/* The rows of a text file of ratings, parsed in parallel. */
#ifndef IO_RATINGS_ROWS_H
#define IO_RATINGS_ROWS_H

#include "io/ratings/layout.h"

enum {
    POLYAD_EARLIER_BLOCK = -1 /* the item of a row whose block was opened before the lines that are being read */
};

/* What lasts from one input to the next, if a file is read in pieces. */
typedef struct polyad_rows_state {
    int64_t capacity;  /* of the file's arrays */
    int32_t open_item; /* of the last block that was opened */
    bool keeps_lines;  /* not for pieces */
    bool rounded;      /* a rating is a whole number that a double does not hold */
} polyad_rows_state;

/* Adds to a file that has its tables of ids, in whatever order the ids are met. Free it even if this fails. */
polyad_status polyad_ratings_read_rows(polyad_context *context, polyad_input *input,
                                       const polyad_ratings_layout *layout, polyad_rows_state *state,
                                       polyad_ratings_file *file);

#endif
