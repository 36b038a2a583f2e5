// What each body weighs and why: as a tree, or ranked by one of its columns.

import { adjust, choosing, link } from "address.js";
import { breakable, make, prose } from "dom.js";

const DEEPEST_INDENT = 10;
const HEADINGS = {
  tree: "Body and joint",
  mass: "Mass (kg)",
  source: "Mass from",
  centre: "Centre (m)",
  inertia: "Ixx, Iyy, Izz (kg·m²)",
};

/** `sort` is a column, which puts its largest first, or a column after a minus for the reverse. */
function parsed(sort = "") {
  const column = sort.replace(/^-/, "");
  return { column: Object.hasOwn(HEADINGS, column) ? column : "tree", isReversed: sort.startsWith("-") };
}

function sorted(rows, { column, isReversed }) {
  if (column === "tree") return rows;
  const amount = row => row.amounts[column] ?? 0;
  const ranked = rows.toSorted((a, b) => (column === "source" ? b.source.localeCompare(a.source) : amount(b) - amount(a)));
  return isReversed ? ranked.reverse() : ranked;
}

function headingCell(column, order) {
  const isSorted = column === order.column, isTree = column === "tree";
  const next = isTree ? "" : isSorted && !order.isReversed ? `-${column}` : column;
  const direction = isTree ? "other" : order.isReversed ? "ascending" : "descending";
  const button = make("button", HEADINGS[column], {
    id: `sort-${column}`,
    title: isTree ? "Show as a tree" : "Sort by this",
    onclick: () => adjust({ sort: next }),
  });
  return make("th", button, { ariaSort: isSorted ? direction : null });
}

function shareOfTotal(share) {
  if (!(share > 0 && share <= 1)) return null;
  const text = share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
  return make("p.share.quiet", text, { style: `--share: ${100 * share}%` });
}

function bodyRow(body, isTree) {
  const name = link("a.item", breakable(body.name), choosing({ object: body.path }), adjust);
  const shares = body.shares.map(([collider, mass, derivation]) =>
    make("p.quiet", `${collider}: ${mass} kg${derivation && ` from ${derivation}`}`));
  const cells = {
    tree: make("div.branch", [name, body.kind !== "dynamic" && ` (${body.kind})`, body.joints && make("p.quiet", body.joints)]),
    mass: [make("b", body.mass), shareOfTotal(body.amounts.share)],
    source: [body.source, make("p.quiet", body.colliders ? `collides as ${body.colliders}` : "no collider"), shares],
    centre: body.centre,
    inertia: body.inertia,
  };
  const onclick = event => {
    if (event.target !== name) name.click();
  };
  const row = make("tr", Object.entries(cells).map(([column, content]) => {
    const cell = make(`td.${column}`, content);
    cell.dataset.heading = HEADINGS[column]; // for the narrow layout, which has no columns
    return cell;
  }), { title: body.path, onclick });
  row.dataset.choice = body.path;
  row.classList.toggle("child", isTree && body.depth > 0);
  row.style.setProperty("--depth", isTree ? Math.min(body.depth, DEEPEST_INDENT) : 0);
  return row;
}

export function ledgerPanel({ rows, total, notes }, state) {
  const order = parsed(state.sort);
  return make("div.card.ledger", [
    make("h2", total, { id: "total" }),
    notes.map(note => make("p.quiet", prose(note))),
    rows.length && make("table", [
      make("thead", make("tr", Object.keys(HEADINGS).map(column => headingCell(column, order)))),
      make("tbody", sorted(rows, order).map(body => bodyRow(body, order.column === "tree")), { id: "bodies" }),
    ]),
  ]);
}
