/* Usage: node drive.js FILE STEP...
 * Opens a local file in headless Chromium, takes each step as a user would, and prints what the
 * steps read. It fails if the console shows an error or a warning, or if the file loads another.
 *
 *   click SELECTOR    box NAME (clicks the first flame box with that name)
 *   type TEXT         press KEY
 *   choose ID=TEXT    (the first option that contains the text)
 *   read SELECTOR     (the text of each match)
 *   widths SELECTOR   (of each flame box that matches: its name, and its percentage of the root)
 *
 * It speaks the DevTools protocol over a pipe, so it needs no driver and opens no port. */
"use strict";

const { spawn } = require("child_process");
const { once } = require("events");
const fs = require("fs");
const os = require("os");
const path = require("path");
const { pathToFileURL } = require("url");

const PATIENCE_MS = 120000;
const FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
    "--disable-background-networking", "--disable-component-update", "--disable-sync",
    "--window-size=1400,1200", "--remote-debugging-pipe"];

class Browser {
    constructor(profile, onEvent) {
        const flags = [...FLAGS, `--user-data-dir=${profile}`];
        if (process.getuid() === 0)
            flags.push("--no-sandbox");
        this.child = spawn(process.env.CHROMIUM || "chromium", flags,
            { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"], timeout: PATIENCE_MS });
        this.replies = [];
        let unread = "";
        this.child.stdio[4].setEncoding("utf8").on("data", chunk => {
            const messages = (unread + chunk).split("\0");
            unread = messages.pop();
            for (const message of messages.map(text => JSON.parse(text)))
                (message.method ? onEvent : this.replies[message.id])(message);
        });
    }

    async send(method, params) {
        const reply = await new Promise(resolve => {
            const id = this.replies.push(resolve) - 1;
            const { sessionId } = this;
            this.child.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
        });
        if (reply.error || reply.result.exceptionDetails)
            throw new Error(`${method}: ${JSON.stringify(reply)}`);
        return reply.result;
    }

    async openTab() {
        const { targetId } = await this.send("Target.createTarget", { url: "about:blank" });
        const session = await this.send("Target.attachToTarget", { targetId, flatten: true });
        this.sessionId = session.sessionId;
    }

    async evaluate(expression) {
        const reply = await this.send("Runtime.evaluate", { expression, returnByValue: true });
        return reply.result.value;
    }

    async click(element) {
        const point = await this.evaluate(`{
            const element = ${element};
            element.scrollIntoView({ block: "center" });
            const { x, y, width, height } = element.getBoundingClientRect();
            ({ x: x + width / 2, y: y + height / 2 });
        }`);
        for (const type of ["mousePressed", "mouseReleased"])
            await this.send("Input.dispatchMouseEvent",
                { type, button: "left", clickCount: 1, ...point });
    }
}

const all = selector => `[...document.querySelectorAll(${JSON.stringify(selector)})]`;
const IS_LOADED = 'location.protocol === "file:" && document.readyState === "complete"';
const BOX_NAME = 'box.querySelector("title").textContent.replace(/: [^:]*$/, "")';

const steps = {
    click: (browser, selector) => browser.click(`${all(selector)}[0]`),
    box: (browser, name) => browser.click(
        `${all(".flame g")}.find(box => ${BOX_NAME} === ${JSON.stringify(name)})`),
    type: (browser, text) => browser.send("Input.insertText", { text }),
    press: (browser, key) => browser.send("Input.dispatchKeyEvent", { type: "keyDown", key }),
    choose(browser, choice) {
        const [id, text] = choice.split("=");
        return browser.evaluate(`{
            const option = ${all(`#${id} option`)}.find(one => one.text.includes("${text}"));
            option.selected = true;
            option.parentNode.dispatchEvent(new Event("change"));
        }`);
    },
    read: async (browser, selector) => console.log(await browser.evaluate(
        `${all(selector)}.map(node => (node.innerText ?? node.textContent).trim()).join("|")`)),
    widths: async (browser, selector) => console.log(await browser.evaluate(`{
        const width = box => box.querySelector("rect").getBoundingClientRect().width;
        const percent = box => Math.round(100 * width(box) / width(${all(".flame g")}[0]));
        ${all(selector)}.map(box => ${BOX_NAME} + " " + percent(box)).join("|");
    }`)),
};

function isComplaint({ method, params }, url) {
    return ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded",
        "Page.javascriptDialogOpening"].includes(method) ||
        (method === "Network.requestWillBeSent" && params.request.url !== url);
}

async function drive(browser, url, script) {
    await browser.openTab();
    for (const domain of ["Runtime", "Log", "Network", "Page"])
        await browser.send(`${domain}.enable`);
    await browser.send("Page.navigate", { url });
    while (!await browser.evaluate(IS_LOADED))
        await new Promise(resolve => setTimeout(resolve, 20));
    for (const step of script) {
        const [, verb, argument] = step.match(/^(\w+) (.*)$/s);
        await steps[verb](browser, argument);
    }
}

async function main(file, ...script) {
    const url = pathToFileURL(file).href;
    const profile = fs.mkdtempSync(path.join(os.tmpdir(), "tracemill-browser-"));
    const complaints = [];
    const browser = new Browser(profile, event => {
        if (isComplaint(event, url))
            complaints.push(JSON.stringify(event));
    });
    const closed = once(browser.child, "close");
    await Promise.race([
        drive(browser, url, script),
        closed.then(() => Promise.reject(new Error("Chromium stopped"))),
    ]).catch(error => complaints.push(error.message));
    browser.child.kill();
    await closed;
    fs.rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
    complaints.forEach(complaint => console.error(complaint));
    process.exitCode = complaints.length > 0 ? 1 : 0;
}

main(...process.argv.slice(2));
