/* What the solvers and `commit` promise, on random problems. Each test runs once on each kind of device. */
#include "tests/solvers/problem.h"

#include "codelets/padded.h"

#include <math.h>
#include <string.h>

static const polyad_device devices[] = {POLYAD_DEVICE_CPU, POLYAD_DEVICE_OPENCL, POLYAD_DEVICE_CUDA};
static const struct nonnegative_solver *const solvers[] = {&polyad_solver_bpp, &polyad_solver_mu, &polyad_solver_hals,
                                                           &polyad_solver_admm, &polyad_solver_nesterov};

/* Ranks that take each width of vector, and both types, tiny values, l1 and vanished components in turn. */
static struct recipe nth_recipe(int n)
{
    static const int64_t ranks[] = {1, 2, 3, 7, 10, 17, 33};
    int64_t rank = ranks[n % LENGTH(ranks)];
    polyad_type type = n % 2 ? POLYAD_F32 : POLYAD_F64;
    double tiny = type == POLYAD_F32 ? 1e-20 : 1e-170;
    return (struct recipe){.type = type,
                           .rank = rank,
                           .rows = 8 + random_below(70),
                           .samples = 8 * rank + 8,
                           .offset = n % 3 ? 0.1 : 0,
                           .size = random_below(2) ? tiny : 1,
                           .l1 = random_below(2) ? 0.05 : 0,
                           .vanished = random_below(3) == 0};
}

static double rounding(const struct problem *problem)
{
    return (problem->recipe.type == POLYAD_F32 ? 4e-6 : 1e-10) * (double)problem->recipe.rank;
}

/* (G v - m) for one component, where the rows of `block` are v in this unit; in units of the problem's size. */
static double slope(const struct problem *problem, polyad_view block, double unit, int64_t row, int64_t r)
{
    double sum = -get(problem->m, row, r) / problem->recipe.size;
    for (int64_t k = 0; k < problem->recipe.rank; k++)
        sum += get(problem->system, r, k) * (get(block, row, k) / unit);
    return sum;
}

static double objective(const struct problem *problem, polyad_view block, double unit, int64_t row)
{
    double sum = 0;
    for (int64_t r = 0; r < problem->recipe.rank; r++) {
        double value = get(block, row, r) / unit;
        sum += value * (slope(problem, block, unit, row, r) - get(problem->m, row, r) / problem->recipe.size) / 2;
        sum += problem->recipe.l1 * fabs(value);
    }
    return sum;
}

static void assert_well_formed(const struct problem *problem, polyad_view solution)
{
    int64_t faults = 0;
    for (int64_t row = 0; row < solution.rows; row++) {
        for (int64_t r = 0; r < solution.columns; r++) {
            double value = get(solution, row, r);
            bool lives = r < problem->recipe.rank && get(problem->system, r, r) > 0;
            faults += !isfinite(value) || (!lives && value != 0) || (problem->arguments.nonnegative && value < 0);
        }
    }
    ck_assert_int_eq(faults, 0);
}

static void assert_optimal(const struct problem *problem, polyad_view solution)
{
    assert_well_formed(problem, solution);
    double l1 = problem->recipe.l1;
    double worst = 0;
    for (int64_t row = 0; row < solution.rows; row++) {
        for (int64_t r = 0; r < problem->recipe.rank; r++) {
            double value = get(solution, row, r);
            double smooth = slope(problem, solution, problem->recipe.size, row, r);
            double at_zero = (problem->arguments.nonnegative ? -smooth : fabs(smooth)) - l1;
            worst = fmax(worst, value == 0 ? at_zero : fabs(smooth + copysign(l1, value)));
        }
    }
    ck_assert_msg(worst <= rounding(problem), "off by %g at rank %d with %d samples", worst, (int)problem->recipe.rank,
                  (int)problem->recipe.samples);
}

START_TEST(bpp_satisfies_the_kkt_conditions)
{
    if (!use_device(devices[_i]))
        return;
    seed_random(1);
    for (int n = 0; n < 56; n++) {
        struct recipe recipe = nth_recipe(n);
        bool singular = n / 14 % 2;
        bool ill_conditioned = n / 28;
        recipe.samples = singular ? (recipe.rank + 1) / 2 : recipe.rank + 2;
        recipe.offset = ill_conditioned ? 30 : recipe.offset;
        recipe.rows += n == 3 ? 600 : 0;
        struct problem problem = make_problem(recipe);
        assert_optimal(&problem, solve(&problem, &polyad_solver_bpp, 1, recipe.rows));
    }
}
END_TEST

START_TEST(iterations_converge_to_the_exact_solution)
{
    if (!use_device(devices[_i]))
        return;
    seed_random(2);
    for (int n = 0; n < 14; n++) {
        struct problem problem = make_problem(nth_recipe(n));
        polyad_view exact = solve(&problem, &polyad_solver_bpp, 1, problem.recipe.rows);
        for (int s = 1; s < LENGTH(solvers); s++) {
            bool slow = solvers[s] == &polyad_solver_mu;
            problem.arguments.steps = slow ? 200 : 30;
            polyad_view solution = solve(&problem, solvers[s], 8, problem.recipe.rows);
            assert_well_formed(&problem, solution);
            double worst = 0;
            for (int64_t i = 0; i < exact.rows * exact.columns; i++)
                worst = fmax(worst, fabs(get(solution, 0, i) - get(exact, 0, i)) / problem.recipe.size);
            ck_assert_msg(worst <= (slow ? 2e-2 : rounding(&problem)), "%s is off by %g in problem %d",
                          solvers[s]->name, worst, n);
        }
    }
}
END_TEST

START_TEST(signed_hals_solves_the_lasso)
{
    if (!use_device(devices[_i]))
        return;
    seed_random(3);
    for (int n = 0; n < 14; n++) {
        struct problem problem = make_problem(nth_recipe(n));
        problem.arguments.nonnegative = false;
        problem.arguments.steps = 150;
        assert_optimal(&problem, solve(&problem, &polyad_solver_hals, 1, problem.recipe.rows));
    }
}
END_TEST

START_TEST(singular_systems_give_finite_results)
{
    if (!use_device(devices[_i]))
        return;
    seed_random(4);
    for (int n = 0; n < 14; n++) {
        struct recipe recipe = nth_recipe(n);
        recipe.samples = 1 + n % 3;
        struct problem problem = make_problem(recipe);
        problem.arguments.steps = 20;
        for (int s = 0; s < LENGTH(solvers); s++)
            assert_well_formed(&problem, solve(&problem, solvers[s], 2, recipe.rows));
    }
}
END_TEST

static bool may_start(const struct problem *problem, int64_t row)
{
    for (int64_t r = 0; problem->arguments.nonnegative && r < problem->recipe.rank; r++)
        if (get(problem->start, row, r) < 0)
            return false;
    return true;
}

/* Every third proposal is spoilt, and the largest relaxation overshoots, so that each choice is taken. */
START_TEST(commit_never_raises_the_objective)
{
    if (!use_device(devices[_i]))
        return;
    seed_random(5);
    for (int n = 0; n < 42; n++) {
        struct problem problem = make_problem(nth_recipe(n));
        double size = problem.recipe.size;
        double relaxation = (const double[]){1, 1.5, 4}[n / 14];
        problem.arguments.nonnegative = random_below(3) > 0;
        polyad_view proposal = solve(&problem, &polyad_solver_hals, 1, problem.recipe.rows);
        for (int64_t row = 0; row < proposal.rows; row += 3)
            set(proposal, row, 0, 9 * size);
        polyad_view factor = commit(&problem, proposal, relaxation, problem.recipe.rows);
        for (int64_t row = 0; row < factor.rows; row++) {
            double before = objective(&problem, problem.start, size, row);
            double after = objective(&problem, factor, 1, row);
            double bound = relaxation == 1 ? fmin(before, objective(&problem, proposal, size, row)) : before;
            ck_assert(isfinite(after));
            if (may_start(&problem, row))
                ck_assert_double_le(after, bound + rounding(&problem));
            if (problem.arguments.nonnegative)
                ck_assert_double_ge(get(factor, row, 0), polyad_least_value(factor.type));
        }
    }
}
END_TEST

static void assert_same_bits(polyad_view a, polyad_view b)
{
    ck_assert(memcmp(a.address, b.address, (size_t)view_bytes(&a)) == 0);
}

START_TEST(the_cut_into_blocks_changes_no_bit)
{
    if (!use_device(devices[_i]))
        return;
    seed_random(6);
    for (int n = 0; n < 14; n++) {
        struct problem problem = make_problem(nth_recipe(n));
        int64_t rows = problem.recipe.rows;
        int64_t cut = 3 + random_below(20);
        problem.arguments.steps = 3;
        for (int s = 0; s < LENGTH(solvers); s++) {
            polyad_view solution = solve(&problem, solvers[s], 2, rows);
            assert_same_bits(solution, solve(&problem, solvers[s], 2, cut));
            assert_same_bits(commit(&problem, solution, 2.1, rows), commit(&problem, solution, 2.1, cut));
        }
    }
}
END_TEST

void add_cases(Suite *suite)
{
    for (int d = 0; d < LENGTH(devices); d++) {
        TCase *tests = add_case(suite, polyad_device_name(devices[d]));
        tcase_add_loop_test(tests, bpp_satisfies_the_kkt_conditions, d, d + 1);
        tcase_add_loop_test(tests, iterations_converge_to_the_exact_solution, d, d + 1);
        tcase_add_loop_test(tests, signed_hals_solves_the_lasso, d, d + 1);
        tcase_add_loop_test(tests, singular_systems_give_finite_results, d, d + 1);
        tcase_add_loop_test(tests, commit_never_raises_the_objective, d, d + 1);
        tcase_add_loop_test(tests, the_cut_into_blocks_changes_no_bit, d, d + 1);
    }
}
