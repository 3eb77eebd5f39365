/* A CP model as one table: a row of weights, and a row for each index of each mode, with a column for each component.
 */
#include "io/cells.h"
#include "io/csv/sheet.h"

#include <inttypes.h>
#include <stdatomic.h>

enum {
    MODE,
    INDEX,
    LABEL,
    FIRST_COMPONENT
};

static const char weights_word[] = "weight", bias_word[] = "bias";

/* The rows may come in any order, as after sorting in a spreadsheet. Each has a slot, and the weights the last. */
typedef struct layout {
    _Atomic int64_t sizes[POLYAD_MAX_ORDER];
    int64_t first_slots[POLYAD_MAX_ORDER + 1];
    _Atomic int64_t *lines; /* of each slot; 0 until it is filled */
    polyad_field *labels;
    polyad_tensor_file *file;
} layout;

bool polyad_sheet_is_model(const polyad_sheet *sheet)
{
    return polyad_sheet_names(sheet, MODE, "mode") && polyad_sheet_names(sheet, INDEX, "index") &&
           polyad_sheet_names(sheet, LABEL, "label") &&
           (polyad_sheet_names(sheet, FIRST_COMPONENT, "component1") ||
            polyad_sheet_names(sheet, FIRST_COMPONENT, bias_word));
}

static bool holds_weights(polyad_sheet_row row)
{
    return polyad_field_is(row.fields[MODE], weights_word);
}

static polyad_status count_row(const polyad_sheet *sheet, polyad_sheet_row row, void *argument)
{
    layout *rows = argument;
    int64_t mode;
    if (holds_weights(row))
        return POLYAD_OK;
    if (!polyad_field_is_index(row.fields[MODE], &mode) || mode < 1 || mode > POLYAD_MAX_ORDER)
        return polyad_text_fail(sheet->table.input, row.line, "found %s, expected %s or a mode from 1 to %d",
                                polyad_field_quotation(row.fields[MODE]).text, weights_word, POLYAD_MAX_ORDER);
    rows->sizes[mode - 1]++;
    return POLYAD_OK;
}

static polyad_status find_slot(const polyad_sheet *sheet, polyad_sheet_row row, const layout *rows, int64_t *slot,
                               double **values)
{
    const polyad_cp_model *model = rows->file->model;
    *slot = rows->first_slots[model->order];
    *values = model->weights;
    int64_t mode, index, base = rows->file->tensor.index_base;
    if (holds_weights(row) || !polyad_field_is_index(row.fields[MODE], &mode))
        return POLYAD_OK;
    if (!polyad_field_is_index(row.fields[INDEX], &index) || index < base || index - base >= model->shape[mode - 1])
        return polyad_text_fail(sheet->table.input, row.line,
                                "found %s, expected an index from %" PRId64 " for one of the %" PRId64
                                " rows of mode %" PRId64,
                                polyad_field_quotation(row.fields[INDEX]).text, base, model->shape[mode - 1], mode);
    *slot = rows->first_slots[mode - 1] + index - base;
    *values = (double *)model->factors[mode - 1] + (index - base) * model->rank;
    return POLYAD_OK;
}

static polyad_status read_row(const polyad_sheet *sheet, polyad_sheet_row row, void *argument)
{
    const layout *rows = argument;
    int64_t slot, other = 0;
    double *values;
    POLYAD_TRY(find_slot(sheet, row, rows, &slot, &values));
    if (!atomic_compare_exchange_strong(&rows->lines[slot], &other, row.line) && other != row.line)
        return polyad_text_fail(sheet->table.input, row.line, "line %" PRId64 " gives the same row of the model",
                                other);
    rows->labels[slot] = row.fields[LABEL];
    for (int r = 0; r < rows->file->model->rank; r++)
        POLYAD_TRY(polyad_table_number(&sheet->table, row.line, row.fields[FIRST_COMPONENT + r], "a finite number",
                                       &values[r]));
    return POLYAD_OK;
}

static polyad_status read_labels(const polyad_sheet *sheet, const layout *rows, int mode)
{
    polyad_tensor_file *file = rows->file;
    const polyad_field *fields = rows->labels + rows->first_slots[mode];
    int64_t count = file->model->shape[mode], empty = 0;
    for (int64_t i = 0; i < count; i++)
        empty += !fields[i].length;
    if (empty == count)
        return POLYAD_OK;
    POLYAD_TRY(polyad_make_labels(file));
    POLYAD_TRY(polyad_sheet_labels(sheet, fields, count, &file->labels->modes[mode]));
    if (!file->labels->modes[mode])
        return polyad_input_fail(sheet->table.input, "the labels of mode %d repeat, or some are empty", mode + 1);
    return POLYAD_OK;
}

static polyad_status read_model(const polyad_sheet *sheet, layout *rows)
{
    POLYAD_TRY(polyad_sheet_visit(sheet, count_row, rows));
    polyad_cp_model outline = {.rank = sheet->width - FIRST_COMPONENT, .type = POLYAD_F64};
    for (int n = 0; n < POLYAD_MAX_ORDER; n++) {
        outline.shape[n] = rows->sizes[n];
        outline.order = outline.shape[n] ? n + 1 : outline.order;
        rows->first_slots[n + 1] = rows->first_slots[n] + outline.shape[n];
    }
    rows->file->has_biases = polyad_sheet_names(sheet, sheet->width - 1, bias_word);
    rows->file->tensor.index_base = !sheet->columns[INDEX].has_zero;
    POLYAD_TRY(polyad_blame_input(sheet->request, polyad_make_model(rows->file, &outline)));
    if (rows->file->has_biases)
        rows->file->model->weights[outline.rank - 1] = 0;
    POLYAD_TRY(polyad_allocate(&rows->lines, sheet->rows + 1, sizeof *rows->lines, "a model's rows"));
    POLYAD_TRY(polyad_allocate(&rows->labels, sheet->rows + 1, sizeof *rows->labels, "a model's rows"));
    POLYAD_TRY(polyad_sheet_visit(sheet, read_row, rows));
    for (int n = 0; n < outline.order; n++)
        POLYAD_TRY(read_labels(sheet, rows, n));
    return POLYAD_OK;
}

polyad_status polyad_sheet_read_model(const polyad_sheet *sheet, polyad_tensor_file *file)
{
    layout rows = {.file = file};
    polyad_status status = read_model(sheet, &rows);
    polyad_free((void *)rows.lines);
    polyad_free(rows.labels);
    return status;
}

static void put_components(polyad_output *output, const void *values, polyad_type type, int64_t row, int64_t rank)
{
    for (int64_t r = 0; r < rank; r++)
        polyad_put_real(output, polyad_real_at(values, type, row * rank + r), r + 1 < rank ? ',' : '\n');
}

static polyad_status put_model(polyad_output *output, const void *content)
{
    const polyad_write_request *request = content;
    const polyad_cp_model *model = request->model;
    const polyad_tensor_labels *labels = request->options.labels;
    polyad_put_text(output, "mode,index,label");
    for (int64_t r = 0; r < model->rank - request->options.has_biases; r++)
        polyad_put_text(output, ",component%" PRId64, r + 1);
    if (request->options.has_biases)
        polyad_put_text(output, ",%s", bias_word);
    polyad_put_text(output, "\n%s,,,", weights_word);
    put_components(output, model->weights, POLYAD_F64, 0, model->rank);
    for (int n = 0; n < model->order; n++)
        for (int64_t row = 0; row < model->shape[n]; row++) {
            polyad_put_text(output, "%d,%" PRId64 ",", n + 1, row + !request->options.zero_based);
            if (labels && labels->modes[n])
                polyad_put_label(output, labels->modes[n], row, ',');
            else
                polyad_put_text(output, ",");
            put_components(output, model->factors[n], model->type, row, model->rank);
        }
    return POLYAD_OK;
}

polyad_status polyad_csv_write_model(const polyad_write_request *request)
{
    return polyad_output_write(request->path, put_model, request);
}
