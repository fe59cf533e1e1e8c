/* What the mouse, fingers, the keyboard and the buttons do to the timeline. */
"use strict";

const TIME_ZOOM_STEP = 2;
const TIME_PAN_SHARE = 0.2;
const LEAST_DRAG_PIXELS = 4;
/* A browser limits how often the address may change, so the window goes there once it rests. */
const WINDOW_REST_MS = 150;

class TimelineInput {
    /**
     * @param {Timeline} timeline
     * @param {(changes: Partial<View>, isStep?: boolean) => void} change
     */
    constructor(timeline, change) {
        this.timeline = timeline;
        this.change = change;
        this.restTimer = 0;
        /** @type {{x: number, time: number, pans: boolean, hasMoved: boolean} | null} */
        this.drag = null;
        this.listenToPointer();
        this.listenToKeys();
        /** @type {Record<string, () => void>} */
        const buttons = {
            "time-in": () => this.zoom(TIME_ZOOM_STEP),
            "time-out": () => this.zoom(1 / TIME_ZOOM_STEP),
            "time-left": () => this.pan(-TIME_PAN_SHARE),
            "time-right": () => this.pan(TIME_PAN_SHARE),
            "time-fit": () => this.moveWindow(timeline.range),
            "time-all": () => this.moveWindow(null),
        };
        for (const [id, act] of Object.entries(buttons))
            byId(id).addEventListener("click", act);
    }

    listenToKeys() {
        const zoomIn = () => this.zoom(TIME_ZOOM_STEP);
        const zoomOut = () => this.zoom(1 / TIME_ZOOM_STEP);
        const left = () => this.pan(-TIME_PAN_SHARE);
        const right = () => this.pan(TIME_PAN_SHARE);
        bindKeys(this.timeline.frame, {
            "+": zoomIn, "=": zoomIn, w: zoomIn, "-": zoomOut, s: zoomOut,
            ArrowLeft: left, a: left, ArrowRight: right, d: right,
            Enter: () => this.select(this.timeline.window),
            Escape: () => this.timeline.range ? this.select(null) : this.moveWindow(null),
        });
    }

    listenToPointer() {
        const { frame } = this.timeline;
        frame.addEventListener("pointerdown", event => {
            const pans = event.shiftKey || event.button === 1 || targetOf(event, "#axis") !== null;
            this.drag = event.button <= 1 && targetOf(event, "canvas, .lane-title")
                ? { x: event.clientX, time: this.timeAt(event), pans, hasMoved: false } : null;
        });
        frame.addEventListener("pointermove", event => this.move(event));
        frame.addEventListener("pointerup", event => this.release(event));
        frame.addEventListener("pointercancel", () => this.drag = null);
        frame.addEventListener("pointerleave", () => byId("tip").hidden = true);
        frame.addEventListener("dblclick", event => {
            const hit = this.hitAt(event);
            if (hit)
                this.select(hit.range);
        });
        frame.addEventListener("wheel", event => this.turnWheel(event), { passive: false });
    }

    get windowLength() {
        return this.timeline.window.until - this.timeline.window.since;
    }

    /** @param {MouseEvent} event */
    timeAt(event) {
        const { left, width } = this.timeline.axis.getBoundingClientRect();
        return this.timeline.window.since +
            this.windowLength * clamp((event.clientX - left) / width, 0, 1);
    }

    /** @param {MouseEvent} event */
    hitAt(event) {
        const canvas = targetOf(event, "canvas");
        const lane = canvas && this.timeline.lanes.get(canvas);
        if (!canvas || !lane)
            return null;
        const { top, width } = canvas.getBoundingClientRect();
        return lane.hit(this.timeAt(event), event.clientY - top,
            FINEST_BOX * this.windowLength / width);
    }

    /** @param {TimeRange | null} wanted */
    moveWindow(wanted) {
        const { timeline } = this;
        timeline.showWindow(wanted);
        byId("tip").hidden = true;
        clearTimeout(this.restTimer);
        this.restTimer = setTimeout(() => this.change(
            { window: spellRange(timeline.isZoomed ? timeline.window : null) }, false),
        WINDOW_REST_MS);
    }

    /**
     * @param {number} factor
     * @param {number} [still] the time that stays in its place, by default the middle
     */
    zoom(factor, still = this.timeline.window.since + this.windowLength / 2) {
        const { since, until } = this.timeline.window;
        this.moveWindow(
            { since: still - (still - since) / factor, until: still + (until - still) / factor });
    }

    /** @param {number} share of the window */
    pan(share) {
        const { since, until } = this.timeline.window;
        const shift = share * this.windowLength;
        this.moveWindow({ since: since + shift, until: until + shift });
    }

    /** @param {TimeRange | null} range */
    select(range) {
        this.change({ range: spellRange(range &&
            { since: range.since, until: Math.max(range.until, range.since + 1) }) });
    }

    /**
     * A plain turn scrolls the lanes. A pinch comes as a turn with Ctrl.
     * @param {WheelEvent} event
     */
    turnWheel(event) {
        const pixels = event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : 40;
        const sideways = event.shiftKey ? event.deltaX + event.deltaY : event.deltaX;
        if (event.ctrlKey || event.metaKey)
            this.zoom(TIME_ZOOM_STEP ** clamp(-event.deltaY * pixels / 100, -1, 1),
                this.timeAt(event));
        else if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY))
            this.pan(sideways * pixels / this.timeline.axis.clientWidth);
        else
            return;
        event.preventDefault();
    }

    /** @param {PointerEvent} event */
    move(event) {
        const { drag, timeline } = this;
        if (!drag || event.buttons === 0) {
            this.showTip(event);
        } else if (drag.hasMoved || Math.abs(event.clientX - drag.x) >= LEAST_DRAG_PIXELS) {
            const time = this.timeAt(event);
            drag.hasMoved = true;
            byId("tip").hidden = true;
            timeline.frame.setPointerCapture(event.pointerId);
            if (drag.pans)
                this.pan((drag.time - time) / this.windowLength);
            else
                timeline.showRange(
                    { since: Math.min(time, drag.time), until: Math.max(time, drag.time) });
        }
    }

    /** @param {PointerEvent} event */
    release(event) {
        const { drag } = this;
        this.drag = null;
        if (drag && drag.hasMoved && !drag.pans)
            this.select(this.timeline.range);
        const hit = drag && !drag.hasMoved && this.hitAt(event);
        if (hit && hit.fn)
            this.change({ function: String(hit.fn.id) });
    }

    /** @param {PointerEvent} event */
    showTip(event) {
        const hit = this.hitAt(event);
        const tip = byId("tip");
        tip.hidden = !hit;
        if (!hit)
            return;
        tip.replaceChildren(html("div", {}, hit.text),
            html("div", { class: "faint" }, describeRange(hit.range, this.timeline.source.unit)));
        const room = document.documentElement.clientWidth - tip.offsetWidth;
        tip.style.left = `${clamp(event.clientX + 12, 0, room)}px`;
        tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight)}px`;
    }
}
