/* Writing by the table of formats: choosing one, refusing what it would lose, and storing the values as it needs. */
#include "io/cells.h"
#include "io/formats.h"

#include <inttypes.h>
#include <string.h>

void polyad_write_options_init(polyad_write_options *options)
{
    *options = (polyad_write_options){0};
}

/* 2: it holds the content as it is stored; 1: after storing it otherwise; 0: not at all. */
static int suitability(const polyad_format *format, const polyad_write_request *request)
{
    if (request->model)
        return format->write_model ? 2 : 0;
    if (format->only_matrices && request->tensor->order != 2)
        return 0;
    if (polyad_is_dense(request->tensor) ? format->write_dense : format->write_sparse)
        return 2;
    return format->write_dense || format->write_sparse;
}

static bool has_any(const char *path, const char *endings)
{
    return endings && polyad_has_ending(path, endings);
}

/* Stores NULL if the path has no known ending. */
static polyad_status choose_format(const polyad_write_request *request, const polyad_format **format)
{
    if (request->options.format)
        return polyad_find_format(request->options.format, format);
    *format = NULL;
    for (const polyad_format *const *f = polyad_formats; *f; f++) {
        const char *endings = request->model && (*f)->model_endings ? (*f)->model_endings : (*f)->endings;
        if (has_any(request->path, endings) && (!*format || suitability(*f, request) > suitability(*format, request)))
            *format = *f;
    }
    return POLYAD_OK;
}

static bool names_another_format(const char *path)
{
    static const char further_endings[] = ".tsv .html .json .dot"; /* of what is only read, and of traces */
    bool found = path[polyad_unpacked_length(path)] || polyad_has_ending(path, further_endings);
    for (const polyad_format *const *f = polyad_formats; *f && !found; f++)
        found = *f != &polyad_npz_format && (has_any(path, (*f)->endings) || has_any(path, (*f)->model_endings));
    return found;
}

polyad_status polyad_check_npz_path(const char *path)
{
    POLYAD_TRY(polyad_check_writable(path));
    if (names_another_format(path))
        return polyad_fail(POLYAD_ERROR_ARGUMENT,
                           "%s would be a NumPy archive under another format's name: end it in .npz. polyad convert "
                           "turns a model into other formats",
                           path);
    return POLYAD_OK;
}

static polyad_status check_format(const polyad_format *format, const polyad_write_request *request)
{
    const char *path = request->path;
    if (format->only_matrices && request->tensor && request->tensor->order != 2)
        return polyad_fail(POLYAD_ERROR_INPUT,
                           "cannot write %s: the format %s holds a matrix, but the tensor has %d modes", path,
                           format->name, request->tensor->order);
    if (request->model && !format->write_model)
        return polyad_fail(
            POLYAD_ERROR_INPUT,
            "cannot write %s: a model's factors would be lost; end the name in .npz, .csv, .ktensor or mode1.mat",
            path);
    bool asks_for_gzip = !request->options.format && path[polyad_unpacked_length(path)];
    if (format->needs_a_path && (strcmp(path, "-") == 0 || asks_for_gzip))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the format %s is written only to a plain file, without gzip",
                           format->name);
    if (request->options.labels && !(request->model ? format->keeps_model_labels : format->keeps_tensor_labels) &&
        !request->options.allow_loss)
        return polyad_fail(
            POLYAD_ERROR_INPUT,
            "cannot write %s: the labels would be lost. A .csv file keeps them, and --lossy leaves them out", path);
    return POLYAD_OK;
}

static polyad_status check_labels(const polyad_tensor_labels *labels, int order, const int64_t *shape)
{
    for (int n = 0; labels && n < order; n++)
        if (labels->modes[n] && polyad_labels_count(labels->modes[n]) != shape[n])
            return polyad_fail(POLYAD_ERROR_ARGUMENT, "mode %d has size %" PRId64 ", but %" PRId64 " labels", n + 1,
                               shape[n], polyad_labels_count(labels->modes[n]));
    return POLYAD_OK;
}

static polyad_status begin(polyad_write_request *request, const polyad_write_options *options,
                           const polyad_format **format, const char **name)
{
    polyad_write_options_init(&request->options);
    if (options)
        request->options = *options;
    POLYAD_TRY(choose_format(request, format));
    if (!*format) {
        polyad_fail(POLYAD_ERROR_ARGUMENT, "the name %s tells no format: end it in %s, or give --to", request->path,
                    request->model ? ".npz, .csv, .ktensor or mode1.mat"
                                   : ".tns, .npy, .npz, .mtx, .csv, .mat or .bin");
        return POLYAD_ERROR_ARGUMENT;
    }
    if (name)
        *name = (*format)->name;
    return check_format(*format, request);
}

/* Writes a copy that is sparse if the tensor is dense, and dense if it is sparse. */
static polyad_status write_copy(polyad_writer *writer, polyad_write_request request)
{
    polyad_tensor_file copy = {0};
    polyad_tensor_init(&copy.tensor);
    bool was_dense = polyad_is_dense(request.tensor);
    polyad_status status = was_dense ? polyad_cells_to_entries(request.tensor, request.options.absent_is_missing, &copy)
                                     : polyad_entries_to_cells(request.tensor, 1, &copy);
    request.tensor = &copy.tensor;
    if (status == POLYAD_OK)
        status = writer(&request);
    else
        polyad_fail(status, "cannot write %s: %s", request.path, polyad_error_message());
    polyad_tensor_file_free(&copy);
    return status;
}

polyad_status polyad_tensor_write(polyad_context *context, const char *path, const polyad_tensor *tensor,
                                  const polyad_write_options *options, const char **format)
{
    if (!context || !path || !tensor)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "writing needs a context, a path and a tensor");
    polyad_tensor_summary summary;
    polyad_write_request request = {.context = context, .path = path, .tensor = tensor, .summary = &summary};
    const polyad_format *chosen;
    POLYAD_TRY(begin(&request, options, &chosen, format));
    POLYAD_TRY(polyad_tensor_summarize(context, tensor, &summary));
    POLYAD_TRY(check_labels(request.options.labels, tensor->order, tensor->shape));
    polyad_writer *writer = polyad_is_dense(tensor) ? chosen->write_dense : chosen->write_sparse;
    if (writer)
        return writer(&request);
    writer = polyad_is_dense(tensor) ? chosen->write_sparse : chosen->write_dense;
    if (!writer)
        return polyad_fail(POLYAD_ERROR_INPUT, "cannot write %s: tensors are not written in the format %s", path,
                           chosen->name);
    if (polyad_is_dense(tensor) && summary.missing && !request.options.absent_is_missing)
        return polyad_fail(POLYAD_ERROR_INPUT,
                           "cannot write %s: %" PRId64 " missing value%s would become 0. With --absent missing, the "
                           "file lists every other value, and must be read with that option too",
                           path, summary.missing, summary.missing == 1 ? "" : "s");
    return write_copy(writer, request);
}

static bool is_whole(const polyad_cp_model *model)
{
    bool whole = model->order >= 2 && model->order <= POLYAD_MAX_ORDER && model->rank >= 1 &&
                 model->rank <= POLYAD_MAX_RANK && (model->type == POLYAD_F64 || model->type == POLYAD_F32);
    for (int n = 0; whole && n < model->order; n++)
        whole = model->factors[n] && model->shape[n] >= 1 && model->shape[n] <= POLYAD_MAX_MODE_SIZE;
    return whole;
}

polyad_status polyad_cp_model_export(const char *path, const polyad_cp_model *model,
                                     const polyad_write_options *options, const char **format)
{
    if (!path || !model || !is_whole(model))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "writing needs a path, and a model with a shape, rank and factors");
    polyad_cp_model weighted = *model;
    polyad_write_request request = {.path = path, .model = &weighted};
    const polyad_format *chosen;
    POLYAD_TRY(begin(&request, options, &chosen, format));
    POLYAD_TRY(check_labels(request.options.labels, model->order, model->shape));
    POLYAD_TRY(polyad_allocate(&weighted.weights, model->rank, sizeof(double), "the weights"));
    for (int64_t r = 0; r < model->rank; r++)
        weighted.weights[r] = model->weights ? model->weights[r] : 1;
    polyad_status status = chosen->write_model(&request);
    polyad_free(weighted.weights);
    return status;
}

polyad_status polyad_cp_model_write(const char *path, const polyad_cp_model *model, const polyad_model_origin *origin)
{
    polyad_write_options options = {.format = polyad_npz_format.name, .zero_based = origin && origin->zero_based};
    return polyad_cp_model_export(path, model, &options, NULL);
}
