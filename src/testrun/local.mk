# Which test ran when, from logs and files of results. Start with testrun.h.
# May include: base model

libcore_la_SOURCES += \
	src/testrun/align.c \
	src/testrun/align.h \
	src/testrun/host_log.c \
	src/testrun/log_files.c \
	src/testrun/log_files.h \
	src/testrun/logcat.c \
	src/testrun/spans.c \
	src/testrun/spans.h \
	src/testrun/test_intervals.c \
	src/testrun/test_log.h \
	src/testrun/test_results.c \
	src/testrun/test_results.h \
	src/testrun/testrun.h \
	src/testrun/timestamp.c \
	src/testrun/timestamp.h
