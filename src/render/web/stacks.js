/* The tree behind a flame graph: call stacks, merged by function. */
"use strict";

/**
 * @typedef {object} FlameData as script_data_add_flame() writes it
 * @property {number[]} boxes depth first: a depth, a function, and a weight for each metric
 * @property {number} omittedShare boxes under this share were left out
 * @property {boolean} omitsDeep
 */

class Stack {
    /** @param {Fn} fn the innermost function @param {Stack | null} caller */
    constructor(fn = ROOT_FUNCTION, caller = null) {
        this.fn = fn;
        this.caller = caller;
        /** @type {number} */
        this.depth = caller ? caller.depth + 1 : 0;
        /** By metric, with the weights of its callees. */
        this.weights = data.metrics.map(() => 0);
        /** @type {Map<Fn, Stack>} */
        this.callees = new Map();
        /** Its place among the boxes that it was read from. */
        this.boxIndex = 0;
    }

    /**
     * The stack with one more function, which is made if it is new.
     * @param {Fn} fn
     */
    callee(fn) {
        const stack = this.callees.get(fn) || new Stack(fn, this);
        this.callees.set(fn, stack);
        return stack;
    }

    calleesByName() {
        return [...this.callees.values()].sort((a, b) =>
            Number(a.fn.name > b.fn.name) - Number(a.fn.name < b.fn.name) || a.fn.id - b.fn.id);
    }

    /** The stacks from the root to this one. */
    path() {
        const stacks = [];
        for (let stack = /** @type {Stack | null} */ (this); stack; stack = stack.caller)
            stacks.push(stack);
        return stacks.reverse();
    }

    /**
     * Visits this stack and those that extend it, depth first.
     * @param {(stack: Stack) => boolean} visit returns whether to go on to the callees
     */
    walk(visit) {
        /** @type {Stack[]} */
        const pending = [this];
        for (let stack; (stack = pending.pop());)
            if (visit(stack))
                stack.callees.forEach(callee => pending.push(callee));
    }
}

/**
 * The root of the tree that holds the boxes of all these flames.
 * @param {FlameData[]} flames
 */
function mergeFlames(flames) {
    const path = [new Stack()];
    const stride = 2 + data.metrics.length;
    for (const { boxes } of flames) {
        for (let at = 0; at < boxes.length; at += stride) {
            const depth = boxes[at];
            if (depth > 0)
                path[depth] = path[depth - 1].callee(functionAt(boxes[at + 1]));
            path[depth].boxIndex = at / stride;
            for (let metric = 0; metric < data.metrics.length; metric++)
                path[depth].weights[metric] += boxes[at + 2 + metric];
        }
    }
    return path[0];
}
