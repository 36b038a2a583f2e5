// Shows the overview or one asset, as the address says.

import { onChange, state } from "address.js";
import { closeAsset, showAsset } from "asset.js";
import { assets } from "data.js";
import { byId, fill } from "dom.js";
import { showLibrary } from "library.js";
import { buildOverview } from "overview.js";
import { pause } from "playback.js";

const reportTitle = document.title;
let overviewScroll = 0;

function showOverview(current, isReturning) {
  closeAsset();
  pause();
  if (!byId("statuses").hasChildNodes()) buildOverview();
  fill(byId("lost-asset"), `${current.asset} is not in this report.`).hidden = !current.asset;
  showLibrary(current);
  if (isReturning) {
    byId("shown").focus({ preventScroll: true });
    scrollTo(0, overviewScroll);
  }
}

function show() {
  const current = state(), wasOnAsset = !byId("asset").hidden;
  const only = assets.length === 1 && !current.asset ? assets[0] : undefined;
  const asset = only ?? assets.find(({ title }) => title === current.asset);
  // In a long report, the overview shows before the data of the assets has been read.
  if (asset && document.readyState === "loading") return document.addEventListener("DOMContentLoaded", show);
  if (!wasOnAsset) overviewScroll = scrollY;
  byId("overview").hidden = Boolean(asset);
  byId("asset").hidden = !asset;
  document.title = asset ? `${asset.title} · ${reportTitle}` : reportTitle;
  if (asset) showAsset(asset, current);
  else showOverview(current, wasOnAsset);
}

history.scrollRestoration = "manual";
onChange(show);
show();
