// The sums over the range in view: by codelet, by worker, and by route of transfer.
"use strict";

const MOST_ROWS = 300;

// A column is [title, help, the value to sort by, the cell]. A click on its title sorts by it.
class Table {
  constructor(id, columns, sortedBy, attributesOf = () => ({})) {
    Object.assign(this, { element: byId(id), columns, sortedBy, attributesOf });
  }

  show(rows = this.rows) {
    this.rows = rows;
    const valueOf = this.columns[this.sortedBy][2];
    const descending = (a, b) => (valueOf(a) < valueOf(b)) - (valueOf(a) > valueOf(b));
    const sorted = [...rows].sort(this.sortedBy ? descending : (a, b) => descending(b, a)).slice(0, MOST_ROWS);
    const line = (row) => html("tr", this.attributesOf(row), this.columns.map((column) => html("td", {}, column[3](row))));
    this.element.replaceChildren(
      html("thead", {}, html("tr", {}, this.columns.map((column, index) => this.heading(column, index)))),
      html("tbody", {}, sorted.map(line)));
  }

  heading([title, help], index) {
    const order = index === this.sortedBy ? { "aria-sort": index ? "descending" : "ascending" } : {};
    const click = () => {
      this.sortedBy = index;
      this.show();
    };
    return html("th", { title: help, click, ...order }, title);
  }
}

const meter = (share, colour) => [
  html("span", { class: "meter" }, html("i", { style: `width:${100 * share}%;background:${colour}` })),
  html("span", { class: "share" }, asShare(share)),
];

const plainColumn = (title, help, valueOf, format) => [title, help, valueOf, (row) => format(valueOf(row))];
const rateColumn = (title, help, amountOf, unit) =>
  [title, help, (row) => amountOf(row) / row.time || 0, (row) => asRate(amountOf(row), row.time, unit)];

function codeletTable(timeline) {
  const columns = [
    ["Codelet", "Click a row to pick it out", (row) => row.codelet.name,
      (row) => [swatch(row.codelet.colour), row.codelet.name]],
    ["Share", "Of the time in all codelets", (row) => row.time, (row) => meter(row.share, row.codelet.colour)],
    plainColumn("Time", "Summed over the workers", (row) => row.time, asTime),
    plainColumn("Calls", "Runs of its nodes", (row) => row.calls, asCount),
    plainColumn("Mean", "For each call", (row) => row.time / row.calls, asTime),
    plainColumn("Critical", "Its time on the critical path", (row) => row.critical, (time) => (time ? asTime(time) : "–")),
    rateColumn("Compute", "Of one worker, by the flops that the codelet declares", (row) => row.flops, asFlops),
    rateColumn("Memory", "Of one worker, by the bytes that the codelet declares", (row) => row.bytes, asBytes),
  ];
  const table = new Table("codelets", columns, 1, ({ codelet }) => ({
    class: codelet === timeline.focus ? "choice chosen" : "choice",
    click: () => {
      timeline.focus = codelet === timeline.focus ? null : codelet;
      timeline.repaint();
      table.show();
    },
  }));
  return table;
}

function codeletRows(lanes, { from, to }) {
  const rows = new Map();
  let total = 0;
  for (const track of lanes) {
    track.forEachIn(from, to, (span, time) => {
      const { codelet, flops, bytes } = span.node;
      const row = entry(rows, codelet, () => ({ codelet, time: 0, calls: 0, critical: 0, flops: 0, bytes: 0 }));
      const part = time / (span.end - span.start) || 0;
      row.calls++;
      row.time += time;
      row.critical += span.critical ? time : 0;
      row.flops += part * flops;
      row.bytes += part * bytes;
      total += time;
    });
  }
  return [...rows.values()].map((row) => ({ ...row, share: row.time / total || 0 }));
}

const workerTable = () => new Table("workers", [
  ["Worker", "A caller is a thread of the program's, which runs small plans", (row) => row.track.top,
    (row) => row.track.name],
  plainColumn("Busy", "Time in codelets", (row) => row.busy, asTime),
  ["Idle while plans ran", "The share of that time in which it ran no codelet", (row) => row.idle ?? -1,
    (row) => (row.idle === null ? "–" : meter(row.idle, "var(--faint)"))],
], 0);

// A caller sleeps while its workers run, which is no loss.
const workerRows = (lanes, { from, to }) => lanes.map((track) => {
  const [busy, running] = [track.busyIn(from, to), track.plans.busyIn(from, to)];
  const doesMore = (other) => !other.lane.isCaller && other.lane.rank === track.lane.rank && other.busyIn(from, to) > busy;
  const sleeps = track.lane.isCaller && lanes.some(doesMore);
  return { track, busy, idle: running && !sleeps ? clamp(1 - busy / running, 0, 1) : null };
});

const transferTable = () => new Table("transfers", [
  ["Route", "From one memory to another", (row) => row.track.top, (row) => row.track.name],
  plainColumn("Copies", "How many", (row) => row.copies, asCount),
  plainColumn("Size", "Of all together", (row) => row.bytes, asBytes),
], 0);

const transferRows = (routes, { from, to }) => routes.map((track) => {
  const row = { track, copies: 0, bytes: 0 };
  track.forEachIn(from, to, (transfer) => {
    row.copies++;
    row.bytes += transfer.bytes;
  });
  return row;
});

// Returns the function that brings the tables up to date.
function makeTables(timeline) {
  const [lanes, routes] = [timeline.tracksOf("lane"), timeline.tracksOf("transfers")];
  const [codelets, workers, transfers] = [codeletTable(timeline), workerTable(), transferTable()];
  byId("transfers-card").hidden = !routes.length;
  return () => {
    const { view, whole } = timeline;
    const length = view.to - view.from;
    for (const hint of document.querySelectorAll(".range"))
      hint.textContent = length >= whole.to ? "Over the whole run" : `Over the ${asTime(length)} in view`;
    codelets.show(codeletRows(lanes, view));
    workers.show(workerRows(lanes, view));
    transfers.show(transferRows(routes, view));
  };
}
