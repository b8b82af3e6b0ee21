// One network: its graph, what it says of the target, and why it may say nothing.

import { Box } from "./box.js";
import { button, make, percent } from "./elements.js";
import { Viewport } from "./viewport.js";

const MANY_NODES = 12, MOST_MOVERS = 5, HEAD = 8;
const PANS = { ArrowLeft: [80, 0], ArrowRight: [-80, 0], ArrowUp: [0, 80], ArrowDown: [0, -80] };

export class Panel {
  constructor(board, choose) {
    this.element = document.getElementById("panel").content.firstElementChild.cloneNode(true);
    Object.assign(this, { board, choose, part: (selector) => this.element.querySelector(selector) });
    this.part("h2").textContent = this.part(".stage").dataset.title = this.element.ariaLabel = board.title;
    this.part(".shape").textContent = board.shape;
    this.view = new Viewport(this.part(".viewport"), board.size);
    this.boxes = board.nodes.map((node) => new Box(node, board.bars, (states) => choose(node.name, states)));
    this.boxes[board.target]?.element.classList.add("is-target");

    const { world } = this.view;
    [world.style.width, world.style.height] = board.size.map((size) => `${size}px`);
    if (board.frame) world.append(make("div", "frame", make("span", "", board.frame)));
    const reading = ({ node: { box: [x, y, , height] } }) => Math.round((y + height / 2) / 60) * 1e6 + x;
    world.append(...this.boxes.toSorted((a, b) => reading(a) - reading(b)).map((box) => box.element));
    this.arcs = board.nodes.flatMap((node, child) => node.parents.map((parent) => [parent, child]))
      .map((ends, at) => ({ ends, ...arrow(board.curves[at]) }));
    this.#trace("", this.arcs);
    this.boxes.forEach((box, at) => this.#listen(box, at));
    for (const each of this.element.querySelectorAll("[data-zoom]")) each.onclick = () => this.view.press(each.dataset.zoom);
    this.element.addEventListener("keydown", (event) => this.#arrowKey(event));
  }

  #trace(kind, arcs) {
    this.part(`.arcs${kind}`).setAttribute("d", arcs.map((arc) => arc.line).join(""));
    this.part(`.heads${kind}`).setAttribute("d", arcs.map((arc) => arc.head).join(""));
  }

  #listen({ element, node }, at) {
    const light = () => this.#trace(".lit", this.arcs.filter((arc) => arc.ends.includes(at)));
    element.addEventListener("pointerenter", light);
    element.addEventListener("pointerleave", () => this.#trace(".lit", []));
    element.addEventListener("focusin", (event) => {
      if (!event.target.matches("button:focus-visible")) return;
      light();
      this.view.reveal(node.box);
    });
    element.addEventListener("click", (event) => {
      if (!this.view.far) return;
      event.stopPropagation(); // its states cannot be read yet, so this click only comes closer
      this.view.reveal(node.box);
    }, { capture: true });
  }

  #arrowKey(event) {
    const pan = PANS[event.key], node = event.target.closest(".node");
    if (!pan || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.shiftKey || !node) {
      if (!this.view.active) return;
      this.view.pan(...pan);
    } else {
      const stops = [...this.element.querySelectorAll(pan[0] ? ".bar:first-of-type:not(.rest)" : ".node :is(button, select)")];
      const at = stops.indexOf(pan[0] ? node.querySelector("button") : event.target);
      stops[at - Math.sign(pan[0] + pan[1])]?.focus();
    }
    event.preventDefault();
  }

  show(box) {
    this.view.reveal(box.node.box);
    box.element.querySelector("button").focus();
  }

  /** `headline` is the target's states to give intervals for, which are the same in every panel. */
  paint({ nodes, rows, conflict, notices }, headline) {
    this.boxes.forEach((box, at) => box.paint(nodes[at], conflict.includes(at)));
    const given = nodes.some((node) => node.chosen.length), one = rows === "1";
    this.part(".rows").replaceChildren(...(rows === null ? [] :
      [make("b", "", rows), one ? " row" : " rows", given ? (one ? " matches" : " match") : ""]));

    const ways = conflict.map((at) => this.board.nodes[at].name)
      .map((name) => button("", () => this.choose(name, []), `Clear ${name}`));
    this.part(".notices").replaceChildren(...notices.map((text, at) =>
      ways.length && at === notices.length - 1 ? make("p", "impossible", text, ...ways) : make("p", "", text)));

    if (this.board.target !== null) this.#paintTarget(nodes[this.board.target], headline);
    if (this.boxes.length > MANY_NODES) this.#paintMovers();
  }

  #paintTarget({ bars, intervals = [] }, headline) {
    const { name, states } = this.board.nodes[this.board.target];
    const lines = bars.flatMap(([code, chance], at) => {
      if (!headline.includes(states[code])) return [];
      const track = make("span", "track"), ends = intervals[at];
      const span = (kind, from, to) => {
        Object.assign(track.appendChild(make("i", kind)).style, { left: `${100 * from}%`, width: `${100 * (to - from)}%` });
      };
      if (ends) span("range", ...ends);
      if (chance !== null) span("dot", chance, chance);
      const range = ends ? ends.map(percent).join(" to ") : "";
      return [make("span", "label", states[code]), make("b", "", percent(chance)), track, make("span", "ends", range)];
    });
    const key = make("span", "ends", intervals.length ? "95% interval, if the graph is right" : "");
    this.part(".target").replaceChildren(make("div", "heading", make("h3", "", name), key), ...lines);
  }

  #paintMovers() {
    const movers = this.boxes.filter((box) => box.moved > 0.005).sort((a, b) => b.moved - a.moved);
    this.part(".movers").replaceChildren("Moved most: ", ...(movers.length ? [] : ["none yet"]),
      ...movers.slice(0, MOST_MOVERS).map((box) => button("", () => this.show(box), box.node.name)));
  }
}

/** A curve as an SVG path, and the arrowhead at its end. */
function arrow(points) {
  const [x, y] = points.at(-1);
  const [fromX, fromY] = points.findLast(([a, b]) => Math.hypot(x - a, y - b) > 2) ?? points[0];
  const angle = Math.atan2(y - fromY, x - fromX);
  const barb = (turn) => [x - HEAD * Math.cos(angle + turn), y - HEAD * Math.sin(angle + turn)];
  return { line: `M${points[0]}C${points.slice(1).join(" ")}`, head: `M${x},${y}L${barb(0.42)}L${barb(-0.42)}Z` };
}
