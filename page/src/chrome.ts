// The frame round the panels: their tabs, the theme, and the line that tells of long work.
import { byId, showPanel } from "./dom";
import type { Progress } from "./protocol";
import type { Session } from "./session";

const THEME = "hissho:theme";
/** Work that ends sooner than this, in milliseconds, is not worth a word. */
const QUIET = 250;

export function addTabs(): void {
  for (const tab of document.querySelectorAll<HTMLElement>("[data-panel]")) {
    tab.addEventListener("click", () => showPanel(tab.dataset.panel ?? ""));
  }
}

export function addTheme(): void {
  const root = document.documentElement;
  const set = (theme: string): void => {
    root.dataset.theme = theme;
    byId("theme").textContent = theme === "dark" ? "Light" : "Dark";
  };
  set(matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  byId("theme").onclick = () => {
    set(root.dataset.theme === "dark" ? "light" : "dark");
    localStorage.setItem(THEME, root.dataset.theme ?? "");
  };
  try {
    set(localStorage.getItem(THEME) ?? root.dataset.theme ?? "");
  } catch {
    // The files say so where nothing can be kept.
  }
}

export function addProgress(session: Session): void {
  const status = byId("status");
  const stop = byId<HTMLButtonElement>("stop");
  let began = 0;
  let latest: Progress | undefined;
  let timer: number | undefined;

  const tell = (): void => {
    const seconds = `${Math.round((performance.now() - began) / 1000)} s`;
    const positions = latest?.positions ? `${latest.positions.toLocaleString("en")} positions` : "";
    const memory = latest && `${Math.round(latest.bytes / 2 ** 20)} MB`;
    status.textContent = ["Working", seconds, latest?.stage ?? positions, memory].filter(Boolean).join(" · ");
    // A reader of the screen has heard that work goes on, and need not hear each count.
    if (performance.now() - began > 2 * QUIET) status.setAttribute("aria-live", "off");
    stop.disabled = false;
  };

  session.onWork = (isBusy, progress) => {
    latest = progress ?? (isBusy ? latest : undefined);
    document.body.dataset.busy = String(isBusy);
    if (isBusy && timer === undefined) {
      began = performance.now();
      timer = setInterval(tell, QUIET);
    } else if (!isBusy) {
      clearInterval(timer);
      timer = undefined;
      status.textContent = "";
      status.removeAttribute("aria-live");
      stop.disabled = true;
    }
  };
  stop.onclick = () => session.stop();
  addEventListener("keydown", ({ key }) => key === "Escape" && !stop.disabled && session.stop());
}
