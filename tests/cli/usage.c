#include "tests/cli/cases.h"

static const struct {
    const char *words, *message;
} misuses[] = {
    {"", "Usage: polyad"},
    {"cpd d.tns", "unknown command 'cpd'"},
    {"help cpd", "unknown command 'cpd'"},
    {"cp --rank 1", "FILE is missing"},
    {"cp d.tns", "--rank is missing"},
    {"cp d.tns 5", "unexpected argument '5'"},
    {"cp d.tns --rank", "--rank needs a value"},
    {"cp d.tns --rank 1 --output --json", "--output needs a value"},
    {"cp d.tns --rank 0", "from 1 to 4096, not '0'"},
    {"cp d.tns --rank 2x", "not '2x'"},
    {"cp d.tns --rank 1.5", "not '1.5'"},
    {"cp d.tns --rank 1 --iters -1", "--iters takes"},
    {"cp d.tns --rank 1 --seed 99999999999999999999", "--seed takes"},
    {"cp d.tns --rank 1 --tol nan", "--tol takes"},
    {"cp d.tns --rank 1 --tol -1", "--tol takes"},
    {"cp d.tns --rank 1 --threads 0", "--threads takes"},
    {"cp d.tns --rank 1 --precision f", "one of f64|f32"},
    {"cp d.tns --rank 1 --scheduler nonesuch", "nonesuch"},
    {"cp d.tns --rank 1 --json=yes", "--json takes no value"},
    {"cp d.tns --rank 1 --frobnicate=3", "unknown option --frobnicate"},
    {"cp d.tns -r 1", "--rank?"},
    {"cp d.tns --rank 1 -i 5", "--iters?"},
    {"cp d.tns --rank 1 -t4", "--threads"},
    {"cp d.tns --rank 1 --maxiters=5", "--iters?"},
    {"cp d.tns --rank 1 --hold 2", "--hold needs --init"},
    {"cp d.tns --init m.npz --hold 0", "numbers from 1"},
    {"cp d.tns --init m.npz --hold 1,", "numbers from 1"},
    {"cp d.tns --init m.npz --hold 4", "mode"},
    {"cp d.tns --rank 1 --output ./d.tns", "is the input file"},
    {"cp - --rank 1 --output d.tns <d.tns", "is the input file"},
    {"cp d.tns --rank 1 --output -", "standard output"},
    {"cp absent --rank 1 --output m.CSV", "m.CSV would be a NumPy archive"},
    {"cp absent --rank 1 --checkpoint m.ktensor", "end it in .npz"},
    {"als absent --rank 1 --output m.npz.gz", "end it in .npz"},
    {"qr absent --window 4 --output r.json", "end it in .npz"},
    {"cp d.tns --rank 3:2", "the smaller first"},
    {"cp d.tns --rank 1:2:3", "two ends"},
    {"cp d.tns --rank 2:", "not '2:'"},
    {"cp d.tns --rank 1:2 --init m.npz", "--init has one rank"},
    {"cp d.tns --rank 1 --solver cd", "hals|bpp"},
    {"cp d.tns --rank 1 --nonneg --solver als", "cannot keep factors non-negative"},
    {"nmf d.tns --rank 1 --solver als", "cannot keep factors non-negative"},
    {"cp d.tns --rank 1 --nonneg --nonneg-modes 1", "not both"},
    {"cp d.tns --rank 1 --nonneg-modes 1,4", "beyond the tensor's 3"},
    {"cp d.tns --rank 1 --l1 1,2", "--l1 has 2 values"},
    {"cp d.tns --rank 1 --l2 1,-2,3", "--l2 takes"},
    {"cp d.tns --rank 1 --l2 1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1", "--l2 takes"},
    {"cp d.tns --rank 1 --absent nan", "zero|missing"},
    {"random t.npy --rank 1", "--shape must give two or more"},
    {"random t.npy --shape 2x2", "--rank is missing"},
    {"random t.npy --shape 2,2 --rank 1", "--shape takes IxJx"},
    {"random t.tns --shape 2x2 --rank 1", "OUT must end in .npy"},
    {"random t.npy --shape 2x2 --rank 1 --entries 2", "with --entries in .tns"},
    {"random t.tns --shape 2x2 --rank 1 --entries 5", "1 to 4 entries here, not 5"},
    {"random t.npy --shape 2x2 --rank 1 --absent missing", "needs --entries"},
    {"random t.npy --shape 2x2 --rank 1 --output ./t.npy", "end it in .npz"},
    {"random t.npy --shape 2x2 --rank 1 --noise 1e300", "the noise is"},
    {"predict m.npz", "PLACES is missing"},
};

START_TEST(bad_usage_exits_with_2)
{
    write_diagonal();
    run(2, "polyad %s", misuses[_i].words);
    assert_contains(last.err, misuses[_i].message);
    assert_contains(last.err, "--help");
    ck_assert_str_eq(last.out, "");
}

START_TEST(help_and_version_go_to_standard_output)
{
    static const char *const commands[] = {"cp", "nmf", "predict", "info", "random"};
    for (int i = 0; i < LENGTH(commands); i++) {
        run(0, "polyad --help");
        assert_contains(last.out, commands[i]);
        run(0, "polyad %s --nonsense --help", commands[i]);
        assert_contains(last.out, "--threads N");
        assert_contains(last.out, "Examples:");
    }
    run(0, "polyad help cp");
    assert_contains(last.out, "--rank R");
    run(0, "polyad --version");
    assert_contains(last.out, polyad_version());
}

START_TEST(an_output_may_have_a_name_of_no_format)
{
    write_diagonal();
    run(0, "polyad cp d.tns --rank 2 --output m.csv.v2 && polyad predict m.csv.v2 d.tns");
    run(2, "ln -s t.npy link; polyad random t.npy --shape 2x2 --rank 1 --output link");
    assert_contains(last.err, "would be lost");
}

START_TEST(the_last_shape_counts)
{
    run(0, "echo 2 2 1.5 >m.tns && polyad info m.tns --shape 2x3x4 --shape 5x6 --json");
    assert_member("shape", "[5,6]");
}

void add_usage_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "usage");
    tcase_add_loop_test(tests, bad_usage_exits_with_2, 0, LENGTH(misuses));
    tcase_add_test(tests, the_last_shape_counts);
    tcase_add_test(tests, an_output_may_have_a_name_of_no_format);
    tcase_add_test(tests, help_and_version_go_to_standard_output);
}
