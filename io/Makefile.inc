libcore_la_SOURCES += io/entries.c io/entries.h io/foreign.c io/formats.c io/formats.h io/frostt.c io/input.c \
	io/input.h io/model.c io/npy.c io/npy.h io/npz.c io/npz.h io/replace.c io/replace.h io/scan.c io/scan.h \
	io/text.c io/text.h
libcore_la_SOURCES += io/market.c io/market.h io/market_expand.c io/npy_tensor.c io/places.c io/places.h io/planted.c
libcore_la_SOURCES += io/qr_file.c io/rows.c
