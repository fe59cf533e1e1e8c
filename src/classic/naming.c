#include "classic/naming.h"

#include <unistd.h>

#include "base/path.h"

/* The old programs carry on without a root or a kernel that is not there, so these do too. */
static bool choose_sources(struct classic *classic, struct symbol_options *sources)
{
    const char *root = classic->options.root;
    if (access(classic->kernel, F_OK) == 0)
        sources->kernel = classic->kernel;
    else
        classic_remark(classic, "%s: there is no such file for the kernel's symbols",
                       classic->kernel);
    /* The host's own root is the default of the old programs, and no place to search. */
    if (!root || root[strspn(root, "/")] == '\0')
        return true;
    if (path_is_directory(root))
        return ARRAY_PUSH(&sources->directories, root) || error_no_memory(&classic->error);
    classic_remark(classic, "%s: there is no such directory of symbols", root);
    return true;
}

static void remark_on_files(const struct classic *classic)
{
    const struct placements *placements = &classic->namer.placements;
    for (size_t i = 0; i < placements->files.count; i++) {
        const struct guest_file *file = placements->files.items[i];
        if (!file->image && file != placements->anonymous && file != placements->kernel)
            classic_remark(classic, "no ELF file was found for %s; -r says where to look",
                           file->path);
        else if (file->image && is_other_build(file) && !classic->program->tells_faults_itself)
            classic_remark(classic, "%s is not the build that ran, so its names may be wrong",
                           file->image->host_path);
    }
    const struct java_methods *java = &classic->namer.java;
    for (size_t i = 0; i < java->archives.count; i++) {
        const struct java_archive *archive = &java->archives.items[i];
        if (!archive->methods)
            classic_remark(classic, "the Java methods of %s have no names; see tracedmdump(1)",
                           *archive->path ? archive->path : "a file with no recorded path");
    }
}

static bool has_met(const struct namer *namer, const char *name)
{
    for (size_t i = 1; i < namer->functions.count; i++)
        if (span_is(namer->functions.items[i].name, name))
            return true;
    return false;
}

static void remark_on_unused(const struct classic *classic, const string_list *words)
{
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        uint64_t pid;
        if (selection_names_pid(word, &pid) && !map_get(&classic->trace.tasks.by_pid, pid))
            classic_remark(classic, "no task in the trace has the pid %s", word);
        else if (selection_names_function(word) && !has_met(&classic->namer, word))
            classic_remark(classic, "no function that ran is called '%s'", word);
    }
}

bool classic_run_with_names(struct classic *classic)
{
    const struct selection *selection = &classic->options.selection;
    struct error *error = &classic->error;
    struct symbol_options sources = {0};
    struct symbols symbols = {0};
    classic->namer = (struct namer){.trace = &classic->trace,
                                    .selection = selection,
                                    .keeps_mangled = classic->options.keeps_mangled};
    bool ok = choose_sources(classic, &sources) && symbols_open(&symbols, &sources, error) &&
              namer_open(&classic->namer, &symbols, error) && classic->program->run(classic) &&
              namer_check(&classic->namer, error);
    if (ok && !ferror(stdout)) {
        remark_on_files(classic);
        remark_on_unused(classic, &selection->included);
        remark_on_unused(classic, &selection->excluded);
    }
    namer_close(&classic->namer);
    symbols_close(&symbols);
    ARRAY_FREE(&sources.directories);
    return ok;
}
