#!/bin/sh
# Lints the scripts, styles and markup of pictures and pages, and the scripts that test them.
# It needs ESLint, TypeScript, css-tree and xmllint: on Debian, eslint, node-typescript,
# node-css-tree and libxml2-utils.
set -eu
cd "$(dirname "$0")/.."

# Debian's modules, for a Node.js that is not Debian's own.
NODE_PATH=${NODE_PATH:+$NODE_PATH:}/usr/share/nodejs:/usr/lib/nodejs
export NODE_PATH

# lint_scripts ENVIRONMENT FILE...
lint_scripts() {
    eslint --format unix --max-warnings 0 --no-eslintrc --config scripts/eslint.json --env "$@"
}

# These share one scope, so it is tsc that knows which names are defined, and of what type.
lint_scripts browser --rule '{no-undef: off, no-unused-vars: [error, {vars: local}]}' src/render/web/*.js
tsc --project scripts/tsconfig.json
lint_scripts node scripts/lint-css.js tests/browser/*.js
node scripts/lint-css.js src/render/web/*.css
xmllint --noout src/render/web/*.html

# Each is written into a <script>, a <style> or a CDATA section, which these would end.
if grep -niE '</(script|style)|<!--|]]>' src/render/web/*.js src/render/web/*.css; then
    echo "lint-web: the lines above cannot be embedded" >&2
    exit 1
fi
