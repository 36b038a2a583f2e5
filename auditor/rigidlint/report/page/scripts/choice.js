// What a chosen finding or body is in the picture, or why it is not there.

import { add, moved, scaled } from "vectors.js";

/**
 * `marked` are the paths that the choice is about in one scene, and `related` those beside them.
 * `subject` is the one that is framed.
 */
export function focusOf(scene, { finding, object }) {
  const subject = scene.side === "source" && finding ? finding.source?.object : (object ?? finding?.object);
  const marked = new Set([subject, ...(finding?.copies ?? [])].filter(Boolean));
  const movedBodies = scene.joints.filter(joint => marked.has(joint.path)).map(joint => joint.child);
  const related = new Set([...movedBodies, ...(finding?.related ?? []).map(place => place.object)].filter(Boolean));
  return { subject, marked, related };
}

export const isIn = (paths, item) => paths.has(item.path) || paths.has(item.body);

/** Points round the subject, where `motionOf` puts them. Empty if it is not in this scene. */
export function subjectPoints(scene, { subject }, motionOf) {
  const joint = scene.joints.find(({ path }) => path === subject);
  if (joint) {
    const reach = scaled([1, 1, 1], 0.8 * joint.size);
    const anchors = joint.anchors.map((anchor, end) => moved(motionOf(joint.bodies[end]), anchor));
    return anchors.flatMap(anchor => [add(anchor, reach), add(anchor, scaled(reach, -1))]);
  }
  const pieces = scene.pieces.filter(piece => subject && isIn(new Set([subject]), piece));
  if (pieces.length) return pieces.flatMap(piece => piece.points.map(point => moved(motionOf(piece.body), point)));
  return scene.origins.has(subject) ? [moved(motionOf(subject), scene.origins.get(subject))] : [];
}

/** A centre of mass or an inertia box can be far larger than its body, so it is framed only where it is at fault. */
export function massPoints(scene, { subject }, finding) {
  const mass = scene.masses.get(subject), rule = finding?.rule ?? "";
  if (mass && rule.includes("inertia")) return mass.points;
  return mass && rule.includes("center-of-mass") ? [mass.middle] : [];
}

/** Sentences on the choice, where the picture alone would puzzle. `parts` are the scenes shown, each with its focus. */
export function remarksOn({ finding, object, isLost }, parts) {
  if (isLost) return ["The finding in this address is not in this report."];
  if (!finding && !object) return [];
  const has = test => parts.filter(({ scene, focus }) => focus.subject && test(scene, focus.subject));
  const shaped = has((scene, path) => scene.piecesByBody.has(path) || [...scene.pieces, ...scene.joints].some(item => item.path === path));
  const located = has((scene, path) => scene.origins.has(path));
  const isDrawn = shaped.length || located.length;
  if (finding?.variant && finding.variant !== parts[0].scene.variant) {
    return [
      `This is in variant ${finding.variant}, and the picture shows another.`,
      isDrawn ? "The object of the same name is marked." : "Its object is not in this one.",
      "`--variant` on `rigidlint inspect` or `diff` draws that variant.",
    ];
  }
  if (shaped.length) return [];
  if (located.length) return ["It has no shape to draw, so a ring marks where it is."];
  const isPartial = parts.some(({ scene }) => scene.left_out?.includes("left out"));
  return [`Nothing is marked, since it is no body, collider or joint of the scene shown${isPartial ? ", or it was left out to keep the report small" : ""}.`];
}
