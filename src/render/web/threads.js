/* The threads of a page, grouped by process, and the control that chooses among them. */
"use strict";

/**
 * @typedef {object} Scope What can be chosen: everything, a process or a thread.
 * @property {string} key
 * @property {string} name
 * @property {string} process its name, or "" for everything
 * @property {ThreadData[]} threads
 * @property {ThreadData[]} sources the entries whose numbers add up to its own
 */

const [allThreads, ...listedThreads] = pageData.threads;

/** @param {ThreadData[]} threads @param {number} metric */
function totalOf(threads, metric) {
    /* The first box is the root: a depth, a function, and then its weights. */
    return sumOf(threads.map(thread => thread.flame.boxes[2 + metric]));
}

/** @param {ThreadData} thread */
function isMainThread(thread) {
    return thread.name === "main" || (thread.tid !== undefined && thread.tid === thread.pid);
}

/** @param {ThreadData} thread */
function threadName(thread) {
    const remarks = [
        isMainThread(thread) && thread.name !== "main" ? "main" : "",
        thread.tid === undefined ? "" : String(thread.tid),
        thread.recording === undefined ? "" : `recording ${thread.recording}`,
    ].filter(remark => remark);
    return (thread.name || "unnamed") + (remarks.length > 0 ? ` (${remarks.join(", ")})` : "");
}

/**
 * Processes of one name go together, as they do for --process.
 * @param {{process?: string, pid?: number}} thread
 */
function processName(thread) {
    return thread.process || (thread.pid === undefined ? "" : `pid ${thread.pid}`);
}

/**
 * Puts the heavier first, and among threads without stacks those that ran longer.
 * @param {ThreadData[]} a
 * @param {ThreadData[]} b
 */
function compareThreads(a, b) {
    const running = (/** @type {ThreadData[]} */ all) => sumOf(all.map(one => one.running || 0));
    return totalOf(b, data.metric) - totalOf(a, data.metric) || running(b) - running(a);
}

/** The app and each main thread come first, and otherwise the heaviest. */
function groupByProcess() {
    const sorted = [...listedThreads].sort((a, b) =>
        Number(isMainThread(b)) - Number(isMainThread(a)) || compareThreads([a], [b]));
    return [...new Set(sorted.map(processName))].map(process => {
        const threads = sorted.filter(thread => processName(thread) === process);
        /** @type {Scope} */
        const whole = { key: `process:${process}`, name: process, process, threads,
            sources: threads };
        /** @type {Scope[]} */
        const members = threads.map(thread => ({ key: String(thread.id), name: threadName(thread),
            process, threads: [thread], sources: [thread] }));
        const isApp = pageData.app !== undefined && process === processName(pageData.app);
        return { whole, members, isApp };
    }).sort((a, b) => Number(b.isApp) - Number(a.isApp) ||
        compareThreads(a.whole.threads, b.whole.threads));
}

const processes = groupByProcess();
/** @type {Scope} */
const everything = { key: "all", name: "All threads", process: "", sources: [allThreads],
    threads: listedThreads.length > 0 ? processes.flatMap(({ whole }) => whole.threads)
        : [allThreads] };
const unlistedThreadCount = Math.max(pageData.threadCount - everything.threads.length, 0);

/**
 * The page opens on the app, if the recording is about one and has stacks of it.
 * @param {string} key
 */
function scopeAt(key) {
    const scopes = [everything, ...processes.flatMap(({ whole, members }) => [whole, ...members])];
    const opensOnApp = processes.length > 1 && processes[0].isApp &&
        totalOf(processes[0].whole.threads, data.metric) > 0;
    return scopes.find(scope => scope.key === key) ||
        (opensOnApp ? processes[0].whole : everything);
}

class ThreadChoice {
    /** @param {(scope: Scope) => void} onChoice @param {() => void} onFilter */
    constructor(onChoice, onFilter) {
        this.scope = everything;
        this.metric = data.metric;
        this.select = /** @type {HTMLSelectElement} */ (byId("thread"));
        this.filter = /** @type {HTMLInputElement} */ (byId("thread-filter"));
        this.filter.hidden = listedThreads.length === 0;
        this.select.addEventListener("change", () => onChoice(scopeAt(this.select.value)));
        this.filter.addEventListener("input", () => {
            this.draw();
            onFilter();
        });
        bindKeys(this.filter, {
            ArrowDown: () => this.select.focus(),
            Enter: () => {
                const [first] = processes.flatMap(({ whole, members }) => [whole, ...members])
                    .filter(scope => this.passes(scope) && this.isOffered(scope));
                if (first)
                    onChoice(first);
            },
        });
    }

    /**
     * Whether its name and its process hold every word of the filter.
     * @param {{process: string, name: string}} scope
     */
    passes(scope) {
        const text = `${scope.process} ${scope.name}`.toLowerCase();
        return this.filter.value.toLowerCase().split(/\s+/).every(word => text.includes(word));
    }

    /**
     * A process that is all there is would repeat "All threads".
     * @param {Scope} scope
     */
    isOffered(scope) {
        return !scope.key.startsWith("process:") || (processes.length > 1 && scope.name !== "");
    }

    /** The threads of the scope that pass the filter. A thread that was chosen always does. */
    filteredThreads() {
        const { threads } = this.scope;
        return threads.filter(thread => threads.length === 1 ||
            this.passes({ process: processName(thread), name: threadName(thread) }));
    }

    /** @param {Scope} scope */
    optionFor(scope) {
        const share = spellShare(totalOf(scope.sources, this.metric),
            totalOf([allThreads], this.metric));
        const name = scope.key.startsWith("process:")
            ? `${scope.name}: ${spellAmount(scope.threads.length, "threads")}` : scope.name;
        return html("option", { value: scope.key }, `${name} — ${share}`);
    }

    /** @param {Scope} scope @param {number} metric */
    show(scope, metric) {
        Object.assign(this, { scope, metric });
        this.draw();
    }

    draw() {
        const groups = processes.map(({ whole, members, isApp }) =>
            html("optgroup", { label: (whole.name || "Threads") + (isApp ? " (the app)" : "") },
                ...[whole, ...members].filter(scope => scope === this.scope ||
                    (this.passes(scope) && this.isOffered(scope)))
                    .map(scope => this.optionFor(scope))));
        this.select.replaceChildren(this.optionFor(everything),
            ...groups.filter(group => group.children.length > 0));
        if (unlistedThreadCount > 0)
            this.select.append(html("option", { disabled: "" }, "Left out: " +
                `${spellAmount(unlistedThreadCount, "lighter threads")}, counted in All threads`));
        this.select.value = this.scope.key;
        const passing = processes.flatMap(({ members }) => members).filter(one => this.passes(one));
        byId("thread-count").textContent = this.filter.value.trim() === "" ? ""
            : `${spellNumber(passing.length)} of ${spellNumber(listedThreads.length)} listed`;
    }
}
