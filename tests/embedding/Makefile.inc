embedding_jobs = tests/embedding/jobs.c tests/embedding/jobs.h

test_programs += tests/embedding/embedding
tests_embedding_embedding_LDADD = tests/libsupport.la
tests_embedding_embedding_LDFLAGS = $(AM_LDFLAGS) \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray,--wrap=strdup,--wrap=pthread_create
tests_embedding_embedding_SOURCES = $(embedding_jobs) \
	tests/embedding/cases.c tests/embedding/cases.h \
	tests/embedding/allocation.c \
	tests/embedding/backends.c \
	tests/embedding/host.c \
	tests/embedding/specs.c

# The runtime's own objects come first, so the linker takes only the rest from the core.
if HAVE_THREAD_SANITIZER
test_programs += tests/embedding/threads
tests_embedding_threads_CPPFLAGS = $(runtime_libruntime_la_CPPFLAGS)
tests_embedding_threads_CFLAGS = $(AM_CFLAGS) -fsanitize=thread
tests_embedding_threads_LDADD = tests/libsupport.la
tests_embedding_threads_SOURCES = tests/embedding/threads.c $(embedding_jobs) $(runtime_libruntime_la_SOURCES)
endif

# For tests/installed.
EXTRA_DIST += tests/embedding/hosts tests/embedding/layout.awk tests/embedding/openmp_host.c
AM_TESTS_ENVIRONMENT += export PKG_CONFIG='$(PKG_CONFIG)' CXX='$(CXX)' FC='$(FC)' \
	MPI_CPPFLAGS='$(MPI_CPPFLAGS)' MPI_LIBS='$(MPI_LIBS)' \
	DEVICE_CPPFLAGS='$(DEVICE_CPPFLAGS)' DEVICE_LIBS='$(DEVICE_LIBS)' RUN_PATHS='$(RUN_PATHS)';
