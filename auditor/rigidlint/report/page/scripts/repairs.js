// Repairs as diffs: of the values in a finding, and of the lines in a file.

import { badge, breakable, make, plural, prose, table } from "dom.js";

const LINE_KINDS = { "+": "ins", "-": "del", "@": "span.quiet" };

function heading({ state, assumption }) {
  const command = assumption ? "rigidlint fix --unsafe" : "rigidlint fix";
  return {
    offered: `\`${command}\` can repair this`,
    previewed: `\`${command} --write\` would make this repair`,
    written: "This repair was made",
    refused: "This repair was tried, and not kept",
  }[state];
}

/** A vector stands in a column, so that each figure is beside the one that it replaces. */
const stacked = value => (/^[-\d.e+]+( [-\d.e+]+){1,3}$/.test(value) ? value.replaceAll(" ", "\n") : value);

function editedObjects({ object, count }, finding) {
  if (count > 1) return make("p.quiet", `on ${plural(count, "object")}`);
  return object !== finding.object && make("p.quiet", ["on ", breakable(object)]);
}

const editRow = (edit, finding) => [
  [make("code", breakable(edit.field)), editedObjects(edit, finding)],
  make("del", stacked(edit.old ?? "(not written)")),
  make("ins", stacked(edit.new ?? "(removed)")),
];

export function repairBlock(repair, finding) {
  return make("div.repair", [
    make("p", make("b", prose(heading(repair)))),
    table("edits", ["Field", "− Before", "+ After"], repair.edits.map(edit => editRow(edit, finding))),
    repair.moreEdits && make("p", `And ${plural(repair.moreEdits, "more edit")}.`),
    repair.assumption && make("p", `It assumes that ${repair.assumption}.`),
    repair.refusal && make("p", prose(`${repair.refusal}.`)),
  ]);
}

/** One changed file. Its lines are drawn once it is unfolded. */
export function changeBlock(change, open) {
  const state = change.refusal ? badge("error", "not written") : change.written ? badge("passed", "written") : badge("info", "preview");
  const lines = make("pre.diff", [], { tabIndex: 0, hidden: !change.lines.length });
  const ontoggle = () => lines.replaceChildren(...change.lines.map(line => make(LINE_KINDS[line[0]] ?? "span", line)));
  return make("details.change", [
    make("summary", [make("code", breakable(change.path)), " ", state]),
    change.refusal && make("p", prose(`${change.refusal}.`)),
    lines,
    !change.lines.length && make("p", "This file is not text. Each finding lists its edits."),
    change.moreLines && make("p", `${plural(change.moreLines, "more line")} left out. The text report has them all.`),
  ], { ontoggle, open });
}
