ACLOCAL_AMFLAGS = -I m4

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wvla -Wwrite-strings -Wcast-qual -Wundef
LIBRARY_CFLAGS = $(REQUIRED_CFLAGS) $(REPORT_CFLAGS) $(FREETYPE_CFLAGS) $(CAPSTONE_CFLAGS) $(CHECK_CFLAGS)
# Other people's headers are not held to our warnings.
AM_CPPFLAGS = -include config.h -iquote $(srcdir)/src -iquote $(srcdir) -I$(srcdir)/include \
	$(LIBRARY_CFLAGS:-I%=-isystem%)
AM_CFLAGS = -std=c11 -fvisibility=hidden $(WARNINGS) $(WERROR_CFLAGS) $(TUNING_CFLAGS)

# libcore reads, changes and writes profiles. libtracemill is that, and exports only the public
# interface. libreport is what only the programs need: views, comparisons and pictures, with the
# libraries for those.
noinst_LTLIBRARIES = libcore.la libreport.la
libcore_la_SOURCES =
libcore_la_LIBADD = $(REQUIRED_LIBS) $(LIBIBERTY_LIBS)
libreport_la_SOURCES =
nodist_libreport_la_SOURCES =
libreport_la_LIBADD = $(REPORT_LIBS) $(FREETYPE_LIBS) $(CAPSTONE_LIBS)

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = completion/tracemill

# bash-completion loads a file that has the name of the program.
install-data-hook:
	cd '$(DESTDIR)$(completiondir)' && for program in $(bin_PROGRAMS); do \
		test $$program = tracemill || { rm -f $$program && $(LN_S) tracemill $$program; } || exit; \
	done
uninstall-hook:
	for program in $(bin_PROGRAMS); do rm -f '$(DESTDIR)$(completiondir)'/$$program; done

bin_PROGRAMS =
CLEANFILES =
EXTRA_DIST = .clang-format .clang-tidy LICENSE NEWS README.md action.yml bootstrap contrib scripts \
	testdata

# A folder may include only folders before it. Its local.mk says what it is for, and which those are.
include src/base/local.mk
include src/model/local.mk
include src/arch/local.mk
include src/symbols/local.mk
include src/inference/local.mk
include src/import/local.mk
include formats/local.mk
include src/transform/local.mk
include src/android/local.mk
include src/testrun/local.mk
include src/load/local.mk
include src/aggregate/local.mk
include src/views/local.mk
include src/compare/local.mk
include src/render/local.mk
include src/api/local.mk
include src/record/local.mk
include src/cli/local.mk
include src/classic/local.mk
include man/local.mk
include tests/local.mk
