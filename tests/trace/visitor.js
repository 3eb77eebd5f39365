// Uses the page as a person would, and then leaves in its place only what was seen, as JSON.
"use strict";

const seen = { errors: [] };
addEventListener("error", (error) => seen.errors.push(error.message));
addEventListener("securitypolicyviolation", (violation) => seen.errors.push(violation.blockedURI));

const texts = (selector) => [...document.querySelectorAll(selector)].map((element) => element.textContent);
const column = (table, index) => texts(`#${table} td:nth-child(${index})`);
const settle = () => new Promise((resolve) => setTimeout(resolve, 200));

// Where the middle of a span is on the screen.
function placeOf(span) {
  const { left, top } = byId("timeline").getBoundingClientRect();
  const { track } = span.lane;
  return { clientX: left + timeline.painter.xOf((span.start + span.end) / 2), clientY: top + track.top + 8 };
}

function boxesPainted() {
  const { painter } = timeline;
  let boxes = 0;
  painter.pen.fillRect = (...box) => {
    boxes++;
    CanvasRenderingContext2D.prototype.fillRect.apply(painter.pen, box);
  };
  painter.paint();
  return boxes;
}

function colourAt(span) {
  timeline.painter.paint();
  const x = timeline.painter.xOf((span.start + span.end) / 2);
  const [red, green, blue] = timeline.painter.pen.getImageData(x, span.lane.track.top + 4, 1, 1).data;
  return `#${((red << 16) | (green << 8) | blue).toString(16).padStart(6, "0")}`;
}

function zoomTo(span) {
  const turn = (deltaY) => byId("timeline").dispatchEvent(new WheelEvent("wheel", { deltaY, ...placeOf(span) }));
  const width = () => timeline.painter.xOf(span.end) - timeline.painter.xOf(span.start);
  for (let turns = 0; turns < 200 && width() < 40; turns++) turn(-100);
}

async function visit() {
  seen.title = byId("title").textContent;
  seen.subtitle = byId("subtitle").textContent;
  seen.codelets = column("codelets", 1).sort();
  seen.calls = column("codelets", 4);
  seen.boxesPerPixel = boxesPainted() / timeline.painter.width / timeline.tracks.length;
  seen.graph = texts("#graph .merged title");
  seen.plots = texts("#plots h2, #plots .legend span");
  seen.critical = timeline.model.criticalPath.length;

  const joins = timeline.model.nodes[3].spans;
  const join = joins[joins.length >> 1];
  zoomTo(join);
  seen.paintsItsColour = colourAt(join) === join.node.codelet.colour;
  byId("timeline").dispatchEvent(new MouseEvent("click", placeOf(join)));
  seen.selected = texts("#inspector .name")[0];
  seen.operands = texts("#inspector .operand");
  seen.predecessors = texts("#inspector .predecessor > :first-child");
  document.querySelector(".predecessor").click();
  seen.followed = texts("#graph .selected title")[0];
  await settle();
  seen.callsInView = Math.max(...column("codelets", 4).map(Number));
  seen.injected = document.querySelectorAll("b, #inspector span > i:not(.swatch)").length;
}

addEventListener("load", async () => {
  await visit().catch((error) => seen.errors.push(error.stack));
  const escaped = JSON.stringify(seen).replace(/[<>&]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
  document.documentElement.replaceChildren(html("body", {}, `\nseen ${escaped}\n`));
});
