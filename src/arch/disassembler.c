/* Asks Capstone, and fills in for what it does not know or for a build that lacks it. */
#include "arch/disassembler.h"

#include <stdlib.h>

#include "arch/bits.h"

#ifdef HAVE_CAPSTONE
#include <capstone/capstone.h>

struct disassembler {
    csh handles[ISA_COUNT]; /* 0 until needed */
};

void disassembler_free(struct disassembler *disassembler)
{
    for (size_t i = 0; disassembler && i < ISA_COUNT; i++)
        cs_close(&disassembler->handles[i]);
    free(disassembler);
}

const char *disassembler_absence(void)
{
    return NULL;
}

/* x86-64 is written in AT&T syntax, as objdump and perf write it. */
static cs_err open_handle(enum instruction_set set, csh *handle)
{
    if (set == ISA_ARM || set == ISA_THUMB)
        return cs_open(CS_ARCH_ARM, set == ISA_ARM ? CS_MODE_ARM : CS_MODE_THUMB, handle);
    if (set == ISA_AARCH64)
        return cs_open(CS_ARCH_ARM64, CS_MODE_ARM, handle);
    cs_err result = cs_open(CS_ARCH_X86, CS_MODE_64, handle);
    return result == CS_ERR_OK ? cs_option(*handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT) : result;
}

static bool decode(struct disassembler *disassembler, struct span code, uint64_t address,
                   enum instruction_set set, struct text *out)
{
    csh *handle = &disassembler->handles[set];
    cs_err result = *handle ? CS_ERR_OK : open_handle(set, handle);
    cs_insn *decoded;
    if (result != CS_ERR_OK ||
        cs_disasm(*handle, (const uint8_t *)code.data, code.size, address, 1, &decoded) == 0) {
        out->failed |= (result == CS_ERR_OK ? cs_errno(*handle) : result) == CS_ERR_MEM;
        return false;
    }
    text_printf(out, "%s%s%s", decoded->mnemonic, *decoded->op_str ? " " : "", decoded->op_str);
    cs_free(decoded, 1);
    return true;
}
#else
struct disassembler {
    char unused;
};

void disassembler_free(struct disassembler *disassembler)
{
    free(disassembler);
}

const char *disassembler_absence(void)
{
    return "Instructions are shown as numbers, because this build has no Capstone.";
}

#define decode(disassembler, code, address, set, out) ((void)(disassembler), (void)(address), false)
#endif

struct disassembler *disassembler_new(void)
{
    return calloc(1, sizeof(struct disassembler));
}

/* Capstone 4 does not know AArch64's pointer authentication, which hardened code uses in nearly
 * every function. These are its branches, and the hints that sign and check a return address. */
static bool decode_authentication(uint32_t word, struct text *out)
{
    char key = word & 0x400 ? 'b' : 'a';
    const char *branch = word & 0x200000 ? "blr" : "br";
    if (matches(word, 0xFFFFFBFF, 0xD65F0BFF))
        text_printf(out, "reta%c", key);
    else if (matches(word, 0xFFDFF81F, 0xD61F081F))
        text_printf(out, "%sa%cz x%u", branch, key, word >> 5 & 0x1F);
    else if (matches(word, 0xFFDFF81F, 0xD71F081F))
        text_printf(out, "%sa%c x%u, sp", branch, key, word >> 5 & 0x1F);
    else if (matches(word, 0xFFDFF800, 0xD71F0800))
        text_printf(out, "%sa%c x%u, x%u", branch, key, word >> 5 & 0x1F, word & 0x1F);
    else if (matches(word, 0xFFFFFF3F, 0xD503233F))
        text_printf(out, "%si%csp", word & 0x80 ? "aut" : "pac", word & 0x40 ? 'b' : 'a');
    else
        return false;
    return true;
}

static void add_as_numbers(struct span code, enum instruction_set set, struct text *out)
{
    if (set == ISA_X86_64) {
        for (size_t i = 0; i < code.size; i++)
            text_printf(out, "%s0x%02x", i == 0 ? ".byte " : ", ", (uint8_t)code.data[i]);
        return;
    }
    /* Thumb is written halfword by halfword. */
    size_t swap = set == ISA_THUMB ? 1 : 3;
    code = span_first(code, sizeof(uint32_t));
    text_add(out, ".inst 0x");
    for (size_t i = 0; i < code.size; i++)
        text_printf(out, "%02x", (i ^ swap) < code.size ? (uint8_t)code.data[i ^ swap] : 0);
}

bool disassemble(struct disassembler *disassembler, struct span code, uint64_t address,
                 enum instruction_set set, struct text *out)
{
    if ((set == ISA_AARCH64 && code.size >= sizeof(uint32_t) &&
         decode_authentication(load_le32((const uint8_t *)code.data), out)) ||
        decode(disassembler, code, address, set, out))
        return true;
    add_as_numbers(code, set, out);
    return false;
}
