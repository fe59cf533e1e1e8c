/* libdw finds a unit only through .debug_aranges, which Clang leaves out, and walks all of the
 * unit for each address. So the ranges of units and of functions are indexed here. */
#include "symbols/native/dwarf_index.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <setjmp.h>

#include "base/cursor.h"
#include "base/interner.h"
#include "base/map.h"
#include "base/path.h"
#include "symbols/native/elf_details.h"
#include "symbols/native/line_table.h"

/* Range lists and line programs can be shared, so a small file could stand for any amount. */
enum { WORK_PER_BYTE = 4 };

/* A function's own code, or one inlined copy of it. */
struct scope {
    Dwarf_Die die;
    uint32_t caller; /* the number of the scope that it is inlined into, or 0 */
    bool is_described;
    const char *function;
    struct source_place definition, call;
};

struct unit {
    Dwarf_Die die;
    bool is_indexed;
    ARRAY(struct scope) scopes; /* number n is at n - 1 */
    range_list ranges;          /* of the scopes */
    struct line_table lines;
};

struct visit {
    Dwarf_Die die;
    uint32_t scope; /* that holds it */
};

struct dwarf_index {
    const struct elf_image *image;
    Dwarf *dwarf;
    ARRAY(struct unit) units; /* number n is at n - 1 */
    range_list ranges;        /* of the units */
    struct interner paths;
    struct map path_by_name;  /* from the pointer that libdw gives */
    ARRAY(struct visit) path; /* to the DIE that is being indexed */
    uint64_t work_left;       /* in ranges, and bytes of line programs */
    const char *trouble;
    bool is_out_of_memory;
};

/* Out of memory, libdw ends the program unless a handler jumps away. libdw passes that handler no
 * argument, so its destination has to be global. It is NULL between calls into this file. */
static _Thread_local jmp_buf *escape;

__attribute__((noreturn)) static void leave_libdw(void)
{
    longjmp(*escape, 1);
}

static void catch_lack_of_memory(Dwarf *dwarf)
{
    if (dwarf)
        dwarf_new_oom_handler(dwarf, leave_libdw);
}

static bool check(struct dwarf_index *index, bool is_allocated)
{
    index->is_out_of_memory |= !is_allocated;
    return is_allocated;
}

static void report_trouble(struct dwarf_index *index)
{
    if (check(index, !elf_lacked_memory()) && !index->trouble)
        index->trouble = dwarf_errmsg(-1);
}

/* Deducts from the budget of work, and returns whether any is left. */
static bool spend(struct dwarf_index *index, uint64_t work)
{
    index->work_left -= MIN_OF(work, index->work_left);
    if (index->work_left == 0)
        index->trouble = "it spells out far more than the file can hold";
    return index->work_left > 0;
}

/* libdw has expanded the section, if it was compressed. */
static struct span section_bytes(Elf_Scn *section)
{
    const Elf_Data *data = elf_getdata(section, NULL);
    return data && data->d_buf ? (struct span){data->d_buf, data->d_size} : span_of("");
}

/* libdw 0.188 follows a 64-bit offset from the table of range lists even if it is negative. */
static bool has_sound_ranges(const struct dwarf_index *index, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Die unit;
    uint8_t offset_bytes = 0;
    if (!dwarf_attr(die, DW_AT_ranges, &attribute) ||
        dwarf_whatform(&attribute) != DW_FORM_rnglistx ||
        !dwarf_diecu(die, &unit, NULL, &offset_bytes) || offset_bytes != sizeof(uint64_t))
        return true;
    struct span section = section_bytes(index->image->details->debug_rnglists);
    Dwarf_Word number;
    Dwarf_Word base;
    if (dwarf_formudata(&attribute, &number) != 0 || number > section.size ||
        dwarf_formudata(dwarf_attr(&unit, DW_AT_rnglists_base, &attribute), &base) != 0)
        return false;
    struct cursor table = cursor_over(section);
    cursor_take(&table, base);
    cursor_take(&table, number * offset_bytes);
    return cursor_le(&table, offset_bytes) < section.size && !table.overrun;
}

/* Returns whether the DIE has any code. What the linker discarded is left at addresses near 0. */
static bool add_ranges(struct dwarf_index *index, range_list *ranges, Dwarf_Die *die, size_t number)
{
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    bool has_code = false;
    if (!has_sound_ranges(index, die)) {
        index->trouble = "a list of ranges lies outside its section";
        return false;
    }
    for (ptrdiff_t at = 0;
         (at = dwarf_ranges(die, at, &base, &start, &end)) > 0 && spend(index, 1);)
        if (elf_section_at(index->image, start))
            has_code = check(index, ranges_add(ranges, start, end, (uint32_t)number));
    return has_code;
}

/* Adds the DIE if it is a scope, and makes it the visit's scope. Returns whether to look inside. */
static bool enter(struct dwarf_index *index, struct unit *unit, struct visit *visit)
{
    int tag = dwarf_tag(&visit->die);
    if (tag != DW_TAG_subprogram && tag != DW_TAG_inlined_subroutine)
        return tag != DW_TAG_enumeration_type;
    struct scope scope = {.die = visit->die, .caller = tag == DW_TAG_subprogram ? 0 : visit->scope};
    if (tag == DW_TAG_inlined_subroutine && scope.caller == 0)
        return false;
    bool has_code = check(index, ARRAY_RESERVE(&unit->scopes, unit->scopes.count + 1)) &&
                    add_ranges(index, &unit->ranges, &visit->die, unit->scopes.count + 1);
    if (has_code)
        unit->scopes.items[unit->scopes.count++] = scope;
    if (has_code || tag == DW_TAG_subprogram)
        visit->scope = has_code ? (uint32_t)unit->scopes.count : 0;
    return true;
}

/* A skeleton unit has its functions in a .dwo file. */
static Dwarf_Die root_of(struct unit *unit)
{
    uint8_t type;
    Dwarf_Die split = {0};
    bool is_split = dwarf_cu_info(unit->die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
                    type == DW_UT_skeleton && split.addr;
    if (is_split)
        catch_lack_of_memory(dwarf_cu_getdwarf(split.cu));
    return is_split ? split : unit->die;
}

static void index_lines(struct dwarf_index *index, struct unit *unit)
{
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    if (index->work_left == 0 ||
        dwarf_formudata(dwarf_attr(&unit->die, DW_AT_stmt_list, &attribute), &offset) != 0)
        return;
    check(index, line_table_read(
                     &unit->lines,
                     span_after(section_bytes(index->image->details->debug_line), (size_t)offset),
                     index->image));
    if (unit->lines.is_damaged)
        index->trouble = "a line table is damaged";
    spend(index, unit->lines.program_bytes);
}

static void index_scopes(struct dwarf_index *index, struct unit *unit)
{
    Dwarf_Die root = root_of(unit);
    struct visit visit = {0};
    const char *latest = NULL;
    int status = dwarf_child(&root, &visit.die);
    /* Damaged sibling links must not lead back over what has been read. */
    while (status == 0 && (const char *)visit.die.addr > latest && !index->is_out_of_memory) {
        latest = visit.die.addr;
        struct visit inner = visit;
        if (enter(index, unit, &inner) && dwarf_child(&visit.die, &inner.die) == 0) {
            check(index, ARRAY_PUSH(&index->path, visit));
            visit = inner;
            continue;
        }
        while ((status = dwarf_siblingof(&visit.die, &visit.die)) > 0 && index->path.count > 0)
            visit = index->path.items[--index->path.count];
    }
    if (status < 0)
        report_trouble(index);
    index->path.count = 0;
    ranges_seal(&unit->ranges, TIE_HIGHEST);
}

static void index_unit(struct dwarf_index *index, struct unit *unit)
{
    index_scopes(index, unit);
    index_lines(index, unit);
    unit->is_indexed = true;
}

static void add_unit(struct dwarf_index *index, Dwarf_Die die)
{
    if (!check(index, ARRAY_PUSH(&index->units, (struct unit){.die = die})))
        return;
    struct unit *unit = &ARRAY_LAST(&index->units);
    uint32_t number = (uint32_t)index->units.count;
    if (add_ranges(index, &index->ranges, &die, number) || dwarf_tag(&die) != DW_TAG_compile_unit)
        return;
    /* Old compilers do not say where a unit lies if it is in several pieces. */
    index_unit(index, unit);
    const range_list *sequences = &unit->lines.ranges;
    for (size_t i = 0; i < sequences->count; i++)
        check(index, ranges_add(&index->ranges, sequences->items[i].start, sequences->items[i].end,
                                number));
}

static void index_units(struct dwarf_index *index, const struct elf_image *image)
{
    size_t file_bytes = 0;
    elf_rawfile(image->details->file.elf, &file_bytes);
    index->image = image;
    index->dwarf = dwarf_begin_elf(image->details->file.elf, DWARF_C_READ, NULL);
    catch_lack_of_memory(index->dwarf);
    index->work_left =
        ((uint64_t)file_bytes + section_bytes(index->image->details->debug_line).size) *
        WORK_PER_BYTE;
    Dwarf_CU *cu = NULL;
    Dwarf_Die die;
    int status = index->dwarf ? 0 : -1;
    while (status == 0 &&
           (status = dwarf_get_units(index->dwarf, cu, &cu, NULL, NULL, &die, NULL)) == 0)
        add_unit(index, die);
    if (status < 0)
        report_trouble(index);
    else if (index->units.count == 0)
        index->trouble = "it has no compilation unit that can be read";
    /* Of the copies of a template or an inline function, the linker keeps the first. */
    ranges_seal(&index->ranges, TIE_LOWEST);
}

static const char *string_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

/* A file's name can be relative to the directory in which its unit was compiled. */
static const char *full_path(struct dwarf_index *index, Dwarf_Die *unit, const char *name)
{
    if (!name || *name == '/')
        return name;
    uint32_t number = map_get(&index->path_by_name, (uintptr_t)name);
    if (number == 0) {
        const char *directory = string_attribute(unit, DW_AT_comp_dir);
        struct span rest = span_of(name);
        if (!directory || (span_take_prefix(&rest, directory) && span_starts_with(rest, "/")))
            directory = "";
        struct text path = {0};
        path_join(&path, directory, name);
        number = path.failed ? 0 : interner_add(&index->paths, text_span(&path));
        check(index, number && map_put(&index->path_by_name, (uintptr_t)name, number));
        text_free(&path);
    }
    return interner_get(&index->paths, number).data;
}

static const char *file_path(struct dwarf_index *index, Dwarf_CU *cu, uint64_t number)
{
    Dwarf_Die unit;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (!dwarf_cu_die(cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (number == 0 && version < 5))
        return NULL;
    if (dwarf_getsrcfiles(&unit, &files, NULL) == 0)
        return full_path(index, &unit, dwarf_filesrc(files, number, NULL, NULL));
    report_trouble(index);
    return NULL;
}

static struct source_place place_in_attributes(struct dwarf_index *index, Dwarf_Die *die,
                                               unsigned file_name, unsigned line_name)
{
    struct source_place place = {0};
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    if (dwarf_formudata(dwarf_attr_integrate(die, line_name, &attribute), &value) == 0)
        place.line = (uint32_t)value;
    /* The attribute may have come from another unit, with a table of files of its own. */
    if (dwarf_formudata(dwarf_attr_integrate(die, file_name, &attribute), &value) == 0)
        place.file = file_path(index, attribute.cu, value);
    return place;
}

static void describe(struct dwarf_index *index, struct scope *scope)
{
    static const unsigned names[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    for (size_t i = 0; i < COUNT_OF(names) && !scope->function; i++)
        scope->function = string_attribute(&scope->die, names[i]);
    scope->definition = place_in_attributes(index, &scope->die, DW_AT_decl_file, DW_AT_decl_line);
    if (scope->caller)
        scope->call = place_in_attributes(index, &scope->die, DW_AT_call_file, DW_AT_call_line);
    scope->is_described = true;
}

static void locate_in_unit(struct dwarf_index *index, struct unit *unit, uint64_t address,
                           source_stack *stack)
{
    if (!unit->is_indexed)
        index_unit(index, unit);
    const struct line_row *row = line_table_find(&unit->lines, address);
    struct source_place place = {0};
    if (row)
        place = (struct source_place){file_path(index, unit->die.cu, row->file), row->line};
    uint32_t number = ranges_find(&unit->ranges, address);
    if (number == 0)
        check(index, ARRAY_PUSH(stack, (struct source_frame){.place = place}));
    while (number != 0) {
        struct scope *scope = &unit->scopes.items[number - 1];
        if (!scope->is_described)
            describe(index, scope);
        check(index,
              ARRAY_PUSH(stack, (struct source_frame){scope->function, place, scope->definition}));
        place = scope->call;
        number = scope->caller;
    }
}

static const struct elf_image *holder_of_lines(const struct elf_image *image)
{
    return image->details->debug_line || !elf_has_lines(image) ? image : image->details->debug_file;
}

static void locate(const struct elf_image *image, uint64_t address, source_stack *stack)
{
    struct dwarf_index *index = image->details->dwarf;
    errno = 0;
    if (!index->image)
        index_units(index, image);
    uint32_t found = ranges_find(&index->ranges, address);
    if (found)
        locate_in_unit(index, &index->units.items[found - 1], address, stack);
}

/* False when memory runs out, after which the index is only fit to be freed. */
static bool try_to_locate(const struct elf_image *image, uint64_t address, source_stack *stack)
{
    struct dwarf_index *index = image->details->dwarf;
    jmp_buf here;
    escape = &here;
    if (setjmp(here) != 0)
        index->is_out_of_memory = true;
    if (!index->is_out_of_memory)
        locate(image, address, stack);
    escape = NULL;
    return !index->is_out_of_memory;
}

bool dwarf_locate(const struct elf_image *image, uint64_t address, source_stack *stack)
{
    image = holder_of_lines(image);
    struct elf_details *details = image->details;
    stack->count = 0;
    if (details->debug_line && !details->dwarf)
        details->dwarf = calloc(1, sizeof *details->dwarf);
    if (details->debug_line && !(details->dwarf && try_to_locate(image, address, stack)))
        return false;
    return stack->count > 0 || ARRAY_PUSH(stack, (struct source_frame){0});
}

Dwarf_CFI *dwarf_open_frames(Elf *elf, Dwarf **dwarf)
{
    *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    catch_lack_of_memory(*dwarf);
    Dwarf_CFI *volatile frames = NULL;
    jmp_buf here;
    escape = &here;
    if (setjmp(here) == 0)
        frames = dwarf_getcfi(*dwarf);
    escape = NULL;
    return frames;
}

const char *dwarf_trouble(const struct elf_image *image)
{
    const struct dwarf_index *index = holder_of_lines(image)->details->dwarf;
    return index ? index->trouble : NULL;
}

void dwarf_index_free(struct dwarf_index *index)
{
    if (!index)
        return;
    for (size_t i = 0; i < index->units.count; i++) {
        ARRAY_FREE(&index->units.items[i].scopes);
        ARRAY_FREE(&index->units.items[i].ranges);
        line_table_free(&index->units.items[i].lines);
    }
    ARRAY_FREE(&index->units);
    ARRAY_FREE(&index->path);
    ARRAY_FREE(&index->ranges);
    interner_free(&index->paths);
    map_free(&index->path_by_name);
    dwarf_end(index->dwarf);
    free(index);
}
