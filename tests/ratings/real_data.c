/* FilmTrust and MovieLens, against the answers of Surprise, SciPy and rsparse. Every fifth line is held out. */
#include "tests/ratings/cases.h"

#define ALS "polyad als train --test test --json --threads 1 "

typedef struct range {
    double least, most;
} range;

static const char *const models[] = {"--no-bias --plain-lambda --lambda 5", "--no-bias --lambda 0.15",
                                     "--plain-lambda --lambda 15", "--lambda 0.15", "--implicit --lambda 10"};

static const struct {
    const char *name;
    int header_lines;
    double entries, test_pairs, unseen, mean;
    double mean_rmse, bias_rmse;
    range accuracies[LENGTH(models)], objectives[LENGTH(models)]; /* RMSE, or for the last model precision */
} sets[] = {
    {"ratings/filmtrust.txt",
     0,
     28395,
     7099,
     187,
     3.00558197,
     0.93107727,
     0.81460370,
     {{1.0233, 1.0441}, {0.8570, 0.8579}, {0.8018, 0.8018}, {0.8096, 0.8106}, {0.3610, 0.3620}},
     {{35539, 35583}, {38349, 38356}, {17729.83, 17729.83}, {14316, 14320}, {35528, 35541}}},
    {"ratings/movielens-small.csv",
     1,
     80669,
     20167,
     839,
     3.50142558,
     1.03811006,
     0.86129837,
     {{1.0190, 1.0229}, {0.8768, 0.8771}, {0.8494, 0.8502}, {0.8526, 0.8535}, {0.2748, 0.2748}},
     {{96465, 96580}, {127390, 127402}, {57298, 57305}, {48492, 48504}, {172753.5, 172753.5}}},
};

static bool split(int set)
{
    const char *path = shared_data(sets[set].name);
    if (path)
        run(0, "awk 'NR > %d { print >(++n %% 5 ? \"train\" : \"test\") }' '%s'", sets[set].header_lines, path);
    return path;
}

static void assert_within(const char *key, range expected, double margin, const char *model)
{
    ck_assert_msg(number(key) >= expected.least - margin && number(key) <= expected.most + margin, "%s: %s is %.6f",
                  model, key, number(key));
}

START_TEST(the_mean_and_the_biases_are_exact_and_the_defaults_beat_them)
{
    if (!split(_i))
        return;
    run(0, ALS "--rank 0 --precision f64 --lambda 1e30 --iters 1");
    ck_assert(number("entries") == sets[_i].entries && number("test_pairs") == sets[_i].test_pairs);
    ck_assert_double_eq(number("test_unseen"), sets[_i].unseen);
    ck_assert_double_eq_tol(number("mean"), sets[_i].mean, 1e-8);
    ck_assert_double_eq_tol(number("test_rmse"), sets[_i].mean_rmse, 1e-8);
    run(0, ALS "--rank 0 --precision f64 --plain-lambda --lambda 5 --iters 500 --tol 1e-12");
    ck_assert_double_eq_tol(number("test_rmse"), sets[_i].bias_rmse, 1e-6);
    run(0, ALS "--rank 10");
    ck_assert_double_lt(number("test_rmse"), sets[_i].bias_rmse);
}

/* The references ran 100 iterations; 40 are within the margins already. */
START_TEST(each_model_reaches_the_reference)
{
    if (!split(_i))
        return;
    for (int m = 0; m < LENGTH(models); m++) {
        run(0, ALS "--rank 10 --iters 40 --tol 0 %s", models[m]);
        assert_within(truth("implicit") ? "test_precision" : "test_rmse", sets[_i].accuracies[m], m ? 0.005 : 0.02,
                      models[m]);
        assert_within("objective", sets[_i].objectives[m], 0.002 * sets[_i].objectives[m].most, models[m]);
    }
}

START_TEST(early_stopping_keeps_the_best_model)
{
    if (!split(0))
        return;
    run(0, ALS "--rank 10 --lambda 0.03 --iters 50 --tol 0 --patience 2");
    double best = number("test_rmse"), kept = number("kept_iteration");
    ck_assert(truth("stopped_early") && number("iterations") == kept + 2);
    run(0, ALS "--rank 10 --lambda 0.03 --iters %g --tol 0", kept);
    ck_assert_double_eq(number("test_rmse"), best);
    run(0, ALS "--rank 10 --lambda 0.03 --iters %g --tol 0", kept + 1);
    ck_assert_double_gt(number("test_rmse"), best);
}

void add_real_data_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "real data");
    tcase_add_loop_test(tests, the_mean_and_the_biases_are_exact_and_the_defaults_beat_them, 0, LENGTH(sets));
    tcase_add_loop_test(tests, each_model_reaches_the_reference, 0, LENGTH(sets));
    tcase_add_test(tests, early_stopping_keeps_the_best_model);
}
