/* The benchmarks' programs take the command's own options, so that run.py gives both the same words. */
#ifndef BENCH_WORDS_H
#define BENCH_WORDS_H

#include "bench/require.h"

/* `words` ends with NULL, as argv does. Of an option that is repeated the last counts. */
bool has_word(char **words, const char *option);
const char *word_after(char **words, const char *option, const char *otherwise);
double number_after(char **words, const char *option, double otherwise);

/* The place in `names`, which ends with NULL, of the word after the option; 0 without the option. */
int choice_after(char **words, const char *option, const char *const *names);

/* By --precision. */
polyad_type precision_in(char **words, polyad_type otherwise);

/* By --threads and --device. */
polyad_context *context_for(char **words);

#endif
