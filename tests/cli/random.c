/* polyad random, and the C calls beneath it. */
#include "tests/cli/cases.h"

static const struct {
    const char *path, *options, *reading;
    double entries, slack;
} kinds[] = {
    {"t.npy", "", "", 24000, 0},
    {"t.tns", "--entries 2000", "", 2000, 200},
    {"t.tns", "--entries 20000", "", 20000, 4000},
    {"t.tns", "--entries 24000", "", 24000, 0},
    {"t.tns", "--entries 2000", "--absent missing", 2000, 0},
};

START_TEST(the_planted_model_fits_exactly)
{
    run(0, "polyad random %s --shape 40x30x4x5 --rank 4 --output m.npz %s %s", kinds[_i].path, kinds[_i].options,
        kinds[_i].reading);
    run(0, "polyad cp %s --init m.npz --iters 0 %s --json", kinds[_i].path, kinds[_i].reading);
    assert_fit(1);
    assert_member("shape", "[40,30,4,5]");
    assert_member("duplicates", "0");
    ck_assert_double_eq_tol(number("entries"), kinds[_i].entries, kinds[_i].slack + 0.5);
    ck_assert_double_gt(number("negatives"), 0);
}

START_TEST(noise_has_the_size_asked_for)
{
    run(0, "polyad random %s --shape 40x30x4x5 --rank 4 --nonneg --noise 0.05 --output m.npz %s %s", kinds[_i].path,
        kinds[_i].options, kinds[_i].reading);
    run(0, "polyad cp %s --init m.npz --iters 0 %s --json", kinds[_i].path, kinds[_i].reading);
    ck_assert_double_eq_tol(number("fit"), 0.95, 0.005);
    assert_member("negatives", "0");
}

START_TEST(only_the_seed_decides)
{
    const char *ending = _i ? "tns --entries 300000" : "npy";
    run(0,
        "set -- --shape 90x80x70 --rank 2 --noise 1; polyad random \"$@\" a.%s --threads 1 && polyad random \"$@\" "
        "b.%s --threads 2 && "
        "polyad random \"$@\" c.%s --seed 2 && cmp a.* b.* && ! cmp a.* c.*",
        ending, ending, ending);
}

START_TEST(a_huge_shape_can_be_sparse)
{
    run(0,
        "polyad random t.tns --shape 100000x100000x100000x100000 --rank 2 --entries 500 && polyad info t.tns --json");
    assert_member("shape", "[100000,100000,100000,100000]");
    ck_assert_double_eq_tol(number("entries"), 500, 100);
}

START_TEST(a_failure_keeps_the_earlier_file)
{
    static const char *const lines[][2] = {
        {"ulimit -f 40; polyad random t.npy --shape 100x100 --rank 1", "cannot write t.npy: File too large"},
        {"polyad random t.npy --shape 10000x10000x10000 --rank 1", "cannot write t.npy: it needs 8000.0 GB"},
        {"polyad random t.npy --shape 2x2 --rank 1 --output absent/m.npz", "cannot write absent/m.npz"},
    };
    write_text("t.npy", "earlier");
    run(1, "ulimit -f 1000; %s", lines[_i][0]);
    assert_contains(last.err, lines[_i][1]);
    assert_file_holds("t.npy", "earlier");
    ck_assert_int_eq(count_files(), 3);
}

static polyad_planted_options small_options(polyad_storage storage)
{
    polyad_planted_options options;
    polyad_planted_options_init(&options);
    options.order = 3;
    options.shape[0] = options.shape[1] = options.shape[2] = 6;
    options.rank = 3;
    options.storage = storage;
    options.entries = 150;
    options.noise = 0.1;
    return options;
}

START_TEST(pieces_add_up_to_the_whole)
{
    polyad_planted_options options = small_options((polyad_storage)_i);
    polyad_context *context = test_context(1);
    polyad_planted *at_once, *in_pieces;
    assert_ok(polyad_planted_create(context, &options, &at_once));
    assert_ok(polyad_planted_create(context, &options, &in_pieces));
    polyad_tensor whole, piece;
    assert_ok(polyad_planted_next(at_once, INT64_MAX, &whole));
    int64_t done = 0;
    do {
        assert_ok(polyad_planted_next(in_pieces, 1 + done % 7, &piece));
        ck_assert_int_le(done + piece.entries, whole.entries);
        ck_assert_mem_eq(piece.values, (const double *)whole.values + done, (size_t)piece.entries * sizeof(double));
        done += piece.entries;
    } while (piece.entries);
    ck_assert_int_eq(done, whole.entries);
    polyad_planted_destroy(at_once);
    polyad_planted_destroy(in_pieces);
}

static bool refuse(void *user, double share)
{
    (void)user;
    return share < 0;
}

START_TEST(cancelling_leaves_no_draft)
{
    polyad_planted_options options = small_options(POLYAD_DENSE_C);
    options.progress = refuse;
    polyad_context *context = test_context(1);
    polyad_planted *planted;
    assert_ok(polyad_planted_create(context, &options, &planted));
    int64_t entries;
    assert_fails(polyad_planted_write(context, "t.npy", planted, &entries), POLYAD_CANCELLED, "interrupted");
    ck_assert_int_eq(count_files(), 0);
    polyad_planted_destroy(planted);
}

void add_random_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "random");
    tcase_add_loop_test(tests, the_planted_model_fits_exactly, 0, LENGTH(kinds));
    tcase_add_loop_test(tests, noise_has_the_size_asked_for, 0, LENGTH(kinds));
    tcase_add_loop_test(tests, only_the_seed_decides, 0, 2);
    tcase_add_test(tests, a_huge_shape_can_be_sparse);
    tcase_add_loop_test(tests, a_failure_keeps_the_earlier_file, 0, 3);
    tcase_add_loop_test(tests, pieces_add_up_to_the_whole, POLYAD_SPARSE, POLYAD_DENSE_C + 1);
    tcase_add_test(tests, cancelling_leaves_no_draft);
}
