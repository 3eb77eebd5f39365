/* polyad als under mpirun, against one process. */
#include "tests/mpi/launch.h"

#define OPTIONS "--rank 3 --iters 3 --precision f64 --threads 1 --json"

/* Pairs repeat throughout with other ratings, so that it matters which is last. Padding makes a stream two rounds. */
#define TABLE \
    "awk 'BEGIN { print \"user;item;rating;note\"; for (i = 0; i < %d; i++) " \
    "printf \"u%%d;%%d;%%d,5;%%0900d\\n\", i * i %% 53, i %% 31, i %% 7 - 1, 0 }' >r"
#define BLOCKS \
    "awk 'BEGIN { for (i = 0; i < %d; i++) { if (i %% 2900 == 0) print i / 2900 \":\"; " \
    "printf \"%%d,%%d,%%0900d\\n\", i * i %% 53, i %% 7, 0 } }' >r"

static void assert_same_model(void)
{
    polyad_recommender one, many;
    assert_ok(polyad_recommender_read("one.npz", &one));
    assert_ok(polyad_recommender_read("many.npz", &many));
    ck_assert(one.model.users == many.model.users && one.model.items == many.model.items);
    for (int64_t user = 0; user < one.model.users; user++) {
        ck_assert_str_eq(polyad_labels_text(one.user_ids, user), polyad_labels_text(many.user_ids, user));
        ck_assert_int_eq(one.rated.starts[user + 1], many.rated.starts[user + 1]);
    }
    ck_assert_mem_eq(one.rated.items, many.rated.items, (size_t)one.rated.starts[one.model.users] * sizeof(int32_t));
    for (int64_t i = 0; i < one.model.users * one.model.rank; i++)
        ck_assert_double_eq_tol(((double *)one.model.user_factors)[i], ((double *)many.model.user_factors)[i], 1e-8);
    polyad_recommender_free(&one);
    polyad_recommender_free(&many);
}

START_TEST(ranks_give_the_recommender_of_one_process)
{
    static const struct {
        int ranks, lines;
        bool in_blocks;
        const char *input, *more;
    } trials[] = {{2, 12000, false, "r.gz", "--patience 1"},
                  {3, 12000, true, "- <r.gz", ""},
                  {4, 6000, true, "r", "--implicit"},
                  {8, 6, false, "r", "--implicit"}};
    run(0, trials[_i].in_blocks ? BLOCKS : TABLE, trials[_i].lines);
    write_text("t", trials[_i].in_blocks ? "1:\n4\n9\n" : "u1,1,2\nu4,2,3\nnew,1,1\n");
    run(0, "gzip -1k r && polyad als r " OPTIONS " --test t %s --output one.npz", trials[_i].more);
    double error = number("test_rmse"), repeats = number("repeats");
    run(0, MPIRUN "%d polyad als %s " OPTIONS " --test t %s --output many.npz", trials[_i].ranks, trials[_i].input,
        trials[_i].more);
    ck_assert(number("mpi_ranks") == trials[_i].ranks && number("repeats") == repeats);
    ck_assert_double_eq_tol(number("test_rmse"), error, 1e-8);
    assert_same_model();
}

START_TEST(a_bad_rating_on_one_rank_is_named_and_ends_all)
{
    run(0, "seq 1000 | sed 's/.*/&,&,1/; 900s/1$/one/' >r");
    run(1, MPIRUN "3 polyad als r --rank 2");
    assert_contains(last.err, "r, line 900: found \"one\"");
}

START_TEST(a_killed_job_resumes_to_the_same_loss)
{
    const char *options = "--rank 1 --lambda 1 --precision f64 --tol 1e-13 --iters 500 --threads 1 --json";
    run(0, TABLE " && polyad als r %s", 100, options);
    double loss = number("objective");
    kill_after_a_checkpoint("als r --rank 1 --lambda 1 --precision f64");
    run(0, MPIRUN "2 polyad als r %s --init saved.npz --checkpoint saved.npz", options);
    ck_assert_double_eq_tol(number("objective") / loss, 1, 1e-8);
    run(1, "head -n 3 r >few && polyad als few --init saved.npz --checkpoint saved.npz");
    assert_contains(last.err, "would be lost: pass all the ratings, or another --checkpoint");
}

void add_als_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "als");
    tcase_add_loop_test(tests, ranks_give_the_recommender_of_one_process, 0, 4);
    tcase_add_test(tests, a_killed_job_resumes_to_the_same_loss);
    tcase_add_test(tests, a_bad_rating_on_one_rank_is_named_and_ends_all);
}
