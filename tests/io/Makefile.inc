test_programs += tests/io/io
tests_io_io_SOURCES = tests/io/cases.c tests/io/cases.h tests/io/files.c tests/io/files.h tests/io/frostt.c \
	tests/io/large.c tests/io/model.c tests/io/scan.c tests/io/market.c tests/io/npy.c
tests_io_io_LDADD = tests/libsupport.la
