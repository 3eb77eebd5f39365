pkginclude_HEADERS += include/polyad/als_io.h

libcore_la_SOURCES += \
	io/ratings/collect.c \
	io/ratings/export.c \
	io/ratings/file.c io/ratings/file.h \
	io/ratings/hold_out.c \
	io/ratings/layout.c io/ratings/layout.h \
	io/ratings/matrix.c io/ratings/matrix.h \
	io/ratings/model.c \
	io/ratings/parts.c io/ratings/parts.h \
	io/ratings/read.c \
	io/ratings/rows.c io/ratings/rows.h \
	io/ratings/start.c \
	io/ratings/tensor.c
