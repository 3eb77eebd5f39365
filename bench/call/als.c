#include "bench/call/call.h"

static polyad_als_options options_in(char **words)
{
    polyad_als_options options;
    polyad_als_options_init(&options);
    options.max_iterations = (int64_t)number_after(words, "--iters", (double)options.max_iterations);
    options.tolerance = number_after(words, "--tol", options.tolerance);
    options.loss.implicit = has_word(words, "--implicit");
    options.loss.biases = !has_word(words, "--no-bias");
    options.loss.plain_lambda = has_word(words, "--plain-lambda");
    options.loss.lambda = number_after(words, "--lambda", options.loss.lambda);
    options.loss.alpha = number_after(words, "--alpha", options.loss.alpha);
    return options;
}

void call_als(polyad_context *context, char **words)
{
    polyad_ratings_read_options reading;
    polyad_ratings_read_options_init(&reading);
    reading.value_type = precision_in(words, POLYAD_F32);
    polyad_ratings_file file;
    require(polyad_ratings_read(context, words[0], &reading, &file));
    polyad_als_model model;
    require(polyad_als_model_allocate(&model, file.ratings.users, file.ratings.items,
                                      (int64_t)number_after(words, "--rank", 1), reading.value_type));
    polyad_als_options options = options_in(words);
    polyad_als_report report;
    require(polyad_als(context, &file.ratings, &options, &model, &report));
    printf("{\"objective\": %.17g, \"seconds\": {\"fastest_iteration\": %g}}\n", report.objective,
           report.fastest_iteration_seconds);
    polyad_als_model_free(&model);
    polyad_ratings_file_free(&file);
}
