/* A JSON object whose lists go to the file an item at a time, so that they are never whole in memory. */
#ifndef IO_TRACE_JSON_STREAM_H
#define IO_TRACE_JSON_STREAM_H

#include "io/trace/writers.h"

#include <jansson.h>

/* Starts zeroed but for the file. */
struct json_stream {
    FILE *file;
    bool has_list, has_item;
    bool lacked_memory;
};

/* Ends the list before, if any, and begins the next member. */
void polyad_json_list(struct json_stream *stream, const char *key);

/* Writes an item and frees it. NULL stands for a lack of memory. No '<' is written, so the text can stand in HTML. */
void polyad_json_item(struct json_stream *stream, json_t *item);

polyad_status polyad_json_end(struct json_stream *stream);

/* A name of the log. One that is not UTF-8 has '?' for each byte beyond ASCII. */
json_t *polyad_json_name(const polyad_trace_log *log, int32_t name);

/* Zero for what JSON has no number for. */
json_t *polyad_json_cost(double cost);

json_int_t polyad_nanoseconds(double seconds);

#endif
