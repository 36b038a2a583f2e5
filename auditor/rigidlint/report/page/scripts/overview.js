// The state of a whole library: its counts by status, cause, rule and folder. Each row is counted
// as the filter that it links to would count it.

import { SEVERITIES, assets, changes, isUnchecked, noun, overview, totalsOf } from "data.js";
import { badge, breakable, byId, figure, fill, make, plural, prose, sum, table } from "dom.js";
import { causeOf } from "filters.js";
import { buildLibrary, filterLink } from "library.js";
import { changeBlock } from "repairs.js";

const LONG_TABLE = 12; // rows, beyond which a table of minor interest is folded
const ASSETS = overview.isDiff ? "Pairs" : "Files";
const SEVERITY_HEADINGS = ["Errors", "Warnings", "Infos"];

const kinds = assets.flatMap(asset => asset.kinds.map(kind => ({ ...kind, asset })));
const assetCount = own => new Set(own.map(kind => kind.asset)).size;
const findingCount = own => sum(own.map(kind => kind.count));
const byTotals = (a, b) => b[0] - a[0] || b[1] - a[1] || b[2] - a[2];

const card = (id, heading, content) => make("section.card", [make("h2", heading), content], { id });
const foldedCard = (id, heading, content, open) =>
  make("details.card", [make("summary", make("h2", heading)), content], { id, open });

function statusTiles() {
  const statuses = Object.entries(overview.statuses);
  const tiles = statuses.map(([status, count]) =>
    filterLink(`a.tile.${status}`, [make("b", figure(count)), make("span.status", status)], { status }));
  return [
    make("div.tiles", tiles),
    make("div.bar", statuses.map(([status, count]) => make(`span.${status}`, [], { style: `flex: ${count}` }))),
    overview.nextStep && make("p", prose(overview.nextStep)),
  ];
}

function ruleTable() {
  const rank = ([kind]) => SEVERITIES.indexOf(kind.severity);
  const groups = [...Map.groupBy(kinds, kind => `${kind.severity} ${kind.rule}`).values()]
    .sort((a, b) => rank(a) - rank(b) || findingCount(b) - findingCount(a));
  const rows = groups.map(own => {
    const { severity, rule } = own[0];
    const name = [filterLink("a", rule, { severity, rule }), " ", badge(severity)];
    return [[name, make("p.quiet", prose(overview.rules[rule] ?? ""))], figure(findingCount(own)), figure(assetCount(own))];
  });
  return table("counts", ["Rule", "Findings", ASSETS], rows, ["Total", figure(findingCount(kinds)), ""]);
}

const uncheckedNote = count => count && [" ", badge("incomplete", `${figure(count)} unchecked`)];

/** `groups` have a name, their kinds of finding and their count of assets, and may count the unchecked ones. */
function severityTable(heading, filter, groups) {
  const rows = groups
    .map(group => ({ ...group, totals: totalsOf(group.kinds) }))
    .sort((a, b) => byTotals(a.totals, b.totals))
    .map(({ name, totals, count, unchecked }) => [
      [filterLink("a", breakable(name), { [filter]: name }), uncheckedNote(unchecked)],
      ...totals.map(figure),
      figure(count),
    ]);
  return table("counts", [heading, ...SEVERITY_HEADINGS, ASSETS], rows, ["Total", ...totalsOf(kinds).map(figure), ""]);
}

function causeCard() {
  const groups = [...Map.groupBy(kinds, causeOf)].map(([name, own]) => ({ name, kinds: own, count: assetCount(own) }));
  const note = make("p.quiet", "Each difference is counted once. A pair may have several causes.");
  return card("causes", "By cause", [severityTable("Cause", "cause", groups), note]);
}

function folderCard() {
  const groups = [...Map.groupBy(assets, asset => asset.folder)]
    .map(([name, own]) => ({ name, kinds: own.flatMap(asset => asset.kinds), count: own.length, unchecked: own.filter(isUnchecked).length }));
  const isUseful = groups.length > 1 && groups.length < assets.length;
  return isUseful && foldedCard("folders", "By folder", severityTable("Folder", "folder", groups), groups.length <= LONG_TABLE);
}

function unexaminedCard() {
  const names = [...Map.groupBy(assets.flatMap(asset => asset.unexamined), name => name)]
    .sort(([, a], [, b]) => b.length - a.length);
  const rows = names.map(([name, uses]) => [filterLink("a", breakable(name), { unexamined: name }), figure(uses.length)]);
  const note = make("p", "No rule looked at this physics, so “passed” says nothing about it.");
  const heading = `Not examined: ${plural(names.length, "name")}`;
  return rows.length && foldedCard("not-examined", heading, [note, table("counts", ["Name", ASSETS], rows)], rows.length <= LONG_TABLE);
}

function listCard(id, heading, lines) {
  const list = make("ul", lines.map(line => make("li", line)));
  return lines.length && foldedCard(id, `${heading}: ${figure(lines.length)}`, list, lines.length <= LONG_TABLE);
}

/** What belongs to the run and to none of its assets. */
export const runCards = () => [
  listCard("skipped", "Skipped files", overview.skipped.map(({ path, reason }) => `${path}: ${reason}`)),
  listCard("waivers", "Waivers that match nothing", overview.unusedWaivers),
];

export function buildOverview() {
  fill(byId("statuses"), statusTiles());
  fill(byId("breakdowns"), [
    overview.isDiff && kinds.length && causeCard(),
    card("rules", "By rule", kinds.length ? ruleTable() : make("p", `No rule has a finding in any ${noun} that was checked.`)),
    folderCard(),
    unexaminedCard(),
    changes.length && foldedCard("changes", `Changes to ${plural(changes.length, "file")}`, changes.map(change => changeBlock(change, false)), false),
    runCards(),
  ]);
  buildLibrary();
}
