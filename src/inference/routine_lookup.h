/* Which routine an address belongs to, by the sections and symbols of its ELF file. */
#ifndef INFERENCE_ROUTINE_LOOKUP_H
#define INFERENCE_ROUTINE_LOOKUP_H

#include "symbols/native/elf_image.h"

enum routine_kind {
    ROUTINE_FUNCTION,
    ROUTINE_UNNAMED, /* its functions are known only by where they are entered */
    ROUTINE_STUB,    /* a PLT entry or a veneer, which is no frame */
    ROUTINE_VECTORS,
    ROUTINE_SIGNAL_RETURN,
};

/* Library functions that the rules for longjmp and C++ exceptions have to know. */
enum routine_role {
    ROLE_NONE,
    ROLE_SETJMP,
    ROLE_RAISE,      /* begins to unwind */
    ROLE_RESUME,     /* goes on unwinding after a cleanup */
    ROLE_FIND_FRAME, /* libgcc's unwinder calls it once for each frame that it passes */
    ROLE_BEGIN_PASS, /* LLVM's unwinder calls it before each pass over the frames */
    ROLE_READ_FRAME, /* and then this once for each frame */
};

/* `name` may be NULL. */
enum routine_role routine_role_of(const char *name);

struct routine_name {
    enum routine_kind kind;
    uint64_t start;
    const char *name; /* NULL if it has none */
};

/* `image` may be NULL. */
struct routine_name routine_in_image(const struct elf_image *image, uint64_t address,
                                     bool is_kernel);

/* The routine at an address from ARM_VECTOR_PAGE on, which is in no file. */
struct routine_name routine_in_vector_page(uint64_t address);

#endif
