# The public interface, include/tracemill.h.
# May include: base model arch symbols import formats transform android testrun load aggregate views

lib_LTLIBRARIES = libtracemill.la
libtracemill_la_SOURCES = src/api/tracemill.c
libtracemill_la_LIBADD = libcore.la
libtracemill_la_LDFLAGS = -version-info 2:0:1 -export-symbols-regex '^tmill_'
include_HEADERS = include/tracemill.h
pkgconfig_DATA = tracemill.pc
