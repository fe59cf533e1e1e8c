/* Brings a still SVG flame graph to life. */
/* global data, Flame, cssColour, html, matcherFor, spellChange, svg */
"use strict";

const picture = document.documentElement;
const pictureWidth = picture.viewBox.baseVal.width;
const { comparison } = data;

const search = html("input", { id: "search", type: "search", size: 30, placeholder: "Search  /",
    "aria-label": "Search" });
const reset = html("button", { id: "reset" }, "Reset zoom");
const statusLine = html("span", { id: "status", role: "status" });

const flame = new Flame(document.getElementById("flame"), {
    left: data.margin,
    top: data.top,
    rows: data.rows,
    hangs: data.hangs,
    width: () => pictureWidth - 2 * data.margin,
    fill: comparison && (box => cssColour(comparison.fills[box.index])),
    describe: comparison && (box => describeChange(metric => box.weights[metric])),
    onDraw(flameHeight) {
        const height = data.top + flameHeight + data.margin;
        picture.setAttribute("height", height);
        picture.setAttribute("viewBox", `0 0 ${pictureWidth} ${height}`);
        reset.disabled = !flame.isZoomed;
        statusLine.textContent = describeMatches();
        if (flame.isZoomed && document.activeElement !== search)
            picture.querySelector(".focus").scrollIntoView({ block: "nearest" });
    },
});

function describeChange(weightIn) {
    return spellChange(weightIn(comparison.base) / comparison.resolution,
        weightIn(comparison.new) / comparison.resolution, flame.unit);
}

function describeMatches() {
    if (!flame.matches)
        return "Click a box to zoom.";
    return comparison
        ? `Matches: ${describeChange(metric => flame.matchedWeight(metric))}`
        : flame.describeMatches(data.metric);
}

search.addEventListener("input", () => {
    flame.matches = matcherFor(search.value);
    flame.draw();
});
reset.addEventListener("click", () => flame.zoom());
flame.listenForKeys(search);

picture.append(svg("foreignObject",
    { x: data.margin, y: data.controlsTop, width: "100%", height: data.top - data.controlsTop },
    html("div", { class: "flame-controls" }, search, reset, statusLine)));
flame.load(data.flame, data.metric);
flame.draw();
