/* Looks in the directories that Android's build sets in the environment. */
#include "classic/android_tree.h"

#include "base/path.h"
#include "formats/registry.h"

#define PRODUCT_OUT "ANDROID_PRODUCT_OUT"
#define BUILD_TOP "ANDROID_BUILD_TOP"

/* "" if there is no such directory, which names no file. */
static const char *path_under(const char *directory, const char *name, struct interner *paths,
                              struct error *error)
{
    if (!directory || !*directory)
        return "";
    struct text path = {0};
    path_join(&path, directory, name);
    uint32_t number = path.failed ? 0 : interner_add(paths, text_span(&path));
    text_free(&path);
    if (number == 0)
        error_no_memory(error);
    return interner_get(paths, number).data;
}

bool classic_is_recording(const char *path)
{
    struct input input;
    struct error ignored = {0};
    if (!path_is_file(path))
        return false;
    const struct reader *reader =
        input_open(&input, path, &ignored) ? format_probe_input(&input, true) : NULL;
    input_close(&input);
    return reader == &recording_reader;
}

const char *android_find_trace(const char *name, struct interner *paths, struct error *error)
{
    const char *traces =
        strchr(name, '/') ? "" : path_under(getenv(PRODUCT_OUT), "traces", paths, error);
    const char *in_tree = path_under(traces, name, paths, error);
    if (*in_tree && format_owns_directory(in_tree))
        return in_tree;
    if (*name && (format_owns_directory(name) || classic_is_recording(name)))
        return name;
    const char *cause = path_is_directory(name) ? "the directory holds no qtrace.static"
                                                : "there is no such trace directory";
    if (*in_tree)
        error_record(error, ERROR_INPUT, "%s: %s, and %s is no trace either", name, cause, in_tree);
    else
        error_record(error, ERROR_INPUT, "%s: %s%s", name, cause,
                     strchr(name, '/') ? "" : ", and " PRODUCT_OUT " is not set");
    return NULL;
}

bool android_add_symbols(struct symbol_options *options, struct interner *paths,
                         struct error *error)
{
    /* The last two hold the archives whose methods a trace without qtrace.dexlist needs. */
    static const char *const directories[] = {"symbols", "system", "data"};
    static const char *const kernels[] = {"prebuilt/android-arm/kernel/vmlinux-qemu",
                                          "prebuilt/android-arm/kernel/vmlinux-qemu-armv7",
                                          "prebuilts/qemu-kernel/arm/vmlinux-qemu",
                                          "prebuilts/qemu-kernel/arm/vmlinux-qemu-armv7"};
    bool wants_directories = options->directories.count == 0;
    for (size_t i = 0; wants_directories && i < COUNT_OF(directories); i++) {
        const char *path = path_under(getenv(PRODUCT_OUT), directories[i], paths, error);
        if (path_is_directory(path) && !ARRAY_PUSH(&options->directories, path))
            error_no_memory(error);
    }
    for (size_t i = 0; !options->kernel && i < COUNT_OF(kernels); i++) {
        const char *path = path_under(getenv(BUILD_TOP), kernels[i], paths, error);
        if (path_is_file(path) && !ARRAY_PUSH(&options->other_kernels, path))
            error_no_memory(error);
    }
    return error->kind == ERROR_NONE;
}
