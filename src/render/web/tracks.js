/* The tracks of labelled intervals that html/track_writer.c writes. */
"use strict";

/**
 * @typedef {object} TrackData
 * @property {string} title
 * @property {"recording" | "process" | "thread"} owner
 * @property {number} thread its id
 * @property {string} [process] for a track of a process, its name
 * @property {number} [pid]
 *
 * @typedef {TimeRange & {label: string, fill: string, row: number}} Bar
 * @typedef {TrackData & {bars: Bar[], rows: number}} Track
 */

/* The fields of a bar. */
const BAR_TRACK = 0;
const BAR_DISTANCE = 1; /* from the start of the bar before, with its sign in the lowest bit */
const BAR_LENGTH = 2;
const BAR_LABEL = 3;
const BAR_NUMBER = 4; /* shown after the label, unless it is 0 */
const BAR_FIELDS = 5;

const MOST_TRACK_ROWS = 4;

/**
 * Bars that overlap go on different rows, while there are some.
 * @param {Track} track
 */
function assignRows(track) {
    /** @type {number[]} */
    const ends = [];
    for (const bar of track.bars.sort((a, b) => a.since - b.since || b.until - a.until)) {
        const free = ends.findIndex(end => end <= bar.since);
        bar.row = free >= 0 ? free : Math.min(ends.length, MOST_TRACK_ROWS - 1);
        ends[bar.row] = Math.max(ends[bar.row] || 0, bar.until);
    }
    track.rows = ends.length;
}

/** @param {TimelineData} timeline */
async function readTracks(timeline) {
    const fields = await unpack(timeline.bars);
    const fills = timeline.labels.map(label => cssColour(label.colour));
    /** @type {Map<string | number, Track>} */
    const distinct = new Map();
    /* Processes of one name, as in several recordings, share a track. */
    const tracks = timeline.tracks.map((source, index) => {
        const key = source.process ? `${source.title} ${source.process}` : index;
        const track = distinct.get(key) || { ...source, bars: [], rows: 0 };
        distinct.set(key, track);
        return track;
    });
    for (let at = 0, since = 0; at < fields.length; at += BAR_FIELDS) {
        const distance = fields[at + BAR_DISTANCE];
        const { name } = timeline.labels[fields[at + BAR_LABEL]];
        const number = fields[at + BAR_NUMBER];
        since += distance % 2 === 0 ? distance / 2 : -(distance + 1) / 2;
        tracks[fields[at + BAR_TRACK]].bars.push({ since, until: since + fields[at + BAR_LENGTH],
            label: number ? `${name} ${number}` : name, fill: fills[fields[at + BAR_LABEL]],
            row: 0 });
    }
    distinct.forEach(assignRows);
    return [...distinct.values()];
}
