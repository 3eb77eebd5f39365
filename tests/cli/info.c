#include "tests/cli/cases.h"

static const struct {
    const char *line, *shape;
} ways[] = {
    {"polyad info d.tns", "[2,2,2]"},
    {"gzip d.tns && polyad info d.tns.gz", "[2,2,2]"},
    {"gzip <d.tns | polyad info -", "[2,2,2]"},
    {"printf '1 1 1 3 \\r\\n2 2 2 4' | polyad info /dev/stdin", "[2,2,2]"},
    {"printf '3\\n2 2 3\\n' | cat - d.tns | polyad info -", "[2,2,3]"},
    {"printf '3 2\\n2 2 3\\n' | cat - d.tns | polyad info -", "[2,2,3]"},
    {"printf '0 1 1 3\\n1 2 2 4\\n' | polyad info -", "[2,3,3]"},
    {"polyad info d.tns --index-base 0", "[3,3,3]"},
};

START_TEST(every_way_in_gives_the_same_entries)
{
    write_diagonal();
    run(0, "%s --json", ways[_i].line);
    assert_member("format", "\"frostt\"");
    assert_member("shape", ways[_i].shape);
    assert_member("entries", "2");
    ck_assert_double_eq_tol(number("norm"), 5, 1e-14);
}

START_TEST(the_text_says_what_was_read)
{
    write_text("t.tns", "0 0 0 1\n0 0 0 2\n2 0 1 4\n");
    run(0, "polyad info t.tns");
    ck_assert_str_eq(last.out, "format        frostt, 0-based\n"
                               "shape         3 x 1 x 2\n"
                               "entries       2, after summing 1 duplicate\n"
                               "empty slices  1 in mode 1\n"
                               "norm          5\n");
}

START_TEST(json_takes_any_file_name)
{
    write_text("caf\xe9\".tns", "1 1 3\n");
    run(0, "polyad info caf* --json");
    assert_member("file", "\"caf?\\\".tns\"");
}

static const struct {
    const char *name, *shape, *empty_slices;
    double norm;
} references[] = {
    {"sparse/kinship.tns", "[104,25,104]", "[0,0,0]", 103.3731106},
    {"sparse/umls.tns", "[135,46,135]", "[0,0,3]", 80.80222769},
    {"sparse/wn18rr.tns.gz", "[40943,11,40943]", "[242,0,7868]", 304.9639323},
    {"sparse/flights.tns", "[3,104,16,12,24]", "[0,0,0,0,0]", 2537.437093},
    {"formats/splatt/small.tns", "[2,3,2]", "[0,0,0]", 9.539392014},
    {"formats/splatt/small4.tns", "[2,2,3,3]", NULL, 9.848857802},
    {"formats/splatt/small4_zeroidx.tns", "[3,3,4,3]", NULL, 9.848857802},
};

START_TEST(real_files_have_their_known_norms)
{
    const char *path = shared_data(references[_i].name);
    if (!path)
        return;
    run(0, "polyad info '%s' --json", path);
    assert_member("shape", references[_i].shape);
    if (references[_i].empty_slices)
        assert_member("empty_slices", references[_i].empty_slices);
    ck_assert_double_eq_tol(number("norm") / references[_i].norm, 1, 1e-8);
}

void add_info_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "info");
    tcase_add_loop_test(tests, every_way_in_gives_the_same_entries, 0, LENGTH(ways));
    tcase_add_test(tests, the_text_says_what_was_read);
    tcase_add_test(tests, json_takes_any_file_name);
    tcase_add_loop_test(tests, real_files_have_their_known_norms, 0, LENGTH(references));
}
