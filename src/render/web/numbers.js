/* Spells numbers for people, as base/quantity.c and picture/captions.c do. */
"use strict";

const wholeNumbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
const smallMeans = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });

/** @param {number} ns */
function spellDuration(ns) {
    const units = ["ns", "us", "ms", "s"];
    let value = ns;
    for (; value >= 999.5 && units.length > 1; units.shift())
        value /= 1000;
    const decimals = units[0] === "ns" ? 0 : Number(value < 99.95) + Number(value < 9.995);
    return `${value.toFixed(decimals)} ${units[0]}`;
}

/** @param {number} amount @param {string} unit */
function spellNumber(amount, unit = "") {
    if (unit === "ns")
        return spellDuration(amount);
    return (amount < 100 ? smallMeans : wholeNumbers).format(amount);
}

/** @param {number} amount @param {string} unit a plural noun, or "ns" */
function spellAmount(amount, unit) {
    const noun = amount === 1 ? unit.replace(/s$/, "") : unit;
    return spellNumber(amount, unit) + (unit === "ns" ? "" : ` ${noun}`);
}

/** @param {number} part @param {number} whole */
function spellShare(part, whole) {
    const percent = whole > 0 ? 100 * part / whole : 0;
    return `${percent.toFixed(percent > 0 && percent < 1 ? 2 : 1)}%`;
}

/** @param {number} share of 1, however small */
function spellLimit(share) {
    return `${Number((100 * share).toPrecision(2))}%`;
}

/** @param {number} amount @param {number} total @param {string} unit */
function spellCost(amount, total, unit) {
    return `${spellAmount(amount, unit)} (${spellShare(amount, total)})`;
}

/** @param {number} before @param {number} after @param {string} unit */
function spellChange(before, after, unit) {
    const percent = before > 0 ? 100 * (after - before) / before : 0;
    const sign = percent > 0 ? "+" : "";
    let change = Math.abs(percent) < 0.05 ? "same" : `${sign}${percent.toFixed(1)}%`;
    if (before !== after && (before === 0 || after === 0))
        change = before === 0 ? "new" : "gone";
    return `${spellNumber(before, unit)} → ${spellAmount(after, unit)} (${change})`;
}

/** @param {number} value @param {number} least @param {number} most */
function clamp(value, least, most) {
    return Math.max(least, Math.min(most, value));
}

/** @param {number[]} numbers */
function sumOf(numbers) {
    return numbers.reduce((sum, number) => sum + number, 0);
}
