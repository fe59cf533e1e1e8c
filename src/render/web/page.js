/* The page: a thread and a metric choose the numbers for a flame graph, a table of functions, and
 * the callers and callees of one of them. html/page_data.c writes what is read here. */
/* global data, Flame, cssColour, functionAt, html, matcherFor, spellCost, spellNumber,
   spellShare */
"use strict";

const ROWS_AT_A_TIME = 100;
const MOST_NEIGHBOURS = 200;
const LONGEST_LISTED_NAME = 120;
/* As in analysis/margin.c. */
const DEVIATIONS = 1.959964;
const ENOUGH_SAMPLES = 10;

const byId = id => document.getElementById(id);
/* All threads together, and then each, the heaviest first. */
const threads = [data.threads[0], ...data.threads.slice(1).reverse()];

/* Only these names need a signature to tell their functions apart. */
const overloaded = new Set(Object.values(data.functions).map(([name]) => name).sort()
    .filter((name, index, names) => name === names[index + 1]));

const state = {
    thread: threads[0],
    metric: data.metric,
    rows: [],
    edges: [],
    chosen: null,
    sort: { key: "self", isDescending: true },
    rowLimit: ROWS_AT_A_TIME,
};

const unit = () => data.metrics[state.metric].unit;
/* The first box is the root: a depth, a function, and then its weights. */
const totalOf = (thread, metric = state.metric) => thread.flame.boxes[2 + metric];
const spellLimit = share => `${Number((100 * share).toPrecision(2))}%`;

const flame = new Flame(byId("flame"), {
    left: 0,
    top: 0,
    hangs: true,
    width: () => byId("flame-frame").clientWidth,
    onClick: box => box.depth > 0 && choose(box.fn),
    onDraw(height) {
        byId("flame").setAttribute("height", height);
        byId("reset").disabled = !flame.isZoomed;
        byId("status").textContent = flame.describeMatches(state.metric);
    },
});

function readRows(numbers, stride, read) {
    const rows = [];
    for (let at = 0; at < numbers.length; at += stride)
        rows.push({ ...read(at), calls: numbers[at + stride - 1] });
    return rows.filter(row => row.total > 0 || row.calls > 0);
}

function readFunctions({ rows: numbers }) {
    return readRows(numbers, 2 + 2 * data.metrics.length, at => ({
        fn: functionAt(numbers[at]),
        self: numbers[at + 1 + 2 * state.metric],
        total: numbers[at + 2 + 2 * state.metric],
    }));
}

function readEdges({ rows: numbers }) {
    return readRows(numbers, 3 + data.metrics.length, at => ({
        caller: functionAt(numbers[at]),
        callee: functionAt(numbers[at + 1]),
        total: numbers[at + 2 + state.metric],
    }));
}

/* A column has a `key` to sort by, a `title`, and the `cells` that it makes of a row. */
function weightColumn(key, title, whole) {
    const cells = row => {
        const share = spellShare(row[key], whole);
        const bar = html("td", { class: "share", style: `--share: ${share}` }, share);
        const exact = `${row[key]} ${unit()}`;
        return [html("td", { title: exact }, spellNumber(row[key], unit())), bar];
    };
    return { key, title, span: 2, valueOf: row => row[key], cells };
}

const isSampled = () => "samples" in data.metrics[state.metric];

/* A sampled share has the margin of Wilson's 95% interval. */
function marginOf(weight) {
    const n = isSampled() ? totalOf(state.thread, data.metrics[state.metric].samples) : 0;
    if (weight === 0 || n === 0)
        return null;
    const p = weight / totalOf(state.thread);
    const pull = DEVIATIONS ** 2 / n;
    const margin = Math.abs((p + pull / 2) / (1 + pull) - p) +
        DEVIATIONS * Math.sqrt((p * (1 - p) + pull / 4) / n) / (1 + pull);
    return { text: `±${spellShare(margin, 1)}`, hasFew: Math.round(p * n) < ENOUGH_SAMPLES };
}

function marginCell(weight) {
    const margin = marginOf(weight);
    const title = `Fewer than ${ENOUGH_SAMPLES} samples`;
    return margin && margin.hasFew ? html("td", { class: "margin faint", title }, "few")
        : html("td", { class: "margin faint" }, margin ? margin.text : "");
}

function costColumn(key, title) {
    const column = weightColumn(key, title, totalOf(state.thread));
    const cells = row => [...column.cells(row), marginCell(row[key])];
    return isSampled() ? { ...column, span: column.span + 1, cells } : column;
}

const callsColumns = !data.hasCalls ? [] : [{
    key: "calls",
    title: "Calls",
    valueOf: row => row.calls,
    cells: row => [html("td", {}, spellNumber(row.calls, "calls"))],
}];

const nameColumn = {
    key: "name",
    title: "Function",
    isText: true,
    valueOf: row => row.fn.name,
    cells({ fn }) {
        const name = fn.name.length > LONGEST_LISTED_NAME ? fn.label : fn.name;
        const button = html("button", { type: "button", title: fn.inFull }, name);
        button.addEventListener("click", () => {
            choose(fn);
            flame.draw();
            byId("details").scrollIntoView({ block: "nearest" });
        });
        const signature = overloaded.has(fn.name) ? fn.signature : "";
        return [html("td", { class: "name" }, button, html("span", { class: "faint" }, signature))];
    },
};

const moduleColumn = {
    key: "module",
    title: "Module",
    isText: true,
    valueOf: row => row.fn.module.split("/").pop(),
    cells: row => [html("td", { class: "module faint", title: row.fn.module },
        moduleColumn.valueOf(row))],
};

function headerCell(column, content) {
    return html("th", { class: column.key, colspan: column.span || 1, scope: "col" }, content);
}

function sortingHeaderCell(column) {
    const button = html("button", { type: "button", id: `sort-${column.key}` }, column.title);
    const cell = headerCell(column, button);
    const isSorted = state.sort.key === column.key;
    if (isSorted)
        cell.setAttribute("aria-sort", state.sort.isDescending ? "descending" : "ascending");
    button.addEventListener("click", () => {
        const isDescending = isSorted ? !state.sort.isDescending : !column.isText;
        state.sort = { key: column.key, isDescending };
        drawTable();
        byId(button.id).focus();
    });
    return cell;
}

function tableParts(columns, rows, makeHeader) {
    const drawRow = row => html("tr", { "data-function": row.fn.id },
        ...columns.flatMap(column => column.cells(row)));
    return [html("thead", {}, html("tr", {}, ...columns.map(makeHeader))),
        html("tbody", {}, ...rows.map(drawRow))];
}

function sortRows(rows, valueOf, isDescending) {
    const compare = (a, b) => (a > b) - (a < b);
    return rows.sort((a, b) => (isDescending ? -1 : 1) * compare(valueOf(a), valueOf(b)) ||
        b.total - a.total || compare(a.fn.name, b.fn.name));
}

function describeOmitted({ omitted, omittedShare }, what) {
    return omitted === 0 ? "" : `Left out: ${spellNumber(omitted, "")} ${what}, none with a ` +
        `total over ${spellLimit(omittedShare)}. The numbers shown are exact.`;
}

function markChosenRow() {
    for (const row of byId("functions").tBodies[0].rows)
        row.classList.toggle("chosen", functionAt(Number(row.dataset.function)) === state.chosen);
}

function drawTable() {
    const columns = [costColumn("self", "Self"), costColumn("total", "Total"), ...callsColumns,
        nameColumn];
    if (state.rows.some(row => row.fn.module))
        columns.push(moduleColumn);
    const sorted = columns.find(column => column.key === state.sort.key) || columns[0];
    const rows = sortRows(state.rows.filter(row => !flame.matches || flame.matches(row.fn)),
        sorted.valueOf, state.sort.isDescending);
    const shown = rows.slice(0, state.rowLimit);
    byId("functions").replaceChildren(...tableParts(columns, shown, sortingHeaderCell));
    byId("more").hidden = shown.length === rows.length;
    byId("table-omissions").textContent =
        `Showing ${spellNumber(shown.length, "")} of ${spellNumber(rows.length, "")}. ` +
        describeOmitted(state.thread.functions, "functions");
    markChosenRow();
}

/* `near` and `far` are the ends of an edge: "caller" and "callee", or the other way round. */
function neighbours(title, near, far, whole) {
    const rows = sortRows(state.edges.filter(edge => edge[near] === state.chosen)
        .map(edge => ({ ...edge, fn: edge[far] })), row => row.total, true);
    const heading = html("h3", {}, title, rows.length > MOST_NEIGHBOURS
        ? ` (the heaviest ${MOST_NEIGHBOURS} of ${spellNumber(rows.length, "")})` : "");
    if (rows.length === 0)
        return [heading, html("p", { class: "faint" }, "None.")];
    const columns = [weightColumn("total", "Total", whole), ...callsColumns, nameColumn];
    return [heading, html("table", { id: `${far}s` }, ...tableParts(columns,
        rows.slice(0, MOST_NEIGHBOURS), column => headerCell(column, column.title)))];
}

function describeCost(label, weight) {
    const cost = `${label} ${spellCost(weight, totalOf(state.thread), unit())}`;
    const margin = marginOf(weight);
    if (!margin)
        return `${cost}.`;
    return `${cost} ${margin.text}${margin.hasFew ? ", from too few samples to trust" : ""}.`;
}

function drawDetails() {
    const fn = state.chosen;
    if (!fn) {
        byId("details").replaceChildren();
        return;
    }
    const total = totalOf(state.thread);
    const row = state.rows.find(candidate => candidate.fn === fn);
    const costs = row
        ? `${describeCost("Self", row.self)} ${describeCost("Total", row.total)}`
        : "It is not in the table for this thread and metric.";
    byId("details").replaceChildren(
        html("h2", {}, fn.name),
        html("p", { class: "faint" }, `${fn.signature} ${fn.module}`),
        html("p", {}, costs),
        ...neighbours("Callers", "callee", "caller", total),
        ...neighbours("Callees", "caller", "callee", total),
        html("p", { class: "faint" }, describeOmitted(state.thread.edges, "pairs of neighbours")));
}

function choose(fn) {
    state.chosen = fn;
    flame.marked = fn;
    markChosenRow();
    drawDetails();
}

function drawThreadChoice() {
    const options = threads.map(thread => new Option(
        `${thread.name} — ${spellShare(totalOf(thread), totalOf(threads[0]))}`,
        "", false, thread === state.thread));
    const unlisted = data.threadCount > 1 ? data.threadCount - (threads.length - 1) : 0;
    if (unlisted > 0)
        options.push(html("option", { disabled: "" },
            `Left out: ${spellNumber(unlisted, "")} lighter threads, counted in "All threads"`));
    byId("thread").replaceChildren(...options);
}

function drawFlameRemarks() {
    const { omittedShare, omitsDeep } = state.thread.flame;
    const kinds = new Set(flame.boxes.map(box => box.fn.kind));
    byId("legend").replaceChildren(...data.kinds.filter(kind => kinds.has(kind)).map(kind =>
        html("span", { style: `background: ${cssColour(kind.colour)}` }, kind.name)));
    const deepest = flame.boxes.reduce((most, box) => Math.max(most, box.depth), 0);
    byId("flame-omissions").textContent = [
        "Each box hangs from its caller. Click one to zoom.",
        omittedShare > 0 ? `Left out: boxes under ${spellLimit(omittedShare)}.` : "",
        omitsDeep ? `Left out: frames beyond a depth of ${deepest}.` : "",
    ].join(" ");
}

function load() {
    state.rows = readFunctions(state.thread.functions);
    state.edges = readEdges(state.thread.edges);
    state.rowLimit = ROWS_AT_A_TIME;
    if (!state.rows.some(row => row.fn === state.chosen))
        [state.chosen] = sortRows(state.rows, row => row.self, true).map(row => row.fn);
    flame.load(state.thread.flame, state.metric);
    flame.draw();
    drawThreadChoice();
    drawFlameRemarks();
    drawTable();
    drawDetails();
}

function listen(id, type, act) {
    byId(id).addEventListener(type, event => act(event.target));
}

listen("thread", "change", choice => {
    state.thread = threads[choice.selectedIndex];
    load();
});
listen("metric", "change", choice => {
    state.metric = choice.selectedIndex;
    load();
});
listen("search", "input", search => {
    flame.matches = matcherFor(search.value);
    flame.draw();
    drawTable();
});
listen("reset", "click", () => flame.zoom());
listen("more", "click", () => {
    state.rowLimit *= 4;
    drawTable();
});
window.addEventListener("resize", () => flame.draw());
flame.listenForKeys(byId("search"));

byId("metric").append(...data.metrics.map((metric, index) =>
    new Option(metric.name, metric.name, false, index === state.metric)));
load();
/* Filling the page may have brought a scroll bar. */
flame.draw();
