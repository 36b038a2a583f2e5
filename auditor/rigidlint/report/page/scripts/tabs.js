// The sections of an asset's page. Each has a label, and draws its panel for a state.

import { assets, changes, overview } from "data.js";
import { breakable, figure, make, plural, prose, sum, table } from "dom.js";
import { findingsPanel } from "findings.js";
import { ledgerPanel } from "ledger.js";
import { runCards } from "overview.js";
import { changeBlock } from "repairs.js";

function unexaminedPanel(lines) {
  const rows = lines.map(({ name, count, value, object, place, variant }) => [
    make("b", breakable(name)),
    figure(count),
    [make("code", value), make("p", ["on ", breakable(object), variant && ` in variant ${variant}`]), make("code", breakable(place))],
  ]);
  return make("div.card", [
    make("p", "The file authors this physics, and no rule looked at it. The verdict says nothing about it."),
    table("plain", ["Name", "Objects", "The first of them"], rows),
  ]);
}

function matchingPanel({ renames, contacts, moreDetails }) {
  const section = (heading, headings, rows) =>
    rows.length && make("div.card", [make("h2", heading), table("plain", headings, rows.map(row => row.map(breakable)))]);
  return [
    section("Contacts that changed", ["Between", "And", "Now", "At the start"], contacts),
    section("Renamed", ["Source", "Converted"], renames),
    moreDetails && make("p.notice", prose(`${plural(moreDetails, "more row")} left out. \`--format json\` lists them all.`)),
  ];
}

export function tabsOf(asset, details) {
  // A report on one asset has no overview, so its page shows what belongs to the run.
  const isAlone = assets.length === 1;
  const changed = changes.filter(change => isAlone || details.changedFiles?.includes(change.path));
  const tabs = {
    findings: {
      label: overview.isDiff ? "Differences" : "Findings",
      count: sum(asset.totals),
      draw: state => [findingsPanel(asset, details, state), isAlone && [overview.nextStep && make("p.notice", prose(overview.nextStep)), runCards()]],
    },
    changes: changed.length && {
      label: "Changed files",
      count: changed.length,
      draw: () => make("div.card", changed.map(change => changeBlock(change, true))),
    },
    ledger: details.ledger && { label: "Ledger", draw: state => ledgerPanel(details.ledger, state) },
    unexamined: details.unexamined?.length && {
      label: "Not examined",
      count: details.unexamined.length,
      draw: () => unexaminedPanel(details.unexamined),
    },
    matching: (details.renames?.length || details.contacts?.length) && {
      label: "Names and contacts",
      draw: () => matchingPanel(details),
    },
  };
  return new Map(Object.entries(tabs).filter(([, tab]) => tab));
}
