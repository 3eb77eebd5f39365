/* Files that are recognisably something that polyad does not read. They are refused by name. */
#include "io/formats.h"

#define UTF_16_TEXT "UTF-16 text (save it as UTF-8 or ASCII)"

static const struct {
    const char *start;
    const char *kind;
} signatures[] = {
    {"\xd0\xcf\x11\xe0", "an old Excel workbook (save the sheet as CSV)"},
    {"PAR1", "a Parquet file"},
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
        if (polyad_input_starts_with(input, signatures[i].start))
            return signatures[i].kind;
    return NULL;
}

static bool recognises(const polyad_input *input)
{
    /* Bare numbers can start with any bytes. */
    return kind_of(input) && !polyad_has_ending(input->name, polyad_planc_format.endings);
}

static polyad_status refuse(const polyad_read_request *request, polyad_tensor_file *file)
{
    (void)file;
    return polyad_fail(POLYAD_ERROR_INPUT, "%s is %s, which polyad does not read", request->input->name,
                       kind_of(request->input));
}

const polyad_format polyad_foreign_format = {.recognises = recognises, .read = refuse};
