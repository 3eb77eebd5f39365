#include "io/bin.h"

#include "io/scan.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const polyad_bin_layout *const layouts[] = {&polyad_splatt_layout, &polyad_blco_layout, &polyad_planc_layout};

/* Then a zero byte further on is a fault in the text, which its reader will place. */
static bool starts_as_text(const polyad_input *input)
{
    for (const char *byte = input->window; byte < input->window + sizeof(double); byte++)
        if ((*byte < ' ' || *byte > '~') && *byte != '\t' && !polyad_ends_line(*byte))
            return false;
    return true;
}

/* Text has no zero byte. A few bare doubles may have none either, but hardly consist of ASCII alone. */
static bool recognises(const polyad_input *input)
{
    bool named = polyad_has_ending(input->name, polyad_planc_format.endings);
    if (!named && starts_as_text(input))
        return false;
    for (const char *byte = input->window; byte < polyad_input_at(input, input->end); byte++)
        if (!*byte || (named && (unsigned char)*byte > '~'))
            return true;
    return named && polyad_planc_has_info(input->name);
}

static polyad_status choose_layout(const polyad_read_request *request, const polyad_image *image,
                                   const polyad_bin_layout **chosen, polyad_packing *packing)
{
    const char *wanted = request->options.format;
    char findings[1024] = "";
    int fitting = 0;
    for (size_t i = 0; i < sizeof layouts / sizeof(polyad_bin_layout *); i++) {
        const polyad_bin_layout *layout = layouts[i];
        if (wanted && strcmp(wanted, layout->format->name) != 0)
            continue;
        polyad_packing trial = {0};
        bool fits = layout->measure(request, image, &trial) == POLYAD_OK;
        size_t length = strlen(findings);
        snprintf(findings + length, sizeof findings - length, ". As %s (--format %s): %s", layout->writer,
                 layout->format->name, fits ? "the length fits" : polyad_error_message());
        fitting += fits;
        if (fits) {
            *chosen = layout;
            *packing = trial;
        }
    }
    if (fitting == 1)
        return POLYAD_OK;
    return polyad_fail(POLYAD_ERROR_INPUT, "it is binary data of %s%" PRId64 " bytes, which fits %s layout%s",
                       image->is_cut ? "at least " : "", image->count, fitting ? "more than one" : "no", findings);
}

static polyad_status read_image(const polyad_read_request *request, polyad_image *image, polyad_tensor_file *file)
{
    const polyad_bin_layout *layout = NULL;
    polyad_packing packing;
    polyad_status status = choose_layout(request, image, &layout, &packing);
    if (status != POLYAD_OK || !layout)
        return status;
    file->format = layout->format->name;
    return layout->unpack(request, image, &packing, file);
}

/* By the first bytes, so that a stream that no layout can fit is not copied to its end. */
static double longest_fit(const polyad_read_request *request)
{
    const polyad_image start = {.bytes = (const unsigned char *)request->input->window, .count = request->input->end};
    double longest = 0;
    for (size_t i = 0; i < sizeof layouts / sizeof(polyad_bin_layout *); i++) {
        polyad_packing trial = {0};
        (void)layouts[i]->measure(request, &start, &trial);
        longest = fmax(longest, trial.length);
    }
    return longest;
}

polyad_status polyad_bin_read(const polyad_read_request *request, polyad_tensor_file *file)
{
    polyad_image image;
    polyad_status status = polyad_image_open_up_to(request->input, longest_fit(request), &image);
    if (status == POLYAD_OK)
        status = polyad_blame_input(request, read_image(request, &image, file));
    polyad_image_close(&image);
    return status;
}

const polyad_format polyad_bin_format = {.recognises = recognises, .read = polyad_bin_read};
