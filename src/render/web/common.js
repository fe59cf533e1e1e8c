/* What the picture and the page both need: the data, numbers as people read them, and elements.
 * Names reach the document only as text nodes. */
/* exported data, functionAt, cssColour, spellNumber, spellCost, spellChange, spellShare,
   matcherFor, html, svg */
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

const ROOT_FUNCTION = ["all", "", "", -1, 0xe6e6e6];
const knownFunctions = new Map();

function cssColour(rgb) {
    return `#${rgb.toString(16).padStart(6, "0")}`;
}

function functionAt(id) {
    if (!knownFunctions.has(id)) {
        const [name, signature, module, kind, colour, label = name] =
            data.functions[id] || ROOT_FUNCTION;
        const inFull = name + signature + (module ? ` in ${module}` : "");
        knownFunctions.set(id, {
            id, name, signature, module, label, inFull,
            kind: data.kinds[kind],
            fill: cssColour(colour),
        });
    }
    return knownFunctions.get(id);
}

function spellDuration(ns) {
    const units = ["ns", "us", "ms", "s"];
    let value = ns;
    for (; value >= 999.5 && units.length > 1; units.shift())
        value /= 1000;
    const decimals = units[0] === "ns" ? 0 : (value < 99.95) + (value < 9.995);
    return `${value.toFixed(decimals)} ${units[0]}`;
}

const wholeNumbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const smallMeans = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });

function spellNumber(amount, unit) {
    if (unit === "ns")
        return spellDuration(amount);
    return (amount < 100 ? smallMeans : wholeNumbers).format(amount);
}

function spellAmount(amount, unit) {
    const noun = amount === 1 ? unit.replace(/s$/, "") : unit;
    return spellNumber(amount, unit) + (unit === "ns" ? "" : ` ${noun}`);
}

function spellShare(part, whole) {
    const percent = whole > 0 ? 100 * part / whole : 0;
    return `${percent.toFixed(percent > 0 && percent < 1 ? 2 : 1)}%`;
}

function spellCost(amount, total, unit) {
    return `${spellAmount(amount, unit)} (${spellShare(amount, total)})`;
}

function spellChange(before, after, unit) {
    const percent = before > 0 ? 100 * (after - before) / before : 0;
    const sign = percent > 0 ? "+" : "";
    let change = Math.abs(percent) < 0.05 ? "same" : `${sign}${percent.toFixed(1)}%`;
    if (before !== after && (before === 0 || after === 0))
        change = before === 0 ? "new" : "gone";
    return `${spellNumber(before, unit)} → ${spellAmount(after, unit)} (${change})`;
}

/* A test for functions, or null for no query. The query matches as plain text or as a regular
 * expression, since names are full of brackets. Case matters only if it has a capital. */
function matcherFor(query) {
    if (query === "")
        return null;
    const flags = query === query.toLowerCase() ? "i" : "";
    const patterns = [new RegExp(query.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"), flags)];
    try {
        patterns.push(new RegExp(query, flags));
    } catch (notAnExpression) {
        /* Then it is only plain text. */
    }
    return fn => fn.id !== 0 && patterns.some(pattern => pattern.test(fn.name));
}

function elementMaker(namespace) {
    return (tag, attributes, ...children) => {
        const element = document.createElementNS(namespace, tag);
        for (const [name, value] of Object.entries(attributes))
            element.setAttribute(name, value);
        element.append(...children);
        return element;
    };
}

const html = elementMaker("http://www.w3.org/1999/xhtml");
const svg = elementMaker("http://www.w3.org/2000/svg");
