// The panel that describes what is selected.
"use strict";

const MOST_LISTED = 50;

const facts = (rows) =>
  html("dl", {}, rows.filter(Boolean).flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]));

const timeFacts = ({ start, end }) => [
  ["Duration", asTime(end - start)],
  ["Time", `${asMoment(start, 100, end)} to ${asMoment(end, 100)}`],
];

const rowRange = ({ firstRow, rows }) => (firstRow < 0 ? `${asCount(rows)}, scattered` : `${firstRow}:${firstRow + rows}`);

function listed(title, items, line) {
  const more = items.length - MOST_LISTED;
  return [
    html("h3", {}, `${title} (${asCount(items.length)})`),
    ...items.slice(0, MOST_LISTED).map(line),
    more > 0 ? html("p", { class: "faint" }, `and ${asCount(more)} more`) : "",
  ];
}

function operandLine(operand) {
  const access = html("span", { class: "access" }, ["", "R", "W", "RW"][operand.access]);
  return html("div", { class: "item operand", title: `parameter: ${operand.parameter}` },
    html("span", {}, access, operand.data), html("span", {}, `${rowRange(operand)} × ${operand.columns} ${operand.type}`));
}

function taskFact({ node: { task }, timing }) {
  if (timing === TIMED_IN_CAPTURE) return `${task.number}, one captured graph of ${counted(task.size, "node")}`;
  return task.size > 1 ? `${task.number}, merged from ${counted(task.size, "node")}` : `${task.number}`;
}

function describeSpan(timeline, { event: span, track, predecessors }) {
  const { node } = span;
  const time = span.end - span.start;
  const predecessorLine = (earlier) =>
    html("button", { class: "item predecessor", click: () => timeline.reveal(earlier) },
      html("span", {}, swatch(earlier.node.codelet.colour), `${earlier.node.codelet.name} #${earlier.node.number}`),
      html("span", {}, earlier.lane.track.name));
  return [
    html("p", { class: "name" }, swatch(node.codelet.colour), node.codelet.name,
      span.critical ? html("span", { class: "tag" }, "critical") : ""),
    facts([
      ...timeFacts(span),
      span.timing >= TIMED_IN_QUEUE && ["Timed", "as its share of the GPU's task"],
      predecessors.length && ["Waited", `${asTime(Math.max(0, span.start - predecessors[0].end))} once ready`],
      ["Worker", track.name],
      ["Node", `#${node.number} of ${node.plan.name}, run ${node.spans.indexOf(span) + 1} of ${node.spans.length}`],
      ["Task", taskFact(span)],
      node.flops && ["Work", `${asFlops(node.flops)}, ${asRate(node.flops, time, asFlops)}`],
      node.bytes && ["Traffic", `${asBytes(node.bytes)}, ${asRate(node.bytes, time, asBytes)}`],
    ]),
    ...listed("Operands", timeline.model.operandsOf(node), operandLine),
    ...listed("Predecessors", predecessors, predecessorLine),
  ];
}

function describeTransfer(timeline, { event: transfer }) {
  return [
    html("p", { class: "name" }, transfer.data),
    facts([
      ["Copy", transfer.route],
      ...timeFacts(transfer),
      transfer.onlyQueued && ["Timed", "until it was queued; it may have gone on"],
      transfer.peer >= 0 && ["Timed", "with its round of messages, and any wait"],
      ["Rows", rowRange(transfer)],
      ["Size", asBytes(transfer.bytes)],
      !transfer.onlyQueued && ["Rate", asRate(transfer.bytes, transfer.end - transfer.start, asBytes)],
    ]),
  ];
}

function describeRun(timeline, { event: run }) {
  const { nodes, name } = run.plan;
  const tasks = new Set(nodes.map((node) => node.task)).size;
  return [
    html("p", { class: "name" }, name),
    facts([...timeFacts(run), ["Plan", `${counted(nodes.length, "node")} in ${counted(tasks, "task")}`]]),
  ];
}

function showSelection(timeline) {
  const { selection } = timeline;
  const describe = { span: describeSpan, transfer: describeTransfer, run: describeRun }[selection?.event.kind];
  const help = "Click a task for its operands, times and predecessors, and double-click to zoom to it. " +
    "W and S zoom, A and D pan, and the arrow keys step along a lane.";
  byId("inspector").replaceChildren(...(describe?.(timeline, selection) ?? [html("p", { class: "faint" }, help)]));
}
