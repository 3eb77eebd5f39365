/* polyad qr under mpirun, against one process. */
#include "io/npz.h"
#include "tests/mpi/launch.h"

#include <math.h>

static double *read_array(const char *path, const char *name, int64_t *count)
{
    polyad_npz archive;
    polyad_npy_array array;
    double *values = NULL;
    assert_ok(polyad_npz_open(&archive, path));
    assert_ok(polyad_npz_describe(&archive, name, &array));
    *count = 1;
    for (int axis = 0; axis < array.dimensions; axis++)
        *count *= array.shape[axis];
    assert_ok(polyad_allocate(&values, *count, sizeof *values, name));
    assert_ok(polyad_npz_read(&archive, name, *count, POLYAD_F64, values));
    polyad_npz_close(&archive);
    return values;
}

static void assert_same_array(const char *name)
{
    int64_t count = 0, expected_count = 0;
    double *found = read_array("many.npz", name, &count);
    double *expected = read_array("one.npz", name, &expected_count);
    ck_assert_int_eq(count, expected_count);
    int64_t wrong = 0;
    for (int64_t i = 0; i < count; i++)
        wrong += !(fabs(found[i] - expected[i]) <= 1e-8 * (1 + fabs(expected[i])));
    ck_assert_msg(wrong == 0, "%s differs", name);
    polyad_free(found);
    polyad_free(expected);
}

static void write_inputs(int rows)
{
    run(0,
        "for shape in a:%dx4 b:%dx2 s:4x2; do "
        "polyad random --shape ${shape#*:} --rank 2 --noise 1 ${shape%%:*}.npy || exit; done; gzip -k a.npy",
        rows, rows);
}

START_TEST(ranks_give_the_windows_of_one_process)
{
    static const struct {
        int ranks, rows;
        const char *input;
    } trials[] = {{2, 17000, "a.npy"}, {3, 13000, "- <a.npy.gz"}, {4, 300, "a.npy.gz"}, {8, 45, "a.npy"}};
    const char *options = "--window 25 --stride 3 --rhs b.npy --steering s.npy --threads 1 --json";
    write_inputs(trials[_i].rows);
    run(0, "polyad qr a.npy %s --output one.npz", options);
    run(0, MPIRUN "%d polyad qr %s %s --output many.npz", trials[_i].ranks, trials[_i].input, options);
    int windows = (trials[_i].rows - 25) / 3 + 1;
    ck_assert(number("windows") == windows && number("rank_min") == 4 && number("mpi_ranks") == trials[_i].ranks);
    const char *arrays[] = {"R", "rank", "solution", "weights"};
    for (int i = 0; i < LENGTH(arrays); i++)
        assert_same_array(arrays[i]);
}

START_TEST(a_stream_that_is_cut_off_ends_every_rank)
{
    write_inputs(13000);
    write_text("old.npz", "old");
    run(1, "head -c 410000 a.npy | gzip >cut.gz; " MPIRUN "3 polyad qr cut.gz --window 9 --output old.npz");
    assert_contains(last.err, "cut off");
    assert_file_holds("old.npz", "old");
}

START_TEST(only_the_first_rank_needs_the_folder_of_the_output)
{
    write_inputs(30);
    run(0, "mkdir -p on0/results on1 && " MPIRUN "2 sh -c 'cd on$OMPI_COMM_WORLD_RANK && "
           "exec polyad qr ../a.npy --window 9 --threads 1 --output results/r.npz' && test -s on0/results/r.npz");
}

void add_qr_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "qr");
    tcase_add_loop_test(tests, ranks_give_the_windows_of_one_process, 0, 4);
    tcase_add_test(tests, a_stream_that_is_cut_off_ends_every_rank);
    tcase_add_test(tests, only_the_first_rank_needs_the_folder_of_the_output);
}
