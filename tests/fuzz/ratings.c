/* The target for ratings: tables, Netflix's blocks and pairs to predict. */
#include "tests/fuzz/targets.h"

#include <math.h>
#include <string.h>

static void check_ratings(const polyad_ratings_file *file)
{
    const polyad_ratings *ratings = &file->ratings;
    const int32_t *users = ratings->user_rows, *items = ratings->item_rows;
    const char *line = file->lines;
    for (int64_t e = 0; e < ratings->entries; e++) {
        require(users[e] >= 0 && users[e] < ratings->users && items[e] >= 0 && items[e] < ratings->items,
                "rows are within the ids");
        const char *user = polyad_labels_text(file->user_ids, users[e]);
        require(polyad_labels_find(file->user_ids, user, strlen(user)) == users[e], "an id finds its row");
        require(!ratings->values || isfinite(((const float *)ratings->values)[e]), "ratings are finite");
        require(!line || *line, "each pair has a line");
        line = line ? line + strlen(line) + 1 : NULL;
    }
    require(!line || !*line, "no line is left over");
}

void read_fuzzed_ratings(polyad_context *context, uint8_t bits, const uint8_t *bytes, size_t count)
{
    write_file("fuzzed.csv", bytes, count);
    polyad_ratings_read_options options;
    polyad_ratings_read_options_init(&options);
    options.pairs = (bits & PURPOSE_BITS) == FOR_PLACES;
    options.reading.columns = bits & FIRST_CHOICE ? (bits & SECOND_CHOICE ? "who,what" : "3,1,2") : NULL;
    if (bits & HAS_HEADER)
        options.reading.header = bits & FROM_ZERO ? POLYAD_HEADER_ABSENT : POLYAD_HEADER_PRESENT;
    polyad_ratings_file file;
    polyad_status status = polyad_ratings_read(context, "fuzzed.csv", &options, &file);
    if (status != POLYAD_ERROR_ARGUMENT)
        check_message(status);
    check_ratings(&file);
    polyad_ratings_file_free(&file);
}

void sow_ratings(polyad_context *context, fuzz_keeper *keep)
{
    (void)context;
    keep_texts(keep, (const char *[]){"userId,movieId,rating,timestamp\n1,900,3.5,9\n70000000,1,4,9\n",
                                      "1::900::3.5::9\r\n7::1::4::9", "1\t2\t3\n\n# note\n4\t5\t6\n", "a x\nb y # c\n",
                                      "900:\n1,3,2005-09-06\n1:\n7,4,2005-05-13\n", "900:\n1\n2:\n7\n",
                                      "\xef\xbb\xbfTitle;;;\r\n;;;\r\n;who;what;stars\r\n;\"=a\"\"\";x;1,5\r\n",
                                      "%%MatrixMarket matrix coordinate real general\n2 3 1\n1 3 2.5\n", NULL});
}
