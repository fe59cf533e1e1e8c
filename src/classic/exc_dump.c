/* exc_dump: the system calls, interrupts and aborts in qtrace.exc. */
#include "classic/program.h"

static void list_exceptions(struct classic *classic, struct qtrace_file *file)
{
    (void)classic;
    for (struct exception_record exception = {0}; qtrace_read_exception(file, &exception);)
        printf("time: %" PRIu64 " rec: %" PRIu64 " pc: %08x target: %08x bb: %u bb_start: %" PRIu64
               " insns: %u\n",
               exception.time, exception.ordinal, exception.pc, exception.target, exception.block,
               exception.block_start, exception.slot_count);
}

static bool run(struct classic *classic)
{
    return classic_list_file(classic, "qtrace.exc", list_exceptions);
}

int main(int argc, char **argv)
{
    static const struct classic_program program = {
        .name = "exc_dump",
        .about = "Lists the system calls, interrupts and aborts in an emulator trace.\n\n"
                 "  time      when it was taken, in cycles\n"
                 "  rec       which block execution it ended, counting from 1\n"
                 "  pc        the last instruction begun, as recorded: too high in Thumb code\n"
                 "  target    where the program was going, or 0 if the guest stopped the trace\n"
                 "  bb        the number of the block\n"
                 "  bb_start  when the block started, in cycles\n"
                 "  insns     how many of its instructions were begun",
        .needs = NEEDS_ONE_FILE,
        .run = run,
    };
    return classic_main(&program, argc, argv);
}
