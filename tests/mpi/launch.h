/* For lines of shell in tests/cli/run.h: run(0, MPIRUN "3 polyad ..."). */
#ifndef TESTS_MPI_LAUNCH_H
#define TESTS_MPI_LAUNCH_H

#include "tests/cli/run.h"

#define MPIRUN "\"$POLYAD_SOURCE/tests/mpi/mpirun\" "
#define HOST "\"${POLYAD_COMMAND%%/*}/tests/mpi/host\" "

/* Starts `polyad WORDS --checkpoint saved.npz` without end on three ranks, and kills one once that file is there. */
void kill_after_a_checkpoint(const char *words);

void add_cp_tests(Suite *suite);
void add_files_tests(Suite *suite);
void add_als_tests(Suite *suite);
void add_qr_tests(Suite *suite);

#endif
