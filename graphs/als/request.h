/* What a caller asks of ALS, checked and with its defaults settled. */
#ifndef GRAPHS_ALS_REQUEST_H
#define GRAPHS_ALS_REQUEST_H

#include <polyad/als.h>

/* Checks the description of the arrays, not their content. */
polyad_status polyad_als_check_entries(const polyad_ratings *ratings);

/* Checks all but the entries themselves. `given` may be NULL. */
polyad_status polyad_als_settle(const polyad_ratings *ratings, const polyad_als_options *given,
                                const polyad_als_model *model, polyad_als_options *options);

/* 0, which leaves the choice open, is one. */
bool polyad_als_is_group_size(int size);

#endif
