// The search by term. Terms reach the page as text nodes only.
const RELATION_ORDER = ["synonym", "antonym", "co-hyponym"];

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

function termButton(term, note, title = "") {
  const onclick = () => search((byId("query").value = term));
  return Object.assign(element("button", term, element("small", note)), { title, onclick });
}

function row(kind, note, buttons) {
  const node = element("div", element("h3", kind, element("small", note)), element("p", ...buttons));
  node.dataset.kind = kind;
  return node;
}

function results(query, { matches, terms: [best, ...others], pairs }) {
  if (!best) return [element("p", `No term in the corpus contains “${query}”.`)];
  const shown = pairs.length < best.pairs ? `, of which ${count(pairs.length)} are shown` : "";
  const rows = RELATION_ORDER.map((relation) => [relation, pairs.filter((pair) => pair.relation === relation)])
    .filter(([, group]) => group.length)
    .map(([relation, group]) =>
      row(relation, count(group.length), group.map((pair) => termButton(pair.term, pair.source, pair.domain))),
    );
  const more = others.map(({ term, pairs }) => termButton(term, count(pairs)));
  if (more.length) rows.push(row("also found", count(matches - 1), more));
  return [element("h2", best.term, element("small", counted(best.pairs, "pair") + shown)), ...rows];
}

async function lookUp(query) {
  if (byId("packed")) return lookUpInFile(query);
  const { release } = document.querySelector("[data-release]").dataset;
  return (await ask(`/search?${new URLSearchParams({ release, q: query })}`)).json();
}

async function search(query) {
  const found = query.trim() ? await lookUp(query).catch((error) => say(error.message)) : undefined;
  if (query !== byId("query").value) return;
  byId("found").hidden = !found;
  if (!found) return;
  byId("found").replaceChildren(...results(query, found));
  byId("found").scrollIntoView({ block: "nearest" });
}

byId("query")?.addEventListener("input", ({ target }) => {
  clearTimeout(search.timer);
  search.timer = setTimeout(() => search(target.value), 120);
});
