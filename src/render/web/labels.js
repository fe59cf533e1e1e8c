/* Fits a function's name into a box, by the rules of picture/captions.c. */
"use strict";

/* In pixels, as in picture/scene.h. */
const LABEL_FONT = "12px monospace";
const TEXT_INSET = 3;
const COLUMN_WIDTH = 7.25;

const LEAST_LABEL_COLUMNS = 4;
const LEAST_CLASS_COLUMNS = 5;

const textMeasurer = /** @type {CanvasRenderingContext2D} */ (html("canvas", {}).getContext("2d"));
textMeasurer.font = LABEL_FONT;

/**
 * Text that is not ASCII may come from another font, so the browser is asked for its width.
 * @param {string} text
 */
function columnsOf(text) {
    return /^[ -~]*$/.test(text) ? text.length
        : Math.ceil(textMeasurer.measureText(text).width / COLUMN_WIDTH);
}

/** @param {string} text @param {number} room in columns */
function cutEnd(text, room) {
    if (columnsOf(text) <= room)
        return text;
    const kept = [...text].slice(0, room - 1);
    while (kept.length > 0 && columnsOf(kept.join("")) > room - 1)
        kept.pop();
    return `${kept.join("")}…`;
}

/**
 * The length of the scope that a name begins with, separator included; or 0.
 * @param {string} name
 * @param {string} separator
 */
function scopeLength(name, separator) {
    let depth = 0;
    for (let at = 0; at < name.length && !name.startsWith("operator "); at++) {
        depth += Number("<([{".includes(name[at])) - Number(">)]}".includes(name[at]));
        if (depth === 0 && name.startsWith(separator, at))
            return at + separator.length;
    }
    return 0;
}

/**
 * Gives up parameters, then scopes from the left, and then the end of the class.
 * @param {Fn} fn
 * @param {number} room in columns
 */
function fitName(fn, room) {
    if (columnsOf(fn.name) <= room)
        return fn.name;
    const separator = fn.kind && fn.kind.name === "Java" ? "." : "::";
    let scope = "";
    let name = fn.bareName;
    for (let length; columnsOf(name) > room && (length = scopeLength(name, separator)) > 0;)
        [scope, name] = [name.slice(0, length), name.slice(length)];
    const spare = room - columnsOf(name);
    const showsClass = spare >= LEAST_CLASS_COLUMNS && scopeLength(name, separator) === 0;
    return (showsClass ? cutEnd(scope, spare) : "") + cutEnd(name, room);
}

/**
 * @param {Fn} fn
 * @param {number} width of the box, in pixels
 */
function fitLabel(fn, width) {
    const room = Math.floor((width - TEXT_INSET - 2) / COLUMN_WIDTH);
    const mark = room >= 2 * fn.mark.length ? fn.mark : "";
    return room < LEAST_LABEL_COLUMNS ? "" : fitName(fn, room - mark.length) + mark;
}
