// A view of the report's data, made ready to draw: meshes, boxes, and the sizes of things.

import { IDENTITY, boundsOf, moved, triples } from "vectors.js";

const BOX_CORNERS = [0, 1, 2, 3, 4, 5, 6, 7].map(n => [4, 2, 1].map(bit => (n & bit ? 1 : -1)));
const BOX_TRIANGLES = [0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1, 2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3];
const BOX_EDGES = [[0, 1], [2, 3], [4, 5], [6, 7], [0, 2], [1, 3], [4, 6], [5, 7], [0, 4], [1, 5], [2, 6], [3, 7]];

const meshOf = (points, triangles) => ({
  attributes: { positions: { size: 3, value: new Float32Array(points) } },
  indices: { size: 1, value: new Uint32Array(triangles) },
});

export const BOX_MESH = meshOf(BOX_CORNERS.flat(), BOX_TRIANGLES);

/** From its middle and its three half sides. */
function boxOf(flat) {
  const [middle, ...halves] = triples(flat);
  const transform = [...halves, middle];
  const points = BOX_CORNERS.map(corner => moved(transform, corner));
  return { mesh: BOX_MESH, transform, middle, points, edges: BOX_EDGES };
}

function surfaceOf(flat, triangles) {
  const sides = triples(triangles).flatMap(([a, b, c]) => [[a, b], [b, c], [c, a]]);
  const edges = [...new Map(sides.map(([a, b]) => [a < b ? `${a} ${b}` : `${b} ${a}`, [a, b]])).values()];
  return { mesh: meshOf(flat, triangles), transform: IDENTITY, points: triples(flat), edges };
}

/** `side` is "source" or "converted" in a diff, and otherwise "only". */
export function sceneOf(view, side) {
  const pieces = view.pieces.map(([path, body, points, triangles], number) => {
    const shape = triangles.length ? surfaceOf(points, triangles) : boxOf(points);
    const { low, high } = boundsOf(shape.points);
    return { path, body, number, low, high, ...shape };
  });
  const masses = new Map(Object.entries(view.masses).map(([path, flat]) => [path, { path, body: path, ...boxOf(flat) }]));
  const origins = new Map(Object.entries(view.origins));
  const piecesByBody = Map.groupBy(pieces, piece => piece.body);
  const outline = own => own.flatMap(piece => [piece.low, piece.high]);

  // The bodies set the frame, since ground can be a thousand times larger.
  const moving = outline(pieces.filter(piece => piece.body));
  const marks = [...origins.values(), ...view.joints.map(joint => joint.anchors[1])];
  const extent = moving.length ? moving : [...marks, ...outline(pieces)];
  const size = (extent.length && boundsOf(extent).radius) || 1;

  // A joint's marks are about as large as the body that it moves, and point towards that body.
  const joints = view.joints.map(joint => {
    const child = joint.bodies[1] ?? joint.bodies[0], own = piecesByBody.get(child);
    const bounds = own && boundsOf(outline(own));
    const towards = bounds?.centre ?? masses.get(child)?.middle ?? joint.anchors[0];
    return { ...joint, child, towards, size: Math.min(bounds?.radius || size / 6, size / 3) };
  });
  const paths = new Set([...origins.keys(), ...piecesByBody.keys(), ...[...pieces, ...joints].map(item => item.path)].filter(Boolean));
  return { ...view, side, paths, pieces, piecesByBody, masses, origins, joints, extent, size };
}
