/* Each job times one public call, and prints a line of JSON. `words` are those after the job's name, operands first. */
#ifndef BENCH_CALL_CALL_H
#define BENCH_CALL_CALL_H

#include "bench/words.h"

void call_cp(polyad_context *context, char **words);
void call_als(polyad_context *context, char **words);

void call_predict(polyad_context *context, char **words);
void call_recommend(polyad_context *context, char **words);

void call_read_tensor(polyad_context *context, char **words);
void call_read_ratings(polyad_context *context, char **words);
void call_convert(polyad_context *context, char **words);

#endif
