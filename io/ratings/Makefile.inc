# Ids and tables of text; files of ratings and of ALS models; and what is done with a model once it is fitted.
pkginclude_HEADERS += include/polyad/als_io.h include/polyad/labels.h include/polyad/recommend.h
libcore_la_SOURCES += io/labels.c io/labels.h io/labels_npz.c io/table.c io/table.h io/table_sniff.c
libcore_la_SOURCES += io/ratings/file.c io/ratings/file.h io/ratings/hold_out.c io/ratings/layout.c io/ratings/layout.h \
	io/ratings/matrix.c io/ratings/matrix.h io/ratings/model.c io/ratings/parts.c io/ratings/parts.h io/ratings/collect.c \
	io/ratings/read.c io/ratings/rows.c io/ratings/rows.h io/ratings/start.c
libcore_la_SOURCES += io/ratings/export.c io/ratings/tensor.c
libcore_la_SOURCES += graphs/als/lists/entries.h graphs/als/lists/evaluate.c graphs/als/lists/new_users.c \
	graphs/als/lists/predict.c graphs/als/lists/rated.c graphs/als/lists/recommend.c graphs/als/lists/search.c \
	graphs/als/lists/search.h
vector_sources += backends/cpu/vector/best_items.h
