/* Dex files, JIT maps, mappings and ART's frames, on profiles that are built here. */
#include "base/cursor.h"
#include "base/path.h"
#include "model/builder.h"
#include "symbols/java/dex_archive.h"
#include "symbols/java/dexlist.h"
#include "symbols/java/jit_frames.h"
#include "symbols/java/spelling.h"
#include "tests/unit/support/profiles.h"
#include "tests/unit/support/test.h"

#define APK "/data/app/shop/base.apk"

static struct profile *profile;
static struct text text;

static void set_up(void)
{
    profile = profile_new("test", NULL);
    ck_assert_ptr_nonnull(profile);
    profile_add_metric(profile, (struct metric){METRIC_SAMPLES, UNIT_SAMPLES, ACCURACY_SAMPLED});
    profile_add_thread(profile, 1, 1);
}

static void tear_down(void)
{
    profile_free(profile);
    text_free(&text);
}

static node_id sample(node_id parent, frame_id frame)
{
    node_id node = tree_child(profile, parent ? parent : thread_at(profile, 1)->root, frame);
    builder_add_weights(profile, node, &(uint64_t){1});
    return node;
}

/* Each takes the name of a file in testdata/java, or NULL. */
static void symbolize(const char *dex, const char *mapping)
{
    const char *const names[] = {dex, mapping};
    struct symbol_options options = {0};
    string_list *lists[] = {&options.dex_files, &options.mappings};
    struct text paths[COUNT_OF(names)] = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        ck_assert(!names[i] ||
                  ARRAY_PUSH(lists[i], path_join(&paths[i], testdata_path("java"), names[i])));
    struct error error = {0};
    struct java_symbols *java = java_symbols_open(&options, &error);
    assert_ok(java, &error);
    assert_ok(symbolize_java(profile, java), &profile->failure);
    java_symbols_free(java);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        ARRAY_FREE(lists[i]);
        text_free(&paths[i]);
    }
}

static void describe(frame_id id)
{
    const struct frame *frame = frame_at(profile, id);
    const struct function *function = function_at(profile, frame->function);
    text_printf(&text, "%s%s%s", frame->is_inlined ? "inlined " : "", function->name,
                function->signature);
    if (frame->line > 0)
        text_printf(&text, " %s:%u", frame->file, frame->line);
}

/* Every frame of the tree, in order. */
static const char *describe_tree(void)
{
    text_clear(&text);
    for (node_id node = 2; node < profile->tree.nodes.count; node++) {
        text_add(&text, node > 2 ? ", " : "");
        describe(node_at(profile, node)->frame);
    }
    return text_string(&text);
}

static const char *const spellings[][2] = {
    {"java.lang.Thread.run", "java.lang.Thread.run "},
    {"long a.B.mix(java.lang.String, long[][])", "a.B.mix (Ljava/lang/String;[[J)J"},
    {"void a.B.<init>() [DEDUPED]", "a.B.<init> [DEDUPED] ()V"},
    {"a.B.run(I[La/C;)Z", "a.B.run (I[La/C;)Z"},
    {"a.B.run(int)", "a.B.run "},
    {"La/B;run(I)V", "a.B.run (I)V"},
    {"La/B;::run", "a.B.run "},
    {"art_jni_trampoline"},
    {"draw.part.0"},
    {"draw.cold"},
    {"void art::Run(a.b)"},
    {"JS:*fib main.js:1:13"},
    {"I2C/C2I adapters"},
    {"a.B.run(int"},
};

START_TEST(reads_each_spelling_of_a_method)
{
    struct text signature = {0};
    bool is_java = parse_java_method(span_of(spellings[_i][0]), &text, &signature);
    ck_assert_int_eq(is_java, spellings[_i][1] != NULL);
    text_printf(&text, " %s", text_string(&signature));
    ck_assert_str_eq(text_string(&text), is_java ? spellings[_i][1] : " ");
    text_free(&signature);
}
END_TEST

START_TEST(reads_a_dexlist_as_people_save_it)
{
    struct input input;
    struct dexlist_damage damage;
    struct error error = {0};
    input_open_memory(&input, "list",
                      span_of("\xEF\xBB\xBF#out/system/app/A.apk\r\n\r\n"
                              "0x00000200 8 a.B late ()V My File.java 7\r\n"
                              "0x00000100 4 a.B early (I)Z (none) -1\r\n"
                              "0x00000300 4 a.B\r\n"));
    struct dexlist *list = dexlist_read(&input, &damage, &error);
    assert_ok(list, &error);
    ck_assert(damage.count == 1 && damage.first_line == 5);
    ck_assert_ptr_null(dexlist_find(list, "/system/app/B.apk"));
    const struct dex_methods *methods = dexlist_find(list, "/system/app/A.apk");
    const struct dex_method *early = dex_method_at(methods, 0x103);
    const struct dex_method *late = dex_method_at(methods, 0x200);
    text_printf(&text, "%s%s '%s' %u, %s '%s' %u", early->name, early->signature, early->file,
                early->line, late->name, late->file, late->line);
    ck_assert_str_eq(text_string(&text), "a.B.early(I)Z '' 0, a.B.late 'My File.java' 7");
    ck_assert(!dex_method_at(methods, 0xFF) && !dex_method_at(methods, 0x104));
    dexlist_free(list);
    input_close(&input);
}
END_TEST

START_TEST(refuses_every_cut_dex_file)
{
    load_testdata("java/cart.dex", &text);
    for (size_t size = 0; size <= text.size; size++) {
        struct dex_archive archive;
        struct error error = {0};
        bool ok = dex_archive_read(&archive, span_first(text_span(&text), size), &error);
        ck_assert_int_eq(ok, size == text.size);
        ck_assert_int_eq(error.kind, ok ? ERROR_NONE : ERROR_INPUT);
        dex_archive_free(&archive);
    }
}
END_TEST

START_TEST(keeps_methods_within_a_damaged_dex_file)
{
    load_testdata("java/cart.dex", &text);
    for (size_t at = 0; at < text.size; at++) {
        struct dex_archive archive;
        struct error error = {0};
        text.data[at] = (char)~text.data[at];
        bool ok = dex_archive_read(&archive, text_span(&text), &error);
        for (size_t i = 0; ok && i < archive.items[0].dex.methods.count; i++) {
            const struct dex_method *method = &archive.items[0].dex.methods.items[i];
            ck_assert_uint_le((uint64_t)method->offset + method->size, text.size);
        }
        dex_archive_free(&archive);
        text.data[at] = (char)~text.data[at];
    }
}
END_TEST

static frame_id frame_in(const char *path, const char *name, uint64_t address)
{
    module_id module = profile_module(profile, path, NULL);
    function_id function =
        name ? profile_function(profile, (struct function){.name = name, .module = module})
             : profile_unnamed_function(profile, module, address, FUNCTION_NATIVE);
    return profile_frame(profile, (struct frame){.function = function, .address = address});
}

/* By dexlist, the bytecode of Cart.add(int) begins at 0x230. */
static const struct {
    const char *module, *name;
    uint64_t address;
    const char *expected, *note;
} dex_cases[] = {
    {"/data/cart.dex", NULL, 0x234, "com.example.Cart.add(I)I Cart.java:40", NULL},
    {APK "!/classes2.dex", "com.example.Cart.add", 0x23A, "com.example.Cart.add(I)I Cart.java:13",
     NULL},
    {"[anon:dalvik-classes.dex extracted in memory from " APK "]", NULL, 0x230,
     "com.example.Cart.add(I)I Cart.java:12", "dex-unverified"},
    {APK "!/classes.dex", "com.example.Till.pay", 0x230, "com.example.Till.pay",
     "dex-matches-nothing"},
    {APK "!/classes.dex", NULL, 0x10, "classes.dex+0x10", "dex-matches-nothing"},
    {"/data/app/oat/arm64/base.vdex", NULL, 0x230, "base.vdex+0x230", "dex-matches-nothing"},
    {"/system/framework/core.jar!/classes.dex", NULL, 0x230, "classes.dex+0x230",
     "dex-matches-nothing"},
};

START_TEST(uses_a_dex_file_only_where_it_fits)
{
    sample(0, frame_in(dex_cases[_i].module, dex_cases[_i].name, dex_cases[_i].address));
    symbolize("cart.dex", NULL);
    ck_assert_str_eq(describe_tree(), dex_cases[_i].expected);
    ck_assert_int_eq(frame_at(profile, node_at(profile, 2)->frame)->tier, TIER_INTERPRETED);
    ck_assert_pstr_eq(profile->notes.count ? profile->notes.items[0].code : NULL,
                      dex_cases[_i].note);
}
END_TEST

/* The bytecode of a.b.a begins at 0x10c, so this is its code unit 3. */
START_TEST(maps_code_units_where_the_dex_has_no_lines)
{
    sample(0, frame_in("/data/obfuscated.dex", NULL, 0x112));
    symbolize("obfuscated.dex", "mapping.txt");
    ck_assert_str_eq(describe_tree(), "com.example.Store.load(Lcom/example/Store;)V Store.kt:31, "
                                      "inlined com.example.util.Codec.decode([B)I Codec.java:89");
}
END_TEST

static const struct {
    enum function_kind kind;
    uint32_t line;
    const char *name, *signature, *expected;
} mapping_cases[] = {
    {FUNCTION_JAVA, 6, "a.b.a", "", "com.example.Store.save Store.kt:52"},
    {FUNCTION_JAVA, 2, "a.b.a", "",
     "com.example.Store.load Store.kt:31, inlined com.example.util.Codec.decode Codec.java:88"},
    {FUNCTION_JAVA, 0, "a.b.a", "", "com.example.Store.load|save"},
    {FUNCTION_JAVA, 99, "a.b.a", "", "com.example.Store.load|save"},
    {FUNCTION_JAVA, 0, "a.b.a", "(La/b;)V", "com.example.Store.load(Lcom/example/Store;)V"},
    {FUNCTION_JAVA, 0, "a.b.a", "(Ld;)V", "com.example.Store.load|save(Lcom/example/util/Codec;)V"},
    {FUNCTION_JAVA, 0, "a.b.b", "", "com.example.Store.clear"},
    {FUNCTION_JAVA, 0, "a.b.b", "(J)V", "com.example.Store.clear(J)V"},
    {FUNCTION_JAVA, 2, "a.b.c", "(I)V", "com.example.Store.shrink(II)V Store.kt:81"},
    {FUNCTION_JAVA, 0, "a.b.c", "(J)V", "com.example.Store.grow(I)V"},
    {FUNCTION_JAVA, 5, "a.b.kept", "([La/b;)V",
     "com.example.Store.kept([Lcom/example/Store;)V Store.kt:5"},
    {FUNCTION_JAVA, 0, "a.c.run", "", "com.example.Store.lambda$load$0"},
    {FUNCTION_JAVA, 2, "a.c.run", "", "com.example.Store.lambda$load$0 Store.kt:34"},
    {FUNCTION_JAVA, 17, "d.a", "", "com.example.util.Codec.encode Codec.java:17"},
    {FUNCTION_JAVA, 0, "x.Y.put", "(La/b;)V", "x.Y.put(Lcom/example/Store;)V"},
    {FUNCTION_SLICE, 0, "android.os.Handler: a.b", "", "android.os.Handler: com.example.Store"},
    {FUNCTION_SLICE, 0, "La/b;", "", "Lcom/example/Store;"},
    {FUNCTION_SLICE, 0, "start shop.app/a.b.", "", "start shop.app/com.example.Store."},
    {FUNCTION_SLICE, 0, "JIT compiling void a.b.a(a.b) (kind=Osr)", "",
     "JIT compiling void com.example.Store.load(com.example.Store) (kind=Osr)"},
    {FUNCTION_SLICE, 0, "a.b.<init>", "", "com.example.Store.<init>"},
    {FUNCTION_SLICE, 0, "d is data.b or d.out", "", "d is data.b or d.out"},
    {FUNCTION_NATIVE, 0, "a/b.a(La/b;)V", "", "com/example/Store.load(Lcom/example/Store;)V"},
    {FUNCTION_KERNEL, 0, "a.b.a", "", "a.b.a"},
};

START_TEST(restores_obfuscated_names)
{
    struct function function = {.name = mapping_cases[_i].name,
                                .signature = mapping_cases[_i].signature,
                                .kind = mapping_cases[_i].kind};
    struct frame frame = {profile_function(profile, function), .line = mapping_cases[_i].line};
    sample(0, profile_frame(profile, frame));
    symbolize(NULL, "mapping.txt");
    const char *expected = mapping_cases[_i].expected;
    ck_assert_str_eq(describe_tree(), expected);
    ck_assert_int_eq(profile_find_note(profile, "mapping-ambiguous") != NULL,
                     strchr(expected, '|') != NULL);
    ck_assert_int_eq(profile_find_note(profile, "mapping-matches-nothing") != NULL,
                     strstr(expected, "example") == NULL);
}
END_TEST

static frame_id java_frame(const char *name, uint32_t line)
{
    struct function function = {.name = name, .kind = FUNCTION_JAVA};
    return profile_frame(profile,
                         (struct frame){profile_function(profile, function), .line = line});
}

/* By the line in the outline. The mapping has no position for the last. */
static const char *const outline_cases[] = {
    "com.example.Till.pay, x.Y.put",
    "com.example.Till.pay Till.java:20, x.Y.put",
    "com.example.Till.pay Till.java:21, inlined com.example.Till.round Till.java:60, x.Y.put",
    "com.example.Till.pay, x.Y.put",
};

START_TEST(gives_outlined_code_back_to_its_caller)
{
    node_id caller = tree_child(profile, thread_at(profile, 1)->root, java_frame("e.a", 1));
    sample(tree_child(profile, caller, java_frame("f.a", (uint32_t)_i)), java_frame("x.Y.put", 0));
    symbolize(NULL, "mapping.txt");
    node_id top = (node_id)profile->tree.nodes.count - 1;
    ck_assert_uint_eq(*node_weights(profile, top), 1);
    text_clear(&text);
    for (uint32_t depth = 1; depth <= node_at(profile, top)->depth; depth++) {
        node_id node = top;
        while (node_at(profile, node)->depth > depth)
            node = node_at(profile, node)->parent;
        text_add(&text, depth > 1 ? ", " : "");
        describe(node_at(profile, node)->frame);
    }
    ck_assert_str_eq(text_string(&text), outline_cases[_i]);
}
END_TEST

static void put_words(const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint8_t bytes[sizeof *words];
        store_le(bytes, words[i], sizeof bytes);
        text_append(&text, (struct span){(const char *)bytes, sizeof bytes});
    }
}

#define PUT(...) put_words((const uint64_t[]){__VA_ARGS__}, COUNT_OF(((uint64_t[]){__VA_ARGS__})))

static void put_load(uint64_t time, uint64_t start, uint64_t size, uint64_t index, const char *name)
{
    PUT(map_pair(57 + (uint32_t)strlen(name), 0), time, 0, start, start, size, index);
    text_append(&text, (struct span){name, strlen(name) + 1});
}

static void put_line(uint64_t address, uint32_t line, const char *file, size_t file_bytes)
{
    PUT(address, line);
    text_append(&text, (struct span){file, file_bytes});
}

static void read_jitdump(struct jit_map *map)
{
    struct input input;
    struct error error = {0};
    input_open_memory(&input, "jit.dump", text_span(&text));
    assert_ok(jit_map_read(map, &input, &error), &error);
    input_close(&input);
}

static const char *name_at(struct jit_map *map, int64_t pid, uint64_t address, uint64_t time)
{
    text_clear(&text);
    describe(
        jit_frame(&(jit_map_list){map, 1, 1}, profile, &(struct jit_query){pid, address, time, 0}));
    return text_string(&text);
}

START_TEST(follows_jit_code_through_moves_and_reuse)
{
    struct jit_map map;
    PUT(map_pair(1, 0x4A695444), 40, map_pair(77, 0), 0, 0);
    PUT(map_pair(32 + 23 + 18, 2), 100, 0x1000, 2);
    put_line(0x1000, 10, "A.java", 7);
    put_line(0x1020, 11, "\xFF", 2);
    put_load(100, 0x1000, 0x100, 1, "La/A;run()V");
    PUT(map_pair(64, 1), 200, 0, 0x5000, 0x1000, 0x5000, 0x100, 1);
    put_load(300, 0x1000, 0x40, 2, "stub");
    PUT(map_pair(64, 0));
    read_jitdump(&map);
    ck_assert_str_eq(name_at(&map, 77, 0x101F, 150), "a.A.run()V A.java:10");
    ck_assert_str_eq(name_at(&map, 77, 0x101F, 99), "a.A.run()V A.java:10");
    ck_assert_str_eq(name_at(&map, 77, 0x5020, 250), "a.A.run()V A.java:11");
    ck_assert_str_eq(name_at(&map, 77, 0x101F, 300), "stub");
    ck_assert_str_eq(name_at(&map, 77, 0x1100, 300), "");
    ck_assert_str_eq(name_at(&map, 78, 0x101F, 300), "");
    ck_assert_uint_eq(map.guessed_count, 0);
    ck_assert_str_eq(name_at(&map, NO_TASK_ID, 0x101F, 0), "stub");
    ck_assert(symbolize_jit(profile, &(jit_map_list){&map, 1, 1}));
    ck_assert(profile_find_note(profile, "jit-address-reused") &&
              profile_find_note(profile, "jit-map-damaged"));
    jit_map_free(&map);
}
END_TEST

START_TEST(repairs_the_line_tables_of_v8)
{
    struct jit_map map;
    PUT(map_pair(1, 0x4A695444), 40, map_pair(77, 0xDEADBEEF), 0, 0);
    PUT(map_pair(32 + 2 * 23 + 2, 2), 100, 0x1000, 2);
    put_line(0x1040, 3, "\xB5\0\1\0\0\7", 7);
    put_line(0x1050, 4, "\xB5\0\1\0\0\7\0\0", 9);
    put_load(100, 0x1000, 0x100, 1, "JS:*get x a b.js:3:1");
    read_jitdump(&map);
    ck_assert_str_eq(name_at(&map, 77, 0x100F, 100), "JS:*get x a b.js:3:1 a b.js:3");
    ck_assert_str_eq(name_at(&map, 77, 0x1010, 100), "JS:*get x a b.js:3:1 a b.js:4");
    jit_map_free(&map);
}
END_TEST

/* The first letter of a word gives its module, and the rest is its name. */
static void add_stack(struct span words)
{
    static const char *const modules[] = {
        ['i'] = "/a.jar",         ['j'] = "[JIT app cache]", ['o'] = "/a.oat",
        ['r'] = "/lib/libart.so", ['t'] = "/a.oat",          ['n'] = "/libc.so"};
    node_id node = thread_at(profile, 1)->root;
    while (words.size > 0) {
        struct span word = span_take_word(&words);
        const char *name = profile_string(profile, span_after(word, 1));
        node = tree_child(profile, node,
                          frame_in(modules[(unsigned char)word.data[0]],
                                   word.data[0] == 't' ? "art_jni_trampoline" : name, 0));
    }
    builder_add_weights(profile, node, &(uint64_t){1});
}

static const char *const tidy_cases[][2] = {
    {"nmain rA rB ia.a rC rD ia.b rE", "main;a.a;a.b 1\n"},
    {"nmain rA rB ia.a,nmain rA rB,nmain rA nf", "main;A;B 1\nmain;A;f 1\nmain;a.a 1\n"},
    {"ia.a t rNative rA nf", "a.a;Native;f 1\n"},
    {"oa.a t rNative rA rB ia.b,oa.a t rNative rA",
     "a.a;Native;a.b 1\na.a;art_jni_trampoline;Native;A 1\n"},
    {"rA rB oa.a rC rD oa.b", "A;B;a.a;C;D;a.b 1\n"},
    {"ia.a rA rB ja.a ja.a", "a.a;a.a 1\n"},
    {"ia.a rnterp_helper ia.a", "a.a;a.a 1\n"},
    {"ia.a rNative ia.b rOther", "a.a;Native;a.b;Other 1\n"},
};

START_TEST(hides_the_frames_of_art)
{
    for (struct span stacks = span_of(tidy_cases[_i][0]); stacks.size > 0;)
        add_stack(span_take_field(&stacks, ','));
    symbolize(NULL, NULL);
    ck_assert(tidy_java(profile));
    list_stacks(profile, METRIC_SAMPLES, &text);
    ck_assert_str_eq(text_string(&text), tidy_cases[_i][1]);
}
END_TEST

START_TEST(merges_tiers_but_not_overloads)
{
    static const char *const forms[][2] = {
        {"[JIT app cache]", "a.B.one"},  {"/a.oat", "void a.B.one()"},
        {"/a.jar", "a.B.one"},           {"/a.oat", "void a.B.two()"},
        {"/a.oat", "void a.B.two(int)"}, {"[JIT app cache]", "void a.B.two(int)"},
        {"[JIT app cache]", "a.B.two"},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        sample(0, frame_in(forms[i][0], forms[i][1], 0));
    symbolize(NULL, NULL);
    ck_assert(tidy_java(profile));
    for (node_id node = 2; node < profile->tree.nodes.count; node++) {
        const struct function *function = function_at(profile, node_function(profile, node));
        text_printf(&text, "%s%s %s %c\n", function->name, function->signature,
                    path_base_name(module_at(profile, function->module)->path),
                    "?ija"[frame_at(profile, node_at(profile, node)->frame)->tier]);
    }
    ck_assert_str_eq(text_string(&text),
                     "a.B.one()V a.jar j\na.B.one()V a.jar a\na.B.one()V a.jar i\n"
                     "a.B.two()V a.oat a\na.B.two(I)V a.oat a\na.B.two(I)V a.oat j\n"
                     "a.B.two [JIT app cache] j\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, reads_each_spelling_of_a_method, 0, COUNT_OF(spellings));
    tcase_add_test(tests, reads_a_dexlist_as_people_save_it);
    tcase_add_test(tests, refuses_every_cut_dex_file);
    tcase_add_test(tests, keeps_methods_within_a_damaged_dex_file);
    tcase_add_loop_test(tests, uses_a_dex_file_only_where_it_fits, 0, COUNT_OF(dex_cases));
    tcase_add_test(tests, maps_code_units_where_the_dex_has_no_lines);
    tcase_add_loop_test(tests, restores_obfuscated_names, 0, COUNT_OF(mapping_cases));
    tcase_add_loop_test(tests, gives_outlined_code_back_to_its_caller, 0, COUNT_OF(outline_cases));
    tcase_add_test(tests, follows_jit_code_through_moves_and_reuse);
    tcase_add_test(tests, repairs_the_line_tables_of_v8);
    tcase_add_loop_test(tests, hides_the_frames_of_art, 0, COUNT_OF(tidy_cases));
    tcase_add_test(tests, merges_tiers_but_not_overloads);
}
