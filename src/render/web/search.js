/* Finds the functions that a query means. */
"use strict";

/** @typedef {{name: string, module: string, inFull: string}} Searchable */

/** @param {string} path */
function baseName(path) {
    return path.slice(path.lastIndexOf("/") + 1);
}

/**
 * Null for what is not a regular expression, and for one that would match anything: "operator|".
 * @param {string} query
 * @param {boolean} ignoresCase
 */
function regularExpressionOf(query, ignoresCase) {
    try {
        const pattern = new RegExp(query, ignoresCase ? "i" : "");
        return pattern.test("") && !query.includes("*") ? null : pattern;
    } catch (notAnExpression) {
        return null;
    }
}

/**
 * Names are full of brackets, so a query is a regular expression only if it finds nothing as plain
 * text. Signatures and paths hold many common words, so they count only if no name does. Case
 * matters if the query has a capital letter.
 * @template {Searchable} T
 * @param {string} typed
 * @param {T[]} candidates
 * @returns {Set<T> | null} null if nothing was typed
 */
function findMatches(typed, candidates) {
    const query = typed.trim();
    if (query === "")
        return null;
    const ignoresCase = query === query.toLowerCase();
    const fold = (/** @type {string} */ text) => ignoresCase ? text.toLowerCase() : text;
    const squeeze = (/** @type {string} */ text) => fold(text).replace(/\s/g, "");
    const squeezed = squeeze(query);
    const pattern = regularExpressionOf(query, ignoresCase);
    /** @type {((candidate: T) => boolean)[]} */
    const readings = [
        ({ name, module }) => fold(name).includes(query) || fold(baseName(module)) === query,
        ({ inFull }) => squeeze(inFull).includes(squeezed),
        ({ name }) => pattern !== null && pattern.test(name),
        ({ module }) => pattern !== null && pattern.test(baseName(module)),
    ];
    for (const reading of readings) {
        const found = candidates.filter(reading);
        if (found.length > 0)
            return new Set(found);
    }
    return new Set();
}

/**
 * The search field, which "/" goes to.
 * @param {(query: string) => void} onInput
 * @param {() => void} onEnter
 */
function searchField(onInput, onEnter) {
    const field = html("input", { id: "search", type: "search", autocomplete: "off",
        spellcheck: "false", placeholder: "Search  /", "aria-label": "Search functions" });
    field.addEventListener("input", () => onInput(field.value));
    bindKeys(field, { Enter: onEnter });
    bindKeys(document, { "/": () => field.focus() });
    return field;
}
