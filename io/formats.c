/* The table of formats, and the calls that read by it. */
#include "io/formats.h"

#include "io/cells.h"
#include "io/factors.h"
#include "io/places.h"
#include "io/scan.h"
#include "io/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

/* The first that recognises an input reads it. Of those with a path's ending, the first that suits writes it. */
const polyad_format *const polyad_formats[] = {
    &polyad_npy_format,     &polyad_npz_format,     &polyad_matlab_format,
    &polyad_genten_format,  &polyad_market_format,  &polyad_toolbox_format,
    &polyad_foreign_format, &polyad_bin_format,     &polyad_splatt_format,
    &polyad_blco_format,    &polyad_planc_format,   &polyad_factors_format,
    &polyad_frostt_format,  &polyad_table_format,   &polyad_coordinates_format,
    &polyad_csv_format,     &polyad_ratings_format, NULL,
};

polyad_status polyad_find_format(const char *name, const polyad_format **format)
{
    char names[256] = "";
    size_t length = 0;
    for (const polyad_format *const *f = polyad_formats; (*format = *f); f++) {
        if (!(*f)->name)
            continue;
        if (strcmp((*f)->name, name) == 0)
            return POLYAD_OK;
        length += (size_t)snprintf(names + length, sizeof names - length, "%s%s", length ? ", " : "", (*f)->name);
    }
    return polyad_fail(POLYAD_ERROR_ARGUMENT, "'%s' is not a format; these are: %s", name, names);
}

void polyad_read_options_init(polyad_read_options *options)
{
    *options = (polyad_read_options){.index_base = -1};
}

polyad_status polyad_blame_input(const polyad_read_request *request, polyad_status status)
{
    return status == POLYAD_OK ? status : polyad_fail(status, "%s: %s", request->input->name, polyad_error_message());
}

polyad_status polyad_take_given_shape(const polyad_read_request *request, polyad_tensor *tensor)
{
    int order = 0;
    while (order <= POLYAD_MAX_ORDER && request->options.shape[order])
        order++;
    if (polyad_set_shape(tensor, order, request->options.shape) != POLYAD_OK)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the shape given: %s", polyad_error_message());
    return POLYAD_OK;
}

polyad_status polyad_check_entry_values(const polyad_read_request *request, const polyad_tensor *sparse,
                                        int64_t earlier)
{
    for (int64_t e = 0; e < sparse->entries && request->purpose != POLYAD_FOR_ROWS; e++) {
        double value = polyad_value_at(sparse, e);
        if (isinf(value) || (isnan(value) && !request->options.absent_is_missing))
            return polyad_fail(POLYAD_ERROR_INPUT, "entry %" PRId64 " is %s", earlier + e + 1,
                               isinf(value) ? "infinite, expected a finite number"
                                            : "NaN, expected a finite number. Missing values need --absent missing");
    }
    return POLYAD_OK;
}

polyad_status polyad_make_model(polyad_tensor_file *file, const polyad_cp_model *outline)
{
    POLYAD_TRY(polyad_set_shape(&file->tensor, outline->order, outline->shape));
    if (outline->rank < 1 || outline->rank > POLYAD_MAX_RANK)
        return polyad_fail(POLYAD_ERROR_INPUT, "its rank is %" PRId64 ", expected 1 to the limit of %d", outline->rank,
                           POLYAD_MAX_RANK);
    POLYAD_TRY(polyad_allocate(&file->model, 1, sizeof *file->model, "a model"));
    POLYAD_TRY(polyad_cp_model_allocate(file->model, outline->order, outline->shape, outline->rank, outline->type));
    for (int64_t r = 0; r < outline->rank; r++)
        file->model->weights[r] = 1;
    return POLYAD_OK;
}

/* The name decides, since a mistake in a first line should not make it another format; or else that line does. */
static bool is_frostt(const polyad_read_request *request)
{
    const polyad_input *input = request->input;
    if (request->options.labels)
        return false;
    if (polyad_has_ending(input->name, polyad_frostt_format.endings))
        return true;
    const char *field = polyad_text_first_field(input, '#');
    int fields = polyad_count_fields(field, NULL);
    bool may_be_places = request->model && fields <= request->model->order + 1;
    if (request->purpose == POLYAD_FOR_ROWS || (polyad_has_ending(input->name, ".csv .tsv") && !may_be_places))
        return false;
    int64_t index;
    for (int i = 0; i < fields - (fields > 1); i++) {
        if (!(field = polyad_scan_whole(field, &index)))
            return false;
        field = polyad_skip_blanks(field);
    }
    return true;
}

static polyad_status choose_format(const polyad_read_request *request, const polyad_format **format)
{
    if (request->options.format)
        return polyad_find_format(request->options.format, format);
    for (const polyad_format *const *f = polyad_formats; (*format = *f); f++)
        if ((*f)->recognises && (*f)->recognises(request->input))
            return POLYAD_OK;
    /* What is left is text without a keyword. */
    if (polyad_is_factor_file(request))
        *format = &polyad_factors_format;
    else if (!request->model && request->purpose != POLYAD_FOR_ROWS && polyad_looks_like_ratings(request))
        *format = &polyad_ratings_format;
    else
        *format = is_frostt(request) ? &polyad_frostt_format : &polyad_csv_format;
    return POLYAD_OK;
}

polyad_status polyad_refuse_as_model(const polyad_read_request *request, const char *found)
{
    return polyad_fail(POLYAD_ERROR_INPUT,
                       "%s is not a model (it looks like %s); expected a NumPy .npz archive, a ktensor, SPLATT's or "
                       "PLANC's text factors, or polyad's CSV",
                       request->input->name, found ? found : "binary data");
}

static void free_model(polyad_tensor_file *file)
{
    if (file->model)
        polyad_cp_model_free(file->model);
    polyad_free(file->model);
    file->model = NULL;
}

/* A model stands for a dense tensor, but no tensor stands for a model. */
static polyad_status suit_purpose(const polyad_read_request *request, polyad_tensor_file *file)
{
    if (request->purpose == POLYAD_FOR_MODEL && !file->model)
        return polyad_refuse_as_model(request, file->format);
    if (file->has_biases && !request->allows_biases && request->purpose != POLYAD_FOR_EITHER)
        return polyad_input_fail(request->input,
                                 "it is a recommender, with biases: polyad convert makes a .npz of it for predict");
    if (!file->model || request->purpose == POLYAD_FOR_MODEL || request->purpose == POLYAD_FOR_EITHER)
        return POLYAD_OK;
    POLYAD_TRY(polyad_blame_input(request, polyad_model_to_cells(request->input->sink, file->model, file)));
    free_model(file);
    return POLYAD_OK;
}

static polyad_status check_given_shape(const polyad_read_request *request, const polyad_tensor *found)
{
    polyad_tensor given = {0};
    POLYAD_TRY(polyad_take_given_shape(request, &given));
    if (given.order != found->order || memcmp(given.shape, found->shape, (size_t)given.order * sizeof(int64_t)) != 0)
        return polyad_input_fail(request->input, "it is %s, but --shape is %s",
                                 polyad_format_shape(found->order, found->shape).text,
                                 polyad_format_shape(given.order, given.shape).text);
    return POLYAD_OK;
}

polyad_status polyad_read_input(const polyad_read_request *request, polyad_tensor_file *file)
{
    const polyad_format *format;
    POLYAD_TRY(choose_format(request, &format));
    if (request->purpose == POLYAD_FOR_MODEL && !format->write_model && format != &polyad_foreign_format)
        return polyad_refuse_as_model(request, format == &polyad_matlab_format ? "a real MATLAB file" : format->name);
    file->format = format->name;
    file->separator = ' ';
    polyad_tensor_init(&file->tensor);
    file->tensor.index_base = polyad_chosen_base(request);
    POLYAD_TRY(format->read(request, file));
    POLYAD_TRY(suit_purpose(request, file));
    for (int n = 0; file->labels && n < file->tensor.order; n++)
        file->labelled_modes |= (uint32_t)(file->labels->modes[n] != NULL) << n;
    if (request->options.shape && !request->model)
        POLYAD_TRY(check_given_shape(request, &file->tensor));
    if (request->options.absent_is_missing && file->tensor.storage == POLYAD_SPARSE)
        file->tensor.storage = POLYAD_OBSERVED;
    return request->model && !file->lines ? polyad_turn_into_places(request, file) : POLYAD_OK;
}

polyad_status polyad_take_read_options(polyad_read_request *request, const polyad_read_options *options)
{
    polyad_read_options_init(&request->options);
    if (options)
        request->options = *options;
    if (request->options.index_base < -1 || request->options.index_base > 1)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the index base is %d, not 0, 1 or -1", request->options.index_base);
    return POLYAD_OK;
}

polyad_status polyad_read_path(polyad_read_request request, const char *path, const polyad_read_options *options,
                               polyad_tensor_file *file)
{
    if (file)
        *file = (polyad_tensor_file){0};
    if ((!request.context && request.purpose != POLYAD_FOR_MODEL) || !path || !file)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "reading needs a context, a path and a file to fill in");
    POLYAD_TRY(polyad_take_read_options(&request, options));
    request.options.absent_is_missing |= request.model != NULL; /* a place's value is ignored, so it may be NaN */

    polyad_path first;
    bool takes_model = request.purpose == POLYAD_FOR_MODEL || request.purpose == POLYAD_FOR_EITHER;
    polyad_input input;
    request.input = &input;
    polyad_status status = polyad_input_open(&input, takes_model ? polyad_first_factor_file(path, &first) : path);
    if (status == POLYAD_OK)
        status = polyad_read_input(&request, file);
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
    return polyad_read_path((polyad_read_request){.context = context}, path, options, file);
}

polyad_status polyad_places_read(polyad_context *context, const char *path, const polyad_read_options *options,
                                 const polyad_cp_model *model, polyad_tensor_file *file)
{
    if (model && model->order >= 2 && model->order <= POLYAD_MAX_ORDER)
        return polyad_read_path((polyad_read_request){.context = context, .model = model}, path, options, file);
    if (file)
        *file = (polyad_tensor_file){0};
    return polyad_fail(POLYAD_ERROR_ARGUMENT, "reading places needs a model of order 2 to %d", POLYAD_MAX_ORDER);
}

polyad_status polyad_model_file_read(const char *path, polyad_tensor_file *file)
{
    return polyad_read_path((polyad_read_request){.purpose = POLYAD_FOR_MODEL}, path, NULL, file);
}

polyad_status polyad_file_read(polyad_context *context, const char *path, const polyad_read_options *options,
                               polyad_tensor_file *file)
{
    return polyad_read_path((polyad_read_request){.context = context, .purpose = POLYAD_FOR_EITHER}, path, options,
                            file);
}

polyad_status polyad_cp_model_read(const char *path, polyad_cp_model *model, polyad_model_origin *origin)
{
    if (model)
        *model = (polyad_cp_model){0};
    if (!path || !model)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "reading needs a path and a model to fill in");
    polyad_tensor_file file;
    POLYAD_TRY(polyad_model_file_read(path, &file));
    if (file.model) {
        *model = *file.model;
        *file.model = (polyad_cp_model){0};
    }
    if (origin)
        *origin = (polyad_model_origin){.zero_based = file.tensor.index_base == 0};
    polyad_tensor_file_free(&file);
    return POLYAD_OK;
}

void polyad_tensor_file_free(polyad_tensor_file *file)
{
    if (!file)
        return;
    free_model(file);
    polyad_tensor_labels_free(file->labels);
    file->labels = NULL;
    polyad_free(file->memory);
    polyad_free(file->lines);
    if (file->mapping)
        munmap(file->mapping, (size_t)file->mapped_bytes);
    file->mapping = NULL;
    file->memory = NULL;
    file->lines = NULL;
    file->line_numbers = NULL;
    polyad_free((void *)file->tensor.block);
    file->tensor.block = NULL;
    file->tensor.values = NULL;
    for (int n = 0; n < POLYAD_MAX_ORDER; n++)
        file->tensor.indices[n] = NULL;
}
