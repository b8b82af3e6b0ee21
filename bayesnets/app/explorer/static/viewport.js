// Panning and zooming, by pointer, wheel, pinch and key.

const MARGIN = 26, LARGEST = 2.5, LARGEST_FIT = 1.25;
const FOOT = 30; // kept free under a fitted graph, so that a notice covers no box
const READABLE = 0.42; // below this scale, a box shows only its name and its bars

export class Viewport {
  x = 0; y = 0; scale = 1;
  fitted = true; // until the user moves it, it follows the size of the window
  twins = []; // viewports with the same picture, which move together

  constructor(element, [width, height]) {
    Object.assign(this, { element, width, height, world: element.firstElementChild });
    new ResizeObserver(() => this.fitted && this.fit()).observe(element);
    element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    this.#followPointers();
  }

  get active() { return !document.body.classList.contains("cards"); }
  get far() { return this.active && this.scale < READABLE; }
  get #middle() { return [this.element.clientWidth / 2, this.element.clientHeight / 2]; }

  get #wholeScale() {
    const [x, y] = this.#middle;
    return Math.max(0.01, Math.min(2 * (x - MARGIN) / this.width, (2 * (y - MARGIN) - FOOT) / this.height, LARGEST_FIT));
  }

  fit() {
    const scale = this.#wholeScale;
    this.#center(this.width / 2, (this.height + FOOT / scale) / 2, scale);
    for (const view of [this, ...this.twins]) view.fitted = true;
  }

  /** What the keys +, - and 0 do. */
  press(key) {
    if (key === "0") this.fit();
    else this.#zoom(key === "-" ? 1 / 1.3 : 1.3, ...this.#middle);
  }

  pan(dx, dy) { this.#move(this.x + dx, this.y + dy, this.scale); }

  /** Bring a box into view at a size that can be read, moving only if need be. */
  reveal([left, top, width, height]) {
    const [x, y] = this.#middle, { scale } = this;
    const inside = (start, size, room) => start >= 0 && start + size * scale <= 2 * room;
    if (!this.active) return;
    if (this.far || !inside(this.x + left * scale, width, x) || !inside(this.y + top * scale, height, y)) {
      this.#center(left + width / 2, top + height / 2, this.far ? 0.9 : scale);
    }
  }

  #center(left, top, scale) {
    const [x, y] = this.#middle;
    this.#move(x - left * scale, y - top * scale, scale);
  }

  #zoom(factor, x, y) {
    const scale = Math.min(Math.max(this.scale * factor, this.#wholeScale / 2), LARGEST);
    const ratio = scale / this.scale;
    this.#move(x - (x - this.x) * ratio, y - (y - this.y) * ratio, scale);
  }

  #move(x, y, scale) {
    const kept = (start, size, room) => Math.min(Math.max(start, 60 - size * scale), 2 * room - 60);
    [x, y] = [kept(x, this.width, this.#middle[0]), kept(y, this.height, this.#middle[1])];
    for (const view of [this, ...this.twins]) {
      Object.assign(view, { x, y, scale, fitted: false });
      view.world.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${scale})`;
      view.world.classList.toggle("far", scale < READABLE);
    }
  }

  #zoomAt(factor, clientX, clientY) {
    const { left, top } = this.element.getBoundingClientRect();
    this.#zoom(factor, clientX - left, clientY - top);
  }

  #wheel(event) {
    const scrolls = document.documentElement.scrollHeight > innerHeight;
    if (!this.active || (scrolls && !event.ctrlKey)) return;
    event.preventDefault();
    const pixels = Math.max(-120, Math.min(120, event.deltaY * (event.deltaMode ? 30 : 1)));
    this.#zoomAt(Math.exp(-pixels / (event.ctrlKey ? 150 : 500)), event.clientX, event.clientY);
  }

  #followPointers() {
    const { element } = this, down = new Map();
    const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    element.addEventListener("pointerdown", (event) => {
      if (this.active && event.button === 0 && !event.target.closest("select")) down.set(event.pointerId, event);
    });
    element.addEventListener("pointermove", (event) => {
      const last = down.get(event.pointerId);
      if (!last || (!element.hasPointerCapture(event.pointerId) && apart(last, event) < 5)) return;
      element.setPointerCapture(event.pointerId); // which also keeps a drag from ending as a click
      down.set(event.pointerId, event);
      const other = [...down.values()].find((each) => each !== event);
      if (other) this.#zoomAt(apart(event, other) / (apart(last, other) || 1), other.clientX, other.clientY);
      else this.pan(event.clientX - last.clientX, event.clientY - last.clientY);
    });
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, (event) => down.delete(event.pointerId));
  }
}
