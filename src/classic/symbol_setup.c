/* Opens the kernel and the directory of -r, and warns of names that are missing or never met. */
#include "classic/symbol_setup.h"

#include <unistd.h>

#include "base/path.h"
#include "formats/registry.h"

/* The old programs carry on without a root or a kernel that is not there, so these do too. */
static bool choose_sources(struct classic *classic, struct symbol_options *sources)
{
    const char *root = classic->options.root;
    if (!classic->is_recording && access(classic->kernel, F_OK) == 0)
        sources->kernel = classic->kernel;
    else if (!classic->is_recording)
        classic_warn(classic, "%s: there is no such file for the kernel's symbols",
                     classic->kernel);
    /* The host's own root is the default of the old programs, and no place to search. */
    if (!root || root[strspn(root, "/")] == '\0')
        return true;
    if (path_is_directory(root))
        return ARRAY_PUSH(&sources->directories, root) || error_no_memory(&classic->error);
    classic_warn(classic, "%s: there is no such directory of symbols", root);
    return true;
}

static void warn_about_files(const struct classic *classic)
{
    const struct block_locator *locator = &classic->names.locator;
    if (locator->kernel_refusal.size > 0 && !classic->program->tells_faults_itself)
        classic_warn(classic, "%s, so its names are not used", locator->kernel_refusal.data);
    for (size_t i = 0; i < locator->files.count; i++) {
        const struct guest_file *file = locator->files.items[i];
        if (!file->image && file != locator->anonymous && file != locator->kernel)
            classic_warn(classic, "no ELF file was found for %s; -r says where to look",
                         file->path);
        else if (file->image && is_other_build(file) && !classic->program->tells_faults_itself)
            classic_warn(classic, "%s is not the build that ran, so its names may be wrong",
                         file->image->host_path);
    }
    const struct java_methods *java = &classic->names.java;
    for (size_t i = 0; i < java->archives.count; i++) {
        const struct java_archive *archive = &java->archives.items[i];
        if (!archive->methods)
            classic_warn(classic, "the Java methods of %s have no names; see tracedmdump(1)",
                         *archive->path ? archive->path : "a file with no recorded path");
    }
}

static bool has_function(const named_function_list *functions, const char *name)
{
    for (size_t i = 1; i < functions->count; i++)
        if (span_is(functions->items[i].name, name))
            return true;
    return false;
}

static void warn_about_unused(const struct classic *classic, const named_function_list *functions,
                              const struct map *by_pid)
{
    const struct selection *selection = &classic->options.selection;
    size_t included_count = selection->included.count;
    for (size_t i = 0; i < included_count + selection->excluded.count; i++) {
        const char *word = i < included_count ? selection->included.items[i]
                                              : selection->excluded.items[i - included_count];
        uint64_t pid;
        if (selection_names_pid(word, &pid) && !map_get(by_pid, pid))
            classic_warn(classic, "no task in the trace has the pid %s", word);
        else if (selection_names_function(word) && !has_function(functions, word))
            classic_warn(classic, "no function that ran is called '%s'", word);
    }
}

bool classic_run_with_names(struct classic *classic)
{
    const struct selection *selection = &classic->options.selection;
    struct error *error = &classic->error;
    struct symbol_options sources = {0};
    struct symbols symbols = {0};
    classic->names = (struct block_names){.trace = &classic->trace,
                                          .selection = selection,
                                          .keeps_mangled = classic->options.keeps_mangled};
    bool ok = choose_sources(classic, &sources) && symbols_open(&symbols, &sources, error) &&
              block_names_open(&classic->names, &symbols, error) &&
              classic->program->run(classic) && block_names_check(&classic->names, error);
    if (ok && !ferror(stdout)) {
        warn_about_files(classic);
        warn_about_unused(classic, &classic->names.functions, &classic->trace.tasks.by_pid);
    }
    block_names_close(&classic->names);
    symbols_close(&symbols);
    ARRAY_FREE(&sources.directories);
    return ok;
}

static bool run_on_profile(struct classic *classic, const struct profile *profile)
{
    struct recorded_blocks recorded = {.selection = &classic->options.selection,
                                       .keeps_mangled = classic->options.keeps_mangled,
                                       .keeps_whole = classic->options.is_exact};
    struct map by_pid = {0};
    bool ok = recorded_blocks_gather(&recorded, profile);
    for (thread_id thread = 1; ok && thread < profile->threads.count; thread++)
        ok = map_put(&by_pid, (uint64_t)thread_at(profile, thread)->tid, thread);
    ok = (ok || error_no_memory(&classic->error)) &&
         classic->program->run_on_recording(classic, &recorded);
    for (size_t i = 0; ok && i < profile->notes.count; i++)
        classic_warn(classic, "%s", profile->notes.items[i].message);
    if (ok)
        warn_about_unused(classic, &recorded.functions, &by_pid);
    map_free(&by_pid);
    recorded_blocks_free(&recorded);
    return ok;
}

bool classic_run_on_recording(struct classic *classic)
{
    const struct read_options options = {.needs = NEED_BLOCKS | NEED_INSTRUCTIONS};
    struct symbol_options sources = {0};
    struct symbols symbols = {0};
    struct profile *profile = NULL;
    if (choose_sources(classic, &sources) && symbols_open(&symbols, &sources, &classic->error))
        profile = format_read_path(classic->directory, &options, &symbols, &classic->error);
    bool ok = profile && run_on_profile(classic, profile);
    profile_free(profile);
    symbols_close(&symbols);
    ARRAY_FREE(&sources.directories);
    return ok;
}
