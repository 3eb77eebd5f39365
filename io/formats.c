/* The table of formats, and the calls that choose from it. */
#include "io/formats.h"

#include "io/places.h"

#include <sys/mman.h>

/* The first that recognises an input reads it. The last takes whatever is left. */
static const polyad_format *const formats[] = {
    &polyad_npy_format,
    &polyad_market_format,
    &polyad_foreign_format,
    &polyad_frostt_format,
};

void polyad_read_options_init(polyad_read_options *options)
{
    *options = (polyad_read_options){.index_base = -1};
}

static polyad_status read_input(const polyad_read_request *request, polyad_tensor_file *file)
{
    size_t f = 0;
    while (f + 1 < sizeof formats / sizeof(polyad_format *) && !formats[f]->recognises(request->input))
        f++;
    file->format = formats[f]->name;
    POLYAD_TRY(formats[f]->read(request, file));
    if (request->options.absent_is_missing && file->tensor.storage == POLYAD_SPARSE)
        file->tensor.storage = POLYAD_OBSERVED;
    return request->model && !file->lines ? polyad_turn_into_places(request, file) : POLYAD_OK;
}

static polyad_status read_path(polyad_context *context, const char *path, const polyad_read_options *options,
                               const polyad_cp_model *model, polyad_tensor_file *file)
{
    if (file)
        *file = (polyad_tensor_file){0};
    if (!context || !path || !file)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "reading needs a context, a path and a file to fill in");
    polyad_input input;
    polyad_read_request request = {.context = context, .input = &input, .model = model};
    polyad_read_options_init(&request.options);
    if (options)
        request.options = *options;
    if (request.options.index_base < -1 || request.options.index_base > 1)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the index base is %d, not 0, 1 or -1", request.options.index_base);
    request.options.absent_is_missing |= model != NULL; /* a place's value is ignored, so it may be NaN */

    polyad_status status = polyad_input_open(&input, path);
    if (status == POLYAD_OK)
        status = read_input(&request, file);
    polyad_input_close(&input);
    if (status != POLYAD_OK) {
        polyad_tensor_file_free(file);
        *file = (polyad_tensor_file){0};
    }
    return status;
}

polyad_status polyad_tensor_read(polyad_context *context, const char *path, const polyad_read_options *options,
                                 polyad_tensor_file *file)
{
    return read_path(context, path, options, NULL, file);
}

polyad_status polyad_places_read(polyad_context *context, const char *path, const polyad_read_options *options,
                                 const polyad_cp_model *model, polyad_tensor_file *file)
{
    if (model && model->order >= 2 && model->order <= POLYAD_MAX_ORDER)
        return read_path(context, path, options, model, file);
    if (file)
        *file = (polyad_tensor_file){0};
    return polyad_fail(POLYAD_ERROR_ARGUMENT, "reading places needs a model of order 2 to %d", POLYAD_MAX_ORDER);
}

void polyad_tensor_file_free(polyad_tensor_file *file)
{
    if (!file)
        return;
    polyad_free(file->memory);
    polyad_free(file->lines);
    if (file->mapping)
        munmap(file->mapping, (size_t)file->mapped_bytes);
    file->mapping = NULL;
    file->memory = NULL;
    file->lines = NULL;
    file->tensor.values = NULL;
    for (int n = 0; n < POLYAD_MAX_ORDER; n++)
        file->tensor.indices[n] = NULL;
}
