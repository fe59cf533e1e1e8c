/* What each thread did when: the steps that html/timeline_steps.h describes. */
"use strict";

/**
 * @typedef {object} TimelineData
 * @property {string} unit of time
 * @property {number} [sampleLength] how long a sample is drawn, if the steps are samples
 * @property {number} resolution steps that are shorter may be merged; 0 if none is
 * @property {string} nodes packed: for each, its parent and its function, or 0 and its thread
 * @property {string} steps packed: see the fields of a step
 * @property {TrackData[]} tracks
 * @property {Kind[]} labels
 * @property {Kind[]} legend
 * @property {string} omissions what the tracks leave out
 * @property {string} bars packed: see the fields of a bar
 *
 * @typedef {object} CallNode One call path of one thread. A root has depth 0.
 * @property {CallNode} parent
 * @property {Fn} fn
 * @property {number} depth
 * @property {number} thread
 */

/* The fields of a step. After its weights, a merged step has the node that was picked for each
 * metric, or 0 for its own. */
const STEP_NODE = 0;
const STEP_GAP = 1; /* since the end of the thread's previous step */
const STEP_LENGTH = 2;
const STEP_KEPT = 3; /* how many frames go on from that step */
const STEP_MERGED = 4; /* 0, or 1 more than the frames that go on through all that was merged */
const STEP_WEIGHTS = 5;

/* A thread has stopped running when its next sample is this many sample lengths away. */
const IDLE_AFTER_SAMPLES = 2;

/** The steps of one thread in order of time, as parallel arrays since there are so many. */
class Steps {
    /** @param {Float64Array} fields of all threads @param {CallNode[]} nodes by number */
    constructor(fields, nodes) {
        this.fields = fields;
        this.nodes = nodes;
        /** @type {number[]} where each step's fields begin */
        this.offsets = [];
        /** @type {number[]} */
        this.starts = [];
        /** @type {number[]} as drawn, so that a sample lasts until the next */
        this.ends = [];
        /** @type {number[]} */
        this.kept = [];
        this.greatestDepth = 0;
    }

    get count() {
        return this.starts.length;
    }

    /** @param {number} offset @param {number | undefined} sampleLength */
    add(offset, sampleLength) {
        const last = this.count - 1;
        const gap = this.fields[offset + STEP_GAP];
        const start = gap + (last < 0 ? 0 : this.starts[last] + this.length(last));
        const isAfterIdle = sampleLength !== undefined && gap > IDLE_AFTER_SAMPLES * sampleLength;
        if (sampleLength !== undefined && !isAfterIdle && last >= 0)
            this.ends[last] = start;
        this.offsets.push(offset);
        this.starts.push(start);
        this.ends.push(start + this.length(last + 1) + (sampleLength || 0));
        this.kept.push(isAfterIdle ? 0 : this.fields[offset + STEP_KEPT]);
        this.greatestDepth = Math.max(this.greatestDepth, this.node(last + 1).depth);
    }

    /** @param {number} step */
    length(step) {
        return this.fields[this.offsets[step] + STEP_LENGTH];
    }

    /** @param {number} step */
    node(step) {
        return this.nodes[this.fields[this.offsets[step] + STEP_NODE]];
    }

    /** @param {number} step */
    isMerged(step) {
        return this.fields[this.offsets[step] + STEP_MERGED] > 0;
    }

    /**
     * The depth past which the step's frames are only a sample.
     * @param {number} step
     */
    steadyDepth(step) {
        return this.isMerged(step) ? this.fields[this.offsets[step] + STEP_MERGED] - 1 : Infinity;
    }

    /** @param {number} step @param {number} metric */
    weight(step, metric) {
        return this.fields[this.offsets[step] + STEP_WEIGHTS + metric];
    }

    /**
     * The node that the step's weight belongs to.
     * @param {number} step
     * @param {number} metric
     */
    nodeFor(step, metric) {
        const picked = this.isMerged(step) && this.weight(step, data.metrics.length + metric);
        return picked ? this.nodes[picked] : this.node(step);
    }

    /**
     * The last step that starts before `time`, or else the first.
     * @param {number} time
     */
    find(time) {
        let [low, high] = [0, this.count - 1];
        while (low < high) {
            const middle = (low + high + 1) >> 1;
            [low, high] = this.starts[middle] < time ? [middle, high] : [low, middle - 1];
        }
        return low;
    }

    /**
     * The time of the call that holds a step.
     * @param {number} step
     * @param {number} depth
     */
    callAround(step, depth) {
        let [first, last] = [step, step];
        while (first > 0 && this.kept[first] >= depth)
            first--;
        while (last + 1 < this.count && this.kept[last + 1] >= depth)
            last++;
        return { since: this.starts[first], until: this.ends[last] };
    }
}

/** @param {CallNode} node @param {number} depth at most the node's own */
function ancestorAt(node, depth) {
    let ancestor = node;
    while (ancestor.depth > depth)
        ancestor = ancestor.parent;
    return ancestor;
}

/** @param {Float64Array} fields */
function readNodes(fields) {
    /* Numbers start at 1, and the parent of each root is this one. */
    const nodes = [/** @type {CallNode} */ ({ fn: ROOT_FUNCTION, depth: -1, thread: 0 })];
    for (let at = 0; at < fields.length; at += 2) {
        const parent = nodes[fields[at]];
        const isRoot = fields[at] === 0;
        nodes.push({ parent, depth: parent.depth + 1,
            fn: isRoot ? ROOT_FUNCTION : functionAt(fields[at + 1]),
            thread: isRoot ? fields[at + 1] : parent.thread });
    }
    return nodes;
}

/**
 * The steps of each thread, by its id.
 * @param {TimelineData} timeline
 */
async function readSteps(timeline) {
    const nodes = readNodes(await unpack(timeline.nodes));
    const fields = await unpack(timeline.steps);
    /** @type {Map<number, Steps>} */
    const threads = new Map();
    for (let at = 0; at < fields.length;) {
        const { thread } = nodes[fields[at + STEP_NODE]];
        const steps = threads.get(thread) || new Steps(fields, nodes);
        threads.set(thread, steps);
        steps.add(at, timeline.sampleLength);
        at += STEP_WEIGHTS + data.metrics.length * (fields[at + STEP_MERGED] > 0 ? 2 : 1);
    }
    return threads;
}
