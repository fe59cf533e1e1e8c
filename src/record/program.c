/* Finds a program in $PATH, and reads its "#!" line or its ELF headers. AArch64 code is also
 * scanned for branches with pointer authentication, which need a newer processor model. */
#include "record/program.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/cursor.h"
#include "base/path.h"

/* Linux reads no more of a script's first line. */
enum { SCRIPT_HEAD_BYTES = 256 };

static bool read_script_head(int descriptor, struct program *program)
{
    char head[SCRIPT_HEAD_BYTES];
    ssize_t size = pread(descriptor, head, sizeof head, 0);
    struct span rest = {head, size > 0 ? (size_t)size : 0};
    if (!span_take_prefix(&rest, "#!"))
        return false;
    struct span line = span_take_field(&rest, '\n');
    struct span interpreter = span_take_word(&line);
    struct span argument = span_trim(line);
    snprintf(program->interpreter, PATH_MAX, "%.*s", SPAN_ARGS(interpreter));
    snprintf(program->argument, PATH_MAX, "%.*s", SPAN_ARGS(argument));
    return true;
}

/* RETAA, RETAB and the branches like BLRAA. Those like PACIASP do nothing on older processors. */
static bool has_authenticated_branch(struct span code)
{
    for (size_t at = 0; at + 4 <= code.size; at += 4) {
        uint32_t word = load_le32((const uint8_t *)code.data + at);
        if ((word & 0xFFFFFBFF) == 0xD65F0BFF || (word & 0xFFDFF81F) == 0xD61F081F ||
            (word & 0xFFDFF800) == 0xD71F0800)
            return true;
    }
    return false;
}

static void read_segments(Elf *elf, struct program *program)
{
    struct span file;
    file.data = elf_rawfile(elf, &file.size);
    GElf_Phdr header;
    for (int i = 0; file.data && gelf_getphdr(elf, i, &header); i++) {
        struct span content = span_first(span_after(file, header.p_offset), header.p_filesz);
        if (header.p_type == PT_INTERP)
            snprintf(program->interpreter, PATH_MAX, "%.*s", SPAN_ARGS(content));
        if (header.p_type == PT_LOAD && (header.p_flags & PF_X) &&
            program->architecture == GUEST_AARCH64)
            program->needs_pointer_authentication |= has_authenticated_branch(content);
    }
}

/* Returns why the file cannot be recorded, or NULL if it can. */
static const char *read_elf(Elf *elf, struct program *program)
{
    GElf_Ehdr header;
    if (elf_kind(elf) != ELF_K_ELF || !gelf_getehdr(elf, &header))
        return "is neither an ELF executable nor a script that starts with #!";
    if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
        return "is not linked as an executable";
    bool is_64_bit = header.e_ident[EI_CLASS] == ELFCLASS64;
    program->architecture = header.e_machine == EM_AARCH64 && is_64_bit  ? GUEST_AARCH64
                            : header.e_machine == EM_X86_64 && is_64_bit ? GUEST_X86_64
                            : header.e_machine == EM_ARM                 ? GUEST_ARM
                                                                         : GUEST_COUNT;
    if (program->architecture == GUEST_COUNT || header.e_ident[EI_DATA] != ELFDATA2LSB)
        return "is for another processor than little-endian AArch64, ARM or x86-64";
    read_segments(elf, program);
    return NULL;
}

bool program_inspect(const char *path, const char *name, struct program *program,
                     struct error *error)
{
    *program = (struct program){0};
    int descriptor = access(path, X_OK) == 0 ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return error_set(error, ERROR_INPUT, "%s cannot be run: %s", name, strerror(errno));
    struct stat status;
    const char *refusal = NULL;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        refusal = "is not a regular file";
    else if ((status.st_mode & S_ISUID) && status.st_uid != geteuid())
        refusal = "is set-user-ID, which it would not be under QEMU";
    else
        program->is_script = read_script_head(descriptor, program);
    if (!refusal && !program->is_script) {
        elf_version(EV_CURRENT);
        Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
        refusal = read_elf(elf, program);
        elf_end(elf);
    }
    close(descriptor);
    return !refusal || error_set(error, ERROR_INPUT, "%s %s", name, refusal);
}

bool program_find(const char *name, struct text *path)
{
    text_clear(path);
    if (strchr(name, '/')) {
        text_add(path, name);
        return access(name, F_OK) == 0;
    }
    const char *variable = getenv("PATH");
    for (struct span rest = span_of(variable ? variable : "/usr/bin:/bin"); rest.size > 0;) {
        struct span directory = span_take_field(&rest, ':');
        text_clear(path);
        text_printf(path, "%.*s%s/%s", SPAN_ARGS(directory), directory.size ? "" : ".", name);
        if (path_is_file(text_string(path)) && access(text_string(path), X_OK) == 0)
            return true;
    }
    return false;
}
