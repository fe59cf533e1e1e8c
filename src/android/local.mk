# Startups, frames and lock waits, derived from a trace's slices. No file here knows a format.
# Start with android.h.
# May include: base model import transform

libcore_la_SOURCES += \
	src/android/android.c \
	src/android/android.h \
	src/android/frames.c \
	src/android/frames.h \
	src/android/interval_list.c \
	src/android/interval_list.h \
	src/android/launches.c \
	src/android/launches.h \
	src/android/lock_waits.c \
	src/android/lock_waits.h \
	src/android/processes.c \
	src/android/processes.h \
	src/android/startup_breakdown.c \
	src/android/startup_breakdown.h \
	src/android/startups.c \
	src/android/startups.h \
	src/android/summary.c \
	src/android/summary.h \
	src/android/thread_time.c \
	src/android/thread_time.h \
	src/android/wait_chains.c \
	src/android/wait_chains.h
