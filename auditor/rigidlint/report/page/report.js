"use strict";
// The list, the overview and the asset page. Text from scenes only ever becomes a text node.

const SEVERITIES = ["error", "warning", "info"];
const LIST_ROWS = 300;
const OVERVIEW_ROWS = 10;
const byId = id => document.getElementById(id);
const data = id => JSON.parse(byId(id).textContent);
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function make(tag, className, children = [], properties = {}) {
  const element = Object.assign(document.createElement(tag), { className }, properties);
  element.append(...[children].flat().filter(Boolean));
  return element;
}

const index = data("index");
const statusOrder = Object.keys(index.statuses);
const assets = index.assets.map((asset, number) => {
  const found = Object.entries(asset.counts).map(([key, count]) => [...key.split(" "), count]);
  const totals = SEVERITIES.map(level => found.reduce((sum, [severity, , count]) => sum + (severity === level) * count, 0));
  const text = [asset.title, asset.words, ...found.map(([, rule]) => rule)].join(" ").toLowerCase();
  return { ...asset, number, found, totals, text };
}).sort((a, b) => b.totals[0] - a.totals[0] || b.totals[1] - a.totals[1] || statusOrder.indexOf(a.status) - statusOrder.indexOf(b.status));

const passesFilters = (severity, rule) => ["", severity].includes(byId("severity").value) && ["", rule].includes(byId("rule").value);

function matches(asset) {
  const narrowed = byId("severity").value || byId("rule").value;
  return byId("search").value.toLowerCase().split(/\s+/).every(word => asset.text.includes(word))
    && ["", asset.status].includes(byId("status").value)
    && (!narrowed || asset.found.some(([severity, rule]) => passesFilters(severity, rule)));
}

function assetRow(asset) {
  const paths = asset.title.split(" → ").map(path => path.split(/[\\/]/));
  const name = paths.map(parts => parts.at(-1)).join(" → "), folder = paths.at(-1).slice(0, -1).slice(-3).join("/");
  const badges = asset.totals.map((count, n) => count && make("span", `badge ${SEVERITIES[n]}`, String(count), { title: plural(count, SEVERITIES[n]) }));
  const label = make("span", "label", [make("b", "", name), make("span", "quiet", [asset.status, folder].filter(Boolean).join(" · "))]);
  const chosen = location.hash === `#${asset.number}` ? "chosen" : "";
  return make("a", `row ${chosen}`, [make("span", `dot ${asset.status}`), label, ...badges], { href: `#${asset.number}`, title: asset.title });
}

function showList() {
  const shown = assets.filter(matches);
  const cut = shown.length > LIST_ROWS ? `; the worst ${LIST_ROWS} are listed` : "";
  byId("shown").textContent = `${shown.length.toLocaleString("en")} of ${plural(assets.length, "asset")}${cut}`;
  byId("assets").replaceChildren(...shown.slice(0, LIST_ROWS).map(assetRow));
}

function toggleFilter(id, value) {
  byId(id).value = byId(id).value === value ? "" : value;
  showList();
}

function showOverview() {
  for (const [status, count] of Object.entries(index.statuses)) {
    byId("bar").append(make("span", status, [], { style: `flex: ${count}`, title: status }));
    byId("tiles").append(make("a", status, [make("b", "", count.toLocaleString("en")), status], { onclick: () => toggleFilter("status", status) }));
    byId("status").append(new Option(status));
  }
  const spread = new Map();
  for (const key of assets.flatMap(asset => Object.keys(asset.counts))) spread.set(key, (spread.get(key) ?? 0) + 1);
  const rules = [...spread].map(([key, count]) => [...key.split(" "), count]);
  rules.sort((a, b) => (a[0] === "info") - (b[0] === "info") || b[2] - a[2]);
  const most = Math.max(...rules.slice(0, OVERVIEW_ROWS).map(rule => rule[2]));
  byId("common").append(...rules.slice(0, OVERVIEW_ROWS).map(([severity, rule, count]) => make("a", `row ${severity}`, [
    make("span", "dot"),
    make("span", "label", [make("b", "", rule), make("span", "quiet", index.rules[rule] ?? "Not checked.")]),
    make("span", "meter", make("span", "", [], { style: `width: ${(100 * count) / most}%` })),
    make("span", "amount quiet", plural(count, "asset")),
  ], { onclick: () => toggleFilter("rule", rule), title: `${severity}: ${index.rules[rule] ?? rule}` })));
  byId("rule").append(...[...new Set(rules.map(([, rule]) => rule))].sort().map(rule => new Option(rule)));
  byId("worst").append(...assets.filter(asset => asset.totals[0] + asset.totals[1]).slice(0, OVERVIEW_ROWS).map(assetRow));
  for (const id of ["common", "worst"]) if (!byId(id).children.length) byId(id).append(make("p", "quiet", "Nothing to report."));
}

function findingCard(finding, choose) {
  const place = ({ file, line }) => file && file.split(/[\\/]/).at(-1) + (line ? `:${line}` : "");
  const places = [...new Set([finding.source, finding].filter(Boolean).map(place).filter(Boolean))].join(" → ");
  const notes = [finding.count > 1 && `${finding.count} times`, finding.variant && `variant ${finding.variant}`, finding.cause && `cause: ${finding.cause}`];
  const objects = [finding, finding.source, ...finding.copies, ...finding.related].filter(Boolean).map(item => item.object);
  return make("button", `finding ${finding.severity}`, [
    make("span", "badge", finding.rule),
    make("b", "", finding.object.split("/").at(-1) || "scene", { title: finding.object }),
    make("p", "", finding.message),
    make("p", "quiet", `Hint: ${finding.hint}`),
    make("p", "quiet", [places, ...notes].filter(Boolean).join(" · ")),
  ], { onclick: event => choose(event.currentTarget, objects) });
}

function showAsset(asset) {
  const detail = data(`data${asset.number}`);
  const views = detail.views.some(view => view.pieces.length + Object.keys(view.masses).length) ? detail.views : [];
  const draw = objects => {
    try {
      if (views.length) drawViews(byId("view"), views, new Set(objects), asset.title);
    } catch (error) {
      byId("left-out").textContent = `The picture cannot be drawn: ${error.message}`;
    }
  };
  const choose = (element, objects) => {
    const again = element.classList.contains("chosen");
    byId("asset").querySelectorAll(".chosen").forEach(other => other.classList.remove("chosen"));
    element.classList.toggle("chosen", !again);
    draw(again ? [] : objects);
  };
  byId("name").textContent = asset.title;
  const facts = [detail.reason, ...(detail.facts ?? [])].filter(Boolean);
  byId("facts").replaceChildren(make("span", `badge ${asset.status}`, asset.status), ...facts.map(fact => make("span", "quiet", fact)));
  const findings = detail.findings.filter(finding => passesFilters(finding.severity, finding.rule));
  const notes = [
    !detail.findings.length && "No findings.",
    findings.length < detail.findings.length && `The filters hide ${plural(detail.findings.length - findings.length, "finding")}.`,
    detail.moreFindings && `${plural(detail.moreFindings, "more finding")} left out: report on this asset alone to see them.`,
  ];
  byId("findings").replaceChildren(...findings.map(finding => findingCard(finding, choose)), ...notes.filter(Boolean).map(note => make("p", "card quiet", note)));
  byId("ledger").hidden = !detail.ledger?.length;
  byId("bodies").replaceChildren(...(detail.ledger ?? []).map(([path, ...cells]) =>
    make("tr", "", cells.map(cell => make("td", "", cell)), { title: path, onclick: event => choose(event.currentTarget, [path]) })));
  byId("more-bodies").textContent = detail.moreBodies ? `${detail.moreBodies} more left out: rigidlint inspect lists them all.` : "";
  byId("picture").hidden = !views.length;
  const leftOut = views.map(view => view.left_out).filter(Boolean).join("; ");
  byId("left-out").textContent = leftOut ? `To keep this report small: ${leftOut}.` : "Drag to turn. Choose a finding to see its object.";
  draw([]);
}

function show() {
  const asset = assets.find(candidate => `#${candidate.number}` === location.hash);
  byId("overview").hidden = Boolean(asset);
  byId("asset").hidden = !asset;
  showList();
  if (asset) showAsset(asset);
}

showOverview();
if (assets.length === 1 && !location.hash) history.replaceState(null, "", "#0");
byId("search").addEventListener("input", showList);
for (const id of ["status", "severity", "rule"]) byId(id).addEventListener("change", show);
addEventListener("hashchange", show);
show();
