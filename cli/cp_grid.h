/* What cp and nmf add under mpirun. With one rank these do nothing. */
#ifndef CLI_CP_GRID_H
#define CLI_CP_GRID_H

#include "cli/cp_run.h"

#include <jansson.h>

/* Gives every rank the start that rank 0 has read. */
polyad_status share_start(cp_run *run);

/* The report's lines on the grid, the exchanges and the words. */
void print_grid(const cp_run *run);

/* Also with one rank: the keys for the model's object, and those for its "seconds". */
json_t *grid_json(const cp_run *run);
json_t *exchange_seconds_json(const cp_run *run);

#endif
