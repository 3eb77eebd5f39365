test_programs += tests/rows/rows
tests_rows_rows_LDADD = tests/libsupport.la
tests_rows_rows_SOURCES = \
	tests/rows/cases.c tests/rows/cases.h \
	tests/rows/solve.c \
	tests/rows/systems.c
