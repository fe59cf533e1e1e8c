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

        if (timeline)
            new TimelineInput(timeline, (changes, isStep) => this.change(changes, isStep));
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

    /**
     * The costs of the selected range, if there is one.
     * @param {number} metric
     */
    loadRange(metric) {
        const { timeline } = this;
        const range = timeline && parseRange(this.view.range);
        byId("range").hidden = !range;
        byId("time-fit").toggleAttribute("disabled", !range);
        if (timeline)
            timeline.showRange(range);
        if (!timeline || !range)
            return null;
        byId("range-text").textContent = describeRange(range, timeline.source.unit);
        return costsOfRange(timeline.stepsIn(this.scope), range, metric);
    }

    loadCosts() {
        const named = data.metrics.findIndex(({ name }) => name === this.view.metric);
        const metric = named < 0 ? data.metric : named;
        this.scope = scopeAt(this.view.thread);
        this.costs = this.loadRange(metric) || costsOfScope(this.scope, metric);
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

/** The rest of the page works without it. */
async function openTimeline() {
    const { timeline } = pageData;
    const canUnpack = "DecompressionStream" in window;
    if (timeline && canUnpack) {
        byId("timeline").hidden = false;
        return new Timeline(timeline, await readSteps(timeline), await readTracks(timeline));
    }
    byId("no-timeline").hidden = timeline === undefined;
    byId("no-timeline").textContent = canUnpack
        ? "Left out: the timeline, which is too large. Make a page of one --process or --thread."
        : "This browser is too old to unpack the timeline.";
    return null;
}

openTimeline().then(timeline => {
    new Page(timeline);
    document.querySelectorAll("main").forEach(main => main.removeAttribute("aria-busy"));
});
