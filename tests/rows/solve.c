/* The row solve, against LAPACK, the KKT conditions and the rules for relaxing. */
#include "codelets/padded.h"
#include "codelets/update.h"
#include "tests/rows/cases.h"

#include <lapacke.h>
#include <math.h>

enum {
    ROWS = 60,
    MOST_RANK = 33,
    MOST_ENTRIES = 3 * MOST_RANK + 3
};

static const int64_t ranks[] = {1, 2, 3, 5, 8, 13, MOST_RANK};
static const struct row_solve_arguments penalties[] = {{0, false, 0, 0},    {0, false, 0, 0.1},  {0, true, 0, 0},
                                                       {0, true, 0.05, 0},  {0, false, 0.05, 0}, {0, false, 1e-4, 0},
                                                       {0, true, 0.02, 0.1}};

/* Row i's entries are in the solver's units in k and x, from row i * MOST_ENTRIES. */
struct problem {
    struct row_solve_arguments given;
    polyad_view k, x, old, systems, scales;
    int entries[ROWS];
    double size; /* of x, and so of the solutions */
};

struct outcome {
    polyad_view factor;
    double explained;
};

static double k_at(const struct problem *problem, int64_t row, int64_t entry, int64_t r)
{
    return get(problem->k, row * MOST_ENTRIES + entry, r);
}

static void sum_system(const struct problem *problem, int64_t row)
{
    int64_t rank = problem->given.rank;
    for (int64_t i = 0, place = 0; i <= rank; i++) {
        for (int64_t j = 0; j <= i && j < rank; j++) {
            double sum = 0;
            for (int e = 0; e < problem->entries[row]; e++)
                sum += (i < rank ? k_at(problem, row, e, i) : get(problem->x, row, e)) * k_at(problem, row, e, j);
            double scale =
                get(problem->scales, SCALE_OF_MTTKRP, j) * (i < rank ? get(problem->scales, SCALE_OF_MTTKRP, i) : 1);
            put(problem->systems, row, place++, scale != 0 ? sum / scale : 0);
        }
    }
}

/* Most rows have fewer entries than the rank or somewhat more. In some, two components are the same. */
static void fill_row(struct problem *problem, int64_t row)
{
    int64_t rank = problem->given.rank;
    problem->entries[row] = (int)(row < 3   ? row
                                  : row % 2 ? random_below(rank / 2 + 2)
                                            : 2 * rank + random_below(rank + 3));
    for (int e = 0; e < problem->entries[row]; e++) {
        put(problem->x, row, e, (random_real() - 0.2) * problem->size);
        for (int64_t r = 0; r < rank; r++) {
            double value = row % 5 == 4 && r == 1 ? k_at(problem, row, e, 0) : random_real() - 0.3;
            put(problem->k, row * MOST_ENTRIES + e, r, get(problem->scales, SCALE_OF_MTTKRP, r) != 0 ? value : 0);
        }
    }
    for (int64_t r = 0; r < rank; r++)
        put(problem->old, row, r, row % 3 ? fmax(random_real() - 0.3, 0) : random_real() - 0.3);
    sum_system(problem, row);
}

/* At the higher ranks the last component has vanished. */
static struct problem random_problem(struct row_solve_arguments given, int64_t rank, polyad_type type, double size)
{
    struct problem problem = {.given = {rank, given.nonnegative, given.l1 * size, given.l2},
                              .k = new_matrix(POLYAD_F64, ROWS * MOST_ENTRIES, rank),
                              .x = new_matrix(POLYAD_F64, ROWS, MOST_ENTRIES),
                              .old = new_matrix(type, ROWS, polyad_padded_columns(rank, type)),
                              .systems = new_matrix(type, ROWS, polyad_system_columns(rank, type)),
                              .scales = new_matrix(POLYAD_F64, SCALE_ROWS, polyad_padded_columns(rank, type)),
                              .size = size};
    for (int64_t r = 0; r < rank - (rank > 10); r++) {
        put(problem.scales, SCALE_TO_SOLVER, r, (0.5 + random_real()) * size);
        put(problem.scales, SCALE_OF_MTTKRP, r, pow(10, 3 * random_real()));
        put(problem.scales, SCALE_FROM_SOLVER, r, (0.5 + random_real()) / size);
    }
    for (int64_t row = 0; row < ROWS; row++)
        fill_row(&problem, row);
    return problem;
}

/* The problems of one test: each rank in both types, with ordinary and with tiny values. */
enum {
    VARIANTS = 4 * LENGTH(ranks)
};

static struct problem variant_of(struct row_solve_arguments given, int variant)
{
    return random_problem(given, ranks[variant / 4], variant & 1 ? POLYAD_F32 : POLYAD_F64, variant & 2 ? 1e-20 : 1);
}

static struct outcome solve(polyad_context *context, const struct problem *problem, double relaxation)
{
    polyad_view operands[] = {new_matrix(problem->old.type, ROWS, problem->old.columns), new_matrix(POLYAD_F64, 1, 2),
                              problem->systems, problem->scales, new_matrix(POLYAD_F64, 1, 2)};
    memcpy(operands[ROW_SOLVE_FACTOR].address, problem->old.address, (size_t)view_bytes(&problem->old));
    put(operands[ROW_SOLVE_STEERING], 0, 0, relaxation);
    run_node(context, &polyad_codelet_row_solve, &problem->given, operands, LENGTH(operands));
    return (struct outcome){operands[ROW_SOLVE_FACTOR], get(operands[ROW_SOLVE_EXPLAINED], 0, 0)};
}

static void read_row(const struct problem *problem, struct outcome outcome, int64_t row, double *v)
{
    for (int64_t r = 0; r < problem->given.rank; r++) {
        double scale = get(problem->scales, SCALE_FROM_SOLVER, r);
        v[r] = scale != 0 ? get(outcome.factor, row, r) / scale : 0;
    }
}

static double error_at(const struct problem *problem, int64_t row, int entry, const double *v)
{
    double error = get(problem->x, row, entry);
    for (int64_t r = 0; r < problem->given.rank; r++)
        error -= k_at(problem, row, entry, r) * v[r];
    return error;
}

static double explained_by(const struct problem *problem, int64_t row, const double *v)
{
    double sum = 0;
    for (int e = 0; e < problem->entries[row]; e++)
        sum += pow(get(problem->x, row, e), 2) - pow(error_at(problem, row, e, v), 2);
    return sum;
}

static double objective(const struct problem *problem, int64_t row, const double *v)
{
    double sum = -explained_by(problem, row, v) / 2;
    for (int64_t r = 0; r < problem->given.rank; r++)
        sum += problem->given.nonnegative && v[r] < 0
                   ? INFINITY
                   : problem->given.l1 * fabs(v[r]) + problem->given.l2 * v[r] * v[r] / 2;
    return sum;
}

static double kkt_violation(const struct problem *problem, int64_t row, const double *v)
{
    double worst = 0;
    for (int64_t r = 0; r < problem->given.rank; r++) {
        double fall = -problem->given.l2 * v[r];
        for (int e = 0; e < problem->entries[row]; e++)
            fall += k_at(problem, row, e, r) * error_at(problem, row, e, v);
        bool is_zero = fabs(v[r]) <= 4 * polyad_least_value(problem->old.type) * problem->size;
        double violation = is_zero ? (problem->given.nonnegative ? fall : fabs(fall)) - problem->given.l1
                                   : fabs(fall - copysign(problem->given.l1, v[r]));
        worst = isfinite(violation) ? fmax(worst, violation) : INFINITY;
    }
    return worst / problem->size / (1 + problem->entries[row]);
}

static double distance(const double *a, const double *b, int64_t rank, double size)
{
    double difference = 0;
    for (int64_t r = 0; r < rank; r++) {
        difference += fabs(a[r] - b[r]);
        size += fabs(b[r]);
    }
    return difference / size;
}

static double tolerance(const struct problem *problem, double in_f64, double in_f32)
{
    return problem->old.type == POLYAD_F32 ? in_f32 : in_f64;
}

START_TEST(free_rows_are_the_shortest_least_squares_solutions)
{
    polyad_context *context = test_context(1);
    seed_random(1);
    for (int variant = 0; variant < VARIANTS; variant++) {
        struct problem problem = variant_of(penalties[0], variant);
        struct outcome outcome = solve(context, &problem, 1);
        int rank = (int)problem.given.rank;
        for (int64_t row = 1; row < ROWS; row++) {
            double v[MOST_RANK];
            double singular_values[MOST_RANK];
            lapack_int found_rank = 0;
            double *x = (double *)problem.x.address + row * MOST_ENTRIES;
            ck_assert_int_eq(LAPACKE_dgelsd(LAPACK_ROW_MAJOR, problem.entries[row], rank, 1,
                                            (double *)problem.k.address + row * MOST_ENTRIES * rank, rank, x, 1,
                                            singular_values, 1e-10, &found_rank),
                             0);
            read_row(&problem, outcome, row, v);
            double condition = found_rank ? pow(singular_values[0] / singular_values[found_rank - 1], 2) : 1;
            ck_assert_double_le(distance(v, x, rank, problem.size), condition * tolerance(&problem, 1e-14, 2e-6));
        }
    }
}

START_TEST(solutions_meet_the_kkt_conditions)
{
    polyad_context *context = test_context(1);
    seed_random((uint64_t)_i);
    for (int variant = 0; variant < VARIANTS; variant++) {
        struct problem problem = variant_of(penalties[_i], variant);
        struct outcome outcome = solve(context, &problem, 1);
        for (int64_t row = 0; row < ROWS; row++) {
            double v[MOST_RANK];
            read_row(&problem, outcome, row, v);
            ck_assert_msg(kkt_violation(&problem, row, v) <= tolerance(&problem, 1e-12, 1e-4), "variant %d, row %d: %g",
                          variant, (int)row, kkt_violation(&problem, row, v));
            for (int64_t r = 0; r < problem.old.columns; r++) {
                double value = get(outcome.factor, row, r);
                if (problem.entries[row] == 0 || r >= problem.given.rank)
                    ck_assert_double_eq(value, 0);
                else if (problem.given.nonnegative)
                    ck_assert_double_ge(value, polyad_least_value(problem.old.type));
            }
        }
    }
}

/* Where f is the same either way, to rounding, both answers are right. */
static void assert_relaxed(const struct problem *problem, int64_t row, const double *solution, double w,
                           const double *v)
{
    int64_t rank = problem->given.rank;
    double start[MOST_RANK];
    double relaxed[MOST_RANK];
    for (int64_t r = 0; r < rank; r++) {
        start[r] = get(problem->old, row, r) * get(problem->scales, SCALE_TO_SOLVER, r);
        relaxed[r] = fmax(start[r] + w * (solution[r] - start[r]), problem->given.nonnegative ? 0 : -INFINITY);
    }
    double rise = (objective(problem, row, relaxed) - objective(problem, row, start)) / pow(problem->size, 2);
    if (problem->entries[row] > 0 && fabs(rise) > tolerance(problem, 1e-9, 1e-3))
        ck_assert_double_le(distance(v, rise < 0 ? relaxed : solution, rank, problem->size),
                            tolerance(problem, 1e-13, 1e-6));
}

START_TEST(relaxing_never_raises_the_objective)
{
    polyad_context *context = test_context(1);
    seed_random((uint64_t)_i);
    for (int variant = 0; variant < VARIANTS; variant++) {
        struct problem problem = variant_of(penalties[_i], variant);
        double w = 1 + 1.5 * random_real();
        struct outcome plain = solve(context, &problem, 1);
        struct outcome relaxed = solve(context, &problem, w);
        double explained = 0;
        for (int64_t row = 0; row < ROWS; row++) {
            double solution[MOST_RANK];
            double v[MOST_RANK];
            read_row(&problem, plain, row, solution);
            read_row(&problem, relaxed, row, v);
            assert_relaxed(&problem, row, solution, w, v);
            explained += explained_by(&problem, row, v);
        }
        ck_assert_double_eq_tol(relaxed.explained, explained, tolerance(&problem, 1e-9, 0.05) * pow(problem.size, 2));
    }
}

/* The second pivot counts as zero, but the start has a use for that component. */
START_TEST(a_start_that_is_better_than_the_solution_stays)
{
    struct problem problem = random_problem(penalties[0], 2, POLYAD_F64, 1);
    const double system[] = {1, 0, 1e-14, 1, 1e-7};
    for (int i = 0; i < LENGTH(system); i++)
        put(problem.systems, 0, i, system[i]);
    for (int i = 0; i < 2 * SCALE_ROWS; i++)
        put(problem.scales, i / 2, i % 2, 1);
    put(problem.old, 0, 0, 1.125);
    put(problem.old, 0, 1, 1e7);
    struct outcome outcome = solve(test_context(1), &problem, 1);
    ck_assert_double_eq(get(outcome.factor, 0, 0), 1.125);
    ck_assert_double_eq(get(outcome.factor, 0, 1), 1e7);
}

START_TEST(a_gpu_agrees_with_the_cpu_on_singular_rows_too)
{
    struct problem problems[LENGTH(penalties) * LENGTH(ranks)];
    struct outcome on_gpu[LENGTH(problems)];
    polyad_context *context = opencl_context();
    if (!context)
        return;
    seed_random(3);
    for (int i = 0; i < LENGTH(problems); i++) {
        problems[i] = random_problem(penalties[i / LENGTH(ranks)], ranks[i % LENGTH(ranks)], POLYAD_F64, 1);
        on_gpu[i] = solve(context, &problems[i], 1.3);
    }
    polyad_context_destroy(context);
    context = test_context(1);
    for (int i = 0; i < LENGTH(problems); i++) {
        struct outcome on_cpu = solve(context, &problems[i], 1.3);
        ck_assert_double_eq_tol(on_gpu[i].explained, on_cpu.explained, 1e-9);
        for (int64_t row = 0; row < ROWS; row++) {
            double a[MOST_RANK];
            double b[MOST_RANK];
            read_row(&problems[i], on_gpu[i], row, a);
            read_row(&problems[i], on_cpu, row, b);
            ck_assert_double_le(distance(a, b, problems[i].given.rank, 1), 1e-9);
        }
    }
}

void add_solve_tests(Suite *suite)
{
    TCase *tests = add_case_with_matrices(suite, "solve");
    tcase_add_test(tests, free_rows_are_the_shortest_least_squares_solutions);
    tcase_add_loop_test(tests, solutions_meet_the_kkt_conditions, 0, LENGTH(penalties));
    tcase_add_loop_test(tests, relaxing_never_raises_the_objective, 0, LENGTH(penalties));
    tcase_add_test(tests, a_start_that_is_better_than_the_solution_stays);
    tcase_add_test(add_case_with_matrices(suite, "solve on OpenCL"), a_gpu_agrees_with_the_cpu_on_singular_rows_too);
}
