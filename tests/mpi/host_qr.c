/* A stream in parts of every length, against the same stream pushed whole. */
#include "tests/mpi/host.h"

#include <math.h>
#include <polyad/qr.h>

enum {
    ROWS = 150,
    COLUMNS = 3
};

struct windows {
    double counts[ROWS];
    double solutions[ROWS][COLUMNS];
};

static polyad_status keep(void *user, const polyad_qr_window *window)
{
    struct windows *kept = user;
    kept->counts[window->index]++;
    for (int j = 0; j < COLUMNS; j++)
        kept->solutions[window->index][j] = ((const double *)window->solutions)[j];
    return POLYAD_OK;
}

static void push_in_parts(polyad_context *context, polyad_qr_stream *stream, const double *rows, const double *sides)
{
    const int64_t lengths[] = {1, 0, 30, 2, 0, 0, 5, 3, 11, 1, 1};
    for (int64_t first = 0, turn = 0; first < ROWS || turn % polyad_context_ranks(context); turn++) {
        int64_t count = (int64_t)fmin((double)lengths[turn % 11], (double)(ROWS - first));
        if (turn % polyad_context_ranks(context) == polyad_context_rank(context))
            require_ok(polyad_qr_push_part(stream, rows + first * COLUMNS, sides + first, count));
        first += count;
    }
}

static void try_stream(polyad_context *context, int64_t window, int64_t stride)
{
    double rows[ROWS * COLUMNS], sides[ROWS];
    for (int i = 0; i < ROWS * COLUMNS; i++)
        sides[i % ROWS] = 1 + (rows[i] = sin(i * i));
    polyad_qr_options options;
    polyad_qr_options_init(&options);
    options.columns = COLUMNS;
    options.window = window;
    options.stride = stride;
    options.right_hand_sides = 1;
    polyad_qr_plan *plan = NULL;
    require_ok(polyad_qr_plan_create(context, &options, &plan));
    struct windows kept[2] = {0};
    for (int in_parts = 0; in_parts < 2; in_parts++) {
        polyad_qr_stream *stream = NULL;
        require_ok(polyad_qr_stream_create(plan, &(polyad_qr_receiver){keep, .user = &kept[in_parts]}, &stream));
        if (in_parts)
            push_in_parts(context, stream, rows, sides);
        else
            require_ok(polyad_qr_push(stream, rows, sides, ROWS));
        require_ok(polyad_qr_finish(stream));
        require_ok(polyad_qr_push_part(stream, rows, sides, polyad_context_rank(context) == 0));
        require_failure(polyad_qr_finish(stream), POLYAD_ERROR_INPUT, "has 1 rows");
        polyad_qr_stream_destroy(stream);
    }
    polyad_qr_plan_destroy(plan);
    require_ok(polyad_ranks_reduce(context, POLYAD_SUM, POLYAD_F64, &kept[1], sizeof kept[1] / sizeof(double)));
    for (int k = 0; k < ROWS; k++) {
        require(kept[1].counts[k] == (k * stride + window <= ROWS));
        for (int j = 0; j < COLUMNS; j++)
            require(fabs(kept[1].solutions[k][j] - kept[0].solutions[k][j]) < 1e-10);
    }
}

static void try_mistakes(polyad_context *context)
{
    const double rows[2][2] = {{1, 2}, {3, 4}};
    bool is_last = polyad_context_rank(context) == polyad_context_ranks(context) - 1;
    for (int plans_differ = 0; plans_differ < 2; plans_differ++) {
        polyad_qr_options options;
        polyad_qr_options_init(&options);
        options.columns = plans_differ && is_last ? 1 : 2;
        options.window = 2;
        options.max_latency = 0;
        polyad_qr_plan *plan = NULL;
        polyad_qr_stream *stream = NULL;
        require_ok(polyad_qr_plan_create(context, &options, &plan));
        require_ok(polyad_qr_stream_create(plan, &(polyad_qr_receiver){0}, &stream));
        require_ok(polyad_qr_push(stream, rows, NULL, is_last && !plans_differ));
        require_failure(polyad_qr_push_part(stream, rows, NULL, 2), POLYAD_ERROR_ARGUMENT,
                        plans_differ ? "not as on rank 0" : "began with polyad_qr_push,");
        require_failure(polyad_qr_finish(stream), POLYAD_ERROR_INPUT, "fewer than the window");
        if (!plans_differ) {
            require_ok(polyad_qr_push_part(stream, rows, NULL, 2));
            require_failure(polyad_qr_push(stream, rows, NULL, 1), POLYAD_ERROR_ARGUMENT, "polyad_qr_push_part");
        }
        polyad_qr_stream_destroy(stream);
        polyad_qr_plan_destroy(plan);
    }
    int64_t own = 0;
    require_failure(polyad_row_file_read_part(context, &(polyad_row_file){0}, 1, POLYAD_F64, false, NULL, &own),
                    POLYAD_ERROR_ARGUMENT, "closed");
}

void try_qr(polyad_context *context)
{
    try_stream(context, 20, 1);
    try_stream(context, 9, 4);
    try_stream(context, 6, 13);
    if (polyad_context_ranks(context) > 1)
        try_mistakes(context);
}
