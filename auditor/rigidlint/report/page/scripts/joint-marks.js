// A joint as lines: an arrow along each axis, and the range that its limits allow.

import { add, cross, length, moved, perpendicular, scaled, subtract, unit } from "vectors.js";

const ARC_STEP = Math.PI / 24;
const FULL_TURN = 2 * Math.PI;
const FREE_ARC = 0.85 * Math.PI; // each way, for a turn without limits
const LONGEST_SLIDE = 10; // times the joint's size

const clamp = (value, middle, reach) => Math.min(Math.max(value, middle - reach), middle + reach);
const shortly = number => String(Number(number.toPrecision(3))).replace("-", "−");

function arrowhead(tip, direction, size) {
  const side = perpendicular(direction), back = add(tip, scaled(direction, -size));
  return [side, cross(direction, side)].flatMap(across => [0.35, -0.35].map(spread => [tip, add(back, scaled(across, spread * size))]));
}

function arrow(anchor, direction, size) {
  const tip = add(anchor, scaled(direction, size));
  return [[add(anchor, scaled(direction, -0.5 * size)), tip], ...arrowhead(tip, direction, 0.22 * size)];
}

/** The arc's arrowhead shows which way is positive. Its needle is where the joint starts. */
function turnRange({ direction, start, lower, upper }, anchor, towards, radius) {
  const lever = perpendicular(direction, subtract(towards, anchor)), ahead = cross(direction, lever);
  const at = angle => add(anchor, scaled(lever, radius * Math.cos(angle - start)), scaled(ahead, radius * Math.sin(angle - start)));
  const from = clamp(lower ?? start - FREE_ARC, start, FULL_TURN), to = clamp(upper ?? start + FREE_ARC, start, FULL_TURN);
  const steps = Math.max(Math.ceil(Math.abs(to - from) / ARC_STEP), 1);
  const arc = Array.from({ length: steps + 1 }, (_, n) => at(from + ((to - from) * n) / steps));
  const stops = [[lower, at(from)], [upper, at(to)]].filter(([limit]) => limit !== null);
  return {
    lines: [
      ...arc.slice(1).map((point, n) => [arc[n], point]),
      ...stops.map(([, point]) => [anchor, point]),
      ...arrowhead(at(to), unit(subtract(at(to), at(to - ARC_STEP))), 0.16 * radius),
    ],
    fan: stops.length ? arc.map(point => [anchor, point]) : [],
    needle: [[anchor, add(anchor, scaled(lever, 1.2 * radius))]],
    labels: stops.map(([limit, position]) => ({ position, text: `${shortly((limit * 180) / Math.PI)}°` })),
  };
}

function slideRange({ direction, start, lower, upper }, anchor, size) {
  const tick = scaled(perpendicular(direction), 0.25 * size);
  const labels = [lower, upper].filter(limit => limit !== null).map(limit => ({
    position: add(anchor, scaled(direction, clamp(limit - start, 0, LONGEST_SLIDE * size))),
    text: `${shortly(limit)} m`,
  }));
  const lines = labels.flatMap(({ position }) => [[anchor, position], [add(position, tick), subtract(position, tick)]]);
  return { lines, fan: [], needle: [], labels };
}

/** Two limits that lie close together share one label, or theirs would overlap. */
function legible(labels, size) {
  const [first, second] = labels;
  const areClose = second && length(subtract(first.position, second.position)) < 0.5 * size;
  return areClose ? [{ position: second.position, text: `${first.text} to ${second.text}` }] : labels;
}

/** `scale` keeps apart the marks of two scenes that lie over each other. */
export function jointMarks(joint, motionOf, { withRanges, scale }) {
  const [base, child] = joint.bodies.map(motionOf), [anchor] = joint.anchors, size = scale * joint.size;
  const carried = (motion, lines) => lines.map(line => line.map(point => moved(motion, point)));
  const axes = joint.axes.filter(axis => axis.motion !== "distance" && length(axis.direction));
  const ranges = (withRanges ? axes : []).map(axis =>
    (axis.motion === "turn" ? turnRange(axis, anchor, joint.towards, size) : slideRange(axis, anchor, size)));
  const all = name => ranges.flatMap(range => range[name]);
  const ends = [moved(base, anchor), moved(child, joint.anchors[1])];
  const inWords = ranges.map(range => range.labels.map(label => label.text).join(" to ")).filter(Boolean).join("; ");
  return {
    ends,
    summary: inWords ? [{ position: ends[0], text: inWords }] : [],
    lines: [
      ...carried(base, [...axes.flatMap(axis => arrow(anchor, axis.direction, 1.2 * size)), ...all("lines")]),
      ...carried(child, all("needle")),
      ...(withRanges ? [ends] : []), // shows how far apart its two frames are
    ],
    fan: carried(base, all("fan")),
    labels: ranges.flatMap(range => legible(range.labels, size)).map(label => ({ ...label, position: moved(base, label.position) })),
  };
}
