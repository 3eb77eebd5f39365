/* The commands cp and nmf under mpirun. */
#include "graphs/cp/grid.h"
#include "tests/mpi/launch.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define DENSE "polyad random d.npy --shape 13x11x9 --rank 3 --noise 0.1 --quiet"
#define SPARSE "polyad random s.tns --shape 90x80x7 --rank 3 --entries 4000 --noise 0.1 --quiet"

static const struct {
    const char *making;
    int ranks;
    const char *words, *only_on_ranks;
} files[] = {
    {SPARSE, 3, "cp s.tns", "--grid 1x1x3"},
    /* Several rounds of a stream, counted from 0 only in the last. */
    {SPARSE
     " && (cat s.tns; yes '# a long comment, to fill the rounds' | head -n 270000; echo 0 1 1 5) | gzip -1 >s.gz",
     2, "cp - <s.gz", ""},
    {DENSE " && polyad convert d.npy d.bin --to planc --quiet", 4, "cp d.bin --solver bpp", "--grid 2x1x2"},
    {"polyad random m.npy --shape 400x200 --rank 3 --noise 0.1 --nonneg --quiet && gzip -1 m.npy", 3, "nmf m.npy.gz",
     ""},
    {SPARSE " && polyad convert s.tns s.bin --to genten --quiet", 3, "cp s.bin --absent missing", ""},
    {SPARSE " && polyad convert s.tns s.bin --quiet", 2, "cp - <s.bin", ""},
    /* Only rank 0 reads the start. */
    {DENSE " --output start.npz && polyad convert d.npy d.npz --quiet", 2, "cp d.npz --init start.npz --hold 2", ""},
    /* Large enough to start from a sample. */
    {"polyad random l.npy --shape 170x160x160 --rank 3 --noise 0.1 --precision f32 --quiet", 3, "cp l.npy", ""}};

static void assert_same_models(const char *path, const char *other_path)
{
    polyad_cp_model a, b;
    assert_ok(polyad_cp_model_read(path, &a, NULL));
    assert_ok(polyad_cp_model_read(other_path, &b, NULL));
    ck_assert_mem_eq(a.shape, b.shape, sizeof a.shape);
    double most = 0;
    for (int mode = 0; mode < a.order; mode++)
        for (int64_t i = 0; i < a.shape[mode] * a.rank; i++)
            most = fmax(most, fabs(((double *)a.factors[mode])[i] - ((double *)b.factors[mode])[i]));
    ck_assert_double_lt(most, 1e-8);
    polyad_cp_model_free(&a);
    polyad_cp_model_free(&b);
}

START_TEST(files_give_the_model_of_one_process)
{
    const char *options = "--rank 3 --iters 3 --threads 1 --json";
    run(0, "%s", files[_i].making);
    run(0, "polyad %s %s --output alone.npz", files[_i].words, options);
    double fit = number("fit"), entries = number("entries");
    run(0, MPIRUN "%d polyad %s %s %s --output shared.npz", files[_i].ranks, files[_i].words, files[_i].only_on_ranks,
        options);
    ck_assert_double_eq_tol(number("fit"), fit, 1e-8);
    ck_assert(number("entries") == entries && number("mpi_ranks") == files[_i].ranks);
    ck_assert_double_lt(number("most_entries"), 1.3 * entries / files[_i].ranks);
    assert_same_models("alone.npz", "shared.npz");
}

static void assert_one_message(const char *words)
{
    assert_contains(last.err, words);
    ck_assert_ptr_null(strstr(strstr(last.err, "polyad: ") + 1, "polyad: "));
}

START_TEST(a_bad_line_on_the_last_rank_is_named_once)
{
    run(0, SPARSE " && (head -n 3000 s.tns; echo 1 x 1 1) >bad.tns");
    run(1, MPIRUN "3 polyad cp bad.tns --rank 2");
    assert_one_message("bad.tns, line 3001: found \"x\"");
}

/* The last two bytes make the last value NaN. */
START_TEST(the_last_rank_reads_the_last_entries_of_a_binary_file)
{
    write_text("s.tns", "1 1 1\n1 2 1\n2 1 1\n2 2 1\n3 3 1\n");
    run(0, "polyad convert s.tns s.bin --quiet && (head -c -2 s.bin; printf '\\377\\177') >bad.bin");
    run(1, MPIRUN "2 polyad cp bad.bin --rank 1");
    assert_one_message("polyad: bad.bin: entry 5 is NaN");
    assert_contains(last.err, "(on rank 1)");
}

START_TEST(a_grid_must_suit_the_job)
{
    run(2, DENSE " && " MPIRUN "2 polyad cp d.npy --rank 2 --grid 2x2x1");
    assert_one_message("the grid is for 4 ranks, but the job has 2");
}

void kill_after_a_checkpoint(const char *words)
{
    setenv("WORDS", words, 1);
    pid_t job = start("exec " MPIRUN "3 sh -c 'echo $$ >pid$OMPI_COMM_WORLD_RANK; exec polyad $WORDS --tol 0 "
                      "--iters 1000000000 --checkpoint saved.npz'");
    for (; access("saved.npz", F_OK) != 0; usleep(5000))
        ck_assert_int_eq(waitpid(job, NULL, WNOHANG), 0);
    char *process = read_file("pid1", NULL);
    ck_assert_int_eq(kill((pid_t)strtol(process, NULL, 10), SIGKILL), 0);
    free(process);
    finish(job);
    ck_assert_int_ne(last.status, 0);
}

START_TEST(a_killed_job_resumes_on_other_ranks)
{
    run(0, DENSE " && polyad cp d.npy --rank 3 --tol 1e-13 --threads 1 --json");
    double fit = number("fit");
    kill_after_a_checkpoint("cp d.npy --rank 3 --checkpoint-every 0.001");
    run(0, MPIRUN "2 polyad cp d.npy --init saved.npz --tol 1e-13 --json");
    ck_assert_double_eq_tol(number("fit"), fit, 1e-8);
}

static double words_on(const polyad_tensor *tensor, const int *grid)
{
    double ranks = grid[0] * grid[1] * grid[2], words = 0;
    for (int mode = 0; mode < 3; mode++)
        words += 2 * (ranks / grid[mode] - 1) * (double)tensor->shape[mode] / ranks;
    return words;
}

START_TEST(no_grid_sends_fewer_words_than_the_chosen)
{
    seed_random(1);
    for (int ranks = 1; ranks <= 64; ranks++) {
        polyad_tensor tensor = {.order = 3};
        for (int mode = 0; mode < 3; mode++)
            tensor.shape[mode] = 64 + random_below(100 << random_below(6));
        int chosen[POLYAD_MAX_ORDER];
        assert_ok(polyad_grid_settle(&tensor, ranks, NULL, chosen));
        ck_assert(chosen[0] * chosen[1] * chosen[2] == ranks);
        for (int a = 1; a <= ranks; a++)
            for (int b = 1; b <= ranks; b++)
                if (ranks % (a * b) == 0)
                    ck_assert_double_le(words_on(&tensor, chosen),
                                        words_on(&tensor, (int[]){a, b, ranks / (a * b)}) + 1e-9);
    }
}

void add_cp_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "cp");
    tcase_add_loop_test(tests, files_give_the_model_of_one_process, 0, LENGTH(files));
    tcase_add_test(tests, a_bad_line_on_the_last_rank_is_named_once);
    tcase_add_test(tests, the_last_rank_reads_the_last_entries_of_a_binary_file);
    tcase_add_test(tests, no_grid_sends_fewer_words_than_the_chosen);
    tcase_add_test(tests, a_grid_must_suit_the_job);
    tcase_add_test(tests, a_killed_job_resumes_on_other_ranks);
}
