test_programs += tests/trace/trace
tests_trace_trace_SOURCES = tests/trace/cases.c tests/trace/cases.h tests/trace/command.c tests/trace/curves.c \
	tests/trace/formats.c tests/trace/page.c tests/trace/ranks.c tests/trace/recording.c tests/cli/run.c tests/io/files.c
tests_trace_trace_CPPFLAGS = $(AM_CPPFLAGS) $(JANSSON_CFLAGS)
tests_trace_trace_LDADD = tests/libsupport.la $(JANSSON_LIBS)
EXTRA_DIST += tests/trace/browse tests/trace/visitor.js

device_tests += tests/trace/devices.c
