// The overview's list of assets, with its search and filters.

import { adjust, link, opening, visit } from "address.js";
import { SEVERITIES, assets, noun, overview } from "data.js";
import { badge, breakable, byId, enableArrowKeys, figure, fill, growingList, make, plural } from "dom.js";
import { NO_FILTERS, causeOf, filterKey, isFiltered, matchingAssets } from "filters.js";

const ROWS_AT_ONCE = 50;

const controls = {};
const clear = make("button", "Clear", { onclick: () => adjust(NO_FILTERS) });
let listedKey;

/** A link that lists exactly the assets which these filters find. */
export const filterLink = (selector, children, filters) =>
  link(selector, children, { ...NO_FILTERS, ...filters }, changes => {
    visit(changes);
    byId("shown").focus();
  });

/** A path, or the two of a pair, in which the file's name stands out. */
export const titleOf = asset => asset.paths.map(([folder, name], side) =>
  make("span.path", [side && "→ ", breakable(folder), make("b", breakable(name))]));

/** Stands beside a status, which says nothing of this physics. */
export const unexaminedBadge = ({ unexamined }) =>
  unexamined.length && badge("unexamined", `${figure(unexamined.length)} not examined`);

function assetRow(asset) {
  const counts = SEVERITIES.map((severity, n) => asset.totals[n] && badge(severity, plural(asset.totals[n], severity)));
  const summary = make("span.badges", [make(`span.status.${asset.status}`, asset.status), counts, unexaminedBadge(asset)]);
  return make("div", link("a.item.row", [titleOf(asset), summary, asset.caveat && make("span.caveat", asset.caveat)], opening(asset)));
}

function select(name, label, values) {
  const options = [new Option(label, ""), [...new Set(values)].map(value => new Option(value, value))];
  const onchange = event => adjust({ [name]: event.target.value });
  return (controls[name] = make("select", options, { id: name, ariaLabel: name, onchange }));
}

export function buildLibrary() {
  const kinds = assets.flatMap(asset => asset.kinds);
  const unexamined = assets.flatMap(asset => asset.unexamined).sort();
  controls.search = make("input", [], {
    id: "search",
    type: "search",
    placeholder: "Search paths, objects and rules",
    ariaLabel: "Search",
    oninput: event => adjust({ search: event.target.value }),
  });
  fill(byId("filters"), [
    controls.search,
    select("status", "Any status", Object.keys(overview.statuses)),
    select("severity", "Any severity", SEVERITIES),
    select("rule", "Any rule", kinds.map(kind => kind.rule).sort()),
    overview.isDiff && select("cause", "Any cause", kinds.map(causeOf).sort()),
    select("folder", "Any folder", assets.map(asset => asset.folder).sort()),
    unexamined.length && select("unexamined", "Any coverage", unexamined),
    clear,
  ]);
  enableArrowKeys(byId("assets"));
}

export function showLibrary(state) {
  if (listedKey === filterKey(state)) return;
  listedKey = filterKey(state);
  for (const [name, control] of Object.entries(controls)) control.value = state[name] ?? "";
  clear.disabled = !isFiltered(state);
  const shown = matchingAssets(state);
  const ofAll = isFiltered(state) ? `${figure(shown.length)} of ` : "";
  fill(byId("shown"), ofAll + plural(assets.length, noun));
  fill(byId("assets"), growingList(shown, assetRow, ROWS_AT_ONCE));
}
