/* What the report of cp and nmf says of the MPI ranks. */
#ifndef CLI_CP_GRID_H
#define CLI_CP_GRID_H

#include "cli/cp_run.h"

#include <jansson.h>

/* The report's lines on the grid, the exchanges and the words, if there are several ranks. */
void print_grid(const cp_run *run);

/* Also with one rank: the keys for the model's object, and those for its "seconds". */
json_t *grid_json(const cp_run *run);
json_t *exchange_seconds_json(const cp_run *run);

#endif
