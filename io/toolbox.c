#include "io/toolbox.h"

#include "io/cells.h"
#include "io/entries.h"
#include "io/scan.h"

#include <float.h>
#include <inttypes.h>

typedef enum kind {
    DENSE,
    SPARSE,
    MATRIX,
    MODEL,
    UNKNOWN
} kind;

/* A keyword is alone on its line, but for GenTen's word on the index base, so that a table's title is not one. */
static kind scan_keyword(const char *field, int *index_base)
{
    kind found = UNKNOWN;
    if (polyad_accept_word(&field, "tensor"))
        found = DENSE;
    else if (polyad_accept_word(&field, "sptensor"))
        found = SPARSE;
    else if (polyad_accept_word(&field, "matrix") || polyad_accept_word(&field, "facmatrix"))
        found = MATRIX;
    else if (polyad_accept_word(&field, "ktensor"))
        found = MODEL;
    *index_base = -1;
    if (polyad_accept_word(&field, "indices-start-at-zero"))
        *index_base = 0;
    else if (polyad_accept_word(&field, "indices-start-at-one"))
        *index_base = 1;
    return polyad_ends_data(*field) ? found : UNKNOWN;
}

static bool recognises(const polyad_input *input)
{
    int index_base;
    return scan_keyword(polyad_text_first_field(input, POLYAD_TOOLBOX_COMMENT), &index_base) != UNKNOWN;
}

polyad_status polyad_toolbox_next(polyad_input *input, const char *expected, polyad_line *line)
{
    int64_t last = line->number;
    POLYAD_TRY(polyad_text_next_line_after(input, POLYAD_TOOLBOX_COMMENT, line));
    return line->fields ? POLYAD_OK : polyad_text_fail(input, last + 1, "the file ends, expected %s", expected);
}

polyad_status polyad_toolbox_count(polyad_input *input, const char *expected, polyad_line *line, int64_t *count)
{
    POLYAD_TRY(polyad_toolbox_next(input, expected, line));
    if (line->fields != 1)
        return polyad_text_fail(input, line->number, "found %d fields, expected only %s", line->fields, expected);
    return polyad_text_wholes(input, line, expected, count);
}

polyad_status polyad_toolbox_shape(polyad_input *input, polyad_line *line, polyad_tensor *tensor)
{
    int64_t order = 0;
    POLYAD_TRY(polyad_toolbox_count(input, "the number of modes", line, &order));
    if (polyad_check_order(order) != POLYAD_OK)
        return polyad_text_fail(input, line->number, "%s", polyad_error_message());
    tensor->order = (int)order;
    POLYAD_TRY(polyad_toolbox_next(input, "the sizes", line));
    if (line->fields != order)
        return polyad_text_fail(input, line->number, "found %d size%s, expected one for each of the %d modes",
                                line->fields, line->fields == 1 ? "" : "s", tensor->order);
    POLYAD_TRY(polyad_text_wholes(input, line, "the size of a mode", tensor->shape));
    return polyad_text_check_sizes(input, line, tensor->order, tensor->shape);
}

static polyad_status read_sparse(const polyad_read_request *request, polyad_line *line, int stated_base,
                                 polyad_tensor_file *file)
{
    polyad_input *input = request->input;
    const polyad_tensor outline = file->tensor;
    int64_t declared = 0;
    POLYAD_TRY(polyad_toolbox_count(input, "the number of entries", line, &declared));
    int64_t count_line = line->number;
    POLYAD_TRY(polyad_text_next_line_after(input, POLYAD_TOOLBOX_COMMENT, line));
    polyad_entry_layout layout = polyad_layout_for(request, outline.order);
    layout.comment = POLYAD_TOOLBOX_COMMENT;
    layout.index_base = stated_base >= 0 ? stated_base : layout.index_base;
    layout.shape = outline.shape;
    POLYAD_TRY(polyad_entries_read(request->context, input, line, &layout, file, NULL));
    return polyad_check_entry_count(input, count_line, declared, file->tensor.entries);
}

/* `first` is the first line of values. */
static polyad_status choose_storage(const polyad_read_request *request, kind found, const polyad_line *first,
                                    polyad_tensor *tensor)
{
    polyad_element_order order = request->options.element_order;
    bool has_rows = first->fields > 1;
    tensor->storage = has_rows || order == POLYAD_ORDER_ROW ? POLYAD_DENSE_C : POLYAD_DENSE_FORTRAN;
    if (has_rows && (found != MATRIX || first->fields != tensor->shape[1]))
        return polyad_text_fail(request->input, first->number, "found %d fields, expected one value%s", first->fields,
                                found == MATRIX ? " or a whole row" : "");
    if (found == MATRIX && first->fields == 1 && tensor->shape[0] > 1 && tensor->shape[1] > 1 && !order)
        return polyad_text_fail(request->input, first->number,
                                "a matrix with one value a line may go column by column, as Tensor Toolbox writes "
                                "it, or row by row, as pyttb does: give --order column or --order row");
    return POLYAD_OK;
}

static polyad_status read_dense(const polyad_read_request *request, polyad_line *line, kind found,
                                polyad_tensor_file *file)
{
    polyad_input *input = request->input;
    polyad_tensor dense = file->tensor;
    int64_t size_line = line->number;
    if (found == MATRIX && dense.order != 2)
        return polyad_text_fail(input, size_line, "found %d sizes, but a matrix has 2", dense.order);
    POLYAD_TRY(polyad_toolbox_next(input, "the values", line));
    POLYAD_TRY(choose_storage(request, found, line, &dense));
    polyad_entry_layout layout = polyad_layout_for(request, 0);
    layout.comment = POLYAD_TOOLBOX_COMMENT;
    layout.further_values = line->fields - 1;
    layout.dense = &dense;
    POLYAD_TRY(polyad_entries_read(request->context, input, line, &layout, file, NULL));
    dense.entries = file->tensor.entries * line->fields;
    dense.values = file->tensor.values;
    file->tensor = dense;
    return polyad_check_entry_count(input, size_line, polyad_cell_count(&dense), dense.entries);
}

static polyad_status read_toolbox(const polyad_read_request *request, polyad_tensor_file *file)
{
    static const char keywords[] = "tensor, sptensor, matrix or ktensor";
    polyad_input *input = request->input;
    polyad_line line = {0};
    POLYAD_TRY(polyad_toolbox_next(input, keywords, &line));
    int stated_base;
    kind found = scan_keyword(polyad_input_at(input, line.begin), &stated_base);
    if (found == UNKNOWN)
        return polyad_text_unexpected(input, line.number, polyad_input_at(input, line.begin), keywords);
    POLYAD_TRY(polyad_toolbox_shape(input, &line, &file->tensor));
    if (found == MODEL)
        return polyad_ktensor_read(request, &line, file);
    return found == SPARSE ? read_sparse(request, &line, stated_base, file) : read_dense(request, &line, found, file);
}

void polyad_toolbox_put_header(polyad_output *output, const char *keyword, int order, const int64_t *shape)
{
    polyad_put_text(output, "%s\n%d\n", keyword, order);
    polyad_put_shape(output, order, shape);
}

/* A matrix is a `tensor` too, because the programs disagree on the order of a `matrix`. */
static polyad_status put_tensor(polyad_output *output, const void *content)
{
    const polyad_write_request *request = content;
    const polyad_tensor *tensor = request->tensor;
    if (polyad_is_dense(tensor)) {
        polyad_toolbox_put_header(output, "tensor", tensor->order, tensor->shape);
        return polyad_put_column_lines(request->context, output, tensor);
    }
    /* GenTen needs the second word, and the others ignore it. */
    polyad_toolbox_put_header(output, "sptensor indices-start-at-one", tensor->order, tensor->shape);
    polyad_put_text(output, "%" PRId64 "\n", tensor->entries);
    return polyad_put_entry_lines(request->context, output, tensor, DBL_DECIMAL_DIG);
}

static polyad_status write_tensor(const polyad_write_request *request)
{
    return polyad_output_write(request->path, put_tensor, request);
}

const polyad_format polyad_toolbox_format = {.name = "toolbox",
                                             .endings = ".tensor .sptensor",
                                             .model_endings = ".ktensor .ktns .tns .txt",
                                             .recognises = recognises,
                                             .read = read_toolbox,
                                             .write_sparse = write_tensor,
                                             .write_dense = write_tensor,
                                             .write_model = polyad_ktensor_write};
