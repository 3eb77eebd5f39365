/* Updating each row of a CP factor from its own normal equations. */
#include "backends/cpu/vector/row_lanes.h"
#include "codelets/update.h"

size_t ROW_KERNEL(solve_bytes)(const polyad_call *call)
{
    return row_rooms_bytes(((const struct row_solve_arguments *)call->arguments)->rank);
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

/* Solves a row in each lane, in the solver's units. Returns the largest diagonals. */
static vector solve_scaled_lanes(const struct row_problem *problem, const polyad_view *systems, int64_t first,
                                 vector *room)
{
    load_lanes(systems, first, room);
    vector *element = room;
    for (int i = 0; i <= problem->rank; i++) {
        double scale = i < problem->rank ? problem->of_mttkrp[i] : 1;
        for (int j = 0; j <= i && j < problem->rank; j++)
            *element++ *= (scalar)(scale * problem->of_mttkrp[j]);
    }
    return cholesky_solve(room, problem->rank, (vector){0} + (scalar)problem->l2);
}

static double update_from_lane(struct row_state *row, const vector *room, int lane, scalar *factor)
{
    for (int i = 0; i < row->problem.rank; i++)
        row->solution[i] = room[TRIANGLE(row->problem.rank) + i][lane];
    return row_store(row, row_safeguard(row), factor);
}

polyad_status ROW_KERNEL(solve)(const polyad_call *call)
{
    const polyad_view *factor = &call->operands[ROW_SOLVE_FACTOR];
    const polyad_view *systems = &call->operands[ROW_SOLVE_SYSTEMS];
    struct row_problem problem = row_problem_of(call);
    vector *room = call->workspace;
    struct row_state row = row_state_in(careful_room(room, problem.rank), problem);
    /* The lanes have the factor's precision, and CP solves in f64. */
    bool uses_lanes = sizeof(scalar) == sizeof(double) && !problem.nonnegative && problem.l1 == 0;
    double explained = 0;
    unsigned mode = flush_subnormals();
    for (int64_t first = 0; first < factor->rows; first += VECTOR_LANES) {
        vector largest = uses_lanes ? solve_scaled_lanes(&problem, systems, first, room) : (vector){0};
        vector least = uses_lanes ? cholesky_least_pivot(room, problem.rank) : (vector){0};
        for (int lane = 0; lane < VECTOR_LANES && first + lane < factor->rows; lane++) {
            scalar *values = row_at(factor, first + lane);
            const scalar *system = row_at(systems, first + lane);
            bool solved = cholesky_is_clear(least[lane], largest[lane], problem.l2) && row_load(&row, values, system);
            explained += solved ? update_from_lane(&row, room, lane, values) : row_update(&row, values, system);
        }
    }
    restore_subnormals(mode);
    *(double *)call->operands[ROW_SOLVE_EXPLAINED].address += explained;
    return POLYAD_OK;
}
