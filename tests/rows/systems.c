/* The sums of each row's normal equations, against plain loops. */
#include "codelets/padded.h"
#include "tests/rows/cases.h"

#include <math.h>
#include <stdlib.h>

enum {
    ROWS = 9,
    SEGMENTS = 14,
    FACTOR_ROWS = 40
};

static const char *const instruction_sets[] = {"baseline", "avx2", "avx512"};
static const int64_t ranks[] = {1, 2, 3, 4, 7, 8, 12, 16, 17, 33, 50};

/* Returns the number of entries. Some rows get no segment, and some many. */
static int64_t fill_segments(struct segment *segments, bool ordered)
{
    uint32_t end = 0;
    uint32_t row = (uint32_t)random_below(2);
    for (int s = 0; s < SEGMENTS; s++) {
        bool continues = s + 1 < SEGMENTS && (row + 2 >= ROWS || random_below(2));
        int64_t length = 1 + random_below(random_below(2) ? 4 : MTTKRP_ORDERED_SEGMENT);
        end += (uint32_t)(ordered && continues ? MTTKRP_ORDERED_SEGMENT : length);
        segments[s] = (struct segment){ordered ? row : (uint32_t)random_below(ROWS), end};
        row += continues ? 0 : 1 + (uint32_t)random_below(2);
    }
    return end;
}

static void add_random_entry(struct row_systems_arguments given, const polyad_view *factors, int factor_count,
                             char *entry, double *system)
{
    double k[64];
    set_entry_value(entry, given.format, random_real() - 0.3);
    for (int64_t r = 0; r <= given.rank; r++)
        k[r] = r == given.rank ? entry_value(entry, given.format) : 1;
    for (int f = 0; f < factor_count; f++) {
        int64_t row = random_below(FACTOR_ROWS);
        set_entry_row(entry, given.format, f, (uint32_t)row);
        for (int64_t r = 0; r < given.rank; r++)
            k[r] *= get(factors[f], row, r);
    }
    for (int64_t i = 0; i <= given.rank; i++)
        for (int64_t j = 0; j <= i; j++)
            *system++ += k[i] * k[j];
}

static polyad_device assert_sums(polyad_context *context, polyad_type type, int64_t rank, bool ordered)
{
    struct row_systems_arguments given = {
        .format = {random_below(2) ? 4 : (int)polyad_type_size(type), random_below(2) ? 2 : 4, ordered}, .rank = rank};
    int factor_count = 1 + (int)random_below(4);
    int bytes = entry_bytes(given.format, factor_count);
    polyad_view operands[MTTKRP_FACTORS + 4] = {new_matrix(type, ROWS, polyad_system_columns(rank, type)),
                                                new_matrix(POLYAD_I32, SEGMENTS, 2)};
    struct segment *segments = operands[MTTKRP_SEGMENTS].address;
    operands[MTTKRP_ENTRIES] = new_matrix(POLYAD_I32, fill_segments(segments, ordered), bytes / 4);
    polyad_view *factors = &operands[MTTKRP_FACTORS];
    for (int f = 0; f < factor_count; f++) {
        factors[f] = new_matrix(type, FACTOR_ROWS, polyad_padded_columns(rank, type));
        for (int64_t i = 0; i < FACTOR_ROWS * rank; i++)
            put(factors[f], i / rank, i % rank, 2 * random_real() - 1);
    }
    polyad_view systems = operands[MTTKRP_OUT];
    double *expected = new_matrix(POLYAD_F64, ROWS, systems.columns).address;
    for (int64_t s = 0, e = 0; s < SEGMENTS; s++)
        for (; e < segments[s].end; e++)
            add_random_entry(given, factors, factor_count, (char *)operands[MTTKRP_ENTRIES].address + e * bytes,
                             expected + segments[s].row * systems.columns);
    memset(systems.address, 0xff, (size_t)view_bytes(&systems));

    polyad_device device =
        run_node(context, &polyad_codelet_row_systems, &given, operands, MTTKRP_FACTORS + factor_count);
    int64_t wrong = 0;
    for (int64_t i = 0; i < ROWS * systems.columns; i++)
        wrong += !(fabs(get(systems, 0, i) - expected[i]) <=
                   (type == POLYAD_F32 ? 1e-5 : 1e-13) * (expected[i] != 0) * (1 + fabs(expected[i])));
    ck_assert_int_eq(wrong, 0);
    return device;
}

START_TEST(segments_may_lie_anywhere_on_the_cpu)
{
    setenv("POLYAD_ISA", instruction_sets[_i], 1);
    polyad_context *context = test_context(1);
    seed_random((uint64_t)_i);
    for (int i = 0; i < 2 * LENGTH(ranks); i++)
        assert_sums(context, i % 2 ? POLYAD_F32 : POLYAD_F64, ranks[i / 2], false);
}

START_TEST(a_gpu_takes_only_ordered_segments)
{
    polyad_context *context = opencl_context();
    if (!context)
        return;
    seed_random(7);
    for (int i = 0; i < 2 * LENGTH(ranks); i++)
        ck_assert_int_eq(assert_sums(context, i % 2 ? POLYAD_F32 : POLYAD_F64, ranks[i / 2], true),
                         POLYAD_DEVICE_OPENCL);
    ck_assert_int_eq(assert_sums(context, POLYAD_F64, 5, false), POLYAD_DEVICE_CPU);
    polyad_context_destroy(context);
}

void add_systems_tests(Suite *suite)
{
    TCase *tests = add_case_with_matrices(suite, "systems");
    tcase_add_loop_test(tests, segments_may_lie_anywhere_on_the_cpu, 0, LENGTH(instruction_sets));
    tcase_add_test(add_case_with_matrices(suite, "systems on OpenCL"), a_gpu_takes_only_ordered_segments);
}
