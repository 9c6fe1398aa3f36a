const byId = (id) => document.getElementById(id);
const steps = [...document.querySelectorAll(".step")];

function show(wanted) {
  const at = Math.max(0, Math.min(steps.length - 1, wanted));
  steps.forEach((step, index) => (step.hidden = index !== at));
  byId("step").value = at;
  byId("back").disabled = at === 0;
  byId("next").disabled = at === steps.length - 1;
  const ranks = JSON.parse(steps[at].dataset.bars);
  byId("bars").style.height = ranks.length ? "12em" : "0";
  byId("bars").replaceChildren(...ranks.map((rank) => {
    const bar = document.createElement("div");
    bar.style.height = `${Math.min(100, (100 * Math.abs(rank)) / ranks.length)}%`;
    bar.className = rank < 0 ? "involved" : "";
    return bar;
  }));
}

if (steps.length) {
  const move = (by) => show(Number(byId("step").value) + by);
  byId("back").onclick = () => move(-1);
  byId("next").onclick = () => move(1);
  byId("step").oninput = () => move(0);
  document.onkeydown = ({ key, target }) => {
    if (target !== byId("step")) move({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0);
  };
  show(0);
} else {
  const setAll = (open) => document.querySelectorAll("details").forEach((node) => (node.open = open));
  byId("unfold").onclick = () => setAll(true);
  byId("fold").onclick = () => setAll(false);
}
