// Loads X3D files in X_ITE and steps their physics: `node x_ite_probe.cjs STEPS FILE...`.
// Prints one line of JSON per file. NODE_PATH must lead to the package x_ite-node.
const Module = require("module");
const { pathToFileURL } = require("url");

// Nothing is drawn, and nothing is fetched.
const standIns = {
  "skia-canvas": { Canvas: class { getContext() { return new Proxy({}, { get: () => () => ({ data: [], width: 0 }) }); } } },
  "node-fetch": async () => { throw new Error("remote"); },
};
const load = Module._load;
Module._load = (name, ...rest) => standIns[name] ?? load(name, ...rest);

const X3D = require("x_ite-node");
const print = console.log;
let log = [], collections = [];
for (const level of ["log", "info", "warn", "error"]) console[level] = (...words) => log.push(words.join(" "));
process.on("unhandledRejection", (error) => log.push(String(error)));

function stepByHand(browser) {
  const loadComponents = browser.loadComponents; // physics comes only when a file asks for it
  browser.loadComponents = async (...wanted) => {
    await loadComponents.apply(browser, wanted);
    const collection = browser.concreteNodes.get("RigidBodyCollection")?.prototype ?? {};
    collection.set_enabled__ = function () { collections.push(this); };
    collection.getTimeStep = () => 1 / 60;
  };
}

function bodies() {
  const nodes = [...new Set(collections)].flatMap((collection) => collection.bodyNodes);
  return Object.fromEntries(nodes.map((body, index) => [body.getName() || index, {
    position: [...body._position], orientation: [...body._orientation], mass: body._mass.getValue(),
  }]));
}

async function probe(browser, path, steps) {
  const scene = await browser.createX3DFromURL(new X3D.MFString(pathToFileURL(path).href));
  const start = bodies(), heights = [];
  for (let step = 0; step < steps; step++) {
    for (const collection of new Set(collections)) if (collection._enabled.getValue()) collection.update();
    if (step % 30 == 0) await browser.nextFrame(); // routes carry their events
    heights.push(bodies().b?.position[1]);
  }
  const shown = scene.rootNodes.find((node) => node?.getNodeName() === "shown"); // routes lead to it
  return { start, end: bodies(), heights, shown: shown && [...shown.translation] };
}

async function main(steps, ...paths) {
  const { browser } = X3D.createBrowser();
  browser.setBrowserOption("LoadUrlObjects", true);
  browser.endUpdate();
  stepByHand(browser);
  for (const path of paths) {
    [log, collections] = [[], []];
    const result = await probe(browser, path, Number(steps)).catch((error) => ({ refusal: String(error) }));
    print(JSON.stringify({ path, log, ...result }));
  }
  process.exit(0);
}

main(...process.argv.slice(2));
