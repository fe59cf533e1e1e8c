# Tables as text, CSV, JSON and Markdown; pictures; the HTML page; JUnit. Start with render.h.
# May include: base model arch symbols import transform android testrun load aggregate views compare

libreport_la_SOURCES += \
	src/render/app.c \
	src/render/app.h \
	src/render/delimited.c \
	src/render/html/android_tables.c \
	src/render/html/android_tables.h \
	src/render/html/comparison_page.c \
	src/render/html/comparison_page.h \
	src/render/html/document.c \
	src/render/html/document.h \
	src/render/html/page.c \
	src/render/html/page.h \
	src/render/html/page_data.c \
	src/render/html/page_data.h \
	src/render/html/table.c \
	src/render/html/table.h \
	src/render/html/timeline_data.c \
	src/render/html/timeline_data.h \
	src/render/html/timeline_steps.c \
	src/render/html/timeline_steps.h \
	src/render/html/timeline_tracks.c \
	src/render/html/timeline_tracks.h \
	src/render/html/track_writer.c \
	src/render/html/track_writer.h \
	src/render/json.c \
	src/render/json.h \
	src/render/junit.c \
	src/render/junit.h \
	src/render/layout.c \
	src/render/layout.h \
	src/render/markdown.c \
	src/render/notes.c \
	src/render/notes.h \
	src/render/picture/captions.c \
	src/render/picture/captions.h \
	src/render/picture/dot.c \
	src/render/picture/dot.h \
	src/render/picture/graph_svg.c \
	src/render/picture/graph_svg.h \
	src/render/picture/graphviz.c \
	src/render/picture/graphviz.h \
	src/render/picture/palette.c \
	src/render/picture/palette.h \
	src/render/picture/raster.c \
	src/render/picture/raster.h \
	src/render/picture/scene.c \
	src/render/picture/scene.h \
	src/render/picture/scene_data.c \
	src/render/picture/scene_data.h \
	src/render/picture/scene_files.h \
	src/render/picture/scene_png.c \
	src/render/picture/scene_svg.c \
	src/render/render.c \
	src/render/render.h \
	src/render/short_name.c \
	src/render/short_name.h \
	src/render/summary.c \
	src/render/summary.h \
	src/render/text.c \
	src/render/web/assets.c \
	src/render/web/assets.h \
	src/render/web/packed.c \
	src/render/web/packed.h \
	src/render/web/script_data.c \
	src/render/web/script_data.h

# The scripts and styles of pictures and pages are built into the library.
WEB_ASSETS = \
	$(srcdir)/src/render/web/address.js \
	$(srcdir)/src/render/web/columns.js \
	$(srcdir)/src/render/web/comparison_page.js \
	$(srcdir)/src/render/web/costs.js \
	$(srcdir)/src/render/web/data.js \
	$(srcdir)/src/render/web/details.js \
	$(srcdir)/src/render/web/elements.js \
	$(srcdir)/src/render/web/flame.css \
	$(srcdir)/src/render/web/flame.js \
	$(srcdir)/src/render/web/flame_picture.js \
	$(srcdir)/src/render/web/flame_viewer.js \
	$(srcdir)/src/render/web/function_table.js \
	$(srcdir)/src/render/web/graph_picture.js \
	$(srcdir)/src/render/web/labels.js \
	$(srcdir)/src/render/web/lanes.js \
	$(srcdir)/src/render/web/numbers.js \
	$(srcdir)/src/render/web/packed.js \
	$(srcdir)/src/render/web/page.css \
	$(srcdir)/src/render/web/page.html \
	$(srcdir)/src/render/web/page.js \
	$(srcdir)/src/render/web/picture.css \
	$(srcdir)/src/render/web/picture.js \
	$(srcdir)/src/render/web/profile.html \
	$(srcdir)/src/render/web/range_costs.js \
	$(srcdir)/src/render/web/search.js \
	$(srcdir)/src/render/web/stacks.js \
	$(srcdir)/src/render/web/steps.js \
	$(srcdir)/src/render/web/theme.css \
	$(srcdir)/src/render/web/threads.js \
	$(srcdir)/src/render/web/time_axis.js \
	$(srcdir)/src/render/web/timeline.css \
	$(srcdir)/src/render/web/timeline.js \
	$(srcdir)/src/render/web/timeline_input.js \
	$(srcdir)/src/render/web/tracks.js
EXTRA_DIST += $(WEB_ASSETS)
nodist_libreport_la_SOURCES += web_assets.c
CLEANFILES += web_assets.c web_assets.c.part

web_assets.c: $(srcdir)/scripts/embed.sh $(WEB_ASSETS)
	$(AM_V_GEN)$(SHELL) $(srcdir)/scripts/embed.sh $(WEB_ASSETS) >$@.part && mv $@.part $@
