/* The script of an SVG flame graph: it replaces the still picture. */
"use strict";

{
    const viewer = flameViewer(false);
    byId("still").remove();
    fillWindow(...viewer.parts);
    viewer.show();
}
