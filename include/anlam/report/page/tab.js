// Life inside Airflow's frame: its theme, its links, its buttons, and following the run.
const POLL_MILLISECONDS = 4000;
const IDLE_POLL_MILLISECONDS = 10000; // a run that has ended may be cleared
const byId = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const partsOf = (page) => [...page.querySelectorAll("[data-part]")];
const shownParts = new Map(partsOf(document).map((part) => [part.id, part.innerHTML]));
const airflow = window.frameElement && window.parent;

function say(text) {
  Object.assign(byId("message"), { textContent: text, hidden: false });
  clearTimeout(say.timer);
  say.timer = setTimeout(() => (byId("message").hidden = true), 8000);
}

async function ask(path, options, alsoFine = []) {
  const reply = await fetch(location.pathname + path, options);
  if (reply.ok || alsoFine.includes(reply.status)) return reply;
  const { detail } = await reply.json().catch(() => ({}));
  throw new Error(reply.status === 401 ? "Log in to Airflow again." : (detail ?? `Airflow answered ${reply.status}.`));
}

function followTheme() {
  const root = airflow.document.documentElement;
  const copy = () => (document.documentElement.style.colorScheme = root.classList.contains("dark") ? "dark" : "light");
  new MutationObserver(copy).observe(root, { attributeFilter: ["class"] });
  copy();
}

// Only the parts that changed are replaced, so that a search, a selection or an open gate stays as it is.
async function refresh() {
  const page = new DOMParser().parseFromString(await (await ask("", {}, [503])).text(), "text/html");
  if (!shownParts.size || !partsOf(page).length) return location.reload();
  const open = [...document.querySelectorAll("details[open]")].map((gate) => gate.id);
  for (const part of partsOf(page).filter((part) => shownParts.get(part.id) !== part.innerHTML)) {
    shownParts.set(part.id, part.innerHTML);
    byId(part.id).replaceWith(part);
  }
  open.forEach((id) => byId(id)?.setAttribute("open", ""));
  document.body.toggleAttribute("data-live", page.body.hasAttribute("data-live"));
}

async function follow() {
  const pause = document.body.hasAttribute("data-live") ? POLL_MILLISECONDS : IDLE_POLL_MILLISECONDS;
  await new Promise((resume) => setTimeout(resume, pause));
  if (!document.hidden) await refresh().catch((error) => say(error.message));
  follow();
}

async function press(button, path, header, describe) {
  button.disabled = true;
  try {
    say(describe(await (await ask(path, { method: "POST", headers: { [header]: "1" } })).json()));
    await refresh();
  } catch (error) {
    say(error.message);
  }
  button.disabled = false;
}

const cleared = ({ shards }) =>
  shards.length ? `Cleared ${counted(shards.length, "shard")}. Airflow's own grid shows it once you reload.` : "No shard is failed now.";

// The frame's sandbox forbids leaving it, but Airflow's router follows its own history.
function openInAirflow(link) {
  airflow.history.pushState(null, "", link.href);
  airflow.dispatchEvent(new PopStateEvent("popstate"));
}

// Nor may it open a window, but Airflow's own page may.
function openFullPage() {
  Object.assign(airflow.document.createElement("a"), { href: location.href, target: "_blank" }).click();
}

document.addEventListener("click", (event) => {
  const { target } = event;
  if (target.id === "retry") press(target, "/retry", "X-Anlam-Retry", cleared);
  if (target.dataset.choose) {
    const path = `/rollback?${new URLSearchParams({ to: target.dataset.choose })}`;
    press(target, path, "X-Anlam-Rollback", ({ done }) => done.join(" "));
  }
  if (airflow && target.matches("a.log, a.full") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    target.matches(".log") ? openInAirflow(target) : openFullPage();
  }
});
document.documentElement.classList.toggle("framed", Boolean(airflow));
if (airflow) followTheme();
if (document.body.hasAttribute("data-served")) follow();
