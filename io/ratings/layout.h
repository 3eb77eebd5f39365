/* Where a text file has its users, items and ratings. */
#ifndef IO_RATINGS_LAYOUT_H
#define IO_RATINGS_LAYOUT_H

#include "io/table.h"

#include <polyad/als_io.h>

enum {
    POLYAD_MAX_RATINGS_COLUMNS = 256,
    POLYAD_MAX_BLOCK_DIGITS = 31,
    POLYAD_NO_COLUMN = -1
};

typedef struct polyad_ratings_layout {
    polyad_table table;
    bool in_blocks;         /* as Netflix has them: a line "ITEM:" names the item of the rows below it */
    int user, item, rating; /* columns from 0, or POLYAD_NO_COLUMN */
} polyad_ratings_layout;

polyad_status polyad_ratings_find_layout(polyad_input *input, const polyad_ratings_read_options *options,
                                         polyad_ratings_layout *layout);

/* Whether a line is a whole number and a colon. If so, stores the number's text. */
bool polyad_opens_block(const char *line, polyad_field *item);

#endif
