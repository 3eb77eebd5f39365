// The log that html.c wrote, as objects that point to each other. Times are nanoseconds since the trace began.
"use strict";

const TIMED_IN_QUEUE = 1;
const TIMED_IN_CAPTURE = 2;

class Model {
  constructor(log) {
    const names = new Map(log.names);
    this.name = (place) => names.get(place);
    const [title, version, ranks, length, kept, leftOut] = log.summary[0];
    Object.assign(this, { title: this.name(title), version, ranks, length, kept, leftOut });
    this.readGraphs(log);
    this.readEvents(log);
    this.readCurves(log);
    this.addUp();
  }

  readGraphs(log) {
    this.operandRows = log.operands;
    this.stages = log.stages.map((next, index) => ({ index, next }));
    this.plans = log.plans.map(([name, rank], index) => ({ index, name: this.name(name), rank, nodes: [], time: 0 }));
    const codelets = new Map();
    const tasks = new Map();
    this.nodes = [];
    for (const row of log.nodes) {
      const [name, planIndex, stage, task, isFused, flops, bytes, firstOperand, operandCount, distances] = row;
      const plan = this.plans[planIndex];
      const node = {
        number: plan.nodes.length, plan, stage: this.stages[stage], isFused, flops, bytes, firstOperand, operandCount,
        codelet: entry(codelets, this.name(name), () => ({ name: this.name(name), time: 0 })),
        task: entry(tasks, `${planIndex} ${task}`, () => ({ number: task, size: 0, captured: false })),
        predecessors: distances.map((distance) => this.nodes[this.nodes.length - distance]),
        spans: [],
      };
      node.task.size++;
      plan.nodes.push(node);
      this.nodes.push(node);
    }
    this.codelets = [...codelets.values()];
  }

  readEvents(log) {
    this.lanes = log.lanes.map(([name, rank, isCaller]) => ({ name: this.name(name), rank, isCaller, spans: [] }));
    this.runs = log.runs.map(([start, end, plan]) => ({ kind: "run", start, end, plan: this.plans[plan] }));
    this.transfers = log.transfers.map(([start, end, firstRow, rows, bytes, data, from, to, rank, peer, onlyQueued]) => ({
      kind: "transfer", start, end, firstRow, rows, bytes, rank, peer, onlyQueued, data: this.name(data),
      route: peer < 0 ? `${this.name(from)} → ${this.name(to)}` : `rank ${rank} → rank ${peer}`,
    }));
    this.spans = [];
    for (const [start, duration, node, lane, timing, cause] of log.spans) {
      const span = {
        kind: "span", index: this.spans.length, start, end: start + duration, timing, critical: false,
        node: this.nodes[node], lane: this.lanes[lane], cause: cause < 0 ? null : this.spans[cause], depth: duration,
      };
      span.depth += span.cause?.depth ?? 0;
      span.node.spans.push(span);
      span.lane.spans.push(span);
      this.spans.push(span);
    }
  }

  // Ranks that noted the same curve may each have all of it, or a part.
  readCurves(log) {
    const alike = groupBy(log.curves, ([title, , , name]) => `${this.name(title)}\0${this.name(name)}`);
    this.curves = [...alike.values()].map((rows) => {
      const [title, xName, yName, name] = rows[0].slice(0, 4).map(this.name);
      const points = new Map(rows.flatMap(([, , , , xs, ys]) => xs.map((x, i) => [x, ys[i]])));
      const xs = [...points.keys()].sort((a, b) => a - b);
      return { title, xName, yName, name, xs, ys: xs.map((x) => points.get(x)) };
    });
  }

  addUp() {
    let deepest = null;
    this.work = 0;
    for (const span of this.spans) {
      const time = span.end - span.start;
      this.work += time;
      span.node.codelet.time += time;
      span.node.plan.time += time;
      span.node.task.captured ||= span.timing === TIMED_IN_CAPTURE;
      if (!deepest || span.depth > deepest.depth) deepest = span;
    }
    this.criticalTime = deepest?.depth ?? 0;
    this.criticalPath = [];
    for (let span = deepest; span; span = span.cause) {
      span.critical = true;
      this.criticalPath.push(span);
    }
    this.criticalPath.reverse();
    this.codelets.sort((a, b) => b.time - a.time).forEach((codelet, index) => (codelet.colour = colourOf(index)));
  }

  operandsOf(node) {
    return this.operandRows.slice(node.firstOperand, node.firstOperand + node.operandCount).map(
      ([parameter, data, access, type, firstRow, rows, columns]) => (
        { parameter: this.name(parameter), data: this.name(data), access, type, firstRow, rows, columns }));
  }

  // The latest run of each of its node's predecessors, the last to end first; or else what the stage waited for.
  predecessorsOf(span) {
    const latest = ({ spans }) => spans[firstWhere(spans.length, (i) => spans[i].index > span.index) - 1];
    const found = new Set([...span.node.predecessors.map(latest), span.cause]);
    return [...found].filter(Boolean).sort((a, b) => b.end - a.end);
  }

  withRank(name, rank) {
    return this.ranks > 1 ? `rank ${rank} · ${name}` : name;
  }
}
