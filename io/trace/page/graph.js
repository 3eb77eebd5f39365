// One plan's graph, from top to bottom. The nodes of one codelet at one depth of a stage share a box.
"use strict";

const BOX = { width: 156, height: 34, across: 170, down: 54 };
const STAGE = { heading: 30, gap: 10, padding: 14 };
const MOST_BOXES = 1500;
const MOST_PLANS = 200;

// The boxes of a stage's nodes, by depth. Each knows the boxes that it waits for.
function makeRows(nodes, boxOf) {
  const rows = [];
  for (const node of nodes) {
    const earlier = node.predecessors.map((predecessor) => boxOf.get(predecessor));
    const depth = earlier.reduce((most, box) => Math.max(most, box.depth + 1), 0);
    const box = entry((rows[depth] ??= new Map()), node.codelet, () => ({ depth, nodes: [], awaited: new Set() }));
    box.nodes.push(node);
    earlier.forEach((other) => box.awaited.add(other));
    boxOf.set(node, box);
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

function edgeMark(from, to) {
  const [x0, y0, x1, y1] = [from.x + BOX.width / 2, from.y + BOX.height, to.x + BOX.width / 2, to.y];
  const turn = y1 - (BOX.down - BOX.height);
  return svg("path", { d: `M${x0} ${y0}V${turn}C${x0} ${y1} ${x1} ${turn - 4} ${x1} ${y1}m-3 -5l3 5l3 -5` });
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
    this.boxOf = new Map();
    const stages = [...Map.groupBy(plan.nodes, (node) => node.stage)].map(([stage, nodes]) =>
      ({ ...stage, rows: makeRows(nodes, this.boxOf) }));
    const all = stages.flatMap((stage) => stage.rows.flat()).length;
    const shown = this.layOut(stages);
    const columns = Math.max(2, ...shown.flatMap((stage) => stage.rows.flat().map((box) => box.column))) + 1;
    const width = 2 * STAGE.padding + (columns - 1) * BOX.across + BOX.width;
    const picture = svg("svg", { width, height: shown.at(-1).bottom + STAGE.gap },
      shown.flatMap((stage) => this.stageMarks(stage, stages, width)));
    const notice = `This is the beginning of the graph, which has ${asCount(all)} boxes. A .dot trace has every node.`;
    byId("graph").replaceChildren(all > MOST_BOXES ? html("p", { class: "faint" }, notice) : "", picture);
    this.markSelection();
  }

  // Returns the stages that there is room for.
  layOut(stages) {
    let [top, room] = [STAGE.gap, MOST_BOXES];
    return stages.filter((stage) => {
      if (room <= 0) return false;
      stage.rows = stage.rows.map((row) => {
        const kept = row.slice(0, room);
        room -= kept.length;
        return kept;
      }).filter((row) => row.length);
      reduceEdges(stage.rows.flat());
      placeBoxes(stage.rows);
      for (const box of stage.rows.flat())
        Object.assign(box, { x: STAGE.padding + box.column * BOX.across, y: top + STAGE.heading + box.depth * BOX.down });
      Object.assign(stage, { top, bottom: stage.rows.at(-1)[0].y + BOX.height + STAGE.padding });
      top = stage.bottom + STAGE.gap;
      return true;
    });
  }

  stageMarks(stage, stages, width) {
    const nameOfStage = (index) => (index < 0 ? "the end" : `stage ${stages.findIndex((s) => s.index === index) + 1}`);
    const [ifClear, ifSet] = stage.next.map(nameOfStage);
    const then = ifClear === ifSet ? ifClear : `${ifSet} if its flag is set, else ${ifClear}`;
    const boxes = stage.rows.flat();
    return [
      svg("rect", { class: "stage", x: 0.5, y: stage.top, width: width - 1, height: stage.bottom - stage.top, rx: 8 }),
      svg("text", { class: "faint", x: STAGE.padding, y: stage.top + 19 }, `${nameOfStage(stage.index)}; then ${then}`),
      ...boxes.flatMap((box) => box.awaited.map((other) => edgeMark(other, box))),
      ...boxes.map((box) => (box.mark = this.boxMark(box))),
    ];
  }

  boxMark({ nodes, x, y }) {
    const { name, colour } = nodes[0].codelet;
    const spans = nodes.flatMap((node) => node.spans);
    const time = spans.reduce((sum, span) => sum + span.end - span.start, 0);
    const isMerged = nodes.some((node) => node.task.size > 1);
    const kind = nodes.some((node) => node.task.captured) ? "captured" : isMerged ? "merged" : "";
    const detail = `${nodes.length > 1 ? `${asCount(nodes.length)} nodes · ` : ""}${spans.length ? asTime(time) : "never ran"}`;
    return svg("g", { class: kind, transform: `translate(${x} ${y})`, click: () => this.choose(spans) },
      svg("title", {}, name),
      svg("rect", { class: "box", width: BOX.width, height: BOX.height, rx: 5 }),
      svg("rect", { x: 5, y: 6, width: 4, height: BOX.height - 12, rx: 2, fill: colour }),
      svg("text", { x: 15, y: 14 }, shortened(name, 21)),
      svg("text", { class: "faint", x: 15, y: 28 }, detail));
  }

  choose(spans) {
    const span = spans.find(({ end }) => end > this.timeline.view.from) ?? spans.at(-1);
    if (!span) return;
    this.timeline.reveal(span);
    byId("timeline-card").scrollIntoView({ behavior: "smooth", block: "nearest" });
  }

  markSelection() {
    byId("graph").querySelector(".selected")?.classList.remove("selected");
    this.boxOf?.get(this.timeline.selection?.event.node)?.mark?.classList.add("selected");
  }
}
