pkginclude_HEADERS += include/polyad/als.h

libcore_la_SOURCES += \
	graphs/als/model.c graphs/als/model.h \
	graphs/als/request.c graphs/als/request.h
