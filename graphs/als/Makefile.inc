pkginclude_HEADERS += include/polyad/als.h include/polyad/recommend.h

libcore_la_SOURCES += \
	graphs/als/blocks.c \
	graphs/als/builder.c graphs/als/builder.h \
	graphs/als/choice.c \
	graphs/als/deal.c \
	graphs/als/entries.c \
	graphs/als/factors.c \
	graphs/als/model.c graphs/als/model.h \
	graphs/als/order.c \
	graphs/als/problem.c graphs/als/problem.h \
	graphs/als/request.c graphs/als/request.h \
	graphs/als/scale.c \
	graphs/als/train.c \
	graphs/als/tune.c \
	graphs/als/lists/entries.h \
	graphs/als/lists/evaluate.c \
	graphs/als/lists/new_users.c \
	graphs/als/lists/predict.c \
	graphs/als/lists/rated.c \
	graphs/als/lists/recommend.c \
	graphs/als/lists/search.c graphs/als/lists/search.h
