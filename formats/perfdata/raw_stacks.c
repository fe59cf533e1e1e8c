/* Hands a sample's registers and copy of the stack to the unwinder, with its process's mappings. */
#include "formats/perfdata/perfdata.h"

enum { WORD_BYTES = 8, NO_REGISTER = 0xFF, PROGRAM_COUNTER = 0xFE };
enum { AARCH64_PROGRAM_COUNTER = 32, X86_64_REGISTERS = 24 };

struct process_at {
    struct perfdata *perf;
    const struct perf_address_space *space;
    uint64_t moment;
};

static struct code_place find_code(void *context, uint64_t address)
{
    const struct process_at *process = context;
    const struct perf_region *region =
        perf_region_at(&process->perf->tasks, process->space, address, process->moment);
    return region && !region->is_data ? perf_code_place(process->perf, region, address)
                                      : (struct code_place){.origin = CODE_UNMAPPED};
}

/* A recording that was cut off does not name its processor, but the set of registers shows it. */
static bool find_processor(const struct perfdata *perf, uint64_t present,
                           enum unwind_processor *processor)
{
    struct span name = span_of(perf->machine.processor ? perf->machine.processor : "");
    bool is_aarch64 = span_is(name, "aarch64") || span_is(name, "arm64") ||
                      (name.size == 0 && present >> AARCH64_PROGRAM_COUNTER == 1);
    *processor = is_aarch64 ? UNWIND_AARCH64 : UNWIND_X86_64;
    return is_aarch64 || span_is(name, "x86_64") ||
           (name.size == 0 && present >> (X86_64_REGISTERS - 1) == 1);
}

/* From the kernel's number of a register to DWARF's. */
static unsigned dwarf_number(enum unwind_processor processor, unsigned number)
{
    /* ax, bx, cx, dx, si, di, bp, sp and ip; then come the flags and the segments, and r8 on. */
    static const uint8_t x86_64[] = {0, 3, 2, 1, 4, 5, 6, 7, PROGRAM_COUNTER};
    enum { X86_64_R8 = 16, DWARF_R8 = 8 };
    if (processor == UNWIND_AARCH64 && number == AARCH64_PROGRAM_COUNTER)
        return PROGRAM_COUNTER;
    if (processor == UNWIND_AARCH64)
        return number < AARCH64_PROGRAM_COUNTER ? number : NO_REGISTER;
    if (number < COUNT_OF(x86_64))
        return x86_64[number];
    return number >= X86_64_R8 && number < X86_64_REGISTERS ? number - X86_64_R8 + DWARF_R8
                                                            : NO_REGISTER;
}

static void read_registers(struct stack_snapshot *snapshot, uint64_t present, struct span words)
{
    const uint8_t *word = (const uint8_t *)words.data;
    for (unsigned i = 0; present != 0; i++, present >>= 1) {
        if (!(present & 1))
            continue;
        unsigned number = dwarf_number(snapshot->processor, i);
        if (number == PROGRAM_COUNTER)
            snapshot->program_counter = load_le64(word);
        else if (number != NO_REGISTER)
            register_set(&snapshot->registers, number, load_le64(word));
        word += WORD_BYTES;
    }
}

void perf_unwind(struct perfdata *perf, const struct spooled_sample *sample, struct raw_stack raw,
                 address_list *frames)
{
    uint64_t present = perf->events.list.items[sample->event].user_registers;
    struct stack_snapshot snapshot = {.bytes = raw.bytes};
    frames->count = 0;
    if (find_processor(perf, present, &snapshot.processor))
        read_registers(&snapshot, present, raw.registers);
    if (snapshot.program_counter == 0) {
        perf->losses.foreign_stacks++;
        return;
    }
    struct process_at process = {perf, perf_space_at(&perf->tasks, sample->pid, sample->moment),
                                 sample->moment};
    enum unwind_outcome outcome = unwind_stack(&perf->frame_rules, &snapshot,
                                               (struct code_finder){find_code, &process}, frames);
    /* During execve the registers are still those of the old program, whose stack is gone. */
    if (sample->kernel_count > 0 &&
        find_code(&process, snapshot.program_counter).origin == CODE_UNMAPPED)
        outcome = UNWIND_COMPLETE;
    perf->losses.unwound[outcome]++;
    if (!profile_check(perf->profile, !perf->frame_rules.is_out_of_memory) ||
        outcome != UNWIND_NO_FILE)
        return;
    const struct perf_region *region =
        perf_region_at(&perf->tasks, process.space, ARRAY_LAST(frames), sample->moment);
    perf->binaries.list.items[region->binary].stopped_unwinds++;
}
