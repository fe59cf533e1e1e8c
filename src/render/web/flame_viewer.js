/* One flame graph with its caption and a search field, as picture/scene_data.c describes it.
 * The SVG file and the page of a comparison both show this. */
"use strict";

/**
 * @typedef {object} Comparison
 * @property {number} base the index of a metric
 * @property {number} new likewise
 * @property {number} resolution how many weights make one unit, since means are not whole
 * @property {number[]} fills by box
 *
 * @typedef {object} SceneData
 * @property {string[]} caption
 * @property {Kind[]} legend
 * @property {boolean} hangs
 * @property {FlameData} flame
 * @property {Comparison} [comparison]
 */

/** @param {boolean} alwaysHangs whether the root is at the top even if the scene has it below */
function flameViewer(alwaysHangs) {
    const scene = /** @type {ScriptData & SceneData} */ (data);
    const { metric, comparison } = scene;
    const { unit } = scene.metrics[metric];
    const root = mergeFlames([scene.flame]);
    const flame = new Flame({
        hangs: scene.hangs || alwaysHangs,
        describeCost: weights => comparison
            ? spellChange(weights[comparison.base] / comparison.resolution,
                weights[comparison.new] / comparison.resolution, unit)
            : spellCost(weights[metric], root.weights[metric], unit),
        fill: stack => comparison ? cssColour(comparison.fills[stack.boxIndex]) : stack.fn.fill,
        onZoom: focus => show(focus),
    });
    const search = searchField(() => show(root), () => flame.zoomToNextMatch());

    /** @param {Stack} focus */
    function show(focus = root) {
        flame.show({ focus, metric,
            matches: findMatches(search.value, [...functionsById.values()]),
            isPruned: scene.flame.omittedShare > 0 || scene.flame.omitsDeep });
    }

    const parts = [
        html("p", { class: "caption faint" }, scene.caption.join(" ")),
        html("div", { class: "controls" }, search, ...flame.controls, legendOf(scene.legend)),
        flame.frame,
    ];
    /* Call `show` once the parts are in the document. */
    return { parts, search, show };
}
