/* A table with a row for each entry: a label or an index for each mode, and then the value. */
#include "io/cells.h"
#include "io/csv/sheet.h"
#include "io/dealer.h"
#include "io/labels.h"

#include <inttypes.h>
#include <sys/param.h>

/* The stems of the names in a header that polyad writes. They keep numbers that are labels apart from indices. */
static const char index_stem[] = "index", label_stem[] = "label";

typedef struct list {
    int first_column;
    polyad_tensor_file *file;
    polyad_entry_arrays arrays; /* of the piece */
    polyad_dealer *dealer;      /* that takes the pieces; NULL while they stay */
    bool may_start_with_header;
    int32_t first_place[POLYAD_MAX_ORDER];
} list;

static polyad_status read_index(const polyad_sheet *sheet, int64_t line, polyad_field field,
                                const polyad_tensor *tensor, int mode, int32_t *stored)
{
    int64_t index;
    if (!polyad_field_is_index(field, &index) || index < tensor->index_base ||
        index - tensor->index_base >= tensor->shape[mode])
        return polyad_text_fail(sheet->table.input, line, "found %s, expected an index of mode %d, from %d to %" PRId64,
                                polyad_field_quotation(field).text, mode + 1, tensor->index_base,
                                tensor->shape[mode] - 1 + tensor->index_base);
    *stored = (int32_t)index;
    return POLYAD_OK;
}

static polyad_status read_entry(const polyad_sheet *sheet, polyad_sheet_row row, void *argument)
{
    const list *entries = argument;
    const polyad_tensor *tensor = &entries->file->tensor;
    const polyad_tensor_labels *labels = entries->file->labels;
    const polyad_field *fields = row.fields + entries->first_column;
    int64_t entry = row.index - sheet->piece_first;
    POLYAD_TRY(polyad_sheet_check_outer_row(sheet, row, sheet->width - 1, &polyad_coordinates_format));
    for (int n = 0; n < tensor->order; n++) {
        int32_t *index = &entries->arrays.indices[n][entry];
        POLYAD_TRY(labels && labels->modes[n]
                       ? polyad_table_label(&sheet->table, row.line, polyad_field_unguard(fields[n]), "a label",
                                            labels->modes[n], index)
                       : read_index(sheet, row.line, fields[n], tensor, n, index));
    }
    if (entries->arrays.lines)
        entries->arrays.lines[entry] = row.line;
    return polyad_sheet_value(sheet, row.line, fields[tensor->order], sheet->request->options.absent_is_missing,
                              &entries->arrays.values[entry]);
}

static bool names_mode(const polyad_sheet *sheet, int column, const char *stem, int mode)
{
    char name[24];
    snprintf(name, sizeof name, "%s%d", stem, mode + 1);
    return polyad_sheet_names(sheet, column, name);
}

/* The columns are indices if all of them can be, and otherwise labels. */
static polyad_status lay_out_modes(const polyad_sheet *sheet, int first, polyad_tensor_file *file)
{
    polyad_tensor *tensor = &file->tensor;
    const polyad_column_survey *columns = sheet->columns + first;
    bool all_indices = true, has_zero = false;
    for (int n = 0; n < tensor->order; n++)
        all_indices &= columns[n].indices == sheet->rows;
    for (int n = 0; n < tensor->order; n++) {
        if (names_mode(sheet, first + n, index_stem, n) ||
            (all_indices && !names_mode(sheet, first + n, label_stem, n))) {
            has_zero |= columns[n].has_zero;
            continue;
        }
        POLYAD_TRY(polyad_make_labels(file));
        POLYAD_TRY(polyad_labels_create(&file->labels->modes[n]));
    }
    int base = sheet->request->options.index_base;
    tensor->index_base = base >= 0 ? base : !has_zero;
    for (int n = 0; n < tensor->order; n++)
        tensor->shape[n] = columns[n].largest + 1 - tensor->index_base;
    return POLYAD_OK;
}

static polyad_status sort_labels(const polyad_sheet *sheet, const list *entries, int mode)
{
    polyad_tensor *tensor = &entries->file->tensor;
    polyad_labels *labels = entries->file->labels->modes[mode];
    tensor->shape[mode] = polyad_labels_count(labels);
    return polyad_labels_sort(sheet->request->context, labels, entries->arrays.indices[mode], tensor->entries);
}

/* The rows of labels count from 0. */
static void add_base(const list *entries)
{
    const polyad_tensor *tensor = &entries->file->tensor;
    const polyad_tensor_labels *labels = entries->file->labels;
    for (int n = 0; labels && n < tensor->order; n++)
        for (int64_t e = 0; labels->modes[n] && e < tensor->entries; e++)
            entries->arrays.indices[n][e] += tensor->index_base;
}

/* pandas calls a column without a name 0, as in "who,where,0". */
static bool starts_like_header(const polyad_sheet *sheet, int order)
{
    if (polyad_sheet_has_header(sheet) || sheet->request->options.header || sheet->rows < 2 ||
        !polyad_field_is(sheet->names[sheet->width - 1], "0"))
        return false;
    for (int n = 0; n < order; n++)
        if (polyad_field_is_number(sheet->names[n]))
            return false;
    return true;
}

/* Such a row's labels come nowhere else. */
static bool repeats_first_row(const polyad_sheet *piece, list *entries)
{
    bool is_first = piece->piece_first == 0;
    for (int n = 0; n < entries->file->tensor.order; n++) {
        const int32_t *indices = entries->arrays.indices[n];
        if (is_first)
            entries->first_place[n] = indices[0];
        for (int64_t e = is_first; e < piece->piece_rows; e++)
            if (indices[e] == entries->first_place[n])
                return true;
    }
    return false;
}

static polyad_status read_piece(const polyad_sheet *piece, void *argument)
{
    list *entries = argument;
    POLYAD_TRY(piece->request->options.absent_is_missing
                   ? polyad_make_numbered_entries(entries->file, piece->piece_rows, &entries->arrays)
                   : polyad_make_entries(entries->file, piece->piece_rows, 1, &entries->arrays));
    POLYAD_TRY(polyad_sheet_visit(piece, read_entry, entries));
    if (entries->may_start_with_header)
        entries->may_start_with_header = !repeats_first_row(piece, entries);
    if (!entries->dealer)
        return POLYAD_OK;
    add_base(entries);
    return polyad_deal_entries(entries->dealer, &entries->file->tensor);
}

/* Labels get their rows only once all are known, so pieces with labels are read again to be dealt out. */
static polyad_status read_entries(const polyad_sheet *sheet, list *entries)
{
    const polyad_tensor_labels *labels = entries->file->labels;
    polyad_dealer *dealer = sheet->request->input->dealer;
    int order = entries->file->tensor.order;
    entries->dealer = labels ? NULL : dealer;
    entries->may_start_with_header = starts_like_header(sheet, order);
    POLYAD_TRY(polyad_sheet_visit_pieces(sheet, read_piece, entries));
    if (entries->may_start_with_header)
        return polyad_sheet_refuse_first_row(sheet);
    if (!labels)
        return POLYAD_OK;
    for (int n = 0; n < order; n++)
        POLYAD_TRY(labels->modes[n] ? sort_labels(sheet, entries, n) : POLYAD_OK);
    add_base(entries);
    entries->dealer = dealer;
    return dealer ? polyad_sheet_visit_pieces(sheet, read_piece, entries) : POLYAD_OK;
}

polyad_status polyad_sheet_read_coordinates(const polyad_sheet *sheet, polyad_tensor_file *file)
{
    list entries = {.first_column = polyad_sheet_has_row_index(sheet), .file = file};
    int order = sheet->width - entries.first_column - 1;
    if (order < 2 || order > POLYAD_MAX_ORDER)
        return polyad_input_fail(sheet->table.input, "it has %d columns, expected 2 to %d coordinates and a value",
                                 order + 1, POLYAD_MAX_ORDER);
    if (!polyad_sheet_has_header(sheet) && !sheet->request->options.header && !sheet->names[0].length)
        return polyad_sheet_refuse_first_row(sheet);
    file->tensor.order = order;
    POLYAD_TRY(lay_out_modes(sheet, entries.first_column, file));
    return read_entries(sheet, &entries);
}

/* Places, with their fields until the lines are written. */
typedef struct places {
    list entries;
    int width;
    polyad_field *fields;
} places;

static polyad_status find_label(const polyad_sheet *sheet, int64_t line, polyad_field field, int mode, int32_t *row)
{
    char text[POLYAD_MAX_LABEL_BYTES + 1];
    size_t length = polyad_field_copy(polyad_field_unguard(field), text, sizeof text);
    *row = polyad_labels_find(sheet->request->options.labels->modes[mode], text, length);
    if (*row < 0)
        return polyad_text_fail(sheet->table.input, line, "the model has no label %s in mode %d",
                                polyad_field_quotation(field).text, mode + 1);
    return POLYAD_OK;
}

static polyad_status read_place(const polyad_sheet *sheet, polyad_sheet_row row, void *argument)
{
    const places *all = argument;
    const polyad_tensor *tensor = &all->entries.file->tensor;
    const polyad_tensor_labels *labels = sheet->request->options.labels;
    const polyad_field *fields = row.fields + all->entries.first_column;
    memcpy(all->fields + row.index * all->width, fields, (size_t)all->width * sizeof *fields);
    for (int n = 0; n < tensor->order; n++) {
        int32_t *index = &all->entries.arrays.indices[n][row.index];
        bool is_label = labels && labels->modes[n];
        POLYAD_TRY(is_label ? find_label(sheet, row.line, fields[n], n, index)
                            : read_index(sheet, row.line, fields[n], tensor, n, index));
        *index += is_label ? tensor->index_base : 0;
    }
    double value;
    return all->width > tensor->order ? polyad_sheet_value(sheet, row.line, fields[tensor->order], true, &value)
                                      : POLYAD_OK;
}

/* As CSV, whatever the table's separator, with a value's decimal comma made a point. */
static polyad_status keep_lines(const polyad_sheet *sheet, const places *all)
{
    polyad_tensor_file *file = all->entries.file;
    int64_t count = sheet->rows * all->width, room = 0;
    for (int64_t i = 0; i < count; i++)
        room += POLYAD_CSV_FIELD_BYTES(all->fields[i].length);
    POLYAD_TRY(polyad_allocate(&file->lines, room, 1, sheet->table.input->name));
    char *next = file->lines, text[POLYAD_MAX_LABEL_BYTES + 1];
    for (int64_t i = 0; i < count; i++) {
        size_t length = polyad_field_copy(polyad_field_unguard(all->fields[i]), text, sizeof text);
        char *comma = i % all->width == file->tensor.order ? memchr(text, ',', length) : NULL;
        if (comma)
            *comma = '.';
        next += polyad_csv_field(text, length, next);
        *next++ = (i + 1) % all->width ? ',' : '\0';
    }
    file->separator = ',';
    return POLYAD_OK;
}

static polyad_status read_places(const polyad_sheet *sheet, places *all)
{
    const polyad_read_request *request = sheet->request;
    const polyad_tensor_labels *labels = request->options.labels;
    polyad_tensor_file *file = all->entries.file;
    int order = request->model->order;
    if (all->width != order && all->width != order + 1)
        return polyad_text_fail(request->input, sheet->table.first_row.number,
                                "found %d field%s, expected one for each of the model's %d modes, and perhaps a value",
                                all->width, all->width == 1 ? "" : "s", order);
    for (int n = 0; n < order && request->options.index_base < 0; n++)
        if (sheet->columns[all->entries.first_column + n].has_zero && !(labels && labels->modes[n]))
            file->tensor.index_base = 0;
    POLYAD_TRY(polyad_set_shape(&file->tensor, order, request->model->shape));
    POLYAD_TRY(polyad_make_entries(file, sheet->rows, 1, &all->entries.arrays));
    POLYAD_TRY(polyad_allocate(&all->fields, sheet->rows, (size_t)all->width * sizeof *all->fields, "the places"));
    POLYAD_TRY(polyad_sheet_visit(sheet, read_place, all));
    return keep_lines(sheet, all);
}

/* Above labels alone, a header shows only by holding none of the model's. */
static bool starts_with_names(const polyad_sheet *sheet)
{
    const polyad_read_request *request = sheet->request;
    const polyad_tensor_labels *labels = request->options.labels;
    if (!labels || polyad_sheet_has_header(sheet) || request->options.header || sheet->rows < 2)
        return false;
    int32_t row;
    for (int n = 0; n < request->model->order && n < sheet->width; n++)
        if (labels->modes[n] ? find_label(sheet, 0, sheet->names[n], n, &row) == POLYAD_OK
                             : polyad_field_is_number(sheet->names[n]))
            return false;
    return true;
}

polyad_status polyad_sheet_read_places(polyad_sheet *sheet, polyad_tensor_file *file)
{
    if (starts_with_names(sheet)) {
        POLYAD_TRY(polyad_sheet_promote_header(sheet));
        file->doubt = "its first row has none of the model's labels, and was taken for a header (--header yes)";
    }
    places all = {.entries = {.first_column = polyad_sheet_has_row_index(sheet), .file = file}};
    all.width = sheet->width - all.entries.first_column;
    /* A time may follow a rating. */
    if (sheet->request->model->order == 2 && polyad_looks_like_ratings(sheet->request))
        all.width = MIN(all.width, 3);
    polyad_status status = read_places(sheet, &all);
    polyad_free(all.fields);
    return status;
}

static void put_entry(polyad_output *output, const polyad_tensor_labels *labels, int order, const int64_t *index,
                      double value)
{
    for (int n = 0; n < order; n++)
        if (labels->modes[n])
            polyad_put_label(output, labels->modes[n], index[n], ',');
        else
            polyad_put_real(output, (double)(index[n] + 1), ',');
    polyad_put_real(output, value, '\n');
}

static polyad_status put_entries(polyad_output *output, const void *content)
{
    const polyad_write_request *request = content;
    const polyad_tensor *tensor = request->tensor;
    polyad_tensor_labels labels = request->options.labels ? *request->options.labels : (polyad_tensor_labels){0};
    for (int n = 0; n < tensor->order; n++)
        polyad_put_text(output, "%s%d,", labels.modes[n] ? label_stem : index_stem, n + 1);
    polyad_put_text(output, "value\n");
    if (polyad_is_dense(tensor)) {
        for (polyad_walk walk = polyad_walk_begin(tensor, POLYAD_DENSE_C); !walk.ended && !output->error;
             polyad_walk_on(&walk))
            put_entry(output, &labels, tensor->order, walk.index, polyad_value_at(tensor, walk.position));
        return POLYAD_OK;
    }
    for (int64_t e = 0, index[POLYAD_MAX_ORDER]; e < tensor->entries && !output->error; e++) {
        for (int n = 0; n < tensor->order; n++)
            index[n] = polyad_index_at(tensor, n, e);
        put_entry(output, &labels, tensor->order, index, polyad_value_at(tensor, e));
    }
    return POLYAD_OK;
}

polyad_status polyad_csv_write_coordinates(const polyad_write_request *request)
{
    const polyad_tensor *tensor = request->tensor;
    const polyad_tensor_labels *labels = request->options.labels;
    for (int n = 0; n < tensor->order && !polyad_is_dense(tensor) && !request->options.allow_loss; n++)
        if (labels && labels->modes[n] ? request->summary->empty_slices[n] > 0 : !polyad_ends_with_entry(tensor, n))
            return polyad_fail(
                POLYAD_ERROR_INPUT,
                "cannot write %s: the size of mode %d would be lost with its empty slices. --lossy allows that",
                request->path, n + 1);
    return polyad_output_write(request->path, put_entries, request);
}
