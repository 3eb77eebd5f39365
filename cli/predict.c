#include "cli/command.h"
#include "cli/common.h"
#include "cli/ratings.h"
#include "cli/report.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

static polyad_status print_values(const polyad_tensor_file *places, const double *values)
{
    const char *line = places->lines;
    for (int64_t e = 0; e < places->tensor.entries && !ferror_unlocked(stdout); e++, line += strlen(line) + 1) {
        fputs_unlocked(line, stdout);
        putchar_unlocked(places->separator);
        put_number(stdout, values[e], DBL_DECIMAL_DIG);
        putchar_unlocked('\n');
    }
    return flush_results();
}

static polyad_status predict_places(polyad_context *context, const polyad_cp_model *model,
                                    const polyad_tensor_file *places)
{
    int64_t count = places->tensor.entries;
    note("read %" PRId64 " place%s, %d-based", count, plural(count), places->tensor.index_base);
    double *values;
    POLYAD_TRY(polyad_allocate(&values, count, sizeof *values, "the predictions"));
    polyad_status status = polyad_cp_predict(context, model, &places->tensor, values);
    if (status == POLYAD_OK)
        status = print_values(places, values);
    polyad_free(values);
    return status;
}

static polyad_status run(polyad_context *context, char *const *operands)
{
    if (polyad_is_recommender_file(operands[0]))
        return predict_ratings(context, operands[0], operands[1]);
    polyad_tensor_file stored, places;
    POLYAD_TRY(polyad_model_file_read(operands[0], &stored));
    /* A few places from 0-based data need not include an index 0. */
    polyad_read_options options = read_options();
    if (options.index_base < 0 && stored.tensor.index_base == 0)
        options.index_base = 0;
    options.labels = stored.labels;
    polyad_status status = polyad_places_read(context, operands[1], &options, stored.model, &places);
    warn_of_doubt(operands[1], places.doubt);
    if (status == POLYAD_OK)
        status = predict_places(context, stored.model, &places);
    polyad_tensor_file_free(&places);
    polyad_tensor_file_free(&stored);
    return status;
}

const command predict_command = {
    .name = "predict",
    .summary = "print a model's values at listed places",
    .operands = {"MODEL.npz", "PLACES"},
    .description = "Prints each line of PLACES with the model's value after it. A line holds one index for\n"
                   "each mode, and may end with a value, as in a held-out .tns file. Indices count from 0\n"
                   "if any is 0, or if the model's data did. PLACES may be gzipped, or - for standard input.\n"
                   "If it is a dense tensor, its missing values are the places. A model with labels takes\n"
                   "those in place of indices, and the lines come out as CSV.\n\n"
                   "With a model from polyad als, a line holds a user and an item, as in a ratings file. A\n"
                   "pair with an id that the model lacks gets the mean and any known bias, and \"unseen\".\n",
    .examples = "  polyad predict model.npz held-out.tns\n"
                "  polyad predict model.npz with-holes.npy\n"
                "  polyad predict recommender.npz pairs.csv\n"
                "  echo 2 7 1 | polyad predict model.npz -\n",
    .options = {reading_options, general_options},
    .run = run,
};
