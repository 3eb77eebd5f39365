#include "tests/ratings/cases.h"

#include <stdlib.h>

static polyad_ratings_file file;

static polyad_status read_path(polyad_context *context, const char *path, const char *columns)
{
    polyad_ratings_file_free(&file);
    polyad_ratings_read_options options;
    polyad_ratings_read_options_init(&options);
    options.value_type = POLYAD_F64;
    options.reading.columns = columns;
    return polyad_ratings_read(context, path, &options, &file);
}

static const char *user_at(int64_t entry)
{
    return polyad_labels_text(file.user_ids, ((const int32_t *)file.ratings.user_rows)[entry]);
}

static const char *item_at(int64_t entry)
{
    return polyad_labels_text(file.item_ids, ((const int32_t *)file.ratings.item_rows)[entry]);
}

static double rating_at(int64_t entry)
{
    return file.ratings.values ? ((const double *)file.ratings.values)[entry] : -1;
}

/* Each entry is "user/item/rating ", with -1 for no rating. */
static const struct {
    const char *text, *entries, *columns;
} readings[] = {
    {"userId,movieId,rating,timestamp\n1,900,3.5,964982703\n7,1,4,964981247\n", "1/900/3.5 7/1/4 ", NULL},
    {"1::900::3.5::9\r\n7::1::4::9", "1/900/3.5 7/1/4 ", NULL},
    {"1\t900\t3.5\t881250949\n\n7\t1\t4\t891717742\n", "1/900/3.5 7/1/4 ", NULL},
    {"# a note\n 1  900 3.5 \n7\t1 +4 # another\n", "1/900/3.5 7/1/4 ", NULL},
    {"900:\n1,3.5,2005-09-06\n5:\n1:\r\n7,4,2005-05-13\n", "1/900/3.5 7/1/4 ", NULL},
    {"900:\n1\n1:\n7\n", "1/900/-1 7/1/-1 ", NULL},
    {"900:\n1,2005-09-06\n1:\n7,2005-05-13\n", "1/900/-1 7/1/-1 ", NULL},
    {"\xef\xbb\xbfOur ratings;;\r\n;;\r\nUser;Film;Stars\r\n\"1\";900;3,5\r\n;;\r\n7;1;4\r\n", "1/900/3.5 7/1/4 ",
     NULL},
    {",user_id,item_id,rating\n0,1,900,3.5\n1,7,1,4\n", "1/900/3.5 7/1/4 ", NULL},
    {"stars,film,who\n3.5,900,1\n4,1,7\n", "1/900/3.5 7/1/4 ", "who,film,stars"},
    {"3.5 900 1\n4 1 7\n", "1/900/3.5 7/1/4 ", "3,2,1"},
    {"user,item\nann,up\nbo,jaws\n", "ann/up/-1 bo/jaws/-1 ", NULL},
    {"user,item,timestamp\nann,up,964982703\n", "ann/up/-1 ", NULL},
    {"who,what\nann,up\n", "ann/up/-1 ", "who,what"},
    {"u,i\nv,j\n", "u/i/-1 v/j/-1 ", NULL},
    {"007,\"a, \"\"b\"\"\",1\n7,#c,2\n#7,c,3\n", "007/a, \"b\"/1 7/#c/2 #7/c/3 ", NULL},
    {"18446744073709551615 18446744073709551614 1\n", "18446744073709551615/18446744073709551614/1 ", NULL},
    {"%%MatrixMarket matrix coordinate real general\n7 900 2\n1 900 3.5\n7 1 4\n", "1/900/3.5 7/1/4 ", NULL},
    {"tensor\n2\n2 3\nnan\n2\nnan\nnan\n0\nnan\n", "2/1/2 1/3/0 ", NULL},
};

START_TEST(every_layout_gives_its_ratings)
{
    polyad_context *context = test_context(1);
    for (int i = 0; i < 2 * LENGTH(readings); i++) {
        const char *text = readings[i / 2].text;
        (i % 2 ? write_gzip : write_bytes)("r", text, strlen(text));
        assert_ok(read_path(context, "r", readings[i / 2].columns));
        char entries[256] = "", *end = entries;
        for (int64_t e = 0; e < file.ratings.entries; e++)
            end += sprintf(end, "%s/%s/%g ", user_at(e), item_at(e), rating_at(e));
        ck_assert_str_eq(entries, readings[i / 2].entries);
    }
    polyad_ratings_file_free(&file);
}

static const struct {
    const char *text, *message, *columns;
} refusals[] = {
    {"", "r has no ratings", NULL},
    {"user,item,rating\n", "r has no ratings", NULL},
    {"1,2,3\n1,3,good\n2,2,1\n", "line 2: found \"good\", expected a rating", NULL},
    {"user,item,rating\na,x,good\nb,x,1\nc,x,1\n", "line 2: found \"good\"", NULL},
    {"1,2,3\n\n1,3,nan\n2,2,1\n", "line 3: found \"nan\"", NULL},
    {"1,2,3\n1,3,1e999\n", "line 2: found \"1e999\"", NULL},
    {"1,2,3\n1,3,\n2,2,1\n", "line 2: found \"\"", NULL},
    {"1,2,3\n,3,1\n2,2,1\n", "line 2: found an empty field, expected a user", NULL},
    {"1,2,3\n1,3\n2,2,1\n", "line 2: found 2 fields, expected 3", NULL},
    {"1,2\n1,3,1\n2,2,1\n", "line 1: found 2 fields, expected 3", NULL},
    {"1,2,3\n1,3,3,5\n2,2,1\n", "line 2: found 4 fields", NULL},
    {"1,2,3\n1,\"x,1\n2,2,1\n", "line 2: a quote is not closed", NULL},
    {"a;x;1.234\n", "line 1: \"1.234\" is ambiguous", NULL},
    {"1:\n5,3,2005-01-01\n6,2005-01-01\n", "line 3: found 2 fields", NULL},
    {"movieId,userId,rating\n1,2,3\n",
     "1 \"movieId\", 2 \"userId\", 3 \"rating\". Expected a user, an item and a "
     "rating, in that order. Say which they are by name or number, as in "
     "--columns 2,1,3",
     NULL},
    {"user,item,price\n1,2,3\n", "--columns", NULL},
    {"a,b,c\n1,2,3\n", "no column \"d\"", "a,d"},
    {"1,2,3\n", "no column \"4\"", "1,2,4"},
    {"one\ntwo\n", "line 1: found one field", NULL},
    {"\xff\xfe"
     "1",
     "UTF-16", NULL},
    {"sptensor\n3\n2 2 2\n1\n1 1 1 1\n", "it has 3 modes", NULL},
};

START_TEST(a_malformed_line_is_named)
{
    polyad_context *context = test_context(1);
    for (int i = 0; i < LENGTH(refusals); i++) {
        write_text("r", refusals[i].text);
        ck_assert_msg(read_path(context, "r", refusals[i].columns) == POLYAD_ERROR_INPUT, "%s", refusals[i].text);
        assert_contains(polyad_error_message(), refusals[i].message);
        ck_assert_ptr_null(file.user_ids);
    }
}

typedef struct written {
    char user[24], item[24];
    double rating;
} written;

static const char *const separators[] = {",", ";", "\t", "::", " ", "|", NULL};

static void draw_id(char *id, bool is_text)
{
    static const char alphabet[] = "ab0=\"',; \xc3\xa9";
    int length = sprintf(id, "%ld", random_below(INT64_C(1) << random_below(40)));
    while (is_text && length < 20 && random_below(3))
        id[length++] = alphabet[random_below(sizeof alphabet - 1)];
    id[length] = '\0';
}

static void put_id(FILE *stream, const char *id, const char *separator)
{
    bool quoted = id[strspn(id, "0123456789")] || !random_below(9);
    fputs(quoted ? "\"" : "", stream);
    for (; *id; id++)
        fprintf(stream, *id == '"' ? "%c\"" : "%c", *id);
    fprintf(stream, "%s%s", quoted ? "\"" : "", separator);
}

/* Without a separator, as Netflix's blocks. */
static void put_entries(FILE *stream, const char *separator, written *entries, int count)
{
    const char *ending = (const char *[]){"\n", "\r\n", "\r"}[random_below(3)];
    bool is_text = random_below(2), has_commas = separator && *separator == ';';
    if (separator && random_below(2))
        fprintf(stream, "user%sitem%srating%s", separator, separator, ending);
    for (written *entry = entries; entry < entries + count; entry++) {
        draw_id(entry->user, is_text);
        draw_id(entry->item, is_text && separator);
        entry->rating = (double)random_below(41) / 4 - 5;
        if (!separator && entry > entries && random_below(count / 4 + 2))
            memcpy(entry->item, entry[-1].item, sizeof entry->item);
        else if (!separator)
            fprintf(stream, "%s:%s", entry->item, ending);
        put_id(stream, entry->user, separator ? separator : ",");
        if (separator)
            put_id(stream, entry->item, separator);
        char number[16];
        sprintf(number, "%g", entry->rating);
        if (has_commas && strchr(number, '.'))
            *strchr(number, '.') = ',';
        fprintf(stream, "%s%s%s%s", number, separator ? "" : ",2005-12-31", ending, random_below(20) ? "" : ending);
    }
}

static void assert_round_trip(polyad_context *context, const char *separator, int count, bool gzipped)
{
    written *entries = calloc((size_t)count, sizeof *entries);
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    put_entries(stream, separator, entries, count);
    fclose(stream);
    (gzipped ? write_gzip : write_bytes)("r", text, length);
    ck_assert_msg(read_path(context, "r", NULL) == POLYAD_OK, "%s in %.300s", polyad_error_message(), text);
    int same = 0;
    while (same < count && same < file.ratings.entries && strcmp(user_at(same), entries[same].user) == 0 &&
           strcmp(item_at(same), entries[same].item) == 0 && rating_at(same) == entries[same].rating)
        same++;
    ck_assert_msg(same == count && file.ratings.entries == count, "entry %d of %.300s", same, text);
    polyad_ratings_file_free(&file);
    free(entries);
    free(text);
}

START_TEST(what_is_written_is_read)
{
    polyad_context *context = test_context(1);
    seed_random(1);
    for (int trial = 0; trial < 280; trial++)
        assert_round_trip(context, separators[trial % LENGTH(separators)], 1 + (int)random_below(12), trial % 2);
}

/* Blocks cross chunks in the first, and batches of a stream in the second. */
START_TEST(long_files_are_read_in_parallel)
{
    polyad_context *context = test_context(2);
    seed_random(2);
    assert_round_trip(context, ";", 40000, false);
    assert_round_trip(context, NULL, 50000, false);
    run(0, "awk 'BEGIN { for (i = 0; i < 200000; i++) { if (i %% 70000 == 0) print i \":\"; "
           "print i %% 977 \",\" i %% 5 \",2005-12-31 and some more text\" } }' | gzip -1 >r");
    assert_ok(read_path(context, "r", NULL));
    ck_assert_int_eq(file.ratings.entries, 200000);
    int wrong = 0;
    for (int e = 0; e < 200000; e++)
        wrong += strtol(user_at(e), NULL, 10) != e % 977 || strtol(item_at(e), NULL, 10) != e - e % 70000 ||
                 rating_at(e) != e % 5;
    ck_assert_int_eq(wrong, 0);
    run(0, "awk 'BEGIN { for (i = 1; i < 99999; i++) print i, i, (i %% 40000 ? 1 : \"x\") }' >r");
    assert_fails(read_path(context, "r", NULL), POLYAD_ERROR_INPUT, "line 40000:");
}

void add_reading_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "reading");
    tcase_add_test(tests, every_layout_gives_its_ratings);
    tcase_add_test(tests, a_malformed_line_is_named);
    tcase_add_test(tests, what_is_written_is_read);
    tcase_add_test(tests, long_files_are_read_in_parallel);
}
