/* The page's panel on one function: its costs, its callers and its callees. */
"use strict";

const MOST_NEIGHBOURS = 200;

/**
 * @param {Costs} costs
 * @param {"Callers" | "Callees"} title
 * @param {Row[]} rows
 * @param {(fn: Fn) => void} onChoice
 */
function neighbourTable(costs, title, rows, onChoice) {
    const heading = html("h3", {}, title, rows.length > MOST_NEIGHBOURS
        ? ` (the heaviest ${MOST_NEIGHBOURS} of ${spellNumber(rows.length)})` : "");
    if (rows.length === 0)
        return [heading, html("p", { class: "faint" }, "None.")];
    const columns = [costColumn(costs, "total", "Total"), ...plainColumns(costs, rows)];
    const heaviest = sortRows(rows, row => row.total, true).slice(0, MOST_NEIGHBOURS);
    return [heading, html("table", { id: title.toLowerCase(), class: "costs" },
        html("thead", {}, html("tr", {}, ...columns.map(column => headerCell(column)))),
        tableBody(columns, heaviest, onChoice))];
}

/** @param {Costs} costs @param {string} label @param {number} weight */
function describeWeight(costs, label, weight) {
    const { root, metric } = costs;
    const cost = `${label} ${about(costs)}` +
        spellCost(weight, root.weights[metric], data.metrics[metric].unit);
    const margin = marginOf(costs, weight);
    if (!margin)
        return `${cost}.`;
    return `${cost} ${margin.text}${margin.hasFew ? ", from too few samples to trust" : ""}.`;
}

/** @param {Costs} costs @param {Fn | null} fn @param {(fn: Fn) => void} onChoice */
function showDetails(costs, fn, onChoice) {
    const panel = byId("details");
    const hadFocus = panel.contains(document.activeElement);
    panel.replaceChildren();
    panel.scrollTop = 0;
    if (!fn)
        return;
    const row = costs.rows.find(candidate => candidate.fn === fn);
    const heading = html("h2", { tabindex: -1 }, fn.name);
    const callers = costs.edges.filter(edge => edge.fn === fn)
        .map(edge => ({ ...edge, fn: edge.caller }));
    panel.append(heading,
        html("p", { class: "faint" }, `${fn.signature} ${fn.module}`),
        html("p", {}, !row ? "It is too light to be in the table."
            : `${describeWeight(costs, "Self", row.self)} ` +
              describeWeight(costs, "Total", row.total)),
        ...neighbourTable(costs, "Callers", callers, onChoice),
        ...neighbourTable(costs, "Callees", costs.edges.filter(edge => edge.caller === fn),
            onChoice),
        html("p", { class: "faint" }, costs.remarks.edges));
    if (hadFocus)
        heading.focus();
}
