/* libFuzzer's entry. POLYAD_FUZZ_TARGET names the target, whose seeds go into the folder "corpus". */
#include "tests/fuzz/targets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MEMORY_BYTES = 1 << 22 /* a small machine, so that declared sizes meet their refusals early */
};

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *input, size_t count);

static const fuzz_target *target;
static polyad_context *context;

/* These three replace the library's, whose blocks have room around them in which a sanitizer sees nothing. */
polyad_status polyad_require_memory(double bytes, const char *what)
{
    return bytes <= MEMORY_BYTES ? POLYAD_OK : polyad_fail(POLYAD_ERROR_MEMORY, "not enough memory for %s", what);
}

polyad_status polyad_allocate(void *pointer_address, int64_t count, size_t size, const char *what)
{
    require(count >= 0, "a size is not negative");
    polyad_status status = polyad_require_memory((double)count * (double)size, what);
    void *block = status == POLYAD_OK ? calloc((size_t)count, size) : NULL;
    memcpy(pointer_address, &block, sizeof block);
    return status;
}

void polyad_free(void *block)
{
    free(block);
}

static void keep_seed(const uint8_t *input, size_t count)
{
    static int seeds;
    char path[32];
    snprintf(path, sizeof path, "corpus/seed-%d", seeds++);
    FILE *file = fopen(path, "wb");
    require(file && fwrite(input, 1, count, file) == count && fclose(file) == 0, "a seed can be kept");
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    const char *name = getenv("POLYAD_FUZZ_TARGET");
    for (target = fuzz_targets; name && target->name && strcmp(target->name, name) != 0;)
        target++;
    require(name && target->name, "POLYAD_FUZZ_TARGET names a target");
    require(polyad_context_create(&(polyad_context_options){.threads = 1}, &context) == POLYAD_OK,
            "a context can be made");
    target->sow(context, keep_seed);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t count)
{
    fuzz_run(target, context, input, count);
    return 0;
}
