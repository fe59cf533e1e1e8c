/* The script of the page of `diff` or `check`. A function in the table leads to its boxes. */
"use strict";

{
    const viewer = flameViewer(true);
    const hint = "comparison" in data
        ? "The colours make no allowance for noise; the verdicts do." : "The new runs are summed.";
    byId("stacks").append(...viewer.parts,
        html("p", { class: "faint" }, `Boxes hang from their callers. Click one to zoom. ${hint}`));
    viewer.show();
    titleReportCells();
    const names = [...document.querySelectorAll("td.function")].filter(cell => cell.textContent)
        .map(cell => {
            const name = cell.textContent || "";
            const link = button({}, name, () => {
                viewer.search.value = name;
                viewer.show();
                byId("stacks").scrollIntoView({ block: "nearest" });
            });
            cell.replaceChildren(link);
            return link;
        });
    document.querySelectorAll("tbody").forEach(body => makeOneTabStop(body, names));
}
