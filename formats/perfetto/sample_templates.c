/* Learns a template from a parsed sample packet. The template masks out the value bits of the
 * varints that may vary, and records where those that the reader needs lie. */
#include "formats/perfetto/sample_templates.h"

#include "formats/perfetto/perf_sample.h"

enum { MAX_BYTES = TEMPLATE_MAX_WORDS * sizeof(uint64_t), CONTINUES = 0x80 };

struct draft {
    const uint8_t *start;
    uint8_t mask[MAX_BYTES]; /* the bits that every packet of the shape has in common */
    struct sample_template sample_template;
};

/* Lets the varint that ends at `in` have any value of the same length. TEMPLATE_VALUES stands for
 * one that is not needed. */
static bool let_vary(struct draft *draft, const struct cursor *in, const struct proto_field *field,
                     enum template_value which)
{
    if (field->type != WIRE_VARINT)
        return false;
    size_t end = (size_t)(in->at - draft->start);
    size_t size = 1;
    while (draft->start[end - size - 1] & CONTINUES)
        size++;
    memset(draft->mask + end - size, CONTINUES, size);
    if (which == TEMPLATE_VALUES || size > sizeof(uint64_t))
        return which == TEMPLATE_VALUES;
    draft->sample_template.offsets[which] = (uint8_t)(end - size);
    draft->sample_template.masks[which] =
        UINT64_C(0x7F7F7F7F7F7F7F7F) >> 8 * (sizeof(uint64_t) - size);
    return true;
}

static bool draft_sample(struct draft *draft, struct span sample)
{
    static const enum template_value values[] = {[PERF_CPU] = TEMPLATE_CPU,
                                                 [PERF_PID] = TEMPLATE_PID,
                                                 [PERF_TID] = TEMPLATE_TID,
                                                 [PERF_CALLSTACK] = TEMPLATE_CALLSTACK};
    struct cursor in = cursor_over(sample);
    for (struct proto_field field; proto_next(&in, &field);) {
        bool is_needed = field.number >= PERF_CPU && field.number <= PERF_CALLSTACK;
        bool is_out_of_scope = field.number == PERF_SKIP_REASON && field.value == SKIP_NOT_IN_SCOPE;
        draft->sample_template.is_out_of_scope |= is_out_of_scope;
        draft->sample_template.needs_full_read |=
            field.number >= PERF_FOLLOWER_COUNTS && !is_out_of_scope;
        if (field.number != PERF_SKIP_REASON &&
            !let_vary(draft, &in, &field, is_needed ? values[field.number] : TEMPLATE_VALUES))
            return false;
    }
    return !in.overrun &&
           (draft->sample_template.is_out_of_scope || draft->sample_template.needs_full_read ||
            draft->sample_template.masks[TEMPLATE_CALLSTACK]);
}

static bool draft_time(struct draft *draft, struct span packet)
{
    struct cursor in = cursor_over(packet);
    for (struct proto_field field; proto_next(&in, &field);)
        if (field.number == PACKET_TIMESTAMP && !let_vary(draft, &in, &field, TEMPLATE_TIME))
            return false;
    return true;
}

static bool is_plain(const struct packet *packet)
{
    return packet->payload_count == 1 && packet->payloads[0].kind == PAYLOAD_PERF_SAMPLE &&
           packet->has_timestamp && packet->machine == 0 && !packet_changes_state(packet);
}

void templates_learn(struct sample_templates *sample_templates, const struct packet *packet)
{
    enum { HEADER_BYTES = 2 }; /* the tag, and a short length */
    const uint8_t *bytes = (const uint8_t *)packet->whole.data - HEADER_BYTES;
    uint32_t size = (uint32_t)packet->whole.size + HEADER_BYTES;
    if (size >= MAX_BYTES || bytes[0] != PACKET_TAG || bytes[size] != PACKET_TAG ||
        !is_plain(packet) || templates_find(sample_templates, bytes))
        return;
    struct draft draft = {.start = bytes,
                          .sample_template = {.size = size,
                                              .word_count = size / sizeof(uint64_t) + 1,
                                              .sequence = packet->sequence,
                                              .clock = packet->clock}};
    memset(draft.mask, UINT8_MAX, size + 1);
    if (!draft_time(&draft, packet->whole) || !draft_sample(&draft, packet->payloads[0].bytes))
        return;
    for (size_t i = 0; i < draft.sample_template.word_count; i++) {
        uint64_t mask = load_le64(draft.mask + 8 * i);
        draft.sample_template.words[i] =
            (struct template_word){mask, load_le64(bytes + 8 * i) & mask};
    }
    struct sample_template *candidates = sample_templates->by_length[bytes[1] % TEMPLATE_LENGTHS];
    memmove(candidates + 1, candidates, (TEMPLATES_PER_LENGTH - 1) * sizeof *candidates);
    candidates[0] = draft.sample_template;
}
