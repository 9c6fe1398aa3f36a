// A plot that tells the values of the point under the pointer, or of one that the arrow keys lead to.
import { make, tools } from "../dom";
import type { Figure, Shown } from "../protocol";
import { elementOf, figureSavers, fullScreenButton } from "./figure";
import { type Host, saver } from "./host";

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, PageUp: -20, PageDown: 20 };

export function plotView({ id }: Shown, host: Host): HTMLElement[] {
  const frame = make("div", {
    class: "plot",
    tabindex: 0,
    role: "group",
    "aria-label": "Plot. The arrow keys go through its points.",
  });
  const reading = make("p", { class: "reading", "aria-live": "polite" }, "Point at the plot to read a value.");
  const drawn: Promise<Figure> = host.session.ask("figure", { view: { id } });
  const ring = document.createElementNS("http://www.w3.org/2000/svg", "circle");
  ring.classList.add("ring");
  let index = -1;
  let isAsking = false;
  let wanted: { index?: number; at: [number, number] } | undefined;

  // Only the latest wish is asked for, however quickly they come.
  const read = async (wish: typeof wanted): Promise<void> => {
    wanted = wish;
    while (wanted && !isAsking) {
      const asked = host.session.ask("point", { id, ...wanted });
      wanted = undefined;
      isAsking = true;
      const point = await asked.catch(() => null).finally(() => (isAsking = false));
      if (!point) return;
      index = point.index;
      reading.textContent = point.text;
      Object.entries({ cx: point.at[0], cy: point.at[1], r: 8 }).forEach(([name, value]) =>
        ring.setAttribute(name, `${value}`),
      );
    }
  };

  drawn.then((figure) => {
    const svg = elementOf(figure);
    svg.setAttribute("role", "img");
    svg.append(ring);
    frame.append(svg);
    svg.onpointermove = svg.onpointerdown = ({ clientX, clientY }) => {
      const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM()?.inverse());
      read({ at: [x, y] });
    };
  }, host.complain);
  frame.onkeydown = (event) => {
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    index = Math.max(0, index + STEPS[event.key]);
    read({ index, at: [0, 0] });
  };
  return [
    frame,
    reading,
    tools(
      ...figureSavers("plot", () => drawn, host),
      saver("JSON", "plot.json", () => ({ id }), host),
      fullScreenButton(frame),
    ),
  ];
}
