test_programs += tests/cli/cli
tests_cli_cli_SOURCES = tests/cli/cases.c tests/cli/cases.h tests/cli/cp.c tests/cli/failures.c tests/cli/info.c \
	tests/cli/numpy.c tests/cli/predict.c tests/cli/run.c tests/cli/run.h tests/cli/signals.c tests/cli/usage.c \
	tests/cli/choosing.c tests/cli/dense.c tests/cli/missing.c tests/cli/nonneg.c tests/cli/random.c \
	tests/io/files.c tests/io/files.h
tests_cli_cli_SOURCES += tests/cli/about.c tests/cli/devices.c
tests_cli_cli_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS)
tests_cli_cli_LDADD = tests/libsupport.la $(JANSSON_LIBS)
