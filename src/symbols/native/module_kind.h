/* What a module's path tells about its code. */
#ifndef SYMBOLS_NATIVE_MODULE_KIND_H
#define SYMBOLS_NATIVE_MODULE_KIND_H

#include "model/names.h"

enum module_kind {
    MODULE_FILE,
    MODULE_OAT, /* Java code that was compiled ahead of time, in an ELF file */
    MODULE_KERNEL,
    MODULE_JIT,
    MODULE_MEMORY, /* it has no file, as far as anyone knows */
};

enum module_kind module_kind(const struct module *module);

#endif
