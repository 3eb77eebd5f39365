test_programs += tests/runtime/runtime
tests_runtime_runtime_CPPFLAGS = $(AM_CPPFLAGS) $(STARPU_CFLAGS)
tests_runtime_runtime_LDADD = tests/libsupport.la
tests_runtime_runtime_SOURCES = \
	tests/runtime/cases.c tests/runtime/cases.h \
	tests/runtime/blocks.c \
	tests/runtime/checks.c \
	tests/runtime/context.c \
	tests/runtime/memory.c \
	tests/runtime/numa.c \
	tests/runtime/random_graphs.c \
	tests/runtime/runs.c
