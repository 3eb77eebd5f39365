/* cp_call FILE RANK THREADS: times ten iterations of polyad_cp on a host's worst arrays, 64-bit and shuffled. */
#include "bench/require.h"

/* A stride that shares no factor with the count visits every entry once, in no useful order. */
static int64_t shuffled(int64_t entry, int64_t entries)
{
    const int64_t prime = 2147483647;
    return (int64_t)((__int128)entry * prime % entries);
}

static polyad_tensor shuffle(const polyad_tensor *read)
{
    polyad_tensor tensor = *read;
    tensor.index_type = POLYAD_I64;
    for (int mode = 0; mode < read->order; mode++) {
        int64_t *indices = NULL;
        require(polyad_allocate(&indices, read->entries, sizeof *indices, "indices"));
        for (int64_t entry = 0; entry < read->entries; entry++)
            indices[entry] = ((const int32_t *)read->indices[mode])[shuffled(entry, read->entries)];
        tensor.indices[mode] = indices;
    }
    double *values = NULL;
    require(polyad_allocate(&values, read->entries, sizeof *values, "values"));
    /* Thirds, so that they cannot be stored in 32 bits as counts can. */
    for (int64_t entry = 0; entry < read->entries; entry++)
        values[entry] = ((const double *)read->values)[shuffled(entry, read->entries)] / 3;
    tensor.values = values;
    return tensor;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: cp_call FILE RANK THREADS\n", stderr);
        return 2;
    }
    polyad_context_options workers;
    polyad_context_options_init(&workers);
    workers.threads = (int)strtol(argv[3], NULL, 10);
    polyad_context *context = NULL;
    require(polyad_context_create(&workers, &context));
    polyad_tensor_file file;
    require(polyad_tensor_read(context, argv[1], NULL, &file));
    polyad_tensor tensor = shuffle(&file.tensor);
    polyad_tensor_file_free(&file);

    polyad_cp_model model;
    require(polyad_cp_model_allocate(&model, tensor.order, tensor.shape, strtol(argv[2], NULL, 10), POLYAD_F64));
    polyad_cp_options options;
    polyad_cp_options_init(&options);
    options.max_iterations = 10;
    options.tolerance = 0;
    options.accelerate = false;
    polyad_cp_report report;
    require(polyad_cp(context, &tensor, &options, &model, &report));
    printf("{\"fit\": %.17g, \"seconds\": {\"prepare\": %g, \"iterate\": %g}}\n", report.fit, report.prepare_seconds,
           report.iterate_seconds);

    polyad_cp_model_free(&model);
    for (int mode = 0; mode < tensor.order; mode++)
        polyad_free((void *)tensor.indices[mode]);
    polyad_free((void *)tensor.values);
    polyad_context_destroy(context);
    return 0;
}
