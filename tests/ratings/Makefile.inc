test_programs += tests/ratings/ratings
tests_ratings_ratings_SOURCES = tests/ratings/cases.c tests/ratings/cases.h tests/ratings/labels.c \
	tests/ratings/command.c tests/ratings/lists.c tests/ratings/reading.c tests/ratings/real_data.c tests/ratings/table.c \
	tests/cli/run.c tests/cli/run.h tests/io/files.c tests/io/files.h
tests_ratings_ratings_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS)
tests_ratings_ratings_LDADD = tests/libsupport.la $(JANSSON_LIBS)
