// Which assets and findings the filters let through.

import { assets } from "data.js";

export const NO_CAUSE = "no known cause";
export const NO_FILTERS = { search: "", status: "", severity: "", rule: "", cause: "", folder: "", unexamined: "" };

export const causeOf = finding => finding.cause ?? NO_CAUSE;
const allows = (wanted, value) => !wanted || wanted === value;

/** Equal for two states that filter alike. */
export const filterKey = state => JSON.stringify(Object.keys(NO_FILTERS).map(name => state[name]));
export const isFiltered = state => Object.keys(NO_FILTERS).some(name => state[name]);

/** For a finding, or for a kind of finding as the overview counts them. */
export const passes = (finding, { severity, rule, cause }) =>
  allows(severity, finding.severity) && allows(rule, finding.rule) && allows(cause, causeOf(finding));

function hasWords(asset, words) {
  const kinds = asset.kinds.flatMap(kind => [kind.rule, kind.cause]);
  const text = [asset.title, asset.objects, ...kinds].join(" ").toLowerCase();
  return words.every(word => text.includes(word));
}

export function matchingAssets(state) {
  const asksForFindings = state.severity || state.rule || state.cause;
  const words = state.search?.toLowerCase().split(/\s+/);
  return assets.filter(asset =>
    allows(state.status, asset.status)
    && allows(state.folder, asset.folder)
    && (!state.unexamined || asset.unexamined.includes(state.unexamined))
    && (!asksForFindings || asset.kinds.some(kind => passes(kind, state)))
    && (!words || hasWords(asset, words)));
}
