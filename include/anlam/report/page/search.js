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

function notice(query, { term, is_as_typed, terms, pairs }) {
  const typed = `“${query.trim()}”`;
  if (pairs.length) return is_as_typed ? "" : `${typed} is not a term here, so this is “${term}”.`;
  return `${term ? `“${term}”` : typed} has no pairs${terms.length ? "" : ", and no term with pairs contains it"}.`;
}

function results(query, found) {
  const { matches, terms, pairs } = found;
  const [best, others] = pairs.length ? [terms[0], terms.slice(1)] : [undefined, terms];
  const rows = RELATION_ORDER.map((relation) => [relation, pairs.filter((pair) => pair.relation === relation)])
    .filter(([, group]) => group.length)
    .map(([relation, group]) =>
      row(relation, count(group.length), group.map((pair) => termButton(pair.term, pair.source, pair.domain))),
    );
  if (best) rows.unshift(element("h2", best.term, element("small", counted(best.pairs, "pair") + partly(pairs.length, best.pairs))));
  const more = matches - (best ? 1 : 0);
  if (more) rows.push(row("other matches", count(more) + partly(others.length, more), others.map(({ term, pairs }) => termButton(term, count(pairs)))));
  return [...[notice(query, found)].filter(Boolean).map((text) => element("p", text)), ...rows];
}

const partly = (shown, all) => (shown < all ? `, of which ${count(shown)} are shown` : "");

async function lookUp(query) {
  if (byId("packed-corpus")) return lookUpInFile(query);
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
