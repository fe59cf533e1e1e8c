/* The page's table of functions, which can be sorted and is narrowed by the search. */
"use strict";

const ROWS_AT_A_TIME = 100;
const DEFAULT_SORT = "-self";

class FunctionTable {
    /** @param {(sort: string) => void} onSort @param {(fn: Fn) => void} onChoice */
    constructor(onSort, onChoice) {
        this.onSort = onSort;
        this.onChoice = onChoice;
        this.table = byId("functions");
        /** @type {Column[]} */
        this.columns = [];
        /**
         * Those that match the search, in order.
         * @type {Row[]}
         */
        this.rows = [];
        this.sort = DEFAULT_SORT;
        this.remark = "";
        this.rowLimit = ROWS_AT_A_TIME;
        /** @type {Fn | null} */
        this.chosen = null;
        byId("more").addEventListener("click", () => {
            const firstNew = this.rowLimit;
            this.rowLimit *= 4;
            this.draw();
            /** @type {HTMLElement} */ (this.table.querySelectorAll("td button")[firstNew]).focus();
        });
    }

    /** @param {Costs} costs @param {Set<Fn> | null} matches @param {string} sort as in a View */
    show(costs, matches, sort) {
        this.columns = [costColumn(costs, "self", "Self"), costColumn(costs, "total", "Total"),
            ...plainColumns(costs, costs.rows)];
        const sorted = this.columns.find(column => column.key === sort.replace(/^-/, ""));
        this.sort = sorted ? sort : DEFAULT_SORT;
        this.rows = sortRows(costs.rows.filter(row => !matches || matches.has(row.fn)),
            (sorted || this.columns[0]).valueOf, this.sort.startsWith("-"));
        const isElsewhere = matches !== null && matches.size > 0 && this.rows.length === 0;
        this.remark = (isElsewhere ? "The matches lie in other threads, times or metrics. " : "") +
            costs.remarks.rows;
        this.rowLimit = ROWS_AT_A_TIME;
        this.draw();
        byId("table-frame").scrollTop = 0;
    }

    /** @param {Column} column */
    sortingHeader(column) {
        const id = `sort-${column.key}`;
        const [ascending, descending] = [column.key, `-${column.key}`];
        const isText = column === NAME_COLUMN || column === MODULE_COLUMN;
        const [first, second] = isText ? [ascending, descending] : [descending, ascending];
        const cell = headerCell(column, button({ id }, column.title, () => {
            this.onSort(this.sort === first ? second : first);
            byId(id).focus();
        }));
        if (this.sort === ascending || this.sort === descending)
            cell.setAttribute("aria-sort", this.sort === ascending ? "ascending" : "descending");
        return cell;
    }

    draw() {
        const shown = this.rows.slice(0, this.rowLimit);
        const headers = this.columns.map(column => this.sortingHeader(column));
        this.table.replaceChildren(html("thead", {}, html("tr", {}, ...headers)),
            tableBody(this.columns, shown, this.onChoice));
        byId("more").hidden = shown.length === this.rows.length;
        byId("table-omissions").textContent =
            `Showing ${spellNumber(shown.length)} of ${spellNumber(this.rows.length)}. ` +
            this.remark;
        this.mark(this.chosen);
    }

    /** @param {Fn | null} fn */
    mark(fn) {
        this.chosen = fn;
        this.table.querySelectorAll("tbody tr").forEach((row, index) =>
            row.classList.toggle("chosen", this.rows[index].fn === fn));
    }
}
