/* Tests the parts of native symbolization: address ranges, DWARF line programs, demangling and the
 * matching of paths. */
#include "support/test.h"

#include "base/file_index.h"
#include "symbols/native/demangle.h"
#include "symbols/native/line_table.h"

/* The ranges are added from the outside in, so the last that holds an address is the innermost. */
START_TEST(ranges_agree_with_a_linear_search)
{
    enum { SPACE = 256, DEPTH = 5 };
    uint64_t state = (uint64_t)_i;
    uint32_t expected[SPACE] = {0};
    uint32_t number = 0;
    range_list ranges = {0};
    for (uint64_t size = SPACE / 2; size >= SPACE >> DEPTH; size /= 2)
        for (uint64_t start = 0; start < SPACE; start += size) {
            if (random_below(&state, 2))
                continue;
            ck_assert(ranges_add(&ranges, start, start + size, ++number));
            for (uint64_t address = start; address < start + size; address++)
                expected[address] = number;
        }
    ranges_seal(&ranges, TIE_HIGHEST);
    for (uint64_t address = 0; address < SPACE; address++)
        ck_assert_uint_eq(ranges_find(&ranges, address), expected[address]);
    ARRAY_FREE(&ranges);
}
END_TEST

START_TEST(a_line_program_is_read_up_to_its_damage)
{
    static const char program[] =
        "\x2d\0\0\0\2\0\x10\0\0\0"           /* length, version 2, header length */
        "\2\1\xfb\x0e\x0a\0\1\1\1\1\0\0\0\1" /* 2-byte instructions, and 9 standard opcodes */
        "\0\0"                               /* no directories or files */
        "\0\5\2\0\x10\0\0"                   /* at 0x1000 */
        "\3\x09\1"                           /* line 10 */
        "\x2c"                               /* 2 instructions and 1 line on */
        "\x09\4\0\0\1\1"                     /* 4 bytes on, the end */
        "\0\x7f\2\0";                        /* longer than what is left */
    struct elf_section text = {.address = 0x1000, .size = 0x100};
    struct elf_image image = {.sections = {&text, 1, 1}};
    struct line_table table = {0};
    struct text bytes = {0};
    text_append(&bytes, (struct span){program, sizeof program - 1});
    bytes.data[0] = (char)(bytes.size - sizeof(uint32_t));
    ck_assert(line_table_read(&table, text_span(&bytes), &image));
    ck_assert(table.is_damaged);
    ck_assert_ptr_null(line_table_find(&table, 0xfff));
    ck_assert_uint_eq(line_table_find(&table, 0x1003)->line, 10);
    ck_assert_uint_eq(line_table_find(&table, 0x1007)->line, 11);
    ck_assert_ptr_null(line_table_find(&table, 0x1008));
    line_table_free(&table);
    text_free(&bytes);
}
END_TEST

static void assert_demangled(const char *name, const char *expected)
{
    struct text out = {0};
    ck_assert_int_eq(demangle_name(&out, name), strcmp(name, expected) != 0);
    ck_assert_str_eq(text_string(&out), expected);
    text_free(&out);
}

START_TEST(names_are_demangled)
{
    assert_demangled("i", "i");
    assert_demangled("_Zebra", "_Zebra");
#ifdef HAVE_LIBIBERTY
    assert_demangled("_ZN4shop4Till4ringEPKc", "shop::Till::ring(char const*)");
    assert_demangled("_Z1fv@plt", "f()@plt");
    assert_demangled("__dl__Z1fv", "f()");
    assert_demangled("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write");
    assert_demangled("_RNvCs1234_5crate4main", "crate::main");
    assert_demangled("_RNvC3CFG4edge", "CFG::edge");
    assert_demangled("_Z1fIJicEEvDpT_", "void f<int, char>(int, char)");
#endif
}
END_TEST

START_TEST(hostile_names_stay_as_they_are)
{
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    struct text name = {0};
    /* Each parameter is a pair of the one before. */
    text_add(&name, "_Z1f1pIiiE");
    for (const char *digit = digits; *digit; digit++)
        text_printf(&name, "S_IS%c_S%c_E", *digit, *digit);
    assert_demangled(text_string(&name), text_string(&name));
    /* The same as a parameter pack, nested from the outside in. */
    text_clear(&name);
    text_add(&name, "_Z1fDp1pI");
    for (const char *digit = digits; *digit; digit++)
        text_add(&name, "S_I");
    text_add(&name, "iiE");
    for (const char *digit = digits; *digit; digit++)
        text_printf(&name, "S%c_E", *digit);
    assert_demangled(text_string(&name), text_string(&name));
    assert_demangled("_RNvC1a1bIC1aFGzzzzzzzzzz_EuE", "_RNvC1a1bIC1aFGzzzzzzzzzz_EuE");
    static const char *const nestings[][2] = {{"_Z1f", "P"}, {"_R", "I"}, {"_RINvC1a1b", "R"}};
    for (size_t i = 0; i < COUNT_OF(nestings); i++) {
        text_clear(&name);
        text_add(&name, nestings[i][0]);
        while (name.size < 500000)
            text_add(&name, nestings[i][1]);
        assert_demangled(text_string(&name), text_string(&name));
    }
    text_free(&name);
}
END_TEST

START_TEST(paths_share_whole_components)
{
    ck_assert_uint_eq(shared_path_tail(span_of("/a/lib/x.c"), span_of("b/lib/x.c")), 2);
    ck_assert_uint_eq(shared_path_tail(span_of("zlib/x.c"), span_of("lib/x.c")), 1);
    ck_assert_uint_eq(shared_path_tail(span_of("x.c"), span_of("")), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, ranges_agree_with_a_linear_search, 1, 20);
    tcase_add_test(tests, a_line_program_is_read_up_to_its_damage);
    tcase_add_test(tests, names_are_demangled);
    tcase_add_test(tests, hostile_names_stay_as_they_are);
    tcase_add_test(tests, paths_share_whole_components);
}
