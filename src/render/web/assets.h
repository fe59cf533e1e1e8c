/* The files of this directory, as terminated strings. scripts/embed.sh makes them at build time. */
#ifndef RENDER_WEB_ASSETS_H
#define RENDER_WEB_ASSETS_H

extern const char *const asset_common_js, *const asset_flame_js, *const asset_flame_css;
extern const char *const asset_picture_js;
extern const char *const asset_page_html, *const asset_page_css, *const asset_page_js;

#endif
