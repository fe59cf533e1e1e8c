/* The columns and rows that the page's tables of functions are made of. */
"use strict";

const LONGEST_LISTED_NAME = 120;

/**
 * @typedef {object} Column
 * @property {string} key
 * @property {string} title
 * @property {number} span how many cells it makes of a row
 * @property {(row: Row) => number | string} valueOf what it is sorted by
 * @property {(row: Row) => HTMLElement[]} cells
 */

/* Only these names need a signature to tell their functions apart. */
const overloadedNames = new Set([...functionsById.values()].map(fn => fn.name).sort()
    .filter((name, index, names) => name === names[index + 1]));

/**
 * The sign that goes before an estimate.
 * @param {Costs} costs
 */
function about(costs) {
    return costs.isEstimated ? "≈" : "";
}

/** @param {Costs} costs @param {number} weight */
function marginCell(costs, weight) {
    const margin = marginOf(costs, weight);
    const title = `Fewer than ${ENOUGH_SAMPLES} samples`;
    return margin && margin.hasFew ? html("td", { class: "margin faint", title }, "few")
        : html("td", { class: "margin faint" }, margin ? margin.text : "");
}

/**
 * An amount, its share, and for samples the share's margin.
 * @param {Costs} costs
 * @param {"self" | "total"} key
 * @param {string} title
 * @returns {Column}
 */
function costColumn(costs, key, title) {
    const { unit, samples } = data.metrics[costs.metric];
    const span = samples === undefined ? 2 : 3;
    const cells = (/** @type {Row} */ row) => {
        const share = spellShare(row[key], costs.root.weights[costs.metric]);
        return [
            html("td", { class: key, title: `${row[key]} ${unit}` },
                about(costs) + spellNumber(row[key], unit)),
            html("td", { class: "share", style: `--share: ${share}` }, share),
            marginCell(costs, row[key]),
        ].slice(0, span);
    };
    return { key, title, span, valueOf: row => row[key], cells };
}

/** @type {Column} */
const CALLS_COLUMN = {
    key: "calls",
    title: "Calls",
    span: 1,
    valueOf: row => row.calls,
    cells: row => [html("td", { class: "calls" }, spellNumber(row.calls))],
};

/** @type {Column} */
const NAME_COLUMN = {
    key: "name",
    title: "Function",
    span: 1,
    valueOf: row => row.fn.name,
    cells({ fn }) {
        const name = fn.name.length > LONGEST_LISTED_NAME ? fn.bareName : fn.name;
        return [html("td", { class: "name" },
            html("button", { type: "button", title: fn.inFull }, name),
            html("span", { class: "faint" },
                (overloadedNames.has(fn.name) ? fn.signature : "") + fn.mark))];
    },
};

/** @type {Column} */
const MODULE_COLUMN = {
    key: "module",
    title: "Module",
    span: 1,
    valueOf: row => baseName(row.fn.module),
    cells: ({ fn }) =>
        [html("td", { class: "module faint", title: fn.module }, baseName(fn.module))],
};

/**
 * The columns that follow the costs. A sample of the steps says too little about calls.
 * @param {Costs} costs
 * @param {Row[]} rows
 */
function plainColumns(costs, rows) {
    return [...pageData.hasCalls && !costs.isEstimated ? [CALLS_COLUMN] : [], NAME_COLUMN,
        ...rows.some(row => row.fn.module) ? [MODULE_COLUMN] : []];
}

/** @param {Row[]} rows @param {Column["valueOf"]} valueOf @param {boolean} isDescending */
function sortRows(rows, valueOf, isDescending) {
    /** @type {(a: number | string, b: number | string) => number} */
    const compare = (a, b) => Number(a > b) - Number(a < b);
    return [...rows].sort((a, b) => (isDescending ? -1 : 1) * compare(valueOf(a), valueOf(b)) ||
        b.total - a.total || compare(a.fn.name, b.fn.name));
}

/** @param {Column} column @param {Node | string} content */
function headerCell(column, content = column.title) {
    return html("th", { class: column.key, colspan: column.span, scope: "col" }, content);
}

/**
 * The rows of a table, with a button for each name.
 * @param {Column[]} columns
 * @param {Row[]} rows
 * @param {(fn: Fn) => void} onChoice
 */
function tableBody(columns, rows, onChoice) {
    const body = html("tbody", {}, ...rows.map(row => html("tr", { "data-function": row.fn.id },
        ...columns.flatMap(column => column.cells(row)))));
    const names = [...body.querySelectorAll("button")];
    names.forEach((name, row) => name.addEventListener("click", () => onChoice(rows[row].fn)));
    makeOneTabStop(body, names);
    return body;
}
