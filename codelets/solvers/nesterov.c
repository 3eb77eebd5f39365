/*
 * Projected gradients with constant momentum on f plus a proximal term (Nesterov; Liavas and others). Step and momentum
 * come from bounds on the extreme eigenvalues: for any positive x, no eigenvalue of A exceeds the largest (|A| x) / x.
 */
#include "codelets/solvers/solver.h"

const polyad_codelet polyad_codelet_nesterov_prepare = {.name = "nesterov prepare",
                                                        .parameters = {PREPARE_PARAMETERS},
                                                        .check = polyad_check_prepare,
                                                        .cost = polyad_inverting_cost};

const polyad_codelet polyad_codelet_nesterov = {.name = "nesterov",
                                                .parameters = {SOLVE_PARAMETERS},
                                                .argument_bytes = sizeof(struct solve_arguments),
                                                .check = polyad_check_nonnegative_solve,
                                                .cost = polyad_stepping_cost};

const struct nonnegative_solver polyad_solver_nesterov = {.name = "nesterov",
                                                          .prepare = &polyad_codelet_nesterov_prepare,
                                                          .solve = &polyad_codelet_nesterov,
                                                          .least_steps = 10,
                                                          .most_steps = 40,
                                                          .step_products = 1};
