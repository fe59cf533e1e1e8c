libcore_la_SOURCES += src/analysis/breakdown.c
libcore_la_SOURCES += src/analysis/call_graph.c
libcore_la_SOURCES += src/analysis/flame.c
libcore_la_SOURCES += src/analysis/overlay.c
libcore_la_SOURCES += src/render/html/page.c
libcore_la_SOURCES += src/render/html/page_data.c
libcore_la_SOURCES += src/render/picture/dot.c
libcore_la_SOURCES += src/render/picture/graphviz.c
libcore_la_SOURCES += src/render/picture/palette.c
libcore_la_SOURCES += src/render/picture/raster.c
libcore_la_SOURCES += src/render/picture/scene.c
libcore_la_SOURCES += src/render/picture/scene_png.c
libcore_la_SOURCES += src/render/picture/scene_svg.c
libcore_la_SOURCES += src/render/picture/wording.c
libcore_la_SOURCES += src/render/web/script_data.c
tracemill_SOURCES += src/cli/flame.c
tracemill_SOURCES += src/cli/graph.c
tracemill_SOURCES += src/cli/picture.c
UNIT_TESTS += tests/unit/pictures
CLI_TESTS += tests/cli/flame.bats tests/cli/graph.bats tests/cli/page.bats
MANUAL += man/tracemill-flame.1 man/tracemill-graph.1 man/tracemill-html.7

# The scripts and styles of pictures and pages are built into the library.
WEB_ASSETS = \
	$(srcdir)/src/render/web/common.js \
	$(srcdir)/src/render/web/flame.css \
	$(srcdir)/src/render/web/flame.js \
	$(srcdir)/src/render/web/page.css \
	$(srcdir)/src/render/web/page.html \
	$(srcdir)/src/render/web/page.js \
	$(srcdir)/src/render/web/picture.js
EXTRA_DIST += $(WEB_ASSETS)
nodist_libcore_la_SOURCES += web_assets.c
CLEANFILES += web_assets.c web_assets.c.part

web_assets.c: $(srcdir)/scripts/embed.sh $(WEB_ASSETS)
	$(AM_V_GEN)$(SHELL) $(srcdir)/scripts/embed.sh $(WEB_ASSETS) >$@.part && mv $@.part $@
