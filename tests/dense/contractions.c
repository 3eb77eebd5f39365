/* The CPU's dense contractions against a plain loop, under each instruction set. */
#include "backends/cpu/backend.h"
#include "codelets/dense.h"
#include "codelets/padded.h"
#include "tests/support.h"

#include <math.h>
#include <stdlib.h>

static const char *const instruction_sets[] = {"baseline", "avx2", "avx512"};

static double get(const polyad_view *view, int64_t row, int64_t column)
{
    int64_t at = row * view->stride + column;
    return view->type == POLYAD_F32 ? ((const float *)view->address)[at] : ((const double *)view->address)[at];
}

/* Positive values, so that rounding errors build up. The block has no slack, so that a sanitizer sees an overrun. */
static polyad_view random_matrix(polyad_type type, int64_t rows, int64_t columns, int64_t filled, double size)
{
    polyad_view view = {malloc((size_t)(rows * columns) * polyad_type_size(type)), type, rows, columns, columns};
    ck_assert_ptr_nonnull(view.address);
    for (int64_t at = 0; at < rows * columns; at++) {
        double value = at % columns < filled ? (0.1 + random_real()) * size : 0;
        if (type == POLYAD_F32)
            ((float *)view.address)[at] = (float)value;
        else
            ((double *)view.address)[at] = value;
    }
    return view;
}

static void run(const polyad_codelet *codelet, const polyad_view *operands, const void *arguments)
{
    polyad_call call = {.operands = operands, .operand_count = 3, .arguments = arguments};
    assert_ok(codelet->check(&call));
    const polyad_implementation *kernel = polyad_cpu_backend.find(codelet, &call);
    assert_ok(polyad_allocate(&call.workspace, 1, kernel->workspace ? kernel->workspace(&call) : 1, "a test"));
    assert_ok(kernel->run(&call));
    polyad_free(call.workspace);
}

struct problem {
    bool of_rows; /* a multi-TTV */
    polyad_type type, item_type;
    int64_t rows, depth, rank;
    struct contraction_shape shape;
};

static int64_t item_of(const struct contraction_shape *shape, int64_t row, int64_t k)
{
    return row / shape->width * shape->outer_stride + k * shape->inner_stride + row % shape->width;
}

static double worst_error(const struct problem *problem, const polyad_view *operands)
{
    double worst = 0;
    for (int64_t row = 0; row < problem->rows; row++) {
        for (int64_t r = 0; r < operands[0].columns; r++) {
            double expected = 0;
            for (int64_t k = 0; k < problem->depth; k++)
                expected += get(&operands[1], item_of(&problem->shape, row, k), problem->of_rows ? r : 0) *
                            problem->shape.scale * get(&operands[2], k, r);
            double error = fabs(get(&operands[0], row, r) - expected) / (expected + 1e-300);
            worst = isnan(error) ? INFINITY : fmax(worst, error);
        }
    }
    return worst;
}

static void assert_contracts(struct problem problem)
{
    int64_t columns = polyad_padded_columns(problem.rank, problem.type);
    int64_t items = item_of(&problem.shape, problem.rows - 1, problem.depth - 1) + 1;
    polyad_view operands[] = {
        random_matrix(problem.type, problem.rows, columns, columns, NAN),
        random_matrix(problem.item_type, items, problem.of_rows ? columns : 1, problem.rank, 1 / problem.shape.scale),
        random_matrix(problem.type, problem.depth, columns, problem.rank, 1)};
    run(problem.of_rows ? &polyad_codelet_multi_ttv : &polyad_codelet_partial_mttkrp, operands, &problem.shape);
    double error = worst_error(&problem, operands);
    ck_assert_msg(error < (problem.type == POLYAD_F32 ? 1.5e-6 : 1e-13),
                  "error %g with %d rows, width %d, %d terms, rank %d and scale %g", error, (int)problem.rows,
                  (int)problem.shape.width, (int)problem.depth, (int)problem.rank, problem.shape.scale);
    for (int i = 0; i < LENGTH(operands); i++)
        free(operands[i].address);
}

static int64_t random_size(double most)
{
    return (int64_t)pow(most + 1, random_real());
}

static polyad_type random_type(void)
{
    return random_below(2) ? POLYAD_F32 : POLYAD_F64;
}

static struct problem random_problem(bool of_rows)
{
    struct problem problem = {.of_rows = of_rows, .type = random_type()};
    problem.item_type = of_rows ? problem.type : random_type();
    problem.rank = random_size(130);
    problem.depth = random_size(700);
    problem.rows = random_size(fmin(1500, 2e6 / (double)(problem.depth * (problem.rank + 8))));
    struct contraction_shape *shape = &problem.shape;
    shape->rank = problem.rank;
    shape->width = random_below(3) ? random_size(1000) : 1;
    shape->inner_stride = shape->width + (random_below(3) ? 0 : random_below(20));
    shape->outer_stride = shape->inner_stride * problem.depth + (random_below(3) ? 0 : random_below(20));
    int extreme = problem.item_type == POLYAD_F32 ? 100 : 600;
    const int exponents[] = {0, 0, -7, 30, -extreme, extreme};
    shape->scale = of_rows ? 1 : ldexp(1, exponents[random_below(LENGTH(exponents))]);
    return problem;
}

START_TEST(random_geometries_match_a_plain_loop)
{
    setenv("POLYAD_ISA", instruction_sets[_i], 1);
    seed_random((uint64_t)_i + 1);
    for (int trial = 0; trial < 400; trial++)
        assert_contracts(random_problem(trial % 4 == 0));
}
END_TEST

START_TEST(long_runs_at_rank_one_match_a_plain_loop)
{
    /* Rows, terms and width. Some end within an outer index, and some take several slabs. */
    static const int64_t sizes[][3] = {{13, 259, 1}, {9, 20001, 1}, {2051, 256, 1}, {700, 261, 301}, {4500, 3, 2111}};
    setenv("POLYAD_ISA", instruction_sets[_i], 1);
    seed_random(1);
    for (int i = 0; i < 2 * LENGTH(sizes); i++) {
        polyad_type type = i % 2 ? POLYAD_F32 : POLYAD_F64;
        int64_t depth = sizes[i / 2][1], width = sizes[i / 2][2], stride = width > 1 ? width + 3 : 1;
        assert_contracts((struct problem){
            false, type, type, sizes[i / 2][0], depth, 1, {width, stride * depth + 5, stride, 0.25, 1}});
    }
}
END_TEST

START_TEST(long_sums_stay_accurate_in_f32)
{
    const int64_t depth = 20000;
    setenv("POLYAD_ISA", instruction_sets[_i], 1);
    seed_random(1);
    for (int of_rows = 0; of_rows <= 1; of_rows++)
        for (int64_t width = 1; width <= 9; width += 8)
            assert_contracts(
                (struct problem){of_rows, POLYAD_F32, POLYAD_F32, 9, depth, 10, {width, width * depth, width, 1, 10}});
}
END_TEST

START_TEST(subnormal_values_are_scaled_into_range)
{
    setenv("POLYAD_ISA", instruction_sets[_i], 1);
    seed_random(1);
    for (int64_t width = 1; width <= 40; width += 39)
        assert_contracts(
            (struct problem){false, POLYAD_F32, POLYAD_F32, 80, 50, 10, {width, width * 50, width, 0x1p130, 10}});
}
END_TEST

START_TEST(khatri_rao_multiplies_each_pair_of_rows)
{
    setenv("POLYAD_ISA", instruction_sets[_i], 1);
    seed_random(1);
    polyad_view operands[] = {random_matrix(POLYAD_F64, 35, 16, 16, NAN), random_matrix(POLYAD_F64, 5, 16, 10, 1),
                              random_matrix(POLYAD_F64, 7, 16, 10, 1)};
    run(&polyad_codelet_khatri_rao, operands, NULL);
    for (int64_t row = 0; row < 35; row++)
        for (int64_t r = 0; r < 16; r++)
            ck_assert_double_eq(get(&operands[0], row, r),
                                get(&operands[1], row / 7, r) * get(&operands[2], row % 7, r));
    for (int i = 0; i < LENGTH(operands); i++)
        free(operands[i].address);
}
END_TEST

static polyad_status check_shape(int64_t values, struct contraction_shape shape)
{
    polyad_view operands[] = {
        {NULL, POLYAD_F64, 6, 2, 2}, {NULL, POLYAD_F32, values, 1, 1}, {NULL, POLYAD_F64, 5, 2, 2}};
    return polyad_codelet_partial_mttkrp.check(
        &(polyad_call){.operands = operands, .operand_count = 3, .arguments = &shape});
}

START_TEST(wrong_shapes_are_refused)
{
    assert_ok(check_shape(30, (struct contraction_shape){3, 15, 3, 1, 2}));
    assert_fails(check_shape(29, (struct contraction_shape){3, 15, 3, 1, 2}), POLYAD_ERROR_ARGUMENT, "spans 30 items");
    assert_fails(check_shape(30, (struct contraction_shape){3, 15, INT64_MAX, 1, 2}), POLYAD_ERROR_ARGUMENT, "spans");
    assert_fails(check_shape(30, (struct contraction_shape){0, 15, 3, 1, 2}), POLYAD_ERROR_ARGUMENT, "width");
    assert_fails(check_shape(30, (struct contraction_shape){3, 15, 3, 0, 2}), POLYAD_ERROR_ARGUMENT, "scale");
    assert_fails(check_shape(30, (struct contraction_shape){3, 15, 3, 1, 3}), POLYAD_ERROR_ARGUMENT, "rank");
}
END_TEST

void add_cases(Suite *suite)
{
    TCase *contractions = add_case(suite, "contractions");
    tcase_add_loop_test(contractions, random_geometries_match_a_plain_loop, 0, LENGTH(instruction_sets));
    tcase_add_loop_test(contractions, long_runs_at_rank_one_match_a_plain_loop, 0, LENGTH(instruction_sets));
    tcase_add_loop_test(contractions, long_sums_stay_accurate_in_f32, 0, LENGTH(instruction_sets));
    tcase_add_loop_test(contractions, subnormal_values_are_scaled_into_range, 0, LENGTH(instruction_sets));
    tcase_add_loop_test(contractions, khatri_rao_multiplies_each_pair_of_rows, 0, LENGTH(instruction_sets));
    tcase_add_test(contractions, wrong_shapes_are_refused);
}
