/* Ranks the files that may be a module. Without a build id, they are judged by how well they fit
 * the recorded names, addresses and path. If two builds fit equally well, neither is chosen, since
 * a wrong name is worse than none. */
#include "symbols/native/module_file.h"

#include "base/file_index.h"
#include "base/path.h"
#include "symbols/native/demangle.h"
#include "symbols/native/elf_details.h"
#include "symbols/native/elf_store.h"
#include "symbols/native/module_kind.h"

/* One or two names can differ only because a function has several. */
enum { TELLING_CONTRADICTIONS = 3 };

/* The criteria for how well a file fits the module, the most important first. More is better. */
enum merit {
    MERIT_NAMES_AGREE,
    MERIT_ADDRESSES_IN_CODE,
    MERIT_EARLY_DIRECTORY,
    MERIT_ABI,
    MERIT_PATH,
    /* The rest choose among copies of one build. */
    MERIT_LINES,
    MERIT_SYMBOLS,
    MERIT_CODE,
    MERIT_COUNT
};

struct candidate {
    struct module_file file;
    size_t merits[MERIT_COUNT];
};

struct choice {
    struct profile *profile;
    const struct symbol_options *options;
    const struct module *module;
    const frame_list *frames;
    struct module_evidence evidence;
    struct text *diagnosis;
    struct text recorded, found; /* names under comparison */
};

static uint64_t address_of(const struct choice *choice, size_t position)
{
    return frame_at(choice->profile, choice->frames->items[position])->address;
}

/* A point for each address that lies in the file's code, and another if it lies in a function. */
static size_t score_addresses(const struct choice *choice, struct module_file file)
{
    size_t score = 0;
    for (size_t i = 0; i < choice->frames->count; i++) {
        uint64_t address = address_of(choice, i) + file.correction;
        score += elf_section_at(file.image, address) != NULL;
        score += elf_function_at(file.image, address) != NULL;
    }
    return score;
}

/* A pprof file holds file offsets, which lack the whole load bias. Android 10's unwinder takes the
 * bias from the first segment and not from the executable one, and the two differ in what lld
 * links. */
static struct module_file correct_bias(const struct choice *choice, const struct elf_image *image)
{
    const struct module *module = choice->module;
    struct module_file plain = {image, 0};
    uint64_t bias = elf_load_bias(image, (struct elf_mapping){0});
    if (!module->has_load_bias || bias > INT64_MAX || bias <= module->load_bias)
        return plain;
    struct module_file moved = {image, bias - module->load_bias};
    return score_addresses(choice, moved) >= score_addresses(choice, plain) ? moved : plain;
}

static bool is_same_name(struct choice *choice, const char *recorded, const char *found)
{
    if (strcmp(recorded, found) == 0)
        return true;
    text_clear(&choice->recorded);
    text_clear(&choice->found);
    demangle_name(&choice->recorded, recorded);
    demangle_name(&choice->found, found);
    /* Recorders differ in whether they spell the parameters. */
    return strstr(text_string(&choice->found), text_string(&choice->recorded)) != NULL;
}

/* Returns whether the file can be the module. */
static bool compare_with_frames(struct choice *choice, struct candidate *candidate)
{
    const struct elf_image *image = candidate->file.image;
    size_t contradictions = 0;
    for (size_t i = 0; i < choice->frames->count; i++) {
        const struct frame *frame = frame_at(choice->profile, choice->frames->items[i]);
        const struct function *function = function_at(choice->profile, frame->function);
        uint64_t address = frame->address + candidate->file.correction;
        candidate->merits[MERIT_ADDRESSES_IN_CODE] += elf_section_at(image, address) != NULL;
        const struct elf_symbol *symbol =
            function->is_unnamed ? NULL : elf_function_at(image, address);
        if (symbol && is_same_name(choice, function->name, symbol->name))
            candidate->merits[MERIT_NAMES_AGREE]++;
        else if (symbol)
            contradictions++;
    }
    return candidate->merits[MERIT_NAMES_AGREE] > 0 || contradictions < TELLING_CONTRADICTIONS;
}

static bool has_abi_of_path(const struct elf_image *image, const char *device_path)
{
    static const struct {
        const char *directory;
        unsigned machine;
    } signs[] = {
        {"/arm64/", EM_AARCH64}, {"/arm64-v8a/", EM_AARCH64}, {".arm64_v8a.", EM_AARCH64},
        {"/arm/", EM_ARM},       {"/armeabi-v7a/", EM_ARM},   {".armeabi_v7a.", EM_ARM},
        {"/x86_64/", EM_X86_64}, {".x86_64.", EM_X86_64},     {"/x86/", EM_386},
        {".x86.", EM_386},       {"/lib64/", EM_AARCH64},     {"/lib64/", EM_X86_64},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (signs[i].machine == image->details->machine && strstr(device_path, signs[i].directory))
            return true;
    return false;
}

static void judge_place(const struct choice *choice, struct candidate *candidate)
{
    const struct elf_image *image = candidate->file.image;
    const string_list *directories = &choice->options->directories;
    struct span host_path = span_of(image->host_path);
    size_t *merits = candidate->merits;
    for (size_t i = 0; i < directories->count && !merits[MERIT_EARLY_DIRECTORY]; i++) {
        struct span below = host_path;
        const char *directory = directories->items[i];
        if (!span_take_prefix(&below, directory) ||
            !(span_starts_with(below, "/") || span_ends_with(span_of(directory), "/")))
            continue;
        span_take_prefix(&below, "/");
        struct span device_path = span_of(choice->module->path);
        span_take_prefix(&device_path, "/");
        merits[MERIT_EARLY_DIRECTORY] = directories->count - i;
        merits[MERIT_PATH] =
            span_same(below, device_path) ? SIZE_MAX : shared_path_tail(below, device_path);
    }
    merits[MERIT_ABI] = has_abi_of_path(image, choice->module->path);
}

/* A kernel image with its data sections holds the banner that it prints as it boots. */
static bool is_other_release(const struct elf_image *image, const char *release)
{
    static const char banner[] = "Linux version ";
    struct span rest = {0};
    rest.data = elf_rawfile(image->details->file.elf, &rest.size);
    bool has_banner = false;
    for (size_t at; rest.data && (at = span_find(rest, banner)) != SPAN_ABSENT;) {
        rest = span_after(rest, at + strlen(banner));
        if (span_take_prefix(&rest, release) && span_starts_with(rest, " "))
            return false;
        has_banner = true;
    }
    return has_banner;
}

/* A 64-bit processor runs the 32-bit code of its family too. */
static bool is_for_other_processor(const struct elf_image *image, const char *processor)
{
    unsigned machine = image->details->machine;
    if (strcmp(processor, "aarch64") == 0 || span_starts_with(span_of(processor), "arm"))
        return machine != EM_AARCH64 && machine != EM_ARM;
    return strcmp(processor, "x86_64") == 0 && machine != EM_X86_64 && machine != EM_386;
}

/* Why a file that no build id vouches for cannot be the module, or NULL. */
static const char *objection_to(struct choice *choice, struct candidate *candidate)
{
    const struct module_evidence *evidence = &choice->evidence;
    const struct elf_image *image = candidate->file.image;
    if (evidence->processor && is_for_other_processor(image, evidence->processor))
        return "it is for another processor";
    if (evidence->mapping.bytes > 0 && !elf_fits_mapping(image, evidence->mapping))
        return DOES_NOT_FIT_MAPPING;
    if (evidence->kernel_release && is_other_release(image, evidence->kernel_release))
        return "it is another release than the kernel that was recorded";
    return compare_with_frames(choice, candidate)
               ? NULL
               : "its symbols contradict the names in the recording";
}

/* Rates a file. The candidate's image is NULL if the file is refused. */
static struct candidate judge(struct choice *choice, const struct elf_image *image)
{
    struct candidate candidate = {.file = correct_bias(choice, image)};
    candidate.merits[MERIT_LINES] = elf_has_lines(image);
    candidate.merits[MERIT_SYMBOLS] = image->symbols.count;
    candidate.merits[MERIT_CODE] = image->details->has_code;
    if (*choice->module->build_id)
        return candidate;
    judge_place(choice, &candidate);
    const char *objection = objection_to(choice, &candidate);
    if (!objection)
        return candidate;
    text_printf(choice->diagnosis, "%s: %s\n", image->host_path, objection);
    return (struct candidate){0};
}

static int compare_merits(const struct candidate *a, const struct candidate *b, enum merit end)
{
    for (size_t i = 0; i < end; i++)
        if (a->merits[i] != b->merits[i])
            return COMPARE(a->merits[i], b->merits[i]);
    return 0;
}

static bool is_copy(const struct elf_image *a, const struct elf_image *b)
{
    if (*a->build_id || *b->build_id || a->sections.count != b->sections.count)
        return *a->build_id && strcmp(a->build_id, b->build_id) == 0;
    /* A file that has a debug link accepts only the debug file whose checksum it holds. */
    if (a->details->has_code != b->details->has_code &&
        (a->details->has_debuglink || b->details->has_debuglink))
        return a->details->debug_file == b || b->details->debug_file == a;
    for (size_t i = 0; i < a->sections.count; i++) {
        const struct elf_section *first = &a->sections.items[i];
        const struct elf_section *second = &b->sections.items[i];
        if (first->address != second->address || first->size != second->size ||
            (first->code.size && second->code.size && !span_same(first->code, second->code)))
            return false;
    }
    return true;
}

/* A wrong name is worse than none, so nothing is chosen if two builds fit equally well. */
static bool has_rival(const struct choice *choice, const struct candidate *best,
                      const struct candidate *candidates, size_t count)
{
    bool is_found = false;
    for (size_t i = 0; i < count; i++) {
        const struct elf_image *image = candidates[i].file.image;
        if (!image || compare_merits(&candidates[i], best, MERIT_LINES) != 0 ||
            is_copy(image, best->file.image))
            continue;
        if (!is_found)
            text_printf(choice->diagnosis,
                        "%s: other builds fit as well; give --symbols the right one's directory\n",
                        best->file.image->host_path);
        text_printf(choice->diagnosis, "%s: likewise\n", image->host_path);
        is_found = true;
    }
    return is_found;
}

static struct module_file best_copy(const struct candidate *best,
                                    const struct candidate *candidates, size_t count)
{
    const struct candidate *chosen = best;
    for (size_t i = 0; i < count; i++) {
        const struct candidate *other = &candidates[i];
        if (other->file.image && is_copy(other->file.image, best->file.image) &&
            (other->merits[MERIT_LINES] > chosen->merits[MERIT_LINES] ||
             (other->merits[MERIT_LINES] == chosen->merits[MERIT_LINES] &&
              other->merits[MERIT_SYMBOLS] > chosen->merits[MERIT_SYMBOLS])))
            chosen = other;
    }
    return chosen->file;
}

static struct module_file choose_among(struct choice *choice, const elf_image_list *images)
{
    struct module_file file = {0};
    struct candidate *candidates = calloc(images->count + 1, sizeof *candidates);
    if (!profile_check(choice->profile, candidates != NULL))
        return file;
    const struct candidate *best = NULL;
    for (size_t i = 0; i < images->count; i++) {
        candidates[i] = judge(choice, images->items[i]);
        if (candidates[i].file.image &&
            (!best || compare_merits(&candidates[i], best, MERIT_COUNT) > 0))
            best = &candidates[i];
    }
    if (best && !has_rival(choice, best, candidates, images->count))
        file = best_copy(best, candidates, images->count);
    free(candidates);
    return file;
}

static void list_images(const struct choice *choice, struct elf_store *store,
                        elf_image_list *images)
{
    struct profile *profile = choice->profile;
    const struct module *module = choice->module;
    enum module_kind kind = module_kind(module);
    bool is_kernel = kind == MODULE_KERNEL;
    bool has_places = choice->options->directories.count > 0 || choice->evidence.host_path;
    if (is_kernel && choice->options->kernel) {
        const struct elf_image *image =
            elf_store_open(store, choice->options->kernel, &profile->failure);
        if (image && elf_check_build(image, module->build_id, choice->diagnosis))
            profile_check(profile, ARRAY_PUSH(images, image));
    } else if (has_places && kind != MODULE_JIT && kind != MODULE_MEMORY) {
        struct elf_query query = {.device_path = is_kernel ? "/vmlinux" : module->path,
                                  .build_id = module->build_id,
                                  .host_path = choice->evidence.host_path};
        profile_check(profile, elf_store_find(store, &query, images, choice->diagnosis));
    }
}

static struct module_file choose(struct choice *choice, struct elf_store *store)
{
    elf_image_list images = {0};
    list_images(choice, store, &images);
    struct module_file file = choose_among(choice, &images);
    profile_check(choice->profile, !choice->recorded.failed && !choice->found.failed);
    text_free(&choice->recorded);
    text_free(&choice->found);
    ARRAY_FREE(&images);
    return file;
}

struct module_file choose_module_file(struct profile *profile, struct symbols *symbols,
                                      module_id module, const frame_list *frames,
                                      struct text *diagnosis)
{
    struct choice choice = {.profile = profile,
                            .options = symbols->options,
                            .module = module_at(profile, module),
                            .frames = frames,
                            .diagnosis = diagnosis};
    const char *known = choice.module->symbol_file;
    if (*known)
        return (struct module_file){elf_store_open(symbols->elf, known, &profile->failure), 0};
    return choose(&choice, symbols->elf);
}

const struct elf_image *choose_file_by_evidence(struct profile *profile, struct symbols *symbols,
                                                module_id module, struct module_evidence evidence,
                                                struct text *diagnosis)
{
    struct choice choice = {.profile = profile,
                            .options = symbols->options,
                            .module = module_at(profile, module),
                            .frames = &(frame_list){0},
                            .evidence = evidence,
                            .diagnosis = diagnosis};
    if (evidence.host_path && !*choice.module->build_id)
        return elf_store_open(symbols->elf, evidence.host_path, &profile->failure);
    return choose(&choice, symbols->elf).image;
}
