// A tree that folds, pans and zooms. The core places its nodes, as it does for a file.
import { button, checkbox, make, tools } from "../dom";
import type { Figure, View } from "../protocol";
import { elementOf, figureSavers, fullScreenButton } from "./figure";
import { type Host, saver } from "./host";
import { Viewport } from "./viewport";

const ZOOM = 1.4;
const PAN = 60;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [1, 0],
  ArrowRight: [-1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};
const HELP = "Click a node to fold it, and drag to pan. Keys: arrows, Enter, Shift with arrows, + and −.";

export function treeView(first: View, isGame: boolean, host: Host): HTMLElement[] {
  const frame = make("div", { class: "viewport" });
  const viewport = new Viewport(frame);
  let view = first;
  const ask = (): Promise<Figure> => host.session.ask("figure", { view });
  const nodeAt = (index: number): SVGElement | null => frame.querySelector(`[data-node="${index}"]`);

  const draw = async (changes: Partial<View>): Promise<void> => {
    view = { ...view, ...changes };
    const figure = await ask();
    const svg = elementOf(figure);
    svg.setAttribute("role", "group");
    frame.style.aspectRatio ||= `${figure.width} / ${figure.height}`;
    viewport.show(svg);
    for (const index of figure.parents) {
      nodeAt(index)?.setAttribute("role", "button");
      nodeAt(index)?.setAttribute("aria-expanded", String(!view.folded?.includes(index)));
      nodeAt(index)?.setAttribute("tabindex", index === 0 ? "0" : "-1");
    }
  };

  const fold = async (node: SVGElement): Promise<void> => {
    const index = Number(node.dataset.node);
    const before = node.getBoundingClientRect();
    const folded = view.folded ?? [];
    await draw({ folded: folded.includes(index) ? folded.filter((other) => other !== index) : [...folded, index] });
    const again = nodeAt(index);
    if (again) viewport.keep(again, before);
    again?.focus({ preventScroll: true });
  };

  const parentAt = ({ target }: Event): SVGElement | null => (target as Element).closest("[role=button]");
  frame.onclick = (event) => {
    const node = parentAt(event);
    if (node && !viewport.hasDragged) fold(node).catch(host.complain);
  };
  frame.onkeydown = (event) => {
    const node = parentAt(event);
    const arrow = ARROWS[event.key];
    if (!node) return;
    if (arrow && event.shiftKey) {
      viewport.pan(PAN * arrow[0], PAN * arrow[1]);
    } else if (arrow) {
      const parents = Array.from(frame.querySelectorAll<SVGElement>("[role=button]"));
      const next = parents[parents.indexOf(node) - arrow[0] - arrow[1]] ?? node;
      next.focus({ preventScroll: true });
      viewport.reveal(next);
    } else if (["Enter", " "].includes(event.key)) {
      fold(node).catch(host.complain);
    } else if (["+", "=", "-"].includes(event.key)) {
      viewport.zoom(event.key === "-" ? 1 / ZOOM : ZOOM);
    } else {
      return;
    }
    event.preventDefault();
  };

  const restyle = (changes: Partial<View>): unknown =>
    draw({ ...changes, folded: [] }).then(() => viewport.fit(), host.complain);
  draw({}).catch(host.complain);
  return [
    frame,
    make("p", { class: "reading" }, HELP),
    tools(
      button("−", () => viewport.zoom(1 / ZOOM), { "aria-label": "Zoom out" }),
      button("+", () => viewport.zoom(ZOOM), { "aria-label": "Zoom in" }),
      button("Fit", () => viewport.fit()),
      fullScreenButton(frame),
      isGame && checkbox("Name the moves", false, (isFull) => restyle({ isFull })),
      isGame && checkbox("Blank", false, (isBlank) => restyle({ isBlank })),
      ...figureSavers("tree", ask, host),
      saver("TikZ", "tree.tex", () => view, host),
    ),
  ];
}
