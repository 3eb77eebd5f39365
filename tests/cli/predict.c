#include "tests/cli/cases.h"

#include <stdlib.h>

START_TEST(each_line_gets_its_value)
{
    write_diagonal();
    run(0, "printf '2 2 2\\n1 2 1\\n1 1 1\\n' | polyad predict m.npz -");
    ck_assert_str_eq(last.out, "2 2 2 4\n1 2 1 0\n1 1 1 3\n");
    run(0, "printf '# held out\\r\\n0 0 0 2.5\\r\\n' | gzip | polyad predict m.npz -");
    ck_assert_str_eq(last.out, "0 0 0 2.5 3\n");
    assert_contains(last.err, "0-based");
    run(0, "polyad predict m.npz - --quiet");
    ck_assert(!*last.out && !*last.err);
}

START_TEST(a_long_list_keeps_its_order)
{
    write_diagonal();
    run(0, "awk 'BEGIN { for (i = 0; i < 99999; i++) print 1 + i %% 2, 1 + i %% 2, 1 + i %% 2, i }' >places && "
           "polyad predict m.npz places | awk '$4 == NR - 1 && $5 == 2 + $1 { right++ } END { print right, NR }'");
    ck_assert_str_eq(last.out, "99999 99999\n");
}

START_TEST(a_model_remembers_its_index_base)
{
    write_text("t.tns", "0 0 3\n1 0 4\n0 1 6\n1 1 8\n");
    run(0, "polyad cp t.tns --rank 1 --output m.npz");
    run(0, "echo 1 1 | polyad predict m.npz -");
    ck_assert_double_eq_tol(strtod(last.out + strlen("1 1"), NULL), 8, 1e-6);
    run(0, "echo 1 1 | polyad predict m.npz - --index-base 1");
    ck_assert_double_eq_tol(strtod(last.out + strlen("1 1"), NULL), 3, 1e-6);
}

START_TEST(a_place_outside_the_model_prints_nothing)
{
    write_diagonal();
    run(1, "printf '1 1 1\\n1 3 1\\n' | polyad predict m.npz -");
    assert_contains(last.err, "standard input, line 2");
    ck_assert_str_eq(last.out, "");
}

void add_predict_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "predict");
    tcase_add_test(tests, each_line_gets_its_value);
    tcase_add_test(tests, a_long_list_keeps_its_order);
    tcase_add_test(tests, a_model_remembers_its_index_base);
    tcase_add_test(tests, a_place_outside_the_model_prints_nothing);
}
