#include "cli/als_run.h"
#include "cli/command.h"
#include "cli/common.h"
#include "cli/files.h"
#include "cli/interrupt.h"
#include "cli/ratings.h"
#include "cli/report.h"
#include "cli/tunings.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

enum {
    NOT_GIVEN = -1,
    USUAL_TOP = 10
};

static struct {
    int64_t rank, iterations, seed, top, patience, group_size;
    double lambda, alpha, tolerance;
    bool plain_lambda, no_bias, implicit, hold_items;
    const char *test, *initial;
    int variant;
} given = {NOT_GIVEN, NOT_GIVEN, NOT_GIVEN, .lambda = NOT_GIVEN, .alpha = NOT_GIVEN, .tolerance = NOT_GIVEN};

_Static_assert(POLYAD_ALS_BASELINE == 1 && POLYAD_ALS_CG == 6, "--variant lists the variants in their order");

static const command_option als_options[] = {
    {"rank", "K", "factors of each user and item, or 0 for biases only; needed", .integer = &given.rank,
     .most = POLYAD_ALS_MAX_RANK},
    {"lambda", "L", "the penalty on factors and biases (0.15; 10 if plain)", .real = &given.lambda},
    {"plain-lambda", NULL, "do not weight it by each row's count of ratings", .flag = &given.plain_lambda},
    {"no-bias", NULL, "fit no mean and no biases", .flag = &given.no_bias},
    {"implicit", NULL, "ratings are counts or clicks; implies the last two", .flag = &given.implicit},
    {"alpha", "A", "the confidence in such a rating r is 1 + A |r| (1; less for large r)", .real = &given.alpha},
    {"test", "FILE", "judge the model by these held-out ratings", .text = &given.test},
    {"top", "N", "judge lists of N items too (10 with --implicit)", .integer = &given.top, .least = 1,
     .most = INT32_MAX},
    {"patience", "N", "stop after N iterations without a better test, and keep the best", .integer = &given.patience,
     .least = 1, .most = INT_MAX},
    {"iters", "N", "the most iterations (20)", .integer = &given.iterations, .most = INT64_MAX},
    {"tol", "T", "stop when the loss falls by a smaller share (1e-4)", .real = &given.tolerance},
    {"seed", "S", "of the random start (1)", .integer = &given.seed, .most = INT64_MAX},
    {"init", "MODEL.npz", "start from this model; ids that it lacks start at random", .text = &given.initial},
    {"hold-items", NULL, "keep its items and its loss, and fit only the users of FILE", .flag = &given.hold_items},
    {"variant", "auto|baseline|batched|registers|local|vector|cg", "how rows are solved (auto)",
     .choice = &given.variant},
    {"group-size", "N", "GPU threads for a row: 8, 16, 32, 64 or 128 (chosen)", .integer = &given.group_size,
     .least = 1, .most = INT_MAX},
    {0},
};

static polyad_status check_model_path(const als_run *run, const char *path)
{
    POLYAD_TRY(given.test ? check_output(run->context, path, given.test) : POLYAD_OK);
    return check_output(run->context, path, run->path);
}

static polyad_status write_model(const als_run *run, const char *path, const polyad_als_model *model)
{
    polyad_recommender recommender = run->result;
    recommender.model = *model;
    return path && is_first_rank(run->context) ? polyad_recommender_write(path, &recommender) : POLYAD_OK;
}

static polyad_status check_usage(const als_run *run)
{
    if (given.rank == NOT_GIVEN && !given.initial)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "--rank is missing");
    if (given.hold_items && !given.initial)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "--hold-items needs --init");
    if ((given.patience || given.top) && !given.test)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "--%s needs --test", given.top ? "top" : "patience");
    if (given.test && strcmp(given.test, "-") == 0 && strcmp(run->path, "-") == 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "only one file can be standard input");
    POLYAD_TRY(check_model_path(run, common.output));
    return check_model_path(run, common.checkpoint);
}

static polyad_status set_loss(als_run *run)
{
    polyad_als_loss *loss = &run->options.loss;
    if (given.hold_items)
        *loss = run->earlier.model.loss;
    loss->lambda = given.lambda == NOT_GIVEN ? loss->lambda : given.lambda;
    loss->alpha = given.alpha == NOT_GIVEN ? loss->alpha : given.alpha;
    loss->plain_lambda |= given.plain_lambda;
    loss->biases &= !given.no_bias;
    loss->implicit |= given.implicit;
    if (!loss->implicit && !run->file.ratings.values) {
        note("%s has no ratings, so each pair is implicit feedback of 1", input_name(run->path));
        loss->implicit = true;
    }
    if (given.alpha != NOT_GIVEN && !loss->implicit)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "--alpha needs --implicit");
    if (run->earlier.model.loss.implicit && !loss->implicit)
        warning("%s was fitted with --implicit, and this run is without it", given.initial);
    run->top = given.top || !loss->implicit ? given.top : USUAL_TOP;
    return POLYAD_OK;
}

static polyad_status read_earlier(als_run *run)
{
    POLYAD_TRY(polyad_recommender_read(given.initial, &run->earlier));
    if (given.rank != NOT_GIVEN && given.rank != run->earlier.model.rank)
        return polyad_fail(POLYAD_ERROR_INPUT, "%s has rank %" PRId64 ", but --rank is %" PRId64, given.initial,
                           run->earlier.model.rank, given.rank);
    given.rank = run->earlier.model.rank;
    return POLYAD_OK;
}

static int64_t count_missing(const polyad_labels *ids, const polyad_labels *among)
{
    int64_t missing = 0;
    for (int64_t row = 0; ids && row < polyad_labels_count(ids); row++) {
        const char *id = polyad_labels_text(ids, row);
        missing += polyad_labels_find(among, id, strlen(id)) < 0;
    }
    return missing;
}

static bool replaces_start(const char *path)
{
    return path && is_same_file(path, given.initial);
}

/* The new model has only the file's ids, which surprises those who pass just the latest ratings. */
static polyad_status check_dropped_ids(const als_run *run)
{
    const polyad_recommender *earlier = &run->earlier;
    int64_t users = count_missing(earlier->user_ids, run->file.user_ids);
    int64_t items = given.hold_items ? 0 : count_missing(earlier->item_ids, run->file.item_ids);
    bool drops_most = 2 * users > earlier->model.users || 2 * items > earlier->model.items;
    bool replaces = replaces_start(common.output) || replaces_start(common.checkpoint);
    if (drops_most && replaces)
        return polyad_fail(POLYAD_ERROR_INPUT,
                           "%s lacks most users or items of %s, which would be lost: pass all the ratings, or "
                           "another --%s",
                           input_name(run->path), given.initial,
                           replaces_start(common.output) ? "output" : "checkpoint");
    if ((users || items) && (replaces || !given.hold_items))
        warning("%s lacks %" PRId64 " user%s and %" PRId64 " item%s of %s, and so will the new model",
                input_name(run->path), users, plural(users), items, plural(items), given.initial);
    return POLYAD_OK;
}

static polyad_status make_start(als_run *run)
{
    POLYAD_TRY(check_dropped_ids(run));
    polyad_recommender earlier = run->earlier;
    if (given.hold_items && earlier.item_ids)
        POLYAD_TRY(keep_known_items(run->context, run->path, &earlier, &run->file));
    if (given.hold_items)
        earlier.model.users = 0;
    POLYAD_TRY(blame_file(polyad_recommender_start(&earlier, &run->file, &run->start), given.initial));
    run->options.initial = &run->start;
    polyad_recommender_free(&run->earlier);
    return POLYAD_OK;
}

/* Pairs without ratings are Netflix's probe set, unless they can be implicit feedback. */
static polyad_status read_test(als_run *run)
{
    bool is_probe = false;
    run->is_tested = is_first_rank(run->context);
    if (run->is_tested) {
        POLYAD_TRY(read_ratings(run->context, given.test, run->file.ratings.value_type, ALL_RATINGS, &run->test));
        POLYAD_TRY(polyad_ratings_file_align(&run->test, run->file.user_ids, run->file.item_ids));
        is_probe =
            !run->test.ratings.values && (!run->options.loss.implicit || strcmp(run->test.format, "netflix") == 0);
    }
    POLYAD_TRY(polyad_ranks_broadcast(run->context, 0, &is_probe, sizeof is_probe));
    if (!is_probe)
        return POLYAD_OK;
    POLYAD_TRY(blame_file(polyad_ratings_file_hold_out(run->context, &run->file, &run->test), given.test));
    note("%s has no ratings, so those of its pairs were taken out of %s", input_name(given.test),
         input_name(run->path));
    return POLYAD_OK;
}

static polyad_status read_inputs(als_run *run)
{
    double start = polyad_clock();
    POLYAD_TRY(given.initial ? read_earlier(run) : POLYAD_OK);
    POLYAD_TRY(read_ratings(run->context, run->path, (polyad_type)common.precision, PART_OF_RATINGS, &run->file));
    POLYAD_TRY(set_loss(run));
    POLYAD_TRY(given.initial ? make_start(run) : POLYAD_OK);
    POLYAD_TRY(given.test ? read_test(run) : POLYAD_OK);
    run->read_seconds = polyad_clock() - start;
    const polyad_ratings *ratings = &run->file.ratings;
    int64_t entries = ratings->entries;
    POLYAD_TRY(polyad_ranks_reduce(run->context, POLYAD_SUM, POLYAD_I64, &entries, 1));
    note("read %" PRId64 " rating%s of %" PRId64 " item%s by %" PRId64 " user%s", entries, plural(entries),
         ratings->items, plural(ratings->items), ratings->users, plural(ratings->users));
    return POLYAD_OK;
}

/* The solver has its own copy of the ratings by now. */
static void on_prepared(void *user)
{
    als_run *run = user;
    polyad_ratings_file_free(&run->file);
    catch_interrupts();
}

static polyad_status judge(als_run *run, const polyad_als_model *model)
{
    double start = polyad_clock();
    POLYAD_TRY(
        polyad_als_evaluate(run->context, model, &run->test.ratings, &run->result.rated, run->top, &run->accuracy));
    run->test_seconds += polyad_clock() - start;
    return POLYAD_OK;
}

static polyad_status on_checkpoint(void *user, const polyad_als_model *model)
{
    warn_of_lost_checkpoint(write_model(user, common.checkpoint, model));
    return POLYAD_OK;
}

static polyad_status on_score(void *user, const polyad_als_model *model, double *score)
{
    als_run *run = user;
    if (!run->is_tested)
        return POLYAD_OK;
    POLYAD_TRY(judge(run, model));
    *score = run->options.loss.implicit ? -run->accuracy.ndcg : run->accuracy.rmse;
    if (isnan(*score))
        return polyad_fail(POLYAD_ERROR_INPUT, "--patience has nothing to judge by: no test pair is known and above 0");
    return POLYAD_OK;
}

static bool on_progress(void *user, const polyad_als_progress *progress)
{
    (void)user;
    show_progress("iteration %" PRId64 ": loss %.8g", progress->iteration, progress->objective);
    return !was_interrupted();
}

static void set_options(als_run *run)
{
    polyad_als_options *options = &run->options;
    options->max_iterations = given.iterations == NOT_GIVEN ? options->max_iterations : given.iterations;
    options->tolerance = given.tolerance == NOT_GIVEN ? options->tolerance : given.tolerance;
    options->seed = given.seed == NOT_GIVEN ? options->seed : (uint64_t)given.seed;
    options->hold_items = given.hold_items;
    options->variant = (polyad_als_variant)given.variant;
    options->group_size = (int)given.group_size;
    options->patience = (int)given.patience;
    options->prepared = on_prepared;
    options->score = given.patience ? on_score : NULL;
    options->progress = on_progress;
    options->checkpoint = common.checkpoint ? on_checkpoint : NULL;
    options->checkpoint_seconds = common.checkpoint_seconds;
    options->user = run;
    use_als_tunings(options);
}

static polyad_status train(als_run *run)
{
    polyad_recommender *result = &run->result;
    const polyad_ratings ratings = run->file.ratings; /* on_prepared clears the file's */
    result->user_ids = run->file.user_ids;
    result->item_ids = run->file.item_ids;
    run->file.user_ids = run->file.item_ids = NULL;
    double start = polyad_clock();
    if (common.output || common.checkpoint || (given.test && run->top))
        POLYAD_TRY(polyad_rated_collect(run->context, &ratings, &result->rated));
    double gather_seconds = polyad_clock() - start;
    POLYAD_TRY(polyad_als_model_allocate(&result->model, ratings.users, ratings.items, given.rank,
                                         (polyad_type)common.precision));
    set_options(run);
    polyad_status status = polyad_als(run->context, &ratings, &run->options, &result->model, &run->report);
    clear_progress();
    run->report.prepare_seconds += gather_seconds;
    return blame_file(status, run->path);
}

static polyad_status fit(als_run *run)
{
    POLYAD_TRY(check_usage(run));
    polyad_als_options_init(&run->options);
    POLYAD_TRY(read_inputs(run));
    POLYAD_TRY(train(run));
    double start = polyad_clock();
    POLYAD_TRY(write_model(run, common.output, &run->result.model));
    POLYAD_TRY(write_model(run, common.checkpoint, &run->result.model));
    run->write_seconds = polyad_clock() - start;
    POLYAD_TRY(run->is_tested ? judge(run, &run->result.model) : POLYAD_OK);
    return is_first_rank(run->context) ? print_als_report(run) : POLYAD_OK;
}

static polyad_status run_als(polyad_context *context, char *const *operands)
{
    als_run run = {.context = context, .path = operands[0]};
    polyad_status status = fit(&run);
    polyad_ratings_file_free(&run.file);
    polyad_ratings_file_free(&run.test);
    polyad_recommender_free(&run.earlier);
    polyad_recommender_free(&run.result);
    polyad_als_model_free(&run.start);
    return status;
}

const command als_command = {
    .name = "als",
    .summary = "fit a recommender to ratings",
    .operands = {"FILE"},
    .description = "Fits factors and biases of users and items by alternating least squares. FILE has a user,\n"
                   "an item and a rating on each line, as MovieLens and spreadsheets write them, or Netflix's\n"
                   "blocks, or a matrix; it may be gzipped, or - for standard input. Ids are any text. Two\n"
                   "columns mean implicit feedback. polyad predict and polyad recommend use the model.\n"
                   "--columns USER,ITEM,RATING says where they are in a table with other names or order.\n",
    .examples = "  polyad als ratings.csv --rank 10 --output model.npz\n"
                "  polyad als train.csv --rank 32 --test test.csv --patience 3\n"
                "  polyad als plays.tsv --rank 64 --implicit --alpha 10 --output model.npz\n"
                "  polyad als updated.csv --init model.npz --iters 3 --output model.npz\n",
    .on_every_rank = true,
    .precision = POLYAD_F32,
    .options = {als_options, checkpoint_options, reading_options, solver_options, device_options, json_options,
                general_options},
    .run = run_als,
};
