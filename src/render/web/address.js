/* Keeps the page's view after the "#" of its address, so that reload, Back and links restore it. */
"use strict";

/**
 * @typedef {object} View Everything that the reader has chosen. An empty string is the default.
 * @property {string} thread the key of a Scope
 * @property {string} metric its name
 * @property {string} search
 * @property {string} zoom the ids of the functions from the root to the focus, joined by dots
 * @property {string} function its id
 * @property {string} sort the key of a column, after a minus sign if descending
 * @property {string} range the selected time, as "since-until"
 * @property {string} window the time that the timeline shows, likewise
 */

/** @type {View} */
const DEFAULT_VIEW = { thread: "", metric: "", search: "", zoom: "", function: "", sort: "",
    range: "", window: "" };
const VIEW_KEYS = /** @type {(keyof View)[]} */ (Object.keys(DEFAULT_VIEW));

function readAddress() {
    const given = new URLSearchParams(location.hash.slice(1));
    const view = { ...DEFAULT_VIEW };
    for (const key of VIEW_KEYS)
        view[key] = given.get(key) || "";
    return view;
}

/** @param {View} view @param {boolean} isStep whether Back should undo just this change */
function writeAddress(view, isStep) {
    const hash = `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;
    if (hash !== (location.hash || "#"))
        history[isStep ? "pushState" : "replaceState"](null, "", hash);
}

/** @param {Stack} focus */
function spellZoom(focus) {
    return focus.path().slice(1).map(stack => stack.fn.id).join(".");
}

/**
 * Follows the path as far as this tree has it, with weight in this metric.
 * @param {string} zoom
 * @param {Stack} root
 * @param {number} metric
 */
function parseZoom(zoom, root, metric) {
    let focus = root;
    for (const id of zoom.split(".")) {
        const callee = focus.callees.get(functionAt(Number(id)));
        if (!callee || callee.weights[metric] === 0)
            break;
        focus = callee;
    }
    return focus;
}

/** @typedef {{since: number, until: number}} TimeRange Half-open, from the recording's start. */

/** @param {TimeRange | null} range */
function spellRange(range) {
    return range ? `${Math.round(range.since)}-${Math.round(range.until)}` : "";
}

/** @param {string} text @returns {TimeRange | null} */
function parseRange(text) {
    const [since, until] = text.split("-").map(Number);
    return since < until && Number.isFinite(until) ? { since, until } : null;
}
