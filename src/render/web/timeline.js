/* The page's timeline: a ruler and lanes that show one window of time, and a selected range.
 * Only the lanes in view are painted. timeline_input.js moves the window and selects. */
"use strict";

/* The narrowest window, in units of time. */
const LEAST_WINDOW = 10;
/* A lane with more rows starts folded, so that it does not push the others out of view. */
const MOST_OPEN_ROWS = 8;
const MOST_FIRST_ROWS = 20;

/** @typedef {ThreadLane | StateLane | TrackLane} Lane */

class Timeline {
    /** @param {TimelineData} source @param {Map<number, Steps>} steps @param {Track[]} tracks */
    constructor(source, steps, tracks) {
        this.source = source;
        this.steps = steps;
        this.tracks = tracks;
        this.extent = this.findExtent();
        this.window = this.extent;
        /** @type {TimeRange | null} */
        this.range = null;
        /** @type {Pick<Look, "metric" | "matches" | "marked">} */
        this.emphasis = { metric: 0, matches: null, marked: null };
        /** @type {Map<Element, Lane>} by canvas */
        this.lanes = new Map();
        /** @type {Set<Element>} the canvases in view */
        this.visible = new Set();
        this.isPaintDue = false;

        this.frame = byId("lanes-frame");
        this.axis = /** @type {HTMLCanvasElement} */ (byId("axis"));
        this.observer = new IntersectionObserver(entries => this.noteVisible(entries),
            { root: this.frame, rootMargin: "100px" });
        new ResizeObserver(() => this.paintSoon()).observe(this.frame);
        matchMedia("(prefers-color-scheme: dark)").addEventListener("change",
            () => this.paintSoon());
        byId("timeline-legend").append(legendOf(source.legend));
        byId("timeline-omissions").textContent = this.describeOmissions();
    }

    /** The time that has steps or bars, which may be only a part of the recording. */
    findExtent() {
        let [since, until] = [Infinity, 0];
        for (const { starts, ends } of this.steps.values())
            [since, until] = [Math.min(since, starts[0]), Math.max(until, ends[ends.length - 1])];
        for (const { bars } of this.tracks)
            for (const bar of bars)
                [since, until] = [Math.min(since, bar.since), Math.max(until, bar.until)];
        since = Math.min(since, until);
        /* The last sample or call may lie at the very end, and ranges are half-open. */
        return { since, until: Math.max(until + 1, since + LEAST_WINDOW) };
    }

    describeOmissions() {
        const { resolution, unit, sampleLength } = this.source;
        const what = sampleLength === undefined ? "calls shorter than" : "samples closer than";
        const isDeep = [...this.steps.values()].some(steps => steps.greatestDepth > DEEPEST_BOX);
        return [
            resolution > 0 ? `Left out: ${what} ${spellAmount(resolution, unit)}, but for a ` +
                "sample of them, which is drawn pale." : "",
            this.source.omissions,
            isDeep ? `Left out: frames beyond a depth of ${DEEPEST_BOX}.` : "",
        ].join(" ");
    }

    /**
     * A page of one thread lists it only as all threads.
     * @param {ThreadData} thread
     */
    stepsOf(thread) {
        return thread === allThreads ? [...this.steps.values()][0] : this.steps.get(thread.id);
    }

    /** @param {Scope} scope */
    stepsIn(scope) {
        return scope === everything ? [...this.steps.values()]
            : scope.threads.flatMap(thread => this.stepsOf(thread) || []);
    }

    /**
     * The recording's tracks come first, and then for each process its tracks and its threads.
     * @param {ThreadData[]} threads
     */
    makeLanes(threads) {
        /** @type {Lane[]} */
        const lanes = this.tracks.filter(({ owner }) => owner === "recording")
            .map(track => new TrackLane(track));
        const states = new Map(this.tracks.filter(({ owner }) => owner === "thread")
            .map(track => [track.thread, track]));
        threads.forEach((thread, index) => {
            const process = processName(thread);
            if (index === 0 || process !== processName(threads[index - 1]))
                lanes.push(...this.tracks
                    .filter(track => track.owner === "process" && processName(track) === process)
                    .map(track => new TrackLane(track)));
            const steps = this.stepsOf(thread);
            const title = threadName(thread) + (process ? ` in ${process}` : "");
            const strip = thread === allThreads ? [...states.values()][0] : states.get(thread.id);
            if (steps) {
                const lane = new ThreadLane(title, steps, strip);
                /* Samples of events have no length, so their boxes have no room for names. */
                const leads = index === 0 && this.source.sampleLength !== 0;
                lane.isOpen = threads.length === 1 ||
                    lane.rows <= (leads ? MOST_FIRST_ROWS : MOST_OPEN_ROWS);
                lanes.push(lane);
            } else if (strip) {
                const running = `: ran for ${spellAmount(thread.running || 0, "ns")}`;
                lanes.push(new StateLane(title + running, strip));
            }
        });
        return lanes;
    }

    /** @param {Lane} lane */
    laneElement(lane) {
        const canvas = html("canvas", { width: 0, height: 0 });
        const title = !lane.canFold ? html("div", { class: "lane-title" }, lane.title)
            : button({ class: "lane-title", tabindex: -1 }, lane.title, () => {
                lane.isOpen = !lane.isOpen;
                fit();
                this.paintSoon();
            });
        function fit() {
            canvas.style.height = `${lane.height}px`;
            if (lane.canFold)
                title.setAttribute("aria-expanded", String(lane.isOpen));
        }
        fit();
        this.lanes.set(canvas, lane);
        this.observer.observe(canvas);
        return html("div", { class: "lane" }, title, canvas);
    }

    /** @param {ThreadData[]} threads */
    showThreads(threads) {
        this.observer.disconnect();
        this.lanes.clear();
        this.visible.clear();
        byId("lanes").replaceChildren(...this.makeLanes(threads).map(one => this.laneElement(one)));
        this.frame.scrollTop = 0;
    }

    /**
     * A canvas out of view gives its memory back.
     * @param {IntersectionObserverEntry[]} entries
     */
    noteVisible(entries) {
        for (const { target, isIntersecting } of entries) {
            this.visible[isIntersecting ? "add" : "delete"](target);
            if (!isIntersecting)
                target.setAttribute("width", "0");
        }
        this.paintSoon();
    }

    /**
     * Keeps the window's length if it can, and the window inside the extent.
     * @param {TimeRange | null} wanted
     */
    showWindow(wanted) {
        const { extent } = this;
        const { since, until } = wanted || extent;
        const length = clamp(until - since, LEAST_WINDOW, extent.until - extent.since);
        const start = clamp((since + until - length) / 2, extent.since, extent.until - length);
        this.window = { since: start, until: start + length };
        this.paintSoon();
    }

    get isZoomed() {
        return this.window.until - this.window.since < this.extent.until - this.extent.since;
    }

    /** @param {TimeRange | null} range */
    showRange(range) {
        this.range = range;
        const { since, until } = this.window;
        const percent = (/** @type {number} */ time) =>
            clamp(100 * (time - since) / (until - since), 0, 100);
        const { style } = byId("selection");
        byId("selection").hidden = !range || range.until < since || range.since > until;
        if (range)
            Object.assign(style,
                { left: `${percent(range.since)}%`, right: `${100 - percent(range.until)}%` });
    }

    /** @param {Partial<Timeline["emphasis"]>} changes */
    emphasize(changes) {
        Object.assign(this.emphasis, changes);
        this.paintSoon();
    }

    paintSoon() {
        if (!this.isPaintDue)
            requestAnimationFrame(() => this.paint());
        this.isPaintDue = true;
    }

    paint() {
        this.isPaintDue = false;
        const style = getComputedStyle(this.frame);
        const colours = /** @type {Look["colours"]} */ (Object.fromEntries(
            ["ink", "faint", "link", "match", "box-ink"]
                .map(name => [name, style.getPropertyValue(`--${name}`)])));
        const look = { ...this.emphasis, colours, window: this.window, unit: this.source.unit,
            width: this.axis.clientWidth };
        paintAxis(new Painter(this.axis, AXIS_HEIGHT, look));
        for (const canvas of this.visible) {
            const lane = this.lanes.get(canvas);
            if (lane && canvas instanceof HTMLCanvasElement)
                lane.paint(new Painter(canvas, lane.height, look));
        }
        this.showRange(this.range);
    }
}
