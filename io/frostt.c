/* FROSTT text: an entry a line, after the header of ParTI or MLIR or none. */
#include "io/cells.h"
#include "io/entries.h"
#include "io/output.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

enum {
    MIN_ORDER = 2
};

typedef struct header {
    int order;       /* 0: there is no header */
    int64_t entries; /* -1: not declared */
    int64_t line;
    int64_t shape[POLYAD_MAX_ORDER];
} header;

static polyad_status check_order(const polyad_input *input, const polyad_line *line, int64_t order)
{
    if (order > POLYAD_MAX_ORDER)
        return polyad_text_fail(input, line->number, "found %" PRId64 " modes, but the limit is %d", order,
                                POLYAD_MAX_ORDER);
    return POLYAD_OK;
}

static polyad_status read_sizes(const polyad_input *input, const polyad_line *line, header *head)
{
    POLYAD_TRY(check_order(input, line, line->fields));
    POLYAD_TRY(polyad_text_wholes(input, line, "the size of a mode", head->shape));
    head->order = line->fields;
    return polyad_text_check_sizes(input, line, head->order, head->shape);
}

/* If `line` opens a header, reads that and moves on to the first entry, which has at least `fewest_fields`. */
static polyad_status read_header(polyad_input *input, int fewest_fields, polyad_line *line, header *head)
{
    *head = (header){.entries = -1};
    if (line->fields < 1 || line->fields > 2)
        return POLYAD_OK;
    int64_t counts[2] = {0, -1};
    POLYAD_TRY(polyad_text_wholes(input, line, "an index, or a header's number of modes or entries", counts));
    polyad_line sizes = *line;
    POLYAD_TRY(polyad_text_next_line(input, &sizes));
    if (counts[0] < MIN_ORDER || counts[0] != sizes.fields)
        return POLYAD_OK;
    polyad_line entry = sizes;
    POLYAD_TRY(polyad_text_next_line(input, &entry));
    /* Two numbers may also be a place in a matrix. */
    if (line->fields >= fewest_fields && entry.fields != sizes.fields + 1)
        return POLYAD_OK;
    head->entries = counts[1];
    head->line = line->number;
    *line = entry;
    return read_sizes(input, &sizes, head);
}

static polyad_status lay_out_tensor(const polyad_input *input, const polyad_line *first, const header *head,
                                    polyad_entry_layout *layout)
{
    if (head->order) {
        layout->order = head->order;
        layout->shape = head->shape;
        return POLYAD_OK;
    }
    if (first->fields == 0)
        return polyad_fail(POLYAD_ERROR_INPUT, "%s has no entries", input->name);
    if (first->fields <= MIN_ORDER)
        return polyad_text_fail(input, first->number,
                                "found %s, expected an entry (two or more indices and a value), or a header (the "
                                "number of modes, then a line with that many sizes)",
                                first->fields == 1 ? "1 field" : "2 fields");
    layout->order = first->fields - 1;
    return check_order(input, first, layout->order);
}

static polyad_status lay_out_places(const polyad_input *input, const polyad_line *first, const header *head,
                                    const polyad_cp_model *model, polyad_entry_layout *layout)
{
    if (head->order && head->order != model->order)
        return polyad_text_fail(input, head->line, "the header declares %d modes, but the model has %d", head->order,
                                model->order);
    layout->order = model->order;
    layout->has_values = first->fields > model->order;
    layout->shape = model->shape;
    layout->shape_from = "the model";
    return POLYAD_OK;
}

/* Copies the text of each entry, from `line` on. The whole input is in the window. */
static polyad_status keep_lines(polyad_input *input, polyad_line line, polyad_tensor_file *file)
{
    POLYAD_TRY(polyad_allocate(&file->lines, input->end + 1, 1, input->name));
    for (char *next = file->lines; line.fields > 0;) {
        next = mempcpy(next, polyad_input_at(input, line.begin), (size_t)(line.end - line.begin));
        *next++ = '\0';
        POLYAD_TRY(polyad_text_next_line(input, &line));
    }
    return POLYAD_OK;
}

/* --shape stands in for a header. */
static polyad_status take_given_shape(const polyad_read_request *request, header *head, polyad_entry_layout *layout)
{
    polyad_tensor given = {0};
    POLYAD_TRY(polyad_take_given_shape(request, &given));
    head->order = given.order;
    memcpy(head->shape, given.shape, sizeof head->shape);
    layout->shape_from = "--shape";
    return POLYAD_OK;
}

static polyad_status read_frostt(const polyad_read_request *request, polyad_tensor_file *file)
{
    polyad_input *input = request->input;
    const polyad_cp_model *model = request->model;
    polyad_line first = {0};
    header head;
    POLYAD_TRY(polyad_text_next_line(input, &first));
    POLYAD_TRY(read_header(input, model ? model->order : MIN_ORDER + 1, &first, &head));

    polyad_entry_layout layout = polyad_layout_for(request, MIN_ORDER);
    if (request->options.shape && !head.order)
        POLYAD_TRY(take_given_shape(request, &head, &layout));
    POLYAD_TRY(model ? lay_out_places(input, &first, &head, model, &layout)
                     : lay_out_tensor(input, &first, &head, &layout));
    if (model)
        POLYAD_TRY(polyad_input_load(input));
    POLYAD_TRY(polyad_entries_read(request->context, input, &first, &layout, file, NULL));
    if (head.entries >= 0)
        POLYAD_TRY(polyad_check_entry_count(input, head.line, head.entries, file->tensor.entries));
    if (!model && !head.order && layout.order == 2 && !request->options.format &&
        !polyad_has_ending(input->name, polyad_frostt_format.endings))
        file->doubt = "its three columns were read as the row, column and value of a sparse matrix (--format frostt). "
                      "If they are a dense matrix, give --format table";
    return model ? keep_lines(input, first, file) : POLYAD_OK;
}

/* ParTI's header keeps last slices that are empty. Not every program reads it, so it is written only then. */
static polyad_status put_entries(polyad_output *output, const void *content)
{
    const polyad_write_request *request = content;
    const polyad_tensor *tensor = request->tensor;
    bool shows_shape = true;
    for (int n = 0; n < tensor->order; n++)
        shows_shape &= polyad_ends_with_entry(tensor, n);
    if (!shows_shape && !request->options.allow_loss) {
        polyad_put_text(output, "%d\n", tensor->order);
        polyad_put_shape(output, tensor->order, tensor->shape);
    }
    return polyad_put_entry_lines(request->context, output, tensor, DBL_DECIMAL_DIG);
}

static polyad_status write_frostt(const polyad_write_request *request)
{
    return polyad_output_write(request->path, put_entries, request);
}

const polyad_format polyad_frostt_format = {
    .name = "frostt", .endings = ".tns .coo", .read = read_frostt, .write_sparse = write_frostt};
