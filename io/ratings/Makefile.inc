pkginclude_HEADERS += include/polyad/labels.h
libcore_la_SOURCES += io/labels.c io/labels.h io/labels_npz.c io/table.c io/table.h io/table_sniff.c
