#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_BYTES = 1 << 14,
    ZLIB_BUFFER_BYTES = 1 << 15
};

static polyad_status cannot_read(const polyad_input *input)
{
    return polyad_fail(POLYAD_ERROR_FILE, "cannot read %s: %s", input->name, strerror(errno));
}

polyad_status polyad_input_out_of_memory(const polyad_input *input)
{
    return polyad_fail(POLYAD_ERROR_MEMORY, "not enough memory to read %s", input->name);
}

polyad_status polyad_input_fail(const polyad_input *input, const char *format, ...)
{
    char cause[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return polyad_fail(POLYAD_ERROR_INPUT, "%s: %s", input->name, cause);
}

static polyad_status check_stream(const polyad_input *input)
{
    int error;
    gzerror(input->stream, &error);
    switch (error) {
    case Z_OK:
        return POLYAD_OK;
    case Z_ERRNO:
        return cannot_read(input);
    case Z_MEM_ERROR:
        return polyad_input_out_of_memory(input);
    case Z_BUF_ERROR:
        return polyad_fail(POLYAD_ERROR_INPUT, "%s: the gzip stream is cut off", input->name);
    default:
        return polyad_fail(POLYAD_ERROR_INPUT, "%s: the gzip stream is damaged", input->name);
    }
}

const char *polyad_input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

polyad_status polyad_input_open(polyad_input *input, const char *path)
{
    bool standard = strcmp(path, "-") == 0;
    *input = (polyad_input){.name = polyad_input_name(path)};
    input->descriptor = standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (input->descriptor < 0)
        return cannot_read(input);
    struct stat status;
    bool seekable =
        fstat(input->descriptor, &status) == 0 && S_ISREG(status.st_mode) && lseek(input->descriptor, 0, SEEK_CUR) == 0;

    input->stream = gzdopen(input->descriptor, "rb");
    if (!input->stream) {
        close(input->descriptor);
        return polyad_input_out_of_memory(input);
    }
    gzbuffer(input->stream, ZLIB_BUFFER_BYTES);
    POLYAD_TRY(polyad_input_extend(input, FIRST_BYTES));
    if (seekable && gzdirect(input->stream))
        input->file_bytes = status.st_size;
    return POLYAD_OK;
}

void polyad_input_close(polyad_input *input)
{
    if (input->stream)
        gzclose(input->stream);
    free(input->window);
    *input = (polyad_input){0};
}

polyad_status polyad_input_extend(polyad_input *input, int64_t end)
{
    if (input->ended || end <= input->end)
        return POLYAD_OK;
    int64_t capacity = end - input->begin;
    if (capacity > input->capacity) {
        if (input->window)
            POLYAD_TRY(polyad_require_memory((double)(capacity - input->capacity), input->name));
        char *window = realloc(input->window, (size_t)capacity + POLYAD_INPUT_PADDING);
        if (!window)
            return polyad_input_out_of_memory(input);
        input->window = window;
        input->capacity = capacity;
    }
    char *room = input->window + (input->end - input->begin);
    size_t count = gzfread(room, 1, (size_t)(end - input->end), input->stream);
    memset(room + count, '\n', POLYAD_INPUT_PADDING);
    input->end += (int64_t)count;
    input->ended = input->end < end;
    return check_stream(input);
}

polyad_status polyad_input_load(polyad_input *input)
{
    POLYAD_TRY(polyad_input_extend(input, input->file_bytes + 1));
    while (!input->ended)
        POLYAD_TRY(polyad_input_extend(input, input->end + input->end / 2));
    return POLYAD_OK;
}

void polyad_input_drop(polyad_input *input, int64_t offset)
{
    memmove(input->window, polyad_input_at(input, offset), (size_t)(input->end - offset) + POLYAD_INPUT_PADDING);
    input->begin = offset;
}

polyad_status polyad_input_copy(const polyad_input *input, int64_t offset, int64_t count, char *bytes)
{
    int64_t present = offset + count < input->file_bytes ? count : input->file_bytes - offset;
    for (int64_t done = 0; done < present;) {
        ssize_t got = pread(input->descriptor, bytes + done, (size_t)(present - done), offset + done);
        if (got > 0)
            done += got;
        else if (got == 0)
            return polyad_fail(POLYAD_ERROR_FILE, "%s became shorter while it was being read", input->name);
        else if (errno != EINTR)
            return cannot_read(input);
    }
    memset(bytes + present, '\n', (size_t)(count - present) + POLYAD_INPUT_PADDING);
    return POLYAD_OK;
}

bool polyad_input_starts_with(const polyad_input *input, const char *magic)
{
    return memcmp(input->window, magic, strlen(magic)) == 0;
}

size_t polyad_unpacked_length(const char *path)
{
    size_t length = strlen(path), ending = strlen(".gz");
    return length >= ending && strcasecmp(path + length - ending, ".gz") == 0 ? length - ending : length;
}

bool polyad_has_ending(const char *path, const char *endings)
{
    size_t end = polyad_unpacked_length(path);
    for (size_t length; (length = strcspn(endings, " ")) > 0; endings += length + (endings[length] == ' '))
        if (length <= end && strncasecmp(path + end - length, endings, length) == 0)
            return true;
    return false;
}

polyad_status polyad_input_for_each(polyad_context *context, const char *name, int64_t count, double bytes,
                                    polyad_job *job, void *argument)
{
    if (context)
        return polyad_for_each(context, name, count, bytes, job, argument);
    for (int64_t index = 0; index < count; index++)
        POLYAD_TRY(job(argument, index));
    return POLYAD_OK;
}
