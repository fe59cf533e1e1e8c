/* The page of a profile. A View says what the reader has chosen. Every control changes the view,
 * which is kept in the address, and then the parts that depend on what changed are drawn again. */
"use strict";

class Page {
    /** @param {Timeline | null} timeline */
    constructor(timeline) {
        this.timeline = timeline;
        this.view = readAddress();
        this.scope = everything;
        /** @type {Costs} */
        this.costs = costsOfScope({ ...everything, sources: [] }, data.metric);
        /** @type {Set<Fn> | null} */
        this.matches = null;

        this.threads = new ThreadChoice(scope => this.change({ thread: scope.key }),
            () => this.showLanes());
        this.metrics = /** @type {HTMLSelectElement} */ (byId("metric"));
        this.metrics.append(...data.metrics.map(metric => new Option(metric.name, metric.name)));
        this.metrics.addEventListener("change", () => this.change({ metric: this.metrics.value }));
        this.search = searchField(query => this.searchFor(query),
            () => this.flame.zoomToNextMatch());
        this.flame = new Flame({
            hangs: true,
            describeCost: weights => this.describeCost(weights),
            fill: stack => stack.fn.fill,
            onZoom: stack => this.change({ zoom: spellZoom(stack),
                function: stack.depth > 0 ? String(stack.fn.id) : this.view.function }),
        });
        this.table = new FunctionTable(sort => this.change({ sort }, false), fn => this.choose(fn));

        if (timeline) {
            new TimelineInput(timeline, (changes, isStep) => this.change(changes, isStep));
            this.linkTimes();
        }
        byId("range-clear").addEventListener("click", () => this.change({ range: "" }));
        byId("range").before(this.search);
        byId("legend").before(...this.flame.controls);
        byId("flame-omissions").before(this.flame.frame);
        /* The toolbar wraps, and what is scrolled into view must stay clear of it. */
        new ResizeObserver(() => document.documentElement.style.setProperty("--toolbar",
            `${byId("toolbar").offsetHeight}px`)).observe(byId("toolbar"));
        window.addEventListener("popstate", () => this.show(readAddress()));
        this.show(this.view, VIEW_KEYS);
    }

    /** The start of a startup or a frame in the tables at the top leads to its range. */
    linkTimes() {
        for (const row of document.querySelectorAll("tr[data-range]")) {
            const range = parseRange(row.getAttribute("data-range") || "");
            const cell = row.querySelector(".instant");
            if (!range || !cell)
                continue;
            const margin = (range.until - range.since) / 10;
            const shown = { since: Math.max(range.since - margin, 0), until: range.until + margin };
            cell.replaceChildren(button({ title: "Select on the timeline" }, cell.textContent || "",
                () => {
                    this.change({ range: spellRange(range), window: spellRange(shown), zoom: "" });
                    byId("timeline").scrollIntoView();
                }));
        }
    }

    /** @param {number[]} weights */
    describeCost(weights) {
        const { root, metric } = this.costs;
        return about(this.costs) +
            spellCost(weights[metric], root.weights[metric], data.metrics[metric].unit);
    }

    /** @param {Partial<View>} changes @param {boolean} isStep whether Back should undo just this */
    change(changes, isStep = true) {
        const view = { ...this.view, ...changes };
        writeAddress(view, isStep);
        this.show(view);
    }

    /**
     * The chosen function stays only if it matches.
     * @param {string} search
     */
    searchFor(search) {
        const matches = findMatches(search, [...functionsById.values()]);
        const stays = !matches || matches.has(functionAt(Number(this.view.function)));
        this.change({ search, function: stays ? this.view.function : "" }, this.view.search === "");
    }

    /** @param {Fn} fn */
    choose(fn) {
        this.change({ function: String(fn.id) });
        document.querySelectorAll("#details, #details h2")
            .forEach(part => part.scrollIntoView({ block: "nearest" }));
    }

    /** @param {View} view @param {(keyof View)[]} changed */
    show(view, changed = VIEW_KEYS.filter(key => view[key] !== this.view[key])) {
        this.view = view;
        const hasChanged = (/** @type {(keyof View)[]} */ ...keys) =>
            keys.some(key => changed.includes(key));
        const hasNewCosts = hasChanged("thread", "metric", "range");
        if (hasNewCosts)
            this.loadCosts();
        if (hasChanged("search")) {
            this.matches = findMatches(view.search, [...functionsById.values()]);
            if (this.search.value !== view.search)
                this.search.value = view.search;
        }
        const { costs, matches } = this;
        if (hasNewCosts || hasChanged("search", "zoom"))
            this.flame.show({ focus: parseZoom(view.zoom, costs.root, costs.metric),
                metric: costs.metric, matches, isPruned: costs.isPruned });
        if (hasNewCosts || hasChanged("search", "sort"))
            this.table.show(costs, matches, view.sort);
        if (hasNewCosts || hasChanged("search", "function"))
            this.showFunction();
        if (hasChanged("thread"))
            this.showLanes();
        if (this.timeline && hasChanged("window"))
            this.timeline.showWindow(parseRange(view.window));
        if (this.timeline)
            this.timeline.emphasize({ metric: costs.metric, matches,
                marked: functionsById.get(Number(view.function)) || null });
    }

    showLanes() {
        if (this.timeline)
            this.timeline.showThreads(this.threads.filteredThreads());
    }

    /** @param {TimeRange | null} range */
    showRange(range) {
        byId("range").hidden = !range;
        byId("time-fit").toggleAttribute("disabled", !range);
        if (this.timeline)
            this.timeline.showRange(range);
        if (this.timeline && range)
            byId("range-text").textContent = describeRange(range, this.timeline.source.unit);
    }

    /**
     * A timeline that has every step also knows what the tables had no room for.
     * @param {TimeRange | null} range
     * @param {number} metric
     */
    findCosts(range, metric) {
        const { timeline, scope } = this;
        if (timeline && range)
            return costsOfRange(timeline.stepsIn(scope), range, metric);
        const costs = costsOfScope(scope, metric);
        return timeline && costs.isCoarse && timeline.source.resolution === 0
            ? costsOfRange(timeline.stepsIn(scope), timeline.extent, metric) : costs;
    }

    loadCosts() {
        const named = data.metrics.findIndex(({ name }) => name === this.view.metric);
        const metric = named < 0 ? data.metric : named;
        this.scope = scopeAt(this.view.thread);
        const range = this.timeline && parseRange(this.view.range);
        this.costs = this.findCosts(range, metric);
        this.showRange(range);
        this.metrics.selectedIndex = metric;
        this.threads.show(this.scope, metric);
        const kinds = new Set(this.costs.rows.map(row => row.fn.kind));
        byId("legend").replaceChildren(legendOf(data.kinds.filter(kind => kinds.has(kind))));
        byId("flame-omissions").textContent =
            `Each box hangs from its caller. Click one to zoom. ${this.costs.remarks.flame}`;
    }

    /** Shows the chosen function if these costs can have it, and else the table's first. */
    showFunction() {
        const { rows, remarks } = this.costs;
        const chosen = functionsById.get(Number(this.view.function));
        const isHere = remarks.rows !== "" || rows.some(row => row.fn === chosen);
        const [first = null] = this.table.rows.map(row => row.fn);
        const fn = chosen && isHere ? chosen : first;
        this.flame.mark(fn);
        this.table.mark(fn);
        showDetails(this.costs, fn, next => this.choose(next));
    }
}

async function openTimeline() {
    const { timeline } = pageData;
    if (timeline === null)
        byId("problem").textContent = "Left out: the timeline, which is too large. " +
            "Make a page of one --process or --thread.";
    byId("timeline").hidden = !timeline;
    return timeline ? new Timeline(timeline, await readSteps(timeline), await readTracks(timeline))
        : null;
}

async function openPage() {
    titleReportCells();
    await unpackFlames();
    new Page(await openTimeline());
    document.querySelectorAll("main").forEach(main => main.removeAttribute("aria-busy"));
}

if ("DecompressionStream" in window)
    openPage();
else
    byId("problem").textContent = "This browser is too old to unpack the page's numbers.";
