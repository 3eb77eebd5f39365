#include "cli/command.h"
#include "cli/common.h"
#include "cli/interrupt.h"
#include "cli/report.h"
#include "cli/tunings.h"

#include <inttypes.h>

enum {
    MAX_STARTS = 1000000,
    NOT_GIVEN = -1 /* the library's default then holds */
};

static struct {
    int64_t rank, iterations, seed, starts;
    double tolerance;
    const char *initial;
    uint32_t held_modes;
    bool no_acceleration;
    int schedule, inverse;
} given = {NOT_GIVEN, NOT_GIVEN, NOT_GIVEN, NOT_GIVEN, .tolerance = NOT_GIVEN};

static const char *const schedules[] = {"auto", "baseline", "reuse", "split"};
static const char *const inverses[] = {"auto", "lu", "cholesky"};

static const command_option cp_options[] = {
    {"rank", "R", "components; needed unless --init gives it", .integer = &given.rank, .least = 1,
     .most = POLYAD_MAX_RANK},
    {"iters", "N", "stop after N iterations (500)", .integer = &given.iterations, .most = INT64_MAX},
    {"tol", "T", "stop when the fit changes by less; 0: never (1e-7)", .real = &given.tolerance},
    {"seed", "S", "for the random starts (1)", .integer = &given.seed, .most = INT64_MAX},
    {"starts", "N", "run N starts and keep the best (1)", .integer = &given.starts, .least = 1, .most = MAX_STARTS},
    {"init", "MODEL.npz", "make this model the first start", .text = &given.initial},
    {"hold", "MODES", "keep these factors of --init, such as 2,3", .numbers = &given.held_modes},
    {"no-accelerate", NULL, "take only the textbook's steps", .flag = &given.no_acceleration},
    {"schedule", "auto|baseline|reuse|split", "how a sweep's steps are arranged (auto)", .choice = &given.schedule},
    {"inverse", "auto|lu|cholesky", "how the small systems are solved (auto)", .choice = &given.inverse},
    {0},
};

typedef struct cp_run {
    const char *path;
    polyad_tensor_file file;
    polyad_tensor_summary summary;
    polyad_cp_options options;
    tunings tunings;
    polyad_cp_model initial, model;
    polyad_cp_report report;
    double read_seconds, write_seconds;
} cp_run;

static void on_prepared(void *user, const polyad_tensor_summary *summary)
{
    cp_run *run = user;
    run->summary = *summary;
    /* The solver has its own copy by now, and the factors have yet to take their memory. */
    polyad_tensor_file_free(&run->file);
    catch_interrupts();
    if (!common.quiet)
        describe_tensor(stderr, &run->file, summary);
}

static bool on_progress(void *user, const polyad_cp_progress *progress)
{
    const cp_run *run = user;
    show_progress("start %d of %d, iteration %" PRId64 ": fit %.8f", progress->start, run->options.starts,
                  progress->iteration, progress->fit);
    return !was_interrupted();
}

static polyad_status set_options(cp_run *run)
{
    if (given.rank == NOT_GIVEN && !given.initial)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "--rank is missing");
    if (given.held_modes && !given.initial)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "--hold needs --init, which gives the factors to hold");
    polyad_cp_options *options = &run->options;
    polyad_cp_options_init(options);
    if (given.iterations != NOT_GIVEN)
        options->max_iterations = given.iterations;
    if (given.tolerance != NOT_GIVEN)
        options->tolerance = given.tolerance;
    if (given.seed != NOT_GIVEN)
        options->seed = (uint64_t)given.seed;
    if (given.starts != NOT_GIVEN)
        options->starts = (int)given.starts;
    options->accelerate = !given.no_acceleration;
    options->initial = given.initial ? &run->initial : NULL;
    options->held_modes = given.held_modes;
    options->schedule = (polyad_cp_schedule)given.schedule;
    options->inverse = (polyad_cp_inverse)given.inverse;
    load_tunings(&run->tunings);
    options->tunings = run->tunings.items;
    options->tuning_count = run->tunings.count;
    options->prepared = on_prepared;
    options->progress = on_progress;
    options->user = run;
    return polyad_allocate(&options->start_fits, options->starts, sizeof(double), "the fits of the starts");
}

static polyad_status read_inputs(polyad_context *context, cp_run *run)
{
    double start = polyad_clock();
    if (given.initial)
        POLYAD_TRY(polyad_cp_model_read(given.initial, &run->initial, NULL));
    polyad_read_options options = read_options();
    POLYAD_TRY(polyad_tensor_read(context, run->path, &options, &run->file));
    run->read_seconds = polyad_clock() - start;
    return POLYAD_OK;
}

static polyad_status solve(polyad_context *context, cp_run *run)
{
    const polyad_tensor *tensor = &run->file.tensor;
    int64_t rank = given.rank == NOT_GIVEN ? run->initial.rank : given.rank;
    POLYAD_TRY(
        polyad_cp_model_allocate(&run->model, tensor->order, tensor->shape, rank, (polyad_type)common.precision));
    polyad_tensor copy = *tensor; /* on_prepared clears the file's */
    polyad_status status = polyad_cp(context, &copy, &run->options, &run->model, &run->report);
    clear_progress();
    return status;
}

static polyad_status write_model(cp_run *run)
{
    double start = polyad_clock();
    polyad_model_origin origin = {.zero_based = run->file.tensor.index_base == 0};
    POLYAD_TRY(polyad_cp_model_write(common.output, &run->model, &origin));
    run->write_seconds = polyad_clock() - start;
    return POLYAD_OK;
}

/* Whether the iterations ran out although a tolerance was to end them. */
static bool fell_short(const cp_run *run)
{
    return !run->report.converged && run->options.tolerance > 0 && run->options.max_iterations > 0;
}

static const char *ending(const cp_run *run)
{
    if (run->report.interrupted)
        return "interrupted: this is the best model so far";
    if (fell_short(run))
        return "stopped without converging: raise --iters or --tol";
    return run->report.converged ? "converged" : "as asked";
}

static void print_reals(const char *label, const double *values, int64_t count)
{
    printf(LABEL, label);
    for (int64_t i = 0; i < count; i++)
        printf("%s%.8g", i ? " " : "", values[i]);
    putchar('\n');
}

static void print_report(const polyad_context *context, const cp_run *run)
{
    const polyad_cp_report *report = &run->report;
    int threads = polyad_context_threads(context);
    printf(LABEL "%.10f\n", "fit", report->fit);
    printf(LABEL "%" PRId64 ", %s\n", "iterations", report->iterations, ending(run));
    printf(LABEL "%" PRId64 "\n", "rank", run->model.rank);
    print_reals("weights", run->model.weights, run->model.rank);
    printf(LABEL "%" PRIu64 "\n", "seed", run->options.seed);
    if (run->options.starts > 1) {
        printf(LABEL "%d of %d\n", "best start", report->best_start, report->starts);
        print_reals("start fits", run->options.start_fits, report->starts);
    }
    printf(LABEL "%s (%s), %d thread%s, %s\n", "device", polyad_device_name(report->placement.device),
           report->placement.info.name, threads, plural(threads), polyad_type_name(run->model.type));
    printf(LABEL "%s at alpha %.2g, %s\n", "schedule", schedules[report->schedule], report->alpha,
           inverses[report->inverse]);
    printf(LABEL "read %.3f, prepare %.3f, solve %.3f, write %.3f\n", "seconds", run->read_seconds,
           report->prepare_seconds, report->solve_seconds, run->write_seconds);
    printf(LABEL "%.3f: MTTKRP %.3f, GEMM %.3f, inverse %.3f\n", "  iterating", report->iterate_seconds,
           report->mttkrp_seconds, report->gemm_seconds, report->inverse_seconds);
    printf(LABEL "%s\n", "model", common.output ? common.output : "not written; --output FILE.npz keeps it");
}

static json_t *report_json(const polyad_context *context, const cp_run *run)
{
    const polyad_cp_report *report = &run->report;
    /* clang-format off */
    return json_pack("{sI sf sI sb sb sb so sI si so ss ss ss si ss ss sf s{sf sf sf sf sf sf sf sf sf sf}}",
                     "rank", (json_int_t)run->model.rank,
                     "fit", report->fit,
                     "iterations", (json_int_t)report->iterations,
                     "converged", report->converged,
                     "interrupted", report->interrupted,
                     "singular", report->singular,
                     "weights", json_reals(run->model.weights, run->model.rank),
                     "seed", (json_int_t)run->options.seed,
                     "best_start", report->best_start,
                     "start_fits", json_reals(run->options.start_fits, report->starts),
                     "precision", polyad_type_name(run->model.type),
                     "device", polyad_device_name(report->placement.device),
                     "device_name", report->placement.info.name,
                     "threads", polyad_context_threads(context),
                     "schedule", schedules[report->schedule],
                     "inverse", inverses[report->inverse],
                     "alpha", report->alpha,
                     "seconds",
                         "read", run->read_seconds,
                         "prepare", report->prepare_seconds,
                         "solve", report->solve_seconds,
                         "write", run->write_seconds,
                         "iterate", report->iterate_seconds,
                         "to_first_iteration", report->first_iteration_seconds,
                         "fastest_iteration", report->fastest_iteration_seconds,
                         "mttkrp", report->mttkrp_seconds,
                         "gemm", report->gemm_seconds,
                         "inverse", report->inverse_seconds);
    /* clang-format on */
}

static polyad_status factor(polyad_context *context, cp_run *run)
{
    POLYAD_TRY(set_options(run));
    POLYAD_TRY(check_output(run->path));
    POLYAD_TRY(read_inputs(context, run));
    POLYAD_TRY(solve(context, run));
    if (common.output)
        POLYAD_TRY(write_model(run));
    if (run->report.singular)
        warning("a system was singular, and was solved by least squares: rank %" PRId64
                " may be more than the data holds",
                run->model.rank);
    if (!common.json) {
        print_report(context, run);
        return POLYAD_OK;
    }
    if (run->report.interrupted || fell_short(run))
        note("%s", ending(run));
    return print_json(tensor_json(run->path, &run->file, &run->summary), report_json(context, run));
}

static polyad_status run_cp(polyad_context *context, char *const *operands)
{
    cp_run run = {.path = operands[0]};
    polyad_status status = factor(context, &run);
    polyad_tensor_file_free(&run.file);
    polyad_cp_model_free(&run.initial);
    polyad_cp_model_free(&run.model);
    polyad_free(run.options.start_fits);
    return status;
}

const command cp_command = {
    .name = "cp",
    .summary = "fit a CP model to a sparse tensor",
    .operands = {"FILE"},
    .description = "Fits a sum of R outer products to a sparse tensor, by alternating least squares.\n"
                   "FILE is FROSTT text, with an entry's indices and value on each line; it may be gzipped,\n"
                   "or - for standard input. Absent entries are zero. The fit is 1 - |X - model| / |X|.\n"
                   "Ctrl-C ends the current iteration and writes the model so far.\n",
    .examples = "  polyad cp data.tns --rank 5 --output model.npz\n"
                "  polyad cp data.tns.gz --rank 16 --starts 10 --json\n"
                "  polyad cp new.tns --init model.npz --hold 2,3 --output new.npz\n",
    .options = {cp_options, solver_options, device_options, reading_options, json_options, general_options},
    .run = run_cp,
};
