/* What the solvers' definitions share, and what their kernels on every device agree on. */
#ifndef CODELETS_SOLVERS_SOLVER_H
#define CODELETS_SOLVERS_SOLVER_H

#include "codelets/solvers/constants.h"
#include "codelets/update.h"

/* `prepare` for the solvers that need only G. */
extern const polyad_codelet polyad_codelet_copy_system;

/* `prepared` is the inverse of G + rho I, with zeros for the components that have vanished; and rho. */
extern const polyad_codelet polyad_codelet_admm_prepare;

/* `prepared` is G; and the step length and momentum. */
extern const polyad_codelet polyad_codelet_nesterov_prepare;

extern const polyad_codelet polyad_codelet_mu, polyad_codelet_hals, polyad_codelet_bpp, polyad_codelet_admm,
    polyad_codelet_nesterov;

static inline int64_t solve_rank(const polyad_call *call)
{
    return call->operands[SOLVE_PREPARED].rows - 1;
}

/* For `check`: the first `count` operands are padded, and alike. */
polyad_status polyad_expect_blocks(const polyad_call *call, int count);

polyad_kernel polyad_check_prepare, polyad_check_signed_solve, polyad_check_nonnegative_solve;

/* Of a `prepare` that inverts, and of a `solve` that takes a product with G in each step. */
polyad_cost polyad_inverting_cost(const polyad_call *call);
polyad_cost polyad_stepping_cost(const polyad_call *call);

#define PREPARE_PARAMETERS \
    {"prepared", POLYAD_WRITE}, \
    { \
        "system", POLYAD_READ \
    }
#define SOLVE_PARAMETERS \
    {"solution", POLYAD_WRITE}, {"start", POLYAD_READ}, {"m", POLYAD_READ}, \
    { \
        "prepared", POLYAD_READ \
    }

#endif
