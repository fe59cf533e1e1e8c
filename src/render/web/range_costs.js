/* The numbers that the flame graph and the tables show for a range of time, from the steps. */
"use strict";

/* As for the flame graph of a whole thread. */
const DEEPEST_BOX = 256;

/**
 * The part of a step's weight that lies in the range, by the rule of model/clip.c.
 * @param {number} weight
 * @param {number} start
 * @param {number} length
 * @param {TimeRange} range
 */
function weightWithin(weight, start, length, { since, until }) {
    if (length === 0)
        return start >= since && start < until ? weight : 0;
    const spentBy = (/** @type {number} */ time) => {
        const elapsed = clamp(time - start, 0, length);
        if (elapsed === length || weight === length)
            return elapsed === length ? weight : elapsed;
        return Math.floor(weight * elapsed / length);
    };
    return spentBy(until) - spentBy(since);
}

/** Merges the steps of any threads into one tree. */
class RangeTree {
    /** @param {TimeRange} range */
    constructor(range) {
        this.range = range;
        this.root = new Stack();
        this.callsMetric = pageData.hasCalls
            ? data.metrics.findIndex(({ name }) => name === "calls") : -1;
        /** @type {Map<CallNode, Stack>} */
        this.stacks = new Map();
        this.isEstimated = false;
    }

    /** @param {CallNode} node */
    stackOf(node) {
        const known = this.stacks.get(node);
        if (known)
            return known;
        const path = [];
        let outer = node;
        for (; outer.depth > 0 && !this.stacks.has(outer); outer = outer.parent)
            path.push(outer);
        let stack = this.stacks.get(outer) || this.root;
        for (const inner of path.reverse()) {
            stack = stack.callee(inner.fn);
            this.stacks.set(inner, stack);
        }
        return stack;
    }

    /**
     * A step's calls happen at its start, one for each of its innermost frames.
     * @param {Steps} steps
     * @param {number} step
     */
    addCalls(steps, step) {
        if (steps.starts[step] < this.range.since)
            return;
        let calls = steps.weight(step, this.callsMetric);
        for (let node = steps.node(step); calls-- > 0; node = node.parent)
            this.stackOf(node).weights[this.callsMetric]++;
    }

    /**
     * Until addTotals(), a stack has only its own weights.
     * @param {Steps} steps
     */
    add(steps) {
        const { range } = this;
        for (let step = steps.find(range.since); steps.starts[step] < range.until; step++) {
            const [start, length] = [steps.starts[step], steps.length(step)];
            const isMerged = steps.isMerged(step);
            for (let metric = 0; metric < data.metrics.length; metric++) {
                const weight = steps.weight(step, metric);
                if (metric === this.callsMetric && !isMerged) {
                    this.addCalls(steps, step);
                } else if (weight > 0) {
                    const part = weightWithin(weight, start, length, range);
                    this.stackOf(steps.nodeFor(step, metric)).weights[metric] += part;
                    this.isEstimated = this.isEstimated || (isMerged && part > 0);
                }
            }
        }
    }

    /** Returns every stack, depth first. */
    addTotals() {
        /** @type {Stack[]} */
        const stacks = [];
        this.root.walk(stack => stacks.push(stack) > 0);
        for (const { caller, weights } of [...stacks].reverse())
            if (caller)
                weights.forEach((weight, metric) => caller.weights[metric] += weight);
        return stacks;
    }
}

/** @param {Stack} stack @param {number} metric */
function selfWeight(stack, metric) {
    let weight = stack.weights[metric];
    stack.callees.forEach(callee => weight -= callee.weights[metric]);
    return weight;
}

/**
 * Adds each stack to the entry that `entryOf` gives it. A total counts once under recursion.
 * @param {Stack[]} stacks depth first
 * @param {(stack: Stack) => Row} entryOf
 * @param {number} metric
 * @param {number} callsMetric or -1
 */
function tally(stacks, entryOf, metric, callsMetric) {
    /** @type {Stack[]} by depth */
    const path = [];
    /** @type {Map<Row, Stack>} the stack that each total was last given */
    const counted = new Map();
    for (const stack of stacks) {
        path[stack.depth] = stack;
        const entry = entryOf(stack);
        const outer = counted.get(entry);
        if (!outer || outer.depth >= stack.depth || path[outer.depth] !== outer) {
            entry.total += stack.weights[metric];
            counted.set(entry, stack);
        }
        entry.self += selfWeight(stack, metric);
        entry.calls += callsMetric < 0 ? 0 : selfWeight(stack, callsMetric);
    }
}

/** @param {Steps[]} threads @param {TimeRange} range @param {number} metric @returns {Costs} */
function costsOfRange(threads, range, metric) {
    const tree = new RangeTree(range);
    threads.forEach(steps => tree.add(steps));
    const stacks = tree.addTotals().slice(1);
    const [rows, edges] = [new Totals(), new Totals()];
    tally(stacks, stack => rows.entry(stack.fn), metric, tree.callsMetric);
    tally(stacks, stack => edges.entry(stack.fn, (stack.caller || stack).fn), metric,
        tree.callsMetric);
    const cut = stacks.filter(stack => stack.depth === DEEPEST_BOX && stack.callees.size > 0);
    cut.forEach(stack => stack.callees.clear());
    const doubt = !tree.isEstimated ? "" : "These numbers are estimates, since the page holds " +
        "only a sample of the shortest calls. --since and --until give exact ones.";
    return {
        metric,
        root: tree.root,
        rows: rows.list(),
        edges: edges.list().filter(edge => edge.caller !== ROOT_FUNCTION),
        isPruned: cut.length > 0,
        isCoarse: false,
        isEstimated: tree.isEstimated,
        remarks: { flame: doubt + (cut.length > 0 ? " Left out: the deepest frames." : ""),
            rows: doubt, edges: "" },
    };
}
