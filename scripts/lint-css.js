/* Usage: node lint-css.js FILE...
 * Checks the syntax of style sheets, and their properties and values against the standards. */
"use strict";

const fs = require("fs");
const cssTree = require("css-tree");

function complain(file, line, message) {
    console.error(`${file}:${line}: ${message}`);
    process.exitCode = 1;
}

const files = process.argv.slice(2);
/* A variable may be set in another sheet. */
const allSources = files.map(file => fs.readFileSync(file, "utf8")).join("");

function checkDeclaration(file, { property, value, loc }) {
    const variables = cssTree.generate(value).match(/(?<=var\()--[\w-]+/g) || [];
    for (const variable of variables.filter(name => !allSources.includes(`${name}:`)))
        complain(file, loc.start.line, `${variable} is never set`);
    if (property.startsWith("--"))
        return;
    const error = variables.length > 0
        ? cssTree.lexer.checkPropertyName(property)
        : cssTree.lexer.matchProperty(property, value).error;
    if (error)
        complain(file, loc.start.line, error.message);
}

for (const file of files) {
    const source = fs.readFileSync(file, "utf8");
    const onParseError = error => complain(file, error.line, error.message);
    cssTree.walk(cssTree.parse(source, { positions: true, onParseError }), {
        visit: "Declaration",
        enter: declaration => checkDeclaration(file, declaration),
    });
}
