#include "bench/words.h"

#include <string.h>

static char **find(char **words, const char *option)
{
    char **found = NULL;
    for (; *words; words++)
        if (strcmp(*words, option) == 0)
            found = words;
    return found;
}

bool has_word(char **words, const char *option)
{
    return find(words, option);
}

const char *word_after(char **words, const char *option, const char *otherwise)
{
    char **found = find(words, option);
    return found && found[1] ? found[1] : otherwise;
}

double number_after(char **words, const char *option, double otherwise)
{
    const char *word = word_after(words, option, NULL);
    return word ? strtod(word, NULL) : otherwise;
}

int choice_after(char **words, const char *option, const char *const *names)
{
    const char *word = word_after(words, option, names[0]);
    for (int choice = 0; names[choice]; choice++)
        if (strcmp(names[choice], word) == 0)
            return choice;
    require(polyad_fail(POLYAD_ERROR_ARGUMENT, "%s cannot be %s", option, word));
    return 0;
}

polyad_type precision_in(char **words, polyad_type otherwise)
{
    const polyad_type types[] = {otherwise, POLYAD_F64, POLYAD_F32};
    return types[choice_after(words, "--precision", (const char *[]){"", "f64", "f32", NULL})];
}

polyad_context *context_for(char **words)
{
    const polyad_device devices[] = {POLYAD_DEVICE_AUTO, POLYAD_DEVICE_CPU, POLYAD_DEVICE_CUDA, POLYAD_DEVICE_OPENCL};
    polyad_context_options options;
    polyad_context_options_init(&options);
    options.threads = (int)number_after(words, "--threads", 0);
    options.device = devices[choice_after(words, "--device", (const char *[]){"auto", "cpu", "cuda", "opencl", NULL})];
    polyad_context *context = NULL;
    require(polyad_context_create(&options, &context));
    return context;
}
