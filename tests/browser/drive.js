/* Usage: node drive.js FILE STEP...
 * Opens a local file in headless Chromium, takes each step as a user would, and prints what the
 * steps read. It fails if the console shows an error or a warning, or if the file loads another.
 *
 *   open FILE         reload            back (as the browser's button does)
 *   size WIDTH HEIGHT                   scheme light|dark
 *   click SELECTOR    box NAME (clicks the first flame box with that name)
 *   drag FROM TO SELECTOR, point AT SELECTOR   (at these percentages of its width)
 *   type TEXT         press KEY...
 *   choose ID=TEXT    (the first option that contains the text)
 *   read SELECTOR     (the text of each match; of a control, its value)
 *   seen SELECTOR     (how many matches are in view and uncovered, of how many)
 *   widths SELECTOR   (of each flame box that matches: its name, and its percentage of the root)
 *   print EXPRESSION  screenshot FILE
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
    "--disable-features=BackForwardCache",
    "--disable-background-networking", "--disable-component-update", "--disable-sync",
    "--window-size=1400,1200", "--hide-scrollbars", "--remote-debugging-pipe"];

class Browser {
    constructor(profile, onEvent) {
        const flags = [...FLAGS, `--user-data-dir=${profile}`];
        if (process.getuid() === 0)
            flags.push("--no-sandbox");
        this.child = spawn(process.env.CHROMIUM || "chromium", flags, {
            stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
            env: { ...process.env, TMPDIR: profile },
            detached: true,
            timeout: PATIENCE_MS,
        });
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

    /* The whole group goes, or its helpers would still be writing to the profile. */
    stop() {
        if (this.child.exitCode === null && this.child.signalCode === null)
            process.kill(-this.child.pid, "SIGKILL");
    }

    async openTab() {
        const { targetId } = await this.send("Target.createTarget", { url: "about:blank" });
        const session = await this.send("Target.attachToTarget", { targetId, flatten: true });
        this.sessionId = session.sessionId;
    }

    async evaluate(expression) {
        const reply = await this.send("Runtime.evaluate",
            { expression, returnByValue: true, awaitPromise: true });
        return reply.result.value;
    }

    /* Waits until the document has loaded, is not busy, and has been drawn. */
    async settle() {
        while (!await this.evaluate(IS_SETTLED).catch(() => false))
            await new Promise(resolve => setTimeout(resolve, 10));
    }

    /* Does what may replace the document. If it does not, the mark is taken back. */
    async navigate(method, params) {
        await this.evaluate(`window.isOld = true;
            addEventListener("popstate", () => window.isOld = false, { once: true })`);
        await this.send(method, params);
    }

    /* The point at a percentage of an element's width, once it is in view. */
    pointIn(element, percent = 50) {
        return this.evaluate(`{
            const element = ${element};
            element.scrollIntoView({ block: "center" });
            const { x, y, width, height } = element.getBoundingClientRect();
            ({ x: x + width * ${percent} / 100, y: y + height / 2 });
        }`);
    }

    mouse(type, point, button = "left") {
        return this.send("Input.dispatchMouseEvent", { type, button, clickCount: 1, ...point });
    }

    async click(element) {
        const point = await this.pointIn(element);
        await this.mouse("mousePressed", point);
        await this.mouse("mouseReleased", point);
    }

    async press(key) {
        const windowsVirtualKeyCode = { Tab: 9, Enter: 13, Backspace: 8 }[key];
        const text = key === "Enter" ? "\r" : undefined;
        for (const type of ["keyDown", "keyUp"])
            await this.send("Input.dispatchKeyEvent", { type, key, windowsVirtualKeyCode, text });
    }
}

const all = selector => `[...document.querySelectorAll(${JSON.stringify(selector)})]`;
/* The timeline paints a lane only once an IntersectionObserver has reported it. Those report in a
 * task of their own, which can come frames late, so this waits for one of them too. */
const IS_SETTLED = `!window.isOld && document.readyState === "complete" &&
    !document.querySelector("[aria-busy=true]") && (async () => {
        await new Promise(requestAnimationFrame);
        await new Promise(reported => new IntersectionObserver((entries, observer) =>
            reported(observer.disconnect())).observe(document.documentElement));
        await new Promise(requestAnimationFrame);
        await new Promise(requestAnimationFrame);
        return true;
    })()`;
const BOX_NAME = 'box.querySelector("title").textContent.replace(/: [^:]*$/, "")';

const steps = {
    open: (browser, file) => browser.navigate("Page.navigate",
        { url: pathToFileURL(file).href.replace("%23", "#") }),
    reload: browser => browser.navigate("Page.reload"),
    async back(browser) {
        const { currentIndex, entries } = await browser.send("Page.getNavigationHistory");
        await browser.navigate("Page.navigateToHistoryEntry",
            { entryId: entries[currentIndex - 1].id });
    },
    size(browser, size) {
        const [width, height] = size.split(" ").map(Number);
        return browser.send("Emulation.setDeviceMetricsOverride",
            { width, height, deviceScaleFactor: 1, mobile: false });
    },
    scheme: (browser, value) => browser.send("Emulation.setEmulatedMedia",
        { features: [{ name: "prefers-color-scheme", value }] }),
    async drag(browser, words) {
        const [, from, to, selector] = words.match(/^(\S+) (\S+) (.*)$/);
        await browser.mouse("mousePressed", await browser.pointIn(`${all(selector)}[0]`, from));
        for (const type of ["mouseMoved", "mouseReleased"])
            await browser.mouse(type, await browser.pointIn(`${all(selector)}[0]`, to));
    },
    async point(browser, words) {
        const [, at, selector] = words.match(/^(\S+) (.*)$/);
        await browser.mouse("mouseMoved", await browser.pointIn(`${all(selector)}[0]`, at), "none");
    },
    click: (browser, selector) => browser.click(`${all(selector)}[0]`),
    box: (browser, name) => browser.click(
        `${all(".flame g")}.find(box => ${BOX_NAME} === ${JSON.stringify(name)})`),
    type: (browser, text) => browser.send("Input.insertText", { text }),
    async press(browser, keys) {
        for (const key of keys.split(" "))
            await browser.press(key);
    },
    choose(browser, choice) {
        const [id, text] = choice.split("=");
        return browser.evaluate(`{
            const option = ${all(`#${id} option`)}.find(one => one.text.includes("${text}"));
            option.selected = true;
            option.closest("select").dispatchEvent(new Event("change"));
        }`);
    },
    print: async (browser, expression) => console.log(String(await browser.evaluate(expression))),
    read: (browser, selector) => steps.print(browser, `${all(selector)}.map(node =>
        (node.matches("input, select") ? node.value : node.innerText ?? node.textContent).trim()
    ).join("|")`),
    seen: (browser, selector) => steps.print(browser, `${all(selector)}.filter(node => {
        const { x, y, width, height } = node.getBoundingClientRect();
        return node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    }).length + " of " + ${all(selector)}.length`),
    async screenshot(browser, file) {
        fs.writeFileSync(file, (await browser.send("Page.captureScreenshot")).data, "base64");
    },
    widths: async (browser, selector) => console.log(await browser.evaluate(`{
        const width = box => box.querySelector("rect").getBoundingClientRect().width;
        const percent = box => Math.round(100 * width(box) / width(${all(".flame g")}[0]));
        ${all(selector)}.map(box => ${BOX_NAME} + " " + percent(box)).join("|");
    }`)),
};

function isComplaint({ method, params }) {
    return ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded",
        "Page.javascriptDialogOpening"].includes(method) ||
        (method === "Network.requestWillBeSent" && params.type !== "Document");
}

async function drive(browser, script) {
    await browser.openTab();
    for (const domain of ["Runtime", "Log", "Network", "Page"])
        await browser.send(`${domain}.enable`);
    for (const step of script) {
        const [, verb, argument] = step.match(/^(\w+) ?(.*)$/s);
        await steps[verb](browser, argument);
        if (!["read", "print", "seen", "widths"].includes(verb))
            await browser.settle();
    }
}

async function main(file, ...script) {
    const profile = fs.mkdtempSync(path.join(os.tmpdir(), "tracemill-browser-"));
    const complaints = [];
    const browser = new Browser(profile, event => {
        if (isComplaint(event))
            complaints.push(JSON.stringify(event));
    });
    const closed = once(browser.child, "close");
    await Promise.race([
        drive(browser, [`open ${file}`, ...script]),
        closed.then(() => Promise.reject(new Error("Chromium stopped"))),
    ]).catch(error => complaints.push(error.message));
    browser.stop();
    await closed;
    fs.rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
    complaints.forEach(complaint => console.error(complaint));
    process.exitCode = complaints.length > 0 ? 1 : 0;
}

main(...process.argv.slice(2));
