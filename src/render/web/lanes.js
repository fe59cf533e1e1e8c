/* The lanes of the timeline. Each paints one canvas, and says what lies at a point of it.
 * Painting takes one pass over the steps in view, and no more boxes than there are pixels. */
"use strict";

/* In pixels. */
const LANE_ROW = 16;
const STRIP_HEIGHT = 10;
const FINEST_BOX = 2;
const LEAST_SEPARATE_BOX = 4;

/* A folded lane shows its calls in miniature, and no higher than this. */
const FOLDED_HEIGHT = 36;
const FOLDED_ROW = 3;
const SAMPLED_OPACITY = 0.55;

/**
 * @typedef {object} Look What all lanes are painted with.
 * @property {TimeRange} window
 * @property {number} width in pixels
 * @property {string} unit of time
 * @property {number} metric
 * @property {Set<Fn> | null} matches
 * @property {Fn | null} marked
 * @property {Record<"ink" | "faint" | "link" | "match" | "box-ink", string>} colours
 *
 * @typedef {{text: string, range: TimeRange, fn?: Fn}} Hit
 */

/** Draws on a canvas in times and pixels. */
class Painter {
    /** @param {HTMLCanvasElement} canvas @param {number} height @param {Look} look */
    constructor(canvas, height, look) {
        const ratio = Math.min(window.devicePixelRatio, 2);
        canvas.width = look.width * ratio;
        canvas.height = height * ratio;
        this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
        this.context.scale(ratio, ratio);
        this.context.font = LABEL_FONT;
        this.look = look;
        this.scale = look.width / (look.window.until - look.window.since);
    }

    /**
     * A time outside the window comes just outside the canvas.
     * @param {number} time
     */
    x(time) {
        return clamp((time - this.look.window.since) * this.scale, -1, this.look.width + 1);
    }

    /**
     * @param {number} left
     * @param {number} right
     * @param {number} top
     * @param {number} height
     * @param {string} fill
     * @returns {number} its width
     */
    box(left, right, top, height, fill) {
        const width = Math.max(Math.round(right) - Math.round(left), FINEST_BOX);
        this.context.fillStyle = fill;
        const lessGap = (/** @type {number} */ size) => size - Number(size >= LEAST_SEPARATE_BOX);
        this.context.fillRect(Math.round(left), top, lessGap(width), lessGap(height));
        return width;
    }

    /** @param {string} text @param {number} left @param {number} top */
    label(text, left, top, ink = this.look.colours["box-ink"]) {
        this.context.fillStyle = ink;
        this.context.fillText(text, left + TEXT_INSET, top + BASELINE);
    }

    /**
     * Each column of pixels has the colour of the bar at its middle. If every bar had a pixel, the
     * short wait for a CPU that follows each sleep would hide the running.
     * @param {Bar[]} bars
     */
    strip(bars) {
        for (const { since, until, fill } of bars) {
            const [left, right] = [Math.round(this.x(since)), Math.round(this.x(until))];
            if (right > left) {
                this.context.fillStyle = fill;
                this.context.fillRect(left, 0, right - left, STRIP_HEIGHT - 1);
            }
        }
    }

    /** @param {Bar[]} bars by start */
    bars(bars) {
        /** @type {number[]} where each row's latest bar ended */
        const painted = [];
        for (const { since, until, row, fill, label } of bars) {
            if (since > this.look.window.until)
                break;
            /* A short bar keeps its pixels: the next one starts after them. */
            const [left, right] = [Math.max(this.x(since), painted[row] || -1), this.x(until)];
            if (right < Math.max(left, 0))
                continue;
            const width = this.box(left, right, row * LANE_ROW, LANE_ROW, fill);
            painted[row] = Math.round(left) + width - 0.5;
            const room = Math.floor((width - 2 * TEXT_INSET) / COLUMN_WIDTH);
            if (room >= LEAST_LABEL_COLUMNS)
                this.label(cutEnd(label, room), left, row * LANE_ROW);
        }
    }
}

/**
 * @param {Bar[]} bars
 * @param {number} time
 * @param {number} slack how far it may be from a bar
 * @returns {Hit | null}
 */
function hitBar(bars, time, slack) {
    const within = (/** @type {number} */ reach) =>
        bars.find(({ since, until }) => since - reach <= time && time < until + reach);
    const bar = within(0) || within(slack);
    return bar ? { text: bar.label, range: bar } : null;
}

/** A lane of intervals, such as frames or losses. */
class TrackLane {
    /** @param {Track} track */
    constructor(track) {
        this.track = track;
        this.title = track.title + (track.owner === "process" ? ` of ${processName(track)}` : "");
        /* The rarest colour is painted last, so that a janky frame shows at any zoom. */
        this.layers = [...new Set(track.bars.map(bar => bar.fill))]
            .map(fill => track.bars.filter(bar => bar.fill === fill))
            .sort((a, b) => b.length - a.length);
        this.canFold = false;
        this.isOpen = true;
    }

    get height() {
        return this.track.rows * LANE_ROW;
    }

    /** @param {Painter} painter */
    paint(painter) {
        this.layers.forEach(bars => painter.bars(bars));
    }

    /** @param {number} time @param {number} y @param {number} slack */
    hit(time, y, slack) {
        const row = Math.floor(y / LANE_ROW);
        return hitBar(this.track.bars.filter(bar => bar.row === row), time, slack);
    }
}

/** The lane of a thread that has states, and no calls. */
class StateLane {
    /** @param {string} title @param {Track} states */
    constructor(title, states) {
        this.title = title;
        this.states = states;
        this.height = STRIP_HEIGHT;
        this.canFold = false;
        this.isOpen = true;
    }

    /** @param {Painter} painter */
    paint(painter) {
        painter.strip(this.states.bars);
    }

    /** @param {number} time @param {number} _y @param {number} slack */
    hit(time, _y, slack) {
        return hitBar(this.states.bars, time, slack);
    }
}

/** A strip with a thread's states, or else with when it has cost; and under that its calls. */
class ThreadLane {
    /** @param {string} title @param {Steps} steps @param {Track | undefined} states */
    constructor(title, steps, states) {
        this.title = title;
        this.steps = steps;
        this.states = states;
        this.rows = Math.min(steps.greatestDepth, DEEPEST_BOX);
        this.canFold = true;
        this.isOpen = false;
    }

    get shownRows() {
        return this.isOpen ? this.rows : Math.min(this.rows, FOLDED_HEIGHT);
    }

    get rowHeight() {
        return this.isOpen ? LANE_ROW
            : Math.min(FOLDED_ROW, Math.floor(FOLDED_HEIGHT / this.shownRows));
    }

    get height() {
        return STRIP_HEIGHT + this.shownRows * this.rowHeight;
    }

    /** @param {Painter} painter */
    paint(painter) {
        this.paintCalls(painter);
        if (this.states)
            painter.strip(this.states.bars);
        else
            this.paintCost(painter);
    }

    /** @param {Painter} painter */
    paintCost(painter) {
        const { steps } = this;
        const { window: { since, until }, metric, colours } = painter.look;
        let [left, right] = [-Infinity, -Infinity];
        const flush = () => right >= 0 && painter.box(left, right, 0, STRIP_HEIGHT, colours.link);
        for (let step = steps.find(since); steps.starts[step] < until; step++) {
            if (steps.weight(step, metric) === 0)
                continue;
            const x = painter.x(steps.starts[step]);
            if (x > right + FINEST_BOX) {
                flush();
                left = x;
            }
            right = painter.x(steps.ends[step]);
        }
        flush();
    }

    /**
     * @param {Painter} painter
     * @param {{node: CallNode, left: number, isSampled: boolean}} call
     * @param {number} right
     */
    paintCall(painter, { node: { fn, depth }, left, isSampled }, right) {
        const { context, look: { matches, marked, colours } } = painter;
        const top = STRIP_HEIGHT + (depth - 1) * this.rowHeight;
        const isWide = right - left >= LEAST_SEPARATE_BOX;
        if (right < 0)
            return;
        context.globalAlpha = isSampled && isWide ? SAMPLED_OPACITY : 1;
        const width = painter.box(left, right, top, this.rowHeight,
            matches && matches.has(fn) ? colours.match : fn.fill);
        context.globalAlpha = 1;
        if (!isWide || !this.isOpen)
            return;
        painter.label(fitLabel(fn, width), left, top);
        if (fn === marked) {
            context.strokeStyle = colours.ink;
            context.strokeRect(Math.round(left) + 0.5, top + 0.5, width - 2, LANE_ROW - 2);
        }
    }

    /** @param {Painter} painter */
    paintCalls(painter) {
        const { steps } = this;
        const { since, until } = painter.look.window;
        /** @type {{node: CallNode, left: number, isSampled: boolean}[]} by depth, less 1 */
        const running = [];
        let [kept, right, paintedUntil] = [0, 0, -Infinity];
        const endCalls = () =>
            running.splice(kept).forEach(call => this.paintCall(painter, call, right));
        for (let step = steps.find(since); steps.starts[step] < until; step++) {
            kept = Math.min(kept, steps.kept[step]);
            const end = painter.x(steps.ends[step]);
            if (end >= paintedUntil) {
                endCalls();
                const [left, steady] = [painter.x(steps.starts[step]), steps.steadyDepth(step)];
                const outer = running.length;
                let node = ancestorAt(steps.node(step), this.shownRows);
                for (; node.depth > outer; node = node.parent)
                    running[node.depth - 1] = { node, left, isSampled: node.depth > steady };
                kept = Infinity;
                paintedUntil = end + FINEST_BOX;
            }
            right = end;
        }
        kept = 0;
        endCalls();
    }

    /** @param {number} time @param {number} y @param {number} slack @returns {Hit | null} */
    hit(time, y, slack) {
        const { steps } = this;
        if (y < STRIP_HEIGHT)
            return this.states ? hitBar(this.states.bars, time, slack) : null;
        const depth = 1 + Math.floor((y - STRIP_HEIGHT) / this.rowHeight);
        const step = [steps.find(time), steps.find(time + slack)].find(near =>
            steps.starts[near] - slack <= time && time < steps.ends[near] + slack &&
            steps.node(near).depth >= depth);
        if (step === undefined)
            return null;
        const { fn } = ancestorAt(steps.node(step), depth);
        const doubt = depth > steps.steadyDepth(step) ? ", one of the short calls merged here" : "";
        return { text: fn.inFull + doubt, range: steps.callAround(step, depth), fn };
    }
}
