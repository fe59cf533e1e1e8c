ACLOCAL_AMFLAGS = -I m4

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wvla -Wwrite-strings -Wcast-qual -Wundef
LIBRARY_CFLAGS = $(REQUIRED_CFLAGS) $(FREETYPE_CFLAGS) $(CAPSTONE_CFLAGS) $(CHECK_CFLAGS)
# Other people's headers are not held to our warnings.
AM_CPPFLAGS = -include config.h -iquote $(srcdir)/src -iquote $(srcdir) -I$(srcdir)/include \
	$(LIBRARY_CFLAGS:-I%=-isystem%)
AM_CFLAGS = -std=c11 -fvisibility=hidden $(WARNINGS) $(WERROR_CFLAGS)

# All of the library. The programs and the tests link it whole; libtracemill exports only the
# public interface.
noinst_LTLIBRARIES = libcore.la libcli.la
libcore_la_SOURCES =
nodist_libcore_la_SOURCES =
libcore_la_LIBADD = $(REQUIRED_LIBS) $(FREETYPE_LIBS) $(CAPSTONE_LIBS) $(LIBIBERTY_LIBS)
libcli_la_SOURCES =

bin_PROGRAMS = tracemill
tracemill_SOURCES =
PROGRAM_LIBS = libcli.la libcore.la
tracemill_LDADD = $(PROGRAM_LIBS)

lib_LTLIBRARIES = libtracemill.la
libtracemill_la_SOURCES = src/api/tracemill.c
libtracemill_la_LIBADD = libcore.la
libtracemill_la_LDFLAGS = -version-info 1:0:0 -export-symbols-regex '^tmill_'
include_HEADERS = include/tracemill.h
pkgconfig_DATA = tracemill.pc

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = completion/tracemill

BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = LICENSE bootstrap scripts testdata
MANUAL =
UNIT_TESTS =
CLI_TESTS =

include mk/core.mk
include mk/perfetto.mk
include mk/readers.mk
include mk/views.mk
include mk/pictures.mk
include mk/native.mk
include mk/java.mk
include mk/gate.mk
include mk/classic.mk
include man/local.mk
include tests/local.mk
