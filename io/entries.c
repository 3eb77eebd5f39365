/*
 * The lines of a batch are counted before they are parsed, so each chunk writes straight to its place in the arrays.
 * A plain file is one batch. The batches of a stream are joined at the end, with one copy.
 */
#include "io/entries.h"

#include "io/cells.h"
#include "io/dealer.h"
#include "io/scan.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* Coordinate arrays, in one block. */
typedef struct arrays {
    void *memory;
    double *values; /* or NULL */
    int64_t *lines; /* likewise */
    int32_t *indices[POLYAD_MAX_ORDER];
    int64_t entries;
} arrays;

/* What some lines say about the index base, the shape and the values. */
typedef struct extent {
    int64_t zero_line; /* the first with an index 0, which rules out base 1; or 0 */
    int64_t full_line; /* the first with an index equal to its mode's size, which rules out base 0; or 0 */
    int full_mode;
    bool rounded;
    int32_t largest[POLYAD_MAX_ORDER];
} extent;

/* One chunk's share of the arrays. */
typedef struct share {
    int64_t first, entries;
    extent seen;
} share;

typedef struct reader {
    polyad_input *input;
    polyad_entry_layout layout;
    int64_t sizes[POLYAD_MAX_ORDER]; /* the shape, or else the limit */
    int64_t first_line;
    const int64_t **line_numbers; /* NULL: not wanted */
    polyad_batch batch;
    share *shares; /* of this batch */
    arrays *parts; /* one for each batch so far */
    int64_t part_count;
    const polyad_cell_sink *sink; /* or NULL */
    int64_t passed_on;            /* entries, to that */
    extent seen;
} reader;

static int value_count(const polyad_entry_layout *layout)
{
    return layout->has_values + layout->further_values;
}

static int field_count(const polyad_entry_layout *layout)
{
    return layout->order + value_count(layout);
}

static polyad_status allocate_arrays(const reader *r, int64_t capacity, arrays *part)
{
    size_t value_bytes = (size_t)value_count(&r->layout) * sizeof(double);
    size_t wide_bytes = value_bytes + (r->line_numbers ? sizeof(int64_t) : 0);
    *part = (arrays){0};
    POLYAD_TRY(polyad_allocate(&part->memory, MAX(capacity, 1), wide_bytes + (size_t)r->layout.order * sizeof(int32_t),
                               r->input->name));
    part->values = r->layout.has_values ? part->memory : NULL;
    part->lines = r->line_numbers ? (int64_t *)((char *)part->memory + (size_t)capacity * value_bytes) : NULL;
    for (int n = 0; n < r->layout.order; n++)
        part->indices[n] = (int32_t *)((char *)part->memory + (size_t)capacity * wide_bytes) + n * capacity;
    return POLYAD_OK;
}

static void append_entries(const polyad_entry_layout *layout, arrays *to, const arrays *from, int64_t first,
                           int64_t count)
{
    int order = layout->order, width = value_count(layout);
    if (to != from || to->entries != first) {
        for (int n = 0; n < order; n++)
            memmove(to->indices[n] + to->entries, from->indices[n] + first, (size_t)count * sizeof(int32_t));
        if (to->values)
            memmove(to->values + to->entries * width, from->values + first * width,
                    (size_t)(count * width) * sizeof(double));
        if (to->lines)
            memmove(to->lines + to->entries, from->lines + first, (size_t)count * sizeof(int64_t));
    }
    to->entries += count;
}

static polyad_status wrong_field_count(const reader *r, int64_t line, const char *text)
{
    int found = polyad_count_fields(text, NULL);
    if (r->layout.order == 0)
        return polyad_text_fail(r->input, line, "found %d field%s, expected %d", found, found == 1 ? "" : "s",
                                value_count(&r->layout));
    polyad_status status =
        polyad_text_fail(r->input, line, "found %d field%s, expected %d (%d indices%s)", found, found == 1 ? "" : "s",
                         field_count(&r->layout), r->layout.order, r->layout.has_values ? " and a value" : "");
    /* The first entry may be the one at fault. */
    if (line > r->first_line)
        return polyad_fail(status, "%s, as on line %" PRId64, polyad_error_message(), r->first_line);
    return status;
}

/* Takes a value that is not a finite number, where that is allowed, and moves `*end` past it. */
static polyad_status parse_odd_value(const reader *r, int64_t line, const char *field, double *value, const char **end)
{
    *end = polyad_scan_non_finite(field, value);
    if (!*end || (isinf(*value) && !r->layout.allows_infinity))
        return polyad_text_unexpected(r->input, line, field, "a finite number");
    if (!r->layout.allows_nan)
        return polyad_text_unexpected(r->input, line, field,
                                      "a finite number. Missing values need --absent missing, with which absent "
                                      "entries are missing too, instead of zero");
    return POLYAD_OK;
}

/* Notes an index that only one base allows, and refuses one that the base in force, or both, do not. */
static polyad_status check_edge_index(const reader *r, int64_t line, int mode, int64_t index, const char *field,
                                      extent *seen)
{
    int base = r->layout.index_base;
    if (index == 0 && base == 1)
        return polyad_text_unexpected(r->input, line, field, "an index from 1, as the index base is 1");
    if (index > r->sizes[mode] - (base == 0))
        return polyad_text_fail(r->input, line, "index %s is outside mode %d, whose size by %s is %" PRId64 "%s",
                                polyad_quote_field(field).text, mode + 1, r->layout.shape_from, r->sizes[mode],
                                base == 0 ? " (indices count from 0)" : "");
    if (index == 0 && !seen->zero_line)
        seen->zero_line = line;
    if (index != 0 && !seen->full_line) {
        seen->full_line = line;
        seen->full_mode = mode;
    }
    return POLYAD_OK;
}

/* Parses the line whose first field is at `*cursor`, and moves the cursor past its last. */
static inline polyad_status parse_entry(const reader *r, int64_t line, const char **cursor, const arrays *part,
                                        int64_t entry, extent *seen)
{
    const char *field = *cursor;
    for (int n = 0, order = r->layout.order; n < order; n++) {
        int64_t index;
        const char *end = polyad_scan_whole(field, &index);
        if (!end && polyad_ends_data(*field))
            return wrong_field_count(r, line, *cursor);
        if (!end)
            return polyad_text_unexpected(r->input, line, field, "an index (a whole number, not negative)");
        if (index == 0 || index >= r->sizes[n])
            POLYAD_TRY(check_edge_index(r, line, n, index, field, seen));
        part->indices[n][entry] = (int32_t)index;
        seen->largest[n] = MAX(seen->largest[n], (int32_t)index);
        field = polyad_skip_blanks(end);
    }
    for (int v = 0, width = value_count(&r->layout); v < width; v++) {
        double *value = &part->values[entry * width + v];
        const char *end = polyad_scan_real(field, value);
        if (!end && polyad_ends_data(*field))
            return wrong_field_count(r, line, *cursor);
        if (!end || !isfinite(*value))
            POLYAD_TRY(parse_odd_value(r, line, field, value, &end));
        else if (fabs(*value) >= 0x1p53)
            seen->rounded |= polyad_was_rounded(field, *value);
        field = polyad_skip_blanks(end);
    }
    if (!polyad_ends_data(*field))
        return wrong_field_count(r, line, *cursor);
    if (part->lines)
        part->lines[entry] = line;
    *cursor = field;
    return POLYAD_OK;
}

static polyad_status parse_chunk(void *argument, int64_t index, const char *text)
{
    const reader *r = argument;
    const polyad_chunk chunk = r->batch.chunks[index];
    const arrays *part = &r->parts[r->part_count - 1];
    const char *end = text + (chunk.end - chunk.begin);
    share own = {.first = r->shares[index].first}; /* a copy, so that cores share no cache line */
    polyad_status status = POLYAD_OK;
    for (int64_t line = 0; line < chunk.lines && text < end && status == POLYAD_OK; line++) {
        text = polyad_skip_blanks(text);
        if (!polyad_holds_no_data(*text) && !(r->layout.comment && *text == r->layout.comment))
            status = parse_entry(r, chunk.first_line + line, &text, part, own.first + own.entries++, &own.seen);
        text = polyad_skip_line(text);
    }
    r->shares[index] = own;
    return status;
}

static polyad_status merge_extent(reader *r, const extent *later)
{
    extent *seen = &r->seen;
    for (int n = 0; n < r->layout.order; n++)
        seen->largest[n] = MAX(seen->largest[n], later->largest[n]);
    seen->rounded |= later->rounded;
    if (!seen->zero_line)
        seen->zero_line = later->zero_line;
    if (!seen->full_line) {
        seen->full_line = later->full_line;
        seen->full_mode = later->full_mode;
    }
    if (!seen->zero_line || !seen->full_line)
        return POLYAD_OK;
    int64_t size = r->sizes[seen->full_mode];
    return polyad_text_fail(r->input, MAX(seen->zero_line, seen->full_line),
                            "line %" PRId64 " has an index 0, so indices count from 0, but then index %" PRId64
                            " on line %" PRId64 " is outside mode %d, whose size by %s is %" PRId64,
                            seen->zero_line, size, seen->full_line, seen->full_mode + 1, r->layout.shape_from, size);
}

/* Adds a part with room for the batch, and gives each chunk its share. */
static polyad_status add_part(reader *r)
{
    arrays *parts = reallocarray(r->parts, (size_t)r->part_count + 1, sizeof *parts);
    if (!parts)
        return polyad_input_out_of_memory(r->input);
    r->parts = parts;
    free(r->shares);
    r->shares = calloc((size_t)r->batch.count, sizeof *r->shares);
    if (!r->shares)
        return polyad_input_out_of_memory(r->input);
    int64_t capacity = 0, shortest_entry = INT64_C(2) * field_count(&r->layout);
    for (int64_t c = 0; c < r->batch.count; c++) {
        const polyad_chunk *chunk = &r->batch.chunks[c];
        r->shares[c].first = capacity;
        capacity += MIN(chunk->lines, (chunk->end - chunk->begin) / shortest_entry + 1);
    }
    return allocate_arrays(r, capacity, &r->parts[r->part_count++]);
}

static polyad_status pass_on(reader *r, const arrays *part)
{
    polyad_tensor dense = *r->layout.dense;
    dense.values = part->values;
    int width = value_count(&r->layout);
    POLYAD_TRY(r->sink->take(r->sink->owner, &dense, r->passed_on * width, part->entries * width));
    r->passed_on += part->entries;
    polyad_free(part->memory);
    r->part_count--;
    return POLYAD_OK;
}

static polyad_status read_batch(polyad_context *context, reader *r)
{
    POLYAD_TRY(polyad_text_next_batch(context, r->input, &r->batch));
    POLYAD_TRY(add_part(r));
    int64_t reached;
    polyad_status status = polyad_text_parse(context, r->input, &r->batch, parse_chunk, r, &reached);
    /* Two lines that disagree on the base may come before the line that failed. */
    for (int64_t c = 0; c < reached; c++)
        POLYAD_TRY(merge_extent(r, &r->shares[c].seen));
    POLYAD_TRY(status);

    /* Close the gaps that comments and blank lines have left. */
    arrays *part = &r->parts[r->part_count - 1];
    for (int64_t c = 0; c < r->batch.count; c++)
        append_entries(&r->layout, part, part, r->shares[c].first, r->shares[c].entries);
    return r->sink ? pass_on(r, part) : POLYAD_OK;
}

/* Each part is freed as soon as it is copied, and the whole takes memory only as it fills. */
static polyad_status join_parts(reader *r, arrays *whole)
{
    if (r->part_count == 1) {
        *whole = r->parts[--r->part_count];
        return POLYAD_OK;
    }
    int64_t entries = 0;
    for (int64_t p = 0; p < r->part_count; p++)
        entries += r->parts[p].entries;
    POLYAD_TRY(allocate_arrays(r, entries, whole));
    for (arrays *part = r->parts; part < r->parts + r->part_count; part++) {
        append_entries(&r->layout, whole, part, 0, part->entries);
        polyad_free(part->memory);
    }
    r->part_count = 0;
    return POLYAD_OK;
}

static polyad_status read_tensor(polyad_context *context, reader *r, polyad_tensor_file *file)
{
    do
        POLYAD_TRY(read_batch(context, r));
    while (!r->batch.last);
    arrays whole;
    POLYAD_TRY(join_parts(r, &whole));

    polyad_tensor *tensor = &file->tensor;
    polyad_tensor_init(tensor);
    file->memory = whole.memory;
    file->rounded = r->seen.rounded;
    if (r->line_numbers)
        *r->line_numbers = whole.lines;
    tensor->order = r->layout.order;
    tensor->entries = whole.entries + r->passed_on;
    tensor->index_type = POLYAD_I32;
    tensor->index_base = r->layout.index_base >= 0 ? r->layout.index_base : !r->seen.zero_line;
    tensor->values = whole.values;
    for (int n = 0; n < tensor->order; n++) {
        tensor->indices[n] = whole.indices[n];
        tensor->shape[n] = r->layout.shape ? r->sizes[n] : (int64_t)r->seen.largest[n] + 1 - tensor->index_base;
    }
    return POLYAD_OK;
}

polyad_entry_layout polyad_layout_for(const polyad_read_request *request, int order)
{
    bool for_rows = request->purpose == POLYAD_FOR_ROWS;
    return (polyad_entry_layout){.order = order,
                                 .has_values = true,
                                 .allows_nan = order == 0 || for_rows || request->options.absent_is_missing,
                                 .keeps_lines = order > 0 && request->options.absent_is_missing && !request->model,
                                 .allows_infinity = for_rows,
                                 .index_base = request->options.index_base,
                                 .shape_from = "the header"};
}

polyad_status polyad_check_entry_count(const polyad_input *input, int64_t line, int64_t declared, int64_t found)
{
    if (declared == found)
        return POLYAD_OK;
    return polyad_text_fail(input, line, "the header declares %" PRId64 " entries, but the file has %" PRId64, declared,
                            found);
}

polyad_status polyad_entries_read(polyad_context *context, polyad_input *input, const polyad_line *first,
                                  const polyad_entry_layout *layout, polyad_tensor_file *file,
                                  const int64_t **line_numbers)
{
    if (input->dealer && layout->order)
        return polyad_deal_lines(input->dealer, first, layout, &file->tensor);
    reader r = {.input = input,
                .layout = *layout,
                .sink = layout->dense ? input->sink : NULL,
                .line_numbers = !line_numbers && layout->keeps_lines ? &file->line_numbers : line_numbers,
                .first_line = layout->first_line ? layout->first_line : first->number,
                .batch = {.next_offset = first->begin, .next_line = first->number}};
    if (r.sink)
        input->file_bytes = 0; /* a stream comes in batches */
    if (!layout->shape)
        r.layout.shape_from = "polyad's limit";
    for (int n = 0; n < layout->order; n++)
        r.sizes[n] = layout->shape ? layout->shape[n] : POLYAD_MAX_MODE_SIZE;
    polyad_status status = read_tensor(context, &r, file);
    for (int64_t p = 0; p < r.part_count; p++)
        polyad_free(r.parts[p].memory);
    free(r.parts);
    free(r.shares);
    free(r.batch.chunks);
    return status;
}
