/* Fills rectangles and draws text on an RGB image. Fontconfig finds the font and FreeType renders
 * its glyphs; a build without them gets stubs that draw no text. */
#include "render/picture/raster.h"

#include "base/attributes.h"

enum { OPAQUE = 255 };

static struct area clip(const struct raster *raster, struct area area)
{
    return (struct area){MAX_OF(area.left, 0), MAX_OF(area.top, 0),
                         MIN_OF(area.right, raster->width), MIN_OF(area.bottom, raster->height)};
}

static inline void paint(const struct raster *raster, long x, long y, colour ink, unsigned opacity)
{
    uint8_t *pixel = &raster->pixels[(y * raster->width + x) * RASTER_CHANNELS];
    for (int channel = RASTER_CHANNELS - 1; channel >= 0; channel--, ink >>= 8)
        pixel[channel] =
            (uint8_t)(((ink & 0xFF) * opacity + pixel[channel] * (OPAQUE - opacity)) / OPAQUE);
}

void raster_fill(const struct raster *raster, struct area area, colour fill)
{
    area = clip(raster, area);
    for (long y = area.top; y < area.bottom; y++)
        for (long x = area.left; x < area.right; x++)
            paint(raster, x, y, fill, OPAQUE);
}

#ifdef HAVE_FREETYPE

#include <fontconfig/fontconfig.h>
#include <ft2build.h>
#include FT_FREETYPE_H
#include FT_GLYPH_H

enum { CACHED_GLYPHS = 256, FIXED_POINT_ONE = 1 << 16 };

struct font {
    FT_Library library;
    FT_Face face;
    bool is_out_of_memory;
    struct cached_glyph {
        FcChar32 code;
        FT_Glyph glyph;
    } cache[CACHED_GLYPHS];
};

static bool open_face(struct font *font)
{
    FcConfig *config = FcInitLoadConfigAndFonts();
    FcPattern *wanted = FcNameParse((const FcChar8 *)"monospace:scalable=true");
    FcPattern *found = NULL;
    FcResult result;
    if (config && wanted && FcConfigSubstitute(config, wanted, FcMatchPattern)) {
        FcDefaultSubstitute(wanted);
        found = FcFontMatch(config, wanted, &result);
    }
    FcChar8 *path;
    int index;
    bool ok = found && FcPatternGetString(found, FC_FILE, 0, &path) == FcResultMatch &&
              FcPatternGetInteger(found, FC_INDEX, 0, &index) == FcResultMatch &&
              FT_New_Face(font->library, (const char *)path, index, &font->face) == 0;
    FcPatternDestroy(found);
    FcPatternDestroy(wanted);
    if (config)
        FcConfigDestroy(config);
    return ok;
}

struct font *font_open(unsigned size_pixels)
{
    struct font *font = calloc(1, sizeof *font);
    if (font && FT_Init_FreeType(&font->library) == 0 && open_face(font) &&
        FT_Set_Pixel_Sizes(font->face, 0, size_pixels) == 0)
        return font;
    font_close(font);
    return NULL;
}

void font_close(struct font *font)
{
    if (!font)
        return;
    for (size_t i = 0; i < CACHED_GLYPHS; i++)
        FT_Done_Glyph(font->cache[i].glyph);
    FT_Done_FreeType(font->library);
    free(font);
}

/* NULL if the font cannot draw the character in shades of grey. */
static FT_BitmapGlyph find_glyph(struct font *font, FcChar32 code)
{
    struct cached_glyph *cached = &font->cache[code % CACHED_GLYPHS];
    if (cached->code != code) {
        FT_Done_Glyph(cached->glyph);
        *cached = (struct cached_glyph){code, NULL};
        FT_Error status = FT_Load_Char(font->face, code, FT_LOAD_RENDER | FT_LOAD_NO_BITMAP);
        if (status == 0 && font->face->glyph->bitmap.pixel_mode == FT_PIXEL_MODE_GRAY)
            status = FT_Get_Glyph(font->face->glyph, &cached->glyph);
        font->is_out_of_memory |= FT_ERROR_BASE(status) == FT_Err_Out_Of_Memory;
    }
    return (FT_BitmapGlyph)cached->glyph;
}

static void draw_bitmap(const struct raster *raster, struct area area, long left, long top,
                        const FT_Bitmap *bitmap, colour ink)
{
    long bottom = MIN_OF(top + (long)bitmap->rows, area.bottom);
    long right = MIN_OF(left + (long)bitmap->width, area.right);
    for (long y = MAX_OF(top, area.top); y < bottom; y++)
        for (long x = MAX_OF(left, area.left); x < right; x++)
            paint(raster, x, y, ink, bitmap->buffer[(y - top) * bitmap->pitch + x - left]);
}

bool raster_write(const struct raster *raster, struct font *font, struct area area, long baseline,
                  const char *text, colour ink)
{
    area = clip(raster, area);
    long x = area.left;
    FcChar32 code;
    for (int rest = (int)strlen(text), size;
         rest > 0 && (size = FcUtf8ToUcs4((const FcChar8 *)text, &code, rest)) > 0;
         text += size, rest -= size) {
        FT_BitmapGlyph glyph = find_glyph(font, code);
        if (!glyph)
            continue;
        draw_bitmap(raster, area, x + glyph->left, baseline - glyph->top, &glyph->bitmap, ink);
        x += glyph->root.advance.x / FIXED_POINT_ONE;
    }
    return !font->is_out_of_memory;
}

#else

struct font *font_open(unsigned size_pixels)
{
    (void)size_pixels;
    return NULL;
}

void font_close(struct font *font)
{
    (void)font;
}

bool raster_write(const struct raster *raster, struct font *font, struct area area, long baseline,
                  const char *text, colour ink)
{
    (void)raster, (void)font, (void)area, (void)baseline, (void)text, (void)ink;
    return true;
}

#endif
