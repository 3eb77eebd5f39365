pkginclude_HEADERS += include/polyad/backend.h include/polyad/builder.h include/polyad/builtin.h include/polyad/spec.h

# Only this folder sees StarPU's headers.
noinst_LTLIBRARIES += runtime/libruntime.la
libcore_la_LIBADD += runtime/libruntime.la
runtime_libruntime_la_CPPFLAGS = $(AM_CPPFLAGS) $(STARPU_CFLAGS) -DPOLYAD_VERSION='"$(PACKAGE_VERSION)"'
runtime_libruntime_la_SOURCES = \
	runtime/aside.c runtime/aside.h \
	runtime/backend.h \
	runtime/blocks.c \
	runtime/bus_model.c runtime/bus_model.h \
	runtime/context.c \
	runtime/cores.c runtime/cores.h \
	runtime/dependencies.c runtime/dependencies.h \
	runtime/device_data.c runtime/device_data.h \
	runtime/devices.c runtime/devices.h \
	runtime/engine.c runtime/engine.h \
	runtime/environment.c runtime/environment.h \
	runtime/execute.c \
	runtime/for_each.c \
	runtime/graph.c runtime/graph.h \
	runtime/kernels.c \
	runtime/list.c runtime/list.h \
	runtime/memory.c \
	runtime/memory_limit.c \
	runtime/merge.c runtime/merge.h \
	runtime/numa.c runtime/numa.h \
	runtime/openmp.h \
	runtime/pieces.c runtime/pieces.h \
	runtime/plan.c runtime/plan.h \
	runtime/region.c \
	runtime/replay.c \
	runtime/replicas.c runtime/replicas.h \
	runtime/residence.c runtime/residence.h \
	runtime/spec.c \
	runtime/startup.c runtime/startup.h \
	runtime/status.c \
	runtime/submit.c runtime/submit.h \
	runtime/tasks.c

pkginclude_HEADERS += include/polyad/build.h
runtime_libruntime_la_SOURCES += runtime/build.c
runtime_libruntime_la_SOURCES += runtime/trace/curves.c runtime/trace/describe.c runtime/trace/gather.c \
	runtime/trace/hooks.h runtime/trace/lanes.c runtime/trace/record.c runtime/trace/trace.c runtime/trace/trace.h \
	runtime/trace/variable.c runtime/watched_matrix.c runtime/watched_matrix.h
