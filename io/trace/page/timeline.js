// What the timeline shows, and how the pointer and the keys change that. It tells of "view" and "select" events.
"use strict";

const SHORTEST_VIEW = 200;

class Timeline extends EventTarget {
  selection = null; // { event, track, predecessors }
  focus = null; // a codelet; the others are dimmed
  showsCritical = false;

  constructor(model) {
    super();
    this.model = model;
    this.tracks = makeTracks(model);
    this.view = this.whole = { from: 0, to: Math.max(model.kept, SHORTEST_VIEW) };
    this.painter = new Painter(this);
    this.listenToPointer(byId("timeline"));
    this.listenToOverview(byId("overview"));
    this.listenToControls();
    const refit = () => {
      this.painter.measure();
      this.painter.paint();
    };
    refit();
    new ResizeObserver(() => byId("timeline").clientWidth !== this.painter.width && refit()).observe(document.body);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refit);
  }

  tracksOf(kind) {
    return this.tracks.filter((track) => track.kind === kind);
  }

  repaint() {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.painter.paint());
  }

  show(from, to) {
    const length = clamp(to - from, SHORTEST_VIEW, this.whole.to);
    from = clamp((from + to - length) / 2, 0, this.whole.to - length);
    this.view = { from, to: from + length };
    this.repaint();
    this.dispatchEvent(new Event("view"));
  }

  zoom(factor, about = (this.view.from + this.view.to) / 2) {
    const { from, to } = this.view;
    factor = Math.max(factor, SHORTEST_VIEW / (to - from));
    this.show(about - (about - from) * factor, about + (to - about) * factor);
  }

  pan(share) {
    const shift = share * (this.view.to - this.view.from);
    this.show(this.view.from + shift, this.view.to + shift);
  }

  zoomTo(event) {
    const end = Math.min(event.end, this.whole.to);
    const margin = (end - event.start) * (event.kind === "run" ? 0.02 : 2);
    this.show(event.start - margin, end + margin);
  }

  select(event, track) {
    const isSpan = event?.kind === "span";
    this.selection = event &&
      { event, track: isSpan ? event.lane.track : track, predecessors: isSpan ? this.model.predecessorsOf(event) : [] };
    this.repaint();
    this.dispatchEvent(new Event("select"));
  }

  // Selects an event, and moves the view only if it would not be seen.
  reveal(event, track) {
    const { from, to } = this.view;
    if (event.end < from || event.start > to) this.pan(((event.start + event.end - from - to) / 2) / (to - from));
    this.select(event, track);
  }

  step(direction) {
    if (!this.selection) return this.pan(direction / 4);
    const { event, track } = this.selection;
    const next = track.events[track.events.indexOf(event) + direction];
    if (next) this.reveal(next, track);
  }

  pointOf(pointer) {
    const { left, top } = byId("timeline").getBoundingClientRect();
    return { x: pointer.clientX - left, y: pointer.clientY - top };
  }

  hit(pointer) {
    const { x, y } = this.pointOf(pointer);
    const track = x >= this.painter.left && this.tracks.find(({ top, height }) => y >= top && y < top + height);
    const time = this.painter.timeAt(x);
    return { track, event: track ? track.nearest(time, this.painter.timeAt(x + 3) - time) : null };
  }

  // Calls `move(x)` while the pointer that has just gone down is held, once it has left the spot.
  follow(down, move) {
    const released = new AbortController();
    this.dragged = false;
    addEventListener("pointermove", (pointer) => {
      this.dragged ||= Math.abs(pointer.clientX - down.clientX) > 3;
      if (this.dragged) move(this.pointOf(pointer).x);
    }, { signal: released.signal });
    for (const end of ["pointerup", "pointercancel"])
      addEventListener(end, () => released.abort(), { signal: released.signal });
  }

  listenToPointer(canvas) {
    canvas.addEventListener("wheel", (wheel) => {
      wheel.preventDefault();
      const pixels = wheel.deltaMode ? 30 : 1;
      if (Math.abs(wheel.deltaX) > Math.abs(wheel.deltaY)) this.pan((wheel.deltaX * pixels) / this.painter.width);
      else this.zoom(1.003 ** (wheel.deltaY * pixels), this.painter.timeAt(this.pointOf(wheel).x));
    }, { passive: false });
    canvas.addEventListener("pointerdown", (down) => {
      const held = this.painter.timeAt(this.pointOf(down).x);
      this.follow(down, (x) => this.pan((held - this.painter.timeAt(x)) / (this.view.to - this.view.from)));
    });
    canvas.addEventListener("pointermove", (pointer) => {
      const event = pointer.buttons ? null : this.hit(pointer).event;
      canvas.style.cursor = event ? "pointer" : "grab";
      showTooltip(pointer, event && `${nameOf(event)}\n${asTime(event.end - event.start)}`);
    });
    canvas.addEventListener("pointerleave", (pointer) => showTooltip(pointer, null));
    canvas.addEventListener("click", (pointer) => {
      const { event, track } = this.hit(pointer);
      if (!this.dragged) this.select(event, track);
    });
    canvas.addEventListener("dblclick", () => this.selection && this.zoomTo(this.selection.event));
  }

  listenToOverview(canvas) {
    canvas.addEventListener("pointerdown", (down) => {
      const timeAt = (x) => clamp(this.painter.timeAt(x, this.whole), 0, this.whole.to);
      const anchor = timeAt(this.pointOf(down).x);
      const half = (this.view.to - this.view.from) / 2;
      this.show(anchor - half, anchor + half);
      this.follow(down, (x) => this.show(Math.min(anchor, timeAt(x)), Math.max(anchor, timeAt(x))));
    });
  }

  listenToControls() {
    const keys = {
      w: () => this.zoom(1 / 2), s: () => this.zoom(2), a: () => this.pan(-1 / 4), d: () => this.pan(1 / 4),
      0: () => this.show(0, this.whole.to), Escape: () => this.select(null),
      ArrowLeft: () => this.step(-1), ArrowRight: () => this.step(1),
    };
    byId("zoom-in").addEventListener("click", keys.w);
    byId("zoom-out").addEventListener("click", keys.s);
    byId("zoom-all").addEventListener("click", keys[0]);
    byId("show-critical").addEventListener("change", ({ target }) => {
      this.showsCritical = target.checked;
      this.repaint();
    });
    addEventListener("keydown", (key) => {
      if (!keys[key.key] || key.ctrlKey || key.metaKey || key.altKey || key.target === byId("plan")) return;
      key.preventDefault();
      keys[key.key]();
    });
  }
}
