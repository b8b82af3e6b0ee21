// The address holds the evidence, as in #Class=3rd&Gender=female. A click changes the address,
// Python answers it, and the panels paint that answer. So reload and Back need nothing more.

import { button, make } from "./elements.js";
import { Panel } from "./panel.js";

const MOST_HEADLINES = 3;
const [main, strip, trouble, finder, cards] =
  ["main", "#evidence", "#trouble", "#finder input", "#cards"].map((selector) => document.querySelector(selector));
let panels = [], asking = false;

async function request(name, options) {
  const response = await fetch(name, options).catch(() => {
    throw new Error("The explorer has stopped, so these bars are out of date. Start it again, and open its new address.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

function complain(text) {
  trouble.textContent = text;
  trouble.hidden = !text;
}

function address(pairs) {
  const query = new URLSearchParams(pairs).toString();
  return query ? `#${query}` : location.pathname;
}

function go(pairs) {
  history.pushState(null, "", address(pairs));
  refresh();
}

function choose(name, states) {
  const others = [...new URLSearchParams(location.hash.slice(1))].filter(([each]) => each !== name);
  go([...others, ...states.map((state) => [name, state])]);
}

/** One question at a time. If the address moves on meanwhile, its answer is never painted. */
async function refresh() {
  if (asking) return;
  main.ariaBusy = asking = true;
  try {
    let asked, answer;
    do {
      asked = location.hash;
      answer = await request("beliefs", { method: "POST", body: asked.slice(1) });
    } while (asked !== location.hash);
    history.replaceState(null, "", address(answer.evidence));
    paint(answer);
    main.classList.remove("stale");
  } catch (error) {
    complain(error.message);
    main.classList.add("stale");
  }
  main.ariaBusy = asking = false;
}

function paint(answer) {
  const held = document.activeElement;
  complain(answer.unknown.length ? `Left out, since no model has it: ${answer.unknown.join("; ")}.` : "");
  panels.forEach((panel, at) => panel.paint(answer.panels[at], headline(panel, answer)));
  const chips = [...Map.groupBy(answer.evidence, ([name]) => name)].map(([name, pairs]) => {
    const states = pairs.map(([, state]) => state).join(" or ");
    const chip = button("chip", () => choose(name, []), make("span", "", `${name} = `, make("b", "", states)));
    chip.ariaLabel = chip.title = `Clear ${name} = ${states}`;
    return chip;
  });
  if (chips.length > 1) chips.push(button("plain", () => go([]), "Clear all"));
  strip.replaceChildren(...(chips.length ? chips : [make("span", "hint", "Click a state to set it as evidence.")]));
  if (!held.isConnected) (strip.querySelector("button") ?? main.querySelector(".bar")).focus({ preventScroll: true });
}

/** The states of a panel's target that any panel with the same target finds likeliest. */
function headline({ board }, answer) {
  const scored = panels.flatMap(({ board: other }, at) => {
    const node = other.nodes[other.target];
    if (!node || node.name !== board.nodes[board.target]?.name) return [];
    const bars = answer.panels[at].nodes[other.target].bars.filter(([code]) => code !== null);
    return bars.map(([code, chance]) => [node.states[code], chance]);
  });
  return [...new Set(scored.sort((a, b) => b[1] - a[1]).map(([state]) => state))].slice(0, MOST_HEADLINES);
}

/** A variable's name, or part of one, leads to its box. `name = state` sets evidence. */
function find(text) {
  const every = panels.flatMap((panel) => panel.boxes.map((box) => ({ panel, box, name: box.node.name })));
  const named = (part) => every.find(({ name }) => name === part.trim())
    ?? every.find(({ name }) => name.toLowerCase() === part.trim().toLowerCase());
  const [, name, state] = text.match(/^(.+?)=(.*)$/) ?? [];
  const found = named(text) ?? (name ? named(name) : every.find((each) => each.name.toLowerCase().includes(text.toLowerCase())));
  complain(found ? "" : `No variable is called ${name ?? text}.`);
  if (!found) return;
  if (name && !named(text)) choose(found.name, [state.trim()]);
  finder.value = "";
  found.panel.show(found.box);
}

function showCards(on) {
  cards.ariaPressed = document.body.classList.toggle("cards", on);
}

function shortcut(event) {
  if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/") finder.focus();
  else if (["+", "=", "-", "0"].includes(event.key)) {
    (panels.find((panel) => panel.element.contains(event.target)) ?? panels[0]).view.press(event.key);
  } else return;
  event.preventDefault();
}

async function start() {
  const boards = await request("board");
  panels = boards.map((board) => new Panel(board, choose));
  for (const { view, board } of panels) {
    view.twins = panels.filter((other) => other.view !== view && `${other.board.size}` === `${board.size}`).map((other) => other.view);
  }
  const names = new Set(boards.flatMap((board) => board.nodes.map((node) => node.name)));
  finder.list.append(...[...names].map((name) => new Option(name)));
  document.title = `${boards[0].nodes[boards[0].target]?.name ?? boards[0].shape} · bayesnets`;
  showCards(innerWidth < 700 && names.size > 5);
  main.dataset.panels = panels.length;
  main.replaceChildren(...panels.map((panel) => panel.element));

  cards.onclick = () => showCards(cards.ariaPressed !== "true");
  finder.form.onsubmit = (event) => {
    event.preventDefault();
    if (finder.value.trim()) find(finder.value);
  };
  addEventListener("keydown", shortcut);
  addEventListener("popstate", refresh);
  await refresh();
}

start().catch((error) => complain(error.message));
