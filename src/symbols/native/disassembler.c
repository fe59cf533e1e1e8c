#include "symbols/native/disassembler.h"

#include <stdlib.h>

#ifdef HAVE_CAPSTONE
#include <capstone/capstone.h>

struct disassembler {
    csh arm, thumb;
};

struct disassembler *disassembler_new(void)
{
    struct disassembler *disassembler = calloc(1, sizeof *disassembler);
    if (disassembler && cs_open(CS_ARCH_ARM, CS_MODE_ARM, &disassembler->arm) == CS_ERR_OK &&
        cs_open(CS_ARCH_ARM, CS_MODE_THUMB, &disassembler->thumb) == CS_ERR_OK)
        return disassembler;
    disassembler_free(disassembler);
    return NULL;
}

void disassembler_free(struct disassembler *disassembler)
{
    if (disassembler) {
        cs_close(&disassembler->arm);
        cs_close(&disassembler->thumb);
    }
    free(disassembler);
}

const char *disassembler_absence(void)
{
    return NULL;
}

static bool decode(struct disassembler *disassembler, struct span code, uint64_t address,
                   bool is_thumb, struct text *out)
{
    csh handle = is_thumb ? disassembler->thumb : disassembler->arm;
    cs_insn *decoded;
    if (cs_disasm(handle, (const uint8_t *)code.data, code.size, address, 1, &decoded) == 0) {
        out->failed |= cs_errno(handle) == CS_ERR_MEM;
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

struct disassembler *disassembler_new(void)
{
    return calloc(1, sizeof(struct disassembler));
}

void disassembler_free(struct disassembler *disassembler)
{
    free(disassembler);
}

const char *disassembler_absence(void)
{
    return "Instructions are shown as numbers, because this build has no Capstone.";
}

#define decode(disassembler, code, address, is_thumb, out) \
    ((void)(disassembler), (void)(address), false)
#endif

bool disassemble(struct disassembler *disassembler, struct span code, uint64_t address,
                 bool is_thumb, struct text *out)
{
    if (decode(disassembler, code, address, is_thumb, out))
        return true;
    /* Thumb is written halfword by halfword. */
    size_t swap = is_thumb ? 1 : 3;
    code = span_first(code, sizeof(uint32_t));
    text_add(out, ".inst 0x");
    for (size_t i = 0; i < code.size; i++)
        text_printf(out, "%02x", (i ^ swap) < code.size ? (uint8_t)code.data[i ^ swap] : 0);
    return false;
}
