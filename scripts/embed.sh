#!/bin/sh
# Usage: embed.sh FILE...
# Prints C source that defines each file's content as a string: page.js becomes asset_page_js.
# They are arrays of bytes, since a compiler may refuse a long string literal.
set -eu

echo '#include "render/web/assets.h"'
for file; do
    name=$(basename "$file" | tr '.-' '__')
    bytes=$(od -An -v -tu1 "$file")
    echo "static const unsigned char ${name}[] = {"
    printf '%s\n' "$bytes" | sed 's/[0-9][0-9]*/&,/g'
    echo "0};"
    echo "const char *const asset_$name = (const char *)$name;"
done
