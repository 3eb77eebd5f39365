test_programs += tests/formats/formats
tests_formats_formats_SOURCES = tests/formats/archives.c tests/formats/binary.c tests/formats/cases.c \
	tests/formats/cases.h tests/formats/command.c tests/formats/models.c tests/formats/round_trip.c \
	tests/formats/tables.c tests/formats/text.c tests/cli/run.c tests/cli/run.h tests/io/files.c tests/io/files.h
tests_formats_formats_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS) $(MATIO_CPPFLAGS)
tests_formats_formats_LDADD = tests/fuzz/libtargets.la tests/libsupport.la $(JANSSON_LIBS)
