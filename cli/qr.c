#include "cli/command.h"
#include "cli/common.h"
#include "cli/files.h"
#include "cli/interrupt.h"
#include "cli/qr_run.h"
#include "cli/report.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum {
    NOT_GIVEN = -1,                         /* as the library has it too */
    PIECE_ELEMENTS = POLYAD_QR_MAX_COLUMNS, /* so that a piece holds a row of any file */
    MOST_PART_ELEMENTS = 1 << 23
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
        POLYAD_TRY(inputs[i] ? check_output(run->context, common.output, inputs[i]) : POLYAD_OK);
        piped += inputs[i] && strcmp(inputs[i], "-") == 0;
    }
    return piped > 1 ? polyad_fail(POLYAD_ERROR_ARGUMENT, "only one file can be standard input") : POLYAD_OK;
}

/* `rows` is what the file must have, or -1 for the stream, to which the reading options apply. */
static polyad_status open_matrix(const qr_run *run, const char *path, int64_t rows, const char *what,
                                 polyad_row_file *file)
{
    if (!path)
        return POLYAD_OK;
    polyad_read_options options = read_options();
    if (rows >= 0)
        polyad_read_options_init(&options);
    POLYAD_TRY(polyad_row_file_open_parts(run->context, path, &options, file));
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
    POLYAD_TRY(open_matrix(run, run->path, -1, NULL, &run->stream));
    if (run->stream.rows < given.window)
        return polyad_fail(POLYAD_ERROR_INPUT, "%s has %" PRId64 " row%s, fewer than the window of %" PRId64,
                           input_name(run->path), run->stream.rows, plural(run->stream.rows), given.window);
    POLYAD_TRY(open_matrix(run, given.sides, run->stream.rows, "rows of the stream", &run->sides));
    return open_matrix(run, given.steering, run->stream.columns, "columns of the stream", &run->steering);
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
    options->stream_rows = MIN(run->stream.rows, run->stream.rows / polyad_context_ranks(run->context) + given.window);
}

/* The file has a vector in each column, and the library wants one in each row. */
static polyad_status read_steering(qr_run *run)
{
    size_t size = element_bytes(run), count = (size_t)run->steering.columns, length = (size_t)run->steering.rows;
    POLYAD_TRY(polyad_allocate(&run->steering_rows, run->steering.rows + 1, count * size, "the steering vectors"));
    char *row = run->steering_rows + length * count * size;
    for (size_t i = 0; is_first_rank(run->context) && i < length; i++) {
        POLYAD_TRY(polyad_row_file_read(&run->steering, 1, run->options.type, run->options.is_complex, row));
        for (size_t j = 0; j < count; j++)
            memcpy(run->steering_rows + (j * length + i) * size, row + j * size, size);
    }
    run->options.steering = run->steering_rows;
    return polyad_ranks_broadcast(run->context, 0, run->steering_rows, length * count * size);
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
    run->seconds.write += polyad_clock() - start;
    return status;
}

static int64_t windows_expected(const qr_run *run)
{
    return (run->stream.rows - given.window) / given.stride + 1;
}

/* One of several ranks ends a batch with each piece, so there a piece is made of whole batches. */
static int64_t rows_in_a_piece(const qr_run *run)
{
    int64_t width = MAX(run->stream.columns, run->sides.columns);
    int64_t rows = PIECE_ELEMENTS / width;
    if (polyad_context_ranks(run->context) == 1)
        return rows;
    int64_t most = MAX(given.window, MOST_PART_ELEMENTS / width);
    int64_t batch = MIN(polyad_qr_plan_report(run->plan)->latency, most) + MIN(given.stride, most);
    return MIN(most, (rows / batch + 1) * batch);
}

static polyad_status create_output(qr_run *run)
{
    polyad_qr_file_shape shape = {.windows = windows_expected(run),
                                  .side_is_vector = run->sides.is_vector,
                                  .steering_is_vector = run->steering.is_vector};
    return polyad_qr_file_create(is_first_rank(run->context) ? common.output : NULL, &run->options, &shape,
                                 &run->output);
}

static polyad_status prepare(qr_run *run)
{
    double start = polyad_clock();
    set_options(run);
    POLYAD_TRY(given.steering ? read_steering(run) : POLYAD_OK);
    POLYAD_TRY(polyad_qr_plan_create(run->context, &run->options, &run->plan));
    POLYAD_TRY(
        polyad_qr_stream_create(run->plan, &(polyad_qr_receiver){.receive = on_window, .user = run}, &run->factoring));
    run->piece_rows = rows_in_a_piece(run);
    POLYAD_TRY(polyad_allocate(&run->piece, run->piece_rows * run->stream.columns, element_bytes(run), run->path));
    if (given.sides)
        POLYAD_TRY(
            polyad_allocate(&run->side_piece, run->piece_rows * run->sides.columns, element_bytes(run), given.sides));
    POLYAD_TRY(common.output ? create_output(run) : POLYAD_OK);
    run->seconds.prepare = polyad_clock() - start;
    return POLYAD_OK;
}

/* `count` is for all ranks together. */
static polyad_status push_pieces(qr_run *run, int64_t count)
{
    const polyad_qr_options *options = &run->options;
    int64_t own = 0;
    double start = polyad_clock();
    POLYAD_TRY(polyad_row_file_read_part(run->context, &run->stream, count, options->type, options->is_complex,
                                         run->piece, &own));
    if (given.sides)
        POLYAD_TRY(polyad_row_file_read_part(run->context, &run->sides, count, options->type, options->is_complex,
                                             run->side_piece, &own));
    run->seconds.read += polyad_clock() - start;
    POLYAD_TRY(polyad_qr_push_part(run->factoring, run->piece, run->side_piece, own));
    start = polyad_clock();
    POLYAD_TRY(run->output ? polyad_qr_file_gather(run->context, run->output) : POLYAD_OK);
    run->seconds.write += polyad_clock() - start;
    return POLYAD_OK;
}

static polyad_status push_stream(qr_run *run)
{
    double start = polyad_clock();
    int ranks = polyad_context_ranks(run->context);
    int64_t most = run->piece_rows * ranks;
    for (int64_t done = 0; done < run->stream.rows; done += most) {
        POLYAD_TRY(push_pieces(run, MIN(most, run->stream.rows - done)));
        show_progress("window %" PRId64 " of %" PRId64, MIN(run->windows * ranks, windows_expected(run)),
                      windows_expected(run));
    }
    POLYAD_TRY(polyad_qr_finish(run->factoring));
    run->seconds.solve = polyad_clock() - start - run->seconds.read - run->seconds.write;
    return POLYAD_OK;
}

static polyad_status combine_counts(qr_run *run)
{
    POLYAD_TRY(polyad_ranks_reduce(run->context, POLYAD_SUM, POLYAD_I64, &run->windows, 1));
    POLYAD_TRY(polyad_ranks_reduce(run->context, POLYAD_SUM, POLYAD_I64, &run->non_finite, 1));
    POLYAD_TRY(polyad_ranks_reduce(run->context, POLYAD_MIN, POLYAD_I64, &run->rank_min, 1));
    return polyad_ranks_reduce(run->context, POLYAD_MAX, POLYAD_I64, &run->rank_max, 1);
}

static polyad_status commit_output(qr_run *run)
{
    double start = polyad_clock();
    catch_interrupts(); /* until now nothing has a name that could be left behind */
    POLYAD_TRY(polyad_qr_file_commit(run->output));
    run->seconds.write += polyad_clock() - start;
    return POLYAD_OK;
}

static polyad_status factor(qr_run *run)
{
    POLYAD_TRY(check_usage(run));
    POLYAD_TRY(open_inputs(run));
    POLYAD_TRY(prepare(run));
    polyad_status status = push_stream(run);
    clear_progress();
    POLYAD_TRY(status);
    POLYAD_TRY(combine_counts(run));
    if (run->output && is_first_rank(run->context))
        POLYAD_TRY(commit_output(run));
    return report_qr(run);
}

static polyad_status run_qr(polyad_context *context, char *const *operands)
{
    qr_run run = {.context = context, .path = operands[0], .rank_min = INT64_MAX};
    polyad_status status = factor(&run);
    polyad_qr_file_destroy(run.output);
    polyad_qr_stream_destroy(run.factoring);
    polyad_qr_plan_destroy(run.plan);
    polyad_free(run.piece);
    polyad_free(run.side_piece);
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
    .on_every_rank = true,
};
