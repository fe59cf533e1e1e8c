/* Makes and finds elements. Names from a recording reach the document only as text nodes. */
"use strict";

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function fillElement(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes))
        element.setAttribute(name, String(value));
    element.append(...children);
    return element;
}

/**
 * It names the namespace, so that it also works in an SVG document.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...(Node | string)} children
 */
function html(tag, attributes, ...children) {
    const element = document.createElementNS("http://www.w3.org/1999/xhtml", tag);
    return fillElement(/** @type {HTMLElementTagNameMap[Tag]} */ (element), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...(Node | string)} children
 */
function svg(tag, attributes, ...children) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    return fillElement(element, attributes, children);
}

/** @param {string} id of an element that the document is known to have */
function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {Attributes} attributes
 * @param {string} text
 * @param {() => void} onClick
 */
function button(attributes, text, onClick) {
    const element = html("button", { type: "button", ...attributes }, text);
    element.addEventListener("click", onClick);
    return element;
}

/**
 * The element that an event happened in, among those that match the selector.
 * @param {Event} event
 * @param {string} selector
 */
function targetOf(event, selector) {
    return event.target instanceof Element ? event.target.closest(selector) : null;
}

/**
 * Binds keys while the focus is in `element`. The browser keeps its own shortcuts.
 * @param {GlobalEventHandlers & EventTarget} element
 * @param {Record<string, () => void>} actions by the name of the key
 */
function bindKeys(element, actions) {
    element.addEventListener("keydown", event => {
        const isTyping = event.target !== element && targetOf(event, "input, select");
        if (isTyping || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey ||
            !actions[event.key])
            return;
        event.preventDefault();
        actions[event.key]();
    });
}

/**
 * Makes a list one stop for the Tab key. The arrow keys move among its buttons.
 * @param {HTMLElement} list
 * @param {HTMLElement[]} buttons
 */
function makeOneTabStop(list, buttons) {
    let current = 0;
    const moveTo = (/** @type {number} */ index) => index in buttons && buttons[index].focus();
    buttons.forEach((element, index) => {
        element.tabIndex = index === current ? 0 : -1;
        element.addEventListener("focus", () => {
            buttons[current].tabIndex = -1;
            element.tabIndex = 0;
            current = index;
        });
    });
    bindKeys(list, {
        ArrowUp: () => moveTo(current - 1),
        ArrowDown: () => moveTo(current + 1),
        Home: () => moveTo(0),
        End: () => moveTo(buttons.length - 1),
    });
}

/** A phone has no room for a report's columns, so there each cell shows its column's title. */
function titleReportCells() {
    for (const table of document.querySelectorAll(".report table")) {
        const titles = [...table.querySelectorAll("th")].map(cell => cell.textContent || "");
        for (const cell of table.querySelectorAll("td"))
            cell.dataset.title = titles[cell.cellIndex];
    }
}
