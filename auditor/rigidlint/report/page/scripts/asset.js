// One asset's page: its heading, its tabs, and which finding or body is chosen.

import { NOTHING, adjust, link, opening } from "address.js";
import { assets, detailsOf, isUnchecked, noun, overview } from "data.js";
import { badge, byId, enableArrowKeys, figure, fill, make, plural } from "dom.js";
import { filterKey, isFiltered, matchingAssets, passes } from "filters.js";
import { titleOf, unexaminedBadge } from "library.js";
import { showPicture } from "picture.js";
import { tabsOf } from "tabs.js";

let open; // the asset, its details and tabs, and what its panel was last drawn for

function neighbourLinks(asset, state) {
  const listed = matchingAssets(state), row = listed.indexOf(asset);
  const step = (label, other) => (row >= 0 && other ? link("a", label, opening(other)) : make("span.quiet", label));
  return [
    link("a", isFiltered(state) ? `← ${plural(listed.length, `filtered ${noun}`)}` : "← Overview", opening()),
    step("Previous", listed[row - 1]),
    row >= 0 && make("span.quiet", `${figure(row + 1)} of ${figure(listed.length)}`),
    step("Next", listed[row + 1]),
  ];
}

function drawHeading(asset, details) {
  fill(byId("name"), titleOf(asset));
  fill(byId("facts"), [
    badge(asset.status),
    unexaminedBadge(asset),
    details.engineVerdicts && make("b", details.engineVerdicts),
    details.reason && make(isUnchecked(asset) ? "b" : "span", details.reason),
    details.facts.map(fact => make("span", fact)),
  ]);
}

function drawPanel(name, state) {
  const focused = document.activeElement.id;
  byId("asset").dataset.tab = name;
  fill(byId("tabs"), [...open.tabs].map(([key, { label, count }]) => {
    const tab = link("a", [label, count !== undefined && make("span.count", figure(count))], { tab: key }, adjust);
    return Object.assign(tab, { id: `tab-${key}`, ariaCurrent: key === name ? "page" : null });
  }));
  fill(byId("panel"), open.tabs.get(name).draw(state)).scrollTop = 0;
  byId(focused)?.focus({ preventScroll: true });
}

/** Until the reader chooses, the first error or warning is marked, with the whole scene in view. */
function choiceOf(name, state) {
  const { findings } = open.details;
  if (state.object) return { object: state.object, isFramed: true };
  if (state.finding === NOTHING) return {};
  if (state.finding) {
    const finding = findings.find(({ id }) => id === state.finding);
    return { finding, isFramed: true, isLost: !finding };
  }
  const first = findings.find(finding => passes(finding, state) && finding.severity !== "info");
  return name === "findings" ? { finding: first } : {};
}

function markChoice({ finding, object }, shouldScroll) {
  for (const element of byId("panel").querySelectorAll("[data-choice]")) {
    const isChosen = element.dataset.choice === (object ?? finding?.id);
    element.classList.toggle("chosen", isChosen);
    element.querySelector(".item").ariaCurrent = isChosen ? "true" : null;
    if (isChosen && shouldScroll) element.scrollIntoView({ block: "nearest" });
  }
}

export function showAsset(asset, state) {
  const isNew = open?.asset !== asset;
  if (isNew) {
    const details = detailsOf(asset);
    open = { asset, details, tabs: tabsOf(asset, details) };
    drawHeading(asset, details);
  }
  const name = [state.tab, overview.firstTab, "findings"].find(tab => open.tabs.has(tab));
  const panelKey = [name, state.sort, filterKey(state)].join();
  const isRedrawn = open.panelKey !== panelKey, isResorted = open.name === name && isRedrawn;
  if (isRedrawn) {
    fill(byId("neighbours"), assets.length > 1 && neighbourLinks(asset, state));
    drawPanel(name, state);
  }
  if (isNew) {
    scrollTo(0, 0);
    byId("name").focus({ preventScroll: true });
  }
  const choice = choiceOf(name, state), chosen = state.object ?? state.finding;
  markChoice(choice, choice.isFramed && !isResorted && (isRedrawn || chosen !== open.chosen));
  Object.assign(open, { name, panelKey, chosen });
  showPicture(asset, choice, state);
}

export function closeAsset() {
  open = undefined;
}

enableArrowKeys(byId("panel"));
