/* Hierarchical alternating least squares (Cichocki and Phan): a step minimises f over each component in turn. */
#include "codelets/solvers/solver.h"

const polyad_codelet polyad_codelet_hals = {.name = "hals",
                                            .parameters = {SOLVE_PARAMETERS},
                                            .argument_bytes = sizeof(struct solve_arguments),
                                            .check = polyad_check_signed_solve,
                                            .cost = polyad_stepping_cost};

const struct nonnegative_solver polyad_solver_hals = {.name = "hals",
                                                      .prepare = &polyad_codelet_copy_system,
                                                      .solve = &polyad_codelet_hals,
                                                      .least_steps = 1,
                                                      .most_steps = 40,
                                                      .step_products = 1};
