/*
 * A fit to values of a lower rank leaves components that have no weight, or that only repeat others. Sweeps keep them
 * so, whatever the values become.
 */
#include "graphs/cp/solver.h"

#include <string.h>

static void find_gram(const struct solver *solver, int mode)
{
    const struct problem *problem = solver->problem;
    const struct factor factor = solver->factors[mode];
    memset(factor.gram, 0, (size_t)(problem->rank * problem->columns) * sizeof *factor.gram);
    for (int64_t row = 0; row < stored_rows(problem, mode); row++) {
        for (int64_t r = 0; r < problem->rank; r++) {
            double value = real_at(factor.elements, problem->type, row * problem->columns + r);
            for (int64_t s = 0; s <= r; s++)
                factor.gram[r * problem->columns + s] +=
                    value * real_at(factor.elements, problem->type, row * problem->columns + s);
        }
    }
}

/* An element of the first update's system. */
static double system_at(const struct solver *solver, int64_t r, int64_t s)
{
    const struct problem *problem = solver->problem;
    double product = 1;
    for (int mode = 0; mode < problem->order; mode++)
        product *= mode == problem->first_mode ? 1 : solver->factors[mode].gram[r * problem->columns + s];
    return product;
}

/* Adds row r to that system's Cholesky factor. Returns the component's squared distance from the busy ones before. */
static double eliminate(const struct solver *solver, const bool *is_idle, int64_t r)
{
    int64_t columns = solver->problem->columns;
    double *triangle = solver->factors[solver->problem->first_mode].gram;
    double *row = triangle + r * columns;
    double left = system_at(solver, r, r);
    for (int64_t s = 0; s < r; s++) {
        row[s] = system_at(solver, r, s);
        for (int64_t k = 0; k < s; k++)
            row[s] -= row[k] * triangle[s * columns + k];
        row[s] = is_idle[s] ? 0 : row[s] / triangle[s * columns + s];
        left -= row[s] * row[s];
    }
    row[r] = sqrt(fmax(left, 0));
    return left;
}

bool polyad_cp_find_idle(const struct solver *solver, bool *is_idle)
{
    const struct problem *problem = solver->problem;
    for (int mode = 0; mode < problem->order; mode++)
        if (mode != problem->first_mode)
            find_gram(solver, mode);
    double heaviest = 0;
    for (int64_t r = 0; r < problem->rank; r++)
        heaviest = fmax(heaviest, solver->weights[r]);
    bool any = false;
    for (int64_t r = 0; r < problem->rank; r++) {
        is_idle[r] = eliminate(solver, is_idle, r) < least_eigenvalue(problem) ||
                     solver->weights[r] <= epsilon_of(problem->type) * heaviest;
        any |= is_idle[r];
    }
    return any;
}
