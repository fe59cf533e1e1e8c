/* Opens an ELF file from disk, from a zip file or from this process's vDSO, and caches the image or
 * the reason for failure by path. No descriptor of an ELF file stays open, since a tree of symbols
 * can have more files than a process may open. */
#include "symbols/native/elf_cache.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#ifdef __linux__
#include <link.h>
#include <sys/auxv.h>
#endif

#include "base/archive_file.h"
#include "base/path.h"
#include "symbols/native/elf_details.h"

static const struct opened_file nothing;

static bool is_new(const struct opened_file *file)
{
    return !file->image && !file->archive && !file->refusal;
}

/* Valid until the next call. NULL when memory runs out. */
static struct opened_file *entry_for(struct elf_cache *files, struct span path)
{
    uint32_t number = interner_add(&files->paths, path);
    if (number && ARRAY_EXTEND(&files->opened, (size_t)number + 1))
        return &files->opened.items[number];
    files->is_out_of_memory = true;
    return NULL;
}

static const struct opened_file *recall(const struct elf_cache *files, struct span path)
{
    uint32_t number = interner_find(&files->paths, path);
    return number && number < files->opened.count ? &files->opened.items[number] : &nothing;
}

static void refuse(struct elf_cache *files, struct opened_file *file, const struct error *error)
{
    file->refusal = strdup(error->message);
    files->is_out_of_memory |= !file->refusal || error->kind == ERROR_MEMORY;
}

static bool map_file(const char *path, struct elf_handle *handle, struct error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return error_set(error, ERROR_INPUT, "%s",
                         errno == ENOENT ? "there is no such file" : strerror(errno));
    handle->elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    /* A symbols tree has more files than a process may keep open. */
    elf_cntl(handle->elf, ELF_C_FDREAD);
    close(descriptor);
    return true;
}

static bool read_member(struct archive_file *archive, const char *name, struct elf_handle *handle,
                        struct error *error)
{
    size_t member = archive_file_find(archive, name);
    if (member == NO_MEMBER)
        return error_set(error, ERROR_INPUT, "there is no such file");
    struct input input;
    struct span bytes;
    archive_file_read(archive, member, &input);
    bool ok = input_take_all(&input, &bytes, error) &&
              (!*input.damage || error_set(error, ERROR_INPUT, "%s", input.damage));
    if (ok) {
        /* The handle takes over the buffer, which holds the whole member. */
        *handle = (struct elf_handle){elf_memory(input.buffer, bytes.size), input.buffer};
        input.buffer = NULL;
    }
    input_close(&input);
    return ok;
}

static bool copy_vdso(struct elf_handle *handle, struct error *error)
{
#ifdef __linux__
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the address as a number
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (header) {
        size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
        if (!(handle->bytes = malloc(size)))
            return error_no_memory(error);
        handle->elf = elf_memory(memcpy(handle->bytes, header, size), size);
    }
#endif
    return handle->bytes || error_set(error, ERROR_INPUT, "this process has no vDSO");
}

static bool get_handle(const struct elf_cache *files, const char *path, struct elf_handle *handle,
                       struct error *error)
{
    elf_version(EV_CURRENT);
    if (strcmp(path, VDSO_PATH) == 0)
        return copy_vdso(handle, error);
    size_t split = span_find(span_of(path), MEMBER_SEPARATOR);
    struct archive_file *archive = recall(files, span_first(span_of(path), split))->archive;
    if (split == SPAN_ABSENT || !archive)
        return map_file(path, handle, error);
    return read_member(archive, path + split + strlen(MEMBER_SEPARATOR), handle, error);
}

struct elf_image *elf_cache_open(struct elf_cache *files, const char *path, const char **refusal)
{
    struct opened_file *file = entry_for(files, span_of(path));
    if (file && is_new(file)) {
        struct error error = {0};
        struct elf_handle handle = {0};
        errno = 0;
        if (!get_handle(files, path, &handle, &error) ||
            !(file->image = elf_image_new(path, handle, &error))) {
            files->is_out_of_memory |= elf_lacked_memory();
            refuse(files, file, &error);
        }
    }
    *refusal = file && file->refusal ? file->refusal : "it is not an ELF file";
    return file ? file->image : NULL;
}

bool is_archive_name(const char *path)
{
    static const char *const extensions[] = {".apk", ".aab", ".aar", ".zip"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (span_ends_with(span_of(path), extensions[i]))
            return true;
    return false;
}

static void close_archive(struct opened_file *file)
{
    if (file->archive)
        archive_file_close(file->archive);
    free(file->archive);
    file->archive = NULL;
}

static void open_archive(struct elf_cache *files, struct opened_file *file, const char *path)
{
    struct error error = {0};
    struct input input;
    file->archive = calloc(1, sizeof *file->archive);
    if ((file->archive || error_no_memory(&error)) && input_open_stored(&input, path, &error)) {
        archive_file_open(file->archive, &input, &error);
        input_close(&input);
    }
    if (error.kind != ERROR_NONE) {
        close_archive(file);
        refuse(files, file, &error);
    }
}

const char *elf_cache_list_archive(struct elf_cache *files, const char *path,
                                   struct file_index *index)
{
    struct opened_file *file = entry_for(files, span_of(path));
    if (file && is_new(file))
        open_archive(files, file, path);
    if (!file || !file->archive)
        return file ? file->refusal : NULL;
    struct text member = {0};
    for (size_t i = 0; i < file->archive->members.count; i++) {
        const char *name = file->archive->members.items[i].name;
        if (!strstr(path_base_name(name), ".so"))
            continue;
        text_clear(&member);
        text_printf(&member, "%s" MEMBER_SEPARATOR "%s", path, name);
        files->is_out_of_memory |= member.failed || !file_index_add(index, text_string(&member));
    }
    text_free(&member);
    return NULL;
}

void elf_cache_rename(struct elf_cache *files, const char *from, const char *to)
{
    struct text path = {0};
    for (uint32_t number = 1; number < files->opened.count; number++) {
        struct span rest = interner_get(&files->paths, number);
        if (!files->opened.items[number].image || !span_take_prefix(&rest, from))
            continue;
        text_clear(&path);
        text_printf(&path, "%s%s", to, rest.data);
        struct opened_file *file = entry_for(files, text_span(&path));
        files->is_out_of_memory |= path.failed;
        if (!file)
            break;
        if (is_new(file)) {
            *file = files->opened.items[number];
            files->opened.items[number] = nothing;
            file->image->host_path =
                interner_get(&files->paths, (uint32_t)(file - files->opened.items)).data;
        }
    }
    text_free(&path);
}

void elf_cache_free(struct elf_cache *files)
{
    for (size_t i = 0; i < files->opened.count; i++) {
        struct opened_file *file = &files->opened.items[i];
        elf_image_free(file->image);
        close_archive(file);
        free(file->refusal);
    }
    ARRAY_FREE(&files->opened);
    interner_free(&files->paths);
}
