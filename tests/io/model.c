/* Model files. Those that NumPy itself writes and reads are among the command's tests. */
#include "io/npz.h"
#include "tests/io/cases.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static polyad_cp_model random_model(polyad_type type)
{
    polyad_cp_model model;
    assert_ok(polyad_cp_model_allocate(&model, 3, (const int64_t[]){5000, 1, 7}, 3, type));
    seed_random(1);
    for (int r = 0; r < model.rank; r++)
        model.weights[r] = random_real();
    for (int n = 0; n < model.order; n++)
        for (int64_t i = 0; i < model.shape[n] * model.rank; i++)
            if (type == POLYAD_F32)
                ((float *)model.factors[n])[i] = (float)random_real();
            else
                ((double *)model.factors[n])[i] = -random_real();
    return model;
}

static polyad_status write_random_model(const char *path)
{
    polyad_cp_model model = random_model(POLYAD_F64);
    polyad_status status = polyad_cp_model_write(path, &model, NULL);
    polyad_cp_model_free(&model);
    return status;
}

START_TEST(a_model_comes_back_exactly)
{
    polyad_cp_model model = random_model(_i ? POLYAD_F32 : POLYAD_F64), back;
    polyad_model_origin origin = {.zero_based = _i}, origin_back;
    assert_ok(polyad_cp_model_write("m.npz", &model, &origin));
    assert_ok(polyad_cp_model_read("m.npz", &back, &origin_back));
    ck_assert(back.order == model.order && back.rank == model.rank && back.type == model.type);
    ck_assert(origin_back.zero_based == origin.zero_based);
    ck_assert_mem_eq(back.shape, model.shape, sizeof model.shape);
    ck_assert_mem_eq(back.weights, model.weights, 3 * sizeof(double));
    for (int n = 0; n < model.order; n++)
        ck_assert_mem_eq(back.factors[n], model.factors[n], (size_t)model.shape[n] * 3 * polyad_type_size(model.type));
    ck_assert_int_eq(count_files(), 1);
    polyad_cp_model_free(&model);
    polyad_cp_model_free(&back);
}

START_TEST(absent_weights_are_written_as_ones)
{
    double factor[] = {5, 6};
    polyad_cp_model model = {.order = 2, .shape = {1, 1}, .rank = 2, .factors = {factor, factor}}, back;
    assert_ok(polyad_cp_model_write("m.npz", &model, NULL));
    assert_ok(polyad_cp_model_read("m.npz", &back, NULL));
    ck_assert(back.weights[0] == 1 && back.weights[1] == 1);
    polyad_cp_model_free(&back);
    model.factors[1] = NULL;
    assert_fails(polyad_cp_model_write("m.npz", &model, NULL), POLYAD_ERROR_ARGUMENT, "factors");
}

START_TEST(the_local_time_leaves_no_trace)
{
    for (int i = 0; i < 2; i++) {
        setenv("TZ", i ? "EAST-11" : "WEST9", 1);
        tzset();
        assert_ok(write_random_model(i ? "east.npz" : "west.npz"));
    }
    ck_assert(same_bytes("east.npz", "west.npz"));
}

START_TEST(replacing_keeps_links_and_permissions)
{
    write_text("real.npz", "earlier");
    ck_assert(chmod("real.npz", 0640) == 0 && symlink("real.npz", "link.npz") == 0);
    umask(022);
    assert_ok(write_random_model("link.npz"));
    assert_ok(write_random_model("new.npz"));
    ck_assert(same_bytes("real.npz", "new.npz"));
    ck_assert(mkdir("d", 0700) == 0 && symlink("later.npz", "d/b") == 0 && symlink("d/b", "a.npz") == 0);
    assert_ok(write_random_model("a.npz"));
    ck_assert(same_bytes("d/later.npz", "new.npz"));
    struct stat status;
    ck_assert(stat("real.npz", &status) == 0 && (status.st_mode & ACCESSPERMS) == 0640);
    ck_assert(stat("new.npz", &status) == 0 && (status.st_mode & ACCESSPERMS) == 0644);
}

START_TEST(a_failed_write_leaves_the_earlier_file)
{
    write_text("m.npz", "earlier");
    signal(SIGXFSZ, SIG_IGN);
    struct rlimit usual, small;
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &usual), 0);
    small = (struct rlimit){50000, usual.rlim_max};
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &small), 0);
    polyad_status status = write_random_model("m.npz");
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_fails(status, POLYAD_ERROR_FILE, "cannot write m.npz");
    assert_file_holds("m.npz", "earlier");
    ck_assert_int_eq(count_files(), 1);
}

START_TEST(checking_a_path_leaves_no_trace)
{
    write_text("m.npz", "earlier");
    assert_ok(polyad_check_writable("m.npz"));
    assert_ok(polyad_check_writable("new.npz"));
    assert_file_holds("m.npz", "earlier");
    ck_assert_int_eq(count_files(), 1);

    ck_assert(mkfifo("pipe", 0600) == 0 && mkdir("locked", 0500) == 0 && chmod("m.npz", 0400) == 0);
    assert_fails(polyad_check_writable("absent/m.npz"), POLYAD_ERROR_FILE, "absent/m.npz: its folder does not exist");
    assert_fails(polyad_check_writable("m.npz/m.npz"), POLYAD_ERROR_FILE, "Not a directory");
    assert_fails(polyad_check_writable("."), POLYAD_ERROR_FILE, "it is a folder");
    assert_fails(polyad_check_writable("pipe"), POLYAD_ERROR_FILE, "not a regular file");
    if (geteuid() != 0) {
        assert_fails(polyad_check_writable("locked/m.npz"), POLYAD_ERROR_FILE, "Permission denied");
        assert_fails(polyad_check_writable("m.npz"), POLYAD_ERROR_FILE, "Permission denied");
    }
}

static const double numbers[] = {2, 1, 1, 1, 1, 1, NAN};

/* Each is added to a sound factor0 and factor1 of rank 2. */
static const struct {
    polyad_npz_item item;
    const char *message;
} faults[] = {
    {{"format_version", POLYAD_F64, 0, {0}, numbers}, "format_version 2"},
    {{"factor2", POLYAD_F64, 2, {2, 3}, numbers}, "array factor2: it has 3 columns, but factor0 has 2"},
    {{"factor2", POLYAD_F64, 1, {2}, numbers}, "array factor2: it is 1-dimensional"},
    {{"factor2", POLYAD_F64, 2, {2, 2}, numbers + 3}, "array factor2: element 4 is NaN"},
    {{"factor3", POLYAD_F64, 2, {2, 2}, numbers}, "no array factor2"},
    {{"weights", POLYAD_F64, 1, {3}, numbers}, "array weights: it has 3 elements, expected 2"},
};

START_TEST(unsound_models_are_refused)
{
    polyad_npz_item items[4] = {
        {"factor0", POLYAD_F64, 2, {2, 2}, numbers}, {"factor1", POLYAD_F64, 2, {2, 2}, numbers}, faults[_i].item};
    assert_ok(polyad_npz_write("m.npz", items));
    polyad_cp_model model;
    assert_fails(polyad_cp_model_read("m.npz", &model, NULL), POLYAD_ERROR_INPUT, faults[_i].message);
    ck_assert_ptr_null(model.weights);
}

START_TEST(damage_is_noticed)
{
    assert_ok(write_random_model("m.npz"));
    size_t count;
    char *bytes = read_file("m.npz", &count);
    polyad_cp_model model;
    write_bytes("m.npz", bytes, count / 2);
    assert_fails(polyad_cp_model_read("m.npz", &model, NULL), POLYAD_ERROR_INPUT, "cut off");

    char *shape = memmem(bytes, count, "(5000,3,)", strlen("(5000,3,)"));
    ck_assert_ptr_nonnull(shape);
    shape[1] = '9';
    write_bytes("m.npz", bytes, count);
    assert_fails(polyad_cp_model_read("m.npz", &model, NULL), POLYAD_ERROR_INPUT,
                 "array factor0: it declares 27000 elements of 8 bytes, but holds 120000 bytes");
    shape[1] = '5';
    bytes[count / 2] ^= 1;
    write_bytes("m.npz", bytes, count);
    assert_fails(polyad_cp_model_read("m.npz", &model, NULL), POLYAD_ERROR_INPUT, "array factor0: it is damaged");
    free(bytes);
}

void add_model_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "model");
    tcase_add_loop_test(tests, a_model_comes_back_exactly, 0, 2);
    tcase_add_test(tests, absent_weights_are_written_as_ones);
    tcase_add_test(tests, the_local_time_leaves_no_trace);
    tcase_add_test(tests, replacing_keeps_links_and_permissions);
    tcase_add_test(tests, a_failed_write_leaves_the_earlier_file);
    tcase_add_test(tests, checking_a_path_leaves_no_trace);
    tcase_add_loop_test(tests, unsound_models_are_refused, 0, LENGTH(faults));
    tcase_add_test(tests, damage_is_noticed);
}
