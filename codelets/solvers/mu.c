/*
 * Multiplicative updates (Lee and Seung): v becomes v max(0, m - l1 + (|G| - G) v) / (|G| v), element by element. That
 * is the usual rule where G has no negative element, and still never raises f where it has.
 */
#include "codelets/solvers/solver.h"

const polyad_codelet polyad_codelet_mu = {.name = "mu",
                                          .parameters = {SOLVE_PARAMETERS},
                                          .argument_bytes = sizeof(struct solve_arguments),
                                          .check = polyad_check_nonnegative_solve,
                                          .cost = polyad_stepping_cost};

const struct nonnegative_solver polyad_solver_mu = {.name = "mu",
                                                    .prepare = &polyad_codelet_copy_system,
                                                    .solve = &polyad_codelet_mu,
                                                    .least_steps = 2,
                                                    .most_steps = 20,
                                                    .step_products = 1};
