// The rows of the timeline. Each finds its events, and its busy time, in any range by bisection.
"use strict";

class Track {
  // Where events overlap, the one that ends later is shown from the other's end.
  constructor(kind, name, events) {
    Object.assign(this, { kind, name, events: [...events].sort((a, b) => a.end - b.end) });
    this.starts = new Float64Array(events.length);
    this.ends = Float64Array.from(this.events, (event) => event.end);
    this.busyBefore = new Float64Array(events.length + 1);
    this.events.forEach((event, i) => {
      this.starts[i] = Math.max(event.start, i ? this.ends[i - 1] : 0);
      this.busyBefore[i + 1] = this.busyBefore[i] + event.end - this.starts[i];
    });
  }

  indexAfter(time) {
    return firstWhere(this.ends.length, (i) => this.ends[i] > time);
  }

  busyUntil(time) {
    const i = this.indexAfter(time);
    return this.busyBefore[i] + (i < this.starts.length ? Math.max(0, time - this.starts[i]) : 0);
  }

  busyIn(from, to) {
    return this.busyUntil(to) - this.busyUntil(from);
  }

  // Calls `visit(event, time)` with the time that each event has inside the range.
  forEachIn(from, to, visit) {
    for (let i = this.indexAfter(from); i < this.events.length && this.starts[i] < to; i++)
      visit(this.events[i], Math.min(this.ends[i], to) - Math.max(this.events[i].start, from));
  }

  nearest(time, reach) {
    const i = this.indexAfter(time);
    const ahead = i < this.starts.length ? this.starts[i] - time : Infinity;
    const behind = i > 0 ? time - this.ends[i - 1] : Infinity;
    return Math.min(ahead, behind) > reach ? null : this.events[ahead <= behind ? i : i - 1];
  }
}

// For each rank its plans, its lanes and its transfers; and last the critical path.
function makeTracks(model) {
  const tracks = [];
  const runs = groupBy(model.runs, (run) => run.plan.rank);
  const lanes = groupBy(model.lanes, (lane) => lane.rank);
  const transfers = groupBy(model.transfers, (transfer) => transfer.rank);
  const callersFirst = (a, b) => b.isCaller - a.isCaller || a.name.localeCompare(b.name, "en", { numeric: true });
  for (let rank = 0; rank < model.ranks; rank++) {
    const plans = new Track("plans", model.withRank("plans", rank), runs.get(rank) ?? []);
    tracks.push(plans);
    for (const lane of (lanes.get(rank) ?? []).sort(callersFirst)) {
      if (lane.isCaller && !lane.spans.length) continue;
      lane.track = Object.assign(new Track("lane", model.withRank(lane.name, rank), lane.spans), { lane, plans });
      tracks.push(lane.track);
    }
    const routeOf = (transfer) => (transfer.peer < 0 ? transfer.route : "sent");
    for (const [route, events] of groupBy(transfers.get(rank) ?? [], routeOf))
      tracks.push(new Track("transfers", model.withRank(route, rank), events));
  }
  tracks.push(new Track("critical", "critical path", model.criticalPath));
  return tracks;
}
