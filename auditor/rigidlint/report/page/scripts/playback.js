// Playing back the run in which a trial failed. It shows the recorded frames, and invents none between.

import { byId, fill } from "dom.js";
import { IDENTITY, triples } from "vectors.js";

const SHORTEST_SECONDS = 2; // a shorter run is slowed down to last this long

const slider = byId("frame"), button = byId("play");
let replay, onFrame, timer;

/** Gives, for the path of a body, how it has moved by this frame. */
export function motionsAt(frame = slider.valueAsNumber) {
  const flatMotions = Object.entries(replay?.motions ?? {});
  const motions = new Map(flatMotions.map(([body, frames]) => [body, triples(frames[frame])]));
  return body => motions.get(body) ?? IDENTITY;
}

function setFrame(frame) {
  slider.value = frame;
  slider.ariaValueText = `${replay.times[frame].toFixed(2)} s`;
  fill(byId("time"), slider.ariaValueText, frame === replay.failed_frame && ", failed");
}

export function pause() {
  clearInterval(timer);
  timer = undefined;
  button.textContent = "Play";
}

function play(from, to) {
  const seconds = Math.max(replay.times.at(-1), SHORTEST_SECONDS);
  let frame = from;
  const step = () => {
    setFrame(frame);
    onFrame();
    if (frame++ >= to) pause();
  };
  button.textContent = "Pause";
  timer = setInterval(step, (1000 * seconds) / replay.times.length);
}

/** Stands at the moment of failure, or plays up to it. Without a replay the controls are hidden. */
export function loadReplay(next, listener, shouldPlay) {
  onFrame = listener;
  if (next === replay) return;
  pause();
  replay = next;
  byId("playback").hidden = !replay;
  if (!replay) return;
  slider.max = replay.times.length - 1;
  setFrame(replay.failed_frame);
  if (shouldPlay && !matchMedia("(prefers-reduced-motion)").matches) play(0, replay.failed_frame);
}

button.onclick = () => {
  const frame = slider.valueAsNumber, last = replay.times.length - 1;
  if (timer) pause();
  else play(frame === last || frame === replay.failed_frame ? 0 : frame, last);
};

slider.oninput = () => {
  pause();
  setFrame(slider.valueAsNumber);
  onFrame();
};
