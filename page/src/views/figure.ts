// The core's figures in the page, and on their way out of it.
import { download } from "../bytes";
import { button, byId } from "../dom";
import type { Figure } from "../protocol";
import type { Host } from "./host";

const MOST_PIXELS = 16e6;
const LONGEST_SIDE = 16_000;

export function elementOf({ svg }: Figure): SVGSVGElement {
  const element = new DOMParser().parseFromString(svg, "image/svg+xml").querySelector("svg") as SVGSVGElement;
  element.setAttribute("aria-label", element.querySelector("title")?.textContent || "Figure");
  // It would show as a tip over all the rest.
  element.querySelector("title")?.remove();
  return element;
}

const fileOf = ({ svg }: Figure): Blob => new Blob([svg], { type: "image/svg+xml" });

/** The browser draws it, since it has the fonts. */
async function png(figure: Figure): Promise<Blob> {
  const image = new Image();
  image.src = URL.createObjectURL(fileOf(figure));
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const { width, height } = figure;
  const scale = Math.min(2, Math.sqrt(MOST_PIXELS / width / height), LONGEST_SIDE / Math.max(width, height));
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

function printAlone(figure: Figure): void {
  byId("paper").replaceChildren(elementOf(figure));
  addEventListener("afterprint", () => byId("paper").replaceChildren(), { once: true });
  print();
}

export function figureSavers(stem: string, draw: () => Promise<Figure>, host: Host): HTMLElement[] {
  const action = (use: (figure: Figure) => unknown) => () => draw().then(use).catch(host.complain);
  return [
    button(
      "SVG",
      action((figure) => download(`${stem}.svg`, fileOf(figure))),
      { title: `Download ${stem}.svg` },
    ),
    button(
      "PNG",
      action(async (figure) => download(`${stem}.png`, await png(figure))),
      { title: `Download ${stem}.png` },
    ),
    button("PDF", action(printAlone), { title: "Print it, or save it as PDF" }),
  ];
}

export function fullScreenButton(element: HTMLElement): HTMLElement {
  const toggle = (): unknown =>
    document.fullscreenElement ? document.exitFullscreen() : element.closest("figure")?.requestFullscreen();
  return button("Full screen", toggle, { hidden: !document.fullscreenEnabled });
}
