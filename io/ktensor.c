/* CP models in Tensor Toolbox's text: the rank, a line of weights, and a `matrix` block for each mode. */
#include "io/cells.h"
#include "io/scan.h"
#include "io/toolbox.h"

#include <inttypes.h>
#include <math.h>

static polyad_status read_factor(polyad_input *input, polyad_line *line, int mode, const polyad_cp_model *model)
{
    POLYAD_TRY(polyad_toolbox_next(input, "a matrix for each mode", line));
    const char *field = polyad_input_at(input, line->begin);
    if (!polyad_accept_word(&field, "matrix") && !polyad_accept_word(&field, "facmatrix"))
        return polyad_text_unexpected(input, line->number, field, "matrix");
    polyad_tensor factor = {0};
    POLYAD_TRY(polyad_toolbox_shape(input, line, &factor));
    if (factor.order != 2 || factor.shape[0] != model->shape[mode] || factor.shape[1] != model->rank)
        return polyad_text_fail(input, line->number, "the factor of mode %d is %s, expected %" PRId64 " x %" PRId64,
                                mode + 1, polyad_format_shape(factor.order, factor.shape).text, model->shape[mode],
                                model->rank);
    for (int64_t row = 0; row < model->shape[mode]; row++) {
        POLYAD_TRY(polyad_toolbox_next(input, "a row of a factor", line));
        POLYAD_TRY(polyad_text_reals(input, line, model->rank, (double *)model->factors[mode] + row * model->rank));
    }
    return POLYAD_OK;
}

static polyad_status read_outline(polyad_input *input, polyad_line *line, const polyad_tensor *sizes,
                                  polyad_cp_model *outline)
{
    *outline = (polyad_cp_model){.order = sizes->order, .type = POLYAD_F64};
    POLYAD_TRY(polyad_toolbox_count(input, "the rank", line, &outline->rank));
    double values = 0;
    for (int n = 0; n < sizes->order; n++) {
        outline->shape[n] = sizes->shape[n];
        values += (double)sizes->shape[n] * (double)outline->rank;
    }
    POLYAD_TRY(polyad_input_load(input));
    if (2 * values > (double)input->end)
        return polyad_text_fail(input, line->number,
                                "the header declares %.0f values, but the file has %" PRId64 " bytes", values,
                                input->end);
    return POLYAD_OK;
}

polyad_status polyad_ktensor_read(const polyad_read_request *request, polyad_line *line, polyad_tensor_file *file)
{
    polyad_input *input = request->input;
    polyad_cp_model outline;
    POLYAD_TRY(read_outline(input, line, &file->tensor, &outline));
    POLYAD_TRY(polyad_blame_input(request, polyad_make_model(file, &outline)));
    POLYAD_TRY(polyad_toolbox_next(input, "the weights", line));
    POLYAD_TRY(polyad_text_reals(input, line, outline.rank, file->model->weights));
    for (int n = 0; n < outline.order; n++)
        POLYAD_TRY(read_factor(input, line, n, file->model));
    POLYAD_TRY(polyad_text_next_line_after(input, POLYAD_TOOLBOX_COMMENT, line));
    if (line->fields)
        return polyad_text_unexpected(input, line->number, polyad_input_at(input, line->begin), "the end of the file");
    return POLYAD_OK;
}

/* GenTen refuses a negative weight, so its sign goes to the first factor. */
static polyad_status put_model(polyad_output *output, const void *content)
{
    const polyad_cp_model *model = content;
    int64_t rank = model->rank;
    polyad_toolbox_put_header(output, "ktensor", model->order, model->shape);
    polyad_put_text(output, "%" PRId64 "\n", rank);
    for (int64_t r = 0; r < rank; r++)
        polyad_put_real(output, fabs(model->weights[r]), r + 1 < rank ? ' ' : '\n');
    for (int n = 0; n < model->order; n++) {
        polyad_toolbox_put_header(output, "matrix", 2, (const int64_t[]){model->shape[n], rank});
        for (int64_t i = 0; i < model->shape[n] * rank; i++) {
            double value = polyad_real_at(model->factors[n], model->type, i);
            polyad_put_real(output, n == 0 && model->weights[i % rank] < 0 ? -value : value,
                            (i + 1) % rank ? ' ' : '\n');
        }
    }
    return POLYAD_OK;
}

polyad_status polyad_ktensor_write(const polyad_write_request *request)
{
    return polyad_output_write(request->path, put_model, request->model);
}
