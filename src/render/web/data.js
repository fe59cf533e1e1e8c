/* The metrics and functions that script_data.c embeds in every page and flame graph. */
"use strict";

/**
 * @typedef {object} Metric
 * @property {string} name
 * @property {string} unit
 * @property {number} [samples] the index of the metric that counts the samples behind this one
 *
 * @typedef {{name: string, colour: number}} Kind
 *
 * @typedef {object} ScriptData
 * @property {number} metric the index of the one to open with
 * @property {Metric[]} metrics
 * @property {Kind[]} kinds
 * @property {Record<string, [string, string, string, number, number, number, string?]>} functions
 *
 * @typedef {object} Fn A function of the recorded program.
 * @property {number} id
 * @property {string} name
 * @property {string} signature
 * @property {string} module
 * @property {string} bareName without parameters and template arguments
 * @property {string} inFull the name, the signature, any inlining and the module
 * @property {string} mark follows the name if the function is always inlined, and else is empty
 * @property {Kind | null} kind
 * @property {string} fill
 */

/** @type {ScriptData} */
const data = JSON.parse(byId("data").textContent || "");

/** @param {number} rgb */
function cssColour(rgb) {
    return `#${rgb.toString(16).padStart(6, "0")}`;
}

/** @type {Fn} */
const ROOT_FUNCTION = { id: 0, name: "all", signature: "", module: "", bareName: "all",
    inFull: "all", mark: "", kind: null, fill: "#e6e6e6" };

/* By `enum inlining`. */
const INLINING_REMARKS = ["", " (inlined in places)", " (inlined)"];
const INLINED_ALWAYS = 2;

/** @type {Map<number, Fn>} */
const functionsById = new Map(Object.entries(data.functions).map(([key, fields]) => {
    const [name, signature, module, kind, colour, inlining, bareName = name] = fields;
    const mark = inlining === INLINED_ALWAYS ? INLINING_REMARKS[inlining] : "";
    const inFull = name + signature + INLINING_REMARKS[inlining] + (module ? ` in ${module}` : "");
    return [Number(key), { id: Number(key), name, signature, module, bareName, inFull, mark,
        kind: data.kinds[kind], fill: cssColour(colour) }];
}));

/** @param {number} id */
function functionAt(id) {
    return functionsById.get(id) || ROOT_FUNCTION;
}
