/* Indexes the files below a directory of symbols, and the libraries in its archives. Listing
 * archives and opening files are separate, lazy steps, because most searches succeed without
 * them. */
#include "symbols/native/symbol_dir.h"

static const struct file_index *list_files(struct symbol_dir *symbol_dir)
{
    static const char *const hidden[] = {".build-id", ".debug", NULL};
    struct file_index *index = &symbol_dir->parts[SYMBOL_DIR_FILES].index;
    if (!symbol_dir->parts[SYMBOL_DIR_FILES].is_listed)
        symbol_dir->files->is_out_of_memory |=
            !file_index_add_tree(index, symbol_dir->root, hidden);
    symbol_dir->parts[SYMBOL_DIR_FILES].is_listed = true;
    return index;
}

static const struct file_index *list_archives(struct symbol_dir *symbol_dir)
{
    const struct file_index *loose = list_files(symbol_dir);
    struct file_index *index = &symbol_dir->parts[SYMBOL_DIR_ARCHIVED].index;
    for (size_t i = 0; !symbol_dir->parts[SYMBOL_DIR_ARCHIVED].is_listed && i < loose->files.count;
         i++) {
        const char *path = loose->files.items[i].path;
        const char *refusal =
            is_archive_name(path) ? elf_cache_list_archive(symbol_dir->files, path, index) : NULL;
        if (refusal)
            text_printf(&symbol_dir->broken_archives, "%s: %s\n", path, refusal);
    }
    symbol_dir->files->is_out_of_memory |= symbol_dir->broken_archives.failed;
    symbol_dir->parts[SYMBOL_DIR_ARCHIVED].is_listed = true;
    return index;
}

const struct file_index *symbol_dir_paths(struct symbol_dir *symbol_dir, enum symbol_dir_part part)
{
    return part == SYMBOL_DIR_FILES ? list_files(symbol_dir) : list_archives(symbol_dir);
}

const image_list *symbol_dir_images(struct symbol_dir *symbol_dir, enum symbol_dir_part part)
{
    const struct file_index *index = symbol_dir_paths(symbol_dir, part);
    image_list *images = &symbol_dir->parts[part].images;
    for (size_t i = 0; !symbol_dir->parts[part].is_opened && i < index->files.count; i++) {
        const char *path = index->files.items[i].path;
        const char *refusal;
        struct elf_image *image =
            is_archive_name(path) ? NULL : elf_cache_open(symbol_dir->files, path, &refusal);
        symbol_dir->files->is_out_of_memory |= image && !ARRAY_PUSH(images, image);
    }
    symbol_dir->parts[part].is_opened = true;
    return images;
}

void symbol_dir_free(struct symbol_dir *symbol_dir)
{
    for (size_t part = 0; part < SYMBOL_DIR_PARTS; part++) {
        file_index_free(&symbol_dir->parts[part].index);
        ARRAY_FREE(&symbol_dir->parts[part].images);
    }
    text_free(&symbol_dir->broken_archives);
}
