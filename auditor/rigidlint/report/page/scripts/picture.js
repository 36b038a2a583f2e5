// The picture beside an asset's findings. The rest of the page works without it.

import { NOTHING, adjust, choosing, remember } from "address.js";
import { focusOf, hasMarks, remarksOn } from "choice.js";
import { drawCompass } from "compass.js";
import { hasPicture, viewsOf } from "data.js";
import { byId, fill, make, plural, prose, sum } from "dom.js";
import { nameOf } from "findings.js";
import { cameraAddress, cameraFor, cameraIn, choiceView, sceneBounds, wholeView } from "framing.js";
import { gridStep, layersOf } from "layers.js";
import { hiddenLayers, showLegend, shownSide } from "legend.js";
import { loadReplay, motionsAt, pause } from "playback.js";
import { sceneOf } from "scene.js";
import { USUAL_ANGLE, Viewer, hasWebGl } from "viewer.js";

const NOTHING_TO_DRAW = "There is no picture, since the file has no body, collider or joint in the variants that it selects.";
const ZOOM_STEP = 1.6;
const SETTLE_MILLISECONDS = 250; // browsers limit how often an address may change

export let viewer;
let starting; // the promise of the viewer
let loaded = {}; // an asset, and the promise of its scenes
let shown; // what was last drawn
let requests = 0, unsavedMove;

/** With a reason the picture gives way to it, and without one it is shown. */
function setMissing(reason) {
  byId("picture").hidden = reason !== undefined;
  fill(byId("no-picture"), reason).hidden = !reason;
}

const fail = error => setMissing(`The picture cannot be drawn: ${error.message}`);

function saveCamera() {
  clearTimeout(unsavedMove);
  unsavedMove = undefined;
  if (!byId("asset").hidden) remember(cameraAddress(viewer.camera));
}

async function startViewer() {
  await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve))); // the findings are painted first
  if (!hasWebGl()) throw new Error("this browser has no WebGL. All else in the report works.");
  return Viewer.create(byId("view"), {
    onMove: () => {
      clearTimeout(unsavedMove);
      unsavedMove = setTimeout(saveCamera, SETTLE_MILLISECONDS);
    },
    onPick: object => adjust({ ...choosing({ object }), ...cameraAddress(viewer.camera) }),
    onDraw: drawCompass,
    onError: fail,
  });
}

async function scenesOf(asset) {
  const views = await viewsOf(asset), sides = views.length > 1 ? ["source", "converted"] : ["only"];
  return views.map((view, n) => ({ ...sceneOf(view, sides[n]), assetNumber: asset.number }));
}

function redraw() {
  const { parts, options } = shown;
  viewer.draw(layersOf(parts, { ...options, motionOf: motionsAt() }));
}

function drawCaption(choice, parts, replay) {
  const chosen = choice.object ?? (choice.finding && nameOf(choice.finding));
  const clear = make("button", "Clear", { onclick: () => adjust(choosing({ finding: NOTHING })) });
  const remarks = [...remarksOn(choice, parts), replay && `This plays the run that failed, with ${replay.conditions}.`];
  fill(byId("caption"), [
    make("span", [
      chosen ? make("b", make("bdi", chosen)) : !choice.isLost && "Choose a finding, a row or a shape to mark it.",
      remarks.filter(Boolean).map(remark => [" ", make("span", prose(remark))]),
    ]),
    chosen && clear,
  ]);
}

/** A picture that lacks objects must say so even while the key is folded. */
function drawOmissions(scenes) {
  const leftOut = [...new Set(scenes.map(scene => scene.left_out))].filter(Boolean).join("; ");
  fill(byId("left-out"), `Not drawn, to keep this report small: ${leftOut}.`).hidden = !leftOut;
  const simplified = sum(scenes.map(scene => scene.simplified));
  fill(byId("simplified"), simplified && `To keep this report small, a hull or a box stands for ${plural(simplified, "collider")}.`);
}

function show(scenes, choice, state) {
  const side = shownSide(state), main = scenes.at(-1);
  const everyPart = scenes.map(scene => ({ scene, focus: focusOf(scene, choice) }));
  const parts = everyPart.filter(({ scene }) => side === "both" || [side, "only"].includes(scene.side));
  const replay = main.replays[choice.finding?.replay?.number];
  loadReplay(replay, redraw, choice.isFramed);

  const bounds = sceneBounds(scenes, replay), upAxis = Math.abs(main.up[1]) > 0.5 ? 1 : 2;
  const options = {
    bounds,
    upAxis,
    floor: replay?.floor,
    startOf: replay && motionsAt(0),
    object: choice.object,
    hidden: hiddenLayers(state),
    isOverlay: parts.length > 1,
    hasMarks: parts.some(hasMarks),
  };
  if (shown?.options.upAxis !== upAxis) viewer.setUpAxis(upAxis);
  const fitted = () => choiceView(everyPart, choice.finding, bounds);
  shown = { scenes, parts, options, fitted };

  const framed = choice.isFramed && !replay ? fitted() : wholeView(everyPart, choice.finding, bounds);
  viewer.look({ angle: USUAL_ANGLE, ...framed, ...cameraIn(state) });
  redraw();
  drawCaption(choice, parts, replay);
  drawOmissions(parts.map(({ scene }) => scene));
  fill(byId("scale"), !options.hidden.has("grid") && `grid ${gridStep(bounds.radius)} m`);
}

export async function showPicture(asset, choice, state) {
  const request = ++requests;
  clearTimeout(unsavedMove);
  if (loaded.asset !== asset) pause();
  if (!hasPicture(asset)) return setMissing(choice.finding ? NOTHING_TO_DRAW : "");
  showLegend(state);
  byId("picture").ariaBusy = true;
  try {
    if (loaded.asset !== asset) loaded = { asset, scenes: scenesOf(asset) };
    viewer = await (starting ??= startViewer());
    const scenes = await loaded.scenes;
    if (request !== requests) return; // the reader has moved on
    setMissing(undefined);
    show(scenes, choice, state);
  } catch (error) {
    fail(error);
  }
  byId("picture").ariaBusy = false;
}

function moveCamera(changesOf) {
  if (!shown) return;
  viewer.look(changesOf(viewer.camera));
  saveCamera();
}

byId("zoom-in").onclick = () => moveCamera(({ span }) => ({ span: span / ZOOM_STEP }));
byId("zoom-out").onclick = () => moveCamera(({ span }) => ({ span: span * ZOOM_STEP }));
byId("fit").onclick = () => moveCamera(() => shown.fitted());
byId("reset").onclick = () => moveCamera(() => ({ ...cameraFor(shown.options.bounds), angle: USUAL_ANGLE }));
byId("skip").onclick = () => byId("picture").focus();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => shown && redraw());
