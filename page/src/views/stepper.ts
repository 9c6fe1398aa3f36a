// A sort, one step at a time: its items as bars, its variables under them, and its line of code.
import { button, make, tools } from "../dom";
import type { Bars, Step, Trace } from "../protocol";
import { figureSavers, fullScreenButton } from "./figure";
import type { Host } from "./host";
import { treeView } from "./tree";

const BETWEEN_STEPS = 700;
/** With more, their values no longer fit on them. */
const MOST_LABELLED = 40;

/** With an empty place at each end, for an index that stands outside the list. */
function barsView({ items }: Trace, bars: Bars, step?: Step): HTMLElement[] {
  return [undefined, ...bars, undefined].map((item, index) => {
    const isInvolved = step?.involved.includes(index);
    const height = `height: ${15 + (85 * ((item ?? -1) + 1)) / items.length}%`;
    const value = item === null || item === undefined ? "" : items[item];
    const bar =
      item !== undefined &&
      make("div", { class: isInvolved ? "bar involved" : "bar", style: height }, bars.length <= MOST_LABELLED && value);
    const names = step?.markers.filter((marker) => marker[1] === index).map(([name]) => make("span", {}, name)) ?? [];
    return make(
      "div",
      { class: "place" },
      make("div", { class: "slot" }, bar),
      make("div", { class: "names" }, ...names),
    );
  });
}

function codeView({ functions }: Trace, step: Step, isMarked: boolean): HTMLElement[] {
  return functions[step.function].map((line, at) =>
    make(isMarked && at === step.line ? "mark" : "span", {}, line || " "),
  );
}

export function stepperView(trace: Trace, host: Host): HTMLElement[] {
  const { id, steps } = trace;
  const end = steps.length + 1;
  const bars = make("div", { class: "bars", role: "img" });
  const words = make("p", { class: "deed", "aria-live": "polite" });
  const code = make("pre", { class: "code", tabindex: 0, hidden: steps.length === 0 });
  const slider = make("input", { type: "range", min: 0, max: end, value: 0, "aria-label": "Step" });
  let timer: number | undefined;

  const show = (wanted: number): void => {
    const at = Math.max(0, Math.min(end, wanted));
    const step = steps[at - 1] as Step | undefined;
    const shown = step?.bars ?? (at === 0 ? trace.first : trace.last);
    slider.value = String(at);
    bars.replaceChildren(...barsView(trace, shown, step));
    bars.setAttribute("aria-label", shown.map((item) => (item === null ? "?" : trace.items[item])).join(", "));
    const details = step && [`Step ${at} of ${trace.count}, in ${step.call}`, ...step.held, step.counts].join(" · ");
    words.replaceChildren(make("strong", {}, step?.deed ?? (at === 0 ? trace.title : trace.ending)), details ?? "");
    const nearest = step ?? steps[at === 0 ? 0 : steps.length - 1];
    code.replaceChildren(...(nearest ? codeView(trace, nearest, Boolean(step)) : []));
    code.scrollTop = (code.querySelector("mark")?.offsetTop ?? 0) - code.clientHeight / 2;
    if (at === end) setPlaying(false);
  };
  const move = (by: number): void => show(slider.valueAsNumber + by);

  const setPlaying = (isPlaying: boolean): void => {
    clearInterval(timer);
    if (isPlaying && slider.valueAsNumber === end) show(0);
    timer = isPlaying ? setInterval(() => move(1), BETWEEN_STEPS) : undefined;
    play.textContent = isPlaying ? "Pause" : "Play";
  };
  const play = button("Play", () => setPlaying(timer === undefined));

  const controls = tools(
    button("Back", () => move(-1)),
    button("Next", () => move(1), { class: "primary" }),
    play,
    slider,
  );
  slider.oninput = () => move(0);
  controls.onkeydown = ({ key, target }) => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (by && target !== slider) move(by);
  };
  const calls = make("details", {}, make("summary", {}, "Recursion tree"));
  calls.addEventListener(
    "toggle",
    () => calls.append(make("figure", {}, ...treeView({ id, isCalls: true }, false, host))),
    { once: true },
  );
  show(0);
  const savers = figureSavers("trace", () => host.session.ask("figure", { view: { id } }), host);
  return [bars, controls, words, code, tools(fullScreenButton(bars), ...savers), calls];
}
