/* Turns a still SVG file into a small page that fills the window. */
"use strict";

/** @param {...Element} parts what comes under the title; the last one gets the spare height */
function fillWindow(...parts) {
    const root = document.documentElement;
    root.removeAttribute("viewBox");
    root.classList.add("live");
    root.append(svg("foreignObject", { width: "100%", height: "100%" },
        html("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }),
        html("div", { class: "window" }, html("h1", {}, document.title), ...parts)));
}
