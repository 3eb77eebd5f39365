# Each folder's tests are one Check program, which links tests/support.c for its main function.
test_programs =
check_PROGRAMS = $(test_programs)
TESTS = $(test_programs) tests/installed
EXTRA_DIST += tests/installed tests/leaks.supp
AM_TESTS_ENVIRONMENT = export POLYAD_COMMAND='$(abs_builddir)/polyad' POLYAD_SOURCE='$(abs_srcdir)' \
	POCL_CACHE_DIR="$${POCL_CACHE_DIR:-$(abs_builddir)/tests/pocl-cache}" \
	CC='$(CC)' CFLAGS='$(CFLAGS)' LSAN_OPTIONS='suppressions=$(abs_srcdir)/tests/leaks.supp:print_suppressions=0';

# `make check`, and then what each program printed: its counts, and what it skipped.
.PHONY: test fuzz
test:
	@$(MAKE) $(AM_MAKEFLAGS) check; status=$$?; cat $(TEST_LOGS); exit $$status

if HAVE_CHECK
check_LTLIBRARIES = tests/libsupport.la
tests_libsupport_la_SOURCES = tests/support.c tests/support.h
tests_libsupport_la_CPPFLAGS = $(AM_CPPFLAGS) $(STARPU_CFLAGS)
tests_libsupport_la_LIBADD = libcore.la $(CHECK_LIBS)

include tests/runtime/Makefile.inc
include tests/backends/Makefile.inc
include tests/dense/Makefile.inc
include tests/solvers/Makefile.inc
include tests/graphs/Makefile.inc
include tests/rows/Makefile.inc
include tests/diagnostics/Makefile.inc
include tests/qr/Makefile.inc
include tests/io/Makefile.inc
include tests/formats/Makefile.inc
include tests/fuzz/Makefile.inc
include tests/ratings/Makefile.inc
include tests/als/Makefile.inc
include tests/embedding/Makefile.inc
include tests/trace/Makefile.inc
include tests/mpi/Makefile.inc
include tests/cli/Makefile.inc
include tests/manual/Makefile.inc
else
check-local:
	@echo "The tests need the Check library: install it and configure again." >&2; false
endif
