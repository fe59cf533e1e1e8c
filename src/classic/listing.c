/* Decodes instructions for the listings, and remembers the text of each. */
#include "classic/listing.h"

#include "arch/disassembler.h"

enum { HALFWORD_BITS = 16, KEY_THUMB = 1, KEY_ANYWHERE = 2 };

bool listing_open(struct listing *listing, struct classic *classic)
{
    *listing = (struct listing){.table = &classic->trace.table, .disassembler = disassembler_new()};
    if (disassembler_absence() && classic->is_on_terminal)
        classic_warn(classic, "%s", disassembler_absence());
    return listing->disassembler || error_no_memory(&classic->error);
}

void listing_close(struct listing *listing)
{
    disassembler_free(listing->disassembler);
    map_free(&listing->known);
    interner_free(&listing->texts);
    text_free(&listing->scratch);
}

/* A branch is shown with its target, so its text depends on its address. No other ARM instruction's
 * does, and an ARM address has its two low bits to spare. */
static uint64_t key_of(const struct listed_instruction *instruction)
{
    bool is_arm_branch = (instruction->code >> 25 & 7) == 5;
    if (instruction->is_thumb)
        return map_pair(instruction->code, instruction->address | KEY_THUMB);
    return map_pair(instruction->code, is_arm_branch ? instruction->address & ~3U : KEY_ANYWHERE);
}

static uint32_t decode(struct listing *listing, const struct listed_instruction *instruction)
{
    uint8_t bytes[sizeof instruction->code];
    store_le(bytes, instruction->code, sizeof bytes);
    struct span code = {(const char *)bytes,
                        instruction->is_thumb ? 2 * instruction->slot_count : sizeof bytes};
    text_clear(&listing->scratch);
    disassemble(listing->disassembler, code, instruction->address,
                instruction->is_thumb ? ISA_THUMB : ISA_ARM, &listing->scratch);
    uint32_t number =
        listing->scratch.failed ? 0 : interner_add(&listing->texts, text_span(&listing->scratch));
    return number && map_put(&listing->known, key_of(instruction), number) ? number : 0;
}

bool listing_get(struct listing *listing, const struct block *block, uint32_t slot,
                 uint32_t end_slot, struct listed_instruction *instruction)
{
    const uint32_t *slots = block_slots(listing->table, block) + slot;
    bool has_second_half = block->is_thumb && thumb_opens_pair(slots[0]) && slot + 1 < end_slot;
    /* A BL that straddles a page ends its block with only its first half. */
    bool opens_call = block->is_thumb && (slots[0] & 0xF800) == 0xF000;
    *instruction = (struct listed_instruction){
        .address = block->address + slot * block_slot_bytes(block),
        .code = has_second_half ? slots[1] << HALFWORD_BITS | slots[0] : slots[0],
        .slot_count = has_second_half ? 2 : 1,
        .is_thumb = block->is_thumb,
        .is_pair = has_second_half || opens_call,
    };
    uint32_t number = map_get(&listing->known, key_of(instruction));
    number = number ? number : decode(listing, instruction);
    instruction->text = interner_get(&listing->texts, number).data;
    return number != 0;
}

void listed_add_code(const struct listed_instruction *instruction, struct output_line *line)
{
    line_add(line, " ");
    line_add_hex(line, instruction->address, 8);
    line_add(line, instruction->is_thumb && !instruction->is_pair ? "     " : " ");
    if (instruction->is_pair) {
        line_add_hex(line, (uint16_t)instruction->code, 4);
        line_add(line, " ");
        line_add_hex(line, instruction->code >> HALFWORD_BITS, 4);
    } else {
        line_add_hex(line, instruction->code, instruction->is_thumb ? 4 : 8);
    }
    line_add(line, " ");
}

/* Code is shown in the units of its instruction set: words, halfwords or bytes. */
bool listing_add_recorded(struct listing *listing, const struct instruction *instruction,
                          struct output_line *line)
{
    struct span code = {(const char *)instruction->bytes, instruction->size};
    size_t unit = instruction->set == ISA_X86_64 ? 1 : instruction->set == ISA_THUMB ? 2 : 4;
    line_add(line, " ");
    line_add_hex(line, instruction->address, 8);
    line_add(line, unit == 2 && code.size == 2 ? "     " : " ");
    for (struct cursor bytes = cursor_over(code); cursor_left(&bytes) >= unit;) {
        line_add_hex(line, cursor_le(&bytes, unit), 2 * unit);
        line_add(line, unit > 1 || cursor_left(&bytes) == 0 ? " " : "");
    }
    text_clear(&listing->scratch);
    disassemble(listing->disassembler, code, instruction->address, instruction->set,
                &listing->scratch);
    line_append(line, text_span(&listing->scratch));
    return !listing->scratch.failed;
}
