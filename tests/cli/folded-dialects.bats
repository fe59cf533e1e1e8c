#!/usr/bin/env bats
# Folded stacks as other tools write them, and text that only looks like them.
# shellcheck disable=SC2016 # names and Perl have ` and $
load common
load formats

# names REPORT_ARGUMENT...: the first column of each row, sorted and joined by '|'.
names() {
    query '[.rows[] | .function // .class // .package] | sort | join("|")' "$@"
}

@test "only a Java name is respelled, and other compiled code keeps its name" {
    join_lines 'node;LazyCompile:*render /srv/shop/view.js:12_[j];std::sort_[i] 7' \
        'go;net/http.HandlerFunc.ServeHTTP;net/http.Serve;lib/Cart.py 1' >in
    same "$(stacks in)" "$(sed 's/_\[.\]//g' in | sort)"
}

@test "a Java method is one function, however it is spelled" {
    printf 'java;%s 1\n' 'com/example/Cart:::add_[j]' 'Lcom/example/Cart:::add' 'com/example/Cart.add' \
        'Lcom/example/Cart;::add_[j]' 'com/example/Cart::add_[i]' 'com.example.Cart.add' >in
    same "$(stacks in)" 'java;com.example.Cart.add 6'
    contains "$(names in --view classes)" com.example.Cart
    same "$(query '.rows[0].package' in --view packages)" com.example
}

@test "a semicolon inside a type does not end the frame" {
    join_lines 'main;fill::<[[u8; 2]; 3]>;spin 3' 'main;a.Cart.add(La/Item;I)V;[unknown] 1' >in
    same "$(names in)" '[unknown]|a.Cart.add(La/Item;I)V|fill::<[[u8; 2]; 3]>|main|spin'
}

@test "fractions are added before they are rounded" {
    build '"main;load 0.4\n" x 10, "main;save 0.5\n" x 2' >in
    same "$(stacks in)" "$(join_lines 'main;load 4' 'main;save 1')"
    build 'map "main;f$_ 0.25\n", 1..400' >in
    same "$(query .total in)" 100
}

@test "an offset into a function is no missing name, but one into a file is" {
    join_lines 'shop`main+0x1a;load+0x12b0 3' 'shop`main+0x2f;load+0x30 4' >in
    same "$(stacks in)" 'shop`main;load 7'
    same "$(query '.notes | length' in)" 0
    join_lines 'app_process+0x1a2c;libfoo.so+0x1a 3' >in
    same "$(stacks in)" "$(cat in)"
    same "$(note_count missing-names in)" 2
}

@test "two counts on each line are refused by name" {
    join_lines 'main;load 10 30' 'main;save 20 4' >in
    run -3 tracemill report in
    contains "$output" "differential folded stacks"
    echo 'main 5' >>in
    same "$(query .total in)" 39
}

@test "the numbers that make a local symbol unique do not split a function" {
    need_feature LIBIBERTY
    printf 'main;%s 1\n' _ZN4shop3addEi{.llvm.4242,.__uniq.17.llvm.3,} 'shop::add(int) [clone .llvm.9]' \
        'shop::add(int) (.llvm.8)' load{.llvm.1,.lto_priv.0} org.llvm.Main.run >in
    same "$(stacks in)" "$(join_lines 'main;load 2' 'main;org.llvm.Main.run 1' 'main;shop::add(int) 5')"
}

@test "messages, logs, versions and checksums are no stacks" {
    for text in 'Build number 42' 'adb: error 1' 'version 3' 'shop 1.4' 'It failed; exit code 1' \
        'd41d8cd98f00b204e9800998ecf8427e 512' '06-15 10:00:01.123 I/Shop: a;b 3' 'retries = 3' \
        $'Tests run 12\nTests failed 0' $'1 10\n2 20' $'\e[1;31merror\e[0m 2'; do
        echo "$text" >in.txt
        run -3 tracemill report in.txt
        run -3 tracemill report - <in.txt
    done
}

@test "a heading makes any lines stacks, and is not written, since other tools do not expect it" {
    for stack in main 'draw frame' 'Build number' 'adb: error' version 'main;load 10' '10:00:01 a;b'; do
        join_lines '# folded stacks' "$stack 42" >in
        stacks in >out
        same "$(cat out)" "$stack 42"
    done
    same "$(echo 'main 5' | stacks -)" 'main 5'
}

@test "a constructor of a class with no package is deobfuscated" {
    join_lines 'com.example.Store -> qzc:' '    1:2:void <init>():3:4 -> <init>' '    void load() -> kz' >mapping
    echo 'qzc.kz;qzc.<init>;qzc.<clinit> 4' >in
    same "$(stacks in --mapping mapping)" 'com.example.Store.load;com.example.Store.<init>;com.example.Store.<clinit> 4'
}

@test "a Java name with slashes is respelled in pprof too" {
    build 'bytes(1, number(1, 1), number(2, 2)), bytes(2, number(1, 1), number(2, 3)),
        bytes(4, number(1, 1), bytes(4, number(1, 1))), bytes(5, number(1, 1), number(2, 3)),
        map bytes(6, $_), "", "samples", "count", "com/example/Cart.add"' >in.pprof
    same "$(query '.rows[0].package' in.pprof --view packages)" com.example
}
