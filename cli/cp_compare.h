/* A table of models by rank, to choose from. With --output m.npz, that of rank 3 is written to m.rank3.npz. */
#ifndef CLI_CP_COMPARE_H
#define CLI_CP_COMPARE_H

#include "cli/cp_run.h"

polyad_status compare_ranks(cp_run *run, int64_t first, int64_t last);

#endif
