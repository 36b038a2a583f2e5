// What a chosen finding or body is in the picture, or why it is not there.

import { figure } from "dom.js";
import { add, boundsOf, moved, scaled } from "vectors.js";

/** The objects of the picture that lie inside these groups, which have no place themselves. */
function membersOf(scene, groups) {
  const placeless = new Set(groups.filter(path => path && !scene.paths.has(path)));
  const isMember = path => [...path.matchAll(/\//g)].some(({ index }) => placeless.has(path.slice(0, index)));
  return placeless.size ? [...scene.paths].filter(isMember) : [];
}

/**
 * `marked` are the paths that the choice is about in one scene, and `related` those beside them.
 * `subject` is the one that is framed, or else its `members` are, if it is a group.
 */
export function focusOf(scene, { finding, object }) {
  const subject = scene.side === "source" && finding ? finding.source?.object : (object ?? finding?.object);
  const beside = (finding?.related ?? []).map(place => place.object);
  // A finding on something without a place, such as a material, marks the objects that it names.
  const standIns = subject && !scene.paths.has(subject) ? beside : [];
  const instances = [subject, ...(finding?.copies ?? [])];
  const marked = new Set([...instances, ...(standIns.length ? standIns : membersOf(scene, instances))].filter(Boolean));
  const members = standIns.length ? [] : membersOf(scene, [subject]);
  const movedBodies = scene.joints.filter(joint => marked.has(joint.path)).map(joint => joint.child);
  const isAboutMass = !finding || /inertia|mass|density/.test(`${finding.rule} ${finding.hint}`);
  return { subject, members, marked, related: new Set([...movedBodies, ...beside].filter(Boolean)), isAboutMass };
}

export const hasMarks = ({ scene, focus }) => [...focus.marked].some(path => scene.paths.has(path));
export const isIn = (paths, item) => paths.has(item.path) || paths.has(item.body);

/** Points round the subject, where `motionOf` puts them. Empty if it is not in this scene. */
export function subjectPoints(scene, { subject, members }, motionOf) {
  const joint = scene.joints.find(({ path }) => path === subject);
  if (joint) {
    const reach = scaled([1, 1, 1], 0.8 * joint.size);
    const anchors = joint.anchors.map((anchor, end) => moved(motionOf(joint.bodies[end]), anchor));
    return anchors.flatMap(anchor => [add(anchor, reach), add(anchor, scaled(reach, -1))]);
  }
  const framed = new Set([subject, ...members].filter(Boolean));
  const pieces = scene.pieces.filter(piece => isIn(framed, piece));
  if (pieces.length) return pieces.flatMap(piece => piece.points.map(point => moved(motionOf(piece.body), point)));
  return scene.origins.has(subject) ? [moved(motionOf(subject), scene.origins.get(subject))] : [];
}

/** A centre of mass or an inertia box can be far larger than its body, so it is framed only where it is at fault. */
export function massPoints(scene, { subject }, finding) {
  const mass = scene.masses.get(subject), rule = finding?.rule ?? "";
  if (mass && rule.includes("inertia")) return mass.points;
  return mass && rule.includes("center-of-mass") ? [mass.middle] : [];
}

function inertiaRemark({ scene, focus }, finding) {
  const points = finding?.rule.includes("inertia") && scene.masses.get(focus.subject)?.points;
  return points && !boundsOf(points).radius && "Its inertia gives no box, so only its centre of mass shows.";
}

function copiesRemark({ count, copies = [] } = {}) {
  const named = copies.length + 1;
  return count > named && `Only the first ${figure(named)} of its ${figure(count)} objects are marked.`;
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
  if (holding.length) {
    const shapeless = holding.every(isShapeless) && "It has no shape to draw, so a ring marks where it is.";
    return [shapeless, inertiaRemark(holding.at(-1), finding), copiesRemark(finding)];
  }
  if (parts.some(({ focus }) => focus.members.length)) return ["It is a group, so what is inside it is marked.", copiesRemark(finding)];
  if (parts.some(hasMarks)) return ["It has no place itself, so the other objects that the finding names are marked."];
  const isPartial = parts.some(({ scene }) => scene.left_out);
  return [`Nothing is marked, since it is no body, collider or joint of the scene shown${isPartial ? ", or it was left out to keep the report small" : ""}.`];
}
