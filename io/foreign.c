/* Files that are recognisably something that polyad does not read. They are refused by name. */
#include "io/formats.h"

#include <string.h>
#include <strings.h>

#define TOOLBOX_TEXT "Tensor Toolbox, pyttb or GenTen text"
#define UTF_16_TEXT "UTF-16 text (save it as UTF-8 or ASCII)"

static const struct {
    const char *start;
    const char *kind;
} signatures[] = {
    {"sptensor", TOOLBOX_TEXT},
    {"tensor", TOOLBOX_TEXT},
    {"ktensor", TOOLBOX_TEXT},
    {"matrix", TOOLBOX_TEXT},
    {"facmatrix", TOOLBOX_TEXT},
    {"//", "GenTen text"},
    {"PK\x03\x04", "a zip archive, such as a .npz model or a spreadsheet"},
    {"MATLAB", "a MATLAB file"},
    {"\x89HDF", "an HDF5 file"},
    {"\xff\xfe", UTF_16_TEXT},
    {"\xfe\xff", UTF_16_TEXT},
    {"\x1f\x8b", "gzipped twice (unpack it once)"},
    {"BZh", "compressed with bzip2 (pipe it through bzcat)"},
    {"\3757zXZ", "compressed with xz (pipe it through xzcat)"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd (pipe it through zstdcat)"},
};

static const char *kind_of(const polyad_input *input)
{
    for (size_t i = 0; i < sizeof signatures / sizeof *signatures; i++)
        if (strncasecmp(input->window, signatures[i].start, strlen(signatures[i].start)) == 0)
            return signatures[i].kind;
    return memchr(input->window, '\0', (size_t)input->end) ? "binary data, or UTF-16 text" : NULL;
}

static bool recognises(const polyad_input *input)
{
    return kind_of(input) != NULL;
}

static polyad_status refuse(const polyad_read_request *request, polyad_tensor_file *file)
{
    (void)file;
    return polyad_fail(POLYAD_ERROR_INPUT, "%s is %s; expected FROSTT text, a NumPy .npy array or a Matrix Market file",
                       request->input->name, kind_of(request->input));
}

const polyad_format polyad_foreign_format = {.name = "foreign", .recognises = recognises, .read = refuse};
