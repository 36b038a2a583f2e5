// The small axes in the picture's corner, which show how the world is turned.

import { byId } from "dom.js";
import { unit } from "vectors.js";

export function drawCompass(viewport) {
  if (!viewport) return;
  [..."xyz"].forEach((name, axis) => {
    // A column of the view matrix is that axis as the camera sees it. On a page, y runs down.
    const [right, up] = unit([...viewport.viewMatrix].slice(4 * axis, 4 * axis + 3));
    const [line, label] = byId(`compass-${name}`).children;
    line.setAttribute("d", `M0 0L${18 * right} ${-18 * up}`);
    label.setAttribute("transform", `translate(${25 * right} ${-25 * up})`);
  });
}
