// What a chosen finding or body is in the picture, or why it is not there.

import { add, moved, scaled } from "vectors.js";

/**
 * `marked` are the paths that the choice is about in one scene, and `related` those beside them.
 * `subject` is the one that is framed.
 */
export function focusOf(scene, { finding, object }) {
  const subject = scene.side === "source" && finding ? finding.source?.object : (object ?? finding?.object);
  const beside = (finding?.related ?? []).map(place => place.object);
  // A finding on something without a place, such as a material, marks the objects that it names.
  const standIns = subject && !scene.paths.has(subject) ? beside : [];
  const marked = new Set([subject, ...(finding?.copies ?? []), ...standIns].filter(Boolean));
  const movedBodies = scene.joints.filter(joint => marked.has(joint.path)).map(joint => joint.child);
  const isAboutMass = !finding || /inertia|mass|density/.test(`${finding.rule} ${finding.hint}`);
  return { subject, marked, related: new Set([...movedBodies, ...beside].filter(Boolean)), isAboutMass };
}

export const hasMarks = ({ scene, focus }) => [...focus.marked].some(path => scene.paths.has(path));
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
  const holding = parts.filter(({ scene, focus }) => scene.paths.has(focus.subject));
  if (finding?.variant && finding.variant !== parts[0].scene.variant) {
    return [
      `This is in variant ${finding.variant}, and the picture shows another.`,
      holding.length ? "The object of the same name is marked." : "Its object is not in this one.",
      "`--variant` on `rigidlint inspect` or `diff` draws that variant.",
    ];
  }
  const isShapeless = ({ scene, focus }) => scene.origins.has(focus.subject) && !scene.piecesByBody.has(focus.subject);
  if (holding.length) return holding.every(isShapeless) ? ["It has no shape to draw, so a ring marks where it is."] : [];
  if (parts.some(hasMarks)) return ["It has no place itself, so the other objects that the finding names are marked."];
  const isPartial = parts.some(({ scene }) => scene.left_out?.includes("left out"));
  return [`Nothing is marked, since it is no body, collider or joint of the scene shown${isPartial ? ", or it was left out to keep the report small" : ""}.`];
}
