/* What the codelets that update a factor should give. The solvers must find a solution that was planted. */
#include "codelets/check/cases.h"

#include "codelets/solvers/solver.h"

#include <math.h>

enum {
    MOST_ROWS = 37,
    STEPS = 50
};

static int64_t block_rows(const struct examination *examination)
{
    return examination->rows < MOST_ROWS ? examination->rows : MOST_ROWS;
}

static void add_equilibrate(struct examination *examination)
{
    int64_t rank = examination->rank;
    struct specimen *weights = padded(examination, POLYAD_F64, 1);
    struct specimen *product = padded(examination, POLYAD_F64, rank);
    struct specimen *gram = padded(examination, POLYAD_F64, rank);
    struct specimen *system = output(examination, POLYAD_F64, rank);
    struct specimen *scales = output(examination, POLYAD_F64, SCALE_ROWS);
    if (!has_memory(examination))
        return;
    struct equilibrate_arguments given = {0.05, 0.4, 0.25};
    for (int64_t r = 0; r < rank; r++) {
        polyad_check_set(gram, r, r, fabs(AT(gram, r, r)));
        polyad_check_set(product, r, r, r == 2 ? 0 : 1 + AT(product, r, r));
        double root = sqrt(AT(product, r, r));
        AT(scales, SCALE_TO_SOLVER, r) = AT(weights, 0, r) * root;
        double expected = AT(weights, 0, r) * root * sqrt(AT(gram, r, r));
        expected = fmin(given.greatest_weight, fmax(given.least_weight, expected));
        AT(weights, 0, r) = root > 0 ? expected / root : AT(weights, 0, r);
        AT(scales, SCALE_OF_MTTKRP, r) = root > 0 ? 1 / root : 0;
        AT(scales, SCALE_FROM_SOLVER, r) = root > 0 ? 1 / expected : 0;
    }
    FOR_ELEMENTS (i, j, system)
        if (j < rank && i != 2 && j != 2)
            AT(system, i, j) = AT(product, i, j) / sqrt(AT(product, i, i) * AT(product, j, j)) + (i == j) * given.l2;
    polyad_check_node(examination, &polyad_codelet_cp_equilibrate, &given, F64_TOLERANCE,
                      OPERANDS(system, scales, weights, product, gram));
}

static void add_scalings(struct examination *examination)
{
    struct specimen *scales = padded(examination, POLYAD_F64, SCALE_ROWS);
    struct specimen *scale = padded(examination, POLYAD_F64, 1);
    struct specimen *inverse = padded(examination, POLYAD_F64, examination->rank);
    struct specimen *relaxation = scalar(examination, POLYAD_F64);
    struct specimen *block = padded(examination, examination->type, block_rows(examination));
    struct specimen *factor = padded(examination, examination->type, block_rows(examination));
    struct specimen *scaled = output(examination, examination->type, block_rows(examination));
    struct specimen *solver = output(examination, examination->type, examination->rank);
    if (!has_memory(examination))
        return;
    double w = examination->rank == 3 ? 1 : 1.5;
    polyad_check_set(relaxation, 0, 0, w);
    FOR_ELEMENTS (i, j, block) {
        AT(scaled, i, j) = AT(block, i, j) * AT(scale, 0, j);
        AT(factor, i, j) *= (1 - w) * AT(scales, SCALE_TO_SOLVER, j) * AT(scales, SCALE_FROM_SOLVER, j);
        AT(factor, i, j) += w * AT(block, i, j);
    }
    FOR_ELEMENTS (i, j, solver)
        AT(solver, i, j) = AT(scales, SCALE_OF_MTTKRP, i) * AT(inverse, i, j) * AT(scales, SCALE_FROM_SOLVER, j);
    double allowed = tolerance(examination);
    polyad_check_node(examination, &polyad_codelet_scale_columns, NULL, allowed, OPERANDS(scaled, block, scale));
    polyad_check_node(examination, &polyad_codelet_relax, NULL, allowed, OPERANDS(factor, block, scales, relaxation));
    polyad_check_node(examination, &polyad_codelet_cp_unscale, NULL, allowed, OPERANDS(solver, inverse, scales));
}

/* G is near the identity, so that every solver converges within STEPS. */
struct planted {
    struct specimen *system, *start, *answer;
    struct solve_arguments arguments;
};

static struct planted plant(struct examination *examination)
{
    struct planted planted = {.arguments = {true, 0.125, STEPS}};
    planted.system = padded(examination, POLYAD_F64, examination->rank);
    planted.start = padded(examination, examination->type, block_rows(examination));
    planted.answer = padded(examination, examination->type, block_rows(examination));
    for (int64_t i = 0; i < planted.system->view.rows; i++) {
        for (int64_t j = 0; j <= i; j++) {
            double element = i == j ? 1 : AT(planted.system, i, j) / 4 / (double)examination->rank;
            polyad_check_set(planted.system, i, j, element);
            polyad_check_set(planted.system, j, i, element);
        }
    }
    FOR_ELEMENTS (i, j, planted.answer)
        polyad_check_set(planted.answer, i, j, AT(planted.answer, i, j) > 0 ? 1 + AT(planted.answer, i, j) : 0);
    return planted;
}

/* With it, f plus the proximal term has at the answer the slope zero, or one where the answer is zero. */
static struct specimen *planted_m(struct examination *examination, const struct planted *planted, double proximity)
{
    struct specimen *m = padded(examination, examination->type, block_rows(examination));
    for (int64_t i = 0; has_memory(examination) && i < m->view.rows; i++) {
        for (int64_t j = 0; j < examination->rank; j++) {
            double answer = AT(planted->answer, i, j);
            double value =
                planted->arguments.l1 - (answer == 0) + proximity * (answer - fmax(AT(planted->start, i, j), 0));
            for (int64_t k = 0; k < examination->rank; k++)
                value += AT(planted->answer, i, k) * AT(planted->system, k, j);
            polyad_check_set(m, i, j, value);
        }
    }
    return m;
}

static void add_solver(struct examination *examination, const struct planted *planted,
                       const struct nonnegative_solver *solver, double proximity)
{
    struct specimen *m = planted_m(examination, planted, proximity);
    struct specimen *prepared = output(examination, POLYAD_F64, prepared_rows(examination->rank));
    struct specimen *solution = output(examination, examination->type, block_rows(examination));
    struct specimen *state = solver->has_state
                                 ? polyad_check_matrix(examination, examination->type, m->view.rows, m->view.columns, 0)
                                 : NULL;
    if (!has_memory(examination))
        return;
    FOR_ELEMENTS (i, j, solution)
        AT(solution, i, j) = AT(planted->answer, i, j);
    FOR_ELEMENTS (i, j, planted->system)
        AT(prepared, i, j) = AT(planted->system, i, j);
    polyad_check_node(examination, solver->prepare, NULL, F64_TOLERANCE, OPERANDS(prepared, planted->system));
    /* What the others prepare is judged by the solution that it leads to. */
    if (solver->prepare != &polyad_codelet_copy_system)
        prepared->node = -1;
    for (int64_t i = 0; state && i < state->view.rows; i++)
        for (int64_t j = 0; j < examination->rank; j++)
            AT(state, i, j) = AT(planted->answer, i, j) == 0;
    polyad_check_node(examination, solver->solve, &planted->arguments, fmax(tolerance(examination), 1e-9),
                      OPERANDS(solution, planted->start, m, prepared, state));
}

static double objective(const struct planted *planted, const struct specimen *m, const struct specimen *block,
                        int64_t row)
{
    double sum = 0;
    for (int64_t j = 0; j < planted->system->view.rows; j++) {
        sum += planted->arguments.l1 * fabs(AT(block, row, j)) - AT(m, row, j) * AT(block, row, j);
        for (int64_t k = 0; k < planted->system->view.rows; k++)
            sum += AT(block, row, j) * AT(planted->system, j, k) * AT(block, row, k) / 2;
    }
    return sum;
}

/* Proposals fall short of the answer, pass it and far overshoot it in turn, so that each choice is taken. */
static void add_commit(struct examination *examination, const struct planted *planted)
{
    struct specimen *m = planted_m(examination, planted, 0);
    struct specimen *start = padded(examination, examination->type, block_rows(examination));
    struct specimen *solution = padded(examination, examination->type, block_rows(examination));
    struct specimen *scale = padded(examination, POLYAD_F64, 1);
    struct specimen *relaxation = scalar(examination, POLYAD_F64);
    struct specimen *factor = output(examination, examination->type, block_rows(examination));
    if (!has_memory(examination))
        return;
    const double w = 3;
    polyad_check_set(relaxation, 0, 0, w);
    for (int64_t i = 0; i < factor->view.rows; i++) {
        bool is_negative = false;
        for (int64_t j = 0; j < examination->rank; j++) {
            polyad_check_set(start, i, j, i % 4 ? fabs(AT(start, i, j)) : AT(start, i, j));
            polyad_check_set(solution, i, j, AT(planted->answer, i, j) * (0.5 + (double)(i % 3 * (i % 3))));
            AT(factor, i, j) = fmax(0, AT(start, i, j) + w * (AT(solution, i, j) - AT(start, i, j)));
            is_negative |= AT(start, i, j) < 0;
        }
        double before = is_negative ? INFINITY : objective(planted, m, start, i);
        const struct specimen *chosen = objective(planted, m, solution, i) <= before ? solution : start;
        chosen = objective(planted, m, factor, i) <= before ? factor : chosen;
        for (int64_t j = 0; j < examination->rank; j++)
            AT(factor, i, j) = fmax(AT(chosen, i, j) * AT(scale, 0, j), polyad_least_value(examination->type));
    }
    polyad_check_node(examination, &polyad_codelet_commit, &planted->arguments, tolerance(examination),
                      OPERANDS(factor, solution, start, m, planted->system, scale, relaxation));
}

void polyad_check_add_updates(struct examination *examination)
{
    add_equilibrate(examination);
    add_scalings(examination);
    struct planted planted = plant(examination);
    add_solver(examination, &planted, &polyad_solver_mu, 0);
    add_solver(examination, &planted, &polyad_solver_hals, 0);
    add_solver(examination, &planted, &polyad_solver_bpp, 0);
    add_solver(examination, &planted, &polyad_solver_admm, 0);
    add_solver(examination, &planted, &polyad_solver_nesterov, NESTEROV_PROXIMITY);
    add_commit(examination, &planted);
}
