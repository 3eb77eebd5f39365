/* The formats through the command: known answers, other programs' files, convert, and info's memory. */
#include "tests/cli/cases.h"
#include "tests/formats/cases.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

START_TEST(a_bare_sptensor_says_its_base)
{
    run(0, "printf 'sptensor\\n3\\n2 2 2\\n2\\n0 0 0 3\\n1 1 1 4\\n' | polyad info -");
    assert_contains(last.out, "toolbox, 0-based\nshape         2 x 2 x 2\nentries       2\n");
    assert_contains(last.out, "norm          5\n");
}

/* The second way has eight workers on one core. */
START_TEST(dense_text_is_not_taken_for_sparse)
{
    write_text("t.tns", "tensor\n3\n2 2 2\n3\n4\n6\n8\n6\n8\n12\n16\n");
    run(0, "%s --rank 1 --output m.npz --json",
        _i ? "HWLOC_SYNTHETIC='core:8 pu:1' taskset -c $(taskset -cp $$ | grep -o '[0-9]*$') polyad cp t.tns --threads "
             "8"
           : "polyad cp t.tns");
    ck_assert(!_i || number("threads") == 8);
    ck_assert_double_eq_tol(number("fit"), 1, 1e-6);
    ck_assert_double_eq_tol(element("weights", 0), 25, 1e-6);
    polyad_cp_model model;
    assert_ok(polyad_cp_model_read("m.npz", &model, NULL));
    for (int n = 0; n < 3; n++)
        ck_assert_double_eq_tol(((double *)model.factors[n])[1] / ((double *)model.factors[n])[0], n ? 2 : 4.0 / 3,
                                1e-6);
    polyad_cp_model_free(&model);
}

START_TEST(neither_order_nor_type_changes_the_fit)
{
    const struct {
        int version;
        const char *type, *fortran;
        const void *bytes;
        size_t count;
    } files[] = {
        {1, "=f8", "False", (double[]){1, 2, 3, 2, 4, 6}, 48},
        {1, "=f8", "True", (double[]){1, 2, 2, 4, 3, 6}, 48},
        {1, ">f8", "False", (uint8_t[6][8]){{0x3f, 0xf0}, {0x40}, {0x40, 0x08}, {0x40}, {0x40, 0x10}, {0x40, 0x18}},
         48},
        {1, "=f4", "False", (float[]){1, 2, 3, 2, 4, 6}, 24},
        {1, "<i2", "False", (uint8_t[6][2]){{1}, {2}, {3}, {2}, {4}, {6}}, 12},
        {2, "=f8", "False", (double[]){1, 2, 3, 2, 4, 6}, 48},
    };
    char header[80];
    snprintf(header, sizeof header, "{'descr': '%s', 'fortran_order': %s, 'shape': (2, 3)}", files[_i].type,
             files[_i].fortran);
    write_npy_bytes("t.npy", files[_i].version, header, 0, files[_i].bytes, files[_i].count);
    run(0, "polyad cp t.npy --rank 1 --json");
    assert_member("shape", "[2,3]");
    ck_assert_double_eq_tol(number("fit"), 1, 1e-6);
    ck_assert_double_eq_tol(element("weights", 0), 8.366600, 1e-6);
}

static const struct {
    const char *name, *shape;
    double norm, fit;
} references[] = {
    {"splatt/small.tns", "[2,3,2]", 9.539392014, 0.29525701},
    {"splatt/small4.tns", "[2,2,3,3]", 9.848857802, 0.30110655},
    {"splatt/small4_zeroidx.tns", "[3,3,4,3]", 9.848857802, 0.30110655},
    {"pyttb/tensor.tns", "[3,3,3]", 83.24662155, 0.92561428},
    {"pyttb/matrix.tns", "[4,2]", 14.28285686, 0.91196930},
    {"pyttb/sptensor.tns", "[5,4,3]", 45.92385001, 0.26647191},
    {"pyttb/sptensor_0_based.tns", "[5,4,3]", 45.92385001, 0.26647191},
    {"pyttb/ktensor.tns", "[4,5,3]", 7614.312838, 0.99350423},
    {"genten/A_tensor.txt", "[4,3,2]", 70, 0.89693282},
    {"genten/B_matrix.txt", "[3,2]", 0.9539392014, 0.91898125},
    {"genten/C_sptensor.txt", "[4,3,2]", 7.416198487, 0.40809327},
    {"genten/test_sptensor.txt", "[2,3,4]", 3.741657387, 0.60048179},
    {"genten/E_ktensor.txt", "[2,3,3]", 1.311653918, 0.98306120},
};

START_TEST(other_programs_files_have_their_known_fits)
{
    const char *folder = shared_data("formats");
    for (int i = 0; folder && i < LENGTH(references); i++) {
        const char *name = references[i].name;
        run(0, "polyad cp '%s/%s' --rank 1 --starts 10 --tol 1e-11 --json %s", folder, name,
            strcmp(name, "pyttb/matrix.tns") == 0 ? "--order row" : "");
        assert_member("shape", references[i].shape);
        ck_assert_double_eq_tol(number("norm") / references[i].norm, 1, 1e-8);
        ck_assert_double_eq_tol(number("fit"), references[i].fit, 1e-6);
    }
    static const char *const refusals[][2] = {{"invalid_dims", "line 3: found 3 sizes"},
                                              {"invalid_type", "line 1: found \"list\""},
                                              {"matrix", "--order row"}};
    for (int i = 0; folder && i < LENGTH(refusals); i++) {
        run(1, "polyad info '%s/pyttb/%s.tns'", folder, refusals[i][0]);
        assert_contains(last.err, refusals[i][1]);
    }
}

START_TEST(convert_goes_by_endings_and_through_pipes)
{
    write_text("t.tns", "3\n2 2 3\n1 1 1 1e-7\n2 2 2 4\n");
    run(0, "polyad convert t.tns a.bin && polyad convert a.bin b.npy.gz && polyad convert b.npy.gz c.bin && "
           "polyad convert c.bin d.csv && polyad convert d.csv e.npz && cat e.npz | polyad convert - - --to npy | "
           "polyad convert - - --to frostt");
    ck_assert_str_eq(last.out, "3\n2 2 3\n1 1 1 9.9999999999999995e-08\n2 2 2 4\n");
    assert_contains(last.err, "as splatt");
    assert_file_holds("c.info", "3\n2 2 3\n");
}

START_TEST(convert_does_not_round_whole_numbers_in_text)
{
    static const struct {
        const char *name, *text;
    } files[] = {{"a.tns", "1 1 1 -9007199254740993\n"},
                 {"a.mtx", "%%MatrixMarket matrix coordinate integer symmetric\n2 2 1\n2 1 18446744073709551615\n"},
                 {"b.mtx", "%%MatrixMarket matrix array real general\n1 1\n9007199254740993.0\n"},
                 {"a.txt", "tensor\n2\n1 1\n09007199254740993\n"},
                 {"a.csv", "0.5;1\n2;\"9007199254740993\"\n"},
                 {"b.csv", "a,x,1\nb,y,9007199254740993\n"},
                 {"c.csv", "user,item,rating\na,x,9007199254740993\n"}};
    for (int i = 0; i < LENGTH(files); i++) {
        write_text(files[i].name, files[i].text);
        run(1, "polyad convert %s o.csv", files[i].name);
        assert_contains(last.err, "integers beyond 2^53 would be lost");
    }
    write_text("exact.tns", "1 1 9007199254740992\n1 2 9007199254740994\n2 1 1e23\n2 2 9007199254740993.5\n");
    run(0, "polyad convert a.tns - --to frostt --lossy && polyad convert exact.tns - --to frostt");
    ck_assert_str_eq(last.out, "1 1 1 -9007199254740992\n1 1 9007199254740992\n1 2 9007199254740994\n"
                               "2 1 9.9999999999999992e+22\n2 2 9007199254740994\n");
    write_text("exact.csv", "user,item,rating\na,x,1e20\nb,x,9007199254740994\n");
    run(0, "polyad convert exact.csv - --to csv");
    assert_contains(last.out, "a,x,1e+20\nb,x,9007199254740994\n");
}

START_TEST(convert_names_what_would_be_lost)
{
    write_text("t.tns", "3\n2 2 3\n1 1 1 3\n");
    write_text("l.csv", "a,x,1\nb,y,2\n");
    write_text("m.tns", "ktensor\n2\n1 1\n1\n2\nmatrix\n2\n1 1\n1\nmatrix\n2\n1 1\n-3\n");
    write_text("r.csv", "x,x\n1.5,2\n");
    write_text("n.csv", "3,1\n1.5,2\n");
    write_npy("h.npy", "(1, 3)", (double[]){0, NAN, 2}, 3);
    write_npy_bytes("i.npy", 1, "{'descr': '=i8', 'fortran_order': False, 'shape': (1, 1)}", 0,
                    &(int64_t){(INT64_C(1) << 53) + 1}, 8);
    static const struct {
        int status;
        const char *words, *message;
    } refusals[] = {
        {1, "t.tns o.mtx", "holds a matrix, but the tensor has 3 modes"},
        {1, "t.tns o.csv", "the size of mode 1 would be lost"},
        {1, "l.csv o.tns", "the labels would be lost"},
        {1, "r.csv o.npy", "names that repeat, would be lost"},
        {1, "n.csv o.csv --header yes", "would be read back as values"},
        {1, "h.npy o.tns", "1 missing value would become 0"},
        {1, "i.npy o.tns", "integers beyond 2^53 would be lost"},
        {1, "m.tns o.npy", "a model's factors would be lost"},
        {2, "t.tns o.xyz", "tells no format"},
        {2, "t.tns o --to xyz", "'xyz' is not a format; these are: npy"},
        {2, "t.tns ./t.tns", "is the input file"},
    };
    for (int i = 0; i < LENGTH(refusals); i++) {
        run(refusals[i].status, "polyad convert %s", refusals[i].words);
        assert_contains(last.err, refusals[i].message);
    }
    ck_assert_int_eq(count_files(), 7 + 2); /* with the two of the last run */
    run(0, "polyad convert h.npy - --to frostt --absent missing && polyad convert l.csv - --to frostt --lossy && "
           "polyad info m.tns");
    ck_assert_str_eq(last.out, "1 1 0\n1 3 2\n1 1 1\n2 2 2\nformat        toolbox, a CP model of rank 1\nshape         "
                               "1 x 1\nnorm          6\n");
}

START_TEST(a_full_disk_or_a_closed_pipe_is_a_failure)
{
    static const char *const names[] = {"o.tns", "o.tns.gz", "o.npy", "o.npz", "o.bin", "o.csv", "o.mat"};
    run(0, "polyad random t.npy --shape 100x100 --rank 1 --noise 1");
    for (int i = 0; i < LENGTH(names) - !has_matio; i++) {
        write_text(names[i], "earlier");
        run(1, "ulimit -f 20; polyad convert t.npy %s", names[i]);
        assert_contains(last.err, "cannot write o.");
        assert_file_holds(names[i], "earlier");
        ck_assert_int_eq(count_files(), 4 + i);
    }
    run(0, "(polyad convert t.npy - --to frostt; echo status $? >&2) | true");
    assert_contains(last.err, "cannot write standard output: Broken pipe\nstatus 1");
}

START_TEST(a_kill_leaves_the_earlier_file)
{
    run(0, "polyad random t.npy --shape 1500x1500 --rank 1 --noise 1");
    write_text("o.csv", "earlier");
    int files = count_files();
    pid_t process = start("exec polyad convert t.npy o.csv");
    while (count_files() == files)
        usleep(200);
    kill(process, SIGKILL);
    finish(process);
    ck_assert_int_eq(last.status, 128 + SIGKILL);
    assert_file_holds("o.csv", "earlier");
}

START_TEST(an_endless_stream_that_cannot_be_right_is_refused)
{
    run(1, "polyad info - </dev/zero");
    assert_contains(last.err, "binary data of at least");
    run(1, "tr '\\0' , </dev/zero | polyad info -");
    assert_contains(last.err, "line 1: the line is longer than the limit");
}

START_TEST(qr_takes_any_matrix)
{
    write_text("a.csv", "x;y\r\n1;0\r\n0;1\r\n0;0\r\n0;0\r\n2,5;0\r\n");
    write_text("b.txt", "1\n2\n3\n4\n5\n");
    write_npy("a.npy", "(5, 2)", (double[]){1, 0, 0, 0, 2.5, 0, 1, 0, 0, 0}, 10);
    write_npy("b.npy", "(5,)", (double[]){1, 2, 3, 4, 5}, 5);
    run(0, "polyad qr a.npy --rhs b.npy --window 2 --pivot --output 1.npz && polyad qr a.csv --rhs b.txt --window 2 "
           "--pivot --output 2.npz");
    ck_assert(same_bytes("1.npz", "2.npz"));
}

START_TEST(info_tells_of_a_run_that_no_machine_could_hold)
{
    run(0, "printf '1 1 3\\n9000000 9000000 4\\n' | polyad info - --rank 4000 --json");
    ck_assert_double_eq_tol(number("memory_bytes") / (2 * 9e6 * 4000 * 8), 1, 0.01);
    ck_assert(memory_is_inflated || last.peak_bytes < 50000000);
}

/* The model would take 16 GB, and the padded rows of the solver twice that. */
START_TEST(a_huge_index_is_refused_before_the_slices_take_memory)
{
    if (polyad_require_memory(3e10, "") == POLYAD_OK) {
        puts("SKIPPED: this machine may hold the factors");
        return;
    }
    write_text("t.tns", "1 1 3\n2000000000 2 4\n");
    run(1, "exec polyad cp t.tns --rank 1 --threads 1 --device cpu");
    assert_contains(last.err, "not enough memory");
    ck_assert(memory_is_inflated || last.peak_bytes < 200000000);
}

START_TEST(places_with_blanks_keep_them_under_any_name)
{
    write_text("m.ktensor", "ktensor\n2\n1 1\n1\n2\nmatrix\n2\n1 1\n1\nmatrix\n2\n1 1\n3\n");
    write_text("p.tsv", "1 1\n");
    write_text("p.csv", "1,1\n");
    run(0, "polyad predict m.ktensor p.tsv && polyad predict m.ktensor p.csv");
    ck_assert_str_eq(last.out, "1 1 6\n1,1,6\n");
}

START_TEST(duplicates_are_named_by_their_lines)
{
    run(1, "printf 'who,what,n\\na,x,1\\n\\nb,x,2\\na,x,3\\n' | polyad info - --absent missing");
    assert_contains(last.err, "standard input: lines 2 and 5 are duplicates");
}

START_TEST(info_foresees_the_peak_of_memory)
{
    static const char *const tensors[] = {"t.tns --shape 300000x20000x50 --entries 200000",
                                          "t.npy --shape 60000x12x10"};
    if (memory_is_inflated) {
        puts("SKIPPED: a sanitizer inflates the memory");
        return;
    }
    run(0, "polyad random %s --rank 2 >/dev/null && polyad info t.* --rank 48 --threads 1 --json", tensors[_i]);
    double foreseen = number("memory_bytes");
    run(0, "exec polyad cp t.* --rank 48 --iters 1 --threads 1 --device cpu");
    ck_assert_double_eq_tol(foreseen / (double)last.peak_bytes, 1, 0.25);
}

void add_command_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "command");
    tcase_add_test(tests, a_bare_sptensor_says_its_base);
    tcase_add_loop_test(tests, dense_text_is_not_taken_for_sparse, 0, 2);
    tcase_add_loop_test(tests, neither_order_nor_type_changes_the_fit, 0, 6);
    tcase_add_test(tests, other_programs_files_have_their_known_fits);
    tcase_add_test(tests, convert_goes_by_endings_and_through_pipes);
    tcase_add_test(tests, convert_does_not_round_whole_numbers_in_text);
    tcase_add_test(tests, convert_names_what_would_be_lost);
    tcase_add_test(tests, a_full_disk_or_a_closed_pipe_is_a_failure);
    tcase_add_test(tests, a_kill_leaves_the_earlier_file);
    tcase_add_test(tests, an_endless_stream_that_cannot_be_right_is_refused);
    tcase_add_test(tests, qr_takes_any_matrix);
    tcase_add_test(tests, info_tells_of_a_run_that_no_machine_could_hold);
    tcase_add_test(tests, a_huge_index_is_refused_before_the_slices_take_memory);
    tcase_add_test(tests, places_with_blanks_keep_them_under_any_name);
    tcase_add_test(tests, duplicates_are_named_by_their_lines);
    tcase_add_loop_test(tests, info_foresees_the_peak_of_memory, 0, 2);
}
