/* A flame graph that can be zoomed and searched, by mouse or keyboard, with its controls.
 * Its owner places `frame` and `controls`, and says what to draw with show(). */
"use strict";

/* In pixels, as in picture/scene.h. */
const ROW_HEIGHT = 17;
const BASELINE = 12;
const LEAST_BOX_WIDTH = 1;
/* A match that is narrower is pointed out by a pin. */
const PIN_WIDTH = 5;

/**
 * @typedef {object} FlameOptions
 * @property {boolean} hangs whether the root is at the top
 * @property {(weights: number[]) => string} describeCost
 * @property {(stack: Stack) => string} fill
 * @property {(stack: Stack) => void} onZoom must lead to a call of show()
 *
 * @typedef {object} FlameView
 * @property {Stack} focus the stack that fills the width
 * @property {number} metric
 * @property {Set<Fn> | null} matches
 * @property {boolean} isPruned
 *
 * @typedef {{stack: Stack, x: number, width: number}} Box
 */

class Flame {
    /** @param {FlameOptions} options */
    constructor(options) {
        this.options = options;
        /** @type {FlameView} */
        this.view = { focus: new Stack(), metric: 0, matches: null, isPruned: false };
        /** The box that the arrow keys move from. */
        this.cursor = this.view.focus;
        /** @type {Fn | null} */
        this.marked = null;
        /** @type {Box[]} */
        this.boxes = [];
        /**
         * The outermost matches, the heaviest first.
         * @type {Stack[]}
         */
        this.found = [];
        this.width = 0;
        this.rows = 0;

        this.picture = svg("svg", { class: "flame", width: "100%" });
        this.frame = html("div", { id: "flame-frame", tabindex: 0, role: "application",
            "aria-label": "Flame graph. Arrow keys move, Enter zooms, Escape resets." },
        this.picture);
        this.reset = button({ id: "reset" }, "Reset zoom", () => this.zoomOut());
        this.next = button({ id: "next" }, "Next match", () => this.zoomToNextMatch());
        this.status = html("span", { id: "status", class: "faint", role: "status" });
        this.controls = [this.reset, this.next, this.status];
        this.listen();
    }

    listen() {
        this.picture.addEventListener("click", event => {
            const drawn = targetOf(event, "[data-box]");
            if (drawn)
                this.options.onZoom(this.boxes[Number(drawn.getAttribute("data-box"))].stack);
        });
        const [toCallee, toCaller] =
            this.options.hangs ? ["ArrowDown", "ArrowUp"] : ["ArrowUp", "ArrowDown"];
        bindKeys(this.frame, {
            [toCaller]: () => this.moveCursor(this.cursor.caller),
            [toCallee]: () => this.moveCursor(this.widestCallee()),
            ArrowLeft: () => this.moveCursor(this.besideCursor(-1)),
            ArrowRight: () => this.moveCursor(this.besideCursor(1)),
            Enter: () => this.options.onZoom(this.cursor),
        });
        bindKeys(document, { Escape: () => this.zoomOut() });
        /* Drawing changes the frame's height, which must not happen while sizes are observed. */
        new ResizeObserver(() => requestAnimationFrame(() => {
            if (this.frame.clientWidth !== this.width)
                this.draw();
        })).observe(this.frame);
    }

    zoomOut() {
        if (document.activeElement === this.reset)
            this.frame.focus();
        if (this.view.focus.depth > 0)
            this.options.onZoom(this.view.focus.path()[0]);
    }

    zoomToNextMatch() {
        const next = (this.found.indexOf(this.view.focus) + 1) % this.found.length;
        if (this.found.length > 0)
            this.options.onZoom(this.found[next]);
    }

    widestCallee() {
        const callees = this.boxes.filter(box => box.stack.caller === this.cursor);
        return callees.sort((a, b) => b.width - a.width).map(box => box.stack)[0];
    }

    /** @param {-1 | 1} direction */
    besideCursor(direction) {
        const row = this.boxes.map(box => box.stack)
            .filter(stack => stack.depth === this.cursor.depth);
        return row[row.indexOf(this.cursor) + direction];
    }

    /** @param {Stack | null | undefined} stack */
    moveCursor(stack) {
        this.cursor = stack || this.cursor;
        this.mark(this.marked);
        this.status.textContent = this.describe(this.cursor);
        this.reveal(this.cursor.depth);
    }

    /**
     * Outlines the boxes of one function, and the cursor.
     * @param {Fn | null} fn
     */
    mark(fn) {
        this.marked = fn;
        [...this.picture.children].forEach((drawn, index) => {
            drawn.classList.toggle("marked", this.boxes[index].stack.fn === fn);
            drawn.classList.toggle("cursor", this.boxes[index].stack === this.cursor);
        });
    }

    /** @param {number} depth */
    topOf(depth) {
        return (this.options.hangs ? depth : this.rows - 1 - depth) * ROW_HEIGHT;
    }

    /**
     * Scrolls the frame no more than it takes to show a row.
     * @param {number} depth
     */
    reveal(depth) {
        const top = this.topOf(depth);
        this.frame.scrollTop = clamp(this.frame.scrollTop,
            top + 2 * ROW_HEIGHT - this.frame.clientHeight, top - ROW_HEIGHT);
    }

    /** @param {Stack} stack */
    describe(stack) {
        return `${stack.fn.inFull}: ${this.options.describeCost(stack.weights)}`;
    }

    /** @param {Stack} stack */
    isMatch(stack) {
        return this.view.matches !== null && this.view.matches.has(stack.fn);
    }

    /**
     * The outermost matches, so that each stack counts once.
     * @param {Stack} start
     */
    findFrom(start) {
        const { metric, matches } = this.view;
        /** @type {Stack[]} */
        const found = [];
        start.walk(stack => {
            if (this.isMatch(stack) && stack.weights[metric] > 0)
                found.push(stack);
            return matches !== null && !this.isMatch(stack);
        });
        return found.sort((a, b) => b.weights[metric] - a.weights[metric]);
    }

    /** @param {FlameView} view */
    show(view) {
        this.view = view;
        this.cursor = view.focus;
        this.found = this.findFrom(view.focus.path()[0]);
        this.draw();
    }

    /** The focus and its callers fill the width. A match that is too thin stays, as a pin. */
    placeBoxes() {
        const { focus, metric } = this.view;
        const scale = this.width / (focus.weights[metric] || 1);
        const boxes = focus.path().slice(0, -1).map(stack => ({ stack, x: 0, width: this.width }));
        const pending = [{ stack: focus, x: 0, width: this.width }];
        const pinned = new Set();
        for (let box; (box = pending.pop());) {
            if (box.width < LEAST_BOX_WIDTH) {
                const place = Math.floor(box.x / PIN_WIDTH);
                const [match] = pinned.has(place) ? [] : this.findFrom(box.stack);
                if (match) {
                    pinned.add(place);
                    boxes.push({ ...box, stack: match });
                }
                continue;
            }
            boxes.push(box);
            let { x } = box;
            const callees = box.stack.calleesByName().map(stack => {
                const callee = { stack, x, width: stack.weights[metric] * scale };
                x += callee.width;
                return callee;
            });
            callees.reverse().forEach(callee => pending.push(callee));
        }
        return boxes;
    }

    /** @param {Box} box */
    isPin(box) {
        return box.width < PIN_WIDTH && this.isMatch(box.stack);
    }

    /** @param {Box} box @param {number} index */
    drawBox(box, index) {
        const { stack } = box;
        const width = this.isPin(box) ? PIN_WIDTH : box.width;
        const x = Math.min(box.x, this.width - width);
        const y = this.topOf(stack.depth);
        const drawn = svg("g", { "data-box": index }, svg("title", {}, this.describe(stack)),
            svg("rect", { x, y, width, height: ROW_HEIGHT - 1, fill: this.options.fill(stack) }));
        const label = fitLabel(stack.fn, width);
        if (label)
            drawn.append(svg("text", { x: x + TEXT_INSET, y: y + BASELINE }, label));
        drawn.classList.toggle("caller", stack.depth < this.view.focus.depth);
        drawn.classList.toggle("focus", stack === this.view.focus);
        drawn.classList.toggle("match", this.isMatch(stack));
        drawn.classList.toggle("pin", this.isPin(box));
        return drawn;
    }

    describeMatches() {
        if (!this.view.matches)
            return "";
        if (this.view.matches.size === 0)
            return "No function matches.";
        const weights = data.metrics.map((_, metric) =>
            sumOf(this.found.map(stack => stack.weights[metric])));
        const cost = this.options.describeCost(weights);
        const pins = this.boxes.filter(box => this.isPin(box)).length;
        return `Matches: ${this.view.isPruned ? "at least " : ""}${cost}` +
            (pins > 0 ? `; ${spellAmount(pins, "pins")} for those too thin to see` : "");
    }

    /** Shows the widest match, or else the focus with as many of its callees as fit. */
    scrollToInterest() {
        const { focus } = this.view;
        const [widest] = this.boxes
            .filter(box => this.isMatch(box.stack) && box.stack.depth >= focus.depth)
            .sort((a, b) => b.width - a.width);
        this.reveal(this.rows);
        this.reveal(Math.max(focus.depth - 2, 0));
        if (widest)
            this.reveal(widest.stack.depth);
    }

    draw() {
        this.width = this.frame.clientWidth;
        const boxes = this.placeBoxes();
        /* Pins come last, so that no neighbour covers them. */
        this.boxes = [...boxes.filter(box => !this.isPin(box)),
            ...boxes.filter(box => this.isPin(box))];
        this.rows = boxes.reduce((most, box) => Math.max(most, box.stack.depth + 1), 0);
        const fragment = document.createDocumentFragment();
        this.boxes.forEach((box, index) => fragment.append(this.drawBox(box, index)));
        this.picture.replaceChildren(fragment);
        this.picture.setAttribute("height", String(this.rows * ROW_HEIGHT));
        this.mark(this.marked);
        this.reset.disabled = this.view.focus.depth === 0;
        this.next.hidden = this.found.length === 0;
        this.status.textContent = this.describeMatches();
        this.scrollToInterest();
    }
}

/** @param {Kind[]} swatches */
function legendOf(swatches) {
    return html("span", { class: "legend" }, ...swatches.map(({ name, colour }) =>
        html("span", { style: `background: ${cssColour(colour)}` }, name)));
}
