// Users' text goes into the page only as `textContent`.
const $ = (id) => document.getElementById(id);
const number = (value) => value.toLocaleString("en");
const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.1 ? 1 : 0)}%`;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

let overview, fact, isBusy = false;

async function ask(action, details = {}) {
  const response = await fetch(`api/${action}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${sessionStorage.token}` },
    body: JSON.stringify({ ...Object.fromEntries(new FormData($("filters"))), ...details }),
  }).catch(() => {
    throw new Error("The review has stopped. Your earlier answers are saved.");
  });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

async function reporting(work) {
  try {
    await work();
    $("problem").hidden = true;
  } catch (error) {
    Object.assign($("problem"), { textContent: error.message, hidden: false });
  }
}

function fill(parent, texts) {
  [...parent.children].forEach((child, place) => (child.textContent = texts[place]));
}

function showFact() {
  fill($("triple"), fact.triple);
  fill($("text"), fact.text);
  $("text").hidden = !fact.text.join("");
  const mark = $("text").children[1];
  mark.hidden = !fact.text[1];
  $("text").scrollTop = mark.offsetTop - $("text").clientHeight / 3;
  Object.assign($("decision"), { textContent: fact.decision, className: `tag ${fact.decision}` });
  $("why").textContent = `${fact.reason.replaceAll("_", " ")}, score ${fact.score.toFixed(2)}`;
  $("count").textContent = fact.count === 1 ? "Seen once" : `Seen ${number(fact.count)} times`;
  $("sample").hidden = !fact.is_sample;
  $("evidence").replaceChildren(
    ...fact.evidence.flatMap(([heading, items]) => [element("dt", heading), element("dd", items.join(" · "))]),
  );
}

function showRate(decision, { wrong, answered, low, high }) {
  const [title, bar, note] = $(`rate-${decision}`).children;
  title.lastElementChild.textContent = answered ? percent(wrong / answered) : "–";
  bar.firstElementChild.style.marginLeft = `${100 * low}%`;
  bar.firstElementChild.style.width = answered ? `${100 * (high - low)}%` : "0";
  const hasAny = overview.choices.decision.some(([name]) => name === decision);
  note.textContent = answered
    ? `${percent(low)} to ${percent(high)} (95% interval), from ${counted(answered, "draw")}`
    : hasAny ? "Every fourth fact is a fair draw." : "This input has none.";
}

function show(view) {
  fact = view.fact;
  $("fact").hidden = !fact;
  $("grounds").hidden = !fact?.evidence.length;
  Object.assign($("empty"), { hidden: Boolean(fact), textContent: "Nothing is left to answer here." });
  if (fact) showFact();
  for (const button of document.querySelectorAll("[data-answer]")) button.disabled = !fact;
  $("undo").disabled = !view.can_undo;
  $("progress").textContent =
    `${number(view.settled)} of ${counted(overview.verdicts, "verdict")} settled, ${counted(view.left, "fact")} left.`;
  $("saved").textContent = `${counted(view.labels, "label")} in ${overview.file}`;
  for (const [decision, rate] of Object.entries(view.rates)) showRate(decision, rate);
}

// A key that is pressed before the next fact is shown must not answer it.
async function step(action, details) {
  if (isBusy) return;
  document.body.ariaBusy = isBusy = true;
  await reporting(async () => show(await ask(action, details)));
  document.body.ariaBusy = isBusy = false;
}

async function preview() {
  $("preview").disabled = true;
  $("changes").replaceChildren(element("li", "Fitting…"));
  let changes = [];
  await reporting(async () => ({ changes } = await ask("preview")));
  $("changes").replaceChildren(...changes.map((change) => element("li", change)));
  $("preview").disabled = false;
}

for (const button of document.querySelectorAll("[data-answer]")) {
  button.addEventListener("click", () => fact && step("answer", { id: fact.id, answer: button.dataset.answer }));
}
$("undo").addEventListener("click", () => step("undo"));
$("preview").addEventListener("click", preview);
$("filters").addEventListener("change", () => reporting(async () => show(await ask("next"))));
addEventListener("hashchange", () => location.reload());
addEventListener("keydown", (event) => {
  const button = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.key.toLowerCase());
  if (!button || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault(); // A filter that has the focus would jump to this letter.
  button.click();
});

if (location.hash) {
  sessionStorage.token = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
}
reporting(async () => {
  overview = await ask("overview");
  $("commands").textContent = overview.commands.join("\n\n");
  for (const [name, choices] of Object.entries(overview.choices)) {
    $("filters").elements[name].append(...choices.map(([value, count]) => new Option(`${value} (${number(count)})`, value)));
  }
  show(await ask("next"));
});
