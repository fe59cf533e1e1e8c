/* Builds QEMU's arguments and environment for a program, after following any "#!" lines as Linux
 * does. The processor model, the random seed and the size of the strings on the stack are fixed, so
 * that instruction counts repeat. */
#include "record/launch.h"

#include "base/path.h"
#include "record/program.h"

/* The strings at the top of the stack are padded to whole pages with this variable. Otherwise the
 * length of a path would move the stack, and string functions take other paths at other
 * addresses. */
#define PADDING_PREFIX "TRACEMILL_PADDING="

enum { PAGE_BYTES = 4096, MAX_NESTED_SCRIPTS = 4 };

static void pack(struct packed_strings *strings, const char *string)
{
    text_append(&strings->bytes, (struct span){string, strlen(string) + 1});
    strings->count++;
}

static void pack_option(struct launch *launch, const char *option, const char *value)
{
    pack(&launch->arguments, option);
    pack(&launch->arguments, value);
}

/* The C library picks its routines by the processor, and what QEMU calls "max" changes with each
 * release. So these are named models, where QEMU 7.2 has one that will do. The x86 one has the
 * AVX2 that Valgrind's has, less what only a kernel needs. */
static const char *usual_cpu(const struct program *program)
{
    if (program->architecture == GUEST_X86_64)
        return "Haswell-v2,check=off";
    if (program->architecture == GUEST_ARM)
        return "cortex-a15";
    return program->needs_pointer_authentication ? "max,sve=off,sme=off,pauth-impdef=on"
                                                 : "neoverse-n1";
}

static bool has_loader(const char *sysroot, const char *loader)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s%s", sysroot, loader);
    return path_is_file(path);
}

/* Without --sysroot it is this machine's root, or else the place of Debian's cross libraries. */
static bool choose_sysroot(const char *chosen, const struct program *program,
                           char sysroot[PATH_MAX], struct error *error)
{
    static const char *const usual[] = {"", "/usr/aarch64-linux-gnu", "/usr/arm-linux-gnueabihf",
                                        "/usr/arm-linux-gnueabi", "/usr/x86_64-linux-gnu"};
    const char *loader = program->interpreter;
    *sysroot = '\0';
    if (chosen && !(path_is_directory(chosen) && realpath(chosen, sysroot)))
        return error_set(error, ERROR_USAGE, "the sysroot %s is not a directory", chosen);
    if (*loader != '/' || has_loader(sysroot, loader) || has_loader("", loader))
        return true;
    for (size_t i = 0; !chosen && i < COUNT_OF(usual); i++) {
        snprintf(sysroot, PATH_MAX, "%s", usual[i]);
        if (has_loader(sysroot, loader))
            return true;
    }
    return error_set(error, ERROR_INPUT,
                     "the program's loader %s is not %s%s; give --sysroot the directory that holds "
                     "it and the libraries, or link statically",
                     loader, chosen ? "under " : "on this machine", chosen ? chosen : "");
}

static void pack_emulator(const struct launcher *launcher, struct launch *launch)
{
    const struct emulator *emulator = &launcher->emulators[launch->architecture];
    const char *sysroot = launcher->sysroots[launch->architecture];
    struct text plugin = {0};
    text_add(&plugin, "file=");
    for (const char *c = emulator->plugin; *c; c++)
        text_printf(&plugin, *c == ',' ? "%c," : "%c", *c);
    text_printf(&plugin, ",channel=%d", launcher->channel_id);
    pack(&launch->arguments, emulator->path);
    pack_option(launch, "-plugin", text_string(&plugin));
    pack_option(launch, "-cpu", launch->cpu);
    pack_option(launch, "-L", *sysroot ? sysroot : "/");
    if (!launcher->options->has_real_random)
        pack_option(launch, "-seed", "1");
    launch->arguments.bytes.failed |= plugin.failed;
    text_free(&plugin);
}

/* QEMU hands its own environment on. What would act on QEMU itself goes by an option, unless it has
 * a comma, which that option cannot take. */
static void pack_variables(const struct launch_request *request, struct launch *launch)
{
    size_t stack_bytes = strlen(request->path) + 1;
    for (size_t i = 0; i < request->arguments.count; i++)
        stack_bytes += strlen(request->arguments.items[i]) + 1;
    bool is_padded = false;
    for (size_t i = 0; i < request->variables.count; i++) {
        const char *variable = request->variables.items[i];
        struct span text = span_of(variable);
        if (span_starts_with(text, PADDING_PREFIX)) {
            is_padded = true;
            continue;
        }
        stack_bytes += text.size + 1;
        if ((span_starts_with(text, "LD_") || span_starts_with(text, "QEMU_")) &&
            strchr(variable, '=') && !strchr(variable, ','))
            pack_option(launch, "-E", variable);
        else
            pack(&launch->variables, variable);
    }
    if (is_padded) {
        int width = (int)(-(stack_bytes + sizeof PADDING_PREFIX) % PAGE_BYTES);
        text_printf(&launch->variables.bytes, PADDING_PREFIX "%*s", width, "");
        pack(&launch->variables, "");
    }
}

static bool prepare_elf(struct launcher *launcher, const struct launch_request *request,
                        const struct program *program, struct launch *launch, struct error *error)
{
    const struct record_options *options = launcher->options;
    launch->architecture = program->architecture;
    if (!launcher->has_launched)
        launcher->first_architecture = program->architecture;
    launcher->has_launched = true;
    bool is_first_kind = program->architecture == launcher->first_architecture;
    launch->cpu = is_first_kind && options->cpu ? options->cpu : usual_cpu(program);
    struct emulator *emulator = &launcher->emulators[program->architecture];
    if (!*emulator->version &&
        !emulator_find(program->architecture, is_first_kind ? options->qemu : NULL, emulator,
                       error)) {
        *emulator->version = '\0';
        return false;
    }
    if (!choose_sysroot(options->sysroot, program, launcher->sysroots[program->architecture],
                        error))
        return false;
    pack_emulator(launcher, launch);
    pack_variables(request, launch);
    pack_option(launch, "-0", request->arguments.items[0]);
    pack_option(launch, "--", request->path);
    for (size_t i = 1; i < request->arguments.count; i++)
        pack(&launch->arguments, request->arguments.items[i]);
    return !(launch->arguments.bytes.failed || launch->variables.bytes.failed) ||
           error_no_memory(error);
}

/* Changes the request as Linux does: the interpreter gets its argument and the script's path. */
static bool enter_script(struct launch_request *request, const struct program *script)
{
    request->arguments.items[0] = request->path;
    request->path = script->interpreter;
    return (!*script->argument || ARRAY_INSERT(&request->arguments, 0, script->argument)) &&
           ARRAY_INSERT(&request->arguments, 0, script->interpreter);
}

static bool inspect(const struct launch_request *request, struct program *program,
                    struct launch *launch, struct error *error)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", *request->path == '/' ? "" : request->directory,
             request->path);
    bool is_found = realpath(path, launch->program) != NULL;
    if (program_inspect(path, request->path, program, error))
        return true;
    launch->failure = is_found ? RECORD_CANNOT_RUN : RECORD_NOT_FOUND;
    return false;
}

bool launch_prepare(struct launcher *launcher, const struct launch_request *request,
                    struct launch *launch, struct error *error)
{
    struct program programs[MAX_NESTED_SCRIPTS + 1];
    struct launch_request own = {request->directory, request->path, {0}, request->variables};
    bool ok = true;
    for (size_t i = 0; ok && i < MAX_OF(request->arguments.count, 1U); i++)
        ok = ARRAY_PUSH(&own.arguments,
                        request->arguments.count ? request->arguments.items[i] : "") ||
             error_no_memory(error);
    size_t depth = 0;
    while (ok && (ok = inspect(&own, &programs[depth], launch, error)) && programs[depth].is_script)
        ok = depth < MAX_NESTED_SCRIPTS
                 ? enter_script(&own, &programs[depth++]) || error_no_memory(error)
                 : error_set(error, ERROR_INPUT, "%s: its interpreters are all scripts",
                             request->path);
    ok = ok && prepare_elf(launcher, &own, &programs[depth], launch, error);
    ARRAY_FREE(&own.arguments);
    return ok;
}

void launch_free(struct launch *launch)
{
    text_free(&launch->arguments.bytes);
    text_free(&launch->variables.bytes);
}

static bool has_same_name(const char *variable, const char *other)
{
    size_t length = strcspn(variable, "=");
    return strncmp(variable, other, length) == 0 && other[length] == '=';
}

static bool set_variable(string_list *variables, const char *variable)
{
    for (size_t i = 0; i < variables->count; i++) {
        if (has_same_name(variable, variables->items[i])) {
            variables->items[i] = variable;
            return true;
        }
    }
    return ARRAY_PUSH(variables, variable);
}

/* The C library looks at every variable before main(), so even one that the program never reads
 * changes the counts. */
bool launch_choose_variables(const struct record_options *options, string_list *variables)
{
    bool ok = ARRAY_PUSH(variables, "PATH=/usr/local/bin:/usr/bin:/bin");
    for (char **own = environ; ok && options->keeps_environment && *own; own++)
        ok = set_variable(variables, *own);
    for (size_t i = 0; ok && i < options->variables.count; i++) {
        const char *wanted = options->variables.items[i];
        if (strchr(wanted, '='))
            ok = set_variable(variables, wanted);
        for (char **own = environ; ok && !strchr(wanted, '=') && *own; own++)
            ok = !has_same_name(wanted, *own) || set_variable(variables, *own);
    }
    return ok && ARRAY_PUSH(variables, PADDING_PREFIX);
}
