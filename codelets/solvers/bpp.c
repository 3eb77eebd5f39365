/*
 * Block principal pivoting (Kim and Park), which is exact. It guesses the passive set, of the variables that are not
 * zero, solves for those, and exchanges the variables that break the optimality conditions. The first guess is where
 * `start` is positive.
 */
#include "codelets/solvers/solver.h"

#include "codelets/padded.h"

/* A few rounds, with factorizations of half the rank that run far below the speed of a product. */
static polyad_cost bpp_cost(const polyad_call *call)
{
    const polyad_view *solution = &call->operands[SOLVE_SOLUTION];
    double rank = (double)solve_rank(call);
    return (polyad_cost){.flops = view_elements(solution) * rank * (100 + rank), .bytes = view_bytes(solution)};
}

const polyad_codelet polyad_codelet_bpp = {.name = "bpp",
                                           .parameters = {SOLVE_PARAMETERS},
                                           .argument_bytes = sizeof(struct solve_arguments),
                                           .check = polyad_check_nonnegative_solve,
                                           .cost = bpp_cost};

const struct nonnegative_solver polyad_solver_bpp = {.name = "bpp",
                                                     .prepare = &polyad_codelet_copy_system,
                                                     .solve = &polyad_codelet_bpp,
                                                     .least_steps = 1,
                                                     .most_steps = 1,
                                                     .step_products = 60};
