#!/bin/sh
# Usage: embed.sh FILE...
# Prints C source that defines `embedded_assets`, with each file's base name and content.
# The contents are arrays of bytes, since a compiler may refuse a long string literal.
set -eu

echo '#include "render/web/assets.h"'
echo 'const struct asset embedded_assets[] = {'
for file; do
    bytes=$(od -An -v -tu1 "$file")
    echo "{\"$(basename "$file")\", (const char *)(const unsigned char[]){"
    printf '%s\n' "$bytes" | sed 's/[0-9][0-9]*/&,/g'
    echo '0}},'
done
echo '{0}};'
