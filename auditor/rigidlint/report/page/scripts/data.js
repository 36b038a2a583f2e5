// The report's data, which lies in blocks at the end of the file.

import { byId, sum } from "dom.js";

export const SEVERITIES = ["error", "warning", "info"];
const UNCHECKED = ["unreadable", "incomplete", "unpaired"];

const block = name => byId(`data-${name}`).textContent;

async function unpacked(name) {
  const { body } = await fetch(`data:;base64,${block(name)}`);
  return new Response(body.pipeThrough(new DecompressionStream("deflate"))).text();
}

export const overview = JSON.parse(block("overview"));
export const detailsOf = asset => JSON.parse(block(`asset-${asset.number}`));
export const hasPicture = asset => Boolean(byId(`data-picture-${asset.number}`));
export const viewsOf = async asset => JSON.parse(await unpacked(`picture-${asset.number}`));
export const deckSource = () => unpacked("deck-gl");
export const changes = JSON.parse(block("changes"));

export const noun = overview.isDiff ? "pair" : "file";
export const isUnchecked = asset => UNCHECKED.includes(asset.status);

/** How many findings of each severity these kinds add up to. */
export const totalsOf = kinds =>
  SEVERITIES.map(severity => sum(kinds.filter(kind => kind.severity === severity).map(kind => kind.count)));

const statusOrder = Object.keys(overview.statuses);

/** The worst come first. */
export const assets = overview.assets
  .map((asset, number) => ({ ...asset, number, title: asset.paths.map(path => path.join("")).join(" → "), totals: totalsOf(asset.kinds) }))
  .sort((a, b) =>
    b.totals[0] - a.totals[0]
    || isUnchecked(b) - isUnchecked(a)
    || b.totals[1] - a.totals[1]
    || statusOrder.indexOf(a.status) - statusOrder.indexOf(b.status));
