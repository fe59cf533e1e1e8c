/* The numbers that the flame graph and the tables show, for whole threads. */
"use strict";

/**
 * @typedef {object} TableData
 * @property {number[]} rows
 * @property {number} omitted how many rows were left out
 * @property {number} omittedShare none of those has a larger total
 *
 * @typedef {object} ThreadData as html/page_data.c writes it
 * @property {number} id
 * @property {string} name
 * @property {string} process
 * @property {number} [pid]
 * @property {number} [tid]
 * @property {number} [recording]
 * @property {number} [running] for how many ns, if the scheduler's events tell
 * @property {FlameData} flame
 * @property {number} [packedCount] how many of the packed boxes belong to that flame
 * @property {TableData} functions a function, its self and total in each metric, and its calls
 * @property {TableData} edges a caller, a callee, the total in each metric, and the calls
 *
 * @typedef {object} PageData
 * @property {boolean} hasCalls
 * @property {{process: string, pid?: number}} [app] the process that the recording is about
 * @property {TimelineData | null} [timeline] null if it is too large for a page
 * @property {string} packedBoxes those of each thread in turn
 * @property {number} threadCount
 * @property {ThreadData[]} threads all together, and then each if there are several
 *
 * @typedef {{fn: Fn, self: number, total: number, calls: number}} Row
 * @typedef {Row & {caller: Fn}} Edge
 *
 * @typedef {object} Costs
 * @property {number} metric
 * @property {Stack} root
 * @property {Row[]} rows
 * @property {Edge[]} edges
 * @property {boolean} isPruned whether the tree lacks some stacks
 * @property {boolean} isCoarse whether it, or a table, lacks enough for a reader to notice
 * @property {boolean} isEstimated whether the numbers come from a sample of the steps
 * @property {{flame: string, rows: string, edges: string}} remarks what each leaves out
 */

const pageData = /** @type {ScriptData & PageData} */ (data);

const NOTICEABLE_SHARE = 1e-4;

/* As for the margins of the command line. */
const DEVIATIONS = 1.959964;
const ENOUGH_SAMPLES = 10;

async function unpackFlames() {
    const numbers = await unpack(pageData.packedBoxes);
    let at = 0;
    for (const { flame, packedCount = 0 } of pageData.threads) {
        const end = at + packedCount * (2 + data.metrics.length);
        for (; at < end; at++)
            flame.boxes.push(numbers[at]);
    }
}

/** Sums costs by function, or by caller and callee. */
class Totals {
    constructor() {
        /** @type {Map<number, Edge>} */
        this.entries = new Map();
    }

    /** @param {Fn} fn */
    entry(fn, caller = ROOT_FUNCTION) {
        const key = caller.id * 2 ** 26 + fn.id;
        const entry = this.entries.get(key) || { fn, caller, self: 0, total: 0, calls: 0 };
        this.entries.set(key, entry);
        return entry;
    }

    list() {
        return [...this.entries.values()].filter(entry => entry.total > 0 || entry.calls > 0);
    }
}

/** @param {ThreadData[]} threads @param {number} metric */
function sumFunctions(threads, metric) {
    const totals = new Totals();
    const stride = 2 + 2 * data.metrics.length;
    for (const { functions: { rows } } of threads) {
        for (let at = 0; at < rows.length; at += stride) {
            const entry = totals.entry(functionAt(rows[at]));
            entry.self += rows[at + 1 + 2 * metric];
            entry.total += rows[at + 2 + 2 * metric];
            entry.calls += rows[at + stride - 1];
        }
    }
    return totals.list();
}

/** @param {ThreadData[]} threads @param {number} metric */
function sumEdges(threads, metric) {
    const totals = new Totals();
    const stride = 3 + data.metrics.length;
    for (const { edges: { rows } } of threads) {
        for (let at = 0; at < rows.length; at += stride) {
            const entry = totals.entry(functionAt(rows[at + 1]), functionAt(rows[at]));
            entry.total += rows[at + 2 + metric];
            entry.calls += rows[at + stride - 1];
        }
    }
    return totals.list();
}

/** @param {TableData[]} tables one for each thread @param {string} what */
function describeOmittedRows(tables, what) {
    const pruned = tables.filter(table => table.omitted > 0);
    if (pruned.length === 0)
        return "";
    const limit = spellLimit(Math.max(...pruned.map(table => table.omittedShare)));
    return tables.length > 1
        ? `Left out: ${what} with under ${limit} of a thread, so sums may be low by that share.`
        : `Left out: ${spellNumber(pruned[0].omitted)} ${what}, none with a total over ${limit}. ` +
          "The numbers shown are exact.";
}

/** @param {Scope} scope @param {number} metric @returns {Costs} */
function costsOfScope({ sources, key }, metric) {
    const flames = sources.map(thread => thread.flame);
    const omittedShare = Math.max(...flames.map(flame => flame.omittedShare));
    const omitsDeep = flames.some(flame => flame.omitsDeep);
    const ofThread = sources.length > 1 ? " of a thread" : "";
    const mayLackThreads = unlistedThreadCount > 0 && key.startsWith("process:");
    return {
        metric,
        root: mergeFlames(flames),
        rows: sumFunctions(sources, metric),
        edges: sumEdges(sources, metric),
        isPruned: omittedShare > 0 || omitsDeep,
        isCoarse: omittedShare > NOTICEABLE_SHARE ||
            sources.some(({ functions, edges }) => functions.omitted + edges.omitted > 0),
        isEstimated: false,
        remarks: {
            flame: [
                omittedShare ? `Left out: boxes under ${spellLimit(omittedShare)}${ofThread}.` : "",
                omitsDeep ? "Left out: the deepest frames." : "",
                mayLackThreads ? "Left out: any threads that are too light to be listed." : "",
            ].join(" "),
            rows: describeOmittedRows(sources.map(thread => thread.functions), "functions"),
            edges: describeOmittedRows(sources.map(thread => thread.edges), "callers and callees"),
        },
    };
}

/**
 * The margin of Wilson's 95% interval, or null unless the weight comes from samples.
 * @param {Costs} costs
 * @param {number} weight
 */
function marginOf({ root, metric }, weight) {
    const { samples } = data.metrics[metric];
    const n = samples === undefined ? 0 : root.weights[samples];
    if (weight === 0 || n === 0)
        return null;
    const p = weight / root.weights[metric];
    const pull = DEVIATIONS ** 2 / n;
    const margin = Math.abs((p + pull / 2) / (1 + pull) - p) +
        DEVIATIONS * Math.sqrt((p * (1 - p) + pull / 4) / n) / (1 + pull);
    return { text: `±${spellShare(margin, 1)}`, hasFew: Math.round(p * n) < ENOUGH_SAMPLES };
}
