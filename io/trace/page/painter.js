// Drawing the timeline. The work grows with the pixels, not with the number of tasks.
"use strict";

const RULER = 24;
const OVERVIEW = 34;
const MARGIN = 14;
const MOST_ARROWS = 32;

const nameOf = (event) => ({ span: event.node?.codelet.name, run: event.plan?.name, transfer: event.data })[event.kind];

class Painter {
  constructor(timeline) {
    this.timeline = timeline;
    const lanes = timeline.tracksOf("lane").length;
    this.height = RULER + 4;
    for (const track of timeline.tracks) {
      track.top = this.height;
      track.height = track.kind === "lane" && track.events.length ? clamp(Math.floor(400 / lanes), 16, 44) : 20;
      this.height += track.height;
    }
    this.height += 8;
  }

  // Takes in the page's size and colours.
  measure() {
    const style = getComputedStyle(document.body);
    const names = ["card", "ink", "faint", "rule", "band", "accent", "plan", "critical"];
    this.colours = Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--${name}`)]));
    this.font = `11px ${style.fontFamily}`;
    this.width = byId("timeline").clientWidth;
    this.pen = this.penFor(byId("timeline"), this.height);
    this.overviewPen = this.penFor(byId("overview"), OVERVIEW);
    const widest = Math.max(...this.timeline.tracks.map((track) => this.pen.measureText(track.name).width));
    this.left = Math.ceil(widest) + 2 * MARGIN;
    this.right = Math.max(this.width - MARGIN, this.left + 1);
    this.loads = this.measureLoads();
  }

  penFor(canvas, height) {
    canvas.style.height = `${height}px`;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    return Object.assign(pen, { font: this.font, textBaseline: "middle" });
  }

  measureLoads() {
    const lanes = this.timeline.tracksOf("lane");
    const step = this.timeline.whole.to / (this.right - this.left);
    const loads = Array.from({ length: this.right - this.left }, (_, x) =>
      lanes.reduce((sum, track) => sum + track.busyIn(x * step, (x + 1) * step), 0));
    const most = Math.max(1, ...loads);
    return loads.map((load) => load / most);
  }

  xOf(time, { from, to } = this.timeline.view) {
    return this.left + ((time - from) / (to - from)) * (this.right - this.left);
  }

  timeAt(x, { from, to } = this.timeline.view) {
    return from + ((x - this.left) / (this.right - this.left)) * (to - from);
  }

  paint() {
    const { pen } = this;
    pen.clearRect(0, 0, this.width, this.height);
    for (const track of this.timeline.tracks) this.paintHeading(track);
    this.paintRuler();
    pen.save();
    pen.beginPath();
    pen.rect(this.left, RULER, this.right - this.left, this.height);
    pen.clip();
    for (const track of this.timeline.tracks) this.paintTrack(track);
    if (this.timeline.selection) this.paintSelection(this.timeline.selection);
    pen.restore();
    this.paintOverview();
  }

  paintHeading(track) {
    const { pen, colours } = this;
    pen.fillStyle = colours.band;
    if (track.kind === "lane") pen.fillRect(this.left, track.top + 2, this.right - this.left, track.height - 4);
    pen.fillStyle = { lane: colours.ink, critical: colours.critical }[track.kind] ?? colours.faint;
    pen.fillText(track.name, MARGIN, track.top + track.height / 2);
  }

  paintRuler() {
    const { pen, colours } = this;
    const { from, to } = this.timeline.view;
    const { step, values } = ticks(from, to, (this.right - this.left) / 95, 1);
    pen.fillStyle = colours.rule;
    pen.fillRect(0, 0, this.width, 1);
    for (const time of values) {
      const x = Math.round(this.xOf(time));
      const label = asMoment(time, step, to);
      pen.fillStyle = colours.rule;
      pen.fillRect(x, 7, 1, this.height - 15);
      pen.fillStyle = colours.faint;
      if (x + 5 + pen.measureText(label).width < this.width) pen.fillText(label, x + 5, RULER / 2 + 2);
    }
  }

  // An event wider than a pixel is a box. Narrower ones share their pixel's column, as high as they keep it busy.
  paintTrack(track) {
    for (let x = this.left; x < this.right; ) {
      const i = track.indexAfter(this.timeAt(x));
      if (i === track.events.length) return;
      const start = Math.max(this.xOf(track.starts[i]), this.left);
      const end = Math.min(this.xOf(track.ends[i]), this.right);
      if (end - start >= 1.5) {
        this.paintBox(track, track.events[i], start, end - start);
        x = end + 1e-3;
      } else {
        x = Math.max(Math.floor(start), Math.floor(x));
        x = this.paintColumn(track, x, i);
      }
    }
  }

  colourOf(track, event) {
    const { focus, showsCritical } = this.timeline;
    if (event.kind !== "span") return event.kind === "run" ? this.colours.plan : this.colours.faint;
    if ((focus && focus !== event.node.codelet) || (showsCritical && !event.critical)) return this.colours.rule;
    return event.node.codelet.colour;
  }

  barOf(track) {
    const inset = track.kind === "lane" ? 2 : track.kind === "critical" ? 6 : 3;
    return { top: track.top + inset, height: track.height - 2 * inset };
  }

  paintBox(track, event, x, width) {
    const { pen, colours } = this;
    const { top, height } = this.barOf(track);
    const colour = (pen.fillStyle = this.colourOf(track, event));
    pen.fillRect(x, top, width > 4 ? width - 1 : width, height);
    if (width < 30 || track.kind === "critical") return;
    pen.fillStyle = colour === colours.rule ? colours.faint : event.kind === "run" ? colours.ink : "#fff";
    const name = nameOf(event);
    const fits = Math.floor((name.length * (width - 10)) / pen.measureText(name).width);
    if (fits >= Math.min(4, name.length)) pen.fillText(shortened(name, fits), x + 4, top + height / 2 + 0.5, width - 8);
  }

  // Takes the colour of the event at the middle of the column's busy time, so that colours appear by their share.
  paintColumn(track, x, first) {
    const before = track.busyUntil(this.timeAt(x));
    const busy = track.busyUntil(this.timeAt(x + 1)) - before;
    const middle = firstWhere(track.events.length - 1, (i) => track.busyBefore[i + 1] > before + busy / 2);
    const { top, height } = this.barOf(track);
    const filled = Math.max(2, (height * busy) / (this.timeAt(x + 1) - this.timeAt(x)));
    this.pen.fillStyle = this.colourOf(track, track.events[busy > 0 ? middle : first]);
    this.pen.fillRect(x, top + height - filled, 1, filled);
    return x + 1;
  }

  // The box of an event, cut to what a canvas can place exactly.
  frameOf(event, track) {
    const x = (time) => clamp(this.xOf(time), -1e4, this.width + 1e4);
    return { ...this.barOf(track), start: x(event.start), end: x(event.end) };
  }

  paintSelection({ event, track, predecessors }) {
    const { pen } = this;
    const target = this.frameOf(event, track);
    pen.strokeStyle = pen.fillStyle = this.colours.ink;
    pen.lineWidth = 1;
    for (const span of predecessors.slice(0, MOST_ARROWS)) this.paintArrow(this.frameOf(span, span.lane.track), target);
    pen.lineWidth = 2;
    pen.strokeRect(target.start, target.top, Math.max(target.end - target.start - 1, 1), target.height);
  }

  paintArrow(source, target) {
    const { pen } = this;
    const belowName = ({ top, height }) => top + 0.8 * height;
    const [x0, y0] = [Math.max(source.end - 5, (source.start + source.end) / 2), belowName(source)];
    const [x1, y1] = [target.start, belowName(target)];
    const bend = clamp((x1 - x0) / 2, 14, 60);
    pen.beginPath();
    pen.moveTo(x0, y0);
    pen.bezierCurveTo(x0, y0 + (y1 - y0) / 2, x1 - bend, y1, x1, y1);
    pen.stroke();
    pen.beginPath();
    pen.arc(x0, y0, 2, 0, 2 * Math.PI);
    pen.moveTo(x1, y1);
    pen.lineTo(x1 - 6, y1 - 3.5);
    pen.lineTo(x1 - 6, y1 + 3.5);
    pen.fill();
  }

  paintOverview() {
    const { overviewPen: pen, colours } = this;
    const { view, whole } = this.timeline;
    const [from, to] = [this.xOf(view.from, whole), this.xOf(view.to, whole)];
    pen.clearRect(0, 0, this.width, OVERVIEW);
    pen.fillStyle = colours.faint;
    pen.fillText("whole run", MARGIN, OVERVIEW / 2);
    pen.fillStyle = colours.plan;
    this.loads.forEach((load, i) => pen.fillRect(this.left + i, OVERVIEW, 1, -load * (OVERVIEW - 8)));
    pen.fillStyle = colours.accent;
    pen.fillRect(from - 1, 0, 2, OVERVIEW);
    pen.fillRect(to - 1, 0, 2, OVERVIEW);
    pen.globalAlpha = 0.14;
    pen.fillRect(from, 0, to - from, OVERVIEW);
    pen.globalAlpha = 1;
  }
}
