/* Computes colours by blending a few fixed ones. A function's shade comes from a hash of its name,
 * so it is the same in every picture. */
#include "render/picture/palette.h"

#include <math.h>
#include <xxhash.h>

enum { GROWTH = 0xF4574D, SAVING = 0x4F9BEE, HEAT = 0xFF8A3D, SHADE_COUNT = 16 };

/* The colours differ in lightness too, for readers who cannot tell the hues apart. */
static const struct {
    const char *name;
    colour dark, light;
} kinds[FUNCTION_KIND_COUNT] = {
    [FUNCTION_NATIVE] = {"native", 0xF7C455, 0xFCE29A},
    [FUNCTION_JAVA] = {"Java", 0x62C49A, 0xA5E0BE},
    [FUNCTION_KERNEL] = {"kernel", 0xE5835F, 0xF0A587},
    [FUNCTION_SLICE] = {"slice", 0x8FB8EA, 0xBFD8F6},
    [FUNCTION_MARKER] = {"not code", 0xCDD1D6, 0xDADDE1},
};

static colour blend(colour from, colour to, double part)
{
    colour mixed = 0;
    for (unsigned shift = 0; shift < 24; shift += 8) {
        double channel = (from >> shift & 0xFF) * (1 - part) + (to >> shift & 0xFF) * part;
        mixed |= (colour)lround(channel) << shift;
    }
    return mixed;
}

const char *kind_name(enum function_kind kind)
{
    return kinds[kind].name;
}

colour kind_colour(enum function_kind kind)
{
    return blend(kinds[kind].dark, kinds[kind].light, 0.5);
}

colour function_colour(const struct function *function)
{
    uint64_t shade = XXH3_64bits(function->name, strlen(function->name)) % SHADE_COUNT;
    return blend(kinds[function->kind].dark, kinds[function->kind].light,
                 (double)shade / (SHADE_COUNT - 1));
}

colour change_colour(double change)
{
    return blend(COLOUR_NEUTRAL, change > 0 ? GROWTH : SAVING, pow(fmin(fabs(change), 1), 0.7));
}

colour heat_colour(double share)
{
    return blend(COLOUR_NEUTRAL, HEAT, pow(fmin(share, 1), 0.6));
}

colour darker_colour(colour fill)
{
    return blend(fill, 0, 0.35);
}
