#include "io/shared_file.h"

#include <polyad/ranks.h>
#include <string.h>
#include <sys/stat.h>

enum {
    SAMPLES = 16,
    SAMPLE_BYTES = 1 << 12
};

/* Device and inode numbers differ between the machines that mount one file system. It is zeroed for a stream. */
typedef struct stamp {
    int64_t bytes, seconds, nanoseconds;
    uint64_t checksum; /* of samples from the first byte to the last */
} stamp;

static stamp stamp_of(const polyad_input *input)
{
    struct stat status;
    if (!input->file_bytes || fstat(input->descriptor, &status) != 0)
        return (stamp){0};
    stamp found = {input->file_bytes, status.st_mtim.tv_sec, status.st_mtim.tv_nsec, 0};
    char sample[SAMPLE_BYTES + POLYAD_INPUT_PADDING];
    int64_t last = found.bytes > SAMPLE_BYTES ? found.bytes - SAMPLE_BYTES : 0;
    for (int i = 0; i < SAMPLES; i++) {
        if (polyad_input_copy(input, last * i / (SAMPLES - 1), SAMPLE_BYTES, sample) != POLYAD_OK)
            return (stamp){0};
        found.checksum = crc32(found.checksum, (const unsigned char *)sample, SAMPLE_BYTES);
    }
    return found;
}

/* Opening a pipe could wait for ever. */
static bool finds_same_file(const char *path, polyad_input *input, const stamp *wanted)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || polyad_input_open(input, path) != POLYAD_OK)
        return false;
    stamp own = stamp_of(input);
    return memcmp(&own, wanted, sizeof own) == 0;
}

polyad_status polyad_input_share(polyad_context *context, const char *path, polyad_input *input, bool *is_shared)
{
    bool is_first = polyad_context_rank(context) == 0;
    /* Only rank 0 has standard input. */
    stamp first = is_first && strcmp(path, "-") != 0 ? stamp_of(input) : (stamp){0};
    POLYAD_TRY(polyad_ranks_broadcast(context, 0, &first, sizeof first));
    *is_shared = first.bytes && (is_first || finds_same_file(path, input, &first));
    POLYAD_TRY(polyad_ranks_reduce(context, POLYAD_MIN, POLYAD_BYTE, is_shared, 1));
    if (!is_first && !*is_shared)
        polyad_input_close(input);
    return POLYAD_OK;
}
