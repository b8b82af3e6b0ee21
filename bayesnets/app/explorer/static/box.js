// One variable: its name, and a bar for each state that sets or clears it as evidence.

import { button, make, percent } from "./elements.js";

const NOTICEABLE = 0.02; // the share of belief that must move for the earlier one to show

export class Box {
  /** `choose(states)` asks for this variable to be in one of those states, or in any if none. */
  constructor(node, mostBars, choose) {
    Object.assign(this, { node, choose, chosen: [] });
    const many = node.states.length > mostBars;
    this.bars = Array.from({ length: Math.min(node.states.length, mostBars) }, (_, at) =>
      many && at === mostBars - 1 ? this.#rest() : this.#bar());
    const heading = Object.assign(make("h3", "", node.name), { title: node.name });
    this.element = make("div", "node", heading, ...this.bars.map((bar) => bar.element));
    this.element.setAttribute("role", "group");
    this.element.setAttribute("aria-label", node.name);
    ["--x", "--y", "--width", "--height"].forEach((name, at) =>
      this.element.style.setProperty(name, `${node.box[at]}px`));
  }

  #parts() {
    return { fill: make("i", "fill"), trace: make("i", "trace"), label: make("span", "label"), value: make("span", "value") };
  }

  #bar() {
    const parts = this.#parts(), bar = { ...parts };
    bar.element = button("bar", (event) => this.#toggle(bar.code, event.shiftKey), ...Object.values(parts));
    return bar;
  }

  /** The last bar of a long list is a menu of all the states, filled when it is first needed. */
  #rest() {
    const parts = this.#parts(), menu = make("select", "", new Option("Choose a state"));
    menu.setAttribute("aria-label", `All states of ${this.node.name}`);
    menu.onfocus = menu.onpointerdown = () => {
      if (menu.length === 1) for (const state of this.node.states) menu.add(new Option(state));
    };
    menu.onchange = () => {
      if (menu.selectedIndex) this.choose([this.node.states[menu.selectedIndex - 1]]);
    };
    return { ...parts, menu, element: make("div", "bar rest", ...Object.values(parts), menu) };
  }

  #toggle(code, several) {
    const others = this.chosen.filter((each) => each !== code), was = others.length < this.chosen.length;
    // Kept here too, so that a second click is right even if the answer to the first is not in.
    this.chosen = was ? others : [...(several ? others : []), code];
    this.choose(this.chosen.map((each) => this.node.states[each]));
  }

  paint({ bars, chosen }, conflicts) {
    const { states } = this.node;
    this.chosen = chosen;
    this.moved = chosen.length ? 0 : bars.reduce((sum, [, now, before]) =>
      sum + (now === null || before === null ? 0 : Math.abs(now - before) / 2), 0);
    this.element.classList.toggle("observed", chosen.length > 0);
    this.element.classList.toggle("moved", this.moved > NOTICEABLE);
    this.element.classList.toggle("conflict", conflicts);
    bars.forEach(([code, now, before], at) => {
      const bar = this.bars[at], set = chosen.includes(code);
      const chance = set && chosen.length === 1 ? 1 : now;
      const label = bar.menu ? `${(states.length - at).toLocaleString("en")} others ▾` : states[code];
      const traced = this.moved > NOTICEABLE && before !== null;
      const look = JSON.stringify([code, percent(chance), set, traced, bar.menu && chosen]);
      if (look === bar.look) return; // most bars of a large network stay as they were
      Object.assign(bar, { code, look });
      bar.label.textContent = label;
      bar.value.textContent = percent(chance);
      bar.fill.style.width = `${100 * chance}%`;
      bar.trace.style.width = `${100 * before}%`;
      bar.trace.hidden = !traced;
      bar.element.title = `${label}: ${percent(before)} without evidence`;
      bar.element.classList.toggle("never", !chance && !set);
      if (bar.menu) bar.menu.selectedIndex = chosen.length === 1 && bar.menu.length > 1 ? chosen[0] + 1 : 0;
      else bar.element.setAttribute("aria-pressed", set);
    });
  }
}
