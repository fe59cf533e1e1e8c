/* A build id vouches for a file anywhere. Without one, a path says little, since programs are
 * rebuilt in place: the inode, the time of the last change and the layout all have to agree. */
#include "symbols/native/host_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <linux/fs.h>
#include <sys/ioctl.h>
#endif

#include "base/path.h"
#include "symbols/native/elf_details.h"

static void add_build_id_path(struct text *path, const char *build_id)
{
    struct span id = span_of(build_id);
    text_printf(path, "/.build-id/%.*s/%.*s", SPAN_ARGS(span_first(id, BUILD_ID_DIRECTORY_DIGITS)),
                SPAN_ARGS(span_after(id, BUILD_ID_DIRECTORY_DIGITS)));
}

const char *host_cache_path(struct text *path, const char *build_id, const char *name)
{
    const char *chosen = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");
    text_clear(path);
    if (chosen && *chosen)
        text_add(path, chosen);
    else
        text_printf(path, "%s/.debug", home ? home : "");
    add_build_id_path(path, build_id);
    text_printf(path, "/%s", name);
    return text_string(path);
}

bool host_build_path(struct text *path, const char *build_id, size_t position)
{
    static const char *const cached[] = {"elf", "vdso", "debug"};
    if (!*build_id || position > COUNT_OF(cached))
        return false;
    if (position < COUNT_OF(cached)) {
        host_cache_path(path, build_id, cached[position]);
        return true;
    }
    text_clear(path);
    text_add(path, SYSTEM_DEBUG_DIRECTORY);
    add_build_id_path(path, build_id);
    text_add(path, ".debug");
    return true;
}

/* A new file often gets the inode of the one that it replaces, but in another generation. */
static bool is_other_generation(const struct recorded_file *recorded)
{
    long generation = 0;
#ifdef FS_IOC_GETVERSION
    int descriptor = open(recorded->path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        ioctl(descriptor, FS_IOC_GETVERSION, &generation);
        close(descriptor);
    }
#endif
    return generation != 0 && recorded->generation != 0 &&
           (uint32_t)generation != (uint32_t)recorded->generation;
}

static bool is_changed_since(const struct stat *status, struct timespec time)
{
    if (status->st_mtim.tv_sec != time.tv_sec)
        return time.tv_sec != 0 && status->st_mtim.tv_sec > time.tv_sec;
    return status->st_mtim.tv_nsec >= time.tv_nsec;
}

/* Why the file at the recorded path is not known to be the one that ran, or NULL if it is. */
static const char *doubt_about(const struct recorded_file *recorded, const struct elf_image *image)
{
    struct stat status;
    if (strcmp(recorded->path, VDSO_PATH) == 0)
        return recorded->is_from_this_kernel ? NULL : "the recording is from another kernel";
    if (stat(recorded->path, &status) != 0 || status.st_ino != recorded->inode ||
        is_other_generation(recorded))
        return "its inode is not that of the file that ran";
    if (is_changed_since(&status, recorded->recording_time))
        return "it has changed since the recording";
    return elf_fits_mapping(image, recorded->mapping) ? NULL : DOES_NOT_FIT_MAPPING;
}

static const struct elf_image *open_recorded_path(struct elf_cache *files,
                                                  const struct recorded_file *recorded,
                                                  struct text *diagnosis)
{
    const char *path = recorded->path, *refusal = "there is no such file";
    const struct elf_image *image = NULL;
    if (strcmp(path, VDSO_PATH) == 0 || (*path == '/' && path_is_file(path)))
        image = elf_cache_open(files, path, &refusal);
    if (image && *recorded->build_id)
        return elf_check_build(image, recorded->build_id, diagnosis) ? image : NULL;
    if (image && !(refusal = doubt_about(recorded, image)))
        return image;
    text_printf(diagnosis, "%s: %s\n", path, refusal);
    return NULL;
}

const struct elf_image *host_file_find(struct elf_cache *files,
                                       const struct recorded_file *recorded, struct text *diagnosis)
{
    const struct elf_image *image = open_recorded_path(files, recorded, diagnosis);
    struct text path = {0};
    for (size_t i = 0; !image && host_build_path(&path, recorded->build_id, i); i++) {
        const char *refusal;
        image = elf_cache_open(files, text_string(&path), &refusal);
        image = image && elf_check_build(image, recorded->build_id, diagnosis) ? image : NULL;
    }
    files->is_out_of_memory |= path.failed || diagnosis->failed;
    text_free(&path);
    return image;
}
