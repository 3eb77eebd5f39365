#include "io/image.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PIECE_BYTES = 1 << 20
};

static polyad_status cannot_hold(const polyad_input *input)
{
    return polyad_fail(POLYAD_ERROR_FILE, "cannot copy or map %s: %s", input->name, strerror(errno));
}

static polyad_status copy_stream(polyad_input *input, double most_bytes, polyad_image *image)
{
    for (;;) {
        while (image->count < input->end) {
            ssize_t done =
                write(image->descriptor, polyad_input_at(input, image->count), (size_t)(input->end - image->count));
            if (done < 0)
                return cannot_hold(input);
            image->count += done;
        }
        image->is_cut = !input->ended;
        if (input->ended || (double)image->count > most_bytes)
            return POLYAD_OK;
        /* What is read from the copy takes at least as much again. */
        POLYAD_TRY(polyad_require_memory((double)image->count, input->name));
        polyad_input_drop(input, input->end);
        POLYAD_TRY(polyad_input_extend(input, input->end + PIECE_BYTES));
    }
}

static polyad_status fill_image(polyad_input *input, double most_bytes, polyad_image *image)
{
    if (image->descriptor < 0)
        return cannot_hold(input);
    if (!input->file_bytes)
        POLYAD_TRY(copy_stream(input, most_bytes, image));
    if (!image->count)
        return polyad_input_fail(input, "it is empty");
    void *mapping = mmap(NULL, (size_t)image->count, PROT_READ, MAP_PRIVATE, image->descriptor, 0);
    if (mapping == MAP_FAILED)
        return cannot_hold(input);
    image->bytes = mapping;
    return POLYAD_OK;
}

polyad_status polyad_image_open(polyad_input *input, polyad_image *image)
{
    return polyad_image_open_up_to(input, INFINITY, image);
}

polyad_status polyad_image_open_up_to(polyad_input *input, double most_bytes, polyad_image *image)
{
    *image = (polyad_image){.count = input->file_bytes};
    image->descriptor =
        input->file_bytes ? fcntl(input->descriptor, F_DUPFD_CLOEXEC, 0) : memfd_create("polyad", MFD_CLOEXEC);
    snprintf(image->path, sizeof image->path, "/proc/self/fd/%d", image->descriptor);
    return fill_image(input, most_bytes, image);
}

polyad_status polyad_image_open_named(polyad_input *input, polyad_image *image)
{
    if (input->file_bytes)
        return polyad_image_open(input, image);
    const char *folder = secure_getenv("TMPDIR");
    *image = (polyad_image){0};
    snprintf(image->path, sizeof image->path, "%s/polyad-XXXXXX", folder && *folder ? folder : P_tmpdir);
    image->descriptor = mkostemp(image->path, O_CLOEXEC);
    image->is_temporary = image->descriptor >= 0;
    return fill_image(input, INFINITY, image);
}

void polyad_image_close(polyad_image *image)
{
    if (image->is_temporary)
        unlink(image->path);
    if (image->bytes)
        munmap((void *)image->bytes, (size_t)image->count);
    if (image->descriptor >= 0)
        close(image->descriptor);
    *image = (polyad_image){.descriptor = -1};
}
