/* The page, in a browser. visitor.js uses it. */
#include "tests/trace/cases.h"

#include <stdio.h>

#define AWKWARD_JSON "\"</script><b id=\\\"bold\\\">\\\\N&amp;\\né\""

static bool can_browse(void)
{
#ifdef __SANITIZE_ADDRESS__
    puts("SKIPPED: the page is tested in the build without sanitizers");
    return false;
#else
    run(0, "command -v chromium || true");
    if (!*last.out)
        puts("SKIPPED: the page's test needs Chromium");
    return *last.out;
#endif
}

START_TEST(the_page_shows_100000_tasks)
{
    if (!can_browse())
        return;
    polyad_context *context = test_context(1);
    trace_diamond(context, 100000 / DIAMOND_NODES, true);
    for (int i = 0; i < 4; i++)
        polyad_trace_point(context, &(polyad_plot){AWKWARD_NAME, "<b>", "<b>"}, i, i * i, "<b>%d", i % 2);
    assert_ok(polyad_trace_write(context, "trace.html"));
    run(1, "grep -E '(src|href)=|url[(]|@import' trace.html");
    run(0, "here=\"$POLYAD_SOURCE/tests/trace\"; { echo '<script>'; cat \"$here/visitor.js\"; echo '</script>'; } "
           ">>trace.html && \"$here/browse\" trace.html --dump-dom | sed -n 's/^seen //p'");
    assert_member("errors", "[]");
    assert_member("injected", "0");
    assert_member("title", AWKWARD_JSON);
    assert_contains(text_of(last.json, "subtitle"), "100,000 tasks");
    assert_member("codelets", "[" AWKWARD_JSON ",\"caf?\",\"join\",\"split\",\"test flag\"]");
    assert_member("calls", "[\"20,000\",\"20,000\",\"20,000\",\"20,000\",\"20,000\"]");
    assert_member("graph", "[\"split\"," AWKWARD_JSON ",\"caf?\",\"join\",\"test flag\"]");
    assert_member("plots", "[" AWKWARD_JSON ",\"<b>0\",\"<b>1\"]");
    assert_member("critical", "80000");
    /* What keeps it smooth: a frame costs no more for more tasks. */
    ck_assert(number("boxesPerPixel") > 0.01 && number("boxesPerPixel") < 2);

    ck_assert(truth("paintsItsColour"));
    assert_member("selected", "\"joincritical\"");
    assert_member("operands",
                  "[\"W<i>cells</i>3:4 × 1 i32\",\"R<i>cells</i>1:2 × 1 i32\",\"R<i>cells</i>2:3 × 1 i32\"]");
    assert_member("predecessors", "[\"caf? #2\",\"</script><b id=\\\"bold\\\">\\\\N&amp;\\né #1\"]");
    assert_member("followed", "\"caf?\"");
    ck_assert_double_lt(number("callsInView"), 20000);
}

void add_page_tests(Suite *suite)
{
    tcase_add_test(add_case(suite, "page"), the_page_shows_100000_tasks);
}
