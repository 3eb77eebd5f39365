/* call JOB OPERAND... [OPTION]...: does what the command does, through the C API. */
#include "bench/call/call.h"

#include <string.h>

static const struct job {
    const char *name;
    int operands;
    void (*run)(polyad_context *context, char **words);
} jobs[] = {
    {"cp", 1, call_cp},
    {"als", 1, call_als},
    {"predict", 2, call_predict},
    {"recommend", 1, call_recommend},
    {"read-tensor", 1, call_read_tensor},
    {"read-ratings", 1, call_read_ratings},
    {"convert", 2, call_convert},
};

int main(int argc, char **argv)
{
    for (const struct job *job = jobs; job < jobs + sizeof jobs / sizeof *jobs; job++) {
        if (argc >= 2 + job->operands && strcmp(argv[1], job->name) == 0) {
            polyad_context *context = context_for(argv);
            job->run(context, argv + 2);
            polyad_context_destroy(context);
            return EXIT_SUCCESS;
        }
    }
    fputs("usage: call cp|als|predict|recommend|read-tensor|read-ratings|convert OPERAND... [OPTION]...\n", stderr);
    return 2;
}
