/* Traces on a GPU. These are among the tests of tests/backends, so they run on each real one and on the mock. */
#include "tests/backends/cases.h"

#include <stdio.h>
#include <string.h>

static int64_t bytes_copied(const polyad_trace_log *log, const char *from, const char *to)
{
    int64_t bytes = 0;
    for (const polyad_trace_transfer *copy = log->transfers; copy < log->transfers + log->transfer_count; copy++)
        if (strcmp(log->text + copy->from, from) == 0 && strcmp(log->text + copy->to, to) == 0)
            bytes += copy->bytes;
    return bytes;
}

static bool file_has(const char *path, const char *words)
{
    char text[1 << 14] = "";
    FILE *file = fopen(path, "r");
    ck_assert_int_gt(fread(text, 1, sizeof text - 1, file), 0);
    fclose(file);
    return strstr(text, words);
}

START_TEST(nodes_of_a_region_and_their_copies_are_traced)
{
    const int nodes = RELAY_BRANCHES * RELAY_LENGTH;
    const int64_t row_bytes = 2 * sizeof(int64_t);
    polyad_context *context = context_for(tested);
    assert_ok(polyad_trace_begin(context, NULL));
    run_relay(context, &copy_anywhere);
    polyad_trace_log log;
    assert_ok(polyad_trace_read(context, &log));
    char gpu[16];
    snprintf(gpu, sizeof gpu, "%s 1", polyad_device_name(tested));

    ck_assert_int_eq(log.span_count, RELAY_RUNS * nodes);
    polyad_trace_timing together = tested == POLYAD_DEVICE_CUDA ? POLYAD_TIMED_IN_CAPTURE : POLYAD_TIMED_IN_QUEUE;
    for (int i = 0; i < log.span_count; i++) {
        const polyad_trace_span *span = &log.spans[i];
        ck_assert(span->node == i % nodes && span->end > span->start);
        ck_assert_int_eq(span->timing, span->run < 2 ? POLYAD_TIMED_ALONE : together);
        ck_assert_str_eq(log.text + log.lanes[span->lane].name, gpu);
    }
    ck_assert_int_eq(bytes_copied(&log, "host", gpu), RELAY_RUNS * RELAY_BRANCHES * row_bytes);
    ck_assert_int_eq(bytes_copied(&log, gpu, "host"), RELAY_RUNS * nodes * row_bytes);
    assert_ok(polyad_trace_write(context, "trace.dot"));
    ck_assert(file_has("trace.dot", tested == POLYAD_DEVICE_CUDA ? "label=\"captured\"" : "label=\"merged\""));
}

void add_trace_tests(TCase *tests)
{
    tcase_add_test(tests, nodes_of_a_region_and_their_copies_are_traced);
}
