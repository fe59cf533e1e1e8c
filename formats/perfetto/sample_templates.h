/* Nearly all of a long trace is samples that differ only in their numbers. The layout of such a
 * packet is learned once, and from then on is checked and taken apart a word at a time. */
#ifndef FORMATS_PERFETTO_SAMPLE_TEMPLATES_H
#define FORMATS_PERFETTO_SAMPLE_TEMPLATES_H

#include "formats/perfetto/packets.h"

enum { TEMPLATE_MAX_WORDS = 12, TEMPLATE_LENGTHS = 128, TEMPLATES_PER_LENGTH = 4 };
/* How many bytes must be there to be read, whatever the packet's length. */
enum { TEMPLATE_LOOKAHEAD_BYTES = (TEMPLATE_MAX_WORDS + 1) * sizeof(uint64_t) };

enum template_value {
    TEMPLATE_TIME,
    TEMPLATE_CPU,
    TEMPLATE_PID,
    TEMPLATE_TID,
    TEMPLATE_CALLSTACK,
    TEMPLATE_VALUES
};

/* A framed PerfSample that changes no state, and the tag after it. */
struct sample_template {
    uint32_t size, word_count; /* 0 if this entry is unused */
    uint32_t sequence, clock;
    bool is_out_of_scope;
    bool needs_full_read; /* it tells of a loss or of further counters */
    struct template_word {
        uint64_t mask, bits;
    } words[TEMPLATE_MAX_WORDS];
    uint8_t offsets[TEMPLATE_VALUES];
    uint64_t masks[TEMPLATE_VALUES]; /* of the bits of a varint that hold its value */
};

/* Starts zeroed. */
struct sample_templates {
    struct sample_template by_length[TEMPLATE_LENGTHS][TEMPLATES_PER_LENGTH];
};

/* Makes a template from a packet that has just been read, if it is simple enough. */
void templates_learn(struct sample_templates *sample_templates, const struct packet *packet);

static inline bool template_fits(const struct sample_template *sample_template,
                                 const uint8_t *bytes)
{
    uint64_t difference = 0;
    for (size_t i = 0; i < sample_template->word_count; i++)
        difference |= (load_le64(bytes + 8 * i) & sample_template->words[i].mask) ^
                      sample_template->words[i].bits;
    return difference == 0;
}

/* The template that the packet at `bytes` fits, or NULL. */
static inline const struct sample_template *
templates_find(const struct sample_templates *sample_templates, const uint8_t *bytes)
{
    const struct sample_template *candidates =
        sample_templates->by_length[bytes[1] % TEMPLATE_LENGTHS];
    for (size_t i = 0; i < TEMPLATES_PER_LENGTH && candidates[i].size > 0; i++)
        if (template_fits(&candidates[i], bytes))
            return &candidates[i];
    return NULL;
}

/* Closes the gaps between a varint's groups of 7 bits, in three steps. */
static inline uint64_t template_value(const struct sample_template *sample_template,
                                      const uint8_t *bytes, enum template_value which)
{
    uint64_t value =
        load_le64(bytes + sample_template->offsets[which]) & sample_template->masks[which];
    value = (value & UINT64_C(0x007F007F007F007F)) | (value & UINT64_C(0x7F007F007F007F00)) >> 1;
    value = (value & UINT64_C(0x00003FFF00003FFF)) | (value & UINT64_C(0x3FFF00003FFF0000)) >> 2;
    return (value & UINT32_MAX) | value >> 32 << 28;
}

#endif
