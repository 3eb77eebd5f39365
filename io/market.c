/* Matrix Market files: `coordinate` gives a sparse matrix, and `array` a dense one. */
#include "io/market.h"

#include "io/entries.h"
#include "io/formats.h"
#include "io/scan.h"

#include <inttypes.h>
#include <strings.h>

static const char banner[] = "%%MatrixMarket";

typedef struct header {
    bool is_array, is_pattern;
    polyad_symmetry symmetry;
    int64_t shape[2];
    int64_t listed; /* entries that the file must have */
    int64_t size_line;
} header;

static bool recognises(const polyad_input *input)
{
    const char *first = input->window;
    const char *end = polyad_input_at(input, input->end);
    while (first < end && strchr("\xef\xbb\xbf \t\r\n", *first))
        first++;
    return strncasecmp(first, banner, strlen(banner)) == 0;
}

/* Moves `*field` to the next field if it is this word, in any case. */
static bool accept(const char **field, const char *word)
{
    size_t length = strlen(word);
    if (strncasecmp(*field, word, length) != 0 || !polyad_ends_field((*field)[length]))
        return false;
    *field = polyad_skip_blanks(*field + length);
    return true;
}

static polyad_status read_banner(const polyad_input *input, const polyad_line *line, header *head)
{
    const char *field = polyad_input_at(input, line->begin);
    if (!accept(&field, banner) || !accept(&field, "matrix"))
        return polyad_text_unexpected(input, line->number, field, "%%MatrixMarket matrix");
    head->is_array = accept(&field, "array");
    if (!head->is_array && !accept(&field, "coordinate"))
        return polyad_text_unexpected(input, line->number, field, "coordinate or array");
    head->is_pattern = !head->is_array && accept(&field, "pattern");
    if (!head->is_pattern && !accept(&field, "real") && !accept(&field, "double") && !accept(&field, "integer") &&
        !accept(&field, "unsigned-integer"))
        return polyad_text_unexpected(input, line->number, field,
                                      head->is_array ? "real or integer" : "real, integer or pattern");
    if (accept(&field, "symmetric") || accept(&field, "hermitian"))
        head->symmetry = POLYAD_SYMMETRIC;
    else if (accept(&field, "skew-symmetric"))
        head->symmetry = POLYAD_SKEW_SYMMETRIC;
    else if (!accept(&field, "general"))
        return polyad_text_unexpected(input, line->number, field, "general, symmetric, skew-symmetric or hermitian");
    return POLYAD_OK;
}

static polyad_status next_data_line(polyad_input *input, polyad_line *line)
{
    do
        POLYAD_TRY(polyad_text_next_line(input, line));
    while (line->fields && *polyad_input_at(input, line->begin) == '%');
    return POLYAD_OK;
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
    if (head->symmetry != POLYAD_GENERAL && rows != columns)
        return polyad_text_fail(input, line->number,
                                "the matrix is %" PRId64 " x %" PRId64 ", but a symmetric one must be square", rows,
                                columns);
    head->size_line = line->number;
    head->listed = sizes[2];
    if (head->is_array)
        head->listed = head->symmetry == POLYAD_GENERAL ? rows * columns : rows * (rows + head->symmetry) / 2;
    return POLYAD_OK;
}

static polyad_status read_body(const polyad_read_request *request, const header *head, const polyad_line *first,
                               polyad_tensor_file *file)
{
    const polyad_input *input = request->input;
    polyad_entry_layout layout = {.order = head->is_array ? 0 : 2,
                                  .has_values = !head->is_pattern,
                                  .allows_nan = head->is_array || request->options.absent_is_missing,
                                  .percent_comments = true,
                                  .index_base = request->options.index_base != 0,
                                  .shape = head->shape,
                                  .shape_from = "the header"};
    const int64_t *lines = NULL;
    bool needs_lines = !head->is_array && head->symmetry != POLYAD_GENERAL;
    POLYAD_TRY(
        polyad_entries_read(request->context, request->input, first, &layout, file, needs_lines ? &lines : NULL));
    polyad_tensor *tensor = &file->tensor;
    if (tensor->entries != head->listed)
        return polyad_text_fail(input, head->size_line,
                                "the header declares %" PRId64 " entries, but the file has %" PRId64, head->listed,
                                tensor->entries);
    if (!head->is_array)
        return polyad_market_expand_entries(input, head->symmetry, lines, file);
    tensor->storage = POLYAD_DENSE_FORTRAN;
    tensor->order = 2;
    memcpy(tensor->shape, head->shape, sizeof head->shape);
    return head->symmetry == POLYAD_GENERAL ? POLYAD_OK : polyad_market_expand_triangle(input, head->symmetry, file);
}

static polyad_status read_market(const polyad_read_request *request, polyad_tensor_file *file)
{
    polyad_input *input = request->input;
    polyad_line line = {0};
    header head = {0};
    POLYAD_TRY(polyad_text_next_line(input, &line));
    POLYAD_TRY(read_banner(input, &line, &head));
    POLYAD_TRY(next_data_line(input, &line));
    POLYAD_TRY(read_sizes(input, &line, &head));
    POLYAD_TRY(next_data_line(input, &line));
    return read_body(request, &head, &line, file);
}

const polyad_format polyad_market_format = {.name = "matrix-market", .recognises = recognises, .read = read_market};
