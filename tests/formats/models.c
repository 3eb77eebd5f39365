/* CP models in other programs' files, and their labels. */
#include "tests/formats/cases.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The model is of rank 2, and 2 x 1. */
static void assert_model_gives(const char *path, double first, double second)
{
    polyad_cp_model model;
    assert_ok(polyad_cp_model_read(path, &model, NULL));
    ck_assert(model.order == 2 && model.shape[0] == 2 && model.shape[1] == 1 && model.rank == 2);
    const int64_t rows[] = {0, 1}, columns[] = {0, 0};
    double values[2];
    polyad_tensor places = {.order = 2, .entries = 2, .indices = {rows, columns}, .index_type = POLYAD_I64};
    assert_ok(polyad_cp_predict(context, &model, &places, values));
    ck_assert_double_eq(values[0], first);
    ck_assert_double_eq(values[1], second);
    polyad_cp_model_free(&model);
}

static void assert_no_model(const char *path, const char *words)
{
    polyad_cp_model model;
    ck_assert_int_ne(polyad_cp_model_read(path, &model, NULL), POLYAD_OK);
    assert_contains(polyad_error_message(), words);
}

START_TEST(factor_files_are_found_by_any_of_their_names)
{
    static const struct {
        const char *first, *second, *weights, *also;
    } names[] = {{"out/mode1.mat", "out/mode2.mat", "out/lambda.mat", "out"},
                 {"mode1.mode1.mat", "mode1.mode2.mat", "mode1.lambda.mat", "mode1"},
                 {"a_mode0_4", "a_mode1_4", "a_lambda_4", "a_lambda_4"},
                 {"b_W", "b_H", NULL, "b"}};
    ck_assert_int_eq(mkdir("out", 0700), 0);
    for (int i = 0; i < LENGTH(names); i++) {
        write_text(names[i].first, "+1.00000000e+00 +2.00000000e+00 \n+3.00000000e+00 -4.00000000e+00 \n");
        write_text(names[i].second, "   5   1\r\n");
        if (names[i].weights)
            write_text(names[i].weights, "2.000000e+00\n1.000000e+00\n");
        const char *paths[] = {names[i].first, names[i].second, names[i].also};
        for (int p = 0; p < LENGTH(paths); p++)
            assert_model_gives(paths[p], names[i].weights ? 12 : 7, names[i].weights ? 26 : 11);
    }
}

START_TEST(factor_files_must_agree)
{
    write_text("mode1.mat", "1 2\n3 4\n");
    assert_no_model("mode1.mat", "cannot read mode2.mat");
    write_text("mode2.mat", "1 2 3\n");
    assert_no_model("mode1.mat", "mode2.mat: the factor of mode 2 has rank 3, but mode1.mat has 2");
    write_text("mode2.mat", "1 2\n3 nan\n");
    assert_no_model("mode1.mat", "mode2.mat, line 2: found \"nan\"");
    write_text("mode2.mat", "MATLAB 5.0 MAT-file");
    assert_no_model("mode1.mat", "mode2.mat: it is a MATLAB file");
    assert_no_model("mode2.mat", "a real MATLAB file");
    write_text("mode2.mat", "1 2\n");
    write_text("lambda.mat", "1\n2\n3\n");
    assert_no_model("mode1.mat", "lambda.mat: it has 3 weights, but the factors have rank 2");
    write_text("mode4.mat", "1 2\n");
    assert_no_model("mode1.mat", "cannot read mode3.mat");
}

static double weights[] = {2, -1}, first[] = {1, 2, 3, 4}, second[] = {5, 1};
static const polyad_cp_model signed_model = {
    .order = 2, .shape = {2, 1}, .rank = 2, .weights = weights, .factors = {first, second}};

START_TEST(a_ktensor_has_no_negative_weight)
{
    assert_ok(polyad_cp_model_export("m.ktensor", &signed_model, NULL, NULL));
    assert_file_holds("m.ktensor", "ktensor\n2\n2 1\n2\n2 1\nmatrix\n2\n2 2\n1 -2\n3 -4\nmatrix\n2\n1 2\n5 1\n");
    assert_model_gives("m.ktensor", 8, 26);
}

START_TEST(a_stale_factor_or_a_failure_replaces_nothing)
{
    write_text("mode1.mat", "earlier");
    write_text("mode3.mat", "earlier");
    assert_fails(polyad_cp_model_export("mode1.mat", &signed_model, NULL, NULL), POLYAD_ERROR_FILE,
                 "the earlier mode3.mat");
    ck_assert(unlink("mode3.mat") == 0 && mkdir("lambda.mat", 0700) == 0);
    assert_fails(polyad_cp_model_export("mode1.mat", &signed_model, NULL, NULL), POLYAD_ERROR_FILE,
                 "lambda.mat: it is a folder");
    assert_file_holds("mode1.mat", "earlier");
    ck_assert_int_eq(count_files(), 2);
}

START_TEST(a_spreadsheet_may_have_sorted_and_saved_a_model)
{
    write_text("m.csv", "\xef\xbb\xbfmode;index;label;component1;component2\r\n2;1;;5;1\r\n1;2;'=b;3;4\r\n1;1;a;0,5;"
                        "2\r\nweight;;;2;-1\r\n");
    assert_model_gives("m.csv", 3, 26);
    write_text("m.csv", "mode,index,label,component1\n1,1,,1\n1,1,,2\n2,1,,3\n");
    assert_no_model("m.csv", "line 3: line 2 gives the same row");
    write_text("m.csv", "mode,index,label,component1\n1,1,,1\n1,3,,2\n2,1,,3\n");
    assert_no_model("m.csv", "line 3: found \"3\", expected an index from 1 for one of the 2 rows of mode 1");
}

/* The rank is 1: 1 2 / 3 6. */
static const char visits[] = "who,where,count\nbob,=cmd,1\nbob,\"x,y\",2\ncarol,=cmd,3\ncarol,\"x,y\",6\n";

static void assert_predicts(const char *line, const char *start, double value)
{
    run(0, "%s", line);
    ck_assert_msg(strncmp(last.out, start, strlen(start)) == 0, "%s", last.out);
    char *end;
    ck_assert_double_eq_tol(strtod(last.out + strlen(start), &end), value, 1e-3);
    ck_assert_str_eq(end, "\n");
}

START_TEST(labels_stay_with_the_model_and_stay_text)
{
    write_text("t.csv", visits);
    run(0, "polyad cp t.csv --rank 1 --output m.npz --json && polyad convert m.npz m.csv");
    assert_member("labelled_modes", "[1,2]");
    char *text = read_file("m.csv", NULL);
    assert_contains(text, "\n2,2,'=cmd,");
    free(text);
    assert_predicts("echo carol,=cmd | polyad predict m.npz -", "carol,'=cmd,", 3);
    assert_predicts("printf 'who;where\\nbob;x,y\\n' | polyad predict m.csv -", "bob,\"x,y\",", 2);
    assert_predicts("printf ',=cmd,\"x,y\"\\ncarol,3,\\nbob,1,2\\n' | polyad predict m.npz -", "carol,\"x,y\",", 6);
    run(1, "printf 'bob,=cmd\\ndave,=cmd\\n' | polyad predict m.npz -");
    assert_contains(last.err, "line 2: the model has no label \"dave\" in mode 1");
    run(1, "polyad convert m.npz m.ktensor");
    assert_contains(last.err, "the labels would be lost");
}

START_TEST(a_start_follows_its_labels)
{
    write_text("t.csv", visits);
    write_text("turned.csv", ",=cmd,\"x,y\"\ncarol,3,6\nbob,1,2\n");
    write_text("new.csv", ",=cmd,z\ncarol,3,6\nbob,1,2\n");
    run(0, "polyad cp t.csv --rank 1 --output m.npz >/dev/null && polyad cp turned.csv --init m.npz --iters 0 --json");
    ck_assert_double_eq_tol(number("fit"), 1, 1e-6);
    run(1, "polyad cp new.csv --init m.npz --hold 2");
    assert_contains(last.err, "m.npz: the model has no label \"z\" in mode 2");
}

START_TEST(a_recommender_goes_out_and_comes_back)
{
    write_text("r.csv", "user,item,rating,timestamp\n=a,x,1,9\n=a,y,2,9\nb,x,2,9\nb,y,5,9\nb,y,4,9\n");
    run(1, "polyad info r.csv --json && polyad convert r.csv l.csv");
    assert_member("duplicates", "1");
    assert_contains(last.err, "such as the times of ratings");
    run(0, "polyad convert r.csv l.csv --lossy && polyad als r.csv --rank 1 --precision f64 --output m.npz --json && "
           "polyad convert m.npz m.csv && polyad convert m.csv back.npz");
    double error = number("train_rmse");
    char *text = read_file("m.csv", NULL);
    assert_contains(text, "mode,index,label,component1,bias\nweight,,,1,2.25\n1,1,b,");
    assert_contains(text, "\n1,2,'=a,");
    free(text);
    run(0, "polyad als r.csv --init m.csv --iters 0 --precision f64 --json");
    ck_assert_double_eq_tol(number("train_rmse"), error, 1e-12);
    run(0, "polyad predict m.npz r.csv >1 && polyad predict back.npz r.csv >2 && cmp 1 2 && polyad info m.csv --json");
    assert_member("rank", "1");
    run(1, "polyad convert m.npz mode1.mat");
    assert_contains(last.err, "the biases would be lost");
    run(0, "polyad convert m.npz mode1.mat --lossy && polyad als l.csv --init mode1.mat");
}

void add_models_tests(Suite *suite)
{
    TCase *tests = add_reading_case(suite, "models");
    tcase_add_test(tests, factor_files_are_found_by_any_of_their_names);
    tcase_add_test(tests, factor_files_must_agree);
    tcase_add_test(tests, a_ktensor_has_no_negative_weight);
    tcase_add_test(tests, a_stale_factor_or_a_failure_replaces_nothing);
    tcase_add_test(tests, a_spreadsheet_may_have_sorted_and_saved_a_model);
    tcase_add_test(tests, labels_stay_with_the_model_and_stay_text);
    tcase_add_test(tests, a_recommender_goes_out_and_comes_back);
    tcase_add_test(tests, a_start_follows_its_labels);
}
