// Labels enter the page only through `make` and `textContent`, so they are never read as markup.

export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

export function button(className, onclick, ...children) {
  return Object.assign(make("button", className, ...children), { onclick });
}

/** Only the impossible is 0%, and only the certain is 100%. */
export function percent(chance) {
  if (chance === null) return "–";
  if (chance <= 0) return "0%";
  if (chance > 1 - 1e-14) return "100%";
  if (chance < 0.0005) return "<0.1%";
  return chance >= 0.9995 ? ">99.9%" : `${(100 * chance).toFixed(1)}%`;
}
