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

static polyad_status cannot_hold(const polyad_image *image)
{
    if (image->folder)
        return polyad_fail(POLYAD_ERROR_FILE, "cannot keep a copy of %s in %s: %s. TMPDIR can name another folder",
                           image->name, image->folder, strerror(errno));
    return polyad_fail(POLYAD_ERROR_FILE, "cannot copy or map %s: %s", image->name, strerror(errno));
}

static polyad_status adopt(int descriptor, polyad_image *image)
{
    image->descriptor = descriptor;
    if (descriptor < 0)
        return cannot_hold(image);
    snprintf(image->path, sizeof image->path, "/proc/self/fd/%d", descriptor);
    return POLYAD_OK;
}

static polyad_status create_named(const char *name, polyad_image *image)
{
    const char *folder = secure_getenv("TMPDIR");
    *image = (polyad_image){.name = name, .folder = folder && *folder ? folder : P_tmpdir};
    snprintf(image->path, sizeof image->path, "%s/polyad-XXXXXX", image->folder);
    image->descriptor = mkostemp(image->path, O_CLOEXEC);
    image->has_own_name = image->descriptor >= 0;
    return image->has_own_name ? POLYAD_OK : cannot_hold(image);
}

polyad_status polyad_image_create(const char *name, polyad_image *image)
{
    POLYAD_TRY(create_named(name, image));
    unlink(image->path);
    image->has_own_name = false;
    return adopt(image->descriptor, image);
}

polyad_status polyad_image_append(polyad_image *image, const void *bytes, int64_t count)
{
    for (int64_t done = 0, written; done < count; done += written)
        if ((written = write(image->descriptor, (const char *)bytes + done, (size_t)(count - done))) < 0)
            return cannot_hold(image);
    image->count += count;
    return POLYAD_OK;
}

polyad_status polyad_image_map(polyad_image *image)
{
    void *mapping =
        image->count ? mmap(NULL, (size_t)image->count, PROT_READ, MAP_PRIVATE, image->descriptor, 0) : NULL;
    if (mapping == MAP_FAILED)
        return cannot_hold(image);
    image->bytes = mapping;
    return POLYAD_OK;
}

static polyad_status copy_stream(polyad_input *input, double most_bytes, polyad_image *image)
{
    for (;;) {
        POLYAD_TRY(polyad_image_append(image, polyad_input_at(input, image->count), input->end - image->count));
        image->is_cut = !input->ended;
        if (input->ended || (double)image->count > most_bytes)
            return POLYAD_OK;
        /* What is read from the copy takes at least as much again. */
        POLYAD_TRY(input->sink ? POLYAD_OK : polyad_require_memory((double)image->count, input->name));
        polyad_input_drop(input, input->end);
        POLYAD_TRY(polyad_input_extend(input, input->end + PIECE_BYTES));
    }
}

static polyad_status fill_image(polyad_input *input, double most_bytes, polyad_image *image)
{
    if (!input->file_bytes)
        POLYAD_TRY(copy_stream(input, most_bytes, image));
    return image->count ? polyad_image_map(image) : polyad_input_fail(input, "it is empty");
}

polyad_status polyad_image_open(polyad_input *input, polyad_image *image)
{
    return polyad_image_open_up_to(input, INFINITY, image);
}

polyad_status polyad_image_open_up_to(polyad_input *input, double most_bytes, polyad_image *image)
{
    *image = (polyad_image){.name = input->name, .descriptor = -1, .count = input->file_bytes};
    if (input->file_bytes)
        POLYAD_TRY(adopt(fcntl(input->descriptor, F_DUPFD_CLOEXEC, 0), image));
    else if (input->sink)
        POLYAD_TRY(polyad_image_create(input->name, image));
    else
        POLYAD_TRY(adopt(memfd_create("polyad", MFD_CLOEXEC), image));
    return fill_image(input, most_bytes, image);
}

polyad_status polyad_image_open_named(polyad_input *input, polyad_image *image)
{
    if (input->file_bytes)
        return polyad_image_open(input, image);
    POLYAD_TRY(create_named(input->name, image));
    return fill_image(input, INFINITY, image);
}

void polyad_image_release(const polyad_image *image)
{
    if (image->bytes && image->descriptor >= 0)
        madvise((void *)image->bytes, (size_t)image->count, MADV_DONTNEED);
}

void polyad_image_close(polyad_image *image)
{
    if (image->has_own_name)
        unlink(image->path);
    if (image->bytes)
        munmap((void *)image->bytes, (size_t)image->count);
    if (image->descriptor >= 0)
        close(image->descriptor);
    *image = (polyad_image){.descriptor = -1};
}

static polyad_status reopen(polyad_input *input, const char *path)
{
    polyad_input stream = *input;
    polyad_status status = polyad_input_open(input, path);
    input->name = stream.name;
    input->sink = stream.sink;
    input->dealer = stream.dealer;
    polyad_input_close(&stream);
    return status;
}

polyad_status polyad_input_make_plain(polyad_input *input)
{
    int64_t end = input->end;
    polyad_image image;
    polyad_status status = polyad_image_open(input, &image);
    if (status == POLYAD_OK)
        status = reopen(input, image.path);
    polyad_image_close(&image);
    return status == POLYAD_OK ? polyad_input_extend(input, end) : status;
}
