/* polyad als, predict and recommend on cases that are small enough to work out. */
#include "io/labels.h"
#include "tests/ratings/cases.h"

#include <math.h>
#include <stdlib.h>

#define EXACTLY "--precision f64 --no-bias --lambda 0 --iters 200 --tol 0 --json"

/* Asserts that the output is these lines, but for numbers after a ~, which need only be near. */
static void assert_output(const char *expected, double tolerance)
{
    char *found = last.out, *rest;
    for (; *expected; expected++) {
        if (*expected != '~') {
            ck_assert_msg(*found++ == *expected, "expected \"%s\" in \"%s\"", expected, last.out);
            continue;
        }
        double value = strtod(found, &found);
        ck_assert_msg(fabs(value - strtod(expected + 1, &rest)) <= tolerance, "\"%s\" in \"%s\"", expected, last.out);
        expected = rest - 1;
    }
    ck_assert_str_eq(found, "");
}

static const char *const gapped[] = {
    "1::1::1::9\n1::900::2::9\n70000::1::2::9\n70000::900::4::9\n",
    "userId,movieId,rating,timestamp\n1,1,1,9\n1,900,2,9\n70000,1,2,9\n70000,900,4,9\n",
    "1\t1\t1\t9\n1\t900\t2\t9\n70000\t1\t2\t9\n70000\t900\t4\t9\n",
    "1:\n1,1,2005-01-01\n70000,2,2005-01-01\n900:\n1,2,2005-01-01\n70000,4,2005-01-01\n",
};

START_TEST(ids_with_gaps_give_one_model_from_every_layout)
{
    for (int i = 0; i < LENGTH(gapped); i++) {
        write_text("r", gapped[i]);
        run(0, "gzip <r | polyad als - --rank 1 " EXACTLY " --output %s", i ? "again.npz" : "m.npz");
        ck_assert(number("users") == 2 && number("items") == 2 && number("entries") == 4);
        ck_assert_double_lt(number("train_rmse"), 1e-6);
        ck_assert(!i || same_bytes("m.npz", "again.npz"));
    }
    run(0, "polyad recommend m.npz --keep-rated");
    assert_output("1,900,~2\n1,1,~1\n70000,900,~4\n70000,1,~2\n", 1e-6);
}

START_TEST(unseen_pairs_are_counted_and_marked)
{
    write_text("r", gapped[0]);
    write_text("t", "1,1,2\n5,1,3\n1,7,3\n");
    run(0, "polyad als r --rank 1 " EXACTLY " --test t --output m.npz");
    ck_assert_double_eq_tol(number("test_rmse_known"), 1, 1e-6);
    ck_assert_double_eq_tol(number("test_rmse"), sqrt((1 + 2 * 0.75 * 0.75) / 3), 1e-6);
    ck_assert_double_eq(number("test_unseen"), 2);
    run(0, "polyad predict m.npz t");
    assert_output("1,1,2,~1\n5,1,3,2.25,unseen\n1,7,3,2.25,unseen\n", 1e-6);

    /* The mean is 2.25, and the users' means are 0.75 to either side, as are the items'. */
    run(0, "polyad als r --rank 0 --lambda 2 --plain-lambda --precision f64 --tol 0 --output m.npz");
    run(0, "printf 'user item\\n5 1\\n70000 7\\n5 7\\n' | polyad predict m.npz -");
    assert_output("5 1 ~1.875 unseen\n70000 7 ~2.625 unseen\n5 7 2.25 unseen\n", 1e-6);
    run(0, "polyad recommend m.npz --user 5");
    assert_output("5,900,~2.625\n5,1,~1.875\n", 1e-6);
    assert_contains(last.err, "unseen");
}

START_TEST(rated_items_are_not_recommended)
{
    write_text("r", "a,x,1\na,y,1\nb,y,1\nb,z,1\n");
    for (int rank = 0; rank < 4; rank++) {
        run(0, "polyad als r --rank %d --seed %d %s --output m.npz >log && polyad recommend m.npz --top %d",
            rank * rank, rank, rank % 2 ? "--implicit" : "", 1 + rank);
        assert_output("a,z,~0\nb,x,~0\n", 2);
    }
    run(0, "printf 'a,z\\na,y\\n' | polyad recommend m.npz --ratings - --user a");
    assert_output("a,x,~0\n", 2);
}

START_TEST(more_factors_than_users_fit_implicit_feedback)
{
    write_text("r", "a,x\nb,y\nc,z\n");
    write_text("pairs", "a,x\na,y\nb,y\nc,y\nc,z\n");
    run(0, "polyad als r --rank 8 --lambda 0.01 --precision f64 --iters 2000 --tol 0 --output m.npz >log && "
           "polyad predict m.npz pairs");
    assert_output("a,x,~0.995\na,y,~0\nb,y,~0.995\nc,y,~0\nc,z,~0.995\n", 1e-3);
    run(0, "polyad als r --rank 8 --lambda 1e6 --output m.npz >log && polyad predict m.npz pairs");
    assert_output("a,x,~0\na,y,~0\nb,y,~0\nc,y,~0\nc,z,~0\n", 1e-9);
}

START_TEST(workers_and_devices_agree_from_a_saved_start)
{
    write_text("r", "a,x\nb,y\nc,z\n");
    const char *ten = "--lambda 0.01 --precision f64 --iters 10 --tol 0 --json --init start.npz --output m.npz";
    run(0, "polyad als r --rank 8 --lambda 0.01 --precision f64 --iters 1 --output start.npz");
    run(0, "polyad als r %s --threads 1", ten);
    double loss = number("objective");
    run(0, "echo a,x | polyad predict m.npz - | cut -d, -f3");
    double score = strtod(last.out, NULL);
    run(0, "polyad devices");
    const char *ways[] = {"--threads 8", "--device opencl", "--device all"};
    int count = strstr(last.out, "opencl 1") ? LENGTH(ways) : 1;
    if (count == 1)
        puts("SKIPPED: there is no OpenCL device");
    for (int way = 0; way < count; way++) {
        run(0, "polyad als r %s %s", ten, ways[way]);
        ck_assert_double_eq_tol(number("objective"), loss, 1e-9);
        run(0, "echo a,x | polyad predict m.npz - | cut -d, -f3");
        ck_assert_double_eq_tol(strtod(last.out, NULL), score, 1e-9);
    }
}

START_TEST(a_new_user_gets_factors_from_zero_and_negative_feedback)
{
    const double factors[] = {1, 2, 3};
    const int64_t ids[] = {1, 2, 3};
    assert_ok(polyad_npz_write("items.npz", (polyad_npz_item[]){{"item_factors", POLYAD_F64, 2, {3, 1}, factors},
                                                                {"item_ids", POLYAD_I64, 1, {3}, ids},
                                                                {.name = ""}}));
    write_text("r", "plain,1,2\nzero,1,2\nzero,2,0\nminus,1,2\nminus,2,-1\nminus,4,9\n");
    run(0, "polyad als r --init items.npz --hold-items --implicit --lambda 1 --precision f64 --output m.npz");
    assert_contains(last.err, "left out 1 rating");
    run(0, "printf 'plain,1\\nzero,1\\nminus,1\\n' | polyad predict m.npz -");
    assert_output("plain,1,~0.17647058823529\nzero,1,~0.17647058823529\nminus,1,~0.14285714285714\n", 1e-12);
    run(0, "printf 'new,1,2\\nnew,2,-1\\nzero,3,5\\n' | polyad recommend m.npz --ratings - --top 1");
    assert_output("zero,2,~0.35294117647059\nminus,3,~0.42857142857143\nplain,3,~0.52941176470588\n"
                  "new,3,~0.42857142857143\n",
                  1e-12);
}

START_TEST(a_warm_start_follows_the_ids)
{
    write_text("r", gapped[0]);
    write_text("more", "70000,900,4\n0,0,1\n1,1,1\n");
    run(0, "polyad als r --rank 1 " EXACTLY " --output m.npz");
    run(0, "polyad als more --init m.npz --precision f64 --no-bias --iters 0 --test r --json --output m.npz");
    ck_assert_double_eq(number("users"), 3);
    ck_assert_double_lt(number("test_rmse"), 1e-6);
    run(1, "polyad als more --init m.npz --rank 2");
    assert_contains(last.err, "m.npz has rank 1");

    const double users[] = {1, 2}, items[] = {1, 2};
    assert_ok(polyad_npz_write("bare.npz", (polyad_npz_item[]){{"user_factors", POLYAD_F64, 2, {2, 1}, users},
                                                               {"item_factors", POLYAD_F64, 2, {2, 1}, items},
                                                               {.name = ""}}));
    run(0, "polyad als r --init bare.npz --no-bias --iters 0 --json");
    ck_assert_double_lt(number("train_rmse"), 1e-6);
    run(1, "polyad als more --init bare.npz");
    assert_contains(last.err, "bare.npz: it has no user_ids");
}

START_TEST(a_few_ratings_do_not_silently_replace_a_model)
{
    write_text("r", "a,x,1\nb,y,2\nc,x,3\n");
    write_text("few", "a,x,1\nd,x,1\n");
    run(0, "polyad als r --rank 1 --output m.npz && cp m.npz copy.npz");
    for (int held = 0; held < 2; held++) {
        run(1, "polyad als few --init m.npz --output m.npz %s", held ? "--hold-items" : "");
        assert_contains(last.err, "would be lost");
    }
    ck_assert(same_bytes("m.npz", "copy.npz"));
    run(0, "polyad als few --init m.npz --output new.npz && polyad recommend m.npz --ratings few");
    assert_contains(last.err, "few lacks 2 users and 1 item of m.npz");
    assert_contains(last.err, "all ratings are equal");
    assert_contains(last.err, "no ratings by 2 of the model's users");
    run(0, "head -n 2 r >most && polyad als most --init m.npz --hold-items --output m.npz");
    assert_contains(last.err, "most lacks 1 user");
    run(0, "polyad als r --rank 1 --no-bias --output plain.npz && polyad convert plain.npz plain.csv");
    assert_contains(last.err, "lacks the mean that unseen ids get");
}

START_TEST(new_users_get_the_scale_and_alpha_of_the_model)
{
    write_text("r", "a,x,10\na,y,90\nb,x,90\nb,y,10\n");
    write_text("new", "c,x,3\n");
    run(0, "polyad als r --rank 1 --output m.npz >log && polyad als new --init m.npz --hold-items --json");
    ck_assert_double_eq_tol(number("scale"), 40, 1e-9);
    run(0, "polyad als r --rank 1 --implicit --output m.npz >log && polyad als new --init m.npz --hold-items --json");
    ck_assert_double_eq_tol(number("alpha"), 0.1, 1e-9);
}

START_TEST(probe_pairs_are_taken_out_of_the_training_file)
{
    write_text("r", gapped[3]);
    write_text("probe", "900:\n70000\n");
    run(0, "polyad als r --rank 1 " EXACTLY " --test probe --output m.npz");
    ck_assert(number("entries") == 3 && number("test_pairs") == 1);
    ck_assert_double_lt(number("test_rmse"), 1e-6);
    run(0, "polyad predict m.npz probe");
    assert_output("70000,900,~4\n", 1e-6);
    run(1, "echo 5,900 | polyad als r --rank 1 --test -");
    assert_contains(last.err, "none for user 5 and item 900");
}

START_TEST(ids_that_look_like_formulas_stay_text)
{
    write_text("r", "=a,\"@x,y\",1\n-1,+z,1\n");
    run(0, "polyad als r --rank 1 --output m.npz >log && polyad recommend m.npz && polyad predict m.npz r && "
           "polyad recommend m.npz --item +z");
    assert_output("-1,\"'@x,y\",~1\n'=a,'+z,~1\n'=a,\"'@x,y\",1,~1\n-1,'+z,1,~1\n'+z,\"'@x,y\",~0\n", 1);
}

START_TEST(mistakes_are_named_and_write_no_model)
{
    static const struct {
        int status;
        const char *line, *message;
    } mistakes[] = {
        {2, "als r", "--rank is missing"},
        {2, "als r --rank 1 --alpha 2", "--alpha needs --implicit"},
        {2, "als r --rank 1 --patience 2", "--patience needs --test"},
        {2, "als r --rank 1 --columns 1", "--columns takes"},
        {2, "als r --rank 1 --test bad --output bad", "is the input file"},
        {1, "als r --rank 1 --test bad --output m.npz", "bad, line 2"},
        {1, "als huge --rank 1 --output m.npz", "huge, line 1: the rating 1e+300 is too large for f32"},
        {1, "recommend r", "r is not a model"},
    };
    write_text("r", gapped[0]);
    write_text("bad", "1,1,1\n1,1,one\n");
    write_text("huge", "1,1,1e300\n");
    for (int i = 0; i < LENGTH(mistakes); i++) {
        run(mistakes[i].status, "polyad %s", mistakes[i].line);
        assert_contains(last.err, mistakes[i].message);
    }
    run(1, "test -e m.npz");
    run(0, "cat r r r | polyad als - --rank 1");
    assert_contains(last.err, "most lines repeat a pair");
}

void add_command_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "command");
    tcase_add_test(tests, ids_with_gaps_give_one_model_from_every_layout);
    tcase_add_test(tests, unseen_pairs_are_counted_and_marked);
    tcase_add_test(tests, rated_items_are_not_recommended);
    tcase_add_test(tests, more_factors_than_users_fit_implicit_feedback);
    tcase_add_test(tests, workers_and_devices_agree_from_a_saved_start);
    tcase_add_test(tests, a_new_user_gets_factors_from_zero_and_negative_feedback);
    tcase_add_test(tests, a_warm_start_follows_the_ids);
    tcase_add_test(tests, a_few_ratings_do_not_silently_replace_a_model);
    tcase_add_test(tests, new_users_get_the_scale_and_alpha_of_the_model);
    tcase_add_test(tests, probe_pairs_are_taken_out_of_the_training_file);
    tcase_add_test(tests, ids_that_look_like_formulas_stay_text);
    tcase_add_test(tests, mistakes_are_named_and_write_no_model);
}
