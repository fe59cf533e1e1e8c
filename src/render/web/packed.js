/* Reads the lists of numbers that packed.c writes: varints, deflated, in base64. */
"use strict";

/** @param {string} packed */
async function unpack(packed) {
    const binary = atob(packed);
    const deflated = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
    /* Debian's TypeScript does not know this class yet. */
    const inflater = new (/** @type {any} */ (window)).DecompressionStream("deflate");
    const inflated = new Response(new Blob([deflated]).stream().pipeThrough(inflater));
    const bytes = new Uint8Array(await inflated.arrayBuffer());
    const numbers = new Float64Array(bytes.length);
    let count = 0;
    /* Shifts would cut a number to 32 bits. */
    for (let at = 0, scale = 1; at < bytes.length; at++) {
        const isLast = bytes[at] < 0x80;
        numbers[count] += (bytes[at] & 0x7f) * scale;
        scale = isLast ? 1 : scale * 0x80;
        count += isLast ? 1 : 0;
    }
    return numbers.slice(0, count);
}
