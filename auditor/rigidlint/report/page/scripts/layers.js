// What the picture shows, as layers of deck.gl. Its colours are those of the page's theme.

import { isIn, subjectPoints } from "choice.js";
import { jointMarks } from "joint-marks.js";
import { BOX_MESH } from "scene.js";
import { IDENTITY, add, boundsOf, matrixOf, moved, scaled } from "vectors.js";

const SEE_THROUGH = { depthWriteEnabled: false };
const ON_TOP = { depthWriteEnabled: false, depthCompare: "always" };
const MATERIAL = { ambient: 0.55, diffuse: 0.6, shininess: 16, specularColor: [20, 20, 20] };
const FAINT = 0.25; // the opacity of marks while something else is chosen
const CROWD = 200; // bodies or joints, whose marks would hide the scene at their usual strength
const SMALL_SHARE = 0.12; // of the scene's size

function colour(name, opacity = 1) {
  const hex = getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
  return [...hex.match(/\w\w/g).map(pair => parseInt(pair, 16)), 255 * opacity];
}

/** In a diff everything has the colour of its side, so that the two files can be told apart. */
const tone = (scene, name) => (scene.side === "only" ? name : scene.side);

const lineLayer = (id, data, getColor, getWidth, parameters = ON_TOP) =>
  new deck.LineLayer({ id, data, getSourcePosition: line => line[0], getTargetPosition: line => line[1], getColor, getWidth, parameters });

const dotLayer = (id, data, properties) =>
  new deck.ScatterplotLayer({ id, data, getPosition: point => point, radiusUnits: "pixels", lineWidthUnits: "pixels", billboard: true, stroked: true, parameters: ON_TOP, ...properties });

const textLayer = (id, data, getColor, getPixelOffset) => new deck.TextLayer({
  id,
  data,
  getColor,
  getPixelOffset,
  getSize: 14,
  characterSet: "auto",
  fontFamily: getComputedStyle(document.body).fontFamily,
  fontWeight: 600,
  fontSettings: { fontSize: 28 },
  background: true,
  backgroundPadding: [4, 2],
  getBackgroundColor: colour("stage", 0.85),
  parameters: ON_TOP,
});

const edgesOf = (items, motionOf) => items.flatMap(({ body, points, edges }) => {
  const placed = points.map(point => moved(motionOf(body), point));
  return edges.map(([a, b]) => [placed[a], placed[b]]);
});

/** A layer for each mesh, and one for all the boxes. */
function surfaceLayers(scene, role, pieces, getColor, motionOf) {
  return [...Map.groupBy(pieces, piece => piece.mesh)].map(([mesh, data]) => new deck.SimpleMeshLayer({
    id: `${scene.side} surface ${mesh === BOX_MESH ? role : `${scene.assetNumber} ${data[0].number}`}`,
    mesh,
    data,
    getColor,
    getPosition: [0, 0, 0],
    getTransformMatrix: piece => matrixOf(motionOf(piece.body), piece.transform),
    material: MATERIAL,
    pickable: true,
    parameters: getColor[3] < 255 ? SEE_THROUGH : {},
  }));
}

/**
 * What is chosen is solid and the rest is see-through. Over a converted scene, the source is a cage.
 * In a replay, an outline stays where the chosen part started.
 */
function colliderLayers({ scene, focus }, { hidden, hasMarks, isOverlay, motionOf, startOf }) {
  const roleOf = piece => {
    if (isIn(focus.marked, piece)) return "marked";
    return isIn(focus.related, piece) ? "related" : piece.body ? "others" : "scenery";
  };
  const shown = scene.pieces.filter(piece => !hidden.has(piece.body ? "colliders" : "scenery"));
  const { marked = [], related = [], others = [], scenery = [] } = Object.groupBy(shown, roleOf);
  if (isOverlay && scene.side === "source") {
    const caged = hasMarks ? marked : [...others, ...scenery];
    // The many edges of a curved surface are fainter than a box's, or they would hide what they hold.
    const { boxes = [], meshes = [] } = Object.groupBy(caged, piece => (piece.mesh === BOX_MESH ? "boxes" : "meshes"));
    const cage = (name, pieces, opacity, width) =>
      lineLayer(`source cage ${name}`, edgesOf(pieces, motionOf), colour("source", opacity), width, hasMarks ? ON_TOP : SEE_THROUGH);
    return [cage("boxes", boxes, 1, 2), cage("meshes", meshes, hasMarks ? FAINT : 0.6, 1)];
  }
  const surfaces = (role, pieces, rgba) => surfaceLayers(scene, role, pieces, rgba, motionOf);
  const surface = scene.side === "only" ? "surface" : `${scene.side}-surface`;
  return [
    surfaces("scenery", scenery, colour("ghost", 0.2)),
    surfaces("others", others, hasMarks ? colour("ghost", 0.22) : colour(surface)),
    startOf && lineLayer("start outline", edgesOf([...marked, ...related], startOf), colour("ghost", 0.45), 1, SEE_THROUGH),
    surfaces("related", related, colour(surface, 0.25)),
    surfaces("marked", marked, colour(scene.side === "only" ? "marked" : surface)),
  ];
}

/** Of a finding's objects only the first has its box and a large dot, since hundreds would bury the scene. */
function massLayers({ scene, focus }, { hidden, hasMarks, motionOf }) {
  const roleOf = ({ path }) => (path === focus.subject ? "marked" : focus.marked.has(path) ? "copies" : "others");
  const { marked = [], copies = [], others = [] } = Object.groupBy(scene.masses.values(), roleOf);
  const usualRadius = scene.masses.size > CROWD ? 1.5 : 3;
  const boxes = (role, masses, opacity, width) =>
    lineLayer(`${scene.side} inertia ${role}`, edgesOf(masses, motionOf), colour(tone(scene, "inertia"), opacity), width);
  // The source's dot is the larger, so that it shows round the converted one where they agree.
  const centres = (role, masses, opacity, radius) =>
    dotLayer(`${scene.side} centres ${role}`, masses.map(mass => moved(motionOf(mass.body), mass.middle)), {
      getRadius: radius * (scene.side === "source" ? 1.5 : 1),
      getFillColor: colour(tone(scene, "centres"), opacity),
      getLineColor: colour("stage", opacity),
    });
  return [
    !hidden.has("inertia") && focus.isAboutMass && boxes("marked", marked, 1, 2.5),
    !hidden.has("all-inertia") && boxes("others", [...others, ...copies, ...marked], 0.6, 1),
    !hidden.has("centres") && [
      centres("others", others, hasMarks ? FAINT : 1, usualRadius),
      centres("copies", copies, 1, usualRadius),
      centres("marked", marked, 1, 6),
    ],
  ];
}

/** Lines from each body without a shape to its joints, or a robot of such bodies would be a cloud of dots. */
function bonesOf(scene, motionOf) {
  return scene.joints.flatMap(joint => joint.bodies.flatMap((body, end) => {
    const middle = !scene.piecesByBody.has(body) && (scene.masses.get(body)?.middle ?? scene.origins.get(body));
    return middle ? [[middle, joint.anchors[end]].map(point => moved(motionOf(body), point))] : [];
  }));
}

/** Limits are drawn for a chosen joint, and for the joint of a body that is chosen in the ledger. */
function jointLayers({ scene, focus }, { hidden, hasMarks, isOverlay, object, motionOf }) {
  if (hidden.has("joints")) return [];
  const isMarked = joint => focus.marked.has(joint.path) || joint.child === object;
  const hasRanges = joint => joint.path === focus.subject || joint.child === object;
  const isOuter = isOverlay && scene.side === "source";
  const marksOf = joints => joints.map(joint => jointMarks(joint, motionOf, { withRanges: hasRanges(joint), scale: isOuter ? 1.3 : 1 }));
  const marked = marksOf(scene.joints.filter(isMarked)), others = marksOf(scene.joints.filter(joint => !isMarked(joint)));
  const ink = opacity => colour(tone(scene, "joints"), opacity), id = `${scene.side} joints`;
  // Where two scenes lie over each other, each gives its limits in one line, or the labels would collide.
  const labels = marked.flatMap(marks => (isOverlay ? marks.summary : marks.labels));
  const labelOffset = isOverlay ? (isOuter ? 36 : 58) : 16; // pixels below its point
  return [
    lineLayer(`${id} bones`, bonesOf(scene, motionOf), colour("ghost"), 2, SEE_THROUGH),
    lineLayer(`${id} others`, others.flatMap(marks => marks.lines), ink(hasMarks || others.length > CROWD ? FAINT : 1), 1.8),
    lineLayer(`${id} fan`, marked.flatMap(marks => marks.fan), ink(FAINT), 1),
    lineLayer(`${id} marked`, marked.flatMap(marks => marks.lines), ink(1), 3),
    dotLayer(`${id} anchors`, marked.flatMap(marks => marks.ends), { getRadius: 4, getFillColor: ink(1), getLineColor: colour("stage") }),
    labels.length && textLayer(`${id} limits`, labels, ink(1), [0, labelOffset]),
  ];
}

/** A ring round the subject, so that it can be found if it is small or has no shape. */
function ringLayer(parts, { bounds, motionOf }) {
  const points = parts.flatMap(({ scene, focus }) => subjectPoints(scene, focus, motionOf));
  const subject = points.length && boundsOf(points);
  const isSmall = subject && subject.radius < SMALL_SHARE * bounds.radius;
  return isSmall && dotLayer("ring", [subject.centre], { getRadius: 18, filled: false, getLineWidth: 2, getLineColor: colour("marked") });
}

/** The side of the grid's squares in metres: a round figure, of which a few span the scene. */
export function gridStep(radius) {
  const wanted = radius / 3, power = 10 ** Math.floor(Math.log10(wanted));
  return Number((([5, 2].find(factor => factor * power <= wanted) ?? 1) * power).toPrecision(1));
}

function gridLayer({ hidden, bounds, upAxis, floor }) {
  const step = gridStep(bounds.radius), cells = Math.ceil(bounds.radius / step);
  const middle = bounds.centre.map(part => step * Math.round(part / step)).with(upAxis, (floor ?? bounds.low)[upAxis]);
  const [first, second] = IDENTITY.slice(0, 3).filter((_, axis) => axis !== upAxis);
  const at = (a, b) => add(middle, scaled(first, a * step), scaled(second, b * step));
  const offsets = Array.from({ length: 2 * cells + 1 }, (_, n) => n - cells);
  const lines = offsets.flatMap(n => [[at(n, -cells), at(n, cells)], [at(-cells, n), at(cells, n)]]);
  return !hidden.has("grid") && lineLayer("grid", lines, colour("grid"), 1, SEE_THROUGH);
}

/** `parts` are the scenes that are shown, each with its focus. Later layers are drawn over earlier ones, and text over all. */
export function layersOf(parts, options) {
  const layers = [
    gridLayer(options),
    parts.toReversed().map(part => colliderLayers(part, options)),
    parts.map(part => [massLayers(part, options), jointLayers(part, options)]),
    ringLayer(parts, options),
  ].flat(Infinity).filter(Boolean);
  const isText = layer => layer instanceof deck.TextLayer;
  return layers.sort((a, b) => isText(a) - isText(b));
}
