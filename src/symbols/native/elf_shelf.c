#include "symbols/native/elf_shelf.h"

static const struct file_index *list_files(struct elf_shelf *shelf)
{
    static const char *const hidden[] = {".build-id", ".debug", NULL};
    struct file_index *index = &shelf->parts[SHELF_FILES].index;
    if (!shelf->parts[SHELF_FILES].is_listed)
        shelf->files->is_out_of_memory |= !file_index_add_tree(index, shelf->root, hidden);
    shelf->parts[SHELF_FILES].is_listed = true;
    return index;
}

static const struct file_index *list_archives(struct elf_shelf *shelf)
{
    const struct file_index *loose = list_files(shelf);
    struct file_index *index = &shelf->parts[SHELF_ARCHIVED].index;
    for (size_t i = 0; !shelf->parts[SHELF_ARCHIVED].is_listed && i < loose->files.count; i++) {
        const char *path = loose->files.items[i].path;
        const char *refusal =
            is_archive_name(path) ? elf_files_list_archive(shelf->files, path, index) : NULL;
        if (refusal)
            text_printf(&shelf->broken_archives, "%s: %s\n", path, refusal);
    }
    shelf->files->is_out_of_memory |= shelf->broken_archives.failed;
    shelf->parts[SHELF_ARCHIVED].is_listed = true;
    return index;
}

const struct file_index *elf_shelf_paths(struct elf_shelf *shelf, enum shelf_part part)
{
    return part == SHELF_FILES ? list_files(shelf) : list_archives(shelf);
}

const image_list *elf_shelf_images(struct elf_shelf *shelf, enum shelf_part part)
{
    const struct file_index *index = elf_shelf_paths(shelf, part);
    image_list *images = &shelf->parts[part].images;
    for (size_t i = 0; !shelf->parts[part].is_opened && i < index->files.count; i++) {
        const char *path = index->files.items[i].path;
        const char *refusal;
        struct elf_image *image =
            is_archive_name(path) ? NULL : elf_files_open(shelf->files, path, &refusal);
        shelf->files->is_out_of_memory |= image && !ARRAY_PUSH(images, image);
    }
    shelf->parts[part].is_opened = true;
    return images;
}

void elf_shelf_free(struct elf_shelf *shelf)
{
    for (size_t part = 0; part < SHELF_PARTS; part++) {
        file_index_free(&shelf->parts[part].index);
        ARRAY_FREE(&shelf->parts[part].images);
    }
    text_free(&shelf->broken_archives);
}
