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
 * @property {Record<string, [string, string, string, number, number, string?]>} functions
 *
 * @typedef {object} Fn A function of the recorded program.
 * @property {number} id
 * @property {string} name
 * @property {string} signature
 * @property {string} module
 * @property {string} bareName without parameters and template arguments
 * @property {string} inFull the name, the signature and the module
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
    inFull: "all", kind: null, fill: "#e6e6e6" };

/** @type {Map<number, Fn>} */
const functionsById = new Map(Object.entries(data.functions).map(([key, fields]) => {
    const [name, signature, module, kind, colour, bareName = name] = fields;
    const inFull = name + signature + (module ? ` in ${module}` : "");
    return [Number(key), { id: Number(key), name, signature, module, bareName, inFull,
        kind: data.kinds[kind], fill: cssColour(colour) }];
}));

/** @param {number} id */
function functionAt(id) {
    return functionsById.get(id) || ROOT_FUNCTION;
}
