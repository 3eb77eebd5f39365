/* Solving each row's normal equations by the GPUs' method, whose blocks the compiler turns into vectors. */
#include "backends/cpu/vector/vector.h"
#include "backends/kernels/interface.h"
#include "codelets/rows.h"
#include "codelets/update.h"

#include <float.h>
#include <math.h>

#define DEVICE static inline
#define OUTLINED static __attribute__((noinline))
#define GLOBAL
#define UNROLL _Pragma("GCC unroll 8")
#define ROW_SPACING 1
#include "backends/kernels/row_method.cl"

static size_t row_solve_workspace(const polyad_call *call)
{
    return (size_t)ROW_ROOM(((const struct row_solve_arguments *)call->arguments)->rank) * sizeof(double);
}

static struct row_problem row_problem_of(const polyad_call *call)
{
    const struct row_solve_arguments *given = call->arguments;
    const double *scales = call->operands[ROW_SOLVE_SCALES].address;
    const double *steering = call->operands[ROW_SOLVE_STEERING].address;
    int64_t stride = call->operands[ROW_SOLVE_SCALES].stride;
    return (struct row_problem){.rank = (int)given->rank,
                                .nonnegative = given->nonnegative,
                                .l1 = given->l1,
                                .l2 = given->l2 + steering[1],
                                .relaxation = steering[0],
                                .least_value = polyad_least_value(call->operands[ROW_SOLVE_FACTOR].type),
                                .to_solver = scales + SCALE_TO_SOLVER * stride,
                                .of_mttkrp = scales + SCALE_OF_MTTKRP * stride,
                                .from_solver = scales + SCALE_FROM_SOLVER * stride};
}

static polyad_status row_solve(const polyad_call *call)
{
    const polyad_view *factor = &call->operands[ROW_SOLVE_FACTOR];
    struct row_state row = row_state_in(call->workspace, row_problem_of(call));
    double explained = 0;
    unsigned mode = flush_subnormals();
    for (int64_t i = 0; i < factor->rows; i++)
        explained += row_update(&row, row_at(factor, i), row_at(&call->operands[ROW_SOLVE_SYSTEMS], i));
    restore_subnormals(mode);
    *(double *)call->operands[ROW_SOLVE_EXPLAINED].address += explained;
    return POLYAD_OK;
}
