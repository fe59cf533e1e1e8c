/* Points in time for people, and the ruler over the timeline. */
"use strict";

const AXIS_HEIGHT = 20;
const LEAST_TICK_PIXELS = 110;

/**
 * Unlike a duration, an instant needs enough digits to be told from its neighbours.
 * @param {number} time
 * @param {number} precision the least difference that must show
 * @param {string} unit
 */
function spellInstant(time, precision, unit) {
    if (unit !== "ns")
        return spellNumber(Math.round(time));
    const power = clamp(Math.floor(Math.log10(Math.max(time, precision)) / 3), 0, 3);
    const decimals = clamp(3 * power - Math.floor(Math.log10(precision)), 0, 3 * power);
    return `${(time / 1000 ** power).toFixed(decimals)} ${["ns", "us", "ms", "s"][power]}`;
}

/**
 * "12.0 ms to 16.5 ms (4.50 ms)"
 * @param {TimeRange} range
 * @param {string} unit
 */
function describeRange({ since, until }, unit) {
    const precision = Math.max((until - since) / 100, 1);
    const [from, to] = [since, until].map(time => spellInstant(time, precision, unit));
    return since === until ? `at ${from}`
        : `${from} to ${to} (${spellAmount(until - since, unit)})`;
}

/**
 * Ticks are 1, 2 or 5 times a power of ten apart.
 * @param {Painter} painter
 */
function paintAxis(painter) {
    const { window: { since, until }, unit, colours } = painter.look;
    const least = Math.max(LEAST_TICK_PIXELS / painter.scale, 1);
    const power = 10 ** Math.floor(Math.log10(least));
    const spacing = power * ([1, 2, 5].find(factor => factor * power >= least) || 10);
    const first = Math.ceil(since / spacing) * spacing;
    for (let tick = 0; tick < (until - first) / spacing; tick++) {
        const time = first + tick * spacing;
        const text = spellInstant(time, spacing, unit) + (tick || unit === "ns" ? "" : ` ${unit}`);
        painter.label(text, painter.x(time), 2, colours.faint);
        painter.context.fillRect(Math.round(painter.x(time)), 2, 1, AXIS_HEIGHT);
    }
}
