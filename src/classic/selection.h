/* The classic programs' -i, -e and -l: which tasks and functions count, and which count as one. */
#ifndef CLASSIC_SELECTION_H
#define CLASSIC_SELECTION_H

#include "base/array.h"
#include "base/error.h"
#include "base/span.h"

enum code_group { GROUP_PROGRAM, GROUP_KERNEL, GROUP_LIBRARIES, CODE_GROUP_COUNT };

/* Each word is a pid, the name of a function or that of a group. */
struct selection {
    string_list included, excluded, lumped;
};

/* ":kernel" or ":libs"; "" for the program's own code, which cannot be chosen. */
const char *code_group_name(enum code_group group);

/* For code outside the kernel, by whether its file is named like a shared library. */
enum code_group code_group_of_path(const char *path);

/* Fails with an ERROR_USAGE on a word that means nothing. */
bool selection_check(const struct selection *selection, struct error *error);

bool selection_names_function(const char *word);
bool selection_names_pid(const char *word, uint64_t *pid);
bool selection_has_pid(const struct selection *selection, int64_t pid);
bool selection_has_function(const struct selection *selection, const char *name,
                            enum code_group group);
bool selection_lumps(const struct selection *selection, enum code_group group);

void selection_free(struct selection *selection);

#endif
