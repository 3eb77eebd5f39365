#include "io/trace/json_stream.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void polyad_json_list(struct json_stream *stream, const char *key)
{
    fprintf(stream->file, "%s\"%s\":[", stream->has_list ? "],\n" : "{", key);
    stream->has_list = true;
    stream->has_item = false;
}

static int put_without_tags(const char *text, size_t size, void *file)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '<')
            fputs("\\u003c", file);
        else
            putc_unlocked(text[i], file);
    }
    return 0;
}

void polyad_json_item(struct json_stream *stream, json_t *item)
{
    const size_t flags = JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15);
    fputs(stream->has_item ? ",\n" : "\n", stream->file);
    stream->has_item = true;
    stream->lacked_memory |= !item || json_dump_callback(item, put_without_tags, stream->file, flags) != 0;
    json_decref(item);
}

polyad_status polyad_json_end(struct json_stream *stream)
{
    fputs("]}\n", stream->file);
    return stream->lacked_memory ? polyad_fail(POLYAD_ERROR_MEMORY, "not enough memory") : POLYAD_OK;
}

json_t *polyad_json_name(const polyad_trace_log *log, int32_t name)
{
    json_t *string = json_string(log->text + name);
    char *ascii = string ? NULL : strdup(log->text + name);
    if (!ascii)
        return string;
    for (char *byte = ascii; *byte; byte++)
        if (*byte & 0x80)
            *byte = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

json_t *polyad_json_cost(double cost)
{
    return json_integer(cost > 0 && cost < 0x1p62 ? llround(cost) : 0);
}

json_int_t polyad_nanoseconds(double seconds)
{
    return llround(seconds * 1e9);
}
