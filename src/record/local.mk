# Runs a program under QEMU and records its instructions. Start with record.h.
# May include: base model arch symbols formats

# Only tracemill itself links these. The library starts no processes.
noinst_LTLIBRARIES += librecord.la
librecord_la_CPPFLAGS = $(AM_CPPFLAGS) -DPLUGIN_DIRECTORY='"$(plugindir)"'
librecord_la_SOURCES = \
	src/record/collector.c \
	src/record/collector.h \
	src/record/emulator.c \
	src/record/emulator.h \
	src/record/execs.c \
	src/record/execs.h \
	src/record/launch.c \
	src/record/launch.h \
	src/record/modules.c \
	src/record/modules.h \
	src/record/program.c \
	src/record/program.h \
	src/record/record.c \
	src/record/record.h \
	src/record/translations.c \
	src/record/translations.h

# QEMU has two generations of its plugin interface, and no plugin suits both. These are loaded into
# QEMU, so they are built without sanitizers, and shared even if the programs are static.
plugindir = $(pkglibdir)
plugin_DATA = tracemill-qemu-plugin-1.so tracemill-qemu-plugin-2.so
PLUGIN_CODE = \
	$(srcdir)/src/record/plugin/exec.c \
	$(srcdir)/src/record/plugin/faults.c \
	$(srcdir)/src/record/plugin/mappings.c \
	$(srcdir)/src/record/plugin/plugin.c \
	$(srcdir)/src/record/plugin/rings.c \
	$(srcdir)/src/record/plugin/system_calls.c
PLUGIN_INCLUDES = \
	$(srcdir)/src/record/plugin/channel.h \
	$(srcdir)/src/record/plugin/plugin.h \
	$(srcdir)/src/record/plugin/qemu_api.h
$(plugin_DATA): $(PLUGIN_CODE) $(PLUGIN_INCLUDES) config.h
	$(AM_V_CCLD)interface=$$(echo $@ | tr -cd 0-9) && \
	$(CC) -include config.h -DPLUGIN_INTERFACE=$$interface $(CPPFLAGS) $(AM_CFLAGS) $(CFLAGS) -O2 \
		-fno-sanitize=all -fPIC -pthread -shared $(LDFLAGS:%-static=) -fno-sanitize=all \
		-o $@ $(PLUGIN_CODE)
EXTRA_DIST += $(PLUGIN_CODE) $(PLUGIN_INCLUDES) src/record/plugin/LICENSE
CLEANFILES += $(plugin_DATA)
