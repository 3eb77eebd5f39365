/* The formats of a trace. A writer need not check the stream: an error stays in it, and is found when it is closed. */
#ifndef IO_TRACE_WRITERS_H
#define IO_TRACE_WRITERS_H

#include <polyad/trace.h>

#include <stdio.h>

#define FOR_RANGE(index, range) for (int32_t index = (range).first; (index) < (range).first + (range).count; (index)++)

typedef polyad_status polyad_trace_writer(const polyad_trace_log *log, FILE *file);

polyad_trace_writer polyad_trace_write_html, polyad_trace_write_perfetto, polyad_trace_write_dot;

#endif
