#include "cli/command.h"
#include "cli/common.h"
#include "cli/interrupt.h"
#include "cli/report.h"

#include <inttypes.h>
#include <polyad/qr_io.h>
#include <string.h>
#include <sys/param.h>

enum {
    NOT_GIVEN = -1,                        /* as the library has it too */
    PIECE_ELEMENTS = POLYAD_QR_MAX_COLUMNS /* so that a piece holds a row of any file */
};

static struct {
    int64_t window, stride, latency, shared, adapted;
    double tolerance, noise_floor, loading;
    const char *sides, *steering;
    bool pivot, recompute_norms, q, no_r;
    int method;
} given = {NOT_GIVEN, 1, NOT_GIVEN, .tolerance = NOT_GIVEN, .noise_floor = NOT_GIVEN};

_Static_assert(POLYAD_QR_TREE == 1 && POLYAD_QR_PLAIN == 4, "--method lists the methods in their order");

static const command_option qr_options[] = {
    {"window", "M", "rows in a window; needed", .integer = &given.window, .least = 1, .most = POLYAD_QR_MAX_WINDOW},
    {"stride", "S", "rows from one window to the next (1)", .integer = &given.stride, .least = 1, .most = INT64_MAX},
    {"pivot", NULL, "reveal the rank; the next three imply it", .flag = &given.pivot},
    {"rank-tol", "T", "share of the largest singular value (max(M, n) eps)", .real = &given.tolerance},
    {"noise-floor", "X", "count the singular values above X instead", .real = &given.noise_floor},
    {"recompute-norms", NULL, "at every pivot, instead of downdating them", .flag = &given.recompute_norms},
    {"rhs", "FILE", "solve least squares for these columns, row for row", .text = &given.sides},
    {"steering", "FILE", "find the weights for these columns of n rows", .text = &given.steering},
    {"loading", "D", "add D to the diagonal of each window's Gram matrix (0)", .real = &given.loading},
    {"q", NULL, "compute Q too", .flag = &given.q},
    {"no-r", NULL, "leave R out of the output", .flag = &given.no_r},
    {"method", "auto|tree|block|gram|plain", "how windows share their work (auto)", .choice = &given.method},
    {"shared", "P", "the most windows that share a factor (chosen)", .integer = &given.shared, .least = 1,
     .most = INT64_MAX},
    {"adapted", "Q", "the most that are finished at a time (chosen)", .integer = &given.adapted, .least = 1,
     .most = INT64_MAX},
    {"latency", "ROWS", "the most later rows that a window waits for (chosen)", .integer = &given.latency,
     .most = INT64_MAX},
    {0},
};

typedef struct qr_run {
    const char *path;
    polyad_row_file stream, sides, steering;
    polyad_qr_options options;
    char *steering_rows, *piece;
    polyad_qr_plan *plan;
    polyad_qr_stream *factoring;
    polyad_qr_file *output;
    int64_t windows, non_finite, rank_min, rank_max;
    double read_seconds, prepare_seconds, solve_seconds, write_seconds;
} qr_run;

static size_t element_bytes(const qr_run *run)
{
    return polyad_type_size(run->options.type) * (run->options.is_complex ? 2 : 1);
}

static polyad_status check_usage(const qr_run *run)
{
    if (given.window == NOT_GIVEN)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "--window is missing");
    if (given.tolerance != NOT_GIVEN && given.noise_floor != NOT_GIVEN)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "give --rank-tol or --noise-floor, not both");
    const char *inputs[] = {run->path, given.sides, given.steering};
    int piped = 0;
    for (size_t i = 0; i < sizeof inputs / sizeof *inputs; i++) {
        POLYAD_TRY(inputs[i] ? check_output(common.output, inputs[i]) : POLYAD_OK);
        piped += inputs[i] && strcmp(inputs[i], "-") == 0;
    }
    return piped > 1 ? polyad_fail(POLYAD_ERROR_ARGUMENT, "only one file can be standard input") : POLYAD_OK;
}

/* `rows` is what the file must have, or -1 for the stream, to which the reading options apply. */
static polyad_status open_matrix(const char *path, int64_t rows, const char *what, polyad_row_file *file)
{
    if (!path)
        return POLYAD_OK;
    polyad_read_options options = read_options();
    POLYAD_TRY(rows < 0 ? polyad_row_file_open_as(path, &options, file) : polyad_row_file_open(path, file));
    warn_of_doubt(path, file->doubt);
    if (file->columns > POLYAD_QR_MAX_COLUMNS)
        return polyad_fail(POLYAD_ERROR_INPUT, "%s has %" PRId64 " columns, but the limit is %d: is it transposed?",
                           input_name(path), file->columns, POLYAD_QR_MAX_COLUMNS);
    if (rows >= 0 && file->rows != rows)
        return polyad_fail(POLYAD_ERROR_INPUT, "%s has %" PRId64 " rows, but needs one for each of the %" PRId64 " %s",
                           input_name(path), file->rows, rows, what);
    return POLYAD_OK;
}

static polyad_status open_inputs(qr_run *run)
{
    POLYAD_TRY(open_matrix(run->path, -1, NULL, &run->stream));
    if (run->stream.rows < given.window)
        return polyad_fail(POLYAD_ERROR_INPUT, "%s has %" PRId64 " row%s, fewer than the window of %" PRId64,
                           input_name(run->path), run->stream.rows, plural(run->stream.rows), given.window);
    POLYAD_TRY(open_matrix(given.sides, run->stream.rows, "rows of the stream", &run->sides));
    return open_matrix(given.steering, run->stream.columns, "columns of the stream", &run->steering);
}

static void set_options(qr_run *run)
{
    polyad_qr_options *options = &run->options;
    polyad_qr_options_init(options);
    options->columns = run->stream.columns;
    options->window = given.window;
    options->stride = given.stride;
    options->type = (polyad_type)common.precision;
    options->is_complex = run->stream.is_complex || run->sides.is_complex || run->steering.is_complex;
    options->pivot =
        given.pivot || given.tolerance != NOT_GIVEN || given.noise_floor != NOT_GIVEN || given.recompute_norms;
    options->rank_tolerance = given.tolerance;
    options->noise_floor = given.noise_floor;
    options->recompute_norms = given.recompute_norms;
    options->with_r = common.output && !given.no_r;
    options->with_q = given.q;
    options->right_hand_sides = run->sides.columns;
    options->steering_count = run->steering.columns;
    options->loading = given.loading;
    options->max_latency = given.latency;
    options->method = (polyad_qr_method)given.method;
    options->shared_windows = given.shared;
    options->adapted_windows = given.adapted;
    options->stream_rows = run->stream.rows;
}

/* The file has a vector in each column, and the library wants one in each row. */
static polyad_status read_steering(qr_run *run)
{
    size_t size = element_bytes(run), count = (size_t)run->steering.columns, length = (size_t)run->steering.rows;
    POLYAD_TRY(polyad_allocate(&run->steering_rows, run->steering.rows, count * size, "the steering vectors"));
    for (size_t i = 0; i < length; i++) {
        POLYAD_TRY(polyad_row_file_read(&run->steering, 1, run->options.type, run->options.is_complex, run->piece));
        for (size_t j = 0; j < count; j++)
            memcpy(run->steering_rows + (j * length + i) * size, run->piece + j * size, size);
    }
    run->options.steering = run->steering_rows;
    return POLYAD_OK;
}

static polyad_status on_window(void *user, const polyad_qr_window *window)
{
    qr_run *run = user;
    run->windows++;
    run->non_finite += !window->finite;
    if (window->finite) {
        run->rank_min = MIN(run->rank_min, window->rank);
        run->rank_max = MAX(run->rank_max, window->rank);
    }
    if (!run->output)
        return POLYAD_OK;
    double start = polyad_clock();
    polyad_status status = polyad_qr_file_append(run->output, window);
    run->write_seconds += polyad_clock() - start;
    return status;
}

static int64_t windows_expected(const qr_run *run)
{
    return (run->stream.rows - given.window) / given.stride + 1;
}

static polyad_status prepare(polyad_context *context, qr_run *run)
{
    double start = polyad_clock();
    set_options(run);
    POLYAD_TRY(polyad_allocate(&run->piece, 2 * PIECE_ELEMENTS, element_bytes(run), "rows of the stream"));
    POLYAD_TRY(given.steering ? read_steering(run) : POLYAD_OK);
    POLYAD_TRY(polyad_qr_plan_create(context, &run->options, &run->plan));
    POLYAD_TRY(
        polyad_qr_stream_create(run->plan, &(polyad_qr_receiver){.receive = on_window, .user = run}, &run->factoring));
    polyad_qr_file_shape shape = {.windows = windows_expected(run),
                                  .side_is_vector = run->sides.is_vector,
                                  .steering_is_vector = run->steering.is_vector};
    POLYAD_TRY(common.output ? polyad_qr_file_create(common.output, &run->options, &shape, &run->output) : POLYAD_OK);
    run->prepare_seconds = polyad_clock() - start;
    return POLYAD_OK;
}

static polyad_status push_piece(qr_run *run, int64_t count)
{
    const polyad_qr_options *options = &run->options;
    char *sides = given.sides ? run->piece + PIECE_ELEMENTS * element_bytes(run) : NULL;
    double start = polyad_clock();
    POLYAD_TRY(polyad_row_file_read(&run->stream, count, options->type, options->is_complex, run->piece));
    if (sides)
        POLYAD_TRY(polyad_row_file_read(&run->sides, count, options->type, options->is_complex, sides));
    run->read_seconds += polyad_clock() - start;
    return polyad_qr_push(run->factoring, run->piece, sides, count);
}

static polyad_status push_stream(qr_run *run)
{
    double start = polyad_clock();
    int64_t most = PIECE_ELEMENTS / MAX(run->stream.columns, run->sides.columns);
    for (int64_t done = 0; done < run->stream.rows; done += most) {
        POLYAD_TRY(push_piece(run, MIN(most, run->stream.rows - done)));
        show_progress("window %" PRId64 " of %" PRId64, run->windows, windows_expected(run));
    }
    POLYAD_TRY(polyad_qr_finish(run->factoring));
    run->solve_seconds = polyad_clock() - start - run->read_seconds - run->write_seconds;
    return POLYAD_OK;
}

static polyad_status commit_output(qr_run *run)
{
    double start = polyad_clock();
    catch_interrupts(); /* until now nothing has a name that could be left behind */
    POLYAD_TRY(polyad_qr_file_commit(run->output));
    run->write_seconds += polyad_clock() - start;
    return POLYAD_OK;
}

static void print_report(const polyad_context *context, const qr_run *run)
{
    const polyad_qr_report *report = polyad_qr_plan_report(run->plan);
    int threads = polyad_context_threads(context);
    printf(LABEL "%" PRId64 " of %" PRId64 " x %" PRId64 "%s, stride %" PRId64 "\n", "windows", run->windows,
           given.window, run->options.columns, run->options.is_complex ? ", complex" : "", given.stride);
    if (run->non_finite < run->windows)
        printf(LABEL "%" PRId64 " to %" PRId64 "%s\n", "rank", run->rank_min, run->rank_max,
               run->options.pivot ? "" : ", by the diagonal alone; --pivot reveals it");
    printf(LABEL "%s: %" PRId64 " shared, %" PRId64 " adapted at a time, latency %" PRId64 " row%s\n", "method",
           polyad_qr_method_name(report->method), report->shared_windows, report->adapted_windows, report->latency,
           plural(report->latency));
    printf(LABEL "%s (%s), %d thread%s, %s\n", "device", polyad_device_name(report->placement.device),
           report->placement.info.name, threads, plural(threads), polyad_type_name(run->options.type));
    printf(LABEL "read %.3f, prepare %.3f, solve %.3f, write %.3f\n", "seconds", run->read_seconds,
           run->prepare_seconds, run->solve_seconds, run->write_seconds);
    printf(LABEL "%s\n", "results", common.output ? common.output : "not written; --output FILE.npz keeps them");
}

static json_t *stream_json(const qr_run *run)
{
    bool has_ranks = run->non_finite < run->windows;
    /* clang-format off */
    return json_pack("{sI sI sI sI sI sb sb so so sI}",
                     "rows", (json_int_t)run->stream.rows,
                     "columns", (json_int_t)run->options.columns,
                     "window", (json_int_t)given.window,
                     "stride", (json_int_t)given.stride,
                     "windows", (json_int_t)run->windows,
                     "complex", run->options.is_complex,
                     "pivot", run->options.pivot,
                     "rank_min", has_ranks ? json_integer(run->rank_min) : json_null(),
                     "rank_max", has_ranks ? json_integer(run->rank_max) : json_null(),
                     "non_finite_windows", (json_int_t)run->non_finite);
    /* clang-format on */
}

static json_t *report_json(const polyad_context *context, const qr_run *run)
{
    const polyad_qr_report *report = polyad_qr_plan_report(run->plan);
    /* clang-format off */
    return json_pack("{ss sI sI sI sI ss ss ss si s{sf sf sf sf}}",
                     "method", polyad_qr_method_name(report->method),
                     "shared", (json_int_t)report->shared_windows,
                     "adapted", (json_int_t)report->adapted_windows,
                     "latency", (json_int_t)report->latency,
                     "working_bytes", (json_int_t)report->working_bytes,
                     "precision", polyad_type_name(run->options.type),
                     "device", polyad_device_name(report->placement.device),
                     "device_name", report->placement.info.name,
                     "threads", polyad_context_threads(context),
                     "seconds",
                         "read", run->read_seconds,
                         "prepare", run->prepare_seconds,
                         "solve", run->solve_seconds,
                         "write", run->write_seconds);
    /* clang-format on */
}

static polyad_status factor(polyad_context *context, qr_run *run)
{
    POLYAD_TRY(check_usage(run));
    POLYAD_TRY(open_inputs(run));
    POLYAD_TRY(prepare(context, run));
    polyad_status status = push_stream(run);
    clear_progress();
    POLYAD_TRY(status);
    if (run->output)
        POLYAD_TRY(commit_output(run));
    if (run->non_finite)
        warning("NaN, infinity or an overflow is in %" PRId64
                " window%s, flagged in `finite` and left out of the ranks",
                run->non_finite, plural(run->non_finite));
    if (common.json)
        return print_json(stream_json(run), report_json(context, run));
    print_report(context, run);
    return POLYAD_OK;
}

static polyad_status run_qr(polyad_context *context, char *const *operands)
{
    qr_run run = {.path = operands[0], .rank_min = INT64_MAX};
    polyad_status status = factor(context, &run);
    polyad_qr_file_destroy(run.output);
    polyad_qr_stream_destroy(run.factoring);
    polyad_qr_plan_destroy(run.plan);
    polyad_free(run.piece);
    polyad_free(run.steering_rows);
    polyad_row_file_close(&run.stream);
    polyad_row_file_close(&run.sides);
    polyad_row_file_close(&run.steering);
    return status;
}

const command qr_command = {
    .name = "qr",
    .summary = "factor every window of a stream of rows",
    .operands = {"FILE"},
    .description = "Finds the triangular factor R and the rank of every window of M rows. FILE is a real or\n"
                   "complex matrix with a row for each sample and n columns; it may be gzipped, or - for\n"
                   "standard input. Memory does not grow with the length of a .npy file. The output has R, perm,\n"
                   "rank and finite, and Q, solution and weights when they are asked for.\n",
    .examples = "  polyad qr eeg.npy --window 128 --pivot --output factors.npz\n"
                "  polyad qr array.npy --window 256 --noise-floor 1000 --no-r --output ranks.npz\n"
                "  polyad qr x.npy --window 60 --rhs y.npy --no-r --output betas.npz\n",
    .options = {qr_options, solver_options, device_options, reading_options, json_options, general_options},
    .run = run_qr,
};
