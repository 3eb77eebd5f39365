/* Small uses of each part of the library. They check their own answers, and free everything also after a failure. */
#ifndef TESTS_EMBEDDING_JOBS_H
#define TESTS_EMBEDDING_JOBS_H

#include <polyad/polyad.h>

typedef polyad_status host_job(polyad_context *context);

/* Only the first needs the workers. */
host_job run_own_graph, run_sparse_cp, run_cp_with_holes, run_cp_plan, run_als, run_qr;

#endif
