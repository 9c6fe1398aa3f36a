// Makes elements. Strings become text nodes, so no text is ever read as markup.

type Child = Node | string | false | null | undefined;
type Attributes = Record<string, string | number | boolean | undefined>;

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...children.filter((child): child is Node | string => Boolean(child)));
  return element;
}

export function button(label: Child, action: () => unknown, attributes: Attributes = {}): HTMLButtonElement {
  const element = make("button", attributes, label);
  element.onclick = action;
  return element;
}

export function checkbox(label: string, isChecked: boolean, action: (isChecked: boolean) => unknown): HTMLLabelElement {
  const input = make("input", { type: "checkbox", checked: isChecked });
  input.onchange = () => action(input.checked);
  return make("label", {}, input, label);
}

export const tools = (...children: Child[]): HTMLElement => make("div", { class: "tools" }, ...children);

/** It can be scrolled by keyboard. */
export const printed = (text: string): HTMLElement => make("pre", { tabindex: 0 }, text);

export function byId<Element extends HTMLElement>(id: string): Element {
  return document.getElementById(id) as Element;
}

export function notify(message: string): void {
  const notice = byId("notice");
  notice.hidden = false;
  notice.children[0].textContent = message;
  (notice.children[1] as HTMLElement).onclick = () => (notice.hidden = true);
}

export function showPanel(name: string): void {
  const panel = byId(name);
  for (const other of document.querySelectorAll<HTMLElement>(`section.${panel.className}`)) {
    other.hidden = other !== panel;
    document.querySelector(`[data-panel=${other.id}]`)?.setAttribute("aria-pressed", String(other === panel));
  }
  // A narrow screen has room for this one alone.
  document.body.dataset.front = name;
}
