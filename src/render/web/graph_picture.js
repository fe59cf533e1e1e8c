/* The script of an SVG call graph: it lets Graphviz's drawing be zoomed, moved and searched. */
"use strict";

const GRAPH_ZOOM_STEP = 1.5;
const GRAPH_PAN_PIXELS = 80;
const GRAPH_MARGIN_PIXELS = 12;
/* In pixels for each of Graphviz's points. */
const READABLE_SCALE = 1.1;
const GREATEST_SCALE = 4;

/** A part of a drawing, in a frame that shows it at any place and scale. */
class Viewport {
    /** @param {SVGGElement} drawing */
    constructor(drawing) {
        this.drawing = drawing;
        this.frame = html("div", { id: "graph-frame", tabindex: 0, role: "application",
            "aria-label": "Call graph. Arrow keys move, + and - zoom, Escape fits it." },
        svg("svg", { width: "100%", height: "100%" }, drawing));
        /* The point of the drawing that is in the middle of the frame. */
        this.x = 0;
        this.y = 0;
        this.scale = 1;
        this.fittedScale = 1;
        this.isFitted = true;
        this.hasDragged = false;
        this.listen();
    }

    listen() {
        const { frame } = this;
        frame.addEventListener("wheel", event => {
            event.preventDefault();
            const { left, top, width, height } = frame.getBoundingClientRect();
            const pixels = event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : 40;
            this.zoom(GRAPH_ZOOM_STEP ** clamp(-event.deltaY * pixels / 100, -1, 1),
                event.clientX - left - width / 2, event.clientY - top - height / 2);
        }, { passive: false });
        let last = { clientX: 0, clientY: 0 };
        frame.addEventListener("pointerdown", event => {
            last = event;
            this.hasDragged = false;
        });
        frame.addEventListener("pointermove", event => {
            const [dx, dy] = [last.clientX - event.clientX, last.clientY - event.clientY];
            if (event.buttons === 0 || (!this.hasDragged && Math.hypot(dx, dy) < 4))
                return;
            frame.setPointerCapture(event.pointerId);
            last = event;
            this.hasDragged = true;
            this.pan(dx, dy);
        });
        bindKeys(document, {
            "+": () => this.zoom(GRAPH_ZOOM_STEP),
            "=": () => this.zoom(GRAPH_ZOOM_STEP),
            "-": () => this.zoom(1 / GRAPH_ZOOM_STEP),
            ArrowLeft: () => this.pan(-GRAPH_PAN_PIXELS, 0),
            ArrowRight: () => this.pan(GRAPH_PAN_PIXELS, 0),
            ArrowUp: () => this.pan(0, -GRAPH_PAN_PIXELS),
            ArrowDown: () => this.pan(0, GRAPH_PAN_PIXELS),
            Escape: () => this.fit(),
        });
        new ResizeObserver(() => this.isFitted ? this.fit() : this.pan(0, 0)).observe(frame);
    }

    /** @param {number} x @param {number} y @param {number} scale */
    look(x, y, scale) {
        Object.assign(this, { x, y, scale, isFitted: false });
        const left = this.frame.clientWidth / 2 - x * scale;
        const top = this.frame.clientHeight / 2 - y * scale;
        this.drawing.setAttribute("transform", `translate(${left} ${top}) scale(${scale})`);
    }

    /**
     * Centres an element, as large as fits but no larger than reads well.
     * @param {SVGGraphicsElement} element
     */
    lookAt(element) {
        const { x, y, width, height } = element.getBBox();
        const fitting = (/** @type {number} */ room, /** @type {number} */ size) =>
            Math.max(room - 2 * GRAPH_MARGIN_PIXELS, 1) / size;
        this.look(x + width / 2, y + height / 2, Math.min(READABLE_SCALE,
            fitting(this.frame.clientWidth, width), fitting(this.frame.clientHeight, height)));
    }

    fit() {
        this.lookAt(this.drawing);
        this.fittedScale = this.scale;
        this.isFitted = true;
    }

    /** @param {number} dx @param {number} dy in pixels */
    pan(dx, dy) {
        this.look(this.x + dx / this.scale, this.y + dy / this.scale, this.scale);
    }

    /**
     * Keeps still the point that is `dx` and `dy` pixels from the middle.
     * @param {number} factor
     */
    zoom(factor, dx = 0, dy = 0) {
        const scale = clamp(this.scale * factor, this.fittedScale / 2, GREATEST_SCALE);
        const shift = 1 / this.scale - 1 / scale;
        this.look(this.x + dx * shift, this.y + dy * shift, scale);
    }
}

/**
 * A node's tooltip is its function in full.
 * @param {SVGGElement} element
 */
function searchableNode(element) {
    const link = /** @type {Element} */ (element.querySelector("a"));
    const inFull = link.getAttribute("xlink:title") || "";
    const [, name, module = ""] = /** @type {string[]} */ (inFull.match(/^(.*?)(?: in (\S+))?$/s));
    return { element, name, module, inFull };
}

/**
 * The search field, its button and its result.
 * @param {Viewport} viewport
 */
function graphSearch(viewport) {
    const elements = /** @type {NodeListOf<SVGGElement>} */ (document.querySelectorAll(".node"));
    const nodes = [...elements].map(searchableNode);
    /** @type {SVGGElement[]} */
    let found = [];
    let index = -1;
    const result = html("span", { id: "status", class: "faint", role: "status" });
    const next = button({ id: "next", hidden: "" }, "Next match", showNext);

    function showNext() {
        if (found.length === 0)
            return;
        index = (index + 1) % found.length;
        result.textContent = `Match ${index + 1} of ${found.length}`;
        viewport.lookAt(found[index]);
    }

    const field = searchField(query => {
        const matches = findMatches(query, nodes);
        found = [...matches || []].map(node => node.element);
        index = -1;
        nodes.forEach(({ element }) => element.classList.toggle("match", found.includes(element)));
        next.hidden = found.length < 2;
        result.textContent = matches ? "No function in the graph matches." : "";
        if (found.length === 0)
            viewport.fit();
        showNext();
    }, showNext);
    return [field, next, result];
}

{
    const drawing = /** @type {SVGGElement} */ (document.querySelector(".graph"));
    /* The caption would be too small to read in the fitted drawing. Its first line is the title. */
    const caption = [...drawing.querySelectorAll(":scope > text")].map(line => line.textContent);
    drawing.querySelectorAll(":scope > :not(g)").forEach(element => element.remove());
    const search = html("span", { class: "controls" });
    const viewport = new Viewport(drawing);
    fillWindow(html("p", { class: "caption faint" }, caption.slice(1).join(" ")),
        html("div", { class: "controls" },
            button({ id: "zoom-in", "aria-label": "Zoom in" }, "+",
                () => viewport.zoom(GRAPH_ZOOM_STEP)),
            button({ id: "zoom-out", "aria-label": "Zoom out" }, "−",
                () => viewport.zoom(1 / GRAPH_ZOOM_STEP)),
            button({ id: "reset" }, "Fit", () => viewport.fit()), search,
            html("span", { class: "hint faint" }, "Click a node or scroll to zoom; drag to move.")),
        viewport.frame);
    search.append(...graphSearch(viewport));
    drawing.addEventListener("click", event => {
        const node = targetOf(event, ".node");
        if (node instanceof SVGGElement && !viewport.hasDragged)
            viewport.lookAt(node);
    });
    viewport.fit();
}
