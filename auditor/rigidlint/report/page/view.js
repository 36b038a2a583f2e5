"use strict";
// The 3D picture of one scene, or of a source and its conversion, drawn with Plotly.

const BOX_CORNERS = [0, 1, 2, 3, 4, 5, 6, 7].map(n => [4, 2, 1].map(bit => (n & bit ? 1 : -1)));
const BOX_FACES = [0, 1, 3, 0, 3, 2, 4, 6, 7, 4, 7, 5, 0, 4, 5, 0, 5, 1, 2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 5, 7, 1, 7, 3];
const BOX_EDGES = [[0, 1], [2, 3], [4, 5], [6, 7], [0, 2], [1, 3], [4, 6], [5, 7], [0, 4], [1, 5], [2, 6], [3, 7]];
const GAP = [null, null, null];
const CHOSEN = "#e5323b";
const STYLES = {
  alone: [{ prefix: "", surface: "#8fa9cc", mass: "#d98a10", axis: "#15885a" }],
  paired: [
    { prefix: "source ", surface: "#5b93e0", mass: "#2458c5", axis: "#2458c5" },
    { prefix: "converted ", surface: "#f0ad55", mass: "#c26a00", axis: "#c26a00" },
  ],
};

const triples = flat => Array.from({ length: flat.length / 3 }, (_, n) => flat.slice(3 * n, 3 * n + 3));
const columns = (rows, names) => Object.fromEntries([...names].map((name, n) => [name, rows.map(row => row[n])]));

// Plotly reads tags and entities in hover text.
const plain = text => text.replace(/[&<>]/g, character => `&#${character.charCodeAt(0)};`);

function boxCorners(flat) {
  const [middle, ...sides] = triples(flat);
  return BOX_CORNERS.map(signs => middle.map((x, axis) => x + sides.reduce((sum, side, n) => sum + signs[n] * side[axis], 0)));
}

const piecePoints = ([, , points, triangles]) => (triangles.length ? triples(points) : boxCorners(points));

function surfaceTrace(pieces, extra) {
  const points = [], faces = [], text = [];
  for (const piece of pieces) {
    const start = points.length, label = plain(piece[0]);
    for (const face of triples(piece[3].length ? piece[3] : BOX_FACES)) faces.push(face.map(n => n + start));
    for (const point of piecePoints(piece)) { points.push(point); text.push(label); }
  }
  const lighting = { ambient: 0.65, diffuse: 0.6, specular: 0.05, facenormalsepsilon: 0 };
  return { type: "mesh3d", ...columns(points, "xyz"), ...columns(faces, "ijk"), text, flatshading: true, lighting, ...extra };
}

function lineTrace(segments, color, width, extra) {
  const text = segments.flatMap(([label]) => [plain(label), plain(label), ""]);
  const points = segments.flatMap(([, start, end]) => [start, end, GAP]);
  return { type: "scatter3d", mode: "lines", ...columns(points, "xyz"), text, line: { color, width }, ...extra };
}

function markerTrace(items, marker, extra) {
  const points = items.map(([, flat]) => flat.slice(0, 3));
  return { type: "scatter3d", mode: "markers", ...columns(points, "xyz"), text: items.map(([label]) => plain(label)), marker, ...extra };
}

const boxSegments = masses => masses.flatMap(([label, flat]) => {
  const corners = boxCorners(flat);
  return BOX_EDGES.map(([a, b]) => [label, corners[a], corners[b]]);
});

const axisSegments = axes => axes.map(([label, flat]) => {
  const [anchor, direction] = triples(flat);
  return [label, anchor.map((x, n) => x - direction[n]), anchor.map((x, n) => x + direction[n])];
});

function traces(view, style, chosen) {
  const isChosen = piece => chosen.has(piece[0]) || chosen.has(piece[1]);
  const masses = Object.entries(view.masses), rest = view.pieces.filter(piece => !isChosen(piece));
  const ownMasses = masses.filter(([path]) => chosen.has(path)), ownAxes = view.axes.filter(([path]) => chosen.has(path));
  const listed = name => ({ name: style.prefix + name, showlegend: true });
  const marked = { name: "chosen", showlegend: false };
  return [
    surfaceTrace(rest.filter(piece => piece[1]), { ...listed("colliders"), color: style.surface, opacity: chosen.size ? 0.25 : 0.5 }),
    surfaceTrace(rest.filter(piece => !piece[1]), { ...listed("scenery"), color: "#c5ccd6", opacity: 0.3 }),
    markerTrace(masses, { color: style.mass, size: 3.5 }, listed("centres of mass")),
    lineTrace(boxSegments(masses), style.mass, 1.5, { ...listed("inertia boxes"), visible: inertiaFits(view) || "legendonly" }),
    lineTrace(axisSegments(view.axes), style.axis, 5, listed("joint axes")),
    surfaceTrace(view.pieces.filter(isChosen), { ...marked, color: CHOSEN, opacity: 0.7 }),
    lineTrace(boxSegments(ownMasses), CHOSEN, 3, marked),
    lineTrace(axisSegments(ownAxes), CHOSEN, 10, marked),
    markerTrace([...ownMasses, ...ownAxes], { color: CHOSEN, size: 7 }, marked),
  ].filter(trace => trace.x.length).map(trace => ({ hoverinfo: "text", ...trace }));
}

function bounds(points) {
  return [0, 1, 2].map(axis => points.reduce(([low, high], p) => [Math.min(low, p[axis]), Math.max(high, p[axis])], [Infinity, -Infinity]));
}

const longest = ranges => Math.max(...ranges.map(([low, high]) => high - low));
const bodyPoints = view => view.pieces.filter(piece => piece[1]).flatMap(piecePoints);
const massPoints = (view, keep) => Object.entries(view.masses).filter(([path]) => keep(path)).flatMap(([, flat]) => boxCorners(flat));

// X3D's default inertia makes boxes that would dwarf the bodies, so those start switched off.
function inertiaFits(view) {
  const solid = bodyPoints(view);
  return !solid.length || longest(bounds(massPoints(view, () => true))) < 2 * longest(bounds(solid));
}

// The bodies set the frame, since ground can be a thousand times larger.
function frame(views, chosen) {
  let points = views.flatMap(view => [
    ...bodyPoints(view),
    ...view.pieces.filter(piece => chosen.has(piece[0])).flatMap(piecePoints),
    ...Object.values(view.masses).map(flat => flat.slice(0, 3)),
    ...view.axes.map(([, flat]) => flat.slice(0, 3)),
    ...massPoints(view, path => chosen.has(path) || !view.pieces.length),
  ]);
  if (!points.length) points = views.flatMap(view => view.pieces.flatMap(piecePoints));
  const ranges = bounds(points.length ? points : [[0, 0, 0]]), margin = 0.12 * (longest(ranges) || 1);
  return ranges.map(([low, high]) => [low - margin, high + margin]);
}

function drawViews(element, views, chosen, key) {
  const styles = views.length > 1 ? STYLES.paired : STYLES.alone;
  const ranges = frame(views, chosen), size = longest(ranges), up = views[views.length - 1].up;
  const named = values => Object.fromEntries([..."xyz"].map((name, n) => [name, values[n]]));
  const axis = n => ({ range: ranges[n], title: { text: `${"xyz"[n]} (m)` }, showspikes: false, nticks: 5, gridcolor: "#e1e5eb", zerolinecolor: "#c9d0da" });
  const layout = {
    uirevision: key,
    margin: { l: 0, r: 0, t: 0, b: 0 },
    font: { family: "system-ui, sans-serif", size: 11, color: "#647083" },
    legend: { orientation: "h", x: 0, y: 0 },
    scene: {
      xaxis: axis(0), yaxis: axis(1), zaxis: axis(2),
      dragmode: Math.abs(up[2]) > 0.5 ? "turntable" : "orbit",
      aspectmode: "manual",
      aspectratio: named(ranges.map(([low, high]) => (1.5 * (high - low)) / size)),
      camera: { up: named(up), eye: named(Math.abs(up[2]) > 0.5 ? [1.3, -1.7, 0.8] : [1.1, 0.8, 1.85]) },
    },
  };
  const data = views.flatMap((view, n) => traces(view, styles[n], chosen));
  return Plotly.react(element, data, layout, { displayModeBar: false, responsive: true });
}
