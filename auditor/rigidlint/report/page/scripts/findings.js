// An asset's findings, as cards. What a reader acts on, the remedy and the file, is in full size.

import { adjust, choosing, link } from "address.js";
import { isUnchecked, overview } from "data.js";
import { badge, breakable, figure, fill, growingList, make, plural, prose, sum, table } from "dom.js";
import { passes } from "filters.js";
import { repairBlock } from "repairs.js";

const CARDS_AT_ONCE = 40;
const FEW_CARDS = 5; // which need no menu of rules

const code = text => make("code", breakable(text));
export const nameOf = ({ object }) => (object && object !== "/" ? object : "the whole scene");

/** There may be thousands, so their names are drawn once they are unfolded. */
function copiesOf({ count, copies = [] }) {
  const unnamed = count - 1 - copies.length, list = make("div");
  const ontoggle = () => fill(list, copies.map(copy => make("p", code(copy))), unnamed && make("p", `and ${figure(unnamed)} more`));
  return make("details", [make("summary", plural(count - 1, "more object")), list], { ontoggle });
}

function factsOf(finding) {
  const { source, related } = finding;
  const renamed = source && source.object !== finding.object;
  const facts = {
    Remedy: finding.hint && make("b", prose(finding.hint)),
    Cause: finding.cause && make("b", finding.cause),
    Source: source?.place && [code(source.place), renamed && [" as ", code(source.object)]],
    [overview.isDiff ? "Converted" : "File"]: finding.place !== source?.place && finding.place && code(finding.place),
    Engines: finding.engines && `Holds for ${finding.engines}`,
    Variant: finding.variant && code(finding.variant),
    With: related?.map(({ object, place }) => make("p", [code(object), place && [" in ", code(place)]])),
    "Also on": finding.count > 1 && copiesOf(finding),
  };
  return make("dl", Object.entries(facts).map(([term, value]) => value && [make("dt", term), make("dd", value)]));
}

function findingCard(finding) {
  const isRepaired = finding.repair?.state === "written";
  const heading = link("a.item", [
    isRepaired ? badge("passed", "repaired") : badge(finding.severity),
    make("b", finding.rule),
    make("span.object", breakable(nameOf(finding))),
    finding.replay && badge("replay", "playback"),
  ], choosing({ finding: finding.id }), adjust);
  // The whole card can be clicked, but text in it can still be selected and copied.
  const onclick = event => {
    if (!event.target.closest("a, summary") && getSelection().isCollapsed) heading.click();
  };
  const card = make(`article.finding.${isRepaired ? "passed" : finding.severity}`, [
    make("h2", heading),
    finding.values && table("values.sides", ["", "Source", "Converted"], [[prose(finding.values[0] ?? ""), ...finding.values.slice(1)]]),
    finding.message && make("p", finding.message),
    factsOf(finding),
    finding.repair && repairBlock(finding.repair, finding),
  ], { onclick });
  card.dataset.choice = finding.id;
  return card;
}

/** Says no more than was checked. */
function nothingFound(asset) {
  if (isUnchecked(asset)) return "This was not checked in full, so the lack of findings is no pass.";
  if (asset.status === "part") return "This file is checked through the asset that it is a part of.";
  if (asset.status === "no-physics") return "This file has no physics to check.";
  if (asset.unexamined.length) return "No findings in what was examined. See “Not examined” for the rest.";
  return overview.isDiff ? "No differences." : "No findings.";
}

function ruleMenu(asset, state) {
  const rules = [...Map.groupBy(asset.kinds, kind => kind.rule)];
  const options = rules.map(([rule, kinds]) => new Option(`${rule} (${figure(sum(kinds.map(kind => kind.count)))})`, rule, false, rule === state.rule));
  const onchange = event => adjust({ rule: event.target.value, ...choosing({}) });
  return rules.length > 1 && make("select", [new Option(`All ${rules.length} rules`, ""), options], { id: "own-rule", ariaLabel: "Rule", onchange });
}

export function findingsPanel(asset, details, state) {
  const shown = details.findings.filter(finding => passes(finding, state));
  const hidden = sum(details.findings.filter(finding => !passes(finding, state)).map(finding => finding.count));
  const showAll = link("a", "Show all", { severity: "", rule: "", cause: "" }, adjust);
  const chosenRow = shown.findIndex(finding => finding.id === state.finding);
  return [
    details.findings.length > FEW_CARDS && ruleMenu(asset, state),
    hidden && make("p.notice", [`The filters hide ${plural(hidden, "finding")} here. `, showAll]),
    !details.findings.length && make("p.notice", nothingFound(asset)),
    growingList(shown, findingCard, CARDS_AT_ONCE, chosenRow + 1),
    details.moreFindings && make("p.notice", prose(`${plural(details.moreFindings, "more finding")} left out. \`--verbose\` lists them all as text.`)),
  ];
}
