/* Maps the number of each QEMU translation to a block of the recording. QEMU does not say whether
 * 32-bit code is ARM or Thumb, so that is inferred from the instructions and from the branches that
 * lead to them. */
#include "record/translations.h"

#include "arch/arch.h"
#include "base/cursor.h"

enum { PAGE_BYTES = 4096, MAX_INSTRUCTIONS = 512 };

static struct block_exit exit_of(const struct recorded_block *block, enum instruction_set set)
{
    const struct machine_code code = {.set = set,
                                      .address = block->address,
                                      .instruction_count = block->instruction_count,
                                      .byte_count = block->byte_count,
                                      .sizes = block->sizes,
                                      .bytes = block->bytes};
    return arch_examine(&code).exit;
}

static bool is_branch(struct block_exit exit)
{
    return exit.kind != EXIT_PLAIN || exit.target != 0;
}

/* Whether the last instruction can be a short Thumb one, to which QEMU has added the first half of
 * a long one that crosses into the next page: see size_of() in the plugin. */
static bool may_have_looked_ahead(const struct recorded_block *block)
{
    const uint8_t *end = block->bytes + block->byte_count;
    return (block->address + block->byte_count) % PAGE_BYTES == 0 &&
           block->sizes[block->instruction_count - 1] == 4 &&
           !thumb_opens_pair(load_le16(end - 4)) && thumb_opens_pair(load_le16(end - 2));
}

/* QEMU does not say whether code is ARM or Thumb. The sizes and the bits nearly always do. A block
 * that fits both, such as a lone BL, is of the set of the code that leads to it. Failing that, it
 * is of the set in which it ends in a branch, as blocks do. */
static enum instruction_set arm_set_of(const struct translations *translations,
                                       const struct recorded_block *block)
{
    if (block->address % 4 != 0 || block->byte_count != 4 * block->instruction_count)
        return ISA_THUMB;
    bool has_doubtful_end = may_have_looked_ahead(block);
    for (size_t at = 0; at < block->byte_count - (has_doubtful_end ? 4 : 0); at += 4)
        if (!thumb_opens_pair(load_le16(block->bytes + at)))
            return ISA_ARM;
    uint32_t known =
        map_get(&translations->arm_sets, map_pair(block->module, (uint32_t)block->address));
    if (known)
        return (enum instruction_set)(known - 1);
    if (has_doubtful_end)
        return block->instruction_count > 1 ? ISA_THUMB : ISA_ARM;
    if (is_branch(exit_of(block, ISA_THUMB)) != is_branch(exit_of(block, ISA_ARM)))
        return is_branch(exit_of(block, ISA_ARM)) ? ISA_ARM : ISA_THUMB;
    bool is_unconditional = block->bytes[block->byte_count - 1] >> 4 == 0xE;
    return is_unconditional ? ISA_ARM : ISA_THUMB;
}

/* BLX with a fixed target changes the set. Other fixed branches keep it, and so does a return. */
static bool note_arm_exits(struct translations *translations, const struct recorded_block *block)
{
    struct block_exit exit = exit_of(block, block->set);
    uint8_t last = block->bytes[block->byte_count - 1];
    bool is_blx =
        exit.kind == EXIT_CALL && (block->set == ISA_ARM ? last >> 4 == 0xF : !(last & 0x10));
    enum instruction_set target_set = is_blx == (block->set == ISA_ARM) ? ISA_THUMB : ISA_ARM;
    bool may_go_on = exit.kind == EXIT_CALL || exit.kind == EXIT_PLAIN;
    return (!may_go_on || map_put(&translations->arm_sets,
                                  map_pair(block->module, (uint32_t)exit.next), 1 + block->set)) &&
           (!exit.target ||
            map_put(&translations->arm_sets, map_pair(block->module, (uint32_t)exit.target),
                    1 + target_set));
}

/* Where QEMU emulates code that the kernel provides, the block has no instructions, so it is
 * recorded as a single return. */
static void stand_in_for_kernel(struct recorded_block *block, enum guest_architecture architecture)
{
    static const struct {
        uint8_t size, bytes[4];
    } returns[GUEST_COUNT] = {[GUEST_AARCH64] = {4, {0xC0, 0x03, 0x5F, 0xD6}},
                              [GUEST_ARM] = {4, {0x1E, 0xFF, 0x2F, 0xE1}},
                              [GUEST_X86_64] = {1, {0xC3}}};
    block->instruction_count = 1;
    block->byte_count = returns[architecture].size;
    block->sizes = &returns[architecture].size;
    block->bytes = returns[architecture].bytes;
}

static struct recorded_block block_of(const struct translations *translations,
                                      const struct message *message, struct span payload)
{
    enum guest_architecture architecture = message->block.architecture;
    struct span sizes = span_first(payload, message->block.instruction_count);
    struct span bytes = span_after(payload, sizes.size);
    sizes.size = strnlen(sizes.data, sizes.size);
    struct recorded_block block = {
        .address = message->block.address,
        .file_address = message->block.address - message->block.place.bias,
        .module = message->block.place.module,
        .set = architecture == GUEST_AARCH64 ? ISA_AARCH64
               : architecture == GUEST_ARM   ? ISA_THUMB
                                             : ISA_X86_64,
        .instruction_count = (uint32_t)sizes.size,
        .byte_count = (uint32_t)bytes.size,
        .sizes = (const uint8_t *)sizes.data,
        .bytes = (const uint8_t *)bytes.data,
    };
    if (!recorded_sizes_fit(block.set, sizes, bytes.size))
        stand_in_for_kernel(&block, architecture % GUEST_COUNT);
    if (architecture == GUEST_ARM)
        block.set = arm_set_of(translations, &block);
    return block;
}

bool translations_add(struct translations *translations, const struct message *message,
                      struct span payload)
{
    uint32_t translation = message->block.translation;
    struct recorded_block block = block_of(translations, message, payload);
    uint8_t sizes[MAX_INSTRUCTIONS];
    if (block.set == ISA_THUMB && may_have_looked_ahead(&block) &&
        block.instruction_count <= MAX_INSTRUCTIONS) {
        block.sizes = memcpy(sizes, block.sizes, block.instruction_count);
        sizes[block.instruction_count - 1] = 2;
        block.byte_count -= 2;
    }
    uint32_t number = recording_add_block(translations->encoder, &block);
    if (!ARRAY_EXTEND(&translations->blocks, (size_t)translation + 1) ||
        !ARRAY_EXTEND(&translations->instruction_counts, (size_t)number + 1))
        return false;
    translations->blocks.items[translation] = number;
    translations->instruction_counts.items[number] = block.instruction_count;
    return (message->block.architecture != GUEST_ARM || note_arm_exits(translations, &block)) &&
           (message->block.first_index == 0 ||
            map_put(&translations->first_indexes, translation, message->block.first_index));
}

uint32_t translations_cut_count(const struct translations *translations, uint32_t translation,
                                uint32_t fault)
{
    uint32_t count =
        translations->instruction_counts.items[translations->blocks.items[translation]];
    uint32_t run_count = fault - 1 - map_get(&translations->first_indexes, translation);
    return fault > 0 && run_count < count ? count - run_count : 0;
}

void translations_free(struct translations *translations)
{
    ARRAY_FREE(&translations->blocks);
    ARRAY_FREE(&translations->instruction_counts);
    map_free(&translations->first_indexes);
    map_free(&translations->arm_sets);
}
