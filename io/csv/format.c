/* Tables as formats: telling a dense matrix from a list of coordinates, and either from a model. */
#include "io/csv/sheet.h"

#include <inttypes.h>

typedef enum reading {
    MATRIX,
    COORDINATES,
    AMBIGUOUS
} reading;

static bool names_a_value(const polyad_sheet *sheet, int column)
{
    static const char *const names[] = {"value", "values", "val", "count", "counts", "freq", "rating", NULL};
    return polyad_sheet_has_header(sheet) && polyad_field_is_among(sheet->names[column], names);
}

/* Judges by the columns that would be coordinates: all but the last. doc/formats.md gives the rules. */
static reading judge(const polyad_sheet *sheet)
{
    int first = polyad_sheet_has_row_index(sheet), last = sheet->width - 1;
    if (last - first < 2 || last - first > POLYAD_MAX_ORDER || sheet->request->purpose == POLYAD_FOR_ROWS)
        return MATRIX;
    bool later_words = false;
    int64_t measures = 0; /* cells that cannot be indices, outside columns of words */
    for (int c = first; c < last; c++) {
        const polyad_column_survey *column = &sheet->columns[c];
        later_words |= c > 0 && polyad_column_is_words(column);
        measures += polyad_column_is_words(column) ? 0 : sheet->rows - column->indices;
    }
    bool is_ours = polyad_sheet_names(sheet, 0, "label1") || polyad_sheet_names(sheet, 0, "index1");
    if (names_a_value(sheet, last))
        return !measures || later_words || sheet->first_column_repeats || is_ours ? COORDINATES : AMBIGUOUS;
    if (later_words || (polyad_column_is_words(&sheet->columns[0]) && sheet->first_column_repeats))
        return measures || (!later_words && polyad_sheet_has_header(sheet)) ? AMBIGUOUS : COORDINATES;
    /* It may be FROSTT text with a slip in its first line. */
    if (measures == 1 && sheet->table.separator == ' ' && !polyad_sheet_has_header(sheet))
        return AMBIGUOUS;
    if (measures || first || polyad_column_is_words(&sheet->columns[0]))
        return MATRIX;
    return AMBIGUOUS;
}

/* A table of the model's own size gives its holes as the places. */
static bool lists_places(const polyad_sheet *sheet)
{
    const polyad_cp_model *model = sheet->request->model;
    int named = polyad_sheet_has_corner(sheet) || polyad_column_is_words(&sheet->columns[0]);
    bool has_its_size = model->order == 2 && sheet->rows == model->shape[0] && sheet->width - named == model->shape[1];
    if (!has_its_size)
        return true;
    for (int c = named; c < sheet->width && c < POLYAD_SURVEYED_COLUMNS; c++)
        if (sheet->columns[c].words + sheet->columns[c].numbers < sheet->rows && !names_a_value(sheet, c))
            return false;
    return sheet->width <= model->order + 1;
}

static polyad_status read_as_matrix(polyad_sheet *sheet, polyad_tensor_file *file)
{
    file->format = polyad_table_format.name;
    return polyad_sheet_read_matrix(sheet, file);
}

static polyad_status read_as_coordinates(polyad_sheet *sheet, polyad_tensor_file *file)
{
    file->format = polyad_coordinates_format.name;
    POLYAD_TRY(sheet->request->input->dealer ? POLYAD_OK : polyad_sheet_hold(sheet));
    return sheet->request->model ? polyad_sheet_read_places(sheet, file) : polyad_sheet_read_coordinates(sheet, file);
}

/* The last column holds values in either reading. Words there can only be the names of the rows, if no others are. */
static polyad_status settle_last_column(polyad_sheet *sheet)
{
    int last = sheet->width - 1, other_words = 0, numeric = 0;
    if (last < 1 || last >= POLYAD_SURVEYED_COLUMNS || !polyad_column_is_words(&sheet->columns[last]))
        return POLYAD_OK;
    for (int c = 0; c < last; c++) {
        other_words += polyad_column_is_words(&sheet->columns[c]);
        numeric += sheet->columns[c].numbers > 0;
    }
    if (!numeric)
        return POLYAD_OK;
    if (!other_words && !sheet->picks)
        return polyad_sheet_move_first(sheet, last);
    return polyad_input_fail(
        sheet->table.input,
        "its last column holds words, expected values. Choose and order the columns with --columns, "
        "by name or number: the labels first, and the values last");
}

static polyad_status read_as_judged(polyad_sheet *sheet, polyad_tensor_file *file)
{
    const polyad_read_request *request = sheet->request;
    if (polyad_sheet_is_model(sheet)) {
        POLYAD_TRY(polyad_sheet_hold(sheet));
        return polyad_sheet_read_model(sheet, file);
    }
    if (request->purpose == POLYAD_FOR_MODEL)
        return polyad_refuse_as_model(request, "a table");
    if (request->model)
        return lists_places(sheet) ? read_as_coordinates(sheet, file) : read_as_matrix(sheet, file);
    POLYAD_TRY(settle_last_column(sheet));
    reading found = judge(sheet);
    if (found == AMBIGUOUS)
        return polyad_input_fail(
            request->input,
            "it is ambiguous: its %d columns may be a dense matrix (--format table), or the "
            "coordinates and the value of an entry (--format coordinates). --columns chooses among them",
            sheet->width);
    return found == COORDINATES ? read_as_coordinates(sheet, file) : read_as_matrix(sheet, file);
}

static polyad_status read_sheet(const polyad_read_request *request,
                                polyad_status (*read)(polyad_sheet *sheet, polyad_tensor_file *file),
                                polyad_tensor_file *file)
{
    polyad_sheet sheet;
    polyad_status status = polyad_sheet_open(request, &sheet);
    sheet.rounded = &file->rounded;
    if (status == POLYAD_OK)
        status = read(&sheet, file);
    polyad_sheet_close(&sheet);
    return status;
}

static polyad_status read_table(const polyad_read_request *request, polyad_tensor_file *file)
{
    return read_sheet(request, read_as_matrix, file);
}

static polyad_status read_coordinates(const polyad_read_request *request, polyad_tensor_file *file)
{
    return read_sheet(request, read_as_coordinates, file);
}

static polyad_status read_csv(const polyad_read_request *request, polyad_tensor_file *file)
{
    return read_sheet(request, read_as_judged, file);
}

static polyad_status write_dense(const polyad_write_request *request)
{
    return request->tensor->order == 2 ? polyad_csv_write_matrix(request) : polyad_csv_write_coordinates(request);
}

const polyad_format polyad_table_format = {.name = "table",
                                           .endings = ".csv",
                                           .read = read_table,
                                           .write_dense = polyad_csv_write_matrix,
                                           .only_matrices = true,
                                           .keeps_tensor_labels = true};

const polyad_format polyad_coordinates_format = {.name = "coordinates",
                                                 .endings = ".csv",
                                                 .read = read_coordinates,
                                                 .write_sparse = polyad_csv_write_coordinates,
                                                 .write_dense = polyad_csv_write_coordinates,
                                                 .keeps_tensor_labels = true};

const polyad_format polyad_csv_format = {.name = "csv",
                                         .endings = ".csv",
                                         .read = read_csv,
                                         .write_sparse = polyad_csv_write_coordinates,
                                         .write_dense = write_dense,
                                         .write_model = polyad_csv_write_model,
                                         .keeps_tensor_labels = true,
                                         .keeps_model_labels = true};
