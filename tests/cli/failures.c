/* A failure exits with 1, says why, and damages nothing. */
#include "tests/cli/cases.h"

static const struct {
    const char *text, *line, *message;
} failures[] = {
    {"1 1 1 3\n2 2 2 inf\n", "polyad cp t.tns --rank 1", "t.tns, line 2: found \"inf\""},
    {"1 1 1 3\n2 2 2 4x\n", "polyad cp t.tns --rank 1", "t.tns, line 2: found \"4x\""},
    {"1 1 1 3\n2 2 2 nan\n", "polyad cp t.tns --rank 1",
     "line 2: found \"nan\", expected a finite number. Missing values need --absent missing"},
    {"1 1 3\n2 2 inf\n", "polyad cp t.tns --rank 1 --absent missing", "line 2: found \"inf\""},
    {"1 1 3\n\n2 2 4\n1 1 5\n", "polyad cp t.tns --rank 1 --absent missing", "t.tns: lines 1 and 4"},
    {"1 1 3\n2 2 -4\n", "polyad nmf t.tns --rank 1 --solver mu", "negative"},
    {"", "polyad nmf d.tns --rank 1", "d.tns: it has 3 modes, but nmf takes a matrix"},
    {"0 1 1 3\n", "polyad cp t.tns --rank 1 --index-base 1", "line 1: found \"0\", expected an index from 1"},
    {"", "polyad cp absent.tns --rank 1", "absent.tns: No such file"},
    {"", "polyad cp m.npz --rank 1", "m.npz is a CP model"},
    {"", "polyad cp d.tns --init d.tns", "d.tns is not a model"},
    {"", "polyad cp d.tns --init m.npz --rank 3", "rank"},
    {"1 1 1 3\n2 5 2 4\n", "polyad cp t.tns --init m.npz", "mode 2"},
    {"1 1 1 3\n2000000000 2000000000 2 4\n", "polyad cp t.tns --rank 4000", "not enough memory"},
    {"1 1 1 3\n9000 2 2 4\n", "ulimit -f 40; polyad cp t.tns --rank 2", "cannot write earlier.npz"},
};

START_TEST(an_earlier_model_survives)
{
    write_diagonal();
    write_text("t.tns", failures[_i].text);
    write_text("earlier.npz", "earlier");
    run(1, "%s --output earlier.npz --json", failures[_i].line);
    assert_contains(last.err, failures[_i].message);
    ck_assert_str_eq(last.out, "");
    assert_file_holds("earlier.npz", "earlier");
    ck_assert_int_eq(count_files(), 6); /* those four, out and err */
}

START_TEST(an_unwritable_output_is_found_first)
{
    write_text("t.tns", "not read");
    run(1, "polyad cp t.tns --rank 1 --output absent/m.npz");
    assert_contains(last.err, "cannot write absent/m.npz");
    run(1, "polyad cp t.tns --rank 1 --output .");
    assert_contains(last.err, "it is a folder");
}

START_TEST(lost_results_are_a_failure)
{
    write_diagonal();
    static const char *const lines[] = {"cp d.tns --rank 1", "info d.tns --json", "predict m.npz d.tns", "--help"};
    for (int i = 0; i < LENGTH(lines); i++) {
        run(1, "polyad %s >/dev/full", lines[i]);
        assert_contains(last.err, "standard output: No space left");
    }
    run(0, "yes 1 1 1 | head -n 200000 >places; { polyad predict m.npz places; echo exit $? >&2; } | true");
    assert_contains(last.err, "Broken pipe\nexit 1");
}

void add_failures_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "failures");
    tcase_add_loop_test(tests, an_earlier_model_survives, 0, LENGTH(failures));
    tcase_add_test(tests, an_unwritable_output_is_found_first);
    tcase_add_test(tests, lost_results_are_a_failure);
}
