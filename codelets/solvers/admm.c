/*
 * AO-ADMM (Huang, Sidiropoulos and Liavas). With the scaled duals u in `state`, and rho the diagonal of G, a step is
 *
 *     t = (G + rho I)⁻¹ (m - l1 + rho (v + u)),    v = max(0, t - u),    u = u + v - t.
 */
#include "codelets/solvers/solver.h"

const polyad_codelet polyad_codelet_admm_prepare = {.name = "admm prepare",
                                                    .parameters = {PREPARE_PARAMETERS},
                                                    .check = polyad_check_prepare,
                                                    .cost = polyad_inverting_cost};

const polyad_codelet polyad_codelet_admm = {.name = "admm",
                                            .parameters = {SOLVE_PARAMETERS, {"state", POLYAD_UPDATE}},
                                            .argument_bytes = sizeof(struct solve_arguments),
                                            .check = polyad_check_nonnegative_solve,
                                            .cost = polyad_stepping_cost};

const struct nonnegative_solver polyad_solver_admm = {.name = "admm",
                                                      .prepare = &polyad_codelet_admm_prepare,
                                                      .solve = &polyad_codelet_admm,
                                                      .has_state = true,
                                                      .least_steps = 5,
                                                      .most_steps = 20,
                                                      .step_products = 1};
