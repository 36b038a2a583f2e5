// Where the camera looks: at the whole scene, at what is chosen, or where the address says.

import { massPoints, subjectPoints } from "choice.js";
import { motionsAt } from "playback.js";
import { boundsOf, length, moved, subtract } from "vectors.js";

const MARGIN = 1.15;
const CHOICE_MARGIN = 1.8; // times its size, which is enough to see what is next to it
const POINT_SHARE = 0.6; // of the scene that is shown round something without a size
const FARTHEST_FLIGHT = 5; // sizes of the scene. The camera does not follow a body beyond this

/** The camera that shows all of a ball. */
export const cameraFor = ({ centre, radius }) => ({ target: centre, span: 2 * radius * MARGIN });

/** Round the bodies of these scenes, wherever a replay takes them up to its failure. */
export function sceneBounds(scenes, replay) {
  const points = scenes.flatMap(scene => scene.extent);
  const start = boundsOf(points.length ? points : [[0, 0, 0]]);
  start.radius ||= 1;
  if (!replay) return start;
  const frames = [0, replay.failed_frame >> 1, replay.failed_frame].map(frame => motionsAt(frame));
  const flown = frames
    .flatMap(motionOf => scenes[0].pieces.filter(piece => piece.body).flatMap(piece => [piece.low, piece.high].map(point => moved(motionOf(piece.body), point))))
    .filter(point => length(subtract(point, start.centre)) < FARTHEST_FLIGHT * start.radius);
  return flown.length ? boundsOf([...points, ...flown]) : start;
}

/** The whole scene, with the inertia box or the centre of mass that the finding is about. */
export function wholeView(parts, finding, bounds) {
  const points = parts.flatMap(({ scene, focus }) => massPoints(scene, focus, finding));
  return cameraFor(points.length ? boundsOf([bounds.low, bounds.high, ...points]) : bounds);
}

export function choiceView(parts, finding, bounds) {
  const points = parts.flatMap(({ scene, focus }) => [...subjectPoints(scene, focus, motionsAt()), ...massPoints(scene, focus, finding)]);
  if (!points.length) return cameraFor(bounds);
  const { centre, radius } = boundsOf(points);
  const withRoom = CHOICE_MARGIN * radius || POINT_SHARE * bounds.radius;
  // What is large gets less room, since there is none to see beyond the scene.
  return cameraFor({ centre, radius: Math.min(withRoom, Math.max(radius, bounds.radius)) });
}

const listed = numbers => numbers.map(number => Number(number.toPrecision(6))).join("_");

export const cameraAddress = ({ target, span, angle }) => ({ look: listed([...target, span]), angle: listed(angle) });

/** Those parts of a camera that the address holds, and that make sense. */
export function cameraIn(state) {
  const numbers = (text, count) => {
    const found = text?.split("_").map(Number);
    return found?.length === count && found.every(Number.isFinite) ? found : undefined;
  };
  const look = numbers(state.look, 4), angle = numbers(state.angle, 2);
  return { ...(look?.[3] > 0 && { target: look.slice(0, 3), span: look[3] }), ...(angle && { angle }) };
}
