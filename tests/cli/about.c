/* --version, the man pages and the completion. */
#include "tests/cli/cases.h"

#include <stdio.h>

START_TEST(the_version_lists_the_backends)
{
    run(0, "polyad --version");
    assert_contains(last.out, "\nbackends: cpu"
#ifdef HAVE_CUDA
                              " cuda"
#endif
#ifdef HAVE_OPENCL
                              " opencl"
#endif
                              "\nMPI: ");
    assert_contains(last.out, "\nStarPU: 1.4.");
}

START_TEST(a_man_page_has_the_options_of_the_help)
{
    run(0, "polyad --man");
    assert_contains(last.out, ".BR polyad\\-cp (1)\nfit a CP model");
    run(2, "polyad --man nonsense");
    run(0, "polyad cp --help | sed -n 's/^  --\\([^ ]*\\).*/\\1/p' >help && test -s help && polyad --man cp >page && "
           "sed -n 's/\\\\-/-/g; s/^.fB--\\([^\\\\]*\\).*/\\1/p' page | cmp - help");
    run(0, "! command -v groff >/dev/null || groff -man -ww -Tascii -P-cbou page");
    ck_assert_str_eq(last.err, "");
    if (*last.out)
        assert_contains(last.out, "polyad cp data.tns --rank 5 --output model.npz\n");
    else
        puts("SKIPPED: formatting a man page needs groff");
}

START_TEST(bash_completes_commands_options_and_choices)
{
    /* The words as bash splits them, the one being typed and the one before, and what is offered. */
    static const char *const cases[][3] = {
        {"nm", "nm polyad", "nmf\n"},
        {"cp x.tns --tr", "--tr x.tns", "--trace\n"},
        {"qr --method \"\"", "\"\" --method", "auto tree block gram plain\n"},
        {"cp --solver = h", "h =", "hals\n"},
        {"cp --precision =", "\"\" --precision", "f64 f32\n"},
        {"cp --output m", "m --output", "\n"},
    };
    run(0, "polyad --bash-completion >script");
    for (int i = 0; i < LENGTH(cases); i++) {
        run(0,
            "bash -c '. ./script; COMP_WORDS=(polyad %s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _polyad polyad %s; "
            "echo \"${COMPREPLY[*]}\"'",
            cases[i][0], cases[i][1]);
        ck_assert_str_eq(last.out, cases[i][2]);
    }
}

void add_about_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "about");
    tcase_add_test(tests, the_version_lists_the_backends);
    tcase_add_test(tests, a_man_page_has_the_options_of_the_help);
    tcase_add_test(tests, bash_completes_commands_options_and_choices);
}
