/* Tests that a shortened name fits its columns, is printable, and loses its least useful parts
 * first. */
#include "render/short_name.h"

#include "base/escape.h"
#include "base/text_width.h"
#include "tests/unit/support/test.h"

#define JAVA "com.example.ui.List.draw(Landroid/graphics/Canvas;)V"
#define TEMPLATE "void geo::detail::Grid<std::pair<int, int> >::fill<char>(char const*) const"

static const struct {
    const char *name;
    size_t room;
    const char *expected;
} cases[] = {
    {JAVA, 52, JAVA},
    {JAVA, 51, "com.example.ui.List.draw"},
    {JAVA, 23, "c.example.ui.List.draw"},
    {JAVA, 15, "c.e.u.List.draw"},
    {JAVA, 10, "…List.draw"},
    {JAVA, 9, "Lis….draw"},
    {JAVA, 1, "…"},
    {"hal::ComposerClient::executeCommands(int)", 22, "Comp…::executeCommands"},
    {JAVA, 0, ""},
    {"java.lang.Object.<init>()V", 20, "j.lang.Object.<init>"},
    {TEMPLATE, 60, "void geo::detail::Grid<std::pair<int, int> >::fill<char>"},
    {TEMPLATE, 50, "geo::detail::Grid::fill"},
    {TEMPLATE, 19, "…detail::Grid::fill"},
    {"(anonymous namespace)::Reader::next(int)", 36, "(anonymous namespace)::Reader::next"},
    {"(anonymous namespace)::Reader::next(int)", 20, "…Reader::next"},
    {"Less<int>::operator()(int, int)", 20, "Less::operator()"},
    {"Box<int>::operator<<(int)", 18, "Box::operator<<"},
    {"Box<int>::operator->() const", 18, "Box::operator->"},
    {"run(int)::{lambda(char)#1}::operator()(char) const", 30, "run::{lambda#1}::operator()"},
    {"libandroid_runtime.so+0x1a2c", 16, "liban….so+0x1a2c"},
    {"tab\there\x1b[0m", 40, "tab\\there\\x1b[0m"},
    {"éééééééééé", 6, "éé…ééé"},
    {"bool std::operator< <char, std::allocator<char> >(S const&, S const&)", 20, "std::operator<"},
    {"std::ostream& std::operator<< <std::char_traits<char> >(int)", 20, "std::operator<<"},
    {"bool std::operator==<char, std::allocator<char> >(int)", 20, "std::operator=="},
    {"S std::operator>><std::pair<int, int> >(int)", 20, "std::operator>>"},
    {"bool Less::operator()<std::pair<int, int> >(int) const", 20, "Less::operator()"},
    {"int my_operator<std::pair<int, int> >(int)", 20, "my_operator"},
    /* Each of these characters is two columns wide, and each accent none. */
    {"画像を読み込む", 14, "画像を読み込む"},
    {"画像を読み込む", 9, "画…み込む"},
    {"e\u0301e\u0301e\u0301e\u0301e\u0301", 5, "e\u0301e\u0301e\u0301e\u0301e\u0301"},
    {"e\u0301e\u0301e\u0301e\u0301e\u0301", 4, "e\u0301…e\u0301e\u0301"},
};

START_TEST(a_name_gives_up_the_least_that_it_must)
{
    struct text out = {0};
    shorten_name(&out, cases[_i].name, cases[_i].room);
    ck_assert_str_eq(text_string(&out), cases[_i].expected);
    text_free(&out);
}

START_TEST(other_text_gives_up_its_end)
{
    struct text out = {0};
    shorten_text(&out, "libart(1).so", 9);
    shorten_text(&out, "nothing", 0);
    ck_assert_str_eq(text_string(&out), "libart(1…");
    text_clear(&out);
    shorten_text(&out, "/system/lib/libc.so", 12);
    shorten_text(&out, "/system/lib/libandroid.so", 9);
    ck_assert_str_eq(text_string(&out), "…lib/libc.so…/liband…");
    text_free(&out);
}

START_TEST(any_bytes_become_printable_text_that_fits)
{
    static const char *const pieces[] = {"(", ")",    "<",  ">",      "::",       ".",
                                         " ", "a",    "V",  "\x1b",   "operator", "é",
                                         "…", "\xff", "画", "\u0301", "/"};
    uint64_t state = 1;
    for (int round = 0; round < 2000; round++) {
        struct text name = {0};
        struct text out = {0};
        struct text again = {0};
        for (uint64_t count = random_below(&state, 24); count > 0; count--)
            text_add(&name, pieces[random_below(&state, COUNT_OF(pieces))]);
        size_t room = (size_t)random_below(&state, 20);
        shorten_name(&out, text_string(&name), room);
        escape_printable(&again, text_string(&out));
        ck_assert_uint_le(text_width(text_span(&out)), room);
        ck_assert_str_eq(text_string(&again), text_string(&out));
        text_free(&name);
        text_free(&out);
        text_free(&again);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_name_gives_up_the_least_that_it_must, 0, COUNT_OF(cases));
    tcase_add_test(tests, other_text_gives_up_its_end);
    tcase_add_test(tests, any_bytes_become_printable_text_that_fits);
}
