/* From a file to arrays, or to another file. The times include starting the workers. */
#include "bench/call/call.h"

static void print_reading(double seconds, const void *values, polyad_type type, int64_t count)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += type == POLYAD_F32 ? ((const float *)values)[i] : ((const double *)values)[i];
    printf("{\"sum\": %.17g, \"seconds\": {\"read\": %g}}\n", sum, seconds);
}

void call_read_tensor(polyad_context *context, char **words)
{
    double began = polyad_clock();
    polyad_tensor_file file;
    require(polyad_tensor_read(context, words[0], NULL, &file));
    print_reading(polyad_clock() - began, file.tensor.values, file.tensor.value_type, file.tensor.entries);
    polyad_tensor_file_free(&file);
}

void call_read_ratings(polyad_context *context, char **words)
{
    double began = polyad_clock();
    polyad_ratings_file file;
    require(polyad_ratings_read(context, words[0], NULL, &file));
    print_reading(polyad_clock() - began, file.ratings.values, file.ratings.value_type, file.ratings.entries);
    polyad_ratings_file_free(&file);
}

void call_convert(polyad_context *context, char **words)
{
    polyad_write_options options;
    polyad_write_options_init(&options);
    options.format = word_after(words, "--to", NULL);
    double began = polyad_clock();
    polyad_tensor_file file;
    require(polyad_tensor_read(context, words[0], NULL, &file));
    require(polyad_tensor_write(context, words[1], &file.tensor, &options, NULL));
    printf("{\"seconds\": %g}\n", polyad_clock() - began);
    polyad_tensor_file_free(&file);
}
