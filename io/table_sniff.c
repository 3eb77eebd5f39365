/* How a table is laid out, judged by trying each separator on its first rows. */
#include "io/table.h"

#include <sys/param.h>

enum {
    SAMPLE_ROWS = 200,
    SAMPLE_COLUMNS = 64, /* whose fields are looked at */
    SAMPLE_BYTES = 4 * POLYAD_MAX_LINE_BYTES
};

static const char byte_order_mark[] = "\xef\xbb\xbf";

/* In the order of preference. A comma may be a decimal mark, and blanks may be part of a label. */
static const char separators[] = "\t:;|, ";

typedef struct sample_row {
    polyad_line line;
    int width;               /* up to the last field that is not empty */
    int written;             /* with the empty ones after it */
    uint64_t cells, numbers; /* a bit for each column that is not empty, and that holds a number */
    uint64_t words;          /* and that holds neither a number nor a mark for a missing one */
    polyad_decimal_mark mark;
} sample_row;

typedef struct sample {
    char separator;
    sample_row rows[SAMPLE_ROWS];
    int count;
    int usual_written, usual_rows; /* how most rows are split, and how many are */
    int numbers;
} sample;

static int count_bits(uint64_t bits)
{
    return __builtin_popcountll(bits);
}

/* The next line that is whole in the window. A zeroed `line` stands before the first. */
static bool next_line(const polyad_input *input, polyad_line *line)
{
    if (line->number == 0 && memcmp(input->window, byte_order_mark, strlen(byte_order_mark)) == 0)
        line->next_offset = (int64_t)strlen(byte_order_mark);
    if (line->next_offset >= input->end)
        return false;
    const char *text = polyad_input_at(input, line->next_offset);
    line->number++;
    line->begin = line->next_offset;
    line->next_offset += polyad_skip_line(text) - text;
    return input->ended || line->next_offset <= input->end || line->number == 1;
}

/* Returns false for a blank line or a comment. */
static bool describe_row(const char *text, char separator, sample_row *row)
{
    const char *first = polyad_skip_blanks(text);
    polyad_field fields[SAMPLE_COLUMNS];
    row->width = polyad_table_split(separator, &text, fields, SAMPLE_COLUMNS, &row->written);
    for (int c = 0; c < MIN(row->width, SAMPLE_COLUMNS); c++) {
        row->cells |= (uint64_t)(fields[c].length > 0) << c;
        if (!polyad_field_is_number(fields[c])) {
            row->words |= (uint64_t)!polyad_field_is_missing(fields[c]) << c;
            continue;
        }
        row->numbers |= UINT64_C(1) << c;
        row->mark = row->mark ? row->mark : polyad_field_decimal_mark(fields[c]);
    }
    return row->width != 0 && !((*first == '#' || *first == '%') && polyad_ends_field(first[1]));
}

/* Of two ways that are as common, the later row's wins, since titles come first. */
static void find_usual_split(sample *s)
{
    for (const sample_row *row = s->rows; row < s->rows + s->count; row++) {
        int alike = 0;
        for (const sample_row *other = s->rows; other < s->rows + s->count; other++)
            alike += other->written == row->written;
        if (row->written > 1 && alike >= s->usual_rows) {
            s->usual_written = row->written;
            s->usual_rows = alike;
        }
        s->numbers += count_bits(row->numbers);
    }
}

static void take_sample(const polyad_input *input, char separator, sample *s)
{
    *s = (sample){.separator = separator, .usual_written = 1};
    for (polyad_line line = {0}; s->count < SAMPLE_ROWS && next_line(input, &line);) {
        s->rows[s->count] = (sample_row){.line = line};
        s->count += describe_row(polyad_input_at(input, line.begin), separator, &s->rows[s->count]);
    }
    find_usual_split(s);
}

static bool splits_most_rows(const sample *s)
{
    return 2 * s->usual_rows > s->count;
}

/* A wrong separator leaves numbers joined to their neighbours, even if it is in every row. */
static bool is_better(const sample *s, const sample *best)
{
    if (splits_most_rows(s) != splits_most_rows(best))
        return splits_most_rows(s);
    if (s->numbers != best->numbers)
        return s->numbers > best->numbers;
    return s->count - s->usual_rows < best->count - best->usual_rows;
}

/* The columns in which the usual rows have numbers, and no more words than numbers. */
static uint64_t numeric_columns(const sample *s)
{
    uint64_t columns = 0;
    for (int c = 0; c < SAMPLE_COLUMNS; c++) {
        int numbers = 0, words = 0;
        for (const sample_row *row = s->rows; row < s->rows + s->count; row++)
            if (row->written == s->usual_written) {
                numbers += (int)(row->numbers >> c & 1);
                words += (int)(row->words >> c & 1);
            }
        columns |= (uint64_t)(numbers && numbers >= words) << c;
    }
    return columns;
}

/* How many cells the fullest row with a number has. */
static int most_cells(const sample *s, uint64_t numeric)
{
    int most = 0;
    for (const sample_row *row = s->rows; row < s->rows + s->count; row++)
        if (row->written == s->usual_written && (row->numbers & numeric))
            most = MAX(most, count_bits(row->cells));
    return most;
}

/* The fullest row of words above the first full row with a number; or -1. A column of row names may have no name. */
static int find_header(const sample *s, uint64_t numeric)
{
    int full = most_cells(s, numeric), least = MAX(full - 1, MIN(full, 2)), header = -1;
    for (int r = 0; r < s->count && numeric; r++) {
        const sample_row *row = &s->rows[r];
        int cells = count_bits(row->cells);
        if (row->written != s->usual_written && row->width != s->usual_written)
            continue;
        if (row->numbers & numeric) {
            if (cells >= full || header >= 0)
                break;
        } else if ((row->words & numeric) && cells >= least) {
            header = r;
            least = cells + 1;
        }
    }
    return header;
}

/* Without a header, only what cannot be a damaged row is passed over: one cell of words, or a sentence. */
static bool is_title(const polyad_input *input, const sample *s, const sample_row *row)
{
    bool unusual = row->written != s->usual_written;
    if (unusual && *polyad_skip_blanks(polyad_input_at(input, row->line.begin)) == '#')
        return true;
    if (s->usual_written == 1 || !row->words || (row->numbers & row->cells & -row->cells))
        return false;
    return count_bits(row->cells) == 1 || (s->separator == ' ' && row->written > s->usual_written && !row->numbers);
}

/* Trims the columns that are empty in every usual row from `first` on. */
static void find_columns(const sample *s, int first, polyad_table *table)
{
    uint64_t cells = 0;
    int width = 0;
    for (const sample_row *row = s->rows + first; row < s->rows + s->count; row++)
        if (row->written == s->usual_written) {
            cells |= row->cells;
            width = MAX(width, row->width);
            table->mark = table->mark ? table->mark : row->mark;
        }
    table->margin = cells ? __builtin_ctzll(cells) : 0;
    table->columns = (width ? width : s->usual_written) - table->margin;
}

void polyad_table_sniff(const polyad_input *input, polyad_table *table)
{
    sample best, s;
    take_sample(input, separators[0], &best);
    for (const char *separator = separators + 1; *separator; separator++) {
        take_sample(input, *separator, &s);
        if (is_better(&s, &best))
            best = s;
    }
    *table = (polyad_table){.input = input, .separator = best.separator};
    int header = find_header(&best, numeric_columns(&best)), first = header + 1;
    while (header < 0 && first < best.count - 1 && is_title(input, &best, &best.rows[first]))
        first++;
    table->title_rows = header < 0 ? first : header;
    if (header >= 0)
        table->header = best.rows[header].line;
    if (first < best.count) {
        table->first_row = best.rows[first].line;
        find_columns(&best, table->title_rows, table);
    }
}

/* Whether the window ends within the first rows, though no line in it is too long. */
static bool cuts_sample(const polyad_input *input)
{
    polyad_line line = {0};
    while (line.number <= SAMPLE_ROWS && next_line(input, &line))
        continue;
    return !input->ended && line.number <= SAMPLE_ROWS && input->end <= line.number * POLYAD_MAX_LINE_BYTES;
}

polyad_status polyad_table_open(polyad_input *input, polyad_table *table)
{
    POLYAD_TRY(polyad_input_extend(input, SAMPLE_BYTES));
    if (memchr(input->window, '\0', (size_t)MIN(input->end, POLYAD_MAX_LABEL_BYTES)))
        return polyad_fail(POLYAD_ERROR_INPUT,
                           "%s is binary data or UTF-16 text, expected a table of text; save it as CSV in UTF-8",
                           input->name);
    while (cuts_sample(input))
        POLYAD_TRY(polyad_input_extend(input, input->end + input->end / 2));
    polyad_table_sniff(input, table);
    return POLYAD_OK;
}

void polyad_table_promote_header(polyad_table *table)
{
    table->header = table->first_row;
    table->first_row =
        (polyad_line){.number = table->header.number + 1, .begin = MIN(table->header.next_offset, table->input->end)};
}

polyad_batch polyad_table_first_batch(const polyad_table *table)
{
    return (polyad_batch){.next_offset = table->first_row.begin, .next_line = table->first_row.number};
}
