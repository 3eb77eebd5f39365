/* FROSTT text: an entry a line, after the header of ParTI or MLIR or none. */
#include "io/entries.h"
#include "io/formats.h"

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
    layout->has_values = true;
    if (head->order) {
        layout->order = head->order;
        layout->shape = head->shape;
        layout->shape_from = "the header";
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

static polyad_status read_frostt(const polyad_read_request *request, polyad_tensor_file *file)
{
    polyad_input *input = request->input;
    const polyad_cp_model *model = request->model;
    polyad_line first = {0};
    header head;
    POLYAD_TRY(polyad_text_next_line(input, &first));
    POLYAD_TRY(read_header(input, model ? model->order : MIN_ORDER + 1, &first, &head));

    polyad_entry_layout layout = {.index_base = request->options.index_base,
                                  .allows_nan = request->options.absent_is_missing};
    POLYAD_TRY(model ? lay_out_places(input, &first, &head, model, &layout)
                     : lay_out_tensor(input, &first, &head, &layout));
    while (model && !input->ended)
        POLYAD_TRY(polyad_input_extend(input, input->end + input->end / 2));
    POLYAD_TRY(polyad_entries_read(request->context, input, &first, &layout, file, NULL));
    if (head.entries >= 0 && head.entries != file->tensor.entries)
        return polyad_text_fail(input, head.line, "the header declares %" PRId64 " entries, but the file has %" PRId64,
                                head.entries, file->tensor.entries);
    return model ? keep_lines(input, first, file) : POLYAD_OK;
}

const polyad_format polyad_frostt_format = {.name = "frostt", .read = read_frostt};
