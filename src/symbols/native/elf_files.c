#include "symbols/native/elf_files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zip.h>

#include "base/limits.h"
#include "base/path.h"
#include "symbols/native/elf_details.h"

#define MEMBER_SEPARATOR "!/"

enum { READ_STEP_BYTES = 1 << 20 };

static const struct opened_file nothing;

static bool is_new(const struct opened_file *file)
{
    return !file->image && !file->archive && !file->refusal;
}

/* Valid until the next call. NULL when memory runs out. */
static struct opened_file *entry_for(struct elf_files *files, struct span path)
{
    uint32_t number = interner_add(&files->paths, path);
    if (number && ARRAY_EXTEND(&files->opened, (size_t)number + 1))
        return &files->opened.items[number];
    files->is_out_of_memory = true;
    return NULL;
}

static const struct opened_file *recall(const struct elf_files *files, struct span path)
{
    uint32_t number = interner_find(&files->paths, path);
    return number && number < files->opened.count ? &files->opened.items[number] : &nothing;
}

static void refuse(struct elf_files *files, struct opened_file *file, const struct error *error)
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

static bool read_member(zip_t *archive, const char *name, struct elf_handle *handle,
                        struct error *error)
{
    zip_file_t *member = zip_fopen(archive, name, ZIP_FL_ENC_RAW);
    if (!member)
        return error_set(error, ERROR_INPUT, "%s", zip_strerror(archive));
    ARRAY(char) bytes = {0};
    for (zip_int64_t count = 1; count > 0 && error->kind == ERROR_NONE;) {
        if (bytes.count > LIMIT_EXPANDED_BYTES)
            error_record(error, ERROR_INPUT, "it holds more than %u MiB, which is the limit",
                         LIMIT_EXPANDED_BYTES >> 20);
        else if (!ARRAY_RESERVE(&bytes, bytes.count + READ_STEP_BYTES))
            error_no_memory(error);
        else if ((count = zip_fread(member, bytes.items + bytes.count, READ_STEP_BYTES)) < 0)
            error_record(error, ERROR_INPUT, "%s", zip_file_strerror(member));
        else
            bytes.count += (size_t)count;
    }
    zip_fclose(member);
    if (error->kind != ERROR_NONE) {
        ARRAY_FREE(&bytes);
        return false;
    }
    *handle = (struct elf_handle){elf_memory(bytes.items, bytes.count), bytes.items};
    return true;
}

static bool get_handle(const struct elf_files *files, const char *path, struct elf_handle *handle,
                       struct error *error)
{
    elf_version(EV_CURRENT);
    size_t split = span_find(span_of(path), MEMBER_SEPARATOR);
    zip_t *archive = recall(files, span_first(span_of(path), split))->archive;
    if (split == SPAN_ABSENT || !archive)
        return map_file(path, handle, error);
    return read_member(archive, path + split + strlen(MEMBER_SEPARATOR), handle, error);
}

struct elf_image *elf_files_open(struct elf_files *files, const char *path, const char **refusal)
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

static void open_archive(struct elf_files *files, struct opened_file *file, const char *path)
{
    int code;
    file->archive = zip_open(path, ZIP_RDONLY, &code);
    if (file->archive)
        return;
    zip_error_t cause;
    zip_error_init_with_code(&cause, code);
    struct error error = {0};
    error_record(&error, code == ZIP_ER_MEMORY ? ERROR_MEMORY : ERROR_INPUT, "%s",
                 zip_error_strerror(&cause));
    zip_error_fini(&cause);
    refuse(files, file, &error);
}

const char *elf_files_list_archive(struct elf_files *files, const char *path,
                                   struct file_index *index)
{
    struct opened_file *file = entry_for(files, span_of(path));
    if (file && is_new(file))
        open_archive(files, file, path);
    if (!file || !file->archive)
        return file ? file->refusal : NULL;
    struct text member = {0};
    for (zip_int64_t i = 0; i < zip_get_num_entries(file->archive, 0); i++) {
        const char *name = zip_get_name(file->archive, (zip_uint64_t)i, ZIP_FL_ENC_RAW);
        if (!name || !strstr(path_base_name(name), ".so"))
            continue;
        text_clear(&member);
        text_printf(&member, "%s" MEMBER_SEPARATOR "%s", path, name);
        files->is_out_of_memory |= member.failed || !file_index_add(index, text_string(&member));
    }
    text_free(&member);
    return NULL;
}

void elf_files_free(struct elf_files *files)
{
    for (size_t i = 0; i < files->opened.count; i++) {
        struct opened_file *file = &files->opened.items[i];
        elf_image_free(file->image);
        if (file->archive)
            zip_discard(file->archive);
        free(file->refusal);
    }
    ARRAY_FREE(&files->opened);
    interner_free(&files->paths);
}
