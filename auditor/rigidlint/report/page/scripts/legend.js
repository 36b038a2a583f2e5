// The switches for the picture's layers, and in a diff for its two files.

import { adjust, state } from "address.js";
import { overview } from "data.js";
import { byId, fill, make } from "dom.js";

const LAYERS = {
  colliders: "Colliders",
  scenery: "Static scenery",
  centres: "Centres of mass",
  joints: "Joint axes and limits",
  inertia: "Chosen inertia box",
  "all-inertia": "All inertia boxes",
  grid: "Grid",
};
const SIDES = { both: "Both", source: "Source", converted: "Converted" };

// The inertia boxes of a whole robot would bury it, so they start hidden.
export const hiddenLayers = ({ hide = "all-inertia" }) => new Set(hide.split("_").filter(name => name in LAYERS));
export const shownSide = ({ side }) => (Object.hasOwn(SIDES, side) ? side : "both");

function toggleLayer(name) {
  const hidden = hiddenLayers(state());
  if (!hidden.delete(name)) hidden.add(name);
  adjust({ hide: [...hidden].join("_") || "nothing" });
}

export function showLegend(current) {
  for (const name in LAYERS) byId(`layer-${name}`).checked = !hiddenLayers(current).has(name);
  for (const side in SIDES) byId(`side-${side}`).ariaPressed = side === shownSide(current);
}

fill(byId("layers"), Object.entries(LAYERS).map(([name, label]) => make("label", [
  make("input", [], { id: `layer-${name}`, type: "checkbox", onchange: () => toggleLayer(name) }),
  make(`i.swatch.${name}`),
  label,
]))).classList.toggle("by-side", overview.isDiff);

fill(byId("sides"), Object.entries(SIDES).map(([side, label]) =>
  make("button", [side !== "both" && make(`i.swatch.${side}`), label], { id: `side-${side}`, onclick: () => adjust({ side }) }),
)).hidden = !overview.isDiff;

// On a phone the key would take the room that the findings need.
byId("key").open = matchMedia("(min-width: 900px) and (min-height: 700px)").matches;
