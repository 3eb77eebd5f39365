#include "io/text.h"

#include "io/scan.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    CHUNK_BYTES = 1 << 18, /* stays in a core's cache between being read and being parsed */
    STREAM_BATCH_BYTES = 1 << 22,
    PARSING_COST = 8 /* parsing a byte takes as long as passing over so many */
};

static const char byte_order_mark[] = "\xef\xbb\xbf";

polyad_status polyad_text_fail(const polyad_input *input, int64_t line, const char *format, ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return polyad_fail(POLYAD_ERROR_INPUT, "%s, line %" PRId64 ": %s", input->name, line, cause);
}

polyad_status polyad_text_unexpected(const polyad_input *input, int64_t line, const char *field, const char *expected)
{
    polyad_quotation found = polyad_quote_field(field);
    const char *hint = "";
    if (strpbrk(found.text, ",;:|"))
        hint = ". Fields must be separated by spaces or tabs, not by commas or other marks, and decimals need a point";
    return polyad_text_fail(input, line, "found %s, expected %s%s", found.text, expected, hint);
}

polyad_status polyad_text_wholes(const polyad_input *input, const polyad_line *line, const char *expected,
                                 int64_t *values)
{
    const char *field = polyad_input_at(input, line->begin);
    for (int i = 0; i < line->fields; i++) {
        const char *end = polyad_scan_whole(field, &values[i]);
        if (!end)
            return polyad_text_unexpected(input, line->number, field, expected);
        field = polyad_skip_blanks(end);
    }
    return POLYAD_OK;
}

polyad_status polyad_text_reals(const polyad_input *input, const polyad_line *line, int64_t count, double *values)
{
    if (line->fields != count)
        return polyad_text_fail(input, line->number, "found %d field%s, expected %" PRId64 " number%s", line->fields,
                                line->fields == 1 ? "" : "s", count, count == 1 ? "" : "s");
    const char *field = polyad_input_at(input, line->begin);
    for (int i = 0; i < line->fields; i++) {
        const char *end = polyad_scan_real(field, &values[i]);
        if (!end || !isfinite(values[i]))
            return polyad_text_unexpected(input, line->number, field, "a finite number");
        field = polyad_skip_blanks(end);
    }
    return POLYAD_OK;
}

polyad_status polyad_text_check_sizes(const polyad_input *input, const polyad_line *line, int order,
                                      const int64_t *shape)
{
    for (int n = 0; n < order; n++)
        if (shape[n] < 1 || shape[n] > POLYAD_MAX_MODE_SIZE)
            return polyad_text_fail(input, line->number, "mode %d has size %" PRId64 ", expected 1 to the limit of %d",
                                    n + 1, shape[n], POLYAD_MAX_MODE_SIZE);
    return POLYAD_OK;
}

static polyad_status line_too_long(const polyad_input *input, int64_t line)
{
    return polyad_text_fail(input, line, "the line is longer than the limit of %d bytes", POLYAD_MAX_LINE_BYTES);
}

/* Moves to the next line of any kind, and brings all of it into the window. */
static polyad_status load_line(polyad_input *input, polyad_line *line)
{
    line->number++;
    line->begin = line->next_offset;
    for (;;) {
        const char *text = polyad_input_at(input, line->begin);
        line->next_offset = line->begin + (polyad_skip_line(text) - text);
        if (MIN(line->next_offset, input->end) - line->begin > POLYAD_MAX_LINE_BYTES)
            return line_too_long(input, line->number);
        if (line->next_offset <= input->end || input->ended)
            return POLYAD_OK;
        POLYAD_TRY(polyad_input_extend(input, 2 * input->end));
    }
}

polyad_status polyad_text_next_line(polyad_input *input, polyad_line *line)
{
    if (line->number == 0 && polyad_input_starts_with(input, byte_order_mark))
        line->next_offset = (int64_t)strlen(byte_order_mark);
    while (line->next_offset <= input->end) {
        POLYAD_TRY(load_line(input, line));
        const char *text = polyad_input_at(input, line->begin), *first = polyad_skip_blanks(text), *end;
        if (polyad_holds_no_data(*first))
            continue;
        line->fields = polyad_count_fields(first, &end);
        line->begin += first - text;
        line->end = line->begin + (end - first);
        return POLYAD_OK;
    }
    line->begin = line->end = input->end;
    line->fields = 0;
    return POLYAD_OK;
}

polyad_status polyad_text_next_line_after(polyad_input *input, char comment, polyad_line *line)
{
    do
        POLYAD_TRY(polyad_text_next_line(input, line));
    while (line->fields && *polyad_input_at(input, line->begin) == comment);
    return POLYAD_OK;
}

const char *polyad_text_first_field(const polyad_input *input, char comment)
{
    const char *text = input->window, *end = polyad_input_at(input, input->end);
    if (polyad_input_starts_with(input, byte_order_mark))
        text += strlen(byte_order_mark);
    for (; text < end; text = polyad_skip_line(text)) {
        text = polyad_skip_blanks(text);
        if (!polyad_holds_no_data(*text) && *text != comment)
            return text;
    }
    return end;
}

/* Jobs read a plain file for themselves, so that its text is never resident and reading scales with the cores. */
static bool is_read_by_jobs(const polyad_input *input)
{
    return !input->ended && input->file_bytes >= input->end;
}

/* Calls `parser` on a chunk's bytes. One more is read, because it tells a lone CR from a CRLF. */
static polyad_status visit(const polyad_input *input, const polyad_chunk *chunk, int64_t index,
                           polyad_chunk_parser *parser, void *argument)
{
    if (!is_read_by_jobs(input))
        return parser(argument, index, polyad_input_at(input, chunk->begin));
    int64_t count = chunk->end - chunk->begin + 1;
    char *text = malloc((size_t)count + POLYAD_INPUT_PADDING);
    if (!text)
        return polyad_input_out_of_memory(input);
    polyad_status status = polyad_input_copy(input, chunk->begin, count, text);
    if (status == POLYAD_OK)
        status = parser(argument, index, text);
    free(text);
    return status;
}

static inline unsigned char is_last_of_line(const char *text)
{
    return (text[0] == '\n') | ((text[0] == '\r') & (text[1] != '\n'));
}

/* Counts the lines that end in a chunk, and cuts it after the last of them. */
static polyad_status count_lines(void *argument, int64_t index, const char *text)
{
    enum {
        BLOCK = 128 /* a fixed length and a narrow sum let the compiler use vectors */
    };
    polyad_chunk *chunk = (polyad_chunk *)argument + index;
    int64_t length = chunk->end - chunk->begin, lines = 0, done = 0;
    for (; done + BLOCK <= length; done += BLOCK) {
        unsigned char in_block = 0;
        for (int i = 0; i < BLOCK; i++)
            in_block += is_last_of_line(text + done + i);
        lines += in_block;
    }
    for (; done < length; done++)
        lines += is_last_of_line(text + done);
    while (length > 0 && !is_last_of_line(text + length - 1))
        length--;
    chunk->lines = lines;
    chunk->end = chunk->begin + length;
    return POLYAD_OK;
}

typedef struct pass {
    const polyad_input *input;
    const polyad_chunk *chunks;
    polyad_chunk_parser *parser;
    void *argument;
    _Atomic int64_t first_failed;
} pass;

static polyad_status run_chunk(const pass *work, int64_t index)
{
    const polyad_chunk *chunk = &work->chunks[index];
    if (chunk->end - chunk->begin > POLYAD_MAX_LINE_BYTES + CHUNK_BYTES)
        return line_too_long(work->input, chunk->first_line);
    return visit(work->input, chunk, index, work->parser, work->argument);
}

/* Never fails, because the chunks before a bad one must all be tried. */
static polyad_status try_chunk(void *argument, int64_t index)
{
    pass *work = argument;
    int64_t first = atomic_load(&work->first_failed);
    if (index < first && run_chunk(work, index) != POLYAD_OK)
        while (index < first && !atomic_compare_exchange_weak(&work->first_failed, &first, index))
            continue;
    return POLYAD_OK;
}

static polyad_status run_pass(polyad_context *context, const char *name, double cost, pass *work, int64_t count,
                              int64_t *reached)
{
    *reached = 0;
    work->first_failed = count;
    double bytes = (double)(work->chunks[count - 1].end - work->chunks[0].begin);
    POLYAD_TRY(polyad_input_for_each(context, name, count, cost * bytes, try_chunk, work));
    /* Repeating the first failure puts its message on this thread. */
    for (*reached = work->first_failed; *reached < count;)
        POLYAD_TRY(run_chunk(work, (*reached)++));
    return POLYAD_OK;
}

/* Makes the next batch's bytes reachable, and stores their end. The last one's is past the padding's first newline. */
static polyad_status reach_batch(polyad_input *input, polyad_batch *batch, int64_t *end)
{
    if (is_read_by_jobs(input)) {
        batch->last = true;
        *end = input->file_bytes + 1;
        return POLYAD_OK;
    }
    if (!input->ended) {
        polyad_input_drop(input, batch->next_offset);
        POLYAD_TRY(polyad_input_extend(input, batch->next_offset + STREAM_BATCH_BYTES));
    }
    batch->last = input->ended;
    *end = input->end + batch->last;
    return POLYAD_OK;
}

polyad_status polyad_text_next_batch(polyad_context *context, polyad_input *input, polyad_batch *batch)
{
    int64_t begin = batch->next_offset, end, counted;
    POLYAD_TRY(reach_batch(input, batch, &end));
    free(batch->chunks);
    batch->count = howmany(end - begin, CHUNK_BYTES);
    batch->chunks = calloc((size_t)batch->count, sizeof *batch->chunks);
    if (!batch->chunks)
        return polyad_input_out_of_memory(input);
    for (int64_t c = 0; c < batch->count; c++) {
        batch->chunks[c].begin = begin + c * CHUNK_BYTES;
        batch->chunks[c].end = MIN(begin + (c + 1) * CHUNK_BYTES, end);
    }
    pass work = {.input = input, .chunks = batch->chunks, .parser = count_lines, .argument = batch->chunks};
    POLYAD_TRY(run_pass(context, "count lines", 1, &work, batch->count, &counted));

    /* A line that crosses a border goes to the chunk in which it ends. */
    for (int64_t c = 0; c < batch->count; c++) {
        polyad_chunk *chunk = &batch->chunks[c];
        chunk->begin = batch->next_offset;
        chunk->end = chunk->lines ? chunk->end : chunk->begin;
        chunk->first_line = batch->next_line;
        batch->next_offset = chunk->end;
        batch->next_line += chunk->lines;
    }
    return batch->next_offset > begin ? POLYAD_OK : line_too_long(input, batch->next_line);
}

polyad_status polyad_text_parse(polyad_context *context, const polyad_input *input, const polyad_batch *batch,
                                polyad_chunk_parser *parser, void *argument, int64_t *reached)
{
    pass work = {.input = input, .chunks = batch->chunks, .parser = parser, .argument = argument};
    return run_pass(context, "parse text", PARSING_COST, &work, batch->count, reached);
}
