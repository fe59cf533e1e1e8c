/* Finds the ELF file behind each binary. simpleperf's recordings are a device's, so their files
 * come only from the user. Linux perf keeps no symbols, and reads the very files that ran. */
#include <sys/utsname.h>

#include "base/path.h"
#include "formats/perfdata/perfdata.h"
#include "symbols/java/managed_code.h"
#include "symbols/native/elf_store.h"
#include "symbols/native/module_file.h"

/* simpleperf keeps the symbols of each batch of JIT code in a file of its own. */
static const char *module_path(const char *path)
{
    if (strstr(path, "_jit_app_cache"))
        return "[JIT app cache]";
    if (strstr(path, "_jit_zygote_cache"))
        return "[JIT zygote cache]";
    if (span_starts_with(span_of(path_base_name(path)), "TemporaryFile-"))
        return JIT_MODULE_PATH;
    return *path ? path : UNKNOWN_PATH;
}

static bool is_from_this_kernel(const struct perf_machine *machine)
{
    struct utsname own;
    return uname(&own) == 0 && machine->name && machine->release &&
           strcmp(machine->name, own.nodename) == 0 && strcmp(machine->release, own.release) == 0;
}

/* A file that is known to be the binary lends it its build id, which then finds debug files. */
static const char *find_on_host(struct perfdata *perf, struct perf_binary *binary,
                                struct text *diagnosis)
{
    struct recorded_file recorded = {.path = binary->path,
                                     .build_id = binary->build_id ? binary->build_id : "",
                                     .inode = binary->inode,
                                     .generation = binary->generation,
                                     .mapping = binary->mapping,
                                     .recording_time = perf->recording_time,
                                     .is_from_this_kernel = is_from_this_kernel(&perf->machine) &&
                                                            !binary->is_in_low_memory};
    const struct elf_image *image;
    profile_check(perf->profile,
                  elf_store_find_on_host(perf->symbols->elf, &recorded, &image, diagnosis));
    if (image && !binary->build_id)
        binary->build_id = profile_copy(perf->profile, image->build_id);
    return image ? image->host_path : NULL;
}

static bool has_file(const struct perf_binary *binary)
{
    return (*binary->path == '/' && strcmp(binary->path, ANONYMOUS_PATH) != 0) ||
           strcmp(binary->path, VDSO_PATH) == 0;
}

/* Of several files that had one path, only the one that is still there can be told from the rest.
 */
static module_id add_module(struct perfdata *perf, const struct perf_binary *binary, bool is_found)
{
    struct text path = {0};
    text_add(&path, module_path(binary->path));
    if (binary->has_namesake && !is_found && !binary->build_id)
        text_add(&path, " (another file)");
    profile_check(perf->profile, !path.failed);
    module_id module = profile_module(perf->profile, text_string(&path), binary->build_id);
    text_free(&path);
    return module;
}

/* The symbolizer names the addresses later, and has to use the file that gave them their bias. */
static void pass_on_choice(struct perfdata *perf, const struct perf_binary *binary,
                           const struct text *diagnosis)
{
    struct profile *profile = perf->profile;
    struct module *module = module_at(profile, binary->module);
    if (binary->image)
        module->symbol_file = profile_copy(profile, binary->image->host_path);
    else if (!perf->is_simpleperf || strstr(text_string(diagnosis), DOES_NOT_FIT_MAPPING))
        module->diagnosis =
            profile_string(profile, span_first(text_span(diagnosis), LIMIT_NAME_BYTES));
    /* Without a file, its addresses are offsets. */
    module->has_load_bias = !binary->image && binary->type == BINARY_UNDESCRIBED;
}

void perf_find_file(struct perfdata *perf, struct perf_binary *binary)
{
    struct module_evidence evidence = {.processor = perf->machine.processor};
    struct text diagnosis = {0};
    bool is_kernel = strcmp(binary->path, KERNEL_PATH) == 0;
    if (is_kernel) {
        binary->type = BINARY_KERNEL;
        evidence.kernel_release = perf->machine.release;
    } else if (!perf->is_simpleperf && !binary->is_in_kernel && has_file(binary)) {
        evidence.host_path = find_on_host(perf, binary, &diagnosis);
    }
    /* The offset of a library that is mapped straight from an APK may be one in the archive. */
    if (!binary->is_in_kernel && !strchr(binary->path, '!') && !is_archive_name(binary->path))
        evidence.mapping = binary->mapping;
    if (evidence.host_path)
        text_clear(&diagnosis);
    binary->module = add_module(perf, binary, evidence.host_path != NULL);
    bool needs_layout = is_kernel || binary->type == BINARY_UNDESCRIBED;
    if (binary->module && (needs_layout || (binary->type == BINARY_ELF && perf->has_raw_stacks)))
        binary->image = choose_file_by_evidence(perf->profile, perf->symbols, binary->module,
                                                evidence, &diagnosis);
    if (binary->module && needs_layout && !(is_kernel && perf->is_simpleperf))
        pass_on_choice(perf, binary, &diagnosis);
    profile_check(perf->profile, !diagnosis.failed);
    text_free(&diagnosis);
}
