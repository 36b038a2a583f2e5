// All that the reader has chosen lives in the address, so a reload or a link gives the same view.
// Assets and findings stand there by name, and so are found again in a later report.

import { make } from "dom.js";

export const NOTHING = "none"; // stands for the finding, once the reader has cleared the choice

export const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** The address with these changes. An empty value removes its key. */
function addressWith(changes) {
  const entries = Object.entries({ ...state(), ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(entries)}`;
}

export const onChange = listener => addEventListener("hashchange", listener);
const announce = () => dispatchEvent(new HashChangeEvent("hashchange"));

/** Notes what is already on the screen. */
export const remember = changes => history.replaceState(null, "", addressWith(changes));

/** Changes the view within a page. */
export function adjust(changes) {
  remember(changes);
  announce();
}

/** Changes the view, and lets the Back button return. */
export function visit(changes) {
  history.pushState(null, "", addressWith(changes));
  announce();
}

/** A link whose changes apply to the view as it is when the link is followed. */
export function link(selector, children, changes, follow = visit) {
  const onclick = event => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    follow(changes);
  };
  return make(selector, children, { href: addressWith(changes), onclick });
}

/** The changes that open an asset at its start, or without one the overview. */
export const opening = asset =>
  ({ asset: asset?.title, tab: "", finding: "", object: "", look: "", angle: "" });

/** The changes that choose a finding, an object or nothing, and let the camera frame that. */
export const choosing = ({ finding = "", object = "" }) => ({ finding, object, look: "" });
