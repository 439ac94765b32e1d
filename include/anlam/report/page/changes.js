// Paging and searching a list of changes. The first page comes with the HTML, and the rest when it is first needed.
const loadedChanges = new WeakMap();

function changesOf(card) {
  const { table, ref } = card.dataset;
  const load = async () => {
    const packed = packedInPage(table) ?? (await (await ask(`/changes?${new URLSearchParams({ ref, table })}`)).json());
    const changes = await unpack(packed);
    return { ...changes, terms: changes.text.split("\n"), plains: plain(changes.text).split("\n") };
  };
  if (!loadedChanges.has(card)) loadedChanges.set(card, once(load));
  return loadedChanges.get(card)();
}

async function showChanges(card, turn) {
  const { first, second, labelsOf, terms, plains } = await changesOf(card);
  const [typed, size] = [plain(card.querySelector("input").value.trim()), Number(card.dataset.size)];
  const hits = plains.map((term) => term.includes(typed));
  const rows = first.map((_, row) => row).filter((row) => hits[first[row]] || hits[second[row]]);
  const start = (card.dataset.start = turn ? Math.max(Number(card.dataset.start) + turn * size, 0) : 0);
  const shown = [...rows.slice(start, start + size)].map((row) => {
    const { change, relation, was } = labelsOf(row);
    const cells = [change, terms[first[row]], terms[second[row]], [was, relation].filter(Boolean).join(" → ")];
    const line = element("tr", ...cells.map((cell) => element("td", cell)));
    line.dataset.kind = relation || was;
    return line;
  });
  card.querySelector("tbody").replaceChildren(...shown);
  const place = `${count(start + 1)}–${count(start + shown.length)} of ${count(rows.length)}`;
  card.querySelector("output").textContent = shown.length ? place : "No change matches";
  card.querySelector("[data-turn='-1']").disabled = start === 0;
  card.querySelector("[data-turn='1']").disabled = start + size >= rows.length;
}

for (const [event, control] of [["click", ".changes [data-turn]"], ["input", ".changes input"]]) {
  document.addEventListener(event, ({ target }) => {
    if (target.matches(control)) showChanges(target.closest(".changes"), Number(target.dataset.turn)).catch((error) => say(error.message));
  });
}
