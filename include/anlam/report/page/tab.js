// Life inside Airflow's frame: its theme, its links, the retry, and following a run that is still going.
const POLL_MILLISECONDS = 4000;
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

async function ask(path, options) {
  const reply = await fetch(location.pathname + path, options);
  if (reply.ok) return reply;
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
  const page = new DOMParser().parseFromString(await (await ask("")).text(), "text/html");
  if (!shownParts.size) return location.reload();
  const open = [...document.querySelectorAll("details[open]")].map((gate) => gate.id);
  for (const part of partsOf(page).filter((part) => shownParts.get(part.id) !== part.innerHTML)) {
    shownParts.set(part.id, part.innerHTML);
    byId(part.id).replaceWith(part);
  }
  open.forEach((id) => byId(id)?.setAttribute("open", ""));
  document.body.toggleAttribute("data-live", page.body.hasAttribute("data-live"));
}

async function follow() {
  if (!document.hidden && document.body.hasAttribute("data-live")) await refresh().catch((error) => say(error.message));
  setTimeout(follow, POLL_MILLISECONDS);
}

async function retry(button) {
  button.disabled = true;
  try {
    const { shards } = await (await ask("/retry", { method: "POST", headers: { "X-Anlam-Retry": "1" } })).json();
    say(shards.length ? `Cleared ${counted(shards.length, "shard")}. Airflow's own grid shows it once you reload.` : "No shard is failed now.");
    await refresh();
  } catch (error) {
    say(error.message);
  }
  button.disabled = false;
}

// The frame's sandbox forbids leaving it, but Airflow's router follows its own history.
function openInAirflow(link) {
  airflow.history.pushState(null, "", link.href);
  airflow.dispatchEvent(new PopStateEvent("popstate"));
}

document.addEventListener("click", (event) => {
  if (event.target.id === "retry") retry(event.target);
  if (airflow && event.target.matches("a.log") && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    openInAirflow(event.target);
  }
});
if (airflow) followTheme();
setTimeout(follow, POLL_MILLISECONDS);
