// The canvas and its camera. deck.gl draws, and handles the mouse, touch and keyboard.

import { deckSource } from "data.js";
import { make } from "dom.js";

const FIELD_OF_VIEW = 30;
export const USUAL_ANGLE = [-50, 22]; // degrees round the up axis, and above the ground

export const hasWebGl = () => Boolean(make("canvas").getContext("webgl2"));

/** Lit from above on three sides, so that no two faces of a box look alike. */
function lighting(upAxis) {
  const light = (intensity, [x, y, up]) => new deck.DirectionalLight({ intensity, direction: upAxis === 1 ? [x, up, -y] : [x, y, up] });
  return new deck.LightingEffect({
    ambient: new deck.AmbientLight({ intensity: 1 }),
    key: light(0.85, [-1, 2, -3]),
    fill: light(0.4, [-3, -1, 0.5]),
    back: light(0.45, [2.5, -1, -0.5]),
  });
}

/**
 * A camera is `{ target, span, angle }`. Its span is the metres across the canvas's shorter side,
 * so that it shows the same on any screen.
 */
export class Viewer {
  camera = { target: [0, 0, 0], span: 1, angle: USUAL_ANGLE };

  /** Runs deck.gl's megabytes of code only now, so that pages without a picture need not wait. */
  static async create(element, listeners) {
    document.head.append(make("script", await deckSource()));
    return new Viewer(element, listeners);
  }

  constructor(element, { onMove, onPick, onDraw, onError }) {
    this.element = element;
    this.deck = new deck.Deck({
      parent: element,
      views: new deck.OrbitView(),
      viewState: this.viewState(),
      controller: { doubleClickZoom: false },
      getTooltip: ({ object }) => object?.path && { text: object.path, className: "tooltip", style: { color: "", backgroundColor: "" } },
      onClick: ({ object }) => object?.path && onPick(object.body ?? object.path),
      onResize: () => this.look({}),
      onViewStateChange: ({ viewState: { target, zoom, rotationOrbit, rotationX } }) => {
        this.look({ target, span: this.pixels / 2 ** zoom, angle: [rotationOrbit, rotationX] });
        onMove();
      },
      onLoad: () => element.querySelector("canvas").setAttribute("aria-label", "3D view. Arrow keys move it, and with Shift turn it. Plus and minus zoom."),
      onAfterRender: () => onDraw(this.deck.getViewports()[0]),
      onError,
    });
  }

  get pixels() {
    return Math.min(this.element.clientWidth, this.element.clientHeight) || 1;
  }

  viewState() {
    const { target, span, angle: [rotationOrbit, rotationX] } = this.camera;
    return { target, zoom: Math.log2(this.pixels / span), rotationOrbit, rotationX };
  }

  look(changes) {
    Object.assign(this.camera, changes);
    this.deck.setProps({ viewState: this.viewState() });
  }

  setUpAxis(upAxis) {
    const views = new deck.OrbitView({ orbitAxis: upAxis === 1 ? "Y" : "Z", fovy: FIELD_OF_VIEW });
    this.deck.setProps({ views, effects: [lighting(upAxis)] });
  }

  draw(layers) {
    this.deck.setProps({ layers });
  }
}
