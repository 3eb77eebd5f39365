/* Matrix Market files: `coordinate` gives a sparse matrix, and `array` a dense one. */
#include "io/market.h"

#include "io/cells.h"
#include "io/dealer.h"
#include "io/output.h"
#include "io/scan.h"

#include <float.h>
#include <inttypes.h>
#include <strings.h>

static const char banner[] = "%%MatrixMarket";

typedef struct header {
    bool is_array, is_pattern;
    polyad_market_kind kind;
    int64_t shape[2];
    int64_t listed; /* entries that the file must have */
    int64_t size_line;
} header;

static bool recognises(const polyad_input *input)
{
    return strncasecmp(polyad_text_first_field(input, '#'), banner, strlen(banner)) == 0;
}

static polyad_status read_field(const polyad_read_request *request, const polyad_line *line, const char **field,
                                header *head)
{
    static const char *const real_words[] = {"real", "double", "integer", "unsigned-integer"};
    head->is_pattern = !head->is_array && polyad_accept_word(field, "pattern");
    head->kind.parts = request->is_complex && polyad_accept_word(field, "complex") ? 2 : 1;
    bool known = head->is_pattern || head->kind.parts == 2;
    for (size_t i = 0; i < sizeof real_words / sizeof *real_words && !known; i++)
        known = polyad_accept_word(field, real_words[i]);
    if (!known)
        return polyad_text_unexpected(request->input, line->number, *field,
                                      head->is_array ? "real or integer" : "real, integer or pattern");
    if (request->is_complex)
        *request->is_complex = head->kind.parts == 2;
    return POLYAD_OK;
}

static polyad_status read_banner(const polyad_read_request *request, const polyad_line *line, header *head)
{
    static const char *const symmetries[] = {[POLYAD_GENERAL] = "general",
                                             [POLYAD_SYMMETRIC] = "symmetric",
                                             [POLYAD_SKEW_SYMMETRIC] = "skew-symmetric",
                                             [POLYAD_HERMITIAN] = "hermitian"};
    const polyad_input *input = request->input;
    const char *field = polyad_input_at(input, line->begin);
    if (!polyad_accept_word(&field, banner) || !polyad_accept_word(&field, "matrix"))
        return polyad_text_unexpected(input, line->number, field, "%%MatrixMarket matrix");
    head->is_array = polyad_accept_word(&field, "array");
    if (!head->is_array && !polyad_accept_word(&field, "coordinate"))
        return polyad_text_unexpected(input, line->number, field, "coordinate or array");
    POLYAD_TRY(read_field(request, line, &field, head));
    for (head->kind.symmetry = POLYAD_GENERAL; head->kind.symmetry <= POLYAD_HERMITIAN; head->kind.symmetry++)
        if (polyad_accept_word(&field, symmetries[head->kind.symmetry]))
            return POLYAD_OK;
    return polyad_text_unexpected(input, line->number, field, "general, symmetric, skew-symmetric or hermitian");
}

static polyad_status read_sizes(const polyad_input *input, const polyad_line *line, header *head)
{
    const char *expected = head->is_array ? "the rows and columns" : "the rows, columns and entries";
    if (line->fields != (head->is_array ? 2 : 3))
        return polyad_text_fail(input, line->number, "found %d fields, expected %s", line->fields, expected);
    int64_t sizes[3] = {0};
    POLYAD_TRY(polyad_text_wholes(input, line, expected, sizes));
    POLYAD_TRY(polyad_text_check_sizes(input, line, 2, sizes));
    int64_t rows = head->shape[0] = sizes[0];
    int64_t columns = head->shape[1] = sizes[1];
    polyad_symmetry symmetry = head->kind.symmetry;
    if (symmetry != POLYAD_GENERAL && rows != columns)
        return polyad_text_fail(input, line->number,
                                "the matrix is %" PRId64 " x %" PRId64 ", but a symmetric one must be square", rows,
                                columns);
    head->size_line = line->number;
    head->listed = sizes[2];
    if (head->is_array)
        head->listed = symmetry == POLYAD_GENERAL ? rows * columns
                                                  : rows * (rows + (symmetry == POLYAD_SKEW_SYMMETRIC ? -1 : 1)) / 2;
    return POLYAD_OK;
}

static polyad_status read_body(const polyad_read_request *request, const header *head, const polyad_line *first,
                               polyad_tensor_file *file)
{
    const polyad_input *input = request->input;
    polyad_entry_layout layout = polyad_layout_for(request, head->is_array ? 0 : 2);
    layout.has_values = !head->is_pattern;
    layout.further_values = head->kind.parts - 1;
    layout.comment = '%';
    layout.index_base = polyad_chosen_base(request);
    layout.shape = head->shape;
    bool is_general = head->kind.symmetry == POLYAD_GENERAL;
    polyad_tensor dense = {.order = 2,
                           .shape = {head->shape[0], head->shape[1]},
                           .storage = POLYAD_DENSE_FORTRAN,
                           .value_type = POLYAD_F64};
    layout.dense = head->is_array && (is_general || input->dealer) ? &dense : NULL;
    if (input->dealer)
        input->dealer->symmetry = head->kind.symmetry;
    const int64_t *lines = NULL;
    POLYAD_TRY(polyad_entries_read(request->context, request->input, first, &layout, file,
                                   head->is_array || is_general ? NULL : &lines));
    polyad_tensor *tensor = &file->tensor;
    POLYAD_TRY(polyad_check_entry_count(input, head->size_line, head->listed, tensor->entries));
    if (!head->is_array)
        return input->dealer ? POLYAD_OK : polyad_market_expand_entries(input, head->kind, lines, file);
    tensor->storage = dense.storage;
    POLYAD_TRY(polyad_set_shape(tensor, dense.order, dense.shape));
    return layout.dense ? POLYAD_OK : polyad_market_expand_triangle(input, head->kind, file);
}

static polyad_status read_market(const polyad_read_request *request, polyad_tensor_file *file)
{
    polyad_input *input = request->input;
    polyad_line line = {0};
    header head = {0};
    POLYAD_TRY(polyad_text_next_line(input, &line));
    POLYAD_TRY(read_banner(request, &line, &head));
    POLYAD_TRY(polyad_text_next_line_after(input, '%', &line));
    POLYAD_TRY(read_sizes(input, &line, &head));
    POLYAD_TRY(polyad_text_next_line_after(input, '%', &line));
    return read_body(request, &head, &line, file);
}

static polyad_status put_matrix(polyad_output *output, const void *content)
{
    const polyad_write_request *request = content;
    const polyad_tensor *matrix = request->tensor;
    bool is_array = polyad_is_dense(matrix);
    polyad_put_text(output, "%s matrix %s real general\n", banner, is_array ? "array" : "coordinate");
    polyad_put_shape(output, is_array ? 2 : 3, (const int64_t[]){matrix->shape[0], matrix->shape[1], matrix->entries});
    return is_array ? polyad_put_column_lines(request->context, output, matrix)
                    : polyad_put_entry_lines(request->context, output, matrix, DBL_DECIMAL_DIG);
}

static polyad_status write_market(const polyad_write_request *request)
{
    return polyad_output_write(request->path, put_matrix, request);
}

const polyad_format polyad_market_format = {.name = "matrix-market",
                                            .endings = ".mtx",
                                            .recognises = recognises,
                                            .read = read_market,
                                            .write_sparse = write_market,
                                            .write_dense = write_market,
                                            .only_matrices = true};
