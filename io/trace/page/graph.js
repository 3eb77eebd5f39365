// One plan's graph: its stages side by side, each from top to bottom.
"use strict";

const BOX = { width: 236, line: 19, padding: 3, across: 250, gap: 22 };
const STAGE = { heading: 30, gap: 12, padding: 14 };
const MOST_BOXES = 1000;
const MOST_PLANS = 200;

// Single nodes and fused blocks.
function makeUnits(nodes) {
  const units = [];
  for (const node of nodes) {
    if (node.isFused) units.at(-1).push(node);
    else units.push([node]);
  }
  return units;
}

// The boxes of a stage, by depth. Units of the same codelets at one depth share a box, with a line for each codelet.
function makeRows(nodes) {
  const rows = [];
  const boxOf = new Map();
  for (const unit of makeUnits(nodes)) {
    const earlier = unit[0].predecessors.map((predecessor) => boxOf.get(predecessor));
    const depth = earlier.reduce((most, box) => Math.max(most, box.depth + 1), 0);
    const codelets = [...new Set(unit.map((node) => node.codelet.name))].join("\0");
    const box = entry((rows[depth] ??= new Map()), codelets, () => ({ depth, lines: new Map(), awaited: new Set() }));
    for (const node of unit) entry(box.lines, node.codelet, () => []).push(node);
    for (const other of earlier) box.awaited.add(other);
    boxOf.set(unit.at(-1), box);
  }
  return rows.map((row) => [...row.values()]);
}

// Drops each edge that a longer path implies.
function reduceEdges(boxes) {
  boxes.forEach((box, index) => {
    const awaited = [...box.awaited];
    const implied = awaited.reduce((bits, other) => bits | other.ancestors, 0n);
    box.bit = 1n << BigInt(index);
    box.ancestors = awaited.reduce((bits, other) => bits | other.bit, implied);
    box.awaited = awaited.filter((other) => !(implied & other.bit));
  });
}

// Each box goes to the free column nearest to those that it waits for. Long edges keep their column clear.
function placeBoxes(rows) {
  const lastUse = new Map(rows.flat().flatMap((box) => box.awaited.map((other) => [other, box.depth])));
  let crossing = [];
  rows.forEach((row, depth) => {
    crossing = crossing.filter((box) => lastUse.get(box) > depth);
    const taken = new Set(crossing.map((box) => box.column));
    for (const box of row) {
      const wanted = box.awaited.length ? Math.min(...box.awaited.map((other) => other.column)) : 0;
      let distance = 0;
      const free = (column) => column >= 0 && !taken.has(column);
      while (!free(wanted - distance) && !free(wanted + distance)) distance++;
      box.column = free(wanted - distance) ? wanted - distance : wanted + distance;
      taken.add(box.column);
    }
    crossing.push(...row);
  });
}

// Gives the stage its size, and its boxes their places within it.
function layOut(stage) {
  const boxes = stage.rows.flat();
  reduceEdges(boxes);
  placeBoxes(stage.rows);
  let y = STAGE.heading;
  for (const row of stage.rows) {
    for (const box of row) {
      const height = box.lines.size * BOX.line + 2 * BOX.padding;
      Object.assign(box, { x: STAGE.padding + box.column * BOX.across, y, height });
    }
    y += Math.max(...row.map((box) => box.height)) + BOX.gap;
  }
  stage.width = Math.max(...boxes.map((box) => box.x)) + BOX.width + STAGE.padding;
  stage.height = y - BOX.gap + STAGE.padding;
}

// The first stages and rows, as far as there are boxes to spare.
function beginningOf(stages) {
  let room = MOST_BOXES;
  const cut = (row) => row.slice(0, Math.max(0, (room -= row.length) + row.length));
  return stages.map((stage) => ({ ...stage, rows: stage.rows.map(cut).filter((row) => row.length) }))
    .filter((stage) => stage.rows.length);
}

function edgeMark(from, to) {
  const [x0, x1] = [from.x + BOX.width / 2, to.x + BOX.width / 2];
  const [turn, y1] = [to.y - BOX.gap, to.y - 5];
  const curve = `C${x0} ${y1} ${x1} ${turn} ${x1} ${y1}`;
  return svg("path", { d: `M${x0} ${from.y + from.height}V${turn}${curve}v5m-3 -5l3 5l3 -5` });
}

function stageHeading(stage, stages) {
  const nameOfStage = (index) => (index < 0 ? "end" : `${stages.findIndex((other) => other.index === index) + 1}`);
  const [ifClear, ifSet] = stage.next.map(nameOfStage);
  return `Stage ${nameOfStage(stage.index)}, then ${ifClear === ifSet ? ifClear : `${ifClear} or, if flagged, ${ifSet}`}`;
}

class GraphView {
  constructor(timeline) {
    this.timeline = timeline;
    const { model } = timeline;
    const plans = model.plans.filter((plan) => plan.nodes.length).sort((a, b) => b.time - a.time).slice(0, MOST_PLANS);
    const hasEdges = (plan) => plan.nodes.some((node) => node.predecessors.length);
    byId("graph-card").hidden = !plans.length;
    byId("plan").append(...plans.map((plan) =>
      html("option", { value: plan.index }, `${model.withRank(plan.name, plan.rank)} (${asTime(plan.time)})`)));
    byId("plan").addEventListener("change", ({ target }) => this.show(model.plans[target.value]));
    timeline.addEventListener("select", () => this.markSelection());
    if (plans.length) this.show(plans.find(hasEdges) ?? plans[0]);
  }

  show(plan) {
    byId("plan").value = plan.index;
    this.lineOf = new Map();
    const stages = [...groupBy(plan.nodes, (node) => node.stage)].map(([stage, nodes]) =>
      ({ ...stage, rows: makeRows(nodes) }));
    const shown = beginningOf(stages);
    let width = STAGE.gap;
    const marks = shown.map((stage) => {
      layOut(stage);
      const place = { transform: `translate(${width + 0.5} ${STAGE.gap + 0.5})` };
      width += stage.width + STAGE.gap;
      return svg("g", place, this.stageMarks(stage, stageHeading(stage, stages)));
    });
    const height = Math.max(...shown.map((stage) => stage.height)) + 2 * STAGE.gap;
    const boxes = stages.flatMap((stage) => stage.rows.flat()).length;
    const notice = `This is the beginning of the graph, which has ${asCount(boxes)} boxes. A .dot trace has every node.`;
    byId("graph").replaceChildren(boxes > MOST_BOXES ? html("p", { class: "faint" }, notice) : "",
      svg("svg", { width, height }, marks));
    this.markSelection();
  }

  stageMarks({ rows, width, height }, heading) {
    const boxes = rows.flat();
    return [
      svg("rect", { class: "stage", width, height, rx: 8 }),
      svg("text", { class: "faint", x: STAGE.padding, y: 19 }, heading),
      ...boxes.flatMap((box) => box.awaited.map((other) => edgeMark(other, box))),
      ...boxes.map((box) => this.boxMark(box)),
    ];
  }

  boxMark({ lines, x, y, height }) {
    const tasks = [...lines.values()].flat().map((node) => node.task);
    const kind = tasks.some((task) => task.captured) ? "captured" : tasks.some((task) => task.size > 1) ? "merged" : "";
    return svg("g", { class: kind, transform: `translate(${x} ${y})` },
      svg("rect", { class: "box", width: BOX.width, height, rx: 5 }),
      [...lines].map(([codelet, nodes], index) => this.lineMark(codelet, nodes, BOX.padding + index * BOX.line)));
  }

  lineMark({ name, colour }, nodes, y) {
    const spans = nodes.flatMap((node) => node.spans);
    const time = spans.length ? asTime(spans.reduce((sum, span) => sum + span.end - span.start, 0)) : "not seen";
    const detail = nodes.length > 1 ? `×${asCount(nodes.length)} · ${time}` : time;
    const mark = svg("g", { class: "line", transform: `translate(0 ${y})`, click: () => this.choose(spans) },
      svg("title", {}, name),
      svg("rect", { x: BOX.padding, width: BOX.width - 2 * BOX.padding, height: BOX.line, rx: 3 }),
      svg("rect", { x: 8, y: 5, width: 9, height: 9, rx: 2, fill: colour }),
      svg("text", { x: 23, y: 13.5 }, shortened(name, 33 - detail.length)),
      svg("text", { class: "faint", x: BOX.width - 8, y: 13.5, "text-anchor": "end" }, detail));
    for (const node of nodes) this.lineOf.set(node, mark);
    return mark;
  }

  choose(spans) {
    const span = spans.find(({ end }) => end > this.timeline.view.from) ?? spans.at(-1);
    if (!span) return;
    this.timeline.reveal(span);
    byId("timeline-card").scrollIntoView({ behavior: "smooth", block: "nearest" });
  }

  markSelection() {
    byId("graph").querySelector(".selected")?.classList.remove("selected");
    this.lineOf?.get(this.timeline.selection?.event.node)?.classList.add("selected");
  }
}
