/* --trace. */
#include "tests/trace/cases.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CP "polyad cp " PLANTED " --rank 2 --iters 5 --tol 0 --threads 1 --quiet "

START_TEST(a_trace_changes_no_result)
{
    run(0, CP "--output plain.npz && " CP "--output traced.npz --trace trace.json");
    ck_assert(same_bytes("plain.npz", "traced.npz"));
    json_t *events = load_events("trace.json");
    ck_assert_int_eq(count_events(events, "X", "cp judge"), 5);
    ck_assert_int_gt(count_events(events, "X", "parse text"), 0);
    json_decref(events);
}

START_TEST(qr_is_traced)
{
    write_npy("x.npy", "(3, 2)", (double[]){1, 2, 3, 4, 5, 7}, 6);
    run(0, "polyad qr x.npy --window 2 --threads 1 --trace trace.dot && cat trace.dot");
    assert_contains(last.out, "qr deliver");
}

START_TEST(als_is_traced_with_its_curves)
{
    write_text("ratings.txt", "a x 1\na y 2\nb x 3\nc y 5\n");
    run(0, "polyad als ratings.txt --rank 2 --iters 3 --tol 0 --test ratings.txt --patience 5 --threads 1 --trace "
           "trace.html");
    char *page = read_file("trace.html", NULL);
    const char *const expected[] = {"\"als judge\"", "\"Convergence\"", "\"held-out score\"", "\"Item factors\"",
                                    ",[1,2,3],["};
    for (int i = 0; i < LENGTH(expected); i++)
        assert_contains(strstr(page, "id=\"log\""), expected[i]);
    free(page);
}

START_TEST(a_full_trace_is_told_of)
{
    run(0, "POLYAD_TRACE_SPANS=10 " CP "--trace trace.html");
    assert_contains(last.err, "the trace has the first 10 of ");
}

START_TEST(a_bad_path_is_refused_before_the_work)
{
    run(2, CP "--output model.npz --trace trace.txt");
    assert_contains(last.err, "must end in .html, .json or .dot");
    run(1, CP "--output model.npz --trace absent/trace.html");
    assert_contains(last.err, "its folder does not exist");
    ck_assert_int_ne(access("model.npz", F_OK), 0);
    run(2, CP "--output both.json --trace both.json");
    write_text("data.json", "1 1 1\n");
    run(2, "polyad cp data.json --rank 1 --trace ./data.json");
    run(2, "polyad als ratings.txt --rank 1 --test data.json --trace ./data.json");
    assert_contains(last.err, "would be lost");
    assert_file_holds("data.json", "1 1 1\n");
}

START_TEST(a_failure_leaves_the_earlier_trace)
{
    write_text("trace.html", "earlier");
    run(1, "polyad cp absent.tns --rank 1 --trace trace.html");
    run(1, "ulimit -f 16; " CP "--trace trace.html");
    assert_contains(last.err, "cannot write trace.html: File too large");
    assert_file_holds("trace.html", "earlier");
}

void add_command_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "command");
    tcase_add_test(tests, a_trace_changes_no_result);
    tcase_add_test(tests, qr_is_traced);
    tcase_add_test(tests, als_is_traced_with_its_curves);
    tcase_add_test(tests, a_full_trace_is_told_of);
    tcase_add_test(tests, a_bad_path_is_refused_before_the_work);
    tcase_add_test(tests, a_failure_leaves_the_earlier_trace);
}
