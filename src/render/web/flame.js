/* A flame graph that can be zoomed and searched, drawn into an SVG element. */
/* global data, functionAt, spellCost, svg */
/* exported Flame */
"use strict";

/* In pixels, as in picture/scene.h. */
const ROW_HEIGHT = 17;
const BASELINE = 12;
const TEXT_INSET = 3;
const CHARACTER_WIDTH = 7.25;
const LEAST_BOX_WIDTH = 1;
const LEAST_LABEL_CHARACTERS = 4;
const LEAST_CLASS_CHARACTERS = 5;

function cutEnd(text, room) {
    return text.length <= room ? text : `${[...text].slice(0, room - 1).join("")}…`;
}

/* Gives up scopes from the left, and then the end of the class. As in picture/wording.c. */
function fitLabel(fn, width) {
    const room = Math.floor((width - TEXT_INSET - 2) / CHARACTER_WIDTH);
    if (room < LEAST_LABEL_CHARACTERS)
        return "";
    if (fn.name.length <= room)
        return fn.name;
    const separator = fn.kind.name === "Java" ? "." : "::";
    const parts = fn.label.split(separator);
    let scope = "";
    while (parts.length > 1 && parts.join(separator).length > room)
        scope = parts.shift() + separator;
    const name = parts.join(separator);
    const spare = room - name.length;
    const showsClass = spare >= LEAST_CLASS_CHARACTERS && parts.length === 1;
    return (showsClass ? cutEnd(scope, spare) : "") + cutEnd(name, room);
}

/* Boxes come depth first, so the descendants of each are those from `index` to `end`. */
function readBoxes(numbers, metric) {
    const stride = 2 + data.metrics.length;
    const boxes = [];
    const path = [];
    for (let at = 0; at < numbers.length; at += stride) {
        const [depth, id, ...weights] = numbers.slice(at, at + stride);
        const parent = path[depth - 1];
        const start = parent ? parent.nextStart : 0;
        const weight = weights[metric];
        const index = boxes.length;
        path[depth] = { index, end: index + 1, fn: functionAt(id), depth, parent, weights, weight,
            start, nextStart: start };
        boxes.push(path[depth]);
        if (parent)
            parent.nextStart += weight;
    }
    for (const box of boxes.slice(1).reverse())
        box.parent.end = Math.max(box.parent.end, box.end);
    return boxes;
}

class Flame {
    /* `view` has `left`, `top`, `hangs`, `width()` and `onDraw(height)`. It may have `rows`,
     * the most to draw at rest, `onClick(box)`, and its own `describe(box)` and `fill(box)`. */
    constructor(element, view) {
        this.element = element;
        this.view = view;
        this.matches = null;
        this.marked = null;
        element.addEventListener("click", event => {
            const drawn = event.target.closest("[data-box]");
            if (!drawn)
                return;
            const box = this.boxes[drawn.dataset.box];
            if (view.onClick)
                view.onClick(box);
            this.zoom(box);
        });
    }

    listenForKeys(search) {
        document.addEventListener("keydown", event => {
            if (event.target === search)
                return;
            if (event.key === "Escape")
                this.zoom();
            if (event.key === "/") {
                event.preventDefault();
                search.focus();
            }
        });
    }

    load(flame, metric) {
        this.boxes = readBoxes(flame.boxes, metric);
        this.unit = data.metrics[metric].unit;
        this.isPruned = flame.omittedShare > 0 || flame.omitsDeep;
        this.focus = this.boxes[0];
    }

    get isZoomed() {
        return this.focus.index > 0;
    }

    zoom(box = this.boxes[0]) {
        this.focus = box;
        this.draw();
    }

    /* The weight of all stacks with a match, each counted once. */
    matchedWeight(metric) {
        let sum = 0;
        for (let index = 1; index < this.boxes.length;) {
            const box = this.boxes[index];
            const isMatch = this.matches(box.fn);
            sum += isMatch ? box.weights[metric] : 0;
            index = isMatch ? box.end : index + 1;
        }
        return sum;
    }

    describeMatches(metric) {
        if (!this.matches)
            return "";
        const cost = spellCost(this.matchedWeight(metric), this.boxes[0].weight, this.unit);
        return `Matches: ${this.isPruned ? "at least " : ""}${cost}`;
    }

    describe(box) {
        const cost = this.view.describe
            ? this.view.describe(box)
            : spellCost(box.weight, this.boxes[0].weight, this.unit);
        return `${box.fn.inFull}: ${cost}`;
    }

    /* The focus and its callers fill the width. */
    placeBoxes() {
        const width = this.view.width();
        const scale = width / (this.focus.weight || 1);
        const rows = (!this.isZoomed && !this.matches && this.view.rows) || Infinity;
        const places = [];
        for (let box = this.focus; box; box = box.parent)
            places.unshift({ box, x: 0, width });
        for (let index = this.focus.index + 1; index < this.focus.end;) {
            const box = this.boxes[index];
            const isVisible = box.weight * scale >= LEAST_BOX_WIDTH && box.depth < rows;
            const x = (box.start - this.focus.start) * scale;
            if (isVisible)
                places.push({ box, x, width: box.weight * scale });
            index = isVisible ? index + 1 : box.end;
        }
        return places;
    }

    drawBox({ box, x: offset, width }, y) {
        const x = this.view.left + offset;
        const fill = this.view.fill ? this.view.fill(box) : box.fn.fill;
        const drawn = svg("g", { "data-box": box.index },
            svg("title", {}, this.describe(box)),
            svg("rect", { x, y, width, height: ROW_HEIGHT - 1, fill }));
        const label = fitLabel(box.fn, width);
        if (label)
            drawn.append(svg("text", { x: x + TEXT_INSET, y: y + BASELINE }, label));
        drawn.classList.toggle("caller", box.depth < this.focus.depth);
        drawn.classList.toggle("focus", box === this.focus);
        drawn.classList.toggle("marked", box.fn === this.marked);
        drawn.classList.toggle("match", Boolean(this.matches && this.matches(box.fn)));
        return drawn;
    }

    draw() {
        const places = this.placeBoxes();
        const rows = places.reduce((most, place) => Math.max(most, place.box.depth + 1), 0);
        const fragment = document.createDocumentFragment();
        for (const place of places) {
            const row = this.view.hangs ? place.box.depth : rows - 1 - place.box.depth;
            fragment.append(this.drawBox(place, this.view.top + row * ROW_HEIGHT));
        }
        this.element.replaceChildren(fragment);
        this.view.onDraw(rows * ROW_HEIGHT);
    }
}
