#include "cli/als_run.h"
#include "cli/common.h"
#include "cli/report.h"

#include <inttypes.h>

static const char *ending(const als_run *run)
{
    if (run->report.interrupted)
        return "interrupted: this is the model so far";
    if (run->report.stopped_early)
        return "the test no longer improved";
    if (run->report.converged || run->options.hold_items)
        return "converged";
    return run->options.tolerance > 0 && run->options.max_iterations > 0 ? "the limit, which --iters raises"
                                                                         : "as asked";
}

static void print_accuracy(const als_run *run)
{
    const polyad_als_accuracy *accuracy = &run->accuracy;
    printf(LABEL "%.8f over %" PRId64 " pair%s", "test RMSE", accuracy->rmse, accuracy->pairs, plural(accuracy->pairs));
    if (accuracy->unseen && accuracy->unseen < accuracy->pairs)
        printf("; %.8f without the %" PRId64 " unseen", accuracy->rmse_known, accuracy->unseen);
    puts(accuracy->unseen == accuracy->pairs ? ", all unseen" : "");
    if (!accuracy->ranked_users)
        return;
    printf(LABEL "%.6f at %" PRId64 ", over %" PRId64 " user%s\n", "precision", accuracy->precision, run->top,
           accuracy->ranked_users, plural(accuracy->ranked_users));
    printf(LABEL "%.6f at %" PRId64 "\n", "NDCG", accuracy->ndcg, run->top);
}

static void print_model(const als_run *run)
{
    const polyad_als_model *model = &run->result.model;
    const polyad_als_loss *loss = &model->loss;
    printf(LABEL "%" PRId64 " of %" PRId64 " item%s by %" PRId64 " user%s", "ratings", run->report.entries,
           model->items, plural(model->items), model->users, plural(model->users));
    if (run->report.repeats)
        printf("; %" PRId64 " repeat%s, %s", run->report.repeats, plural(run->report.repeats),
               loss->implicit ? "summed" : "of which the last stands");
    printf("\n" LABEL "%" PRId64 ", %s lambda %g, ", "rank", model->rank, loss->plain_lambda ? "plain" : "weighted",
           loss->lambda);
    if (loss->scale != 1)
        printf("scale %g, ", loss->scale);
    if (loss->implicit)
        printf("implicit with alpha %g\n", loss->alpha);
    else if (loss->biases)
        printf("biases around the mean %.8g\n", model->mean);
    else
        puts("no biases");
}

static phases phases_of(const als_run *run)
{
    return (phases){run->read_seconds, run->report.prepare_seconds, run->report.solve_seconds, run->write_seconds};
}

static void print_effort(const als_run *run)
{
    const polyad_als_report *report = &run->report;
    print_placement(run->context, &report->placement, run->result.model.type);
    print_ranks(run->context);
    printf(LABEL "%s", "variant", polyad_als_variant_name(report->variant));
    if (report->group_size)
        printf(", in groups of %d", report->group_size);
    putchar('\n');
    print_phases(phases_of(run));
    printf(LABEL "%.3f: Gram %.3f, right-hand side %.3f, solve %.3f\n", "  iterating", report->iterate_seconds,
           report->gram_seconds, report->right_side_seconds, report->row_solve_seconds);
}

static void print_text(const als_run *run)
{
    const polyad_als_report *report = &run->report;
    printf(LABEL "%.8f\n", "train RMSE", report->train_rmse);
    if (run->is_tested)
        print_accuracy(run);
    printf(LABEL "%.10g\n", "loss", report->objective);
    printf(LABEL "%" PRId64 ", %s", "iterations", report->iterations, ending(run));
    if (report->kept_iteration != report->iterations)
        printf("; the model is that of number %" PRId64, report->kept_iteration);
    putchar('\n');
    print_model(run);
    print_effort(run);
    printf(LABEL "%s\n", "model", common.output ? common.output : "not written; --output FILE.npz keeps it");
}

static json_t *model_json(const als_run *run)
{
    const polyad_als_model *model = &run->result.model;
    /* clang-format off */
    return json_pack("{so ss sI sI sI sI sI sf sb sb sb sf sf sf sI}",
                     "file", json_path(run->path),
                     "format", run->file.format,
                     "users", (json_int_t)model->users,
                     "items", (json_int_t)model->items,
                     "entries", (json_int_t)run->report.entries,
                     "repeats", (json_int_t)run->report.repeats,
                     "rank", (json_int_t)model->rank,
                     "lambda", model->loss.lambda,
                     "plain_lambda", model->loss.plain_lambda,
                     "biases", model->loss.biases,
                     "implicit", model->loss.implicit,
                     "alpha", model->loss.alpha,
                     "scale", model->loss.scale,
                     "mean", model->mean,
                     "seed", (json_int_t)run->options.seed);
    /* clang-format on */
}

static json_t *accuracy_json(const als_run *run)
{
    const polyad_als_accuracy *accuracy = &run->accuracy;
    if (!run->is_tested)
        return json_object();
    /* clang-format off */
    json_t *errors = json_pack("{sI sI so so}",
                               "test_pairs", (json_int_t)accuracy->pairs,
                               "test_unseen", (json_int_t)accuracy->unseen,
                               "test_rmse", json_finite(accuracy->rmse),
                               "test_rmse_known", json_finite(accuracy->rmse_known));
    if (!run->top)
        return errors;
    return join_json(errors, json_pack("{sI sI so so}",
                                       "top", (json_int_t)run->top,
                                       "test_users", (json_int_t)accuracy->ranked_users,
                                       "test_precision", json_finite(accuracy->precision),
                                       "test_ndcg", json_finite(accuracy->ndcg)));
    /* clang-format on */
}

static json_t *effort_json(const als_run *run)
{
    const polyad_als_report *report = &run->report;
    /* clang-format off */
    json_t *outcome = json_pack("{so so sI sI sb sb sb ss si}",
                                "train_rmse", json_finite(report->train_rmse),
                                "objective", json_finite(report->objective),
                                "iterations", (json_int_t)report->iterations,
                                "kept_iteration", (json_int_t)report->kept_iteration,
                                "converged", report->converged,
                                "stopped_early", report->stopped_early,
                                "interrupted", report->interrupted,
                                "variant", polyad_als_variant_name(report->variant),
                                "group_size", report->group_size);
    json_t *seconds = json_pack("{sf sf sf sf sf sf sf}",
                                "test", run->test_seconds,
                                "iterate", report->iterate_seconds,
                                "to_first_iteration", report->first_iteration_seconds,
                                "fastest_iteration", report->fastest_iteration_seconds,
                                "gram", report->gram_seconds,
                                "right_side", report->right_side_seconds,
                                "row_solve", report->row_solve_seconds);
    /* clang-format on */
    json_t *placement = placement_json(run->context, &report->placement, run->result.model.type);
    return join_json(join_json(outcome, placement), seconds_json(phases_of(run), seconds));
}

polyad_status print_als_report(const als_run *run)
{
    if (run->is_tested && 2 * run->accuracy.unseen > run->accuracy.pairs)
        warning("most test pairs have an unseen user or item: are the ids spelled as in the training file?");
    if (!run->result.model.loss.implicit && run->report.repeats > run->report.entries)
        warning("most lines repeat a pair, and only its last rating counts: events need --implicit, and a tensor of "
                "more modes polyad cp");
    const polyad_als_loss *loss = &run->result.model.loss;
    if (loss->biases && loss->lambda > 0 && run->report.objective == 0 && run->report.entries > 1)
        warning("all ratings are equal, and so are all scores: clicks and purchases need --implicit");
    if (common.json)
        return print_json(join_json(model_json(run), accuracy_json(run)), effort_json(run));
    print_text(run);
    return POLYAD_OK;
}
