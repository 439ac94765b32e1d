// The saved report has no server to ask, so it looks terms up in the corpus that packing.py put inside it.
const MATCHES = 12;
const MOST_PAIRS = 500;
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("ı", "i");

function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

async function unpack() {
  const { vocabularies, parts } = JSON.parse(byId("packed").textContent);
  const column = async (name, Numbers) => new Numbers(await inflate(parts[name]).arrayBuffer());
  const [first, second] = [await column("term1", Uint32Array), await column("term2", Uint32Array)];
  const labels = await Promise.all(Object.keys(vocabularies).map(async (name) => [name, await column(name, Uint8Array)]));
  const labelsOf = (row) => Object.fromEntries(labels.map(([name, codes]) => [name, vocabularies[name][codes[row]]]));
  const text = await inflate(parts.terms).text();
  const plainTerms = plain(text).split("\n");
  const terms = text.split("\n").map((term, id) => ({ id, term, plain: plainTerms[id], pairs: 0 }));
  for (const side of [first, second]) side.forEach((id) => terms[id].pairs++);
  return { terms, first, second, labelsOf };
}

function pairsOf({ id }, { terms, first, second, labelsOf }) {
  const pairs = [];
  first.forEach((one, row) => {
    if (one === id || second[row] === id) pairs.push({ term: terms[one === id ? second[row] : one].term, ...labelsOf(row) });
  });
  return Object.values(Object.groupBy(pairs, (pair) => pair.relation)).flatMap((group) => group.slice(0, MOST_PAIRS));
}

const unpacked = () => (unpacked.corpus ??= unpack());

async function lookUpInFile(query) {
  const corpus = await unpacked();
  const spelt = query.normalize("NFC").trim().replace(/\s+/g, " ").replaceAll("’", "'");
  const typed = plain(spelt);
  const nearness = ({ term, plain }) => (term === spelt) + (plain === typed) + plain.startsWith(typed);
  const found = corpus.terms.filter((term) => term.plain.includes(typed));
  const order = (a, b) => nearness(b) - nearness(a) || b.pairs - a.pairs || (a.term < b.term ? -1 : 1);
  const terms = found.sort(order).slice(0, MATCHES);
  return { matches: found.length, terms, pairs: terms.length ? pairsOf(terms[0], corpus) : [] };
}

if (byId("packed")) byId("query").addEventListener("focus", unpacked);
